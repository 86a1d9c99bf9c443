//! Gives one program a fair try at one case, and says whether the result may be stored. It sees the
//! problem's rules and nothing else of it.

use super::executor::Executor;
use crate::building::Program;
use crate::judging::{Attempt, AttemptResult, Concurrency, Feeding, Way, Worker, way_for};
use crate::model::{Blame, Case, CaseResult, Clock, Hint, Result, Rules, Verdict, error};

pub struct CaseJudge<'a, 'e> {
    executor: &'a Executor<'e>,
    rules: &'a Rules,
    way: &'static dyn Way,
    tools: Vec<Program>,
}

pub struct Judged {
    pub result: CaseResult,
    /// Whether another day would give the same verdict, so that it may be cached.
    pub lasting: bool,
}

/// What is done with the program in one try.
type RunOnce<'w> = &'w mut dyn FnMut(&mut Attempt, &mut Worker) -> Result<CaseResult>;

impl<'a, 'e> CaseJudge<'a, 'e> {
    /// Builds the tools that the problem's way of judging needs.
    pub fn new(executor: &'a Executor<'e>, rules: &'a Rules) -> Result<Self> {
        let way = way_for(rules);
        let tools = way
            .tools(rules)
            .iter()
            .map(|tool| executor.build_tool(tool, rules))
            .collect::<Result<_>>()?;
        Ok(Self {
            executor,
            rules,
            way,
            tools,
        })
    }

    pub fn judge(&self, program: &Program, case: &Case) -> Judged {
        let (judged, feeding) = self.first_to_pass(program, case);
        let ran_to_its_end = matches!(
            judged.result.verdict,
            Verdict::Ac | Verdict::Wa | Verdict::Re
        );
        match &program.with_memory_check {
            Some(checked) if ran_to_its_end => {
                with_memory_check(judged, self.fed(checked, case, feeding))
            }
            _ => judged,
        }
    }

    /// One try, for what it shows and never for a verdict.
    pub fn probe_run(&self, program: &Program, case: &Case) -> CaseResult {
        self.try_once(
            program,
            case,
            Concurrency::Shared,
            &mut |attempt, worker| self.way.judge(attempt, worker),
        )
        .result
    }

    fn fed(&self, program: &Program, case: &Case, feeding: Feeding) -> Judged {
        self.fairly(program, case, &mut |attempt, worker| {
            attempt.feeding = feeding;
            self.way.judge(attempt, worker)
        })
    }

    /// Tries each fair way to feed the program. If none passes, the usual one counts.
    fn first_to_pass(&self, program: &Program, case: &Case) -> (Judged, Feeding) {
        let usual = Feeding::usual(self.rules, case);
        let mut judged = self.fed(program, case, usual);
        if matches!(judged.result.verdict, Verdict::Ac | Verdict::Je) || !self.way.feeds_the_input()
        {
            return (judged, usual);
        }
        for (feeding, remark) in Feeding::fallbacks(self.rules, case, program) {
            let mut other = self.fed(program, case, feeding);
            if other.result.verdict == Verdict::Ac {
                other.result.message = remark.into();
                return (other, feeding);
            }
            if other.result.blame == Some(Blame::Machine) {
                return (other, feeding);
            }
            judged.lasting &= other.lasting;
        }
        (judged, usual)
    }

    /// What belongs in the case's answer file if this program is right, or else how it failed.
    pub fn answer_of(
        &self,
        program: &Program,
        case: &Case,
    ) -> std::result::Result<Vec<u8>, Box<CaseResult>> {
        let mut printed = Vec::new();
        let judged = if self.way.answer_is_printed() {
            self.fairly(program, case, &mut |attempt, worker| {
                attempt.run_unchecked(&mut worker.runner, &mut printed)
            })
        } else {
            // The answer stays empty, and the program only shows that the input can be solved.
            self.judge(program, case)
        };
        if judged.result.verdict == Verdict::Ac {
            Ok(printed)
        } else {
            Err(Box::new(judged.result))
        }
    }

    /// Makes a try, and a second one alone if the machine may have decided the first.
    fn fairly(&self, program: &Program, case: &Case, work: RunOnce) -> Judged {
        let first = self.try_once(program, case, Concurrency::Shared, work);
        let was_doubtful = first.doubtful;
        let AttemptResult {
            mut result,
            doubtful,
            ..
        } = if was_doubtful {
            self.try_once(program, case, Concurrency::Alone, work)
        } else {
            first
        };
        result.rerun = was_doubtful;
        let lasting = !doubtful && is_lasting(&result);
        Judged { result, lasting }
    }

    fn try_once(
        &self,
        program: &Program,
        case: &Case,
        concurrency: Concurrency,
        work: RunOnce,
    ) -> AttemptResult {
        // No crash is held against a program until it has happened in a cold start too.
        let first = self.start(
            program,
            case,
            concurrency,
            concurrency == Concurrency::Shared,
            work,
        );
        if first.was_warm && matches!(first.result.verdict, Verdict::Re | Verdict::Je) {
            return self.start(program, case, concurrency, false, work);
        }
        first
    }

    fn start(
        &self,
        program: &Program,
        case: &Case,
        concurrency: Concurrency,
        is_warm: bool,
        work: RunOnce,
    ) -> AttemptResult {
        let mut attempt = Attempt::new(self.rules, &self.tools, program, case, concurrency);
        attempt.is_warm = is_warm;
        let mut judged = self.executor.with_worker(concurrency, |worker| {
            let judged = work(&mut attempt, worker);
            attempt.rule_out_the_machine(judged, &worker.runner)
        });
        let crashed = judged
            .as_ref()
            .is_ok_and(|result| result.verdict == Verdict::Re);
        // A runtime that cannot start here crashes every program, which is no student's fault.
        if crashed && let Err(fault) = self.executor.builder.prove(program.language()) {
            judged = Err(fault);
        }
        attempt.conclude(judged)
    }
}

/// The plain run gives the time, the memory and the output. The run under sanitizers only adds faults.
fn with_memory_check(mut plain: Judged, checked: Judged) -> Judged {
    let found = checked.result;
    let has_passed = plain.result.verdict == Verdict::Ac;
    plain.lasting &= checked.lasting;
    if found.hint.is_some_and(Hint::is_from_a_sanitizer) {
        let result = &mut plain.result;
        result.verdict = found.verdict;
        (result.credit, result.output_digest, result.close) = (None, None, false);
        result.take_explanation(found);
    } else if has_passed && found.verdict == Verdict::Je {
        plain.result = found;
    } else if has_passed && matches!(found.verdict, Verdict::Tle | Verdict::Mle | Verdict::Ole) {
        let error = error!(
            Submission,
            "it passes, but its memory could not be checked: under the sanitizers it {}",
            found.message
        );
        plain.result = CaseResult::judge_error(&error);
        plain.lasting = false;
    }
    plain
}

/// Load may decide a timeout, and a module that is missing today may be installed by tomorrow.
pub(super) fn is_lasting(result: &CaseResult) -> bool {
    let depends_on_load =
        result.verdict == Verdict::Tle && (result.rerun || result.clock == Some(Clock::Wall));
    let stderr = result
        .evidence
        .as_ref()
        .map_or("", |evidence| &evidence.stderr);
    let says = |sign: &&str| stderr.contains(sign) || result.message.contains(sign);
    let lacks_module = ["No module named", "Cannot find module"].iter().any(says);
    result.verdict != Verdict::Je && !depends_on_load && !lacks_module
}
