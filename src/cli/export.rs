//! `judge export`.

use super::console::print_line;
use crate::authoring::export;
use crate::engine::RunSettings;
use crate::gradebook::Gate;
use crate::model::Result;
use crate::model::text::counted;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ExportArguments {
    /// Gets cases/ and judge.toml; no file in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The folder of problems
    #[arg(long, value_name = "DIR", default_value = "cases/")]
    cases: PathBuf,
    /// The settings [default: the nearest judge.toml in --cases or above it]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Run the solver of a problem with unit tests under limits only
    #[arg(long)]
    no_sandbox: bool,
}

pub fn run(arguments: &ExportArguments) -> Result<Gate> {
    let settings = RunSettings {
        config: arguments.config.clone(),
        no_sandbox: arguments.no_sandbox,
        ..RunSettings::default()
    };
    let written = export(&arguments.cases, settings, &arguments.folder)?;
    let count = counted(written.files.len(), "file");
    print_line(format!("wrote {count} to {}", arguments.folder.display()))?;
    for path in &written.extras {
        print_line(format!("students can read {path}"))?;
    }
    for line in &written.left_out {
        print_line(format!("left out of {line}"))?;
    }
    for line in &written.warnings {
        print_line(format!("check judge.toml: {line}"))?;
    }
    Ok(Gate::Passed)
}
