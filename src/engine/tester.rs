//! Builds a program for a problem's unit tests, and gives it a fair try at them.

use super::executor::Executor;
use crate::building::{Built, Recipe, Shortcuts};
use crate::frameworks::{InstalledFramework, TestProgram};
use crate::judging::{Concurrency, TestResults, Trial, Wanted, run_tests};
use crate::model::{Case, Rejection, Result, Rules, TestSuite, Verdict, bail};
use std::sync::Arc;

const LISTING_SECONDS: f64 = 30.0;

pub struct Tester<'a, 'e> {
    executor: &'a Executor<'e>,
    rules: &'a Rules,
    suite: &'a TestSuite,
    recipe: Recipe,
    pub installed: Arc<InstalledFramework>,
}

impl<'a, 'e> Tester<'a, 'e> {
    pub fn new(executor: &'a Executor<'e>, rules: &'a Rules, recipe: &Recipe) -> Result<Self> {
        let Some(suite) = &rules.tests else {
            bail!(Course, "the problem has no tests")
        };
        let installed =
            executor.framework(&recipe.language, &suite.frameworks(), &suite.classpath)?;
        Ok(Self {
            executor,
            rules,
            suite,
            recipe: recipe.for_tests(suite),
            installed,
        })
    }

    /// Runs the tests among these cases, or every test if there is none.
    pub fn run(&self, cases: &[Case]) -> Result<std::result::Result<TestResults, Rejection>> {
        let Self {
            executor, rules, ..
        } = self;
        let program = match executor.build(&self.recipe, &rules.limits, Shortcuts::default())? {
            Built::Program(program) => *program,
            Built::Rejected(rejection) => return Ok(Err(self.without_quotes(rejection))),
        };
        let mut tested = TestProgram::new(program, &self.recipe, self.suite, &self.installed);
        let linked = executor.with_worker(Concurrency::Shared, |worker| {
            tested.link(&executor.builder, &mut worker.runner, &rules.limits)
        });
        if let Some(rejection) = linked? {
            return Ok(Err(rejection));
        }
        let mut wanted = Vec::new();
        for case in cases {
            let seconds = case.options.seconds.unwrap_or(rules.limits.seconds);
            wanted.extend(
                case.options
                    .test
                    .as_deref()
                    .map(|id| Wanted { id, seconds }),
            );
        }
        // A test's own limit is not known until it has been listed.
        let seconds = rules.limits.seconds.max(LISTING_SECONDS);
        let trial = Trial {
            tested: &tested,
            rules,
            wanted: &wanted,
            seconds,
        };
        let try_once = |concurrency| {
            executor.with_worker(concurrency, |worker| run_tests(&trial, &mut worker.runner))
        };
        if let Ok(found) = try_once(Concurrency::Shared)
            && !found.doubtful
        {
            return Ok(Ok(found));
        }
        let mut found = try_once(Concurrency::Alone)?;
        for result in found.results.values_mut() {
            result.rerun = result.verdict == Verdict::Tle;
        }
        Ok(Ok(found))
    }

    /// A compiler quotes the lines that it rejects, and they may be those of a hidden test.
    fn without_quotes(&self, mut rejection: Rejection) -> Rejection {
        if self.suite.commands.is_some() && !self.suite.hidden.is_empty() {
            let is_error = |line: &&str| line.contains("error") && !line.contains(" | ");
            rejection.message = rejection
                .message
                .lines()
                .filter(is_error)
                .collect::<Vec<_>>()
                .join("\n");
        }
        rejection
    }
}
