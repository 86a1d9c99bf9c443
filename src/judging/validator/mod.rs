//! Runs the teacher's checkers and interactors, and reads their verdicts. `ways` decides when to run them.

mod dialogue;
mod protocol;
mod run;

pub use dialogue::converse;
pub use protocol::Ruling;
pub use run::{CaseFile, ValidatorRun, ValidatorRunner};
