//! Runs the teacher's checkers and interactors, and reads their verdicts. When to run them is for
//! the ways of judging to say.

mod dialogue;
mod protocol;
mod run;

pub use dialogue::converse;
pub use protocol::Ruling;
pub use run::{CaseFile, ValidatorRun, ValidatorRunner};
