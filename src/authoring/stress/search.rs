//! Tries inputs until one fails, then shrinks it. The earliest failure wins at every step, so the
//! outcome does not depend on the number of workers.

use super::generator::Generator;
use crate::authoring::reference::Reference;
use crate::engine::Progress;
use crate::languages::Program;
use crate::model::{CaseResult, Result, Verdict, error, text};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// Every try of a program that times out costs the whole limit.
const SHRINKING_TIME: Duration = Duration::from_secs(30);
const SEEDS_PER_SMALLER_SIZE: u64 = 30;

#[derive(Clone, Copy)]
pub struct Budget {
    pub time: Option<Duration>,
    pub count: Option<u64>,
}

pub struct Finding {
    pub input: Vec<u8>,
    pub answer: Vec<u8>,
    pub result: CaseResult,
    /// The place in the sequence, and the length, of the input that failed first.
    pub index: u64,
    pub first_length: usize,
    pub is_fully_shrunk: bool,
}

pub struct Search<'a, 'e> {
    reference: &'a Reference<'a, 'e>,
    generator: Generator<'a, 'e>,
    program: &'a Program,
}

impl<'a, 'e> Search<'a, 'e> {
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

    /// Also returns the number of inputs that were tried.
    pub fn run(&self, budget: Budget, progress: &dyn Progress) -> Result<(u64, Option<Finding>)> {
        let tried = AtomicU64::new(0);
        let found = self.earliest(
            budget.count.unwrap_or(u64::MAX),
            budget.time.map(|time| Instant::now() + time),
            &|index| {
                tried.fetch_add(1, Ordering::Relaxed);
                progress.advance(1);
                self.try_generated(&self.generator.input(index, self.generator.size_at(index))?)
            },
        )?;
        let shrunk = found
            .map(|(index, finding)| self.shrink(Finding { index, ..finding }))
            .transpose()?;
        Ok((tried.into_inner(), shrunk))
    }

    /// The lowest index that gives a finding or an error. Workers take indices in order and finish
    /// what they took, so none below it is left out.
    fn earliest(
        &self,
        count: u64,
        deadline: Option<Instant>,
        attempt: &(dyn Fn(u64) -> Result<Option<Finding>> + Sync),
    ) -> Result<Option<(u64, Finding)>> {
        let (next, end) = (AtomicU64::new(0), AtomicU64::new(count));
        let take = || {
            deadline
                .is_none_or(|deadline| Instant::now() < deadline)
                .then(|| next.fetch_add(1, Ordering::Relaxed))
        };
        let found = self.reference.executor.pool.broadcast(|_| {
            let mut indices =
                std::iter::from_fn(take).take_while(|&index| index < end.load(Ordering::Relaxed));
            let found = indices.find_map(|index| Some((index, attempt(index).transpose()?)));
            found.inspect(|(index, _)| _ = end.fetch_min(*index, Ordering::Relaxed))
        });
        found
            .into_iter()
            .flatten()
            .min_by_key(|(index, _)| *index)
            .map(|(index, finding)| Ok((index, finding?)))
            .transpose()
    }

    /// What a generator prints must be valid.
    fn try_generated(&self, input: &[u8]) -> Result<Option<Finding>> {
        let tried = self
            .reference
            .answer(input)
            .flatten()
            .and_then(|answer| self.try_valid(input, answer));
        tried.map_err(|error| {
            error.followed_by(format_args!(
                "The generated input:\n{}",
                text::head(input, 20)
            ))
        })
    }

    fn try_valid(&self, input: &[u8], answer: Vec<u8>) -> Result<Option<Finding>> {
        let result = self.reference.judge(self.program, input, &answer)?;
        match result.verdict {
            Verdict::Ac => Ok(None),
            Verdict::Je => Err(error!(Course, "{}", result.message)),
            _ => Ok(Some(Finding {
                input: input.into(),
                answer,
                result,
                index: 0,
                first_length: input.len(),
                is_fully_shrunk: false,
            })),
        }
    }

    fn shrink(&self, mut best: Finding) -> Result<Finding> {
        let deadline = Instant::now() + SHRINKING_TIME;
        let (index, first_length) = (best.index, best.first_length);
        best = self.shrink_by_size(best, deadline)?;
        // A generator of the teacher's may keep to a narrower range than the built-in shrinker does.
        while let Some(builtin) = self
            .reference
            .builtin()
            .filter(|_| self.generator.is_builtin())
        {
            let candidates = (builtin.shrink)(&best.input);
            let attempt = |place: u64| {
                let input = candidates[place as usize].as_bytes();
                self.reference
                    .answer(input)?
                    .map_or(Ok(None), |answer| self.try_valid(input, answer))
            };
            let Some((_, smaller)) =
                self.earliest(candidates.len() as u64, Some(deadline), &attempt)?
            else {
                break;
            };
            best = smaller;
        }
        Ok(Finding {
            index,
            first_length,
            is_fully_shrunk: Instant::now() < deadline,
            ..best
        })
    }

    /// Asks the generator for more inputs of each smaller size, from the smallest up.
    fn shrink_by_size(&self, mut best: Finding, deadline: Instant) -> Result<Finding> {
        let smaller = |&size: &u32| (size > 1).then(|| size - (size / 8).max(1));
        let mut sizes: Vec<u32> =
            std::iter::successors(Some(self.generator.size_at(best.index)), smaller).collect();
        sizes.reverse();
        let mut tried = 0;
        let total = sizes.len() as u64 * SEEDS_PER_SMALLER_SIZE;
        let mut end = total;
        // The rest of the first size that fails is tried too, for a shorter input still.
        while tried < end {
            let attempt = |offset: u64| {
                let place = tried + offset;
                let input = self.generator.input(
                    u64::MAX - place,
                    sizes[(place / SEEDS_PER_SMALLER_SIZE) as usize],
                )?;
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
            (best, tried) = (shorter, tried + offset + 1);
            end = tried.next_multiple_of(SEEDS_PER_SMALLER_SIZE).min(total);
        }
        Ok(best)
    }
}
