//! Why a claim has its verdict.

use std::fmt;

use stabilab_estimator::names;

use super::{Direction, NeededConstant, Verdict};
use crate::{FREE_CONSTANT, Interval, MisusedMean};

/// One part of a verdict's note. Its `Display` says what each variant means.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Reason {
    Unfinished,
    EmptySets(usize),
    Unconverged(usize),
    NeedsPopulation,
    NeedsFreshNoise,
    NeedsFixedSeed,
    Lacks(String),
    TooFewValues(String),
    Assumes(String),
    MayNotApply(String),
    Undefined,
    NoValueAtSomeSample(String),
    TooLarge(String),
    Rounding,
    BestFound { quantity: String, verdict: Verdict },
    FlawedTrials(Verdict),
    // Means.
    AboveBy(f64),
    ApartBy(f64),
    AgreeWithin(f64),
    Between(Interval, Vec<Remedy>),
    // Tails.
    TooOften { at_least: f64, allowed: f64 },
    MayAlwaysFail,
    TakesTrials { needed: f64, rate: f64 },
    SomeExceed { surely: usize, possibly: usize, trials: usize, sampled: bool },
    QuantileOutOfReach(f64),
    BoundOfEachSample { mean_left: f64 },
    // Every case.
    ViolatedIn { violations: usize, trials: usize },
    ViolatedByWitness,
    NoViolation { cases: f64 },
    BelowProof { proved: f64, could_search: bool },
    // Guarantees.
    ProofRefuted(&'static str),
    NothingProved(String),
    GuaranteeAt(usize),
    GuaranteeProjected(f64),
    NoGuaranteeProjected(f64),
    // How the claim was read.
    MisplacedConstant,
    NeededConstant(NeededConstant),
    NoConstant(Direction),
    MisusedMean(MisusedMean),
    Parameters(Vec<(&'static str, f64)>),
    Shadowed { name: String, value: f64 },
    OverSplits,
    Reading(String),
}

/// What could settle a claim.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Remedy {
    MoreTrials,
    Witness(String),
    Brackets,
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MoreTrials => write!(f, "more trials"),
            Self::Witness(name) => write!(f, "a witness of {name} nearer its proof"),
            Self::Brackets => write!(f, "tighter brackets"),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Unfinished => "the run is not finished".to_owned(),
            Self::EmptySets(count) => format!("a hypothesis set is empty in {count} trials"),
            Self::Unconverged(count) => {
                format!("{count} trials did not converge, and count as any possible value")
            }
            Self::NeedsPopulation => "it is about independent draws from a known population, which this `sampling` does not make".to_owned(),
            Self::NeedsFreshNoise => "it needs noise that is drawn anew with each sample: set randomness = \"fresh\"".to_owned(),
            Self::NeedsFixedSeed => "it is proved for one seed, and these trials draw the seed anew".to_owned(),
            Self::OverSplits => "it is judged over the splits of this one table, and another table may differ".to_owned(),
            Self::Lacks(name) => match name.as_str() {
                "mu" => "it needs a Lipschitz loss".to_owned(),
                "s" => "it needs a proved sensitivity s that carries over to the set".to_owned(),
                names::LOSS_DEGREE => {
                    "it needs the squared loss, or the absolute loss with two classes".to_owned()
                }
                names::LOCALISED_GAP => {
                    "it needs ridge or logistic fits, a Lipschitz loss (linear for a \
                    mixture), a population within its limit, and a run by a release that has it"
                        .to_owned()
                }
                names::ERROR_RATE => "it needs two classes".to_owned(),
                _ => format!("this cell has no {name}"),
            },
            Self::TooFewValues(name) => format!("too few trials gave a value of {name}"),
            Self::Assumes(inequality) => format!("it needs {inequality}"),
            Self::MayNotApply(condition) => {
                format!("it needs {condition}, which the evidence does not settle")
            }
            Self::NoValueAtSomeSample(name) => {
                format!("what is within {name} has no finite value at some sample")
            }
            Self::TooLarge(name) => format!("{name} is beyond 1e308 in size, too large to compute"),
            Self::Undefined => {
                "a side has no value here, as with 0/0 or a root of a negative number".to_owned()
            }
            Self::Rounding => {
                "the formula magnifies rounding, as a root or a quotient does near 0, and rounding \
                 could decide it"
                    .to_owned()
            }
            Self::BestFound { quantity, verdict } => format!(
                "{quantity} is of the best member found, which may not be the minimiser; for that \
                 member the verdict would be {}",
                verdict.name()
            ),
            Self::FlawedTrials(verdict) => format!(
                "on these flawed trials, the verdict would be {}; run the study again",
                verdict.name()
            ),
            Self::AboveBy(least) => {
                format!("the left side is above the right by at least {}", brief(*least))
            }
            Self::ApartBy(least) => format!("the sides differ by at least {}", brief(*least)),
            Self::AgreeWithin(most) => {
                format!("the sides agree to within {}, and may be equal", brief(*most))
            }
            Self::Between(excess, remedies) => format!(
                "left − right is between {} and {}; {} could settle it",
                brief(excess.low),
                brief(excess.high),
                remedies.iter().map(Remedy::to_string).collect::<Vec<_>>().join(" or ")
            ),
            Self::TooOften { at_least, allowed } => format!(
                "exceeded with probability at least {}, where {} is allowed",
                brief(*at_least),
                brief(*allowed)
            ),
            Self::MayAlwaysFail => "it may fail with probability 1".to_owned(),
            Self::TakesTrials { needed, rate } => format!(
                "no violation, but it takes {} trials to show a rate below {}",
                count(*needed),
                brief(*rate)
            ),
            Self::SomeExceed { surely, possibly, trials, sampled } => format!(
                "{surely} to {possibly} of {trials} trials exceed it; {}tighter inputs could settle it",
                if *sampled { "more trials or " } else { "" }
            ),
            Self::QuantileOutOfReach(rarity) => {
                format!("it takes {} trials to measure the quantile", count((1.0 / rarity).round()))
            }
            Self::BoundOfEachSample { mean_left } => format!(
                "each sample is judged against its own bound; shown are the mean bound and the quantile \
                 of the left side, whose mean is {}",
                brief(*mean_left)
            ),
            Self::ViolatedIn { violations, trials } => {
                format!("violated in {violations} of {trials} trials")
            }
            Self::ViolatedByWitness => "violated by a witness".to_owned(),
            Self::NoViolation { cases } => format!("no violation in {} cases", count(*cases)),
            Self::BelowProof { proved, could_search } => format!(
                "the worst case may be as large as {}, and {}",
                brief(*proved),
                match could_search {
                    true =>
                        "random cases fall far short of it: set `search = true` to look further",
                    false => "no search is sure to find it",
                }
            ),
            Self::ProofRefuted(name) => {
                format!("no guarantee, as a witness refutes the stated {name}")
            }
            Self::NothingProved(name) => format!("no guarantee, as nothing is proved about {name}"),
            Self::GuaranteeAt(m) => format!("this study has a guarantee at m = {m}"),
            Self::GuaranteeProjected(m) => format!(
                "a guarantee by about m = {m} if measured means stay as they are, and sooner if they fall"
            ),
            Self::NoGuaranteeProjected(m) => format!(
                "no guarantee up to m = {m:e}, unless measured means fall or more trials narrow them"
            ),
            Self::MisplacedConstant => {
                format!("a larger {FREE_CONSTANT} must only make the claim easier to meet, or only harder")
            }
            Self::NeededConstant(found) => {
                let limits = found.limits();
                format!(
                    "the {} {FREE_CONSTANT} for this cell alone is {} ({} to {})",
                    found.direction.name(),
                    found.estimate.map_or("not measured".to_owned(), brief),
                    brief(limits.low),
                    brief(limits.high)
                )
            }
            Self::NoConstant(Direction::Least) => format!("it fails even at {FREE_CONSTANT} = 1e9"),
            Self::NoConstant(Direction::Greatest) => format!("it fails even at {FREE_CONSTANT} = 0"),
            Self::MisusedMean(misuse) => format!("{}; {}", misuse.cause(), misuse.fix()),
            Self::Parameters(values) => {
                let shown =
                    values.iter().map(|(name, value)| format!("{name} = {}", brief(*value)));
                shown.collect::<Vec<_>>().join(", ")
            }
            Self::Shadowed { name, value } => {
                format!("{name} is the family's, {}, and not its learner's", brief(*value))
            }
            Self::Reading(text) => format!("read as: {text}"),
        };
        f.write_str(&text)
    }
}

/// A number to three significant digits.
fn brief(value: f64) -> String {
    match format!("{value:.2e}").parse::<f64>() {
        _ if value == f64::INFINITY => "∞".to_owned(),
        _ if value.fract() == 0.0 => count(value),
        Ok(rounded) if rounded.abs() >= 1e-4 => rounded.to_string(),
        _ => format!("{value:.2e}"),
    }
}

/// A count, in powers of ten once it is too long to read.
fn count(value: f64) -> String {
    if value.abs() < 1e9 { value.to_string() } else { format!("{value:.0e}") }
}
