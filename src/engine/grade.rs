//! The whole job: settle the time limits, grade every entry in parallel, and collect the report.

use super::entry::Prepared;
use super::plan::{self, Entry, Shard};
use super::verdict::Timing;
use super::{Workshop, insight};
use crate::model::{
    Author, Note, Outcome, Problem, ProblemSummary, REPORT_FORMAT, Report, Result, Rules, ShardMark, Verdict, bail,
    text,
};
use rayon::prelude::*;
use std::collections::HashMap;

/// A precompiled header costs about three compiles, and saves three quarters of each later one.
const COMPILES_WORTH_PRECOMPILING: usize = 4;
/// DOMjudge's limit for a problem that has none.
const FALLBACK_SECONDS: f64 = 10.0;

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub fail_fast: bool,
    pub show_hidden: bool,
    pub shard: Option<Shard>,
}

/// Told how far the work is, in cases.
pub trait Progress: Sync {
    fn add_work(&self, cases: usize);
    fn advance(&self, cases: usize);
}

/// Grades the authors or, if there are none, the problems' own solvers and solutions.
pub fn grade(
    workshop: &Workshop,
    problems: &[Problem],
    authors: &[Author],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Report> {
    let all = plan::entries(problems, authors);
    if all.is_empty() {
        bail!("there is nothing to run: give a submission with -s, or name a `solver` for a problem in judge.toml");
    }
    let positions = options.shard.map_or_else(|| (0..all.len()).collect(), |shard| shard.positions(&all, problems));
    let entries: Vec<Entry> = positions.iter().map(|&position| all[position]).collect();
    let mut report =
        Report { format: REPORT_FORMAT, isolation: workshop.sandbox.isolation().name().into(), ..Report::default() };
    if let Some(Shard { index, count }) = options.shard {
        let plan = plan::plan_digest(&all, problems, workshop.languages, [options.fail_fast, options.show_hidden])?;
        report.shard = Some(ShardMark { index, count, total_results: all.len(), positions, plan });
    }
    let job = Job { workshop, options, progress, for_students: !authors.is_empty() };
    workshop.pool.install(|| job.fill(&mut report, problems, &entries))?;

    let is_idle = |index: &usize| authors.is_empty() && all.iter().all(|entry| entry.problem != *index);
    report.notes.extend((0..problems.len()).filter(is_idle).map(|index| Note {
        author: None,
        text: format!("{} has no solver or solutions, so nothing was run on it", problems[index].name),
    }));
    report.notes.extend(authors.iter().flat_map(|author| {
        author.notes.iter().map(|text| Note { author: Some(author.label.clone()), text: text.clone() })
    }));
    if options.shard.is_none() {
        insight::conclude(&mut report);
    }
    workshop.cache.as_ref().inspect(|cache| cache.trim());
    Ok(report)
}

struct Job<'j, 'a> {
    workshop: &'j Workshop<'a>,
    options: &'j Options,
    progress: &'j dyn Progress,
    for_students: bool,
}

impl Job<'_, '_> {
    fn fill(&self, report: &mut Report, problems: &[Problem], entries: &[Entry]) -> Result<()> {
        let is_needed = |index: usize| entries.iter().any(|entry| entry.problem == index);
        let mut rules: Vec<Rules> = problems.iter().map(|problem| problem.rules.clone()).collect();
        let mut timed = self.derive_time_limits(problems, &mut rules, &is_needed, &mut report.notes)?;
        let prepared = problems
            .iter()
            .zip(&rules)
            .map(|(problem, rules)| Prepared::new(self.workshop, problem, rules))
            .collect::<Result<Vec<_>>>()?;
        // A solution that was just timed need not run again.
        let reused: Vec<Option<Outcome>> = entries
            .iter()
            .map(|entry| entry.solution.and_then(|_| timed.remove(&(entry.problem, entry.label.into()))))
            .collect();
        let waiting: Vec<Entry> =
            entries.iter().zip(&reused).filter(|(_, reused)| reused.is_none()).map(|(entry, _)| *entry).collect();
        let mut graded = self.grade_all(&prepared, &waiting).into_iter();
        report.results = reused.into_iter().filter_map(|reused| reused.or_else(|| graded.next())).collect();
        let summary = |(index, (problem, rules)): (usize, (&Problem, &Rules))| ProblemSummary {
            name: problem.name.clone(),
            case_count: problem.cases.len(),
            time_limit: if problem.derived_time_limit.is_some() && !is_needed(index) {
                0.0
            } else {
                rules.limits.seconds
            },
            time_limit_derived: problem.derived_time_limit.is_some(),
            memory_limit_kib: rules.limits.memory / 1024,
        };
        report.problems = problems.iter().zip(&rules).enumerate().map(summary).collect();
        Ok(())
    }

    fn grade_all(&self, prepared: &[Prepared], entries: &[Entry]) -> Vec<Outcome> {
        self.progress.add_work(entries.iter().map(|entry| prepared[entry.problem].problem.cases.len()).sum());
        let needs_header = |entry: &&Entry| {
            let problem = &prepared[entry.problem];
            let is_cached = |recipe| {
                self.workshop.cache.as_ref().is_some_and(|cache| {
                    self.workshop.build_key(recipe, &problem.rules.limits).is_ok_and(|key| cache.has_build(&key))
                })
            };
            problem
                .recipe(entry)
                .ok()
                .flatten()
                .as_ref()
                .is_some_and(|recipe| recipe.starts_with_common_header() && !is_cached(recipe))
        };
        // With a worker for each compile, none would wait long enough to gain.
        let enough = COMPILES_WORTH_PRECOMPILING.max(2 * self.workshop.pool.current_num_threads());
        let precompile = entries.len() >= enough && entries.iter().filter(needs_header).nth(enough - 1).is_some();
        entries
            .par_iter()
            .with_max_len(1)
            .map(|entry| {
                prepared[entry.problem].grade(entry, self.options, precompile, &|cases| self.progress.advance(cases))
            })
            .collect()
    }

    /// Times the solutions of the problems that state no limit, and returns the results that stand under
    /// the limit found.
    fn derive_time_limits(
        &self,
        problems: &[Problem],
        rules: &mut [Rules],
        is_needed: &dyn Fn(usize) -> bool,
        notes: &mut Vec<Note>,
    ) -> Result<HashMap<(usize, String), Outcome>> {
        let mut standing = HashMap::new();
        for (index, problem) in problems.iter().enumerate().filter(|(index, _)| is_needed(*index)) {
            let Some(derivation) = problem.derived_time_limit else { continue };
            let entries: Vec<Entry> = problem
                .solutions
                .iter()
                .filter(|solution| solution.sets_time_limit)
                .map(|solution| Entry::of_solution(solution, 0))
                .collect();
            let outcomes = self.grade_all(&[Prepared::new(self.workshop, problem, &problem.rules)?], &entries);
            let slowest = |outcome: &Outcome| {
                let factor = outcome
                    .language
                    .as_ref()
                    .and_then(|name| self.workshop.languages.called(name))
                    .map_or(1.0, |language| language.time_factor);
                outcome.cases.iter().map(|case| case.cpu_ms / 1000.0 / factor).reduce(f64::max)
            };
            // A solution that fails here may have stopped early, so its time says nothing.
            let times = outcomes.iter().filter(|outcome| outcome.as_expected == Some(true)).filter_map(slowest);
            let seconds = match (
                times.reduce(f64::max).map(|seconds| derivation.limit_for(seconds)).or(derivation.fallback),
                outcomes.iter().find(|outcome| outcome.fails()),
            ) {
                (Some(seconds), _) => seconds,
                // No student's verdict depends on the limit if these solutions are all that is graded.
                (None, Some(_)) if !self.for_students => FALLBACK_SECONDS,
                (None, failed) => {
                    let example = failed
                        .map(|outcome| format!(" ({} gets {})", outcome.author, outcome.verdict))
                        .unwrap_or_default();
                    bail!(
                        "{} states no time limit, and has no accepted solution that works here to derive one from{example}: give --time-limit",
                        problem.name
                    )
                }
            };
            rules[index].limits.seconds = seconds;
            let unusable = outcomes.iter().filter(|outcome| self.for_students && outcome.as_expected != Some(true));
            let unusable: Vec<String> =
                unusable.map(|outcome| format!("{} ({})", outcome.author, outcome.verdict)).collect();
            notes.extend((!unusable.is_empty()).then(|| Note {
                author: None,
                text: format!(
                    "{}: the time limit leaves out solutions that do not run or pass here: {}",
                    problem.name,
                    text::some_of(&unusable, 5)
                ),
            }));
            let holds = |outcome: &Outcome| {
                outcome.verdict == Verdict::Skip || slowest(outcome).is_none_or(|slowest| slowest <= seconds)
            };
            for mut outcome in outcomes.into_iter().filter(holds) {
                for case in &mut outcome.cases {
                    Timing::new(case.time_limit_ms / 1000.0 / problem.rules.limits.seconds * seconds).mark_limit(case);
                }
                standing.insert((index, outcome.author.clone()), outcome);
            }
        }
        Ok(standing)
    }
}
