//! Bands, which separate into one small problem for each x.

use std::iter::once;

use stabilab_formula::Interval;
use stabilab_learner::FitError;
use stabilab_linalg::greater;
use stabilab_sampler::Points;

use super::problem::TIE;
use crate::body::widened;
use crate::{Band, Loss};

pub(super) fn support(band: &Band<'_>, at: &Points, c: &[f64]) -> f64 {
    let best = |weight: f64, j: usize| {
        let (low, high) = band.ends(j);
        greater(weight * low, weight * high)
    };
    let apart: f64 = c.iter().enumerate().map(|(j, &weight)| best(weight, j)).sum();
    let corrections = at.shared_sites().map(|site| {
        let (weight, alone, j) = site
            .fold((0.0, 0.0, 0), |(weight, alone, _), j| (weight + c[j], alone + best(c[j], j), j));
        best(weight, j) - alone
    });
    apart + corrections.sum::<f64>()
}

pub(super) fn supremum(
    band: &Band<'_>,
    at: &Points,
    loss: Loss,
    c: &[f64],
    candidates: &mut Vec<f64>,
) -> Result<f64, FitError> {
    let Band { low, high, margin, .. } = *band;
    let labels = at.labels();
    let alone = {
        #[inline(always)]
        move |loss: Loss, [low, high, y, c]: [f64; 4]| {
            let (low, high) = widened(low, high, margin);
            let (least, most) = loss.range(low, high, y);
            greater(c * least, c * most)
        }
    };

    // Treat every point as free, then pay back for those that share their prediction.
    let mut total = loss.sum_over([low, high, labels, c], alone);
    for site in at.shared_sites() {
        let first = site.clone().next().unwrap_or(0);
        total += if site.clone().all(|j| labels[j] == labels[first]) {
            // Copies of one row act as that row with their weights added.
            let (low, high) = band.ends(first);
            let (least, most) = loss.range(low, high, labels[first]);
            let weight: f64 = site.clone().map(|j| c[j]).sum();
            greater(weight * least, weight * most)
        } else {
            best_at_site(band, labels, loss, c, site.clone(), candidates)?.1
        };
        total -= site.map(|j| alone(loss, [low[j], high[j], labels[j], c[j]])).sum::<f64>();
    }
    Ok(total)
}

pub(super) fn maximiser(
    band: &Band<'_>,
    at: &Points,
    loss: Loss,
    c: &[f64],
    candidates: &mut Vec<f64>,
    predictions: &mut Vec<f64>,
) -> Result<(), FitError> {
    predictions.extend_from_slice(band.centre);
    for j in (0..c.len()).filter(|&j| c[j] != 0.0) {
        predictions[j] = best_at_site(band, at.labels(), loss, c, once(j), candidates)?.0;
    }
    for site in at.shared_sites() {
        let (best, _) = best_at_site(band, at.labels(), loss, c, site.clone(), candidates)?;
        site.for_each(|j| predictions[j] = best);
    }
    Ok(())
}

/// The prediction nearest the centre that maximises Σ c_j ℓ(u, y_j) over one site, and the sum.
fn best_at_site(
    band: &Band<'_>,
    labels: &[f64],
    loss: Loss,
    c: &[f64],
    site: impl Iterator<Item = usize> + Clone,
    candidates: &mut Vec<f64>,
) -> Result<(f64, f64), FitError> {
    let first = site.clone().next().unwrap_or(0);
    let (low, high) = band.ends(first);
    let centre = band.centre[first];
    let terms = site.map(|j| (c[j], labels[j])).filter(|&(weight, _)| weight != 0.0);
    candidates.clear();

    if loss == Loss::Squared {
        // Within [-1, 1] the cap is never met, so the sum is one parabola.
        let (weight, moment) = terms.clone().fold((0.0, 0.0), |(a, b), (c, y)| (a + c, b + c * y));
        candidates.push(moment / weight);
    } else if let Loss::Formula(loss) = loss {
        loss.peaks(terms.clone(), Interval::new(low, high), centre, candidates)?;
    } else {
        candidates.extend(terms.clone().flat_map(|(c, y)| loss.peaks(c, y, 0.0)));
    }

    candidates.retain(|&u| low < u && u < high);
    candidates.extend([low, high]);
    candidates.sort_unstable_by(f64::total_cmp);
    candidates.dedup();
    let objective = |u: f64| terms.clone().map(|(c, y)| c * loss.value(u, y)).sum::<f64>();
    let tie = TIE * terms.clone().map(|(c, _)| c.abs()).sum::<f64>();

    Ok(candidates.iter().fold((centre, objective(centre)), |best, &u| {
        let value = objective(u);
        let nearer = (u - centre).abs() < (best.0 - centre).abs();
        if value > best.1 + tie || (value >= best.1 - tie && nearer) { (u, value) } else { best }
    }))
}
