//! Studies at the ends of what numbers allow: long samples, huge moments, faint predictions and no penalty.

use std::sync::Arc;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use stabilab_bounds::Verdict;
use stabilab_estimator::{Basis, Draws, Mode, Setup, Subject, Trials, tabulate};
use stabilab_findings::CellFindings;
use stabilab_hypothesis_set::{Sets, Solver};
use stabilab_learner::{
    Fits, Kernel, KernelRidge, Learner, LeastNorm, NarrowKernelRidge, Scratch, predict,
};
use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Generator, GeneratorKind, Population, Row, Stream, Swap, in_rows};
use stabilab_study::{Extensions, Study};

use crate::support::{Sandbox, evaluate, judgement, repository};

fn population(x: &[&[f64]], y: &[f64], weights: &[f64]) -> Arc<Population> {
    let features = in_rows(x.concat(), x[0].len());
    let labels = y.iter().copied().collect();
    Arc::new(Population::new(features, labels, Some(weights.iter().copied().collect())).unwrap())
}

fn on_a_coin(heads: f64, keys: &str) -> CellFindings {
    let coin = population(&[&[1.0], &[1.0]], &[1.0, -1.0], &[heads, 1.0 - heads]);
    let family = r#"family = { kind = "fixed", class = "constant" }"#;
    evaluate(&format!("mode = \"exhaustive\"\nmeasure = []\n{family}\n{keys}"), Some(coin))
}

fn mean_claim(id: &str, statement: &str) -> String {
    format!("[[claim]]\nid = \"{id}\"\nmean = \"{statement}\"\n")
}

fn predictions(learner: &dyn Learner, population: &Population, batch: Batch<'_>) -> Matrix {
    let mut out = Matrix::default();
    let fits = Fits::new(population, batch, population.points(), &[0]);
    predict(learner, &fits, &mut out, &mut Scratch::default()).unwrap();
    out
}

#[test]
fn counts_reach_a_long_sample_and_give_the_binomial_moments() {
    let claims = [("second", "E[gap_sup^2] <= 1"), ("fourth", "E[gap_sup^4] <= 1")];
    let claims = claims.map(|(id, statement)| mean_claim(id, statement)).concat();
    let cell = on_a_coin(0.3, &format!("m = 300000\n{claims}"));

    let (m, pq) = (3e5f64, 0.21);
    let fourth = pq * (1.0 + 3.0 * (m - 2.0) * pq) / m.powi(3);
    for (id, expected) in [("second", pq / m), ("fourth", fourth)] {
        let measured = judgement(&cell, id).measured.unwrap();
        assert!((measured / expected - 1.0).abs() < 1e-10, "{id}: {measured} is not {expected}");
    }
}

#[test]
fn a_sample_that_is_measured_by_its_counts_gives_what_its_points_give() {
    let mut stream = Stream::seed_from_u64(3);
    for family in [
        r#"{ kind = "singleton", learner = "mean" }"#,
        r#"{ kind = "singleton", learner = "ridge" }"#,
        r#"{ kind = "singleton", learner = { kind = "ridge", lambda = 0 } }"#,
        r#"{ kind = "distillation", learner = "ridge" }"#,
        r#"{ kind = "gibbs", gamma = 30 }"#,
        r#"{ kind = "switching" }"#,
    ] {
        let x = [(); 3].map(|()| [(); 2].map(|()| stream.random_range(-0.7..0.7)));
        let rows = population(&[&x[0], &x[1], &x[2]], &[1.0, -1.0, 1.0], &[0.2, 0.5, 0.3]);
        let mut extensions = Extensions::default();
        extensions.data = Some((rows.clone(), None));
        let text =
            format!("m = 65\nmode = \"exhaustive\"\nmeasure = [\"gap_sup\"]\nfamily = {family}");
        let study = Study::parse(&text, "study.toml".as_ref()).unwrap();
        let cell = study.cells(&extensions).unwrap().take(0, &study, &extensions).unwrap();
        let setup = cell.setup().unwrap();
        assert!(setup.family.builds_by_counts() && setup.draws == Draws::Listed, "{family}");

        // A pass of our own takes the plain path, as it hands over no counts.
        let plain = Setup::pass("plain", |trial| {
            let last = Swap { position: 64, replacement: Row::new(0) };
            let batch = Batch::Neighbours { sample: &trial.sample, swaps: &[last] };
            let runs = trial.sample.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32));
            let runs = runs.collect_vec();

            let Setup { population, family, loss, .. } = trial.setup;
            let sets = Sets::new(population, batch, population.points());
            let mut ranges = Vec::new();
            for sets in [sets, sets.with_runs(&runs)] {
                family.visit_sets(&sets, &mut Scratch::default(), &mut |_, body| {
                    let mut found = Default::default();
                    let mut solver = Solver::default();
                    solver.loss_ranges(body, sets.at, *loss, &mut found)?;
                    ranges.extend([found.low, found.high].concat());
                    Ok(())
                })?;
            }
            let (by_points, by_counts) = ranges.split_at(ranges.len() / 2);
            assert!(by_points.iter().zip(by_counts).all(|(a, b)| (a - b).abs() < 1e-10));
            trial.workspace.gap(&trial.sample)
        });

        let mut passes = Setup::passes(&["gap_sup"], &setup.constants(), Mode::Exhaustive);
        passes.push(plain.value("plain", -1.0..=1.0, |gap| gap.lower).finish());
        let trials = setup.enumerated_samples().unwrap();
        let tables = tabulate(&Trials { subject: setup, passes }, trials).unwrap();
        let column = |name| tables.iter().find_map(|table| table.column(name)).unwrap();
        assert!(column("gap_sup").iter().zip(column("plain")).all(|(a, b)| (a - b).abs() < 1e-10));
    }
}

