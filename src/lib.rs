//! An online-judge style batch grader. Its interface is the command line and the JSON report; the
//! library offers only [`run`].
//!
//! Each module imports only from those listed after it: `cli`, `report`, `stress`, `engine`, `load`,
//! `check`, `program`, `exec`, `problems`, `files`, `model`.

mod check;
mod cli;
mod engine;
mod exec;
mod files;
mod load;
mod model;
mod problems;
mod program;
mod report;
mod stress;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs the `judge` command with these arguments, of which the first is the program's name.
///
/// The judge starts helpers and built-in solvers by running the current executable again, so a
/// program that calls this must do so first thing in `main`, with its own arguments.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().collect();
    exec::serve_if_helper(&arguments);
    // A fault of ours is no trustworthy result, and must not look like a student's failure.
    let gate = std::panic::catch_unwind(|| cli::run(arguments)).unwrap_or(model::Gate::Untrustworthy);
    ExitCode::from(gate as u8)
}
