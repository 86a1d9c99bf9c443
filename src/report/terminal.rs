//! What the judge prints. It always writes colour; the stream drops it where it is not wanted.

use super::details::{self, Details};
use super::format::View;
use super::overview;
use super::parts;
use super::remarks::{self, Conclusion};
use super::table::{BAD, BOLD, DIM, GOOD, style_of};
use crate::gradebook::{self, Gate, Row};
use crate::model::text::visible;
use crate::model::{CaseResult, Difference, Report, Verdict};
use std::io::{self, Write};

const INDENT: &str = "    ";

pub fn write(report: &Report, view: &View, out: &mut dyn Write) -> io::Result<()> {
    if let Some(line) = remarks::download(report) {
        writeln!(out, "{line}\n")?;
    }
    overview::verdict_table(report).write(out, "")?;
    if view.verbose {
        write_case_tables(report, out)?;
        if let Some(tools) = remarks::tools(report) {
            writeln!(out, "\n{tools}")?;
        }
    }
    for failure in details::failures(report).iter().filter(|_| !view.quiet) {
        writeln!(out)?;
        write_failure(failure.verdict, &failure.title(), &failure.details, out)?;
    }
    let rows = gradebook::rows(report);
    // A class's findings would fill many screens, and are in the page and the feedback.
    if (rows.len() == 1 || view.verbose) && !view.quiet {
        for row in &rows {
            write_findings(row, out)?;
        }
    }
    for section in remarks::sections(report, view) {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", section.title)?;
        for remark in &section.remarks {
            writeln!(out, "{INDENT}{}", remark.text)?;
            for line in &remark.more {
                writeln!(out, "{INDENT}{INDENT}{line}")?;
            }
        }
    }
    let Conclusion { word, reason } = remarks::conclusion(report, view);
    let style = if gradebook::gate(report, view.min_score) == Gate::Passed {
        GOOD.bold()
    } else {
        BAD.bold()
    };
    writeln!(
        out,
        "\n{style}{word}{style:#}: {reason}. {DIM}{}{DIM:#}",
        remarks::circumstances(report)
    )
}

fn write_findings(row: &Row, out: &mut dyn Write) -> io::Result<()> {
    for result in &row.results {
        for part in row
            .parts_of(result)
            .filter(|part| !part.findings.is_empty())
        {
            let title = visible(format!("{} by {}", part.label(), row.label()));
            write!(
                out,
                "\n{BOLD}{title}{BOLD:#}: {}\n{}",
                parts::standing(part),
                parts::findings_as_text(part, &result.files)
            )?;
        }
    }
    Ok(())
}

fn write_case_tables(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for (person, result) in report.personal_results() {
        if !result.cases.is_empty() {
            let title = visible(format!("{} by {}", result.problem, person.label));
            writeln!(out, "\n{BOLD}{title}{BOLD:#}")?;
            overview::case_table(&result.cases).write(out, INDENT)?;
        }
    }
    Ok(())
}

fn write_failure(
    verdict: Verdict,
    title: &str,
    details: &Details,
    out: &mut dyn Write,
) -> io::Result<()> {
    let style = style_of(verdict);
    writeln!(out, "{style}{verdict:<3}{style:#} {BOLD}{title}{BOLD:#}")?;
    write!(out, "{}", details.styled(INDENT, DIM))
}

/// One failure outside any report.
pub fn write_case(case: &CaseResult, title: &str, out: &mut dyn Write) -> io::Result<()> {
    write_failure(case.verdict, &visible(title), &Details::of_case(case), out)
}

pub fn write_difference(
    message: &str,
    difference: &Difference,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(
        out,
        "{}",
        Details::of_difference(message, difference).styled("", DIM)
    )
}
