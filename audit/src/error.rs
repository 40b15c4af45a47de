//! Why a file, or a part of one, could not be read.

use std::io;

/// Why a file could not be read at all. Within a file, each of these becomes an
/// [`Unread`](crate::Unread).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// It breaks its own format.
    #[error("it is truncated or damaged: {0}")]
    Damaged(String),
    /// It is not machine code that this crate knows.
    #[error("{0}")]
    Foreign(String),
    /// One of NVIDIA's programs is needed.
    #[error("it needs {0}, which is neither on the PATH nor in $CUDA_HOME/bin")]
    MissingTool(&'static str),
    /// One of NVIDIA's programs refused it.
    #[error("{0} failed: {1}")]
    ToolFailed(&'static str, String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn damaged(what: impl ToString) -> Self {
        Self::Damaged(what.to_string())
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::damaged(error)
    }
}
