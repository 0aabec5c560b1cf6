//! The quantities that a study declares, and that a user's learner reports of each fit.

use std::sync::{Mutex, PoisonError};

use stabilab_settings::{About, OwnQuantity};

use super::declared::{measure, quantity};
use crate::{Pass, Quantity, Setup, Subject};

const ABOUT: About = About {
    words: "A number that your learner reports of its fit on each sample.",
    ..About::NOTHING
};

/// One such quantity.
#[derive(Debug)]
pub struct Reported {
    /// How it is summed up and shown.
    pub quantity: Quantity,
    own: OwnQuantity,
    pass_name: String,
}

impl Reported {
    /// How the names of their passes begin.
    pub const PASS_PREFIX: &str = "reported-";

    /// `version` must differ whenever the range or the way of measuring does. It is part of a file's name.
    pub fn new(name: &str, range: [f64; 2], version: &str) -> &'static Self {
        // Each is kept for good, so that it can stand wherever a built-in quantity does.
        static KNOWN: Mutex<Vec<&Reported>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let pass_name = format!("{}{name}-{version}", Self::PASS_PREFIX);
        if let Some(same) = known.iter().find(|other| other.pass_name == pass_name) {
            return same;
        }

        let own = OwnQuantity {
            name: name.to_owned().leak(),
            meaning: format!("{name}, as the learner reports it").leak(),
            about: ABOUT,
            range,
            is_over_swaps: false,
        };
        let reported = Box::leak(Box::new(Self { quantity: quantity(&own), own, pass_name }));
        known.push(reported);
        reported
    }

    /// Its pass, which fits each sample once.
    pub fn pass(&'static self) -> Pass<Setup> {
        let OwnQuantity { name, range: [least, most], .. } = self.own;
        let pass =
            Setup::pass(&self.pass_name, move |trial| measure(&self.own, [least, most], trial))
                .value(name, least..=most, |value| *value)
                .finish();
        Pass { further_sets: 1, ..pass }
    }
}
