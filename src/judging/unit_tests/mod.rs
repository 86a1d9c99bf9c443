//! Judges a program by a teacher's unit tests. Unlike the other ways of judging, one run covers many
//! cases. A test has passed only if the framework said so.

mod by_command;
mod by_harness;
mod failure;
mod junit_xml;
mod records;
mod tap;
mod trial;

pub use trial::{Aim, TestResults, Trial, Wanted};

use crate::exec::Runner;
use crate::model::Result;

pub fn run_tests(trial: &Trial, runner: &mut Runner) -> Result<TestResults> {
    match &trial.tested.suite.commands {
        Some(commands) => by_command::run(trial, commands, runner),
        None => by_harness::run(trial, runner),
    }
}
