//! Decides which of a program's tries at one case counts. The first does, unless the program repeatedly
//! passes under other [`Conditions`] and repeatedly fails under the first ones.

use crate::judging::{AttemptResult, Concurrency, Feeding};
use crate::model::{Blame, CaseResult, Clock, Try, TryReason, Verdict};

/// How often both the failure and the pass must come again. A program that passes by chance then gains
/// less than one case in a hundred, whatever its odds.
const CONFIRMING_ROUNDS: usize = 3;

/// How a try is run: all that the judge may change between two tries.
#[derive(Clone, Copy)]
pub struct Conditions {
    pub feeding: Feeding,
    pub may_start_warm: bool,
}

/// Runs the program once.
pub type Start<'s> = &'s mut dyn FnMut(Conditions, Concurrency) -> AttemptResult;

/// A result, with the conditions that gave it.
#[derive(Clone)]
pub struct Tried {
    pub result: CaseResult,
    pub conditions: Conditions,
    was_warm: bool,
}

pub struct Judged {
    pub result: CaseResult,
    /// Whether a later run would give the same verdict, so that the result may be cached.
    pub lasting: bool,
}

/// The tries at one case.
pub struct Tries<'s> {
    start: Start<'s>,
    list: Vec<Try>,
    lasting: bool,
}

impl Tried {
    fn passed(&self) -> bool {
        self.result.verdict == Verdict::Ac
    }

    fn is_the_machines_fault(&self) -> bool {
        self.result.blame == Some(Blame::Machine)
    }
}

impl<'s> Tries<'s> {
    pub fn new(start: Start<'s>) -> Self {
        Self {
            start,
            list: Vec::new(),
            lasting: true,
        }
    }

    /// Makes the tries, and returns the one that counts. `fallbacks` gives the other fair ways to feed the
    /// program its input.
    pub fn decide(
        &mut self,
        feeding: Feeding,
        fallbacks: impl FnOnce() -> Vec<(Feeding, TryReason)>,
    ) -> Tried {
        let usual = Conditions {
            feeding,
            may_start_warm: true,
        };
        let first = self.fairly(usual, TryReason::First);
        let counted = self.cold_after_a_crash(first.clone());
        if counted.passed() && !matches!(first.result.verdict, Verdict::Ac | Verdict::Je) {
            return self.pass_if_confirmed(first, counted);
        }
        if matches!(counted.result.verdict, Verdict::Ac | Verdict::Je) {
            return counted;
        }
        for (feeding, reason) in fallbacks() {
            let other = self.fairly(
                Conditions {
                    feeding,
                    ..counted.conditions
                },
                reason,
            );
            let mut other = self.cold_after_a_crash(other);
            if other.passed() {
                other.result.message = reason.remark().into();
                return self.pass_if_confirmed(counted, other);
            }
            if other.is_the_machines_fault() {
                return other;
            }
        }
        counted
    }

    /// Makes a try, and a second one alone if the machine may have decided the first.
    pub fn fairly(&mut self, conditions: Conditions, reason: TryReason) -> Tried {
        let mut attempt = self.once(conditions, Concurrency::Shared, reason);
        if attempt.doubtful {
            let cold = Conditions {
                may_start_warm: false,
                ..conditions
            };
            attempt = self.once(cold, Concurrency::Alone, TryReason::Alone);
            attempt.result.rerun = true;
        }
        self.lasting &= !attempt.doubtful && is_lasting(&attempt.result);
        Tried {
            result: attempt.result,
            conditions,
            was_warm: attempt.was_warm,
        }
    }

    fn once(
        &mut self,
        conditions: Conditions,
        concurrency: Concurrency,
        reason: TryReason,
    ) -> AttemptResult {
        let attempt = (self.start)(conditions, concurrency);
        self.list.push(Try {
            reason,
            verdict: attempt.result.verdict,
        });
        attempt
    }

    /// Repeats a try with a cold start if it crashed in a warm start, which may itself be the cause.
    fn cold_after_a_crash(&mut self, tried: Tried) -> Tried {
        if !tried.was_warm || !matches!(tried.result.verdict, Verdict::Re | Verdict::Je) {
            return tried;
        }
        let cold = Conditions {
            may_start_warm: false,
            ..tried.conditions
        };
        self.fairly(cold, TryReason::ColdStart)
    }

    /// Repeats both tries, and returns the pass only if both come out the same each time. That shows that
    /// the conditions make the difference, and not chance.
    fn pass_if_confirmed(&mut self, mut failure: Tried, pass: Tried) -> Tried {
        for earlier in [&pass, &failure].repeat(CONFIRMING_ROUNDS) {
            let again = self.fairly(earlier.conditions, TryReason::Repeat);
            if again.is_the_machines_fault() {
                return again;
            }
            if again.passed() != earlier.passed() {
                failure.result.varies = true;
                return failure;
            }
        }
        pass
    }

    /// The result that counts, with the list of tries in it.
    pub fn conclude(self, mut result: CaseResult) -> Judged {
        if self.list.len() > 1 {
            result.tries = self.list;
        }
        Judged {
            result,
            lasting: self.lasting,
        }
    }
}

/// Whether the result may be cached. A JE may not, nor a timeout that the machine's load may have caused.
pub fn is_lasting(result: &CaseResult) -> bool {
    let depends_on_load =
        result.verdict == Verdict::Tle && (result.rerun || result.clock == Some(Clock::Wall));
    result.verdict != Verdict::Je && !depends_on_load
}

/// Adds a later try to a result's list.
pub fn add_try(result: &mut CaseResult, reason: TryReason, verdict: Verdict) {
    if result.tries.is_empty() {
        result.tries.push(Try {
            reason: TryReason::First,
            verdict: result.verdict,
        });
    }
    result.tries.push(Try { reason, verdict });
}
