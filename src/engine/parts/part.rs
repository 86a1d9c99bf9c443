//! What every kind of part provides.

use crate::building::Recipe;
use crate::engine::prepared::{PreparedProblem, Unjudged};
use crate::engine::task::TaskRun;
use crate::model::{CaseResult, Grade, Outcome, PartScore, Place, Problem, Result, Rules};
use std::collections::BTreeMap;
use std::ops::Range;

/// Finds a problem's parts of one kind.
pub type PartKind = fn(&Problem) -> Vec<Box<dyn Part>>;

pub trait Part: Sync {
    /// The problem's cases whose results come from this part.
    fn cases(&self) -> Range<usize> {
        0..0
    }

    /// What it will build from this program, so that a whole class can be compiled ahead.
    fn build_of(&self, _recipe: &Recipe, _rules: &Rules) -> Option<Recipe> {
        None
    }

    /// Gives each of its cases a result in `run`, from the cache or by running the program.
    fn run_cases(&self, _run: &mut TaskRun) -> std::result::Result<(), Unjudged> {
        Ok(())
    }

    /// Adds words to the failures among its cases. It must change no verdict.
    fn explain(&self, _run: &TaskRun, _results: &mut [CaseResult]) -> Result<()> {
        Ok(())
    }

    /// What the program has earned in this part, once every case has its result.
    fn score(&self, measured: &Measured) -> Result<PartScore>;
}

/// A program whose cases have been run, or that could not be run at all.
pub struct Measured<'m, 'a, 'e> {
    pub prepared: &'m PreparedProblem<'a, 'e>,
    pub outcome: &'m Outcome,
    /// The grade of each group of cases, by name.
    pub grades: &'m BTreeMap<String, Grade>,
    /// Where the compiler's first error is, if the program does not compile.
    pub compile_error: Option<&'m Place>,
}
