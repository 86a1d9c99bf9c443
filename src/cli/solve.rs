//! `judge solve`.

use super::console;
use crate::builtin::{self, whole_input};
use crate::files::cleaned;
use crate::gradebook::Gate;
use crate::model::Result;
use std::io;

#[derive(clap::Args)]
pub struct SolveArguments {
    /// knight, maze or pawn
    problem: String,
}

pub fn run(arguments: &SolveArguments) -> Result<Gate> {
    solve(&arguments.problem)
}

pub fn solve(problem: &str) -> Result<Gate> {
    let problem = builtin::find(problem)?;
    let input = whole_input(cleaned(io::stdin().lock()))?;
    let answer = (problem.solve)(&input)?;
    console::print_to(io::stdout().lock(), |out| out.write_all(answer.as_bytes()))?;
    Ok(Gate::Passed)
}
