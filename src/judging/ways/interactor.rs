//! Judges by letting the program talk to the teacher's interactor.

use super::passes::{self, judge_in_passes, result_of};
use crate::exec::{Breach, Runner};
use crate::files::first_bytes;
use crate::judging::attempt::{Attempt, Concurrency};
use crate::judging::compare::compare;
use crate::judging::validator::{CaseFile, ValidatorRun, ValidatorRunner, converse};
use crate::judging::way::{Tool, Way};
use crate::judging::worker::Worker;
use crate::model::{Blame, CaseResult, OrBlame, Protocol, Result, Rules, Verdict, bail};
use std::io::Read;
use std::time::Duration;

pub struct Interactor;

impl Way for Interactor {
    fn applies_to(&self, rules: &Rules) -> bool {
        rules.check.interactor.is_some()
    }

    fn tools<'r>(&self, rules: &'r Rules) -> Vec<Tool<'r>> {
        passes::tools(rules)
    }

    fn judge(&self, attempt: &mut Attempt, worker: &mut Worker) -> Result<CaseResult> {
        if attempt.concurrency == Concurrency::Alone {
            // The first try may have timed out while it waited for a slow interactor.
            attempt.extra_wall = Duration::from_secs_f64(attempt.rules.limits.checker_seconds);
        }
        let (runner, host) = worker.both_runners()?;
        let partner_wall = Some(attempt.wall_limit());
        judge_in_passes(
            attempt,
            host,
            partner_wall,
            &mut |attempt, host, interactor| interact(attempt, runner, host, interactor),
        )
    }

    fn feeds_the_input(&self) -> bool {
        false
    }

    fn answer_is_printed(&self) -> bool {
        false
    }
}

fn interact(
    attempt: &mut Attempt,
    runner: &mut Runner,
    host: &mut ValidatorRunner,
    interactor: &ValidatorRun,
) -> Result<CaseResult> {
    let mut job = attempt.prepare(runner)?;
    job.converses = true;
    let dialogue = converse(runner, &job, host, interactor)?;
    attempt.evidence.dialogue = dialogue.ending;
    let failure = attempt.failure_of(&dialogue.submission, &job);

    // If the interactor failed or rejected first, ignore how the program ended.
    if dialogue.ruling.is_err() || dialogue.rejected_first {
        attempt.doubtful = false;
        return Ok(result_of(attempt, dialogue.ruling?));
    }
    if let Some(mut failure) = failure? {
        if dialogue.submission.breach == Some(Breach::Wall) {
            attempt.doubtful |= dialogue.interactor_was_slow;
            failure.message += "; is the output flushed after each line?";
        }
        return Ok(failure);
    }
    let result = result_of(attempt, dialogue.ruling?);
    if result.verdict != Verdict::Ac {
        return Ok(result);
    }
    Ok(check_transcript(attempt, host, interactor)?.unwrap_or(result))
}

/// Compares the file that the interactor wrote with the answer, and returns WA if they differ. A testlib
/// interactor may accept any dialogue and leave the verdict to that file. If the problem has checkers, the
/// file is stored for them instead.
fn check_transcript(
    attempt: &mut Attempt,
    host: &ValidatorRunner,
    interactor: &ValidatorRun,
) -> Result<Option<CaseResult>> {
    let check = &attempt.rules.check;
    if !check.checkers.is_empty() {
        host.store(CaseFile::Output, &mut interactor.transcript())?;
        return Ok(None);
    }
    if interactor.protocol() != Protocol::Testlib
        || is_blank(interactor.transcript())
        || is_blank(attempt.answer()?)
    {
        return Ok(None);
    }
    let mismatch = compare(
        &mut attempt.answer()?,
        &mut interactor.transcript(),
        &attempt.case.options.comparison,
    );
    let Some(mismatch) =
        mismatch.or_blame(Blame::Machine, "cannot read the interactor's output")?
    else {
        return Ok(None);
    };
    if !check.compares_transcript {
        bail!(
            Course,
            "the interactor's output file differs from the answer, and nothing says how to judge that: \
             set `checker` or `compare` for this problem"
        );
    }
    attempt.evidence.difference = Some(mismatch.difference);
    Ok(Some(CaseResult::new(Verdict::Wa, mismatch.message)))
}

fn is_blank(data: impl Read) -> bool {
    first_bytes(data, 256 << 10).is_ok_and(|start| start.trim_ascii().is_empty())
}
