//! A static array beyond the memory limit shows as a crash, or as an error of the linker. Both are MLE.

use super::prepared::PreparedProblem;
use crate::languages::{Built, Probe, Program, Recipe, Shortcuts};
use crate::model::{CaseResult, Hint, MIB, Rejection, Verdict};

/// What a linker says where a program's variables lie further apart than its code can reach.
const OUT_OF_REACH: [&str; 3] = [
    "relocation truncated to fit",
    "relocation overflow",
    "failed to convert GOTPCREL",
];
/// How a program ends that the kernel finds no room for.
const NOT_LOADED: [&str; 2] = ["SIGSEGV", "Cannot allocate memory"];

fn too_large(program: &Program, limit: u64) -> Option<CaseResult> {
    let size = program.static_size().filter(|&size| size > limit)?;
    let message = format!(
        "its static arrays take {} MiB, and the limit is {} MiB",
        size.div_ceil(MIB),
        limit / MIB
    );
    Some(CaseResult {
        hint: Some(Hint::LargeStaticArray),
        memory_limit_kib: limit / 1024,
        ..CaseResult::new(Verdict::Mle, message)
    })
}

/// A program that touches little of its array is within the limit, so only a failure is looked at.
pub fn explain(result: &mut CaseResult, program: &Program) {
    let was_not_loaded = NOT_LOADED.iter().any(|sign| result.message.contains(sign));
    if (result.verdict == Verdict::Mle && result.hint.is_none() || was_not_loaded)
        && let Some(found) = too_large(program, result.memory_limit_kib * 1024)
    {
        (result.verdict, result.message, result.hint, result.blame) =
            (found.verdict, found.message, found.hint, None);
    }
}

/// The result of every case, if that is why the program was rejected.
pub fn in_place_of(
    rejection: &Rejection,
    recipe: &Recipe,
    prepared: &PreparedProblem,
) -> Option<CaseResult> {
    OUT_OF_REACH
        .iter()
        .find(|sign| rejection.message.contains(**sign))?;
    let limits = &prepared.rules.limits;
    match prepared.executor.build(
        &recipe.for_probe(Probe::Roomy)?,
        limits,
        Shortcuts::default(),
    ) {
        Ok(Built::Program(program)) => too_large(&program, limits.memory),
        _ => None,
    }
}
