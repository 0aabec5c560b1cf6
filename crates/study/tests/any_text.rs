//! No study file, however mangled, causes a panic.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stabilab_study::{Error, Extensions, Study};

const STUDY: &str = r#"name = "x"
seed = 1
trials = 5
m = [2, 4]
delta = 0.05
loss = { kind = "ramp", margin = 0.5 }
mode = "monte-carlo"
measure = ["gap_sup"]
verify = ["thm6"]
parameters = { thm6 = { n = 3, epsilon = 1 } }
data = { kind = "spiked", size = 6, dimension = 2, noise = 0.1, eigengap = 1 }
[family]
kind = "bagging"
k = 3
p = "ceil(m/2)"
cap = 1.5
learner = { kind = "kernel-ridge", lambda = 0.1 }
[sweep]
"family.cap" = [1, 2]
[[claim]]
id = "a"
tail = "gap_sup <= C/m"
"#;

const TOKENS: &[&str] = &[
    "0",
    "-1",
    "1e300",
    "1e-320",
    "nan",
    "1.5",
    "true",
    "[]",
    "{}",
    "[[]]",
    "[{}]",
    "\"\"",
    "\"m\"",
    "\"1/0\"",
    "\"é\"",
    "\"family\"",
    "\"exhaustive\"",
    "\"pcr\"",
    "1979-05-27",
    "99999999999999999999",
    "\n",
    "\"",
    "=",
    ".",
    "\0",
];

/// A study is accepted, or refused as bad input with its file named.
fn check(text: &str) -> Result<(), TestCaseError> {
    match Study::parse(text, "any.toml".as_ref())
        .and_then(|study| study.cells(&Extensions::default()).map(|_| study))
    {
        Ok(study) => prop_assert_eq!(
            Study::parse(&study.resolved(), "other.toml".as_ref()).unwrap().resolved(),
            study.resolved()
        ),
        Err(error) => prop_assert!(
            matches!(&error, Error::Input(message) if message.contains("any.toml")),
            "{error}"
        ),
    }
    Ok(())
}

#[test]
fn the_unmangled_study_is_accepted() {
    assert_eq!(
        Study::parse(STUDY, "any.toml".as_ref())
            .unwrap()
            .cells(&Extensions::default())
            .unwrap()
            .plan
            .cells
            .len(),
        4
    );
}

#[test]
fn the_resolved_study_has_the_fields_as_a_program_left_them() {
    let text = format!("search = true\nprecision = 0.1\n{STUDY}");
    let mut study = Study::parse(&text, "any.toml".as_ref()).unwrap();
    study.trials = 7;
    study.search = false;
    study.precision = None;
    let stored = Study::parse(&study.resolved(), "any.toml".as_ref()).unwrap();
    assert_eq!((stored.trials, stored.search, stored.precision), (7, false, None));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn with_any_word_replaced(place in any::<prop::sample::Index>(), token in prop::sample::select(TOKENS)) {
        let mut words: Vec<&str> = STUDY.split_inclusive([' ', '\n', ',']).collect();
        let index = place.index(words.len());
        let replacement = format!("{token}{}", &words[index][words[index].len() - 1..]);
        words[index] = &replacement;
        check(&words.concat())?;
    }

    #[test]
    fn with_any_bytes_put_in(place in 0..STUDY.len(), bytes in prop::collection::vec(any::<u8>(), 0..8)) {
        check(&format!("{}{}{}", &STUDY[..place], String::from_utf8_lossy(&bytes), &STUDY[place..]))?;
    }
}
