//! The part that runs a program on inputs, and judges what it prints.

use super::from_cases::score_of;
use super::part::{Measured, Part};
use crate::building::{Program, Recipe};
use crate::engine::cache::ResultLog;
use crate::engine::case::CaseJudge;
use crate::engine::prepared::Unjudged;
use crate::engine::task::TaskRun;
use crate::engine::{diagnosis, large_arrays};
use crate::judging::way_for;
use crate::model::{CaseResult, PartScore, Problem, Result, Rules};
use std::ops::Range;

struct Cases(Range<usize>);

pub fn parts_of(problem: &Problem) -> Vec<Box<dyn Part>> {
    let cases = problem.plain_cases();
    if cases.is_empty() {
        Vec::new()
    } else {
        vec![Box::new(Cases(cases))]
    }
}

impl Part for Cases {
    fn cases(&self) -> Range<usize> {
        self.0.clone()
    }

    fn build_of(&self, recipe: &Recipe, _: &Rules) -> Option<Recipe> {
        Some(recipe.clone())
    }

    /// The program is built only if some case has to run.
    fn run_cases(&self, run: &TaskRun) -> std::result::Result<(), Unjudged> {
        let prepared = run.prepared;
        let log = log_of(run)?;
        for index in self.cases() {
            if let Some(result) = run.stored(index, log.as_ref()) {
                run.set(index, result);
            }
        }
        if run.is_complete() {
            return Ok(());
        }
        prepared.executor.warm_up(self.0.len(), prepared.rules);
        let program = match prepared.program(run.origin, run.role, run.shortcuts) {
            Err(Unjudged::Rejected(rejection)) => {
                let too_large = run
                    .origin
                    .recipe()
                    .and_then(|recipe| large_arrays::in_place_of(&rejection, recipe, prepared));
                run.fill(
                    self.cases(),
                    &too_large.ok_or(Unjudged::Rejected(rejection))?,
                );
                return Ok(());
            }
            built => built?,
        };
        let judge = prepared.judge()?;
        run.run_the_rest(&|index| run_case(run, index, &program, judge, log.as_ref()));
        Ok(())
    }

    fn explain(&self, run: &TaskRun, results: &mut [CaseResult]) -> Result<()> {
        let results = &mut results[self.cases()];
        if let Some(recipe) = run.origin.recipe()
            && diagnosis::is_worthwhile(recipe, results)
        {
            diagnosis::examine(run.prepared, recipe, results, log_of(run)?.as_ref());
        }
        Ok(())
    }

    fn score(&self, measured: &Measured) -> Result<PartScore> {
        score_of("cases", self.cases(), measured)
    }
}

/// The stored results, which depend on the teacher's checkers and interactor too.
fn log_of<'a>(run: &TaskRun<'_, 'a, '_>) -> Result<Option<ResultLog<'a>>> {
    let prepared = run.prepared;
    let (executor, rules) = (prepared.executor, prepared.rules);
    prepared.result_log(run.origin, || {
        let key_of = |tool| executor.build_key(&executor.tool_recipe(tool, rules)?, &rules.limits);
        way_for(rules).tools(rules).iter().map(key_of).collect()
    })
}

fn run_case(
    run: &TaskRun,
    index: usize,
    program: &Program,
    judge: &CaseJudge,
    log: Option<&ResultLog>,
) -> CaseResult {
    let case = &run.prepared.problem.cases[index];
    let mut judged = judge.judge(program, case);
    large_arrays::explain(&mut judged.result, program);
    if let Some(log) = log {
        let key = &run.prepared.case_keys[index];
        if judged.lasting && key.still_describes(case) {
            log.keep(&key.digest, &judged.result);
        }
    }
    judged.result
}
