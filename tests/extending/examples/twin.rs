//! A simulated claim. Its pass runs when a study lists it under `verify`, and its trials go to
//! `extras/`. A claim about existing quantities needs no pass. `weak_stability.rs` shows inputs that
//! a claim derives, and a curve.

use stabilab_estimator::{Constants, Pass, Purpose, Setup, Subject};

use super::entry::{Part, tail};
use crate::Claim;

pub(super) const PART: Part = Part {
    claims,
    words: &[("twin", "Twin samples", "Two samples seldom have very different gaps.")],
};

fn claims() -> Vec<Claim> {
    let inequality = "gap_sup - twin_gap <= (1 + 2*beta*m)*sqrt(ln(1/delta)/m)";
    vec![tail("twin", "McDiarmid", inequality).simulating(twin)]
}

fn twin(_: &Constants) -> Pass<Setup> {
    let pass = Setup::pass("twin", |trial| {
        let (mut twin, stream) = (Vec::new(), &mut trial.stream(Purpose::Verify));
        trial.setup.population.draw_sample(trial.setup.m, stream, &mut twin);
        trial.workspace.gap(&twin)
    });
    pass.bracket("twin_gap", -1.0..=1.0, |gap| *gap).finish().random()
}
