//! Completes a WA with its hint and its evidence. The verdict is already decided.

use crate::files::first_bytes;
use crate::judging::attempt::{Attempt, LINES_SHOWN};
use crate::judging::compare::compare;
use crate::judging::ending::Finished;
use crate::judging::explain::{likely_mistake, output_digest, without_prompts};
use crate::model::{Blame, CaseResult, Hint, OrBlame, Result, Verdict, text};

/// How much of the answer and the output is examined for hints. Most hints need both whole in memory, so
/// longer ones get few.
const EXAMINED_BYTES: u64 = 256 << 10;

/// Tests whether a repaired output is right, for problems where the answer file alone cannot tell.
type IsRight<'a> = &'a dyn Fn(&[u8]) -> bool;

pub fn wrong_answer(
    attempt: &mut Attempt,
    message: String,
    finished: &Finished,
    is_right: Option<IsRight>,
) -> Result<CaseResult> {
    let printed = finished.first_bytes(EXAMINED_BYTES)?;
    let hint = match hint_for(attempt, finished, &printed, is_right)? {
        Some(Hint::NoOutput) if finished.left_files => Some(Hint::WroteFile),
        hint => hint,
    };
    let beside_a_prompt = if hint.is_none() && attempt.evidence.difference.is_some() {
        mistake_beside_a_prompt(attempt, &printed)
    } else {
        None
    };
    let (hint, diagnosis) = beside_a_prompt.unwrap_or((hint, String::new()));
    if attempt.evidence.difference.is_none() {
        attempt.evidence.output = text::head(&printed, LINES_SHOWN);
    }
    Ok(CaseResult {
        hint,
        diagnosis,
        output_digest: is_whole(&printed).then(|| output_digest(&printed)),
        ..CaseResult::new(Verdict::Wa, message)
    })
}

/// Returns a hint and a diagnosis for an output that has a prompt which the answer lacks. The first
/// difference is then in the prompt, and would hide the mistake that matters.
fn mistake_beside_a_prompt(attempt: &Attempt, printed: &[u8]) -> Option<(Option<Hint>, String)> {
    let comparison = &attempt.case.options.comparison;
    let answer = first_bytes(attempt.answer().ok()?, EXAMINED_BYTES).ok()?;
    let (prompt, rest) =
        without_prompts(&answer, printed).filter(|_| is_whole(&answer) && is_whole(printed))?;
    let differences =
        |mut output: &[u8]| compare(&mut answer.as_slice(), &mut output, comparison).ok();
    let Some(mismatch) = differences(&rest)? else {
        return Some((Some(Hint::ExtraText), String::new()));
    };
    let is_right = |output: &[u8]| matches!(differences(output), Some(None));
    let hint = likely_mistake(
        Some((&answer, &rest)),
        Some(&mismatch),
        comparison,
        &is_right,
    );
    let prompt = text::clip(&text::visible(prompt), 40);
    let diagnosis = format!(
        "it prints a prompt, `{prompt}`, which the answer does not have\nwithout that it is still wrong: {}",
        mismatch.message
    );
    Some((hint.filter(|&hint| hint != Hint::NoOutput), diagnosis))
}

fn is_whole(start: &[u8]) -> bool {
    (start.len() as u64) < EXAMINED_BYTES
}

/// Returns the hint for a wrong output, if there is one. `printed` is the start of the output.
fn hint_for(
    attempt: &Attempt,
    finished: &Finished,
    printed: &[u8],
    is_right: Option<IsRight>,
) -> Result<Option<Hint>> {
    let comparison = &attempt.case.options.comparison;
    let answer = first_bytes(attempt.answer()?, EXAMINED_BYTES)
        .or_blame(Blame::Course, "cannot read the answer")?;
    let mismatch = compare(&mut attempt.answer()?, &mut finished.open()?, comparison)
        .ok()
        .flatten();
    let matches_answer = |mut repaired: &[u8]| {
        matches!(
            compare(&mut answer.as_slice(), &mut repaired, comparison),
            Ok(None)
        )
    };
    let has_all_it_needs = printed.is_empty() || (is_whole(&answer) && is_whole(printed));
    let whole = has_all_it_needs.then_some((answer.as_slice(), printed));
    Ok(likely_mistake(
        whole,
        mismatch.as_ref(),
        comparison,
        is_right.unwrap_or(&matches_answer),
    ))
}
