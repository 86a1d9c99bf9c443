//! What a built-in problem provides.

use crate::model::Result;
use std::io::Read;

/// A built-in checker. `Ok(Err(reason))` is a wrong answer; `Err` is a fault of the test data.
pub type CheckFunction = fn(
    input: &[u8],
    answer: &[u8],
    output: &mut dyn Read,
) -> Result<std::result::Result<(), String>>;

pub struct Builtin {
    pub name: &'static str,
    /// Returns the answer, or an error that explains a malformed or out-of-range input.
    pub solve: fn(input: &[u8]) -> Result<String>,
    pub check: Option<CheckFunction>,
    /// Whether the answer is an integer, to which no tolerance may apply.
    pub exact: bool,
    /// Generates an input in the range of the shipped cases, no larger than `size` (from 1) allows.
    pub generate: fn(random: &mut fastrand::Rng, size: u32) -> String,
    /// Returns strictly smaller inputs, the biggest reduction first. Some may be invalid.
    pub shrink: fn(input: &[u8]) -> Vec<String>,
}
