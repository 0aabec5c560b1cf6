//! `free_constants.csv`: the one constant that serves every sample size, and how the needed one moves.

use stabilab_bounds::{Direction, Interval, Judgement, NeededConstant, Verdict};
use stabilab_estimator::Grounds;

use crate::cell_table::over_lines;
use crate::{CellFindings, CsvTable, Findings, csv_row, power_law};

/// A logarithm, or the approach to a limit, moves a constant by about this power of m. Only a
/// faster change is put down to the claim's rate.
const SLOW: f64 = 0.1;

/// A claim with a free constant, over the cells of one line.
pub struct FreeConstant<'a> {
    /// Its row in the cell that decides the constant.
    pub row: &'a Judgement,
    /// That cell.
    pub cell: &'a CellFindings,
    /// Whether the constant is the least or the greatest that serves.
    pub direction: Direction,
    /// Each size at which it is fitted, in rising order, with the constant that is needed there.
    pub needed: Vec<(usize, NeededConstant)>,
    /// How many other sizes there are, at which it is not applicable or not settled.
    pub left_out: usize,
    /// The constant that serves them all; `None` if some size has too few trials to measure its own.
    pub c: Option<f64>,
    /// From where stronger constants are refuted to where the claim holds at every size.
    pub limits: Interval,
    /// The power of m at which the needed constant moves, with the interval that the cells allow.
    pub exponent: Option<(f64, Interval)>,
    /// The weakest evidence on which the claim holds at the safe end of the limits.
    pub grounds: Option<Grounds>,
}

/// What the movement of the needed constant says of a claim's rate, over the sizes tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trend {
    /// It moves against the claim, and still does at the largest sizes.
    WrongRate,
    /// It moves against the claim, but slowly, or no longer.
    Drifts,
    /// The trials do not show which way it moves.
    Unclear,
    /// It moves in the claim's favour, so a stronger rate may be true.
    Loose,
    /// It hardly moves.
    Steady,
}

impl Trend {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::WrongRate => "wrong-rate",
            Self::Drifts => "drifts",
            Self::Unclear => "unclear",
            Self::Loose => "loose",
            Self::Steady => "steady",
        }
    }
}

/// Each claim of a line whose constant is fitted at some size and refuted at none.
pub fn free_constants(line: &[CellFindings]) -> Vec<FreeConstant<'_>> {
    (0..line[0].judgements.len()).filter_map(|index| FreeConstant::of(line, index)).collect()
}

impl<'a> FreeConstant<'a> {
    fn of(line: &'a [CellFindings], index: usize) -> Option<Self> {
        let rows = || line.iter().filter_map(move |cell| Some((cell, cell.judgements.get(index)?)));
        if rows().any(|(_, row)| row.verdict == Verdict::Refuted) {
            return None;
        }
        let fitted: Vec<_> =
            rows().filter_map(|(cell, row)| Some((cell, row, row.needed_constant?))).collect();

        // A cell in which the constant plays no part, as where its factor is 0, has no direction of its own.
        let is_lower = fitted.iter().any(|(.., own)| own.direction == Direction::Greatest);
        let direction = if is_lower { Direction::Greatest } else { Direction::Least };
        let fitted: Vec<_> =
            fitted.into_iter().filter(|(.., own)| own.direction == direction).collect();

        let demand = |own: &NeededConstant| sign(direction) * own.estimate.unwrap_or(own.possible);
        let &(cell, row, deciding) =
            fitted.iter().max_by(|a, b| demand(&a.2).total_cmp(&demand(&b.2)))?;
        let needed: Vec<_> = fitted.iter().map(|&(cell, _, own)| (cell.plan.m, own)).collect();
        let safer = if is_lower { f64::min } else { f64::max };
        let limits =
            needed.iter().map(|(_, own)| own.limits()).reduce(|a, b| a.rising_with(b, safer))?;
        let grounds: Option<Vec<Grounds>> = fitted.iter().map(|(_, row, _)| row.grounds).collect();

        Some(Self {
            row,
            cell,
            direction,
            left_out: line.len() - needed.len(),
            c: deciding.estimate.filter(|_| needed.iter().all(|(_, own)| own.estimate.is_some())),
            limits,
            exponent: exponent(&needed),
            grounds: grounds.and_then(|all| all.into_iter().max()),
            needed,
        })
    }

