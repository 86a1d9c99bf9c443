//! One self-contained page. The report goes in as data, which the script only ever sets as text.
//! This file only gathers the data; the layout is left to page.js and page.css.

use super::details::headline;
use super::format::{Format, View};
use super::remarks::{self, Conclusion};
use crate::gradebook::{self, Row};
use crate::model::text::{visible, visible_lines};
use crate::model::{CaseResult, Outcome, ProblemSummary, Report, Verdict};
use serde_json::{Value, json};
use std::io::{self, Write};

pub const FORMAT: Format = Format {
    flag: "html",
    help: "One page that works offline",
    is_for_one_student: false,
    write,
};

fn write(report: &Report, view: &View, out: &mut dyn Write) -> io::Result<()> {
    let (head, tail) = include_str!("page.html")
        .split_once("{{data}}")
        .unwrap_or_default();
    let head = head.replace("{{style}}", include_str!("page.css"));
    let tail = tail.replace("{{script}}", include_str!("page.js"));
    let summary = embedded(&summary(report, view));
    // The outer object is written by hand, so that only one author's data is held at a time.
    write!(out, r#"{head}{{"summary":{summary},"authors":["#)?;
    for (index, row) in gradebook::rows(report).iter().enumerate() {
        if index > 0 {
            writeln!(out, ",")?;
        }
        write!(out, "{}", embedded(&author(report, row)))?;
    }
    write!(out, "]}}{tail}")
}

/// JSON without any `<`, so that it cannot hold `</script>` or `<!--`.
fn embedded(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

fn summary(report: &Report, view: &View) -> Value {
    let Conclusion { word, reason } = remarks::conclusion(report, view);
    let problem = |problem: &ProblemSummary| {
        let sample = report
            .results
            .iter()
            .find(|result| result.problem == problem.name && !result.cases.is_empty());
        let cases: Vec<String> = sample
            .iter()
            .flat_map(|result| &result.cases)
            .map(|case| visible(case.label()))
            .collect();
        json!({ "name": visible(&problem.name), "cases": cases })
    };
    json!({
        "title": format!("{word}: {reason}"),
        "circumstances": remarks::preamble(report),
        "sections": remarks::sections(report, view),
        "problems": report.problems.iter().map(problem).collect::<Vec<_>>(),
    })
}

fn author(report: &Report, row: &Row) -> Value {
    let results: Vec<Option<Value>> = report
        .problems
        .iter()
        .map(|problem| row.on(&problem.name).map(result))
        .collect();
    json!({
        "name": visible(row.author),
        "id": visible(row.results[0].id.as_deref().unwrap_or_default()),
        "late": row.results[0].late,
        "total": row.total().map(|total| total.to_f64()),
        "maxTotal": row.max_total().to_f64(),
        "results": results,
    })
}

fn result(result: &Outcome) -> Value {
    json!({
        "verdict": result.verdict,
        "score": result.score,
        "maxScore": result.max_score,
        "fails": result.fails(),
        "headline": headline(result, result.deciding_case()),
        "source": visible(result.source.as_deref().unwrap_or_default()),
        "message": visible_lines(&result.message),
        "cases": result.cases.iter().map(case).collect::<Vec<_>>(),
    })
}

/// An array rather than an object, to keep the page small: a class has very many cases.
fn case(case: &CaseResult) -> Value {
    let has_details = case.verdict != Verdict::Ac || !case.message.is_empty();
    let details = has_details.then(|| {
        let mut details = json!({
            "message": visible_lines(&case.message),
            "hint": case.hint.map(|hint| hint.advice()),
            "evidence": case.evidence,
        });
        if let Some(advice) = &case.advice {
            details["advice"] = visible_lines(advice).into();
        }
        details
    });
    json!([
        case.verdict,
        case.cpu_ms,
        case.time_limit_ms,
        case.memory_kib,
        case.memory_limit_kib,
        details
    ])
}
