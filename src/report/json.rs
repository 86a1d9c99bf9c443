//! Writes the JSON report, and reads it back.

use super::format::Format;
use crate::files::decoded;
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
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}

pub fn read(path: &Path) -> Result<Report> {
    let reader = BufReader::new(decoded(File::open(path).reading(Blame::CommandLine, path)?));
    let report: Report = serde_json::from_reader(reader).or_blame(
        Blame::CommandLine,
        format_args!("{} is not a report made with --json", path.display()),
    )?;
    match report.format {
        REPORT_FORMAT => Ok(report),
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