    /// `None` without an exponent.
    pub fn trend(&self) -> Option<Trend> {
        let against = Interval::point(sign(self.direction)) * self.exponent?.1;
        let (at_the_end, _) = exponent(&self.needed[self.needed.len() - 2..])?;
        Some(if against.low > SLOW && sign(self.direction) * at_the_end > SLOW {
            Trend::WrongRate
        } else if against.high < -SLOW {
            Trend::Loose
        } else if against.abs().high <= SLOW {
            Trend::Steady
        } else if against.low > 0.0 {
            Trend::Drifts
        } else {
            Trend::Unclear
        })
    }

    /// Why it has no exponent.
    pub fn why_no_exponent(&self) -> Option<&'static str> {
        match self.exponent {
            Some(_) => None,
            None if self.needed.len() < 2 => Some("a rate takes two sample sizes"),
            None if self.c.is_none() => Some("the trials are too few to measure C at every size"),
            None => Some("at some size, any C will do"),
        }
    }
}

/// 1 if a larger constant is a weaker claim, and −1 if it is a stronger one.
fn sign(direction: Direction) -> f64 {
    if direction == Direction::Least { 1.0 } else { -1.0 }
}

fn exponent(needed: &[(usize, NeededConstant)]) -> Option<(f64, Interval)> {
    let mut estimates = Vec::new();
    let mut intervals = Vec::new();
    for &(m, own) in needed {
        let estimate = Interval::point(own.estimate.filter(|c| c.is_normal())?);
        estimates.push((m as f64, estimate));
        intervals.push((m as f64, own.likely_limits()));
    }
    (needed.len() > 1)
        .then(|| (power_law::exponent(&estimates).low, power_law::exponent(&intervals)))
}

/// `None` if no claim has a fitted constant.
pub(crate) fn table(findings: &Findings) -> Option<CsvTable> {
    let all: Vec<FreeConstant<'_>> =
        findings.lines().into_iter().flat_map(free_constants).collect();
    let rows = all.iter().map(|found| (&found.cell.plan, FreeConstantRow::new(found)));
    (!all.is_empty()).then(|| over_lines(&findings.swept_keys, rows))
}

csv_row! {
    struct FreeConstantRow {
        claim: String,
        direction: &'static str,
        c: Option<f64>,
        c_low: Option<f64>,
        c_high: Option<f64>,
        exponent: Option<f64>,
        exponent_low: Option<f64>,
        exponent_high: Option<f64>,
        trend: Option<&'static str>,
        m_deciding: usize,
        m_least: usize,
        m_most: usize,
        sizes: usize,
        evidence: Option<&'static str>,
        note: Option<&'static str>,
    }
}

impl FreeConstantRow {
    fn new(found: &FreeConstant<'_>) -> Self {
        // An end that is open is an empty field.
        let finite = |value: Option<f64>| value.filter(|value| value.is_finite());
        let (exponent, interval) = found.exponent.unzip();

        Self {
            claim: found.row.claim.clone(),
            direction: found.direction.name(),
            c: finite(found.c),
            c_low: finite(Some(found.limits.low)),
            c_high: finite(Some(found.limits.high)),
            exponent: finite(exponent),
            exponent_low: finite(interval.map(|interval| interval.low)),
            exponent_high: finite(interval.map(|interval| interval.high)),
            trend: found.trend().map(Trend::name),
            m_deciding: found.cell.plan.m,
            m_least: found.needed[0].0,
            m_most: found.needed[found.needed.len() - 1].0,
            sizes: found.needed.len(),
            evidence: found.grounds.map(Grounds::name),
            note: found.why_no_exponent(),
        }
    }
}
