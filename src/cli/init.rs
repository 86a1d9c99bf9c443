//! `judge init`.

use super::console::{print_line, print_written};
use crate::authoring::init::start_course;
use crate::gradebook::Gate;
use crate::model::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct InitArguments {
    /// Made if it does not exist; no file in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(InitArguments { folder }: &InitArguments) -> Result<Gate> {
    start_course(folder, &print_written)?;
    let cases = folder.join("cases/").display().to_string();
    print_line(format!(
        "Next: judge {}",
        shlex::try_quote(&cases).unwrap_or_default()
    ))?;
    Ok(Gate::Passed)
}
