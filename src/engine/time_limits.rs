//! Works out the time limit of a package that states none, by timing its solutions.

use super::executor::Executor;
use super::options::{Options, Progress};
use super::outcome::grade_all;
use super::plan::Task;
use super::prepared::PreparedProblem;
use crate::judging::Timing;
use crate::model::{Outcome, Problem, Result, TimeDerivation, Verdict, bail, text};

/// DOMjudge's limit for a problem that has none.
const FALLBACK_SECONDS: f64 = 10.0;

/// Derives a problem's time limit by running its solutions.
pub struct Timer<'t, 'e> {
    pub executor: &'t Executor<'e>,
    pub options: &'t Options,
    pub progress: &'t dyn Progress,
    /// Whether students' grades will rest on the limit.
    pub for_students: bool,
}

/// A derived time limit, with the runs that it came from.
pub struct Derived {
    pub seconds: f64,
    /// The solutions' results that still hold under that limit, so that they need not run again.
    pub outcomes: Vec<Outcome>,
    pub note: Option<String>,
}

impl Timer<'_, '_> {
    pub fn derive(&self, problem: &Problem, derivation: TimeDerivation) -> Result<Derived> {
        let timed = problem
            .solutions
            .iter()
            .filter(|solution| solution.sets_time_limit);
        let tasks: Vec<Task> = timed
            .map(|solution| Task::of_solution(solution, 0))
            .collect();
        let prepared = PreparedProblem::new(self.executor, problem, &problem.rules)?;
        let mut outcomes = grade_all(&[prepared], &tasks, self.options, self.progress);

        let seconds = self.limit_from(&outcomes, problem, derivation)?;
        let note = self.note_on_unusable(&outcomes, problem);
        outcomes.retain(|outcome| {
            outcome.verdict == Verdict::Skip
                || self
                    .slowest_case(outcome)
                    .is_none_or(|slowest| slowest <= seconds)
        });
        for case in outcomes.iter_mut().flat_map(|outcome| &mut outcome.cases) {
            let language_factor = case.time_limit_ms / 1000.0 / problem.rules.limits.seconds;
            Timing::new(language_factor * seconds).mark_limit(case);
        }
        Ok(Derived {
            seconds,
            outcomes,
            note,
        })
    }

    fn limit_from(
        &self,
        outcomes: &[Outcome],
        problem: &Problem,
        derivation: TimeDerivation,
    ) -> Result<f64> {
        // A solution that fails here may have stopped early, so its time says nothing.
        let usable = outcomes
            .iter()
            .filter(|outcome| outcome.as_expected == Some(true));
        let slowest = usable
            .filter_map(|outcome| self.slowest_case(outcome))
            .reduce(f64::max);
        if let Some(seconds) = slowest
            .map(|slowest| derivation.limit_for(slowest))
            .or(derivation.fallback)
        {
            return Ok(seconds);
        }
        let failed = outcomes.iter().find(|outcome| outcome.fails());
        if failed.is_some() && !self.for_students {
            return Ok(FALLBACK_SECONDS);
        }
        let skipped = outcomes
            .iter()
            .find(|outcome| outcome.verdict == Verdict::Skip);
        let example = match (failed, skipped) {
            (Some(failed), _) => Some(format!(" ({} gets {})", failed.author.0, failed.verdict)),
            (None, Some(skipped)) => Some(format!(
                " ({} cannot run: {})",
                skipped.author.0, skipped.message
            )),
            (None, None) => None,
        };
        bail!(
            Course,
            "{} states no time limit, and has no accepted solution that works here to derive one from{}: \
             give --time-limit",
            problem.name,
            example.unwrap_or_default()
        )
    }

    /// Returns the CPU seconds of the solution's slowest case, divided by its language's time factor.
    fn slowest_case(&self, outcome: &Outcome) -> Option<f64> {
        let language = outcome
            .language
            .as_ref()
            .and_then(|name| self.executor.languages.called(name));
        let factor = language.map_or(1.0, |language| language.time_factor);
        outcome
            .cases
            .iter()
            .map(|case| case.cpu_ms / 1000.0 / factor)
            .reduce(f64::max)
    }

    /// Returns a note that lists the solutions left out of the time limit. It is given only when grading
    /// students, as otherwise the table itself shows those solutions.
    fn note_on_unusable(&self, outcomes: &[Outcome], problem: &Problem) -> Option<String> {
        let unusable = outcomes
            .iter()
            .filter(|outcome| outcome.as_expected != Some(true));
        let names: Vec<String> = unusable
            .map(|outcome| format!("{} ({})", outcome.author.0, outcome.verdict))
            .collect();
        if names.is_empty() || !self.for_students {
            return None;
        }
        Some(format!(
            "{}: the time limit leaves out solutions that do not run or pass here: {}",
            problem.name,
            text::some_of(&names, 5)
        ))
    }
}
