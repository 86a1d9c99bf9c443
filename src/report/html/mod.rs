//! One self-contained page. The report goes in as data, which the script only ever sets as text.

use super::details::headline;
use super::format::Format;
use super::{View, remarks};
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
    // No `</script>` or `<!--` can be left in the data.
    let embedded = |value: Value| value.to_string().replace('<', "\\u003c");
    write!(
        out,
        "{}{{\"summary\":{},\"authors\":[",
        head.replace("{{style}}", include_str!("page.css")),
        embedded(summary(report, view))
    )?;
    for (index, row) in gradebook::rows(report).iter().enumerate() {
        write!(
            out,
            "{}{}",
            if index == 0 { "" } else { ",\n" },
            embedded(author(report, row))
        )?;
    }
    write!(
        out,
        "]}}{}",
        tail.replace("{{script}}", include_str!("page.js"))
    )
}

fn summary(report: &Report, view: &View) -> Value {
    let (word, reason) = remarks::outcome(report, view);
    let problem = |problem: &ProblemSummary| {
        let sample = report
            .results
            .iter()
            .find(|result| result.problem == problem.name && !result.cases.is_empty());
        let cases: Vec<String> = sample
            .iter()
            .flat_map(|result| &result.cases)
            .map(|case| visible(&case.name))
            .collect();
        json!({ "name": visible(&problem.name), "cases": cases })
    };
    json!({
        "title": format!("{word}: {reason}"),
        "circumstances": remarks::circumstances(report),
        "sections": remarks::sections(report, view),
        "problems": report.problems.iter().map(problem).collect::<Vec<_>>(),
    })
}

fn author(report: &Report, row: &Row) -> Value {
    json!({
        "name": visible(row.author),
        "id": visible(row.results[0].id.as_deref().unwrap_or_default()),
        "late": row.results[0].late,
        "total": row.total().map(|total| total.to_f64()),
        "maxTotal": row.max_total().to_f64(),
        "results": report.problems.iter().map(|problem| row.on(&problem.name).map(result)).collect::<Vec<_>>(),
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

/// As a tuple, since a class has very many.
fn case(case: &CaseResult) -> Value {
    let has_details = case.verdict != Verdict::Ac || !case.message.is_empty();
    let details = has_details.then(|| json!({ "message": visible_lines(&case.message), "hint": case.hint.map(|hint| hint.advice()), "evidence": case.evidence }));
    json!([
        case.verdict,
        case.cpu_ms,
        case.time_limit_ms,
        case.memory_kib,
        case.memory_limit_kib,
        details
    ])
}
