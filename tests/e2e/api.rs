//! The public Rust API, held to the command line and to the built-in learners and families.

use std::error::Error as _;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use stabilab::ndarray::Array2;
use stabilab::{
    BoxError, Cell, Data, ErrorKind, Family, HypothesisSet, Learner, Sample, Study, Verdict,
};

use crate::support::Sandbox;

fn text(family: &str) -> String {
    let data = r#"{ kind = "gaussian-classes", size = 60, dimension = 2 }"#;
    format!("m = 40\ntrials = 12\nswaps = 4\nsigmas = 4\ndata = {data}\nfamily = {family}\n")
}

fn study(family: &str) -> Study {
    Study::parse(&text(family)).unwrap()
}

fn only_cell(study: Study) -> Cell {
    study.run().unwrap().cells.remove(0)
}

fn mean_label(sample: &Sample<'_>) -> f64 {
    sample.points().map(|(_, y)| y).sum::<f64>() / sample.size() as f64
}

/// Predicts `shift` plus the mean label, and states a sensitivity of `stated`/n.
#[derive(Clone, Copy, Debug)]
struct Average {
    shift: f64,
    stated: Option<f64>,
}

const AVERAGE: Average = Average { shift: 0.0, stated: Some(2.0) };
const OWN: &str = r#"{ kind = "singleton", learner = "own" }"#;

impl Learner for Average {
    type Model = f64;

    fn identity(&self) -> String {
        format!("{self:?}")
    }

    fn fit(&self, sample: &Sample<'_>) -> Result<f64, BoxError> {
        if self.shift.is_infinite() { Err(std::fmt::Error.into()) } else { Ok(mean_label(sample)) }
    }

    fn predict(&self, mean: &f64, _: &[f64]) -> f64 {
        mean + self.shift
    }

    fn sensitivity(&self, n: usize, _: f64) -> Option<f64> {
        self.stated.map(|stated| stated / n as f64)
    }
}

/// Ridge at λ = 1 on two features, by Cramer's rule.
struct PlaneRidge;

impl Learner for PlaneRidge {
    type Model = [f64; 2];

    fn identity(&self) -> String {
        "plane ridge".to_owned()
    }

    fn fit(&self, sample: &Sample<'_>) -> Result<[f64; 2], BoxError> {
        let n = sample.size() as f64;
        let [mut a, mut b, mut d, mut u, mut v] = [n, 0.0, n, 0.0, 0.0];
        for (x, y) in sample.points() {
            a += x[0] * x[0];
            b += x[0] * x[1];
            d += x[1] * x[1];
            u += x[0] * y;
            v += x[1] * y;
        }
        Ok([d * u - b * v, a * v - b * u].map(|minor| minor / (a * d - b * b)))
    }

    fn predict(&self, w: &[f64; 2], x: &[f64]) -> f64 {
        w[0] * x[0] + w[1] * x[1]
    }
}

struct Sets(for<'a> fn(&Sample<'a>) -> HypothesisSet<'a>, Option<f64>);

impl Family for Sets {
    fn identity(&self) -> String {
        "sets".to_owned()
    }

    fn set<'a>(&'a self, sample: &Sample<'a>) -> Result<HypothesisSet<'a>, BoxError> {
        Ok(self.0(sample))
    }

    fn width(&self, _: usize, _: f64) -> Option<f64> {
        self.1
    }
}

fn own_family(sets: Sets) -> Study {
    study(r#"{ kind = "own" }"#).with_family("own", sets)
}

fn near_the_mean<'a>(sample: &Sample<'a>) -> HypothesisSet<'a> {
    let mean = mean_label(sample);
    HypothesisSet::band(move |_| mean - 0.1, move |_| mean + 0.1)
}

/// Rounding steers the search for worst cases, so only means are compared.
#[track_caller]
fn assert_same_means(own: &Cell, built_in: &Cell) {
    let means = built_in.estimates.iter().filter(|row| row.interval.is_some());
    assert!(means.clone().count() >= 8);
    for row in means {
        let found = own.estimate(&row.quantity).unwrap().value.unwrap();
        assert!((found - row.value.unwrap()).abs() < 1e-9, "{found} against {row:?}");
    }
}

