//! The verdict table and the table of one result's cases, for the terminal and for Markdown.

use super::table::{Align::*, BAD, Cell, GOOD, Table, WARNING, style_of};
use crate::gradebook::{self, Row};
use crate::model::{CaseResult, Outcome, Points, Report, Verdict, text};

pub fn verdict_table(report: &Report) -> Table {
    let rows = gradebook::rows(report);
    let has_solutions = report
        .results
        .iter()
        .any(|result| result.expected.is_some());
    if rows.len() > 1 && !has_solutions {
        grid(report, &rows)
    } else {
        list(report, has_solutions)
    }
}

pub fn score_text(score: Option<&Points>, out_of: &Points) -> String {
    format!("{}/{out_of}", score.map_or("-".into(), Points::to_string))
}

fn time_cell(milliseconds: f64, is_close: bool) -> Cell {
    let time = if milliseconds < 999.5 {
        format!("{milliseconds:.0} ms")
    } else {
        format!("{:.2} s", milliseconds / 1000.0)
    };
    if is_close {
        Cell::styled(format!("{time}*"), WARNING)
    } else {
        Cell::plain(time)
    }
}

fn memory_cell(kibibytes: u64) -> Cell {
    Cell::plain(format!("{:.1} MiB", kibibytes as f64 / 1024.0))
}

pub fn came_close(result: &Outcome) -> bool {
    result.cases.iter().any(|case| case.close)
}

/// A line for each result.
fn list(report: &Report, has_solutions: bool) -> Table {
    let (mut table, results) = (Table::default(), &report.results[..]);
    let if_run = |cell: fn(&Outcome) -> Cell| {
        move |result: &Outcome| {
            if result.cases.is_empty() {
                Cell::default()
            } else {
                cell(result)
            }
        }
    };
    table.column("problem", Left, results, |result| {
        Cell::plain(&result.problem)
    });
    table.column(
        if has_solutions { "solution" } else { "author" },
        Left,
        results,
        |result| Cell::plain(&result.author),
    );
    table.column("expected", Left, results, |result| {
        Cell::plain(result.expected.as_deref().unwrap_or_default())
    });
    table.column(
        if has_solutions { "got" } else { "verdict" },
        Left,
        results,
        |result| match result.as_expected {
            Some(true) => Cell::styled(result.verdict.code(), GOOD),
            Some(false) => Cell::styled(format!("{} (unexpected)", result.verdict), BAD),
            None => Cell::styled(result.verdict.code(), style_of(result.verdict)),
        },
    );
    table.column(
        "cases",
        Right,
        results,
        if_run(|result| Cell::plain(format!("{}/{}", result.passed_cases(), result.cases.len()))),
    );
    table.column("score", Right, results, |result| {
        Cell::plain(score_text(
            result.exact_score.as_ref(),
            &result.exact_max_score,
        ))
    });
    table.column(
        "time",
        Right,
        results,
        if_run(|result| {
            time_cell(
                result
                    .cases
                    .iter()
                    .map(|case| case.cpu_ms)
                    .fold(0.0, f64::max),
                came_close(result),
            )
        }),
    );
    table.column(
        "memory",
        Right,
        results,
        if_run(|result| {
            memory_cell(
                result
                    .cases
                    .iter()
                    .map(|case| case.memory_kib)
                    .max()
                    .unwrap_or(0),
            )
        }),
    );
    table.column("caught by", Left, results, |result| {
        let names: Vec<&str> = result
            .failures()
            .filter(|_| result.expected.is_some())
            .map(|case| case.name.as_str())
            .collect();
        Cell::plain(text::some_of(&names, 2))
    });
    table
}

/// Authors by problems.
fn grid(report: &Report, rows: &[Row]) -> Table {
    let mut table = Table::default();
    table.column("author", Left, rows, |row| Cell::plain(row.author));
    table.column("id", Left, rows, |row| {
        Cell::plain(row.results[0].id.as_deref().unwrap_or_default())
    });
    table.column("late", Left, rows, |row| {
        Cell::styled(if row.results[0].late { "late" } else { "" }, WARNING)
    });
    for problem in &report.problems {
        table.column(&problem.name, Left, rows, |row| {
            row.on(&problem.name).map(grid_cell).unwrap_or_default()
        });
    }
    table.column("total", Right, rows, |row| {
        Cell::plain(score_text(row.total().as_ref(), &row.max_total()))
    });
    table
}

fn grid_cell(result: &Outcome) -> Cell {
    let verdict = format!(
        "{}{}",
        result.verdict,
        if came_close(result) { "*" } else { "" }
    );
    let score = result
        .exact_score
        .as_ref()
        .filter(|_| result.verdict != Verdict::Miss);
    Cell::styled(
        score.map_or(verdict.clone(), |score| format!("{verdict:<3} {score}")),
        style_of(result.verdict),
    )
}

pub fn case_table(cases: &[CaseResult]) -> Table {
    let mut table = Table::default();
    let if_run = |cell: fn(&CaseResult) -> Cell| {
        move |case: &CaseResult| {
            if case.verdict == Verdict::Skip {
                Cell::default()
            } else {
                cell(case)
            }
        }
    };
    table.column("case", Left, cases, |case| Cell::plain(&case.name));
    table.column("verdict", Left, cases, |case| {
        Cell::styled(case.verdict.code(), style_of(case.verdict))
    });
    table.column(
        "time",
        Right,
        cases,
        if_run(|case| time_cell(case.cpu_ms, case.close)),
    );
    table.column(
        "wall",
        Right,
        cases,
        if_run(|case| time_cell(case.wall_ms, false)),
    );
    table.column(
        "memory",
        Right,
        cases,
        if_run(|case| memory_cell(case.memory_kib)),
    );
    table.column("", Left, cases, |case| {
        let marks = [(case.cached, "reused"), (case.rerun, "run again alone")]
            .into_iter()
            .filter_map(|(applies, mark)| applies.then_some(mark));
        Cell::plain(
            marks
                .chain(case.message.lines().next())
                .collect::<Vec<_>>()
                .join("; "),
        )
    });
    table
}
