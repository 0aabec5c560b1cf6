//! Claims with the wrong power of m, which fail only at a large m.

use super::{replayed, search};
use crate::support::{Sandbox, repository};

fn with_wrong_rates() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("study.toml", std::fs::read(repository("tests/faults/wrong-rates.toml")).unwrap());
    sandbox
}

#[test]
fn an_instance_is_followed_along_m_to_where_the_claim_fails() {
    let sandbox = with_wrong_rates();
    for claim in ["fast-tail", "variance"] {
        search(&sandbox, claim, &["--any-family"], 3);
        let row = replayed(&sandbox, claim);
        assert_eq!([row.text("verdict"), row.text("evidence")], ["refuted", "exact"]);
        assert!(row.number("m") > 1000.0, "{row:?}");
    }
}

#[test]
fn a_free_constant_gets_the_instance_that_needs_the_largest() {
    let sandbox = with_wrong_rates();
    let screen = search(&sandbox, "free", &["--any-family", "--candidates", "448"], 0).stdout;
    assert!(screen.contains("needs the largest C") && screen.contains("at m = "), "{screen}");

    // Without a long sample, C would stay below 4: no fixed hypothesis has E|gap| above 1/(2√m).
    let row = replayed(&sandbox, "free");
    assert!((10.0..=0.5 * row.number("m").sqrt()).contains(&row.number("least_c")), "{row:?}");
}
