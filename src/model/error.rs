use std::fmt::{self, Display};
use std::path::Path;

/// A fault that is no student's: it ends a command with exit status 2, or a case with JE.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(pub String);

pub type Result<T> = std::result::Result<T, Error>;

/// Returns early with a formatted [`Error`].
macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::model::Error(format!($($message)*))) };
}
pub(crate) use bail;

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Adds what was being done to a lower-level error.
pub trait Context<T>: Sized {
    fn context(self, what: impl Display) -> Result<T>;

    fn reading(self, path: &Path) -> Result<T> {
        self.context(format_args!("cannot read {}", path.display()))
    }

    fn writing(self, path: &Path) -> Result<T> {
        self.context(format_args!("cannot write {}", path.display()))
    }
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn context(self, what: impl Display) -> Result<T> {
        self.map_err(|cause| Error(format!("{what}: {cause}")))
    }
}
