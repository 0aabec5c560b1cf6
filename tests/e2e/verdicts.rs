//! Each study in `tests/faults` gives its right result.

use std::fs;

use stabilab_bounds::{Guarantee, Verdict};
use stabilab_estimator::{Basis, Estimate, Grounds};
use stabilab_findings::CellFindings;
use stabilab_study::{Extensions, Study};

use crate::support::{Sandbox, judgement, repository, verdict, wrongly_refuted};

fn text(name: &str) -> String {
    fs::read_to_string(repository(&format!("tests/faults/{name}.toml"))).unwrap()
}

fn cells_of(study: &str) -> Result<Vec<CellFindings>, String> {
    let study = Study::parse(study, &repository("tests/faults/study.toml")).unwrap();
    stabilab_engine::evaluate(&study, &Extensions::default()).map_err(|error| error.to_string())
}

fn cell(name: &str) -> CellFindings {
    cells_of(&text(name)).unwrap().remove(0)
}

fn over_seeds(name: &str, seeds: usize) -> impl Iterator<Item = Vec<CellFindings>> {
    let study = text(name);
    (0..seeds).map(move |seed| cells_of(&format!("seed = {seed}\n{study}")).unwrap())
}

/// A sandbox that holds every study and table of the folder.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, bytes) in sandbox.files(repository("tests/faults").to_str().unwrap()) {
        sandbox.write(path.to_str().unwrap(), bytes);
    }
    sandbox
}

#[track_caller]
fn assert_brackets(row: &Estimate, value: f64, digits: f64) {
    let lower = row.estimate.unwrap();
    let upper = row.upper.unwrap();
    assert!(row.basis == Basis::Bracket && lower <= value + digits && value <= upper, "{row:?}");
}

#[test]
fn a_sample_quantity_is_that_sample_s_on_both_sides() {
    let found = cell("both-sides");
    for (claim, expected) in [
        ("textbook", Verdict::Refuted),
        ("textbook-moved", Verdict::Refuted),
        ("lower-tail", Verdict::Refuted),
        ("lower-tail-moved", Verdict::Refuted),
        ("true-on-every-sample", Verdict::Holds),
        ("itself", Verdict::Holds),
    ] {
        assert_eq!(verdict(&found, claim), expected, "{claim}");
    }
    let [written, moved] = ["textbook", "textbook-moved"].map(|claim| judgement(&found, claim));
    assert_eq!((written.measured, written.bound), (moved.measured, moved.bound));
    assert!(written.note().contains("write mean_risk_train") && !moved.note().contains("mean_"));
}

#[test]
fn each_claim_is_shown_as_it_was_read() {
    let claims = "claim = [{ id = 'a', mean = 'gap_sup^2 <= 1/m' }, { id = 'b', tail = 'gap_sup - chi_bar <= 1' },\
                  { id = 'c', tail = 'risk_erm - C/m <= risk_train' }]\n";
    let sandbox = Sandbox::new();
    let shown = sandbox.run("s", &format!("{claims}{}", text("delta-of-m"))).stdout;
    for place in [shown.clone(), sandbox.read("s/claims.csv"), sandbox.read("s/report.html")] {
        assert!(place.contains("The mean of gap_sup is taken first"), "{place}");
        assert!(place.contains("value, and chi_bar is a mean over all samples"), "{place}");
    }
    assert!(sandbox.csv("s/claims.csv").all(&[("claim", "c")])[0].number("least_c") > 0.0);
    assert!(
        shown.lines().any(|line| line.split_whitespace().eq(["δ", "0.05", "0.0125"])),
        "{shown}"
    );
    let shown = sandbox.ok(&["report", "s", "--details"]).stdout;
    let deltas = shown.lines().find(|line| line.contains("δ = 0.0125")).unwrap();
    assert!(deltas.contains("δ = 0.05") && !shown.contains("loss, δ"), "{shown}");
}

#[test]
fn a_lower_bound_is_not_vacuous() {
    let found = cell("lower-bound");
    for claim in ["lower-bound", "lower-bound-moved", "mean-prefix", "no-prefix"] {
        assert_eq!(verdict(&found, claim), Verdict::Holds, "{claim}");
    }
}

#[test]
fn rounding_decides_nothing() {
    for name in ["zero-one-ridge", "zero-one-kernel", "zero-one-logistic", "standardise", "roots"] {
        for found in cells_of(&text(name)).unwrap() {
            assert!(found.judgements.iter().all(|row| row.verdict != Verdict::Refuted), "{name}");
        }
    }
    let ridge = cell("zero-one-ridge");
    for quantity in ["gap_sup", "chi_bar"] {
        assert!((ridge.estimate(quantity).unwrap().estimate.unwrap() - 3.0 / 16.0).abs() < 1e-12);
    }
    assert_eq!(verdict(&cell("zero-one-kernel"), "gap-cv"), Verdict::Tight);
    assert_brackets(cell("standardise").estimate("rademacher").unwrap(), 0.127, 0.001);
    // Nor does the allowance for it: these sides differ, though both are tiny.
    let small = "[[claim]]\nid = 'small'\nmean = 'gap_sup^20 <= 1e-30'";
    let found = cells_of(&format!("{}\n{small}", text("zero-one-ridge"))).unwrap();
    assert_eq!(verdict(&found[0], "small"), Verdict::Refuted);
}