#[test]
fn results_equal_the_command_lines() {
    let sandbox = Sandbox::new();
    let text = text(r#"{ kind = "linear-span" }"#);
    sandbox.run("command", &text);
    let study = Study::open(sandbox.path("command.toml")).unwrap();
    let cell = only_cell(study.with_folder(sandbox.path("api")).with_threads(1));
    for file in ["summary.csv", "claims.csv", "trials.csv"] {
        assert_eq!(sandbox.read(&format!("api/{file}")), sandbox.read(&format!("command/{file}")));
    }
    let gap = cell.estimate("gap_sup").unwrap();
    let row = sandbox.csv("command/summary.csv");
    let row = row.one(&[("quantity", "gap_sup")]);
    assert_eq!(gap.value, Some(row.number("estimate")));
    assert_eq!(gap.interval, Some((row.number("ci_low"), row.number("ci_high"))));
    let rows = sandbox.csv("command/claims.csv").0;
    assert_eq!(rows.len(), cell.claims.len());
    for (claim, row) in cell.claims.iter().zip(rows) {
        let verdict = format!("{:?}", claim.verdict).to_lowercase();
        assert_eq!(
            (&*claim.id, verdict),
            (row.text("claim"), row.text("verdict").replace('-', ""))
        );
    }
}

#[test]
fn an_outside_learner_matches_the_built_in_one_in_every_role() {
    for family in [
        r#"{ kind = "singleton", learner = @ }"#,
        r#"{ kind = "distillation", learner = @ }"#,
        r#"{ kind = "bagging", k = 4, cap = 2, learner = @ }"#,
        r#"{ kind = "mixture", learners = [@, "mean"] }"#,
    ] {
        let built_in = study(&family.replace('@', r#"{ kind = "ridge", lambda = 1 }"#));
        let own = study(&family.replace('@', r#""own""#)).with_learner("own", PlaneRidge);
        assert_same_means(&only_cell(own), &only_cell(built_in));
    }
}

#[test]
fn a_sensitivity_gives_a_guarantee_only_if_the_witnesses_allow_it() {
    let with = |stated| only_cell(study(OWN).with_learner("own", Average { stated, ..AVERAGE }));
    let guarantee = |cell: &Cell| cell.claim("thm7").unwrap().guarantee;

    // The mean attains β = μ·2/m.
    let right = with(Some(2.0));
    assert!((right.estimate("beta").unwrap().value.unwrap() - 1.0 / 40.0).abs() < 1e-12);
    assert!(!right.refutes_stated && guarantee(&right).is_some());

    let wrong = with(Some(1.9));
    assert!(wrong.refutes_stated && guarantee(&wrong).is_none());
    assert!(wrong.cautions[0].contains("refuted"), "{:?}", wrong.cautions);

    let unstated = with(None);
    assert_eq!((unstated.estimate("beta").unwrap().upper, guarantee(&unstated)), (Some(1.0), None));

    for stated in [Some(-1.0), Some(f64::NAN)] {
        let error =
            study(OWN).with_learner("own", Average { stated, ..AVERAGE }).run().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Input, "{error}");
    }
}

#[test]
fn an_outside_family_matches_the_built_in_one() {
    let band = only_cell(own_family(Sets(near_the_mean, Some(0.2))));
    assert_same_means(&band, &only_cell(study(r#"{ kind = "distillation", learner = "mean" }"#)));
    assert!(!band.refutes_stated);
    assert!(only_cell(own_family(Sets(near_the_mean, Some(0.19)))).refutes_stated);

    fn members(sample: &Sample<'_>) -> [impl Fn(&[f64]) -> f64 + use<>; 2] {
        let mean = mean_label(sample);
        let w = PlaneRidge.fit(sample).unwrap();
        [(mean, [0.0; 2]), (0.0, w)].map(|(b, w)| move |x: &[f64]| b + PlaneRidge.predict(&w, x))
    }
    let learners = r#"["mean", { kind = "ridge", lambda = 1 }]"#;
    let mixture =
        only_cell(study(&format!("{{ kind = 'mixture', radius = 2, learners = {learners} }}")));
    let hull = own_family(Sets(|sample| HypothesisSet::hull(members(sample)), None));
    assert_same_means(&only_cell(hull), &mixture);

    // The loss is linear here, so the largest gap is at a vertex.
    let finite = own_family(Sets(|sample| HypothesisSet::finite(members(sample)), None));
    let gap = |cell: &Cell| cell.estimate("gap_sup").unwrap().value.unwrap();
    assert!((gap(&only_cell(finite)) - gap(&mixture)).abs() < 1e-9);
}

#[test]
fn unsound_sets_are_never_scored() {
    let empty =
        only_cell(own_family(Sets(|_| HypothesisSet::finite(None::<fn(&[f64]) -> f64>), None)));
    assert_eq!(empty.estimate("gap_sup").unwrap().value, None);
    assert_eq!(empty.claim("thm7").unwrap().verdict, Verdict::NotApplicable);
    for sets in [
        Sets(|_| HypothesisSet::band(|_| 0.5, |_| 0.0), None),
        Sets(|_| HypothesisSet::band(|_| f64::NAN, |_| 0.0), None),
    ] {
        assert_eq!(own_family(sets).run().unwrap_err().kind(), ErrorKind::Fit);
    }
}

#[test]
fn a_stored_run_keeps_its_clips_and_refuses_another_learner() {
    let sandbox = Sandbox::new();
    let stored = |shift| {
        let study = study(OWN).with_learner("own", Average { shift, ..AVERAGE });
        study.with_folder(sandbox.path("run"))
    };
    let stopped = stored(3.0).with_stop(Arc::new(AtomicBool::new(true))).run().unwrap();
    assert!(!stopped.cells[0].complete);
    let first = stored(3.0).run().unwrap();
    assert!(first.cells[0].complete && first.notices[0].contains("(100.00 %)"), "{first:?}");
    assert_eq!(stored(3.0).run().unwrap(), first);

    let before = sandbox.files("run");
    let error = stored(0.0).run().unwrap_err();
    assert!(error.kind() == ErrorKind::Input && error.to_string().contains("identity"), "{error}");
    assert_eq!(sandbox.files("run"), before);
    assert!(study(OWN).with_learner("own", AVERAGE).run().unwrap().notices.is_empty());
}

#[test]
fn a_learners_failure_reaches_the_caller() {
    let failure =
        |shift| study(OWN).with_learner("own", Average { shift, ..AVERAGE }).run().unwrap_err();
    assert!(failure(f64::INFINITY).source().unwrap().is::<std::fmt::Error>());
    assert!(failure(f64::NAN).to_string().contains("NaN"));
}

#[test]
fn weighted_data_gives_the_closed_form_and_bad_data_is_refused() {
    let study = "m = 1\nmode = 'exhaustive'\nfamily = { kind = 'singleton', learner = 'mean' }";
    let data = Data::weighted(&[[0.0], [1.0]], &[-1.0, 1.0], &[1.0, 3.0]).unwrap();
    let cell = only_cell(Study::parse(study).unwrap().with_data(data));
    // One point is fitted exactly, and a fresh one has the other label with chance 2·¼·¾.
    assert!((cell.estimate("gap_sup").unwrap().value.unwrap() - 0.375).abs() < 1e-12);

    for (features, labels) in [
        (vec![], vec![]),
        (vec![vec![0.0], vec![0.0, 1.0]], vec![1.0, 1.0]),
        (vec![vec![f64::NAN]], vec![1.0]),
        (vec![vec![0.0]], vec![2.0]),
        (vec![vec![0.0]], vec![1.0, 1.0]),
    ] {
        assert_eq!(Data::new(&features, &labels).unwrap_err().kind(), ErrorKind::Input);
    }
}

/// ± the mean of y·x over the sample, as closures or as an array.
struct Centroids {
    as_array: bool,
    columns: usize,
}

impl Family for Centroids {
    fn identity(&self) -> String {
        "centroids".to_owned()
    }

    fn set<'a>(&'a self, sample: &Sample<'a>) -> Result<HypothesisSet<'a>, BoxError> {
        let size = sample.size() as f64;
        if self.as_array {
            let mean = sample.labels().dot(&sample.features()) / size;
            let weights = Array2::from_shape_fn((2, self.columns), |(member, at)| {
                [1.0, -1.0][member] * mean[at]
            });
            return Ok(HypothesisSet::linear_hull(weights));
        }
        let [a, b] = [0, 1].map(|at| sample.points().map(|(x, y)| y * x[at]).sum::<f64>() / size);
        Ok(HypothesisSet::hull(
            [1.0, -1.0].map(|sign| move |x: &[f64]| sign * (a * x[0] + b * x[1])),
        ))
    }
}

#[test]
fn arrays_of_any_layout_give_what_slices_and_closures_do() {
    let rows = [[0.1, 0.5], [0.7, -0.2], [-0.4, 0.3], [0.0, -0.6]];
    let labels = [1.0, -1.0, 0.5, -0.25];
    let by_column = Array2::from_shape_fn((2, 4), |(at, row)| rows[row][at]);
    let gap = |data: Data, as_array, columns| {
        let study =
            Study::parse("m = 5\ntrials = 9\nmeasure = ['gap_sup']\nfamily = 'own'").unwrap();
        let results =
            study.with_data(data).with_family("own", Centroids { as_array, columns }).run()?;
        Ok::<_, stabilab::Error>(results.cells[0].estimate("gap_sup").unwrap().value.unwrap())
    };

    let of_arrays = Data::from_arrays(by_column.t(), &labels).unwrap();
    assert_eq!(of_arrays.features(), by_column.t());
    let expected = gap(Data::new(&rows, &labels).unwrap(), false, 2).unwrap();
    let found = gap(of_arrays.clone(), true, 2).unwrap();
    assert!((found - expected).abs() < 1e-9 && expected != 0.0, "{found} {expected}");

    assert!(gap(of_arrays, true, 1).unwrap_err().to_string().contains("1 weights"));
    assert!(Data::from_arrays(&by_column, &labels).unwrap_err().to_string().contains("2 rows"));
}

/// Predicts the mean label, and reports its square.
struct Reporting;

impl Learner for Reporting {
    type Model = f64;

    fn identity(&self) -> String {
        "reporting".to_owned()
    }

    fn fit(&self, sample: &Sample<'_>) -> Result<f64, BoxError> {
        Ok(mean_label(sample))
    }

    fn predict(&self, mean: &f64, _: &[f64]) -> f64 {
        *mean
    }

    fn quantity(&self, mean: &f64, name: &str) -> Option<f64> {
        (name == "square").then_some(mean * mean)
    }
}

#[test]
fn a_quantity_of_ones_own_is_estimated_judged_stored_and_drawn() {
    let sandbox = Sandbox::new();
    let run = |quantities: &str| {
        let text = format!(
            "m = [2, 5]\nmode = \"exhaustive\"\nmeasure = []\nfamily = {OWN}\nquantities = {quantities}\n\
             claim = [{{ id = \"law\", mean = \"square == 1/m\" }}]"
        );
        let coin = Data::new(&[[0.0], [1.0]], &[1.0, -1.0]).unwrap();
        let study = Study::parse(&text)?.with_data(coin).with_learner("own", Reporting);
        study.with_folder(sandbox.path("run")).run()
    };

    let cell = run("{ square = [0, 1] }").unwrap().cells.remove(1);
    assert!((cell.estimate("square").unwrap().value.unwrap() - 0.2).abs() < 1e-12);
    assert_ne!(cell.claim("law").unwrap().verdict, Verdict::Refuted);

    // The command has neither the learner nor the data.
    sandbox.ok(&["plot", "run", "--name", "own", "--y", "square", "--log", "xy"]);
    let point = sandbox.csv("run/figures/own.csv").one(&[("x", "2")]);
    assert!((point.number("exponent") + 1.0).abs() < 1e-9);

    for (quantities, words) in [
        ("{ square = [0, 0.5] }", "is declared to lie from 0 to 0.5"),
        ("{ square = [0, 1], other = [0, 1] }", "nothing measures it"),
        ("{ square = [1, 0] }", "two rising numbers"),
        ("{ square = [0, 1], beta = [0, 1] }", "already has a meaning"),
        ("{ square = [0, 1], rows = [0, 1] }", "`rows`"),
    ] {
        let message = run(quantities).unwrap_err().to_string();
        assert!(message.contains(words), "{quantities}: {message}");
    }
}
