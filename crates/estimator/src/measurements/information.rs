//! What a hypothesis that is drawn from the posterior tells of its sample, in nats.
//!
//! A random trial gives two ends whose means bracket each. In an enumeration every trial gives the
//! exact value, which is worked out once.

use std::f64::consts::LN_2;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use stabilab_hypothesis_set::Bracket;
use stabilab_hypothesis_set::gibbs::Gibbs;
use stabilab_sampler::multisets;

use super::posterior::{gibbs, ln_class_size, of_a_posterior};
use crate::information::{DECODER_DOUBT, PRIOR_SHARE, exact, sampled};
use crate::{
    Columns, Constants, Draws, Measurement, Pass, Quantity, Setup, Size, Subject, Trial, names,
};

/// A posterior costs about as much as so many sets of a plain family.
const SETS_FOR_A_POSTERIOR: f64 = 8.0;

const fn information(name: &'static str, meaning: &'static str) -> Quantity {
    Quantity { is_information: true, ..Quantity::mean(name, meaning).on_request() }
}

pub(super) const OF_THE_SAMPLE: Measurement<Setup> = Measurement {
    quantities: &[
        information(names::MI, "mutual information").explained(
            "How much a hypothesis W that is drawn from the posterior tells of the sample, in nats.",
            "I(W;S) = E KL(Q_S‖Q̄), where Q̄ is the mean posterior",
            "Xu and Raginsky 2017",
        ),
        information(names::LAUTUM, "lautum information").explained(
            "The mutual information with the two sides of its KL exchanged, in nats. It is infinite \
             if some sample rules out a hypothesis that another allows.",
            "E KL(Q̄‖Q_S), where Q̄ is the mean posterior",
            "Aminian et al. 2021",
        ),
    ],
    worst_cases: &[],
    pass: |known| {
        let most = ln_class_size(known) - PRIOR_SHARE.ln();
        // Two posteriors are at most 2γ apart, in both directions together.
        let gamma = largest_log_ratio(known) * known.count(names::M) as f64 / 2.0;

        let pass = brackets("information", sampled::of_sample, |setup| {
            let found = exact::of_samples(gibbs(setup), &setup.population, setup.m);
            [found.mi, found.lautum]
        });
        let pass = with_bracket(pass, names::MI, 0.0..=most, 0);
        finish(with_bracket(pass, names::LAUTUM, -most..=gamma, 1), sampled::OF_GROUPS, all_samples)
    },
};

pub(super) const OF_ONE_POINT: Measurement<Setup> = Measurement {
    quantities: &[information(names::MI_ONE, "information about one point").explained(
        "How much a hypothesis W that is drawn from the posterior tells of one sample point, in nats.",
        "I(W;Z₁)",
        "Bu, Zou and Veeravalli 2020",
    )],
    worst_cases: &[],
    pass: |known| {
        let share = sampled::prior_share_for_one_point(known.count(names::M));
        let most = (ln_class_size(known) - share.ln()).min(largest_kl(known) - (-share).ln_1p());

        let pass = brackets("information-one", sampled::of_one_point, |setup| {
            [exact::of_samples(gibbs(setup), &setup.population, setup.m).mi_one]
        });
        let pass = with_bracket(pass, names::MI_ONE, least_decoded(known)..=most, 0);
        finish(pass, sampled::OF_ROWS, all_samples)
    },
};

pub(super) const OF_THE_MASK: Measurement<Setup> = Measurement {
    quantities: &[information(names::CMI, "conditional mutual information").explained(
        "A supersample Z̃ is m pairs of draws, and fair bits U pick the sample from them. This is how \
         much a hypothesis W from the posterior tells of those bits, in nats, to one who knows Z̃.",
        "I(W;U|Z̃)",
        "Steinke and Zakynthinou 2020",
    )],
    worst_cases: &[],
    pass: |known| {
        let most = ln_class_size(known) - PRIOR_SHARE.ln();
        let pass = brackets("mask-information", sampled::of_mask, |setup| {
            [exact::of_supersamples(gibbs(setup), &setup.population, setup.m).cmi]
        });
        finish(with_bracket(pass, names::CMI, 0.0..=most, 0), sampled::OF_GROUPS, all_supersamples)
    },
};

