//! `judge merge`.

use super::reports::{ReportFlags, Reports};
use crate::model::{Gate, Result};
use crate::{engine, report::json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The report of every shard, or one whole report
    #[arg(required = true, value_name = "REPORT.json")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    reports: ReportFlags,
}

pub fn run(arguments: &Arguments) -> Result<Gate> {
    let shards = arguments.shards.iter().map(|path| Ok((path.display().to_string(), json::read(path)?)));
    let report = engine::merge(shards.collect::<Result<_>>()?)?;
    let students = report.rows().iter().filter(|row| row.results[0].expected.is_none()).count();
    Reports::reserve(&arguments.reports, students)?.write(&report)
}
