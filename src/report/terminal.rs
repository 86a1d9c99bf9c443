//! What the judge prints. It always writes colour; the stream drops it where it is not wanted.

use super::details::{self, Details};
use super::table::{BAD, BOLD, DIM, GOOD, style_of};
use super::{View, overview, remarks};
use crate::gradebook::{self, Gate};
use crate::model::text::visible;
use crate::model::{CaseResult, Difference, Report};
use std::io::{self, Write};

const INDENT: &str = "    ";

pub fn write(report: &Report, view: &View, out: &mut dyn Write) -> io::Result<()> {
    overview::verdict_table(report).write(out, "")?;
    for result in report
        .results
        .iter()
        .filter(|result| view.verbose && !result.cases.is_empty())
    {
        writeln!(
            out,
            "\n{BOLD}{}{BOLD:#}",
            visible(format!("{} by {}", result.problem, result.author))
        )?;
        overview::case_table(&result.cases).write(out, INDENT)?;
    }
    for failure in details::failures(&report.results) {
        let style = style_of(failure.verdict);
        write!(
            out,
            "\n{style}{:<3}{style:#} {BOLD}{}{BOLD:#}\n{}",
            failure.verdict,
            failure.title(),
            failure.details.styled(INDENT, DIM)
        )?;
    }
    for section in remarks::sections(report, view) {
        writeln!(out, "\n{BOLD}{}{BOLD:#}", section.title)?;
        for remark in &section.remarks {
            writeln!(out, "{INDENT}{}", remark.text)?;
            remark
                .more
                .iter()
                .try_for_each(|line| writeln!(out, "{INDENT}{INDENT}{line}"))?;
        }
    }
    let (word, reason) = remarks::outcome(report, view);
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

/// One failure outside any report.
pub fn write_case(case: &CaseResult, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let style = style_of(case.verdict);
    write!(
        out,
        "{style}{:<3}{style:#} {BOLD}{}{BOLD:#}\n{}",
        case.verdict,
        visible(title),
        Details::of_case(case).styled(INDENT, DIM)
    )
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
