//! What a run leaves for a way of judging to look at.

use super::effects::written_file;
use super::prompts;
use crate::exec::{Execution, Job, Output};
use crate::model::{Blame, CaseResult, OrBlame, Result, Verdict};
use std::io::Read;

/// How a run of the program ended.
pub(super) enum Ending {
    Normal(Finished),
    /// The result is known without looking at the output: the run failed, or its output is ignored.
    Decided(Box<CaseResult>),
}

pub(super) struct Finished {
    /// What the program printed or, if the problem names an output file, what it wrote there.
    pub output: Output,
    /// Other versions of the output that may count as the answer, where prompts are dropped.
    pub other_readings: Vec<Vec<u8>>,
    /// Whether it left files that nobody asked for.
    pub left_files: bool,
}

impl Finished {
    pub fn printed(run: Execution) -> Result<Self> {
        let mut finished = Self {
            output: run.stdout,
            other_readings: Vec::new(),
            left_files: run.left_files,
        };
        if !run.waits.printed.is_empty() {
            finished.other_readings =
                prompts::readings(finished.first_bytes(u64::MAX)?, &run.waits);
            finished.output = Output::Bytes(finished.other_readings.remove(0));
        }
        Ok(finished)
    }

    pub fn open(&self) -> Result<Box<dyn Read + '_>> {
        self.output
            .open()
            .or_blame(Blame::Machine, "cannot read the output")
    }

    pub fn first_bytes(&self, count: u64) -> Result<Vec<u8>> {
        self.output
            .first(count)
            .or_blame(Blame::Machine, "cannot read the output")
    }
}

pub fn printed_anything(run: &Execution) -> bool {
    run.stdout.first(1).is_ok_and(|start| !start.is_empty())
}

/// The ending of a run whose output belongs in the file of this name.
pub(super) fn written_output(name: &str, job: &Job, run: &Execution) -> Result<Ending> {
    let Some(path) = written_file(name, job)? else {
        let instead = if printed_anything(run) {
            ", but printed to standard output"
        } else {
            ""
        };
        let message = format!("the program did not write {name}{instead}");
        return Ok(Ending::Decided(
            CaseResult::new(Verdict::Wa, message).into(),
        ));
    };
    Ok(Ending::Normal(Finished {
        output: path.into(),
        other_readings: Vec::new(),
        left_files: false,
    }))
}
