//! Learns a problem's unit tests from its solver, which must pass them all, before anything is graded.

use super::executor::Executor;
use super::keys::digest;
use super::tester::Tester;
use crate::building::Recipe;
use crate::course::AwaitedTests;
use crate::files::listing::code_of;
use crate::judging::TestResults;
use crate::languages::Unbuildable;
use crate::model::{
    Case, CaseResult, Context, Error, ListedTest, MOST_TESTS, Problem, Result, Rules, Solver,
    Verdict, bail, text,
};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashSet;

/// Adds a case for each unit test to every problem whose tests are still to be listed.
pub fn add_all_tests(
    executor: &Executor,
    problems: &mut [Problem],
    awaited: &[AwaitedTests],
) -> Result<Vec<String>> {
    let complete = |problem: &mut Problem| match awaited
        .iter()
        .find(|awaited| awaited.problem == problem.name)
    {
        Some(awaited) => add_tests(executor, problem, awaited),
        None => Ok(Vec::new()),
    };
    let notes: Vec<_> = executor
        .pool
        .install(|| problems.par_iter_mut().map(complete).collect());
    Error::all(notes.iter().filter_map(|notes| notes.clone().err()))?;
    Ok(notes.into_iter().flatten().flatten().collect())
}

/// Adds a case for each of one problem's unit tests. Returns notes for the teacher.
fn add_tests(
    executor: &Executor,
    problem: &mut Problem,
    awaited: &AwaitedTests,
) -> Result<Vec<String>> {
    let name = problem.name.clone();
    if let (Some(suite), false) = (&problem.rules.tests, problem.listed_tests.is_empty()) {
        // With no solver to run, a missing framework would otherwise show only as a JE.
        if let Some(language) = executor.languages.of_file(&suite.subject) {
            executor.framework(language, &suite.frameworks(), &suite.classpath)?;
        }
        awaited.add_to(problem, &problem.listed_tests.clone())?;
        return Ok(Vec::new());
    }
    let solver = ReferenceRun {
        executor,
        recipe: recipe_of(executor, problem).context(&name)?,
    };
    let (listed, skipped) = solver.list(&problem.rules).context(&name)?;
    awaited.add_to(problem, &listed)?;
    let mut notes = Vec::new();
    if !skipped.is_empty() {
        notes.push(format!(
            "{name}: the solver skips {}, so nobody is graded on {}",
            text::counted(skipped.len(), "test"),
            if skipped.len() == 1 { "it" } else { "them" }
        ));
    }
    // Tests that build on each other must keep their order, whichever of them are hidden.
    let run_hidden_last = |problem: &mut Problem, is_last: bool| {
        if let Some(suite) = &mut problem.rules.tests {
            suite.hidden_run_last = is_last;
        }
        solver.confirm(&problem.rules, &problem.cases)
    };
    let has_hidden = problem
        .rules
        .tests
        .as_ref()
        .is_some_and(|suite| !suite.hidden.is_empty());
    // Gradescope runs hidden tests in their turn, and a visible one may depend on that.
    let keeps_its_order = listed
        .iter()
        .any(|test| test.decorators.hidden || test.decorators.error_message.is_some());
    if !has_hidden || keeps_its_order || run_hidden_last(problem, true).is_err() {
        run_hidden_last(problem, false).context(&name)?;
    }
    Ok(notes)
}

fn recipe_of(executor: &Executor, problem: &Problem) -> Result<Recipe> {
    let Some(Solver::Source(source)) = &problem.solver else {
        bail!(Course, "`tests` needs a `solver`")
    };
    let mut code = code_of(source)?;
    code.is_reference = true;
    match Recipe::new(&code, &problem.rules, &problem.name, executor.languages) {
        Ok(recipe) => Ok(recipe),
        Err(Unbuildable::NoLanguage(error)) => Err(error),
        Err(Unbuildable::Rejected(rejection)) => {
            bail!(Course, "the solver cannot be built: {}", rejection.message)
        }
    }
}

struct ReferenceRun<'a, 'e> {
    executor: &'a Executor<'e>,
    recipe: Recipe,
}

