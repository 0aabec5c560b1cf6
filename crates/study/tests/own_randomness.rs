//! A family's own randomness can be drawn again while the population and the sample stay.

use rand::Rng;
use stabilab_estimator::Subject;
use stabilab_hypothesis_set::families::FAMILIES;
use stabilab_sampler::{Purpose, Row, stream};
use stabilab_study::{Extensions, ReadyCell, Study};

const M: usize = 12;

/// Each kind of family, with keys that give it randomness if any can.
const RANDOM: [(&str, &str); 8] = [
    ("singleton", "learner = 'sgd'"),
    ("distillation", "learner = 'sgd'"),
    ("anti-distillation", "learner = 'sgd'"),
    ("bagging", "learner = 'ridge', k = 3"),
    ("bagging", "learner = 'sgd', bags = [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]"),
    ("mixture", "learners = ['ridge', 'sgd']"),
    ("feature-map", "map = 'network', hidden = 2, epochs = 3"),
    ("distillation", "learner = 'sgd', students = 'linear', gamma = 0.5"),
];
const WITHOUT_A_SEED: [&str; 6] = ["fixed", "linear-span", "pcr", "switching", "finite", "gibbs"];

/// The table is the same at every seed.
fn cell(seed: u64, top: &str, kind: &str, keys: &str) -> ReadyCell {
    let text = format!(
        "m = {M}\nseed = {seed}\n{top}\nmeasure = ['gap_sup']\nfamily = {{ kind = '{kind}', {keys} }}\n\
         data = {{ kind = 'penguins', target = 'sex', features = ['bill_depth_mm', 'body_mass_g'] }}"
    );
    let study = Study::parse(&text, "study.toml".as_ref()).unwrap();
    study.cell(&study.specs().unwrap()[0], M, &Extensions::default()).unwrap().1
}

#[test]
fn a_reseeded_family_is_the_one_that_a_study_with_that_seed_has() {
    let sample: Vec<Row> = (0..M).map(|position| Row::new(position * 25)).collect();
    let seed_of_the_second = stream(2, Purpose::Learner, M, 0).next_u64();
    let cases = RANDOM.map(|(kind, keys)| ("", kind, keys));
    let prepared_on_the_sample = ("sampling = 'holdout'", "singleton", "learner = 'sgd'");

    for (top, kind, keys) in cases.into_iter().chain([prepared_on_the_sample]) {
        let cells = [1, 2].map(|seed| cell(seed, top, kind, keys));
        let [mut first, mut second] =
            cells.each_ref().map(|cell| cell.setup().unwrap().buffers().workspace);

        let own = first.gap(&sample).unwrap();
        let reseeded = first.reseeded(seed_of_the_second, |other| other.gap(&sample).unwrap());
        assert_eq!(reseeded, second.gap(&sample).unwrap(), "{kind} {keys}");
        assert_ne!(reseeded, own, "{kind} {keys}");
        assert_eq!(first.gap(&sample).unwrap(), own, "{kind} {keys}");
    }

    for name in FAMILIES.iter().map(|kind| kind.name) {
        assert!(
            RANDOM.iter().any(|(kind, _)| *kind == name) || WITHOUT_A_SEED.contains(&name),
            "{name}"
        );
    }
}
