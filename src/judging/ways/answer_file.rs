//! Judges by comparing the output with the case's answer file.

use super::wrong_answer::wrong_answer;
use crate::files::open_answer;
use crate::judging::attempt::{Attempt, Ending};
use crate::judging::compare::compare;
use crate::judging::way::Way;
use crate::judging::worker::Worker;
use crate::model::{Blame, CaseResult, OrBlame, Result, Rules, bail};

pub struct AnswerFile;

impl Way for AnswerFile {
    fn applies_to(&self, _rules: &Rules) -> bool {
        true
    }

    fn judge(&self, attempt: &mut Attempt, worker: &mut Worker) -> Result<CaseResult> {
        let finished = match attempt.run(&mut worker.runner)? {
            Ending::Normal(finished) => finished,
            Ending::Failed(failure) => return Ok(failure),
        };
        let Some(path) = &attempt.case.answer else {
            bail!(Course, "the case has no answer file")
        };
        let comparison = &attempt.case.options.comparison;
        let mut answer = open_answer(path, comparison.keeps_bytes())?;
        let mismatch =
            compare(&mut answer, &mut finished.open()?, comparison).reading(Blame::Course, path)?;
        let Some(mismatch) = mismatch else {
            return Ok(CaseResult::accepted());
        };
        attempt.evidence.difference = Some(mismatch.difference);
        wrong_answer(attempt, mismatch.message, &finished, None)
    }
}
