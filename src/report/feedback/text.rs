//! A student's feedback as plain text.

use crate::model::Verdict;
use crate::model::text::{some_of, visible};
use crate::report::details::{Details, headline};
use crate::report::overview::score_text;
use crate::report::parts;
use crate::report::person_view::{ResultView, StudentView};
use std::collections::BTreeMap;

const CASE_NAMES_SHOWN: usize = 30;

pub fn letter(view: &StudentView) -> String {
    let late = if view.is_late { " (late)" } else { "" };
    let total = score_text(view.total.as_ref(), &view.max_total);
    let mut text = visible(format!("Feedback for {}{late}: {total}", view.label)) + "\n";
    for line in view.not_final().iter().chain(&view.story) {
        text += &format!("    {line}\n");
    }
    for note in &view.notes {
        text += &format!("Note: {}\n", visible(note));
    }
    for result in &view.results {
        let outcome = &result.outcome;
        let score = score_text(result.score.as_ref(), &result.maximum);
        let verdict = if outcome.has_nothing_to_run() {
            String::new()
        } else {
            format!("{} ", outcome.verdict)
        };
        let heading = visible(format!("== {}: {verdict}{score}", outcome.problem));
        text += &format!("\n{heading}\n{}", of_result(result));
        for part in &result.parts {
            let findings = parts::findings_as_text(part, &outcome.files);
            text += &format!(
                "\n{}: {}\n{findings}",
                visible(&part.part),
                parts::standing(part)
            );
        }
        if let Some(command) = result.command.as_ref().filter(|_| outcome.fails()) {
            text += &format!("\nTo repeat this:\n    {command}\n");
        }
    }
    text
}

/// What failed, and the failure that is quickest to follow.
pub fn of_result(view: &ResultView) -> String {
    let result = &view.outcome;
    let mut text = String::new();
    if !result.cases.is_empty() {
        text += &format!(
            "{} of {} cases pass.\n",
            result.passed_cases(),
            result.cases.len()
        );
    }
    let mut by_verdict: BTreeMap<Verdict, Vec<&str>> = BTreeMap::new();
    for case in &result.cases {
        if case.verdict != Verdict::Ac {
            by_verdict.entry(case.verdict).or_default().push(&case.name);
        }
    }
    for (verdict, names) in by_verdict {
        text += &format!(
            "    {}: {}\n",
            verdict.meaning(),
            visible(some_of(&names, CASE_NAMES_SHOWN))
        );
    }
    if result.verdict != Verdict::Ac {
        let case = result.smallest_failure();
        let lead = if case.is_some_and(|case| case.evidence.is_some() && !case.test) {
            "\nThe smallest failing input: "
        } else {
            ""
        };
        text += &format!(
            "{lead}{}\n{}",
            headline(result, case),
            Details::of_result(result, case).plain("    ")
        );
    } else {
        text.extend(
            result
                .message
                .lines()
                .map(|line| format!("Note: {}\n", visible(line))),
        );
    }
    text
}
