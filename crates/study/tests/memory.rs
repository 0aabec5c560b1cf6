//! A cell's stated footprint against what its set-up and a trial really allocate.

use itertools::iproduct;
use stabilab_estimator::tabulate;
use stabilab_hypothesis_set::families::FAMILIES;
use stabilab_learner::LEARNERS;
use stabilab_study::{Extensions, Study};

/// (m, rows, features): many rows, many features, a large sample, and all three alike.
const SHAPES: [(usize, usize, usize); 5] =
    [(40, 20_000, 4), (40, 60, 3000), (600, 60, 1000), (20_000, 100, 4), (300, 600, 100)];
/// Below this, a difference is lost in the size of the program.
const NEGLIGIBLE: f64 = 4e5;

/// The stated and the measured bytes; `None` if the study is refused.
fn stated_and_measured(text: &str) -> Option<(f64, f64)> {
    let study = Study::parse(text, "study.toml".as_ref()).unwrap();
    let extensions = Extensions::default();
    let mut stated = None;
    let measured = allocation_counter::measure(|| {
        let Ok(mut all) = study.cells(&extensions) else { return };
        let cell = all.take(0, &study, &extensions).unwrap();
        tabulate(&*cell.simulation(&study.selection(&all.plan.cells[0])), 2).unwrap();
        stated = Some(cell.footprint.shared + cell.footprint.each_thread);
    });
    Some((stated?, measured.bytes_max as f64))
}

fn check(studies: impl IntoIterator<Item = String>) {
    let mut checked = 0;
    let mut wrong = Vec::new();
    for text in studies {
        let Some((stated, measured)) = stated_and_measured(&text) else { continue };
        checked += 1;
        if measured > 1.1 * stated + NEGLIGIBLE || stated > 2.0 * measured + NEGLIGIBLE {
            wrong.push(format!(
                "{:.1} MB stated, {:.1} measured: {}",
                stated / 1e6,
                measured / 1e6,
                text.replace('\n', "; ")
            ));
        }
    }
    assert!(checked > 3 && wrong.is_empty(), "of {checked}:\n{}", wrong.join("\n"));
}

fn in_every_shape(family: String, loss: &str) -> [String; SHAPES.len()] {
    SHAPES.map(|(m, rows, features)| {
        format!(
            "m = {m}\nswaps = 4\nsigmas = 4\nloss = '{loss}'\nfamily = {{ {family} }}\n\
             data = {{ kind = 'gaussian-classes', size = {rows}, dimension = {features} }}"
        )
    })
}

#[test]
fn every_learner_states_its_memory_alone_and_in_bags() {
    let by_default = LEARNERS.iter().map(|learner| format!("'{}'", learner.name));
    let on_a_path = "{ kind = 'sgd', steps = 5 }".to_owned();
    check(by_default.chain([on_a_path]).flat_map(|learner| {
        ["kind = 'singleton'", "kind = 'bagging', k = 12"]
            .map(|family| in_every_shape(format!("{family}, learner = {learner}"), "absolute"))
            .concat()
    }));
}

#[test]
fn every_family_states_its_memory_under_each_solver() {
    let settings = |name: &str| match name {
        // The informations of `gibbs` have a test of their own, on a smaller class.
        "singleton" | "gibbs" => vec![],
        "fixed" => vec!["class = 'linear'", "class = 'stumps'", "class = 'all'"],
        "feature-map" => vec!["map = 'centre'", "map = 'network', hidden = 24, epochs = 1"],
        "bagging" => {
            vec!["learner = 'mean', k = 24, cap = 2", "learner = 'mean', k = 150, p = 5, cap = 2"]
        }
        "distillation" => vec!["learner = 'ridge'"],
        "mixture" => vec!["learners = ['ridge', 'mean']"],
        "pcr" => vec!["components = 3"],
        _ => vec![""],
    };
    let families = FAMILIES.iter().flat_map(|family| {
        let keys = settings(family.name).into_iter();
        keys.map(|keys| format!("kind = '{}', {keys}", family.name))
    });
    check(families.flat_map(|family| {
        ["absolute", "squared", "ramp"].map(|loss| in_every_shape(family.clone(), loss)).concat()
    }));
}

#[test]
fn many_bags_state_their_memory() {
    let study = |((rows, k), learner, loss)| {
        format!(
            "m = 20\nswaps = 2\nsigmas = 2\nloss = '{loss}'\n\
             data = {{ kind = 'gaussian-classes', size = {rows}, dimension = 3 }}\n\
             family = {{ kind = 'bagging', learner = '{learner}', k = {k}, cap = 2 }}"
        )
    };
    let sizes = [(100, 3000), (2000, 400)];
    check(iproduct!(sizes, ["ridge", "tree"], ["absolute", "squared"]).map(study));
}

#[test]
fn an_adaptive_study_states_its_memory() {
    let sizes = [(100, 50_000), (200_000, 100)];
    check(["majority-vote", "feature-selection"].into_iter().flat_map(|analyst| {
        sizes.map(|(m, features)| {
            format!(
                "m = {m}\nswaps = 2\nadaptive = {{ analyst = '{analyst}', features = {features} }}"
            )
        })
    }));
}

#[test]
fn passes_at_a_few_rows_state_no_predictions_at_the_rest() {
    let study = |(quantity, m)| {
        format!(
            "m = {m}\nmeasure = ['{quantity}']\ndata = {{ kind = 'linear', size = 20000, dimension = 2 }}\n\
             family = {{ kind = 'bagging', learner = 'mean', k = 200 }}"
        )
    };
    check(
        [("loo_change", 20), ("loo_change", 200), ("rademacher", 20), ("rademacher_h", 400)]
            .map(study),
    );
}

#[test]
fn gaps_alone_and_linear_students_state_their_memory() {
    let students = "kind = 'distillation', learner = 'ridge', students = 'linear'";
    let bags = "kind = 'bagging', learner = 'tree', k = 60, cap = 2";
    let study = |(family, rows, features)| {
        format!(
            "m = 30\nmeasure = ['gap_sup']\nfamily = {{ {family} }}\n\
             data = {{ kind = 'gaussian-classes', size = {rows}, dimension = {features} }}"
        )
    };
    check(
        [(bags, 20_000, 4), (bags, 2000, 100), (students, 600, 20), (students, 40, 2000)]
            .map(study),
    );
}

#[test]
fn the_informations_state_their_memory_alone_and_together() {
    let study = |(top, gamma, loss)| {
        format!(
            "m = 30\nswaps = 2\nsigmas = 2\nposteriors = 32\nloss = {loss}\n{top}\n\
             family = {{ kind = 'gibbs', gamma = {gamma} }}\n\
             data = {{ kind = 'gaussian-classes', size = 2000, dimension = 4 }}"
        )
    };
    let alone =
        ["gap_sup", "mi", "mi_one", "cmi", "cmi_one"].map(|of| format!("measure = ['{of}']"));
    let tops = alone.into_iter().chain([String::new()]);
    check(
        iproduct!(tops, ["5", "'inf'"], ["'absolute'", "{ kind = 'ramp', margin = 2 }"]).map(study),
    );
}