#[test]
fn the_complexity_of_one_member_needs_no_signs() {
    // Asking for the complexity of the predictions too takes every sign vector.
    let rows = population(&[&[1.0], &[0.5]], &[1.0, -1.0], &[0.4, 0.6]);
    let [short, long] = ["", ", \"rademacher_h\""].map(|more| {
        let keys =
            "m = 70\nmode = \"exhaustive\"\nfamily = { kind = \"singleton\", learner = \"ridge\" }";
        let cell =
            evaluate(&format!("{keys}\nmeasure = [\"rademacher\"{more}]"), Some(rows.clone()));
        cell.estimate("rademacher").unwrap().estimate.unwrap()
    });
    assert!(long > 1e-4 && (short - long).abs() < 1e-12, "{short} is not {long}");
}

#[test]
fn a_moment_that_overflows_at_some_sample_still_has_its_value() {
    let m = 2000.0f64;
    let claims = [
        ("mgf", "E[exp(0.9*m*gap_sup)] <= 1"),
        ("variance", "Var[exp(0.45*m*gap_sup)] <= 1"),
        ("maurer", "E[exp(m*kl(risk_train, risk_erm))] <= 2*sqrt(m)"),
        ("huge", "E[exp(9*m*gap_sup)] <= 1"),
        ("pole", "E[1/risk_train] <= 9"),
    ];
    let claims = claims.map(|(id, statement)| mean_claim(id, statement)).concat();
    let cell = on_a_coin(0.5, &format!("m = {m}\n{claims}"));
    let measured = |id| judgement(&cell, id).measured.unwrap();

    // A fair coin has E exp(t·m·gap) = cosh(t/2)^m.
    let mgf = |t: f64| (t / 2.0).cosh().powf(m);
    assert!((measured("mgf") / mgf(0.9) - 1.0).abs() < 1e-9);
    assert!((measured("variance") / (mgf(0.9) - mgf(0.45).powi(2)) - 1.0).abs() < 1e-9);
    assert_eq!(judgement(&cell, "mgf").verdict, Verdict::Refuted);

    // Every count adds as much here, however rare. The sum is 1 plus Ramanujan's Q(m).
    let terms = (0..2000).scan(1.0, |term, k| {
        *term *= 1.0 - f64::from(k) / m;
        Some(*term)
    });
    assert!((measured("maurer") / (1.0 + terms.sum::<f64>()) - 1.0).abs() < 1e-9);
    assert_eq!(judgement(&cell, "maurer").verdict, Verdict::Holds);

    assert!(judgement(&cell, "huge").note().contains("too large"));
    assert!(judgement(&cell, "pole").note().contains("no finite value"));
}

#[test]
fn a_narrow_kernel_has_the_signs_of_the_nearest_neighbour_after_any_swap() {
    let mut generator = Generator::new(GeneratorKind::RandomLabels);
    generator.size = 200;
    let population = generator.population(5).unwrap();
    let sample = (0..30).map(Row::new).collect_vec();
    let swaps =
        (0..30).map(|at| Swap { position: at, replacement: Row::new(at + 25) }).collect_vec();
    let batch = Batch::Neighbours { sample: &sample, swaps: &swaps };

    let distance = |a: Row, b: Row| -> f64 {
        population.x(a).iter().zip(population.x(b)).map(|(a, b)| (a - b).powi(2)).sum()
    };
    for kernel in [Kernel::Rbf { bandwidth: 1e-4 }, Kernel::Laplace { bandwidth: 1e-7 }] {
        let found = predictions(
            &NarrowKernelRidge(KernelRidge { lambda: 0.01, kernel }),
            &population,
            batch,
        );
        for (index, row) in (0..batch.count()).cartesian_product(population.rows()) {
            let mut rows = Vec::new();
            let own = batch.sample(index, &mut rows).iter();
            let nearest = own.min_by(|&&a, &&b| distance(a, row).total_cmp(&distance(b, row)));
            assert!(found[(index, row.index())] * population.y(*nearest.unwrap()) > 1e-9);
        }
    }

    // Midway between two classes, 0 is the true value.
    let line = self::population(&[&[-0.5], &[0.5], &[0.0]], &[1.0, -1.0, 1.0], &[1.0; 3]);
    let narrow = KernelRidge { lambda: 0.01, kernel: Kernel::Rbf { bandwidth: 0.03 } };
    assert!(
        predictions(&NarrowKernelRidge(narrow), &line, Batch::single(&sample[..2]))[(0, 2)].abs()
            < 1e-30
    );
}

