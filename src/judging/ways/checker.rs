//! Judges by handing the output to the teacher's checkers.

use super::passes::{self, judge_in_passes, result_of};
use super::wrong_answer::wrong_answer;
use crate::exec::Runner;
use crate::judging::attempt::Attempt;
use crate::judging::ending::Ending;
use crate::judging::validator::{CaseFile, ValidatorRun, ValidatorRunner};
use crate::judging::way::{Tool, Way};
use crate::judging::worker::Worker;
use crate::model::{CaseResult, Hint, Result, Rules, Verdict};

/// The hints that may be given with a checker. Many answers may be right, and these hold for all of them.
const SAFE_HINTS: [Hint; 5] = [
    Hint::NoOutput,
    Hint::WroteFile,
    Hint::ExtraText,
    Hint::IntegerOverflow,
    Hint::DecimalComma,
];

pub struct Checker;

impl Way for Checker {
    fn applies_to(&self, rules: &Rules) -> bool {
        !rules.check.checkers.is_empty()
    }

    fn tools<'r>(&self, rules: &'r Rules) -> Vec<Tool<'r>> {
        passes::tools(rules)
    }

    fn judge(&self, attempt: &mut Attempt, worker: &mut Worker) -> Result<CaseResult> {
        let (runner, host) = worker.both_runners()?;
        judge_in_passes(attempt, host, None, &mut |attempt, host, checker| {
            run_and_check(attempt, runner, host, checker)
        })
    }
}

fn run_and_check(
    attempt: &mut Attempt,
    runner: &mut Runner,
    host: &mut ValidatorRunner,
    checker: &ValidatorRun,
) -> Result<CaseResult> {
    // After the first pass, the input is the one that the checker wrote.
    let finished = match attempt.run_on(runner, &mut host.open(CaseFile::Input)?)? {
        Ending::Normal(finished) => finished,
        Ending::Decided(result) => return Ok(*result),
    };
    host.store(CaseFile::Output, &mut finished.open()?)?;
    let result = result_of(attempt, checker.check(host)?);
    if result.verdict == Verdict::Ac {
        return Ok(result);
    }
    let mut wrong = wrong_answer(attempt, result.message, &finished, None)?;
    wrong.credit = result.credit;
    wrong.for_student = result.for_student;
    wrong.hint = wrong.hint.filter(|hint| SAFE_HINTS.contains(hint));
    Ok(wrong)
}
