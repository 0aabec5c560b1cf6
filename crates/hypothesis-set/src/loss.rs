//! The losses ℓ(u, y), all with values in [0, 1].

use stabilab_learner::ZERO;
use stabilab_linalg::{LANES, dot, greater, lesser, vectorised};
use stabilab_sampler::{Points, Population};

use crate::{Body, FormulaLoss, Linear, Lottery, Ranges};

/// Stands for a prediction just past the jump of the zero-one loss.
const BESIDE_ZERO: f64 = ZERO * (1.0 + 1e-12);

/// A loss of the prediction u at the label y.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Loss {
    /// min(1, |u − y| / 2).
    Absolute,
    /// min(1, (u − y)² / 4).
    Squared,
    /// clamp(1 − u·y / margin, 0, 1).
    Ramp {
        /// The value of u·y at which the loss reaches 0.
        margin: f64,
    },
    /// 1 if u·y ≤ 0, else 0. A prediction within 1e-9 of 0 counts as 0.
    ZeroOne,
    /// A user's formula.
    Formula(&'static FormulaLoss),
}

impl Loss {
    /// Whether it is (1 − u·y)/2 on the whole body.
    pub(crate) fn is_affine_over(self, body: &Linear<'_>, at: &Points) -> bool {
        self == Self::Absolute && body.is_within_unit() && at.is_binary()
    }

    /// Why suprema over the body cannot be certified under this loss, and what to do.
    pub fn refusal(self, body: &Body<'_>) -> Option<[&'static str; 2]> {
        match (self, body) {
            (Self::Formula(_), Body::Linear(_)) => Some([
                "a supremum over a set of linear predictors or weighted means cannot be certified under a formula",
                "use a built-in loss, or a family such as singleton, finite or distillation",
            ]),
            (Self::Formula(loss), Body::Band(_)) if !loss.bends_only_at_the_label => Some([
                "this loss is not shown to only rise or only fall on each side of the label, so its range over a band of functions cannot be certified",
                "change the formula, or use the family singleton or finite",
            ]),
            _ => None,
        }
    }

    /// ℓ(u, y).
    #[inline(always)]
    pub fn value(self, u: f64, y: f64) -> f64 {
        match self {
            Self::Absolute => lesser((u - y).abs() / 2.0, 1.0),
            Self::Squared => lesser((u - y) * (u - y) / 4.0, 1.0),
            Self::Ramp { margin } => lesser(greater(1.0 - u * y / margin, 0.0), 1.0),
            Self::ZeroOne => f64::from(u * y <= ZERO * y.abs()),
            Self::Formula(loss) => loss.value(u, y),
        }
    }

    /// The Lipschitz constant μ in the prediction, if there is one.
    pub fn mu(self) -> Option<f64> {
        match self {
            Self::Absolute => Some(0.5),
            Self::Squared => Some(1.0),
            Self::Ramp { margin } => Some(1.0 / margin),
            Self::ZeroOne => None,
            Self::Formula(loss) => Some(loss.mu),
        }
    }

    /// Whether it scores a prediction against the sign of the label.
    pub fn scores_signs(self) -> bool {
        matches!(self, Self::Ramp { .. } | Self::ZeroOne)
    }

    /// Σ c_j ℓ(u_j, y_j).
    pub fn weighted_sum(self, c: &[f64], predictions: &[f64], labels: &[f64]) -> f64 {
        self.sum_over(
            [c, predictions, labels],
            #[inline(always)]
            |loss, [c, u, y]| c * loss.value(u, y),
        )
    }

    /// Writes the mean loss of a random hypothesis at each point.
    pub fn of_lottery(self, lottery: Lottery<'_>, labels: &[f64], out: &mut Vec<f64>) {
        self.specialised(
            #[inline(always)]
            |loss| lottery.mean_of(|u, y| loss.value(u, y), labels, out),
        );
    }

    /// The mean loss over the rows that have no share of a sample; `None` if there are none. The
    /// columns are each row's probability, its share, the prediction and the label.
    pub fn mean_where_unseen(self, rows: [&[f64]; 4]) -> Option<f64> {
        #[inline(always)]
        fn weight(probability: f64, share: f64) -> f64 {
            if share == 0.0 { probability } else { 0.0 }
        }

        let unseen = self.sum_over(
            rows,
            #[inline(always)]
            |_, [probability, share, ..]| weight(probability, share),
        );

        let lost = self.sum_over(
            rows,
            #[inline(always)]
            |loss, [probability, share, u, y]| weight(probability, share) * loss.value(u, y),
        );
        (unseen > 0.0).then(|| lost / unseen)
    }

    /// Its degree as a polynomial in a prediction from [-1, 1], if it is one at every label.
    pub fn degree(self, labels_are_signs: bool) -> Option<f64> {
        match self {
            Self::Absolute if labels_are_signs => Some(1.0),
            Self::Squared => Some(2.0),
            _ => None,
        }
    }

    /// The true risk of the best constant prediction.
    pub fn constant_risk(self, population: &Population) -> f64 {
        let labels = population.labels();
        let weights = population.weights();
        let risk = |u: f64| {
            self.sum_over([weights, labels], |loss, [weight, y]| weight * loss.value(u, y))
        };

        match self {
            Self::Squared => risk(dot(weights, labels)),
            Self::Absolute => {
                let mut rows: Vec<usize> = (0..labels.len()).collect();
                rows.sort_by(|&a, &b| labels[a].total_cmp(&labels[b]));
                let mut below = 0.0;
                let median = rows.into_iter().find(|&row| {
                    below += weights[row];
                    below >= 0.5
                });
                risk(labels[median.unwrap_or(0)])
            }
            // Once the sign is chosen, more confidence never costs.
            Self::Ramp { .. } | Self::ZeroOne => risk(-1.0).min(risk(1.0)),
            Self::Formula(loss) => loss.least_sum(weights, labels),
        }
    }

