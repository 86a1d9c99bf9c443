//! The JSON report, out and back in.

use crate::files::decoded;
use crate::model::{Context, REPORT_FORMAT, Report, Result, bail};
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, report)?;
    writeln!(out)
}

pub fn read(path: &Path) -> Result<Report> {
    let reader = BufReader::new(decoded(File::open(path).reading(path)?));
    let report: Report =
        serde_json::from_reader(reader).context(format_args!("{} is not a report made with --json", path.display()))?;
    match report.format {
        REPORT_FORMAT => Ok(report),
        0 => bail!("{} is not a report made with --json: it has no `format`", path.display()),
        newer => bail!("{} is a report of format {newer}, which needs a newer judge", path.display()),
    }
}
