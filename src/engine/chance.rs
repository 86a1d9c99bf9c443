//! Finds the programs whose output varies, by running their first failing cases once more. No verdict
//! changes: the first try counts, so such a program scores what its odds are.

use super::tries::add_try;
use crate::model::{CaseResult, Hint, TryReason, Verdict};

/// The most failing cases that are repeated. A program that tosses a coin matches on all of them only once
/// in 4,096 times.
const MOST_REPEATS: usize = 12;
/// No further case is repeated once those before it have taken this long.
const MOST_MILLISECONDS: f64 = 500.0;

/// The positions of the cases that are still to be repeated, among these results.
pub fn repeats_due(results: &[CaseResult]) -> Vec<usize> {
    let mut due = Vec::new();
    let mut milliseconds = 0.0;
    let failures = results
        .iter()
        .enumerate()
        .filter(|(_, result)| can_be_repeated(result));
    for (index, result) in failures.take(MOST_REPEATS) {
        if !has_try(result, TryReason::Repeat) && milliseconds < MOST_MILLISECONDS {
            due.push(index);
        }
        milliseconds += result.cpu_ms;
    }
    due
}

fn can_be_repeated(result: &CaseResult) -> bool {
    matches!(result.verdict, Verdict::Wa | Verdict::Re)
        && !result.hint.is_some_and(Hint::is_from_a_sanitizer)
}

pub fn has_try(result: &CaseResult, reason: TryReason) -> bool {
    result.tries.iter().any(|one| one.reason == reason)
}

/// Notes in `result` what its repeat gave.
pub fn compare(result: &mut CaseResult, again: &CaseResult) {
    add_try(result, TryReason::Repeat, again.verdict);
    // A timeout or a JE says more of the machine than of the program.
    let has_ended = matches!(again.verdict, Verdict::Ac | Verdict::Wa | Verdict::Re);
    result.varies |=
        has_ended && (again.verdict, again.output_digest) != (result.verdict, result.output_digest);
}
