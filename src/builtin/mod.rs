//! The built-in problems: each one's solver, checker, generator and shrinker, and SQLite. They work on bytes,
//! and know nothing of courses, cases or running programs.

mod input;
mod knight;
mod maze;
mod numbers;
mod pawn;
mod problem;
pub mod sql;
mod sql_functions;

pub use input::{MAX_INPUT_BYTES, whole_input};
pub use problem::Builtin;

use crate::model::{Result, bail};

pub const ALL: [&Builtin; 3] = [&knight::PROBLEM, &maze::PROBLEM, &pawn::PROBLEM];

/// With this and a problem's name as its arguments, the judge's binary is that problem's solver.
pub const SOLVER_ARGUMENT: &str = "--internal-solver";

pub fn find(name: &str) -> Result<&'static Builtin> {
    if let Some(problem) = ALL.into_iter().find(|problem| problem.name == name) {
        return Ok(problem);
    }
    let names = ALL.map(|problem| problem.name).join(", ");
    bail!(
        Course,
        "there is no built-in problem `{name}`; there are {names}"
    )
}
