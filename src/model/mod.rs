//! The data that every other part speaks in. Nothing here does I/O.

mod error;
mod expectation;
mod hint;
pub mod names;
mod points;
mod problem;
mod report;
mod scoring;
mod submission;
pub mod text;
mod verdict;

pub use error::{Blame, Context, Error, OrBlame, Rejection, Result};
pub(crate) use error::{bail, error};
pub use expectation::{Constraint, Expectation, Standing};
pub use hint::Hint;
pub use points::{Points, exact_decimal};
pub use problem::*;
pub use report::*;
pub use scoring::*;
pub use submission::*;
pub use verdict::Verdict;

pub const MIB: u64 = 1 << 20;