    /// The least and greatest loss over the predictions in [low, high].
    #[inline(always)]
    pub(crate) fn range(self, low: f64, high: f64, y: f64) -> (f64, f64) {
        let nearest = lesser(greater(y, low), high);
        if let Self::Absolute | Self::Squared = self {
            // These rise with the distance from the label alone.
            let farthest = greater((low - y).abs(), (high - y).abs());
            return (self.value(nearest, y), self.value(farthest, 0.0));
        }

        let at_low = self.value(low, y);
        let at_high = self.value(high, y);
        if let Self::Formula(loss) = self {
            let within = loss.value(nearest, y);
            return (within.min(at_low).min(at_high), within.max(at_low).max(at_high));
        }
        (lesser(at_low, at_high), greater(at_low, at_high))
    }

    /// [`range`](Self::range) at every point, over the interval that `ends` makes of two columns.
    pub(crate) fn ranges(
        self,
        [low, high]: [&[f64]; 2],
        ends: impl Fn(f64, f64) -> (f64, f64) + Copy,
        labels: &[f64],
        out: &mut Ranges,
    ) {
        out.resize(labels.len());
        self.specialised(
            #[inline(always)]
            move |loss| {
                let inputs = low.iter().zip(high).zip(labels);
                for (((&low, &high), &y), (least, most)) in inputs.zip(out.iter_mut()) {
                    let (low, high) = ends(low, high);
                    (*least, *most) = loss.range(low, high, y);
                }
            },
        );
    }

    /// The only places, other than an interval's ends, where c·ℓ(u, y) − slope·u can peak.
    #[inline(always)]
    pub(crate) fn peaks(self, c: f64, y: f64, slope: f64) -> [f64; 2] {
        match self {
            Self::Absolute | Self::Squared if c >= 0.0 => [y - 2.0, y + 2.0],
            Self::Absolute => [y; 2],
            Self::Squared => [y + 2.0 * slope / c; 2],
            Self::Ramp { margin } if c < 0.0 && y != 0.0 => [margin / y; 2],
            Self::Ramp { .. } => [0.0; 2],
            Self::ZeroOne => [ZERO.copysign(y), BESIDE_ZERO.copysign(y)],
            Self::Formula(_) => unreachable!("a formula has its own search, and no linear body"),
        }
    }

    /// Whether ℓ(·, y) is one straight line on [low, high].
    pub(crate) fn is_affine_on(self, low: f64, high: f64, y: f64) -> bool {
        // A kink within rounding of an end, as at radius·r = 1, does not count.
        let outside = |kink: f64| kink <= low + 1e-13 || kink >= high - 1e-13;
        match self {
            Self::Absolute => [y - 2.0, y, y + 2.0].into_iter().all(outside),
            Self::Squared => high - low <= 1e-13,
            Self::Ramp { margin } => y == 0.0 || (outside(0.0) && outside(margin / y)),
            Self::ZeroOne => self.value(low, y) == self.value(high, y),
            Self::Formula(_) => false,
        }
    }

    /// Runs `work` under SIMD, compiled once for each loss so that its loops hold no branch.
    #[inline(always)]
    pub(crate) fn specialised<T>(self, mut work: impl FnMut(Self) -> T) -> T {
        vectorised(
            #[inline(always)]
            || match self {
                Self::Absolute => work(Self::Absolute),
                Self::Squared => work(Self::Squared),
                Self::Ramp { margin } => work(Self::Ramp { margin }),
                Self::ZeroOne => work(Self::ZeroOne),
                Self::Formula(loss) => work(Self::Formula(loss)),
            },
        )
    }

    /// The sum of `term` over the rows of some columns. Terms are formed a block at a time, which
    /// vectorises.
    #[inline(always)]
    pub(crate) fn sum_over<const COUNT: usize>(
        self,
        columns: [&[f64]; COUNT],
        term: impl Fn(Self, [f64; COUNT]) -> f64 + Copy,
    ) -> f64 {
        const BLOCK: usize = 32 * LANES;
        let count = columns[0].len();
        assert!(columns.iter().all(|column| column.len() == count));

        self.specialised(
            #[inline(always)]
            |loss| {
                // What a local copy of `term` holds stays in registers, so its loop vectorises.
                #[allow(clippy::redundant_locals)]
                let term = term;
                let mut total = 0.0;
                let mut terms = [0.0; BLOCK];
                for start in (0..count).step_by(BLOCK) {
                    // Cut to one length here, the columns need no check of an index below.
                    let length = BLOCK.min(count - start);
                    let mut parts = columns;
                    parts.iter_mut().for_each(|part| *part = &part[start..][..length]);
                    for j in 0..length {
                        let mut row = [0.0; COUNT];
                        (0..COUNT).for_each(|k| row[k] = parts[k][j]);
                        terms[j] = term(loss, row);
                    }
                    total += stabilab_linalg::sum(&terms[..length]);
                }
                total
            },
        )
    }
}
