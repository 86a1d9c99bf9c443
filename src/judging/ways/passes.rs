//! The steps that checkers and interactors share: their passes, and the checkers that follow them.

use crate::judging::attempt::{Attempt, LINES_SHOWN};
use crate::judging::validator::{CaseFile, Ruling, ValidatorRun, ValidatorRunner};
use crate::judging::way::Tool;
use crate::model::{CaseResult, Result, Rules, Validator, Verdict, bail, text};
use std::time::Duration;

const REJECTED: &str = "the checker rejected the output";

/// The problem's validators in the order in which they run, each with its title.
fn validators(rules: &Rules) -> impl Iterator<Item = (&Validator, &'static str)> {
    let interactor = rules
        .check
        .interactor
        .iter()
        .map(|interactor| (interactor, "interactor"));
    let checkers = rules
        .check
        .checkers
        .iter()
        .map(|checker| (checker, "checker"));
    interactor.chain(checkers)
}

pub fn tools(rules: &Rules) -> Vec<Tool<'_>> {
    validators(rules)
        .map(|(validator, title)| Tool {
            code: &validator.code,
            title,
        })
        .collect()
}

/// Runs the program once with the first validator.
pub type Pass<'p> =
    &'p mut dyn FnMut(&mut Attempt, &mut ValidatorRunner, &ValidatorRun) -> Result<CaseResult>;

/// Repeats `pass` for as long as the first validator accepts and asks for another, and then asks
/// the other validators. `partner_wall` is the program's wall limit, if the first one talks to it.
pub fn judge_in_passes(
    attempt: &mut Attempt,
    host: &mut ValidatorRunner,
    partner_wall: Option<Duration>,
    pass: Pass,
) -> Result<CaseResult> {
    host.store(CaseFile::Input, &mut attempt.input()?)?;
    host.store(CaseFile::Answer, &mut attempt.answer()?)?;
    let limits = &attempt.rules.limits;
    let arguments = &attempt.case.options.validator_arguments;
    let mut built = validators(attempt.rules)
        .map(|(validator, _)| validator)
        .zip(attempt.tools);
    let Some((first, program)) = built.next() else {
        bail!(Course, "the problem has no validator")
    };
    let first_run = ValidatorRun::new(host, first, program, limits, arguments, partner_wall)?;

    let mut result = pass(attempt, host, &first_run)?;
    let mut passes = 1;
    while result.verdict == Verdict::Ac && first_run.take_next_pass(host)? {
        if passes >= first.passes {
            let allowed = text::counted(first.passes as usize, "run");
            bail!(
                Course,
                "the validator asked for more than the {allowed} that the problem allows"
            );
        }
        result = pass(attempt, host, &first_run)?;
        passes += 1;
    }

    for (checker, program) in built {
        if result.verdict != Verdict::Ac {
            break;
        }
        let ruling =
            ValidatorRun::new(host, checker, program, limits, arguments, None)?.check(host)?;
        let earlier_credit = result.credit.filter(|_| ruling.accepted);
        result = result_of(attempt, ruling);
        result.credit = result.credit.or(earlier_credit);
    }
    Ok(result)
}

/// Turns a ruling into a case result. The ruling's first line becomes the message, and a longer text is kept
/// as evidence.
pub fn result_of(attempt: &mut Attempt, ruling: Ruling) -> CaseResult {
    let first_line = ruling.message.lines().next().unwrap_or_default();
    let mut message = text::head(first_line.as_bytes(), 1);
    if message != ruling.message {
        attempt.evidence.checker = text::head(ruling.message.as_bytes(), LINES_SHOWN);
    }
    if message.is_empty() && !ruling.accepted {
        message = REJECTED.into();
    }
    let for_student = ruling
        .for_team
        .filter(|_| attempt.rules.is_package)
        .map(|for_team| match for_team.as_str() {
            "" if !ruling.accepted => REJECTED.into(),
            _ => text::head(for_team.as_bytes(), LINES_SHOWN),
        });
    let verdict = if ruling.accepted {
        Verdict::Ac
    } else {
        Verdict::Wa
    };
    CaseResult {
        credit: ruling.credit,
        for_student,
        ..CaseResult::new(verdict, message)
    }
}