impl ReferenceRun<'_, '_> {
    /// The tests that the solver passes, and the ids of those that it skips.
    fn list(&self, rules: &Rules) -> Result<(Vec<ListedTest>, Vec<String>)> {
        self.remembered(rules, &[], |mut found| {
            if found.listed.len() > MOST_TESTS {
                bail!(Course, "it has more than {MOST_TESTS} tests, which is the most that a problem can have; split it");
            }
            let mut seen: HashSet<String> = found.skipped.iter().cloned().collect();
            found.listed.retain(|test| seen.insert(test.id.clone()));
            if let Some(obstacle) = found.obstacles.first() {
                bail!(
                    Course,
                    "the tests do not run with the solver: {}",
                    in_words(obstacle)
                );
            }
            for test in &found.listed {
                must_pass(&test.name, found.results.get(&test.id))?;
            }
            if found.listed.is_empty() {
                bail!(
                    Course,
                    "the solver ran no test, so there is nothing to grade by"
                );
            }
            Ok((found.listed, found.skipped))
        })
    }

    /// Checks that the solver passes when run like a student's program: within the limits, and with the
    /// tests asked for by id.
    fn confirm(&self, rules: &Rules, cases: &[Case]) -> Result<()> {
        self.remembered(rules, cases, |found| {
            for case in cases {
                if let Some(id) = &case.options.test {
                    let passed = must_pass(&case.name, found.results.get(id));
                    passed.context(
                        "on a second run, within the limits and with the same names for the tests",
                    )?;
                }
            }
            Ok(())
        })?;
        self.confirm_one_alone(rules, cases)
    }

    /// Checks that `test_one` works with the solver. If it found no test, a student would lose every test
    /// after a crash.
    fn confirm_one_alone(&self, rules: &Rules, cases: &[Case]) -> Result<()> {
        let mut rules = rules.clone();
        let commands = rules
            .tests
            .as_mut()
            .and_then(|suite| suite.commands.as_mut());
        let Some(commands) =
            commands.filter(|commands| commands.one.is_some() && commands.all != ":")
        else {
            return Ok(());
        };
        commands.all = ":".into();
        self.confirm(&rules, cases).context("with `test_one`")
    }

    /// Runs the tests on the solver and passes the results to `conclude`. Only a success is cached.
    fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        rules: &Rules,
        cases: &[Case],
        conclude: impl FnOnce(TestResults) -> Result<T>,
    ) -> Result<T> {
        let tester = Tester::new(self.executor, rules, &self.recipe)?;
        let work = || match tester.run(cases)? {
            Ok(found) => conclude(found),
            Err(rejection) => bail!(
                Course,
                "the solver does not compile with its tests:\n{}",
                rejection.whole_message()
            ),
        };
        let Some(cache) = &self.executor.cache else {
            return work();
        };
        let build = self.executor.build_key(&self.recipe, &rules.limits)?;
        let options: Vec<_> = cases.iter().map(|case| &case.options).collect();
        let key = digest(&(
            "tests",
            build.as_bytes(),
            tester.installed.digest,
            rules,
            options,
        ));
        if let Some(known) = cache.value(&key) {
            return Ok(known);
        }
        let found = work()?;
        cache.keep_value(&key, &found);
        Ok(found)
    }
}

fn must_pass(name: &str, result: Option<&CaseResult>) -> Result<()> {
    match result {
        Some(result) if result.verdict == Verdict::Ac => Ok(()),
        Some(result) => bail!(
            Course,
            "the solver must pass every test, but gets {} on {name}: {}",
            result.verdict,
            in_words(result)
        ),
        None => bail!(Course, "the solver gives no result for the test {name}"),
    }
}

fn in_words(result: &CaseResult) -> String {
    let mut lines = vec![
        result
            .shared_cause
            .clone()
            .unwrap_or(result.message.clone()),
    ];
    if let Some(evidence) = &result.evidence {
        lines.push(evidence.call.clone());
        for row in evidence
            .difference
            .iter()
            .flat_map(|difference| &difference.rows)
        {
            lines.push(format!(
                "expected {}, got {}",
                row.expected.as_deref().unwrap_or_default(),
                row.actual.as_deref().unwrap_or_default()
            ));
        }
        lines.push(evidence.stderr.clone());
    }
    if result.verdict == Verdict::Tle {
        lines.push("if it needs longer, raise `time_limit`".into());
    } else if result.message.contains("Operation not permitted") {
        lines.push("if the tests start a process, set `allow_processes = true`".into());
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}
