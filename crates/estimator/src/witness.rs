//! A case at which a worst-case quantity is large.

use serde::{Deserialize, Serialize};
use stabilab_sampler::Row;

use crate::statistics::Moments;

/// The chance that a second look's lower limit is above the truth.
const SECOND_LOOK_ERROR: f64 = 0.001;

/// A case at which a worst-case quantity is at least `value`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    /// The quantity.
    pub quantity: String,
    /// The value there, or a lower confidence limit for it if there was a second look.
    #[serde(with = "crate::stored_number")]
    pub value: f64,
    /// The trial that drew the sample; `None` if the search found it.
    pub trial: Option<usize>,
    /// The population's row at each position, counted from 0.
    pub sample: Vec<usize>,
    /// The position that is replaced, and the row that goes there.
    pub swap: Option<(usize, usize)>,
    /// How the value was measured again, if it is itself an average.
    pub second_look: Option<SecondLook>,
}

/// An average at one chosen sample, measured with draws that played no part in choosing it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SecondLook {
    /// The mean of the fresh draws.
    pub mean: f64,
    /// Its standard error.
    pub std_error: f64,
    /// How many there were.
    pub draws: usize,
    /// The width of the range that a draw can lie in.
    pub range: f64,
    /// Their [`Moments::skewness`] and [`Moments::carriers`], where those were stored.
    #[serde(default)]
    pub shape: (f64, f64),
    /// How many samples got a second look. They share its error.
    pub rivals: usize,
}

impl SecondLook {
    /// A distribution-free lower confidence limit.
    pub fn lower_limit(&self, alpha: f64) -> f64 {
        // A range is centred on 0 or, for χ, on the sample's diameter.
        let least = (self.mean - self.range).max(-self.range / 2.0);
        self.moments().lower_limit(least, alpha / self.rivals as f64)
    }

    /// Student's lower limit, if the spread is well measured.
    pub fn approximate_lower_limit(&self, alpha: f64) -> Option<f64> {
        self.moments().approximate_lower_limit(alpha / self.rivals as f64)
    }

    fn moments(&self) -> Moments {
        let (skewness, carriers) = self.shape;
        Moments { skewness, carriers, ..Moments::stated(self.mean, self.std_error, self.draws) }
    }
}

impl Witness {
    /// The witness with the value that its second look supports.
    pub fn with_valid_limit(self) -> Self {
        let limit = self.second_look.map(|look| look.lower_limit(SECOND_LOOK_ERROR));
        Self { value: limit.unwrap_or(self.value), ..self }
    }

    /// Takes the value from the fresh draws of its second look, which lie in a range this wide.
    pub(crate) fn look_again(&mut self, draws: impl Iterator<Item = f64> + Clone, range: f64) {
        if let (Some(look), Some(moments)) = (&mut self.second_look, Moments::of(draws, None)) {
            let Moments { mean, std_error, skewness, carriers, .. } = moments;
            *look = SecondLook { mean, std_error, range, shape: (skewness, carriers), ..*look };
            self.value = look.lower_limit(SECOND_LOOK_ERROR);
        }
    }

    /// How many fresh draws its second look takes; without one, as many as there are.
    pub(crate) fn fresh_draws(&self) -> usize {
        self.second_look.map_or(usize::MAX, |look| look.draws)
    }

    pub(crate) fn rows(&self) -> Vec<Row> {
        self.sample.iter().map(|&index| Row::new(index)).collect()
    }
}
