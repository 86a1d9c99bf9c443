//! Tries inputs until one fails, then shrinks it. The earliest failure wins at every step, so the
//! outcome does not depend on the number of workers.

use super::generator::Generator;
use crate::authoring::reference::Reference;
use crate::building::Program;
use crate::builtin::Builtin;
use crate::engine::Progress;
use crate::model::{CaseResult, Result, Verdict, error, text};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// The time allowed for shrinking. It needs a deadline, as every try that times out costs the whole limit.
const SHRINKING_TIME: Duration = Duration::from_secs(30);
const INPUT_LINES_SHOWN: usize = 20;
const SEEDS_PER_SMALLER_SIZE: u64 = 30;

/// When to stop searching: after a time, after a number of inputs, or at whichever comes first.
#[derive(Clone, Copy)]
pub struct StressBudget {
    pub time: Option<Duration>,
    pub count: Option<u64>,
}

/// An input on which the program fails, with the reference answer and the program's result.
pub struct Counterexample {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    pub result: CaseResult,
    /// The index in the generator's sequence, and the length, of the input that failed before shrinking.
    pub index: u64,
    pub first_length: usize,
    pub is_fully_shrunk: bool,
}

pub struct FailureSearch<'a, 'e> {
    reference: &'a Reference<'a, 'e>,
    generator: Generator<'a, 'e>,
    program: &'a Program,
}

impl<'a, 'e> FailureSearch<'a, 'e> {
    pub fn new(
        reference: &'a Reference<'a, 'e>,
        program: &'a Program,
        seed: u64,
        max_size: u32,
    ) -> Result<Self> {
        Ok(Self {
            reference,
            generator: Generator::new(reference, seed, max_size)?,
            program,
        })
    }

    /// Searches for a failing input and shrinks it. Returns the number of inputs tried, and the
    /// failure if any.
    pub fn run(
        &self,
        budget: StressBudget,
        progress: &dyn Progress,
    ) -> Result<(u64, Option<Counterexample>)> {
        let tried = AtomicU64::new(0);
        let count = budget.count.unwrap_or(u64::MAX);
        let deadline = budget.time.map(|time| Instant::now() + time);
        let attempt = |index| {
            tried.fetch_add(1, Ordering::Relaxed);
            progress.advance(1);
            let input = self.generator.input(index, self.generator.size_at(index))?;
            self.try_generated(&input)
        };
        let shrunk = match self.earliest(count, deadline, &attempt)? {
            Some((index, finding)) => Some(self.shrink(Counterexample { index, ..finding })?),
            None => None,
        };
        Ok((tried.into_inner(), shrunk))
    }

    /// Runs `attempt` in parallel, and returns the finding or error with the lowest index. Workers take
    /// indices in order and finish what they took, so no lower index is missed.
    fn earliest(
        &self,
        count: u64,
        deadline: Option<Instant>,
        attempt: &(dyn Fn(u64) -> Result<Option<Counterexample>> + Sync),
    ) -> Result<Option<(u64, Counterexample)>> {
        let next = AtomicU64::new(0);
        // A finding lowers this, which keeps the other workers from going past it.
        let end = AtomicU64::new(count);
        let work = || {
            while deadline.is_none_or(|deadline| Instant::now() < deadline) {
                let index = next.fetch_add(1, Ordering::Relaxed);
                if index >= end.load(Ordering::Relaxed) {
                    break;
                }
                if let Some(finding_or_error) = attempt(index).transpose() {
                    end.fetch_min(index, Ordering::Relaxed);
                    return Some((index, finding_or_error));
                }
            }
            None
        };
        let by_worker = self.reference.executor.pool.broadcast(|_| work());
        let found = by_worker.into_iter().flatten();
        match found.min_by_key(|(index, _)| *index) {
            Some((index, finding)) => Ok(Some((index, finding?))),
            None => Ok(None),
        }
    }

