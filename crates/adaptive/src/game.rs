//! One cell of an adaptive study.

use std::sync::OnceLock;

use stabilab_estimator::{Constants, names};
use stabilab_memory::{Footprint, NUMBER};

use crate::Rules;
use crate::tv::{self, Distinguisher};

/// An analyst against a mechanism, at one sample size.
pub struct Game {
    pub(crate) rules: Rules,
    constants: Constants,
    distinguisher: OnceLock<Distinguisher>,
}

impl Game {
    /// Panics unless the rules are within the ranges that their fields state.
    pub fn new(rules: Rules) -> Self {
        let Rules { m, features, signal, shift, swaps, draws, .. } = rules;
        assert!(m >= rules.least_m() && signal <= features && (0.0..=1.0).contains(&shift));
        assert!(features > 0 && swaps > 0 && draws > 0);
        let law = rules.law();
        let mut constants = Constants::default();
        constants.set(names::M, m as f64);
        constants.set(names::SWAPS, swaps as f64);
        constants.set("queries", (features + 1) as f64);
        constants.set("feature_reach", law.reach());
        constants.set("noise_reach", rules.mechanism.reach());
        constants.set("query_beta_proved", law.signs.then(|| 1.0 / rules.blocks().size as f64));
        for (name, known) in [("tv", tv::of_answers(&rules)), ("tv_query", tv::of_query(&rules))] {
            constants.set(&format!("{name}_proved"), known.proved);
            constants.set(name, (known.attained == known.proved).then_some(known.proved));
        }
        Self { rules, constants, distinguisher: OnceLock::new() }
    }

    /// Everything that summaries and claims need to know besides the trials.
    pub fn constants(&self) -> Constants {
        self.constants.clone()
    }

    /// The memory of its trials.
    pub fn footprint(&self) -> Footprint {
        let m = self.rules.m as f64;
        let features = self.rules.features as f64;
        let set = if self.rules.law().signs { (m + 256.0) * features / 8.0 } else { NUMBER * m };
        let sets = if self.rules.has_holdout() { 2.0 } else { 1.0 };
        let each_feature = 6.0 * (1.0 + sets) * NUMBER;
        // The event that tells two samples apart is found on sets of its own.
        Footprint { shared: sets * set, each_thread: sets * set + each_feature * features }
    }

    pub(crate) fn distinguisher(&self) -> &Distinguisher {
        self.distinguisher.get_or_init(|| Distinguisher::new(&self.rules))
    }
}
