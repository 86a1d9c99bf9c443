//! The part that runs the cases again under the sanitizers. Any bad access or leak costs all of it.

use super::added::{nothing_to_check, on_the_program, score_by};
use super::part::{Measured, Part, run_cases};
use crate::building::Shortcuts;
use crate::engine::options::{Options, Silent};
use crate::engine::plan::Role;
use crate::engine::prepared::{Origin, Unjudged};
use crate::engine::task::TaskRun;
use crate::model::{
    CaseResult, Cause, Finding, Hint, PartMethod, PartScore, PartSpec, Points, Problem, Result,
    Source, Verdict, bail,
};
use std::sync::Arc;

const FAULTS_SHOWN: usize = 10;

struct MemoryPart(Arc<PartSpec>);

pub fn parts_of(problem: &Problem) -> Vec<Box<dyn Part>> {
    let own = problem
        .parts
        .iter()
        .filter(|spec| matches!(spec.method, PartMethod::MemoryCheck));
    own.map(|spec| Box::new(MemoryPart(spec.clone())) as _)
        .collect()
}

impl Part for MemoryPart {
    fn is_added(&self) -> bool {
        true
    }

    fn score(&self, measured: &Measured) -> Result<PartScore> {
        score_by(
            &self.0,
            on_the_program(&self.0, measured, |source| self.findings(source, measured)),
        )
    }
}

fn ran_to_its_end(case: &CaseResult) -> bool {
    !case.test && matches!(case.verdict, Verdict::Ac | Verdict::Wa | Verdict::Re)
}

impl MemoryPart {
    fn findings(&self, source: &Source, measured: &Measured) -> Result<Vec<Finding>> {
        let Measured {
            prepared, outcome, ..
        } = measured;
        if outcome.has_judge_error() {
            bail!(Machine, "the cases have a judge error");
        }
        let recipe = prepared.recipe(source, measured.task.role).ok();
        let Some(recipe) = recipe.filter(|_| outcome.cases.iter().any(ran_to_its_end)) else {
            return Ok(nothing_to_check(
                &self.0,
                "the program runs no case to its end, so its memory cannot be checked",
            ));
        };
        // Other languages look after their memory themselves.
        let Some(checked) = recipe.with_memory_check() else {
            return Ok(Vec::new());
        };
        prepared.executor.builder.prove(&checked.language)?;
        let origin = Origin::Recipe(checked.into());
        let mut run = TaskRun::new(
            prepared,
            Role::Reference,
            &origin,
            Shortcuts::default(),
            &Options::default(),
            &Silent,
        );
        for (index, _) in outcome
            .cases
            .iter()
            .enumerate()
            .filter(|(_, case)| !ran_to_its_end(case))
        {
            run.set(index, CaseResult::new(Verdict::Skip, ""));
        }
        let plain_cases = prepared.problem.plain_cases();
        let position = measured
            .parts
            .iter()
            .position(|part| part.cases() == plain_cases)
            .unwrap_or_default();
        match run_cases(&measured.parts[position..=position], &mut run) {
            Ok(results) => self.faults_in(&results, &outcome.cases),
            Err(Unjudged::Fault(error) | Unjudged::Skipped(error)) => Err(error),
            Err(_) => bail!(Submission, "the program does not build with the sanitizers"),
        }
    }

    /// The findings for the faults that the sanitizers report in `checked`. `plain` holds the results of the
    /// same cases without the sanitizers.
    fn faults_in(&self, checked: &[CaseResult], plain: &[CaseResult]) -> Result<Vec<Finding>> {
        let mut faulty: Vec<&CaseResult> = checked
            .iter()
            .filter(|case| case.hint.is_some_and(Hint::is_from_a_sanitizer))
            .collect();
        // A hidden case is mentioned only if no visible one shows a fault.
        faulty.sort_by_key(|case| case.hidden);
        let mut findings: Vec<Finding> = Vec::new();
        for case in faulty {
            let cost = if findings.is_empty() {
                self.0.points.clone()
            } else {
                Points::default()
            };
            let cause = case
                .cause
                .clone()
                .filter(|_| !case.hidden)
                .unwrap_or(Cause::Verdict {
                    verdict: Verdict::Re,
                });
            let place = case.places.first().cloned().filter(|_| !case.hidden);
            let is_known = findings.iter().any(|known| {
                case.hidden || (known.cause == cause && known.places.first() == place.as_ref())
            });
            let what = if case.hidden {
                "a memory fault or a leak"
            } else {
                &case.message
            };
            if !is_known && findings.len() < FAULTS_SHOWN {
                findings.push(Finding::costing(
                    &cost,
                    cause,
                    format!("on case {}: {what}", case.name),
                    place,
                ));
            }
        }
        let is_unchecked = |(checked, plain): &(&CaseResult, &CaseResult)| {
            checked.verdict == Verdict::Je
                || (ran_to_its_end(plain)
                    && plain.verdict == Verdict::Ac
                    && !ran_to_its_end(checked)
                    && checked.verdict != Verdict::Skip)
        };
        if let Some((case, _)) = checked
            .iter()
            .zip(plain)
            .find(is_unchecked)
            .filter(|_| findings.is_empty())
        {
            bail!(
                Submission,
                "under the sanitizers it gets {} on case {}, so its memory could not be checked",
                case.verdict,
                case.name
            );
        }
        Ok(findings)
    }
}
