//! Why a study gave no results.

use std::fmt;

use stabilab_learner::FitError;

/// The error of a [`Learner`](crate::Learner) or [`Family`](crate::Family).
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a study gave no results. The message names the place, the cause and the fix.
///
/// A learner's or family's own error is its [`source`](std::error::Error::source).
#[derive(Debug)]
pub struct Error(pub(crate) stabilab_study::Error);

/// Whose move it is after an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The study, the data or an option is at fault. Nothing that was stored has been touched.
    Input,
    /// A learner or family failed, or predicted NaN. The finished trials are stored.
    Fit,
    /// The run could not go on, as when the disk is full. The finished trials are stored.
    Failed,
}

impl Error {
    /// Whose move it is.
    pub fn kind(&self) -> ErrorKind {
        match self.0 {
            stabilab_study::Error::Input(_) => ErrorKind::Input,
            stabilab_study::Error::Fit(_) => ErrorKind::Fit,
            _ => ErrorKind::Failed,
        }
    }

    pub(crate) fn input(message: impl ToString) -> Self {
        Self(stabilab_study::Error::Input(message.to_string()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &self.0 {
            stabilab_study::Error::Fit(FitError::Other(cause)) => Some(&**cause),
            _ => None,
        }
    }
}

pub(crate) fn fit_error(error: impl Into<BoxError>) -> FitError {
    FitError::Other(error.into().into())
}
