//! What every way of judging provides.

use super::attempt::Attempt;
use super::worker::Worker;
use crate::model::{CaseResult, Code, Result, Rules};

/// One of the teacher's programs that a way of judging needs.
pub struct Tool<'a> {
    pub code: &'a Code,
    /// What messages call it, such as "checker".
    pub title: &'static str,
}

pub trait Way: Sync {
    fn applies_to(&self, rules: &Rules) -> bool;

    /// The teacher's programs that this way needs. The engine builds them once for the problem and makes
    /// them part of the cache key. An attempt has the built programs in the same order.
    fn tools<'r>(&self, _rules: &'r Rules) -> Vec<Tool<'r>> {
        Vec::new()
    }

    /// Runs the program and judges it. An error here becomes JE, so a fault of the program must be returned
    /// as a result.
    fn judge(&self, attempt: &mut Attempt, worker: &mut Worker) -> Result<CaseResult>;

    /// Whether the program itself is fed the case's input file.
    fn feeds_the_input(&self) -> bool {
        true
    }

    /// Whether a new case's answer file is what the reference solver prints on its input.
    fn answer_is_printed(&self) -> bool {
        true
    }
}
