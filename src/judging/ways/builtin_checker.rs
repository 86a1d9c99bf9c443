//! Judges with the checker of a built-in problem, which runs inside the judge.

use super::wrong_answer::wrong_answer;
use crate::builtin::{self, MAX_INPUT_BYTES};
use crate::files::first_bytes;
use crate::judging::attempt::Attempt;
use crate::judging::ending::Ending;
use crate::judging::way::Way;
use crate::judging::worker::Worker;
use crate::model::{Blame, CaseResult, OrBlame, Result, Rules, bail};
use std::io::Read;

pub struct BuiltinChecker;

impl Way for BuiltinChecker {
    fn applies_to(&self, rules: &Rules) -> bool {
        rules.check.builtin.is_some()
    }

    fn judge(&self, attempt: &mut Attempt, worker: &mut Worker) -> Result<CaseResult> {
        let finished = match attempt.run(&mut worker.runner)? {
            Ending::Normal(finished) => finished,
            Ending::Decided(result) => return Ok(*result),
        };
        let name = attempt.rules.check.builtin.as_deref().unwrap_or_default();
        let Some(check) = builtin::find(name)?.check else {
            bail!(Course, "the built-in problem {name} has no checker")
        };
        let input = whole(attempt.input()?)?;
        let answer = whole(attempt.answer()?)?;
        let Err(reason) = check(&input, &answer, &mut finished.open()?)? else {
            return Ok(CaseResult::accepted());
        };
        let is_right = |mut repaired: &[u8]| check(&input, &answer, &mut repaired) == Ok(Ok(()));
        wrong_answer(attempt, reason, &finished, Some(&is_right))
    }
}

fn whole(data: impl Read) -> Result<Vec<u8>> {
    first_bytes(data, MAX_INPUT_BYTES).or_blame(Blame::Course, "cannot read the case")
}
