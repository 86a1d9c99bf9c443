//! Writes the JSON report, and reads it back.

mod assignment;
mod labels;
mod upgrade;

use super::format::Format;
use crate::files::decoded;
use crate::gradebook::compute_grades;
use crate::model::{Blame, OrBlame, REPORT_FORMAT, Report, Result, bail};
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

pub const FORMAT: Format = Format {
    flag: "json",
    help: "Everything, for scripts and for `judge merge`; `-` as a FILE is standard output",
    is_for_one_student: false,
    write: |report, _, out| write(report, out),
};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &assignment::set_apart(labels::as_stored(report)))?;
    writeln!(out)
}

/// Reads a report as it was written, with its people and their grades.
pub fn open(path: &Path) -> Result<Report> {
    let mut report = read(path)?;
    compute_grades(&mut report)?;
    Ok(report)
}

/// Reads what a report has measured and what staff had decided. It has no people or grades yet.
pub fn read(path: &Path) -> Result<Report> {
    let reader = BufReader::new(decoded(File::open(path).reading(Blame::CommandLine, path)?));
    let mut report: Report = serde_json::from_reader(reader).or_blame(
        Blame::CommandLine,
        format_args!("{} is not a report made with --json", path.display()),
    )?;
    if report
        .results
        .iter()
        .any(|result| result.author.0.is_empty() || result.problem.is_empty())
    {
        bail!(
            CommandLine,
            "{} has a result without its `author` or `problem`; was it edited?",
            path.display()
        );
    }
    match report.format {
        REPORT_FORMAT => {
            assignment::put_back(&mut report);
            upgrade::upgrade(&mut report);
            Ok(labels::as_measured(report))
        }
        0 => bail!(
            CommandLine,
            "{} is not a report made with --json: it has no `format`",
            path.display()
        ),
        newer => bail!(
            CommandLine,
            "{} is a report of format {newer}, which needs a newer judge",
            path.display()
        ),
    }
}