#[test]
fn a_spread_that_rests_on_few_trials_decides_nothing() {
    let rare = 1.0 / 16384.0;
    for (name, quantity, truth, claims) in [
        ("rare-row", "risk_train", rare, ["tiny", "zero"]),
        ("rare-row-paired", "gap_sup", rare * (1.0 - rare) / 2.0, ["false-gap", "false-cv"]),
    ] {
        let scale = if name == "rare-row" { 1.0 } else { 4.0 };
        for found in over_seeds(name, 40) {
            let row = found[0].estimate(quantity).unwrap();
            let (low, high) = row.interval.unwrap();
            assert!(
                low <= truth && truth <= high && row.grounds == Some(Grounds::DistributionFree)
            );
            // Each claim is false, which only a seed that draws the rare row can show.
            let verdicts = claims.map(|claim| verdict(&found[0], claim));
            let is_right = |verdict| matches!(verdict, Verdict::Inconclusive | Verdict::Refuted);
            assert!(verdicts.into_iter().all(is_right), "{name}: {verdicts:?}");
            let least = judgement(&found[0], "constant").needed_constant.unwrap().limits();
            assert!(least.low <= scale * truth && scale * truth <= least.high, "{least:?}");
        }
    }
}

#[test]
fn what_is_not_solved_is_not_exact() {
    for (name, claim) in [("minimiser", "realisable"), ("minimiser-exact", "interpolates")] {
        let more = "[[claim]]\nid = 'found'\nmean = 'risk_erm <= 0'";
        let found = cells_of(&format!("{}\n{more}", text(name))).unwrap().remove(0);
        assert_brackets(found.estimate("risk_train").unwrap(), 0.0, 0.0);
        assert_eq!(found.estimate("risk_erm").unwrap().basis, Basis::BestFound);
        assert_eq!(
            [claim, "found"].map(|claim| verdict(&found, claim)),
            [Verdict::Inconclusive; 2]
        );
        assert!(judgement(&found, "found").note().contains("best member found"));
    }
    assert_brackets(cell("failed-samples").estimate("gap_sup").unwrap(), 0.2125, 0.0);
    let drawn = cells_of(&text("failed-samples").replace("exhaustive", "monte-carlo")).unwrap();
    assert_brackets(drawn[0].estimate("gap_sup").unwrap(), 0.2125, 0.0);
}

#[test]
fn random_swaps_cannot_show_a_bound_below_the_proof() {
    for found in over_seeds("no-violation", 3) {
        let [printed, corrected] = [&found[0].judgements[0], &found[0].judgements[1]];
        assert!(printed.verdict == Verdict::Inconclusive && printed.note().contains("`search"));
        assert_eq!(
            (corrected.verdict, corrected.grounds),
            (Verdict::Holds, Some(Grounds::NoViolation))
        );
    }
    let searched =
        cells_of(&text("no-violation").replace("search = false", "search = true")).unwrap();
    assert_ne!(verdict(&searched[0], "anti-distillation-beta"), Verdict::Holds);
}

#[test]
fn labels_without_a_sign_are_refused_and_likely_classes_are_named() {
    let sandbox = sandbox();
    sandbox.write("four.csv", "x,y\n0.5,1\n1,2\n2,3\n3,4\n4,1\n");
    let four = text("classes").replace("classes.csv", "four.csv");
    for study in [text("classes"), text("zero-and-one"), four] {
        for loss in ["zero-one", "ramp"] {
            sandbox.write("s.toml", study.replace("zero-one\"", &format!("{loss}\"")));
            let message = sandbox.refused(&["run", "s.toml"]);
            assert!(message.contains("`positive`"), "{message}");
        }
        let notices = sandbox.run("s", &study.replace("zero-one\"", "squared\"")).stderr;
        assert!(notices.contains("If they are classes"), "{notices}");
        fs::remove_dir_all(sandbox.path("s")).unwrap();
    }
    let chosen = text("zero-and-one").replace("scale =", "positive = 1, scale =");
    assert!(cells_of(&chosen).unwrap()[0].estimate("risk_erm").unwrap().estimate < Some(0.01));
}

#[test]
fn the_eigensolver_converges_on_sparse_rows() {
    let found = cell("eigen");
    assert_eq!((found.unconverged, found.estimate("gap_sup").unwrap().basis), (0, Basis::Exact));
}

#[test]
fn names_mean_what_the_family_says() {
    assert!(cells_of(&text("names")).unwrap_err().contains("`chi` is a worst case"));
    let found = cells_of(&text("names").replace("mean_chi", "chi_bar")).unwrap().remove(0);
    let row = judgement(&found, "k-is-the-number-of-bags");
    assert!(
        (row.measured.unwrap() - 2.0).abs() <= 0.01 && row.note().contains("k is the family's, 2")
    );
}

