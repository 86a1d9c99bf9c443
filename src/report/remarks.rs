//! What is said around the table: shared mistakes, warnings, notes, changes and the outcome.

use super::View;
use super::overview::came_close;
use crate::gradebook::{self, Gate};
use crate::model::text::{counted, some_of, visible};
use crate::model::{Cluster, Outcome, Points, Report, SuspectCase, Verdict};
use std::collections::BTreeMap;

#[derive(serde::Serialize)]
pub struct Section {
    pub title: &'static str,
    pub remarks: Vec<Remark>,
}

/// A line, and the lines that go under it.
#[derive(serde::Serialize)]
pub struct Remark {
    pub text: String,
    pub more: Vec<String>,
}

/// Only those that have something to say.
pub fn sections(report: &Report, view: &View) -> Vec<Section> {
    let bare = |lines: Vec<String>| {
        lines
            .iter()
            .map(|line| Remark {
                text: visible(line),
                more: Vec::new(),
            })
            .collect()
    };
    let all = [
        ("Check these cases", bare(suspect_cases(report))),
        (
            "Shared mistakes",
            report.clusters.iter().map(shared_mistake).collect(),
        ),
        ("Notes", bare(notes(report))),
        (
            "Changed scores",
            bare(
                view.since
                    .map(|old| changes(old, report))
                    .unwrap_or_default(),
            ),
        ),
    ];
    all.into_iter()
        .map(|(title, remarks)| Section { title, remarks })
        .filter(|section| !section.remarks.is_empty())
        .collect()
}

fn shared_mistake(cluster: &Cluster) -> Remark {
    let (authors, cases) = (
        counted(cluster.authors.len(), "author"),
        counted(cluster.cases.len(), "case"),
    );
    let lists = [
        format!("cases: {}", some_of(&cluster.cases, 4)),
        format!("authors: {}", cluster.authors.join(", ")),
    ];
    let hint = cluster.hint.map(|hint| format!("hint: {}", hint.advice()));
    Remark {
        text: visible(format!(
            "{}: {authors} get {} on {cases}",
            cluster.problem, cluster.verdict
        )),
        more: hint.into_iter().chain(lists).map(visible).collect(),
    }
}

fn suspect_cases(report: &Report) -> Vec<String> {
    let describe = |suspect: &SuspectCase| {
        format!(
            "{}/{}: {} of {} authors agree on an output that differs from the answer file, which is probably wrong",
            suspect.problem, suspect.case, suspect.agreeing, suspect.of
        )
    };
    report.suspect_cases.iter().map(describe).collect()
}

fn notes(report: &Report) -> Vec<String> {
    let mut lines: Vec<String> = report
        .notes
        .iter()
        .map(|note| {
            note.author.as_ref().map_or(note.text.clone(), |author| {
                format!("{author}: {}", note.text)
            })
        })
        .collect();
    let derived = report
        .problems
        .iter()
        .filter(|problem| problem.time_limit_derived && problem.time_limit > 0.0);
    lines.extend(derived.map(|problem| {
        format!(
            "{}: the time limit of {} s is derived from its solutions",
            problem.name,
            (problem.time_limit * 1000.0).round() / 1000.0
        )
    }));
    let skipped = report
        .results
        .iter()
        .filter(|result| result.verdict == Verdict::Skip)
        .count();
    lines.extend((skipped > 0).then(|| {
        format!(
            "SKIP marks {} in a language that is not set up or not installed; see `judge doctor`",
            counted(skipped, "solution")
        )
    }));
    lines.extend(
        report
            .results
            .iter()
            .any(came_close)
            .then(|| "* marks a pass that came close to the time limit".into()),
    );
    lines
}

fn changes(old: &Report, new: &Report) -> Vec<String> {
    // A label gains its id when a namesake turns up, so the id is the better key.
    let key = |result: &Outcome| {
        (
            result.id.clone().unwrap_or(result.author.clone()),
            result.problem.clone(),
        )
    };
    let standing = |result: &Outcome| {
        format!(
            "{} {}",
            result.verdict,
            result
                .score
                .map_or("-".into(), |score| Points::written_as(score).to_string())
        )
    };
    let mut before: BTreeMap<_, &Outcome> = old
        .results
        .iter()
        .map(|result| (key(result), result))
        .collect();
    let mut lines = Vec::new();
    for result in &new.results {
        let earlier = before.remove(&key(result));
        if earlier.is_none_or(|earlier| earlier.score != result.score) {
            lines.push(format!(
                "{}, {}: {} -> {}",
                result.author,
                result.problem,
                earlier.map_or("new".into(), standing),
                standing(result)
            ));
        }
    }
    let is_gone = |result: &&&Outcome| {
        new.shard.is_none()
            && new
                .problems
                .iter()
                .any(|problem| problem.name == result.problem)
    };
    lines.extend(before.values().filter(is_gone).map(|result| {
        format!(
            "{}, {}: {} -> no longer there",
            result.author,
            result.problem,
            standing(result)
        )
    }));
    if lines.is_empty() {
        vec!["none".into()]
    } else {
        lines
    }
}

/// One word for the gate, and the rest of the sentence.
pub fn outcome(report: &Report, view: &View) -> (&'static str, String) {
    let count = |matches: fn(&Outcome) -> bool| {
        report
            .results
            .iter()
            .filter(|result| matches(result))
            .count()
    };
    let gate = gradebook::gate(report, view.min_score);
    let has_solutions = count(|result| result.expected.is_some()) > 0;
    let reason = match (gate, count(Outcome::has_judge_error), view.min_score) {
        (Gate::Untrustworthy, 0, _) => "nothing could be run".into(),
        (Gate::Untrustworthy, errors, _) => {
            format!(
                "{} with a judge error (JE), for which no author is to blame",
                counted(errors, "result")
            )
        }
        (_, _, Some(percent))
            if report.shard.is_none()
                && !has_solutions
                && count(|result| result.max_score > 0.0) > 0 =>
        {
            let authors = gradebook::rows(report).len();
            format!(
                "{} of {} reached {percent}%",
                authors - gradebook::failing_rows(report, view.min_score).len(),
                counted(authors, "author")
            )
        }
        _ => {
            let judged = count(|result| result.verdict != Verdict::Skip);
            format!(
                "{} of {judged} {}",
                judged - count(Outcome::fails),
                if has_solutions {
                    "as expected"
                } else {
                    "accepted"
                }
            )
        }
    };
    let word = match gate {
        Gate::Passed => "Passed",
        Gate::Failed => "Failed",
        Gate::Untrustworthy => "Incomplete",
    };
    (word, reason)
}

/// "72 cases in 0.08 s, 12 reused from the cache; isolation: landlock".
pub fn circumstances(report: &Report) -> String {
    let cases = || {
        report
            .results
            .iter()
            .flat_map(|result| &result.cases)
            .filter(|case| case.verdict != Verdict::Skip)
    };
    let reused = Some(cases().filter(|case| case.cached).count())
        .filter(|&count| count > 0)
        .map(|count| format!(", {count} reused from the cache"));
    let shard = report
        .shard
        .as_ref()
        .map(|shard| format!("shard {}/{}: ", shard.index, shard.count));
    let limits_only = if report.isolation == "none" {
        " (limits only)"
    } else {
        ""
    };
    visible(format!(
        "{}{} in {:.2} s{}; isolation: {}{limits_only}",
        shard.unwrap_or_default(),
        counted(cases().count(), "case"),
        report.seconds,
        reused.unwrap_or_default(),
        report.isolation
    ))
}
