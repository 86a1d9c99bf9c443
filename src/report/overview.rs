//! The verdict table and the table of one result's cases, for the terminal and for Markdown.

use super::parts;
use super::table::Align::*;
use super::table::{BAD, Cell, GOOD, Table, WARNING, style_of};
use crate::gradebook::{self, Row};
use crate::model::{
    CaseResult, Outcome, Person, Points, Report, Verdict, WHOLE_ASSIGNMENT, part_label, text,
};

const CATCHING_CASES_SHOWN: usize = 2;

pub fn verdict_table(report: &Report) -> Table {
    let rows = gradebook::rows(report);
    let has_parts = report.parts().next().is_some() && !rows.is_empty();
    if (rows.len() > 1 || has_parts) && !has_solutions(report) {
        grid(report, &rows)
    } else {
        list(report)
    }
}

/// Whether the report holds solutions with expected verdicts.
pub fn has_solutions(report: &Report) -> bool {
    report
        .results
        .iter()
        .any(|result| result.expected.is_some())
}

/// A score as "7/10". One above the maximum comes from a problem that has none, and is shown alone.
pub fn score_text(score: Option<&Points>, out_of: &Points) -> String {
    if let Some(score) = score.filter(|score| *score > out_of) {
        return score.to_string();
    }
    format!("{}/{out_of}", score.map_or("-".into(), Points::to_string))
}

fn time_text(milliseconds: f64) -> String {
    // Anything more would be rounded to "1000 ms".
    if milliseconds < 999.5 {
        format!("{milliseconds:.0} ms")
    } else {
        format!("{:.2} s", milliseconds / 1000.0)
    }
}

/// A time that came close to the limit.
fn starred_time_cell(milliseconds: f64) -> Cell {
    Cell::styled(time_text(milliseconds) + "*", WARNING)
}

fn time_cell(milliseconds: f64) -> Cell {
    Cell::plain(time_text(milliseconds))
}

fn memory_cell(kibibytes: u64) -> Cell {
    Cell::plain(format!("{:.1} MiB", kibibytes as f64 / 1024.0))
}

pub fn came_close(result: &Outcome) -> bool {
    result.cases.iter().any(|case| case.close)
}

/// A line for each result.
fn list(report: &Report) -> Table {
    let (people, results): (Vec<&Person>, Vec<&Outcome>) = report.personal_results().unzip();
    let results = &results[..];
    let (author_title, verdict_title) = if has_solutions(report) {
        ("solution", "got")
    } else {
        ("author", "verdict")
    };
    let mut table = Table::default();
    table.column("problem", Left, results, |result| {
        Cell::plain(&result.problem)
    });
    table.column(author_title, Left, &people, |person| {
        Cell::plain(&person.label)
    });
    table.column("run on", Left, results, |result| {
        Cell::plain(result.runtime.as_deref().unwrap_or_default())
    });
    table.column("expected", Left, results, |result| {
        Cell::plain(result.expected.as_deref().unwrap_or_default())
    });
    table.column(verdict_title, Left, results, |result| verdict_cell(result));
    table.column("cases", Right, results, if_run(passed_cases_cell));
    table.column("score", Right, results, |result| score_cell(result));
    table.column("time", Right, results, if_run(longest_time_cell));
    table.column("memory", Right, results, if_run(peak_memory_cell));
    table.column("caught by", Left, results, |result| caught_by_cell(result));
    table
}

/// Leaves the cell empty for a result that has no cases.
fn if_run(cell: fn(&Outcome) -> Cell) -> impl Fn(&&Outcome) -> Cell {
    move |result| {
        if result.cases.is_empty() {
            Cell::default()
        } else {
            cell(result)
        }
    }
}

fn verdict_cell(result: &Outcome) -> Cell {
    match result.as_expected {
        Some(true) => Cell::styled(result.verdict.code(), GOOD),
        Some(false) => Cell::styled(format!("{} (unexpected)", result.verdict), BAD),
        None => Cell::styled(result.verdict.code(), style_of(result.verdict)),
    }
}

fn passed_cases_cell(result: &Outcome) -> Cell {
    Cell::plain(format!("{}/{}", result.passed_cases(), result.cases.len()))
}

fn score_cell(result: &Outcome) -> Cell {
    let score = result.exact_score.as_ref();
    Cell::plain(score_text(score, &result.exact_max_score))
}