#[test]
fn no_projection_contradicts_a_larger_cell() {
    for name in ["outlook-never", "outlook-late", "outlook-early"] {
        let cells = cells_of(&text(name)).unwrap();
        let mut compared = 0;
        for (index, small) in cells.iter().enumerate() {
            for larger in &cells[index + 1..] {
                let pairs = small.judgements.iter().zip(&larger.judgements);
                for (row, later) in pairs.filter(|(row, _)| row.guarantee == Guarantee::Vacuous) {
                    let is_due = row.guarantee_from_m.is_some_and(|m| m <= larger.plan.m as f64);
                    assert_eq!(is_due, later.guarantee == Guarantee::Proved, "{name}: {row:?}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 0, "{name}");
    }
    // With no larger cell to correct it, a projection still has every constant of the bound.
    let alone = cells_of(&text("outlook-never").replace("[64, 1000]", "64")).unwrap();
    assert!(alone[0].judgements[1].guarantee_from_m.is_some_and(|m| m <= 1000.0));
}

#[test]
fn an_exponent_is_fitted_only_well_clear_of_zero() {
    let sandbox = sandbox();
    let rate = |name: &str, study: String| {
        sandbox.run(name, &study);
        sandbox.csv(&format!("{name}/rates.csv")).one(&[("quantity", "gap_sup")])
    };
    // In each of these the estimate at m = 64 is more than two standard errors above 0.
    let lucky = over_seeds("rates", 20).enumerate().filter(|(_, cells)| {
        cells.iter().all(|cell| cell.estimate("gap_sup").unwrap().interval.unwrap().0 > 0.0)
    });
    let lucky: Vec<usize> = lucky.map(|(seed, _)| seed).take(2).collect();
    assert!(!lucky.is_empty());
    for seed in lucky {
        let row = rate(&format!("s{seed}"), format!("seed = {seed}\n{}", text("rates")));
        assert!(row.text("exponent").is_empty() && row.text("note").contains("clear of 0"));
    }
    let clear = rate("clear", text("rates").replace("trials = 200", "trials = 20000"));
    let margin = clear.number("ci_high") - clear.number("exponent");
    assert!((clear.number("exponent") + 1.0).abs() < 2.0 * margin && margin < 0.15, "{clear:?}");
}

#[test]
fn a_pilot_neither_stops_on_luck_nor_biases_in_silence() {
    let sandbox = sandbox();
    let study = text("precision").replace("trials = 1000", "trials = 1000\nsearch = false");
    // Only a pilot that is 4.5 standard errors above 0 could stop short of the ceiling.
    assert!(sandbox.run("coarse", &study).stderr.contains("so the run aims for 0.1"));
    assert_eq!(sandbox.csv("coarse/cells.csv").one(&[]).number("done"), 1000.0);
    let rare = text("rare-row-paired").replace("trials = 1000", "trials = 1000\nprecision = 0.1");
    let shown = sandbox.run("rare", &rare.replace("m = 4", "m = 1")).stdout;
    assert!(shown.contains("may be biased"), "{shown}");
}

#[test]
fn the_witness_of_chi_is_a_lower_limit_above_that_of_its_mean() {
    for found in over_seeds("chi-witness", 30) {
        assert!(found[0].estimate("chi").unwrap().estimate.unwrap() <= 0.99 / 200.0 + 1e-12);
    }
    let few = "m = 30\ntrials = 5\nswaps = 2\nmeasure = ['chi', 'chi_bar']\n\
               data = { kind = 'hypercube', size = 64 }\nfamily = { kind = 'singleton', learner = 'tree' }";
    for seed in 0..10 {
        let found = cells_of(&format!("seed = {seed}\n{few}")).unwrap().remove(0);
        let [chi, mean] = ["chi", "chi_bar"].map(|quantity| found.estimate(quantity).unwrap());
        assert!(chi.estimate.unwrap() >= mean.interval.unwrap().0);
        assert!(wrongly_refuted(&found).is_empty());
    }
}

#[test]
fn an_equality_is_not_promised_to_more_trials() {
    let note = judgement(&cell("equality"), "gap-rademacher").note();
    assert!(
        note.starts_with("the sides agree to within 0.0") && !note.contains("trials"),
        "{note}"
    );
}

#[test]
fn a_quantile_beyond_the_trials_is_not_given() {
    let sandbox = sandbox();
    let study = text("small-delta").replace("\"beta\"]", "\"beta\", \"gap_sensitivity\"]");
    sandbox.run("s", &study);
    let rows = sandbox.csv("s/claims.csv").all(&[("claim", "thm7")]);
    let given = |column| rows.iter().map(|row| !row.text(column).is_empty()).collect::<Vec<_>>();
    assert_eq!([given("measured"), given("ratio")], [[true, false, false]; 2]);
    assert!(sandbox.csv("s/slack.csv").0.iter().all(|row| row.text("delta") == "0.05"));
}
