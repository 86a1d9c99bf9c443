//! The part that runs the teacher's unit tests on a program.

use super::from_cases::score_of;
use super::part::{Measured, Part};
use crate::building::Recipe;
use crate::engine::prepared::Unjudged;
use crate::engine::task::TaskRun;
use crate::engine::tester::Tester;
use crate::engine::tries::is_lasting;
use crate::model::{PartScore, Problem, Rejection, Result, Rules, error};
use std::ops::Range;

struct UnitTests(Range<usize>);

pub fn parts_of(problem: &Problem) -> Vec<Box<dyn Part>> {
    let tests = problem.unit_tests();
    if tests.is_empty() {
        Vec::new()
    } else {
        vec![Box::new(UnitTests(tests))]
    }
}

impl Part for UnitTests {
    fn cases(&self) -> Range<usize> {
        self.0.clone()
    }

    fn build_of(&self, recipe: &Recipe, rules: &Rules) -> Option<Recipe> {
        Some(recipe.for_tests(rules.tests.as_ref()?))
    }

    fn run_cases(&self, run: &mut TaskRun) -> std::result::Result<(), Unjudged> {
        let prepared = run.prepared;
        let family = prepared
            .rules
            .tests
            .as_ref()
            .and_then(|suite| suite.framework().family());
        let can_be_called =
            |recipe: &&Recipe| family.is_none_or(|family| family == recipe.language.family);
        let Some(recipe) = run.origin.recipe().filter(can_be_called) else {
            return Err(Unjudged::Rejected(Rejection::lasting(
                "the tests cannot call a program in this language",
            )));
        };
        let tester = Tester::new(prepared.executor, prepared.rules, recipe)?;
        let log = prepared.result_log(run.origin, || Ok(vec![tester.installed.digest.into()]))?;
        // The tests share a process, so their results are reused all together or not at all.
        let stored: Option<Vec<_>> = self
            .cases()
            .map(|index| run.stored(index, log.as_ref()))
            .collect();
        if let Some(results) = stored {
            self.cases()
                .zip(results)
                .for_each(|(index, result)| run.set(index, result));
            return Ok(());
        }
        prepared.executor.warm_up(self.0.len(), prepared.rules);
        let tests = &prepared.problem.cases[self.cases()];
        let mut found = tester.run(tests)?.map_err(Unjudged::Rejected)?;
        for (index, test) in self.cases().zip(&prepared.problem.listed_tests) {
            let Some(result) = found.results.remove(&test.id) else {
                return Err(error!(
                    Machine,
                    "the test {} got no result", prepared.problem.cases[index].name
                )
                .into());
            };
            if let Some(log) = log.as_ref().filter(|_| is_lasting(&result)) {
                log.keep(&prepared.case_keys[index].digest, &result);
            }
            run.set(index, result);
        }
        Ok(())
    }

    fn score(&self, measured: &Measured) -> Result<PartScore> {
        score_of("tests", self.cases(), measured)
    }
}
