//! Judges by comparing the output with the case's answer file.

use super::wrong_answer::wrong_answer;
use crate::files::open_answer;
use crate::judging::attempt::Attempt;
use crate::judging::compare::compare;
use crate::judging::ending::Ending;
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
            Ending::Decided(result) => return Ok(*result),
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
        for reading in &finished.other_readings {
            let mut answer = open_answer(path, comparison.keeps_bytes())?;
            if compare(&mut answer, &mut reading.as_slice(), comparison)
                .reading(Blame::Course, path)?
                .is_none()
            {
                return Ok(CaseResult::accepted());
            }
        }
        attempt.evidence.difference = Some(mismatch.difference);
        wrong_answer(attempt, mismatch.message, &finished, None)
    }
}
