//! Why a course refuses something.

use anygame_protocol::FilesError;
use anygame_referee::NoEntropy;
use anygame_store::StoreError;
use anygame_tournament::Mistake;

pub type CourseResult<T = ()> = Result<T, CourseError>;

#[derive(Debug, thiserror::Error)]
pub enum CourseError {
    /// The input is wrong.
    #[error("{0}")]
    Invalid(String),
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Conflict(String),
    /// A quota, or a limit on guessing, is used up.
    #[error("{0}")]
    TooMany(String),
    /// This machine lacks what it would take.
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl CourseError {
    pub(crate) fn invalid(reason: impl ToString) -> Self {
        Self::Invalid(reason.to_string())
    }

    pub(crate) fn unavailable(reason: impl ToString) -> Self {
        Self::Unavailable(reason.to_string())
    }
}

impl From<Vec<Mistake>> for CourseError {
    fn from(mistakes: Vec<Mistake>) -> Self {
        Self::Invalid(Mistake::in_one_line(&mistakes))
    }
}

impl From<FilesError> for CourseError {
    fn from(error: FilesError) -> Self {
        Self::invalid(error)
    }
}

impl From<NoEntropy> for CourseError {
    fn from(error: NoEntropy) -> Self {
        Self::unavailable(error)
    }
}