    /// Runs the program on a generated input. Such an input must be valid, so the solver refusing
    /// it is an error.
    fn try_generated(&self, input: &[u8]) -> Result<Option<Counterexample>> {
        let answer = self.reference.answer(input).flatten();
        let tried = answer.and_then(|answer| self.try_valid(input, answer));
        tried.map_err(|error| {
            error.followed_by(format_args!(
                "The generated input:\n{}",
                text::head(input, INPUT_LINES_SHOWN)
            ))
        })
    }

    fn try_valid(&self, input: &[u8], answer: Vec<u8>) -> Result<Option<Counterexample>> {
        let result = self.reference.judge(self.program, input, &answer)?;
        match result.verdict {
            Verdict::Ac => Ok(None),
            Verdict::Je => Err(error!(Course, "{}", result.message)),
            _ => Ok(Some(Counterexample {
                input: input.into(),
                answer,
                result,
                index: 0,
                first_length: input.len(),
                is_fully_shrunk: false,
            })),
        }
    }

    fn shrink(&self, first: Counterexample) -> Result<Counterexample> {
        let deadline = Instant::now() + SHRINKING_TIME;
        let index = first.index;
        let first_length = first.first_length;
        let mut best = self.shrink_by_size(first, deadline)?;
        // Skip this for the teacher's own generator, whose range may be narrower than the built-in
        // shrinker's.
        if let Some(builtin) = self.reference.builtin()
            && self.generator.is_builtin()
        {
            while let Some(smaller) = self.shrink_one_step(builtin, &best.input, deadline)? {
                best = smaller;
            }
        }
        Ok(Counterexample {
            index,
            first_length,
            is_fully_shrunk: Instant::now() < deadline,
            ..best
        })
    }

    /// The first of the built-in shrinker's candidates that is valid and still fails.
    fn shrink_one_step(
        &self,
        builtin: &Builtin,
        input: &[u8],
        deadline: Instant,
    ) -> Result<Option<Counterexample>> {
        let candidates = (builtin.shrink)(input);
        let attempt = |place: u64| {
            let candidate = candidates[place as usize].as_bytes();
            match self.reference.answer(candidate)? {
                Ok(answer) => self.try_valid(candidate, answer),
                Err(_refusal) => Ok(None),
            }
        };
        let found = self.earliest(candidates.len() as u64, Some(deadline), &attempt)?;
        Ok(found.map(|(_, finding)| finding))
    }

    /// Asks the generator for more inputs of each smaller size, from the smallest up.
    fn shrink_by_size(
        &self,
        mut best: Counterexample,
        deadline: Instant,
    ) -> Result<Counterexample> {
        let sizes = sizes_up_to(self.generator.size_at(best.index));
        let total = sizes.len() as u64 * SEEDS_PER_SMALLER_SIZE;
        let mut tried = 0;
        let mut end = total;
        while tried < end {
            let attempt = |offset: u64| {
                let place = tried + offset;
                let size = sizes[(place / SEEDS_PER_SMALLER_SIZE) as usize];
                // Counting down from the top gives indices that the search has not used.
                let input = self.generator.input(u64::MAX - place, size)?;
                if input.len() < best.input.len() {
                    self.try_generated(&input)
                } else {
                    Ok(None)
                }
            };
            let Some((offset, shorter)) = self.earliest(end - tried, Some(deadline), &attempt)?
            else {
                break;
            };
            best = shorter;
            tried += offset + 1;
            // Also try the remaining seeds of the first size that fails, in case one gives an even
            // shorter input.
            end = tried.next_multiple_of(SEEDS_PER_SMALLER_SIZE).min(total);
        }
        Ok(best)
    }
}

/// Sizes from 1 to `largest`, each about an eighth smaller than the next.
fn sizes_up_to(largest: u32) -> Vec<u32> {
    let mut sizes = vec![largest];
    let mut size = largest;
    while size > 1 {
        size -= (size / 8).max(1);
        sizes.push(size);
    }
    sizes.reverse();
    sizes
}
