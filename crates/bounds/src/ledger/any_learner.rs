//! The atlas's bounds that take a learner as a black box. `docs/proofs/atlas.md` proves each.

use stabilab_estimator::measurements::{compression, masks};

use super::entry::{Part, tail};
use super::posterior::mean_gap;
use crate::Claim;
use crate::Form::Derived;
use crate::Theory::{Compression, ConditionalInformation};

pub(super) const PART: Part = Part {
    claims,
    words: &[
        (
            "black-box-cmi",
            "Black-box CMI",
            "Bounds the mean gap by what the learner's losses at each pair of a supersample tell of \
             which point it saw. mask_bound is the mean of √(2·I) over the pairs. It is no \
             certificate, as the same fits measure the gap itself.",
        ),
        (
            "compression",
            "Sample compression",
            "A fit on a few kept points is tested by its errors on the others. It bounds \
             compressed_risk, the error rate of that fit, and not of the fit on the whole sample.",
        ),
    ],
};

fn claims() -> Vec<Claim> {
    const BOUND: &str = "compressed_risk <= \
        kl_inverse(errors/(m - kept), (ln(m/delta) + ln_choose(m, kept))/(m - kept))";
    vec![
        mean_gap("black-box-cmi", "Harutyunyan et al. 2021", "mean_mask_bound")
            .in_form(Derived)
            .about(&["singleton", "gibbs"])
            .with_count("masks", "16", 1)
            .simulating(masks)
            .of_theory(ConditionalInformation),
        tail("compression", "Pick-to-Learn, by Paccagnan et al. 2023", BOUND)
            .in_form(Derived)
            .about(&["singleton"])
            .with_count("most", "40", 0)
            .simulating(compression)
            .of_theory(Compression),
    ]
}
