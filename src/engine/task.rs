//! Gets one program's result on every case of a problem: it reuses what is known and runs the rest.

use super::cache::ResultLog;
use super::case::{CaseJudge, is_lasting};
use super::options::{Options, Progress};
use super::plan::{Role, Task};
use super::prepared::{Origin, PreparedProblem, Unjudged};
use super::skips::{SkipPolicy, SkipRules};
use super::{diagnosis, large_arrays};
use crate::building::{Program, Shortcuts};
use crate::model::{CaseResult, Rejection, Verdict};
use rayon::prelude::*;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct TaskRun<'r, 'a, 'e> {
    prepared: &'r PreparedProblem<'a, 'e>,
    role: Role<'r>,
    skips: SkipRules,
    diagnoses: bool,
    /// Each case's result, once it is known. Cases that are alike share the first one's slot.
    known: Vec<OnceLock<CaseResult>>,
    progress: &'r dyn Progress,
    cases_reported: AtomicUsize,
}

impl<'r, 'a, 'e> TaskRun<'r, 'a, 'e> {
    pub fn new(
        prepared: &'r PreparedProblem<'a, 'e>,
        task: &Task<'r>,
        options: &Options,
        progress: &'r dyn Progress,
    ) -> Self {
        let policy = match task.role {
            Role::Solution(solution) => SkipPolicy {
                after_any_failure: false,
                after_timeouts: !solution.expectation.needs_every_case(),
            },
            Role::Student(_) | Role::Reference => SkipPolicy {
                after_any_failure: options.fail_fast,
                after_timeouts: true,
            },
        };
        Self {
            prepared,
            role: task.role,
            diagnoses: matches!(task.role, Role::Student(_)) && !options.fail_fast,
            skips: SkipRules::new(prepared.problem, policy),
            known: prepared
                .problem
                .cases
                .iter()
                .map(|_| OnceLock::new())
                .collect(),
            progress,
            cases_reported: AtomicUsize::new(0),
        }
    }

    /// The result of every case, in order. The program is built only if some case has to run.
    pub fn results(
        &self,
        origin: &Origin,
        shortcuts: Shortcuts,
    ) -> Result<Vec<CaseResult>, Unjudged> {
        let log = self.prepared.result_log(origin)?;
        let mut results = self.measure(origin, shortcuts, log.as_ref())?;
        if let Some(recipe) = origin.recipe().filter(|_| self.diagnoses) {
            diagnosis::examine(self.prepared, recipe, &mut results, log.as_ref());
        }
        Ok(results)
    }

    fn measure(
        &self,
        origin: &Origin,
        shortcuts: Shortcuts,
        log: Option<&ResultLog>,
    ) -> Result<Vec<CaseResult>, Unjudged> {
        let prepared = self.prepared;
        if let Some(log) = log {
            self.recall(log);
        }
        if let Some(all_cached) = self.results_in_order(&|index| self.slot(index).get()) {
            return Ok(all_cached);
        }

        prepared
            .executor
            .warm_up(prepared.problem.cases.len(), prepared.rules);
        let tests_rejection = self.run_tests(origin, log)?;
        let has_plain_cases = prepared
            .problem
            .cases
            .iter()
            .any(|case| case.options.test.is_none());
        if let Some(rejection) = tests_rejection.clone().filter(|_| !has_plain_cases) {
            return Err(Unjudged::Rejected(rejection));
        }
        if let Some(all_known) = self.results_in_order(&|index| self.slot(index).get()) {
            return Ok(all_known);
        }
        let program = match prepared.program(origin, self.role, shortcuts) {
            Err(Unjudged::Rejected(rejection)) => {
                // Code that the tests can call may still lack a main function.
                let tests_have_run = prepared.rules.tests.is_some() && tests_rejection.is_none();
                let for_each_case = origin
                    .recipe()
                    .and_then(|recipe| large_arrays::in_place_of(&rejection, recipe, prepared));
                let for_each_case = for_each_case
                    .or(tests_have_run.then(|| CaseResult::new(Verdict::Ce, &rejection.message)));
                self.fill(&for_each_case.ok_or(Unjudged::Rejected(rejection))?, |_| {
                    true
                });
                return Ok(self
                    .results_in_order(&|index| self.slot(index).get())
                    .unwrap_or_default());
            }
            built => built?,
        };
        let judge = prepared.judge()?;
        let result_of = |index| {
            self.slot(index)
                .get_or_init(|| self.run_case(index, &program, judge, log))
        };
        self.run_in_parallel(&result_of);
        Ok(self
            .results_in_order(&|index| Some(result_of(index)))
            .unwrap_or_default())
    }

    /// Counts the cases that never had their turn as done.
    pub fn finish(self) {
        let cases = self.prepared.problem.cases.len();
        self.progress
            .advance(cases.saturating_sub(self.cases_reported.into_inner()));
    }

    fn slot(&self, case: usize) -> &OnceLock<CaseResult> {
        &self.known[self.prepared.originals[case]]
    }

