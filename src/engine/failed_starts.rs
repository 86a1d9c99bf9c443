//! Where every program of a language fails to start in the same way, the machine or the course lacks
//! something. Nobody then gets a zero: each of those results becomes JE.

use super::keys::digest;
use crate::model::{Blame, CaseResult, Cause, FailedStart, Outcome, Verdict};
use regex_lite::Regex;
use std::collections::HashMap;
use std::sync::LazyLock;

/// What compilers and runtimes say of a module, header, class or library that is not there.
static LACK: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"No module named '[^'.]+",
        r"Cannot find (?:module|package) '[^']+",
        r"fatal error: \S+: No such file",
        r"package \S+ does not exist",
        r"NoClassDefFoundError: \S+",
        r"error while loading shared libraries: \S+",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is fixed")
});

/// How the program failed to start, if it seems to have. Call it before hidden evidence is removed.
pub fn of(outcome: &Outcome) -> Option<FailedStart> {
    if outcome.cases.is_empty() {
        return lack_in(outcome.whole_message()).filter(|_| outcome.verdict == Verdict::Ce);
    }
    let mut ran = outcome
        .cases
        .iter()
        .filter(|case| case.verdict != Verdict::Skip);
    let first = of_case(ran.next()?)?;
    ran.all(|case| of_case(case) == Some(first))
        .then_some(first)
}

fn of_case(case: &CaseResult) -> Option<FailedStart> {
    let evidence = case
        .evidence
        .as_ref()
        .filter(|_| case.verdict == Verdict::Re)?;
    let is_silent = evidence.output.is_empty() && case.places.is_empty();
    let is_the_runtimes_error = is_silent
        && !evidence.stderr.is_empty()
        && matches!(case.cause, Some(Cause::ExitStatus { .. }));
    lack_in(&case.message)
        .or_else(|| lack_in(&evidence.stderr))
        .or_else(|| {
            is_the_runtimes_error.then(|| FailedStart::Says(short_digest(&evidence.stderr)))
        })
}

fn lack_in(message: &str) -> Option<FailedStart> {
    Some(FailedStart::Lacks(short_digest(
        LACK.find(message)?.as_str(),
    )))
}

fn short_digest(text: &str) -> u64 {
    let bytes = digest(&text).as_bytes().first_chunk().copied();
    u64::from_le_bytes(bytes.unwrap_or_default())
}

/// How many programs must fail in this way before they are excused. A bare error is weaker evidence than a
/// message that names what is missing.
fn fewest_alike(failure: FailedStart) -> usize {
    match failure {
        FailedStart::Lacks(_) => 2,
        FailedStart::Says(_) => 3,
    }
}

/// Turns a failure to start into JE where all programs in a language share it. `results` must cover the
/// whole class.
pub fn excuse(results: &mut [Outcome]) {
    let mut peers: HashMap<(String, String), Vec<&mut Outcome>> = HashMap::new();
    for result in results
        .iter_mut()
        .filter(|result| result.expected.is_none())
    {
        // A program that does not compile shows nothing about the others.
        let has_run = !result.cases.is_empty() || result.failed_start.is_some();
        if let Some(language) = result.language.clone().filter(|_| has_run) {
            peers
                .entry((result.problem.clone(), language))
                .or_default()
                .push(result);
        }
    }
    for mut peers in peers.into_values() {
        let failures: Vec<_> = peers
            .iter_mut()
            .map(|result| result.failed_start.take())
            .collect();
        let is_shared = |first: FailedStart| {
            failures.len() >= fewest_alike(first)
                && failures.iter().all(|other| *other == Some(first))
        };
        if failures[0].is_some_and(is_shared) {
            peers.into_iter().for_each(make_judge_error);
        }
    }
}

fn make_judge_error(result: &mut Outcome) {
    let said = match result.deciding_case() {
        Some(case) => {
            let stderr = case
                .evidence
                .as_ref()
                .map_or("", |evidence| &evidence.stderr);
            format!("{}\n{stderr}", case.message)
        }
        None => result.message.clone(),
    };
    result.message = format!(
        "every program in this language fails to start in the same way, so something is missing here: {}",
        said.trim_end()
    );
    result.verdict = Verdict::Je;
    result.blame = Some(Blame::Course);
    result.set_score(None);
    result.cases.clear();
    result.parts.clear();
}
