//! `judge add`.

use super::console::{print_line, print_written};
use super::run_flags::{OneProblem, RunFlags};
use crate::authoring::add::{add_case, answer_missing};
use crate::gradebook::Gate;
use crate::model::Result;
use std::io::{self, IsTerminal, StdinLock};

#[derive(clap::Args)]
pub struct AddArguments {
    #[command(flatten)]
    target: OneProblem,
    /// The new case's name, or GROUP/NAME
    #[arg(required_unless_present = "missing")]
    name: Option<String>,
    /// In place of a name: answer every .in file of the problem that has no answer yet
    #[arg(long, conflicts_with = "name")]
    missing: bool,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(arguments: &AddArguments) -> Result<Gate> {
    let target = arguments.target.target(&arguments.run);
    if let Some(name) = &arguments.name {
        let new_case = add_case(&target, name, ask_for_input)?;
        print_line(format!("wrote {new_case}"))?;
    } else if answer_missing(&target, &print_written)? == 0 {
        print_line("every .in file already has an answer")?;
    }
    Ok(Gate::Passed)
}

fn ask_for_input() -> Result<StdinLock<'static>> {
    if io::stdin().is_terminal() {
        print_line("Type the input, and end it with Ctrl-D.")?;
    }
    Ok(io::stdin().lock())
}
