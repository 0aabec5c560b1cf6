//! What a table's labels are. A file, a study and Python's `y` are all judged by this one rule.

/// What is predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// One class against the other, or against the rest.
    Classes {
        /// Its place among the target's different values, in rising order.
        positive: usize,
    },
    /// A number.
    Amount,
}

/// Why some values are no target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoTarget {
    /// They are all the same.
    Constant,
    /// They are more than two classes, and none is named as the positive one.
    ManyClasses,
}

impl Target {
    /// Of so many different `values`. `positive` is the place of the one that the user has named.
    ///
    /// # Errors
    ///
    /// If there is nothing to predict, or the user must name a class.
    pub fn of(
        values: usize,
        may_be_amounts: bool,
        positive: Option<usize>,
    ) -> Result<Self, NoTarget> {
        match (values, positive) {
            (..2, _) => Err(NoTarget::Constant),
            (_, Some(positive)) => Ok(Self::Classes { positive }),
            (2, None) => Ok(Self::Classes { positive: 1 }),
            (_, None) if may_be_amounts => Ok(Self::Amount),
            (_, None) => Err(NoTarget::ManyClasses),
        }
    }
}
