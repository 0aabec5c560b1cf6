//! Bounds under weak stability (Definition 19), and what is proved of β at a single sample.

use stabilab_estimator::statistics::ROUNDING;
use stabilab_estimator::{Constants, Curve, Evidence, Pass, Setup, Subject, names};

use super::entry::{Part, gap_bound};
use super::general::{theorem7, theorem10};
use crate::Form::Corrected;
use crate::observed::Observed;
use crate::{Claim, Interval};

const OUTWARD: &str = "local_beta";
const BOTH: &str = "local_beta_both";

pub(super) const PART: Part = Part {
    claims,
    words: &[
        (
            "weak-stability",
            "Weakly stable Theorem 7",
            "Theorem 7 for a family that is stable except on rare samples. The appendix gives no \
             formula, so the printed form is this project's reading of it. \
             It has stability beta0 except on a share of the samples. local_beta is what is proved \
             of β at one sample, and local_beta_both the same in both directions.",
        ),
        (
            "weak-stability-thm10",
            "Weakly stable Theorem 10",
            "Theorem 10 for a family that is stable except on rare samples, as this project reads \
             the appendix.",
        ),
    ],
};

fn claims() -> Vec<Claim> {
    let weakly = |id: &str, bound: &str, level: &str| {
        gap_bound(id, "Appendix J.1", bound)
            .unproved()
            .at_level(level)
            .with("beta0", None)
            .deriving("beta0", |seen| Some([Interval::point(beta0(seen)?); 3]))
            .simulating(local)
    };

    let printed = |id: &str, bound: &str| {
        weakly(id, bound, "delta + delta0").letting("delta0", &format!("P[{OUTWARD} > beta0]"))
    };
    let azuma = "mean_gap_sup + (6 + 4*beta0*m)*sqrt(ln(1/delta)/(2*m))";

    vec![
        printed("weak-stability", &theorem7("beta0")),
        weakly("weak-stability", azuma, "delta + m*delta0_both")
            .letting("delta0_both", &format!("P[{BOTH} > beta0]"))
            .in_form(Corrected),
        printed("weak-stability-thm10", &theorem10("beta0")),
    ]
}

/// The proved β at each trial's sample, outward and in both directions.
fn local(_: &Constants) -> Pass<Setup> {
    let pass = Setup::pass("local", |trial| {
        let Setup { population, family, loss, .. } = trial.setup;
        let betas = family.local_shift(population, &trial.sample).map(|shift| shift.betas(*loss));
        Ok(betas.unwrap_or([1.0; 2]).map(|beta| beta.min(trial.setup.beta())))
    })
    .value(OUTWARD, 0.0..=1.0, |[outward, _]| *outward)
    .value(BOTH, 0.0..=1.0, |[_, both]| *both);
    let columns = [names::BETA, "delta0_lower", "delta0_upper", "ci_low", "ci_high"];
    Pass { curve: Some(Curve { name: "weak-stability-curve", columns, rows }), ..pass.finish() }
}

/// The study's β₀, or else the least that is proved of nine samples in ten.
fn beta0(seen: &Observed<'_>) -> Option<f64> {
    let proved =
        || seen.evidence.scheme.quantile(seen.values(OUTWARD)?.iter().map(|beta| beta.high), 0.9);
    seen.settings.get("beta0").or_else(proved)
}

/// δ₀ against β: at least the share of samples with a witness above β, and at most the share of
/// which no better is proved. The limits are at 95 %.
fn rows(evidence: &Evidence) -> Vec<[f64; 5]> {
    let column = |name| evidence.series(name, None).map(|series| series.lower);
    let columns = column(BOTH).zip(column("set_distance").or(column(names::BETA)));
    let Some((proved, witnessed)) = columns.filter(|_| evidence.is_usable()) else {
        return Vec::new();
    };
    let design = &evidence.scheme;
    let finished = evidence.finished_trials();
    let levels = (0..=20).map(|step| f64::from(step) / 20.0).chain([0.99, 0.999]);
    let quantiles = levels.flat_map(|level| {
        [witnessed, proved].map(|values| design.quantile(values.iter().copied(), level))
    });
    let mut betas: Vec<f64> = quantiles.flatten().chain([0.0]).collect();
    betas.sort_by(f64::total_cmp);
    betas.dedup();

    let row = |beta: f64| {
        // A trial that failed is counted on the side that widens the bracket.
        let rate = |values: &[f64], if_failed: bool| {
            let is_above = |value: f64| value > beta + ROUNDING || (value.is_nan() && if_failed);
            design.rate(finished.iter().map(|&trial| is_above(values[trial])))
        };
        let (lower, (ci_low, _)) = rate(witnessed, false)?;
        let (upper, (_, ci_high)) = rate(proved, true)?;
        Some([beta, lower, upper, ci_low, ci_high])
    };

    betas.into_iter().filter_map(row).collect()
}
