//! `slack.csv`: the way from the gap's measured quantile up to Theorem 7, one step of the proof at
//! a time.

use stabilab_bounds::Form;
use stabilab_estimator::{Basis, Estimate, names};

use crate::cell_table::{header, leading};
use crate::{CellFindings, CsvRow, CsvTable, Findings, csv_row};

/// The bound as it stands after one more step of the proof.
pub struct Step {
    /// The word that files use.
    pub name: &'static str,
    /// The same in a phrase.
    pub meaning: &'static str,
    /// The bound.
    pub value: f64,
    /// What sampling and brackets leave open.
    pub interval: (f64, f64),
    /// How much the step adds.
    pub loss: f64,
    /// Its share of all that is lost.
    pub share: Option<f64>,
    /// `measured`; `witness` if it rests on a lower bound of a worst case; `proved` or `trivial`.
    pub basis: &'static str,
}

impl CellFindings {
    /// The steps from the gap's quantile to Theorem 7; `None` unless the cell has every input.
    pub fn slack(&self) -> Option<Vec<Step>> {
        steps(self)
    }
}

/// A mean as its estimate and its two limits.
fn limits(row: &Estimate, factor: f64) -> Option<[f64; 3]> {
    let (low, high) = row.reach()?;
    Some([row.estimate?, low, high].map(|end| factor * end))
}

fn steps(cell: &CellFindings) -> Option<Vec<Step>> {
    let quantile = cell.tail.as_ref()?.quantile?;
    let theorem =
        cell.judgements.iter().find(|row| row.claim == "thm7" && row.form == Form::Printed);
    let guarantee = theorem?.bound?.high;
    let mean = |name, factor| limits(cell.estimate(name)?, factor);
    let gap = mean(names::GAP_SUP, 1.0)?;
    let complexity = mean(names::RADEMACHER, 2.0)?;
    let cv = mean(names::CHI_BAR, 1.0)?;
    let ceiling = cell.plan.constants.get(names::CHI_PROVED).unwrap_or(1.0);
    // The smaller estimate would often be the noisier one, so the upper limits choose.
    let (through, route) = if complexity[2] <= cv[2].min(ceiling) {
        ("symmetrisation", complexity)
    } else {
        ("cross-validation", cv)
    };
    let [expectation, low, high] = route.map(|end| end.min(ceiling));
    let beta = cell.estimate(names::BETA)?;
    let sensitivity = cell.estimate(names::GAP_SENSITIVITY)?;
    let m = cell.plan.m as f64;
    let delta = cell.plan.settings.get(names::DELTA)?;
    let mcdiarmid = |sensitivity: f64| {
        let deviation = sensitivity * (m * (1.0 / delta).ln() / 2.0).sqrt();
        [expectation, low, high].map(|end| end + deviation)
    };
    let basis = |row: &Estimate| if row.basis == Basis::Exact { "measured" } else { "witness" };
    let is_proved =
        cell.plan.constants.get(names::BETA_PROVED).is_some() || beta.basis == Basis::Exact;
    let proof = if is_proved { "proved" } else { "trivial" };

    // Cantelli's inequality, at the variance that the typical swap allows.
    let efron_stein = mean(names::SWAP_VARIANCE, (1.0 - delta) / delta).map(|squared| {
        let [value, below, above] = squared.map(|end| end.max(0.0).sqrt());
        let ends = [expectation + value, low + below, high + above];
        (("efron-stein", "Efron–Stein at the typical swap"), ends, "measured")
    });

    let measured = [
        (
            ("quantile", "the measured quantile"),
            [quantile.value, quantile.low, quantile.high],
            "measured",
        ),
        (
            (through, through),
            [
                expectation + quantile.value - gap[0],
                low + quantile.low - gap[2],
                high + quantile.high - gap[1],
            ],
            "measured",
        ),
    ];
    let worst_case = [
        (
            ("mcdiarmid", "McDiarmid at the worst swap found"),
            mcdiarmid(sensitivity.estimate?),
            basis(sensitivity),
        ),
        (
            ("sensitivity", "1/m + 2β at the measured β"),
            mcdiarmid(1.0 / m + 2.0 * beta.estimate?),
            basis(beta),
        ),
        (
            ("proved-beta", if is_proved { "the proved β" } else { "β ≤ 1, for want of a proof" }),
            mcdiarmid(1.0 / m + 2.0 * beta.upper?),
            proof,
        ),
        (("sampling", "the allowance for sampling error"), [guarantee; 3], proof),
    ];
    let mut previous = quantile.value;
    let total = guarantee - quantile.value;
    let step = |((name, meaning), [value, low, high], basis): (_, [f64; 3], _)| {
        let loss = value - std::mem::replace(&mut previous, value);
        Step {
            name,
            meaning,
            value,
            interval: (low, high),
            loss,
            share: (total > 0.0).then(|| loss / total),
            basis,
        }
    };
    Some(measured.into_iter().chain(efron_stein).chain(worst_case).map(step).collect())
}

csv_row! {
    struct SlackRow {
        step: &'static str,
        value: f64,
        ci_low: f64,
        ci_high: f64,
        loss: f64,
        share: Option<f64>,
        basis: &'static str,
    }
}

/// `None` if no cell has the inputs.
pub(crate) fn table(findings: &Findings) -> Option<CsvTable> {
    let Findings { swept_keys, cells, .. } = findings;
    let mut table = CsvTable::new(header(swept_keys, SlackRow::COLUMNS));
    for cell in cells {
        for Step { name, value, interval: (ci_low, ci_high), loss, share, basis, .. } in
            steps(cell).into_iter().flatten()
        {
            let row = SlackRow { step: name, value, ci_low, ci_high, loss, share, basis };
            table.push(leading(&cell.plan).chain(row.fields()));
        }
    }
    (!table.rows.is_empty()).then_some(table)
}
