//! The built-in problems: each one's solver, checker, generator and shrinker.

mod knight;
mod maze;
mod numbers;
mod pawn;

use crate::files::first_bytes;
use crate::model::{Blame, MIB, OrBlame, Result, bail, error};
use std::io::Read;

/// `Ok(Err(reason))` is a wrong answer; `Err` is a fault of the test data.
pub type Checker = fn(
    input: &[u8],
    answer: &[u8],
    output: &mut dyn Read,
) -> Result<std::result::Result<(), String>>;

pub struct Builtin {
    pub name: &'static str,
    /// Answers a malformed or out-of-range input with a message.
    pub solve: fn(input: &[u8]) -> Result<String>,
    pub check: Option<Checker>,
    /// Whether the answer is an integer, to which no tolerance may apply.
    pub exact: bool,
    /// An input in the range of the shipped cases, no larger than `size` (from 1) allows.
    pub generate: fn(random: &mut fastrand::Rng, size: u32) -> String,
    /// Strictly smaller inputs, the boldest first. Some may be invalid.
    pub shrink: fn(input: &[u8]) -> Vec<String>,
}

pub const ALL: [&Builtin; 3] = [&knight::PROBLEM, &maze::PROBLEM, &pawn::PROBLEM];

/// With this and a problem's name as its arguments, the judge's binary is that problem's solver.
pub const SOLVER_ARGUMENT: &str = "--internal-solver";

/// The most that a built-in solver or checker reads: a maze of 2,000 rows of long numbers.
pub const MAX_INPUT_BYTES: u64 = 128 << 20;

pub fn find(name: &str) -> Result<&'static Builtin> {
    let names = || ALL.map(|problem| problem.name).join(", ");
    ALL.into_iter()
        .find(|problem| problem.name == name)
        .ok_or_else(|| {
            error!(
                Course,
                "there is no built-in problem `{name}`; there are {}",
                names()
            )
        })
}

/// All of an input, unless it is larger than a built-in solver reads.
pub fn whole_input(input: impl Read) -> Result<Vec<u8>> {
    let bytes =
        first_bytes(input, MAX_INPUT_BYTES + 1).or_blame(Blame::Course, "cannot read the input")?;
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        bail!(
            Course,
            "the input is larger than the limit of {} MiB",
            MAX_INPUT_BYTES / MIB
        );
    }
    Ok(bytes)
}