    fn is_test(&self, case: usize) -> bool {
        self.prepared.problem.cases[case].options.test.is_some()
    }

    /// Unit tests share a process, so their results are reused all together or not at all.
    fn recall(&self, log: &ResultLog) {
        let stored: Vec<_> = self
            .prepared
            .case_keys
            .iter()
            .map(|key| log.get(&key.digest))
            .collect();
        let lacks_a_test =
            (0..stored.len()).any(|index| self.is_test(index) && stored[index].is_none());
        for (index, result) in stored.into_iter().enumerate() {
            if let Some(result) = result.filter(|_| !(lacks_a_test && self.is_test(index))) {
                _ = self.known[index].set(result);
            }
        }
    }

    /// Gives this result to those of the cases without a result that pass the filter.
    fn fill(&self, result: &CaseResult, filter: impl Fn(usize) -> bool) {
        for index in (0..self.known.len()).filter(|&index| filter(index)) {
            _ = self.known[index].set(result.clone());
        }
    }

    /// Gives each unit test its result. Returns why the tests cannot be built with the program.
    fn run_tests(
        &self,
        origin: &Origin,
        log: Option<&ResultLog>,
    ) -> Result<Option<Rejection>, Unjudged> {
        let cases = &self.prepared.problem.cases;
        if (0..cases.len()).all(|index| !self.is_test(index) || self.known[index].get().is_some()) {
            return Ok(None);
        }
        let run = match self.prepared.tester(origin)? {
            Some(tester) => tester.run(cases)?,
            None => Err(Rejection::lasting(
                "the tests cannot call a program in this language",
            )),
        };
        let mut tested = match run {
            Ok(tested) => tested,
            Err(rejection) => {
                self.fill(&CaseResult::new(Verdict::Ce, &rejection.message), |index| {
                    self.is_test(index)
                });
                return Ok(Some(rejection));
            }
        };
        for (index, case) in cases.iter().enumerate() {
            let Some(mut result) = case
                .options
                .test
                .as_ref()
                .and_then(|id| tested.found.results.remove(id))
            else {
                continue;
            };
            result.rerun = tested.was_run_again && result.verdict == Verdict::Tle;
            if let Some(log) = log.filter(|_| is_lasting(&result)) {
                log.keep(&self.prepared.case_keys[index].digest, &result);
            }
            _ = self.known[index].set(result);
        }
        Ok(None)
    }

    fn run_case(
        &self,
        index: usize,
        program: &Program,
        judge: &CaseJudge,
        log: Option<&ResultLog>,
    ) -> CaseResult {
        let case = &self.prepared.problem.cases[index];
        let mut judged = judge.judge(program, case);
        large_arrays::explain(&mut judged.result, program);
        if let Some(log) = log {
            let key = &self.prepared.case_keys[index];
            if judged.lasting && key.still_describes(case) {
                log.keep(&key.digest, &judged.result);
            }
        }
        judged.result
    }

    /// Every idle worker may join in. They take cases in order, so a timeout spares the later ones.
    fn run_in_parallel<'s>(&'s self, result_of: &(dyn Fn(usize) -> &'s CaseResult + Sync)) {
        let case_count = self.known.len();
        let next = AtomicUsize::new(0);
        let tracker = self.skips.track();
        let take_cases = |_| {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                if index >= case_count {
                    break;
                }
                let verdict = match tracker.reason_to_skip(index) {
                    Some(_) => Verdict::Skip,
                    None => result_of(index).verdict,
                };
                tracker.record(index, verdict);
                self.cases_reported.fetch_add(1, Ordering::Relaxed);
                self.progress.advance(1);
            }
        };
        let workers = self
            .prepared
            .executor
            .pool
            .current_num_threads()
            .min(case_count);
        (0..workers)
            .into_par_iter()
            .with_max_len(1)
            .for_each(take_cases);
    }

    /// Goes through the cases in order, so that what counts as skipped does not depend on which runs
    /// finished first. It gives up at a case that is needed and has no result.
    fn results_in_order<'s>(
        &'s self,
        result_of: &dyn Fn(usize) -> Option<&'s CaseResult>,
    ) -> Option<Vec<CaseResult>> {
        let tracker = self.skips.track();
        let mut results = Vec::with_capacity(self.known.len());
        for (index, case) in self.prepared.problem.cases.iter().enumerate() {
            let mut result = match tracker.reason_to_skip(index) {
                Some(reason) => CaseResult::new(Verdict::Skip, reason),
                None => result_of(index)?.clone(),
            };
            tracker.record(index, result.verdict);
            result.name = case.name.clone();
            result.hidden = case.hidden;
            result.test = case.options.test.is_some();
            result.title = case.title.clone();
            let is_the_programs_fault =
                result.verdict.is_failure() && result.verdict != Verdict::Je;
            result.advice = case.advice.clone().filter(|_| is_the_programs_fault);
            results.push(result);
        }
        Some(results)
    }
}
