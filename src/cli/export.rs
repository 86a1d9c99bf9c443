//! `judge export`.

use super::console::print_line;
use super::run_flags::RunFlags;
use crate::authoring::export;
use crate::gradebook::Gate;
use crate::model::Result;
use crate::model::text::counted;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Gets cases/ and judge.toml; no file in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The folder of problems
    #[arg(long, value_name = "DIR", default_value = "cases/")]
    cases: PathBuf,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(arguments: &Arguments) -> Result<Gate> {
    let (written, left_out) = export(
        &arguments.cases,
        arguments.run.settings(),
        &arguments.folder,
    )?;
    print_line(format!(
        "wrote {} to {}",
        counted(written, "file"),
        arguments.folder.display()
    ))?;
    for line in left_out {
        print_line(format!("left out of {line}"))?;
    }
    Ok(Gate::Passed)
}
