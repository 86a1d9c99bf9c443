//! Reads what a solution must earn from the name of its folder, or from a comment in it.

use crate::course::dialect::Dialect;
use crate::model::Verdict::{self, Ac, Ce, Mle, Ole, Re, Tle, Wa};
use crate::model::{Constraint, Expectation};

const ANY: &[Verdict] = &[Ac, Wa, Tle, Mle, Ole, Re];
const ANY_FAILURE: &[Verdict] = &[Wa, Tle, Mle, Ole, Re];

/// The verdicts that a folder's name requires of a solution's cases.
struct Promise {
    /// At least one case must get one of these.
    required: &'static [Verdict],
    /// Any case may get one of these instead.
    also_permitted: &'static [Verdict],
}

fn promise_of(folder: &str, dialect: Dialect) -> Option<Promise> {
    let promise = |required, also_permitted| {
        Some(Promise {
            required,
            also_permitted,
        })
    };
    match (folder, dialect) {
        ("accepted", _) => promise(&[Ac], &[]),
        ("wrong_answer", _) => promise(&[Wa], &[Ac]),
        ("time_limit_exceeded", Dialect::Legacy) => promise(&[Tle], &[Ac, Wa]),
        ("time_limit_exceeded", _) => promise(&[Tle], &[Ac]),
        ("run_time_error", Dialect::Legacy) => promise(&[Re], ANY),
        ("run_time_error", _) => promise(&[Re], &[Ac]),
        ("rejected", _) => promise(ANY_FAILURE, &[Ac]),
        ("brute_force", _) => promise(&[Tle, Re], &[Ac]),
        ("memory_limit_exceeded", Dialect::Native) => promise(&[Mle], &[Ac]),
        ("output_limit_exceeded", Dialect::Native) => promise(&[Ole], &[Ac]),
        ("compile_error", Dialect::Native) => promise(&[Ce], &[]),
        _ => None,
    }
}

/// Returns what is expected of the solutions in a folder of this name, or `None` if the name means nothing.
pub fn of_folder(folder: &str, dialect: Dialect) -> Option<Expectation> {
    if folder == "partially_accepted" {
        return Some(Expectation {
            summary: "partial".into(),
            partial: true,
            ..Expectation::default()
        });
    }
    let Promise {
        required,
        also_permitted,
    } = promise_of(folder, dialect)?;
    let summary = match folder {
        "rejected" => "not AC".into(),
        _ => summary(required),
    };
    let constraint = Constraint {
        permitted: Some([required, also_permitted].concat()),
        required: Some(required.into()),
        ..Constraint::default()
    };
    // Before 2025-09, the first failure is what counts.
    let overall = match dialect {
        Dialect::Native | Dialect::Legacy => required.into(),
        Dialect::Modern => Vec::new(),
    };
    Some(Expectation {
        summary,
        constraints: vec![constraint],
        overall,
        ..Expectation::default()
    })
}

/// Reads DOMjudge's comment, such as `@EXPECTED_RESULTS@: WRONG-ANSWER, TIMELIMIT`.
pub fn of_tag(text: &str) -> Option<Expectation> {
    let (_, after_tag) = text.split_once("@EXPECTED_RESULTS@:")?;
    let listed = after_tag.lines().next()?;
    let overall: Vec<Verdict> = listed.split([',', ' ']).filter_map(verdict_named).collect();
    Some(Expectation {
        summary: summary(&overall),
        overall,
        ..Expectation::default()
    })
}

fn summary(verdicts: &[Verdict]) -> String {
    let codes: Vec<&str> = verdicts.iter().map(|verdict| verdict.code()).collect();
    codes.join(" or ")
}

/// The verdict that Kattis or DOMjudge calls by this name.
pub fn verdict_named(name: &str) -> Option<Verdict> {
    let name = name.trim().to_uppercase().replace('_', "-");
    let verdict = match name.as_str() {
        "AC" | "CORRECT" | "ACCEPTED" => Ac,
        "WA" | "WRONG-ANSWER" | "NO-OUTPUT" => Wa,
        "TLE" | "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => Tle,
        "RTE" | "RE" | "RUN-ERROR" | "RUN-TIME-ERROR" => Re,
        "MLE" => Mle,
        "OLE" | "OUTPUT-LIMIT" => Ole,
        "COMPILER-ERROR" => Ce,
        _ => return None,
    };
    Some(verdict)
}
