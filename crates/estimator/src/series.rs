//! One measured value over the trials.

/// One measured value over the trials, with the range that any value must lie in.
#[derive(Clone, Copy, Debug)]
pub struct Series<'a> {
    /// The values as stored, or the lower ends of their brackets. NaN marks a trial that gave none.
    pub lower: &'a [f64],
    /// The upper ends.
    pub upper: &'a [f64],
    /// How far below `lower` each true value may be, where that is stored apart.
    pub(crate) slack: Option<&'a [f64]>,
    /// The least that a value can be.
    pub least: f64,
    /// The most that a value can be.
    pub most: f64,
    pub(crate) proved: (f64, f64),
    /// The most that replacing one sample point is proved to move a value.
    pub sensitivity: Option<f64>,
}

impl Series<'_> {
    /// What is certain of the value in a trial that has been run. If it failed, that is the range.
    pub fn ends(&self, trial: usize) -> (f64, f64) {
        match (self.lower[trial], self.slack) {
            (lower, _) if lower.is_nan() => (self.least, self.most),
            (lower, Some(slack)) => ((lower - slack[trial]).max(self.least), self.upper[trial]),
            (lower, None) => (lower, self.upper[trial]),
        }
    }

    /// The series within the range that has been proved, unless a trial contradicts the proof.
    pub fn as_proved(self) -> Self {
        let (least, most) = self.proved;
        let slop = crate::statistics::ROUNDING;
        let is_outside = |&value: &f64| value < least - slop || value > most + slop;
        if self.lower.iter().chain(self.upper).any(is_outside) {
            self
        } else {
            Self { least: self.least.max(least), most: self.most.min(most), ..self }
        }
    }
}