fn longest_time_cell(result: &Outcome) -> Cell {
    let times = result.cases.iter().map(|case| case.cpu_ms);
    let longest = times.fold(0.0, f64::max);
    if came_close(result) {
        starred_time_cell(longest)
    } else {
        time_cell(longest)
    }
}

fn peak_memory_cell(result: &Outcome) -> Cell {
    let peak = result.cases.iter().map(|case| case.memory_kib).max();
    memory_cell(peak.unwrap_or(0))
}

/// The cases that a solution with an expected verdict fails.
fn caught_by_cell(result: &Outcome) -> Cell {
    let mut names: Vec<&str> = Vec::new();
    if result.expected.is_some() {
        names.extend(result.failures().map(|case| case.name.as_str()));
    }
    Cell::plain(text::some_of(&names, CATCHING_CASES_SHOWN))
}

/// A row for each author and a column for each problem.
fn grid(report: &Report, rows: &[Row]) -> Table {
    let mut table = Table::default();
    table.column("author", Left, rows, |row| Cell::plain(row.label()));
    table.column("id", Left, rows, |row| Cell::plain(row.id()));
    table.column("late", Left, rows, |row| {
        Cell::styled(if row.is_late() { "late" } else { "" }, WARNING)
    });
    for problem in &report.problems {
        if problem.name != WHOLE_ASSIGNMENT {
            table.column(&problem.name, Left, rows, |row| {
                let result = row
                    .on(&problem.name)
                    .filter(|result| !result.has_nothing_to_run());
                result
                    .map(|result| grid_cell(result, score_beside_parts(row, result)))
                    .unwrap_or_default()
            });
        }
        for part in &problem.parts {
            table.column(&part_label(&problem.name, &part.name), Right, rows, |row| {
                let grade = row
                    .grade
                    .and_then(|grade| grade.part(&problem.name, &part.name));
                Cell::plain(grade.map(parts::in_short).unwrap_or_default())
            });
        }
    }
    table.column("total", Right, rows, |row| {
        Cell::plain(score_text(row.total().as_ref(), &row.max_total()))
    });
    table
}

/// The score in a problem's column: only the cases' score where its parts have columns of their own.
pub fn score_beside_parts<'a>(row: &Row<'a>, result: &'a Outcome) -> Option<Points> {
    match row.parts_of(result).next() {
        Some(_) => result.exact_score.clone(),
        None => row.score(result),
    }
}

fn grid_cell(result: &Outcome, score: Option<Points>) -> Cell {
    let star = if came_close(result) { "*" } else { "" };
    let verdict = format!("{}{star}", result.verdict);
    let text = match score {
        Some(score) if result.verdict != Verdict::Miss || !score.is_zero() => {
            format!("{verdict:<3} {score}")
        }
        _ => verdict,
    };
    Cell::styled(text, style_of(result.verdict))
}

pub fn case_table(cases: &[CaseResult]) -> Table {
    let cpu = unless_skipped(cpu_time_cell);
    let wall = unless_skipped(|case| time_cell(case.wall_ms));
    let memory = unless_skipped(|case| memory_cell(case.memory_kib));
    let mut table = Table::default();
    table.column("case", Left, cases, |case| Cell::plain(case.label()));
    table.column("verdict", Left, cases, |case| {
        Cell::styled(case.verdict.code(), style_of(case.verdict))
    });
    table.column("time", Right, cases, cpu);
    table.column("wall", Right, cases, wall);
    table.column("memory", Right, cases, memory);
    table.column("", Left, cases, case_notes_cell);
    table
}

fn unless_skipped(cell: fn(&CaseResult) -> Cell) -> impl Fn(&CaseResult) -> Cell {
    move |case| {
        if case.verdict == Verdict::Skip {
            Cell::default()
        } else {
            cell(case)
        }
    }
}

fn cpu_time_cell(case: &CaseResult) -> Cell {
    if case.close {
        starred_time_cell(case.cpu_ms)
    } else {
        time_cell(case.cpu_ms)
    }
}

fn case_notes_cell(case: &CaseResult) -> Cell {
    let mut notes = Vec::new();
    if case.cached {
        notes.push("reused");
    }
    if case.rerun {
        notes.push("run again alone");
    }
    if let Some(first_line) = case.message.lines().next() {
        notes.push(first_line);
    }
    Cell::plain(notes.join("; "))
}