#[test]
fn a_study_of_a_narrow_kernel_has_the_risk_of_the_nearest_neighbour() {
    let risk = |learner: &str| {
        let keys = r#"m = 50
            trials = 8
            loss = "zero-one"
            measure = ["risk_erm"]
            data = { kind = "gaussian-classes", size = 300, noise = 0.6 }"#;
        let family = format!("family = {{ kind = \"singleton\", learner = {learner} }}");
        evaluate(&format!("{keys}\n{family}"), None).estimate("risk_erm").unwrap().estimate.unwrap()
    };
    let nearest = risk(r#"{ kind = "knn", k = 1 }"#);
    let narrow = risk(r#"{ kind = "kernel-ridge", bandwidth = 1e-4 }"#);
    assert!(nearest > 0.01 && (narrow - nearest).abs() < 1e-12, "{narrow} is not {nearest}");
}

#[test]
fn without_a_penalty_ridge_is_the_fit_of_least_norm() {
    let x: [&[f64]; 5] = [
        &[0.5, 0.1, 0.0],
        &[0.2, -0.6, 0.3],
        &[0.7, -0.5, 0.3],
        &[0.1, 0.4, 0.8],
        &[-0.3, 0.2, 0.5],
    ];
    let rows = population(&x, &[0.4, -0.3, 0.5, 0.2, -0.6], &[1.0; 5]);

    // From numpy.linalg.pinv: too few points, points in a plane with one twice, and more than enough.
    let cases: [(&[usize], [f64; 5]); 3] = [
        (&[0, 1], [0.4, -0.3, 0.1, 0.13386327504, -0.19252782194]),
        (&[0, 1, 2, 2], [0.56, -0.14, 0.42, 0.190969793323, -0.275325914149]),
        (
            &[0, 1, 2, 3, 4, 4],
            [0.66619892695, -0.22901361948, 0.43718530747, 0.019314898886, -0.457903425506],
        ),
    ];
    for (sample, expected) in cases {
        let sample = sample.iter().copied().map(Row::new).collect_vec();
        let found = predictions(&LeastNorm, &rows, Batch::single(&sample));
        assert!(found.row(0).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-11), "{found:?}");
    }
}

#[test]
fn nothing_is_projected_from_a_population_that_moves_with_m() {
    let projected = |dimension: &str| {
        let data = format!("data = {{ kind = \"linear\", size = 64, dimension = {dimension} }}");
        let family = "family = { kind = \"singleton\", learner = \"ridge\" }";
        let cell = evaluate(&format!("m = 8\ntrials = 4\nsearch = false\n{data}\n{family}"), None);
        cell.judgements.iter().any(|row| row.guarantee_from_m.is_some() || row.beyond.len() > 1)
    };
    assert!(projected("16") && !projected("\"2*m\""));
}

#[test]
fn a_table_whose_one_feature_is_constant_is_about_its_labels() {
    let sandbox = Sandbox::new();
    let study = r#"m = 3
        mode = "exhaustive"
        measure = ["risk_erm"]
        data = { path = "coin.csv", target = "y" }
        family = { kind = "singleton", learner = { kind = "ridge", lambda = 0 } }
        loss = "squared""#;
    sandbox.write("coin.csv", "x,y\n7,1\n7,0\n").run("run", study);

    // The fit is the mean label, whose variance 1/m adds to the label's own.
    let risk = sandbox.csv("run/summary.csv").one(&[("quantity", "risk_erm")]).number("estimate");
    assert!((risk - (1.0 + 1.0 / 3.0) / 4.0).abs() < 1e-12);
}

#[test]
fn the_widest_point_lies_between_the_diameter_and_its_proof() {
    for name in ["anti-distillation", "bagging", "distillation-squared", "mixture", "pcr", "span"] {
        let study =
            std::fs::read_to_string(repository(&format!("tests/exact/{name}.toml"))).unwrap();
        let rest = study.lines().filter(|line| !line.starts_with("measure")).join("\n");
        let cell = evaluate(&format!("measure = [\"diameter\", \"diameter_max\"]\n{rest}"), None);
        let [mean, most] = ["diameter", "diameter_max"].map(|of| cell.estimate(of).unwrap());
        let proved = cell.plan.constants.get("diameter_proved").unwrap_or(1.0);
        let value = most.estimate.unwrap();
        assert!(mean.estimate.unwrap() <= value + 1e-12 && value <= proved + 1e-12, "{name}");
    }

    // Under absolute loss, |w| ≤ 1 spans ‖x‖ at x.
    let rows = population(&[&[0.2], &[0.9]], &[1.0, -1.0], &[0.5, 0.5]);
    let keys = r#"m = 2
        mode = "exhaustive"
        measure = ["diameter_max"]
        family = { kind = "fixed", class = "linear", radius = 1 }"#;
    let cell = evaluate(keys, Some(rows));
    let found = cell.estimate("diameter_max").unwrap();
    assert!(found.basis == Basis::Exact && (found.estimate.unwrap() - 0.9).abs() < 1e-12);
}
