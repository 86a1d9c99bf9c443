//! `judge solve`.

use super::console;
use crate::files::{cleaned, first_bytes};
use crate::model::{Context, Gate, MIB, Result, bail};
use crate::problems::{self, MAX_INPUT_BYTES};
use std::io::{self, Read};

#[derive(clap::Args)]
pub struct Arguments {
    /// knight, maze or pawn
    problem: String,
}

pub fn run(arguments: &Arguments) -> Result<Gate> {
    let problem = problems::find(&arguments.problem)?;
    let answer = (problem.solve)(&whole_input(cleaned(io::stdin().lock()))?)?;
    console::print_to(io::stdout().lock(), |out| out.write_all(answer.as_bytes())).map(|()| Gate::Passed)
}

pub fn whole_input(input: impl Read) -> Result<Vec<u8>> {
    let bytes = first_bytes(input, MAX_INPUT_BYTES + 1).context("cannot read the input")?;
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        bail!("the input is larger than the limit of {} MiB", MAX_INPUT_BYTES / MIB);
    }
    Ok(bytes)
}
