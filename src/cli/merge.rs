//! `judge merge`.

use super::reports::{ReportFlags, Reports};
use crate::gradebook::{self, Gate};
use crate::model::Result;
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
    let mut shards = Vec::new();
    for path in &arguments.shards {
        shards.push((path.display().to_string(), json::read(path)?));
    }
    let report = engine::merge(shards)?;
    let students = gradebook::rows(&report)
        .iter()
        .filter(|row| !row.is_solution())
        .count();
    Reports::reserve(&arguments.reports, students)?.write(&report)
}
