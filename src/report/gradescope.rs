//! Gradescope's results.json: one student, with a scored test for each problem and a test for each
//! of its visible cases.

use super::details::Details;
use super::feedback;
use super::format::Format;
use crate::gradebook::rows;
use crate::model::text::visible;
use crate::model::{CaseResult, Concern, Outcome, Points, Report, Verdict};
use serde_json::{Value, json};
use std::io::{self, Write};

pub const FORMAT: Format = Format {
    flag: "gradescope",
    help: "One student's results.json",
    is_for_one_student: true,
    write: |report, _, out| write(report, out),
};

/// Gradescope shows every test on one page.
const CASES_SHOWN: usize = 200;

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut tests = Vec::new();
    for result in &report.results {
        tests.push(problem_test(result));
        let result = result.for_its_author();
        let shown = result
            .cases
            .iter()
            .filter(|case| !case.hidden)
            .take(CASES_SHOWN);
        tests.extend(shown.map(|case| case_test(&result.problem, case)));
    }
    if !report.needs_a_look.is_empty() {
        tests.push(staff_test(&report.needs_a_look));
    }
    // Gradescope refuses results without a score, so it gets what could be measured.
    let measured: Points = report
        .results
        .iter()
        .filter_map(|result| result.exact_score.clone())
        .sum();
    let rows = rows(report);
    let measured = rows
        .first()
        .and_then(|row| row.total())
        .filter(|_| rows.len() == 1)
        .unwrap_or(measured);
    let ungraded: Vec<&str> = rows
        .iter()
        .flat_map(|row| row.open_judge_errors())
        .map(|result| result.problem.as_str())
        .collect();
    let results = json!({
        "score": two_decimals(&measured),
        "execution_time": report.seconds.ceil() as u64,
        "output": opening_words(report, &ungraded),
        // The default here would render HTML.
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": { "ungraded_problems": ungraded },
        "tests": tests,
    });
    serde_json::to_writer_pretty(&mut *out, &results)?;
    writeln!(out)
}

fn two_decimals(points: &Points) -> f64 {
    points.to_string().parse().unwrap_or_default()
}

fn opening_words(report: &Report, ungraded: &[&str]) -> String {
    let mut lines = Vec::new();
    if !ungraded.is_empty() {
        lines.push(format!(
            "This score is not your grade: the judge could not grade {}, and that is not counted against you. \
             Please tell the course staff.",
            visible(ungraded.join(", "))
        ));
    }
    lines.extend(report.grades.iter().flat_map(super::grade_story::of));
    let own_notes = report.notes.iter().filter(|note| note.author.is_some());
    lines.extend(own_notes.map(|note| visible(&note.text)));
    lines.join("\n")
}

fn test(name: &str, passed: bool, output: &str) -> Value {
    json!({
        "name": visible(name),
        "name_format": "text",
        "status": if passed { "passed" } else { "failed" },
        "output": output,
        "output_format": "text",
        "visibility": "visible",
    })
}

fn problem_test(result: &Outcome) -> Value {
    let mut test = test(
        &result.problem,
        !result.fails(),
        &feedback::of_result(result),
    );
    if let Some(score) = &result.exact_score {
        test["score"] = two_decimals(score).into();
        test["max_score"] = two_decimals(&result.exact_max_score).into();
    }
    test
}

/// A case has no score of its own, as a group may score all or nothing.
fn case_test(problem: &str, case: &CaseResult) -> Value {
    let output = format!(
        "{}\n{}",
        case.verdict.meaning(),
        Details::of_case(case).plain("")
    );
    test(
        &format!("{problem}/{}", case.label()),
        case.verdict == Verdict::Ac,
        output.trim_end(),
    )
}

fn staff_test(concerns: &[Concern]) -> Value {
    let line = |concern: &Concern| {
        let problem = concern
            .problem
            .as_ref()
            .map(|problem| format!("{problem}: "))
            .unwrap_or_default();
        visible(format!(
            "{problem}{}. Next: {}.",
            concern.text, concern.next
        ))
    };
    let lines: Vec<String> = concerns.iter().map(line).collect();
    let mut test = test("Needs a look (for staff)", false, &lines.join("\n"));
    test["visibility"] = "hidden".into();
    test
}
