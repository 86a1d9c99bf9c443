//! Gathers everything in a finished report that needs a person, each with what to do next.

use super::diagnosis::PASSES_UNOPTIMISED;
use crate::model::{Blame, Concern, ConcernKind, Outcome, Report, SuspectCase, Verdict, text};

pub fn needs_a_look(report: &Report) -> Vec<Concern> {
    let mut concerns = Vec::new();
    for problem in &report.problems {
        if let Some(fault) = &problem.fault {
            concerns.push(Concern {
                kind: ConcernKind::BrokenProblem,
                author: None,
                problem: Some(problem.name.clone()),
                text: format!("it cannot be graded: {}", first_line(fault)),
                next: next_after(Some(Blame::Course)).into(),
            });
        }
    }
    concerns.extend(
        report
            .results
            .iter()
            .filter(|result| result.has_judge_error())
            .map(judge_error),
    );
    concerns.extend(
        report
            .results
            .iter()
            .filter(|result| !result.passing_files.is_empty())
            .map(passing_files),
    );
    concerns.extend(report.results.iter().filter_map(fragile));
    for note in &report.notes {
        if let Some(next) = &note.next {
            concerns.push(Concern {
                kind: if note.problem.is_some() {
                    ConcernKind::Choice
                } else {
                    ConcernKind::UnclearFile
                },
                author: note.author.clone(),
                problem: note.problem.clone(),
                text: note.text.clone(),
                next: next.clone(),
            });
        }
    }
    concerns.extend(report.suspect_cases.iter().map(doubted_answer));
    concerns
}

fn first_line(message: &str) -> &str {
    message
        .lines()
        .next()
        .unwrap_or_default()
        .trim_end_matches(':')
}

fn about(result: &Outcome, kind: ConcernKind, text: String, next: String) -> Concern {
    Concern {
        kind,
        author: Some(result.author.clone()),
        problem: Some(result.problem.clone()),
        text,
        next,
    }
}

fn judge_error(result: &Outcome) -> Concern {
    let case = result.cases.iter().find(|case| case.verdict == Verdict::Je);
    let (reason, blame) = match case {
        Some(case) if result.blame.is_none() => (
            format!("on case {}: {}", case.name, first_line(&case.message)),
            case.blame,
        ),
        _ => (
            format!("so no score: {}", first_line(&result.message)),
            result.blame,
        ),
    };
    let separator = if reason.starts_with("on") { " " } else { ", " };
    about(
        result,
        ConcernKind::JudgeError,
        format!("JE{separator}{reason}"),
        next_after(blame).into(),
    )
}

fn next_after(blame: Option<Blame>) -> &'static str {
    match blame {
        Some(Blame::Course) => "mend the problem's files or settings, and grade again",
        Some(Blame::Submission) => {
            "open the author's files, and give a `file` to grade or a `score` with --adjust"
        }
        Some(Blame::Machine) => {
            "grade again; if that does not help, `judge doctor` tries this machine"
        }
        Some(Blame::CommandLine) | None => {
            "remove the cause that the message names, and grade again"
        }
    }
}

fn fragile(result: &Outcome) -> Option<Concern> {
    let case = result
        .failures()
        .filter(|case| case.fragile)
        .min_by_key(|case| case.diagnosis.is_empty())?;
    let verdict = case.verdict;
    let place = case.diagnosis.lines().find(|line| line.contains(" at "));
    let cause = place.map(|line| format!(": {line}")).unwrap_or_default();
    let text = if case.diagnosis.contains(PASSES_UNOPTIMISED) {
        format!(
            "it gets {verdict}, but passes unoptimised, as it may on its author's machine{cause}"
        )
    } else if case.diagnosis.is_empty() {
        format!(
            "it gets {verdict} on a hidden case, where another build does otherwise; --show-hidden says more"
        )
    } else {
        format!("it gets {verdict}, and a second build objects{cause}")
    };
    Some(about(
        result,
        ConcernKind::Fragile,
        text,
        "the fault is the program's; to forgive it, give a `score` with --adjust".into(),
    ))
}

fn passing_files(result: &Outcome) -> Concern {
    let files = text::some_of(&result.passing_files, 3);
    let problem = &result.problem;
    let text = format!("nothing is named for {problem}, so it is MISS, but {files} would pass it");
    about(
        result,
        ConcernKind::UnusedFilePasses,
        text,
        "to accept it, name it as their `file` with --adjust".into(),
    )
}

fn doubted_answer(suspect: &SuspectCase) -> Concern {
    Concern {
        kind: ConcernKind::DoubtedAnswer,
        author: None,
        problem: Some(suspect.problem.clone()),
        text: format!(
            "on case {}, {} of {} authors agree on an output that differs from the answer file, which is probably wrong",
            suspect.case, suspect.agreeing, suspect.of
        ),
        next: "check that answer file, or set prompts = \"ignore\" if they all prompt; then grade again".into(),
    }
}
