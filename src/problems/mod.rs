//! The built-in problems: each one's solver, checker, generator and shrinker.

mod knight;
mod maze;
mod numbers;
mod pawn;

use crate::model::Result;
use std::io::Read;

/// `Ok(Err(reason))` is a wrong answer; `Err` is a fault of the test data.
pub type Checker = fn(input: &[u8], answer: &[u8], output: &mut dyn Read) -> Result<std::result::Result<(), String>>;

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

/// The most that a built-in solver or checker reads: a maze of 2,000 rows of long numbers.
pub const MAX_INPUT_BYTES: u64 = 128 << 20;

pub fn find(name: &str) -> Result<&'static Builtin> {
    let names = || ALL.map(|problem| problem.name).join(", ");
    ALL.into_iter()
        .find(|problem| problem.name == name)
        .ok_or_else(|| crate::model::Error(format!("there is no built-in problem `{name}`; there are {}", names())))
}