pub(super) const OF_ONE_BIT: Measurement<Setup> = Measurement {
    quantities: &[
        information(names::CMI_ONE, "conditional information about one pair").explained(
            "The same as cmi, for the bit that picks from the first pair alone.",
            "I(W;U₁|Z̃)",
            "Rodríguez-Gálvez et al. 2020",
        ),
        information(names::CMI_LOSS, "the same in the losses at that pair").explained(
            "The same as cmi_one, for one who sees only the difference ΔL₁ between W's losses at \
             the two points of that pair.",
            "I(ΔL₁;U₁|Z̃)",
            "Wang and Mao 2023",
        ),
    ],
    worst_cases: &[],
    pass: |known| {
        let range = least_decoded(known)..=largest_kl(known).min(LN_2);
        let pass = brackets("mask-information-one", sampled::of_one_bit, |setup| {
            let found = exact::of_supersamples(gibbs(setup), &setup.population, setup.m);
            [found.cmi_one, found.cmi_loss]
        });
        let pass = with_bracket(pass, names::CMI_ONE, range.clone(), 0);
        finish(with_bracket(pass, names::CMI_LOSS, range, 1), sampled::OF_PAIRS, all_supersamples)
    },
};

/// ε: one point changes no chance by more than the factor e^ε.
fn largest_log_ratio(known: &Constants) -> f64 {
    known.proved_bound(names::PRIVACY_EPSILON).unwrap_or(f64::INFINITY)
}

/// The largest KL between two laws that are so close.
fn largest_kl(known: &Constants) -> f64 {
    let epsilon = largest_log_ratio(known);
    epsilon * (epsilon / 2.0).tanh()
}

/// The least that a decoder of one point can score.
fn least_decoded(known: &Constants) -> f64 {
    DECODER_DOUBT.ln().max(-largest_log_ratio(known))
}

/// A pass of some informations, which are `drawn` in each trial or else `listed` once.
fn brackets<const COUNT: usize>(
    name: &str,
    drawn: fn(&Gibbs, &mut Trial<'_>) -> [Bracket; COUNT],
    listed: fn(&Setup) -> [f64; COUNT],
) -> Columns<Setup, [Bracket; COUNT]> {
    // A pass is made for one cell.
    let exact = OnceLock::new();
    Setup::pass(name, move |trial| {
        Ok(match trial.setup.draws {
            Draws::Listed => exact.get_or_init(|| listed(trial.setup)).map(Bracket::exact),
            Draws::Random { .. } => drawn(gibbs(trial.setup), trial),
        })
    })
}

/// Adds the columns of one of them. Only rounding can take an end out of its range.
fn with_bracket<const COUNT: usize>(
    pass: Columns<Setup, [Bracket; COUNT]>,
    name: &str,
    range: RangeInclusive<f64>,
    index: usize,
) -> Columns<Setup, [Bracket; COUNT]> {
    let (least, most) = range.clone().into_inner();
    let lower = move |found: &[Bracket; COUNT]| found[index].lower.clamp(least, most);
    let upper = move |found: &[Bracket; COUNT]| found[index].upper.clamp(least, most);
    pass.value(name, range.clone(), lower).value(&format!("{name}_upper"), range, upper)
}

/// `listed` says how many posteriors its exact value takes.
fn finish<R: 'static>(
    pass: Columns<Setup, R>,
    buffers: sampled::Buffers,
    listed: fn(Size) -> f64,
) -> Pass<Setup> {
    let pass =
        pass.finish().building(move |size| SETS_FOR_A_POSTERIOR * listed(size) / size.samples);
    of_a_posterior(Pass { buffers: Some(buffers), ..pass })
}

fn all_samples(size: Size) -> f64 {
    multisets(size.rows, size.m)
}

/// A supersample with its mask is a multiset of ordered pairs.
fn all_supersamples(size: Size) -> f64 {
    multisets(size.rows.saturating_mul(size.rows), size.m)
}
