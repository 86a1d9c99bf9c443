//! Reports a static array beyond the memory limit as MLE. It would otherwise show as a crash or a linker
//! error.

use super::prepared::PreparedProblem;
use crate::building::{Built, Program, Recipe, Shortcuts};
use crate::languages::Probe;
use crate::model::{Blame, CaseResult, Cause, Hint, MIB, Rejection, Verdict};

/// What a linker says where a program's variables lie further apart than its code can reach.
const OUT_OF_REACH: [&str; 3] = [
    "relocation truncated to fit",
    "relocation overflow",
    "failed to convert GOTPCREL",
];

/// Whether the program failed because the kernel had no room to load it, which looks like a crash. To tell
/// the two apart, this tries to reserve as much memory, without touching it.
fn was_not_loaded(result: &CaseResult, program: &Program) -> bool {
    let is_refused = |size: u64| {
        let mut room = Vec::<u8>::new();
        let reserved = room.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX));
        std::hint::black_box(room);
        reserved.is_err()
    };
    let crashed = result.cause
        == Some(Cause::Signal {
            number: libc::SIGSEGV,
        });
    let did_not_start = result.blame == Some(Blame::Machine);
    (crashed || did_not_start) && program.static_size().is_some_and(is_refused)
}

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

/// Changes the result to an explained MLE if the program's static data is too large. Only failures are
/// checked, since a program that touches little of its array is within the limit.
pub fn explain(result: &mut CaseResult, program: &Program) {
    let is_out_of_memory = result.verdict == Verdict::Mle && result.hint.is_none();
    if (is_out_of_memory || was_not_loaded(result, program))
        && let Some(found) = too_large(program, result.memory_limit_kib * 1024)
    {
        (result.verdict, result.message, result.hint, result.blame) =
            (found.verdict, found.message, found.hint, None);
        result.cause = None;
    }
}

/// The MLE result that every case gets in place of CE, if the linker rejected the program because its static
/// data is too large.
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
