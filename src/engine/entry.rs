//! Grades one program on one problem: reuses what is known, runs the rest, and scores it.

use super::cache::ResultLog;
use super::case::{CaseJudge, validators_of};
use super::keys::{CaseKey, digest};
use super::plan::{Entry, Subject};
use super::stops::Stops;
use super::{Options, Workshop, score};
use crate::files::{MAX_CODE_BYTES, read_code};
use crate::model::{CaseResult, Error, MIB, Outcome, Points, Problem, Result, Rules, Standing, Verdict};
use crate::program::{Built, Program, Recipe, Shortcuts, Unbuildable};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

/// So many failures keep their evidence, besides the smallest: a whole class must fit in memory.
const FAILURES_WITH_EVIDENCE: usize = 10;

/// A problem, with what all its entries share. Tools are built when first needed.
pub struct Prepared<'a, 'w> {
    workshop: &'a Workshop<'w>,
    pub problem: &'a Problem,
    /// The problem's rules, with the time limit settled.
    pub rules: &'a Rules,
    judge: OnceLock<Result<CaseJudge<'a, 'w>>>,
    grader: OnceLock<Result<Program>>,
    case_keys: Vec<CaseKey>,
    /// For each case, the first one with the very same files and options.
    originals: Vec<usize>,
    max_score: Points,
}

/// Why a program has no case results.
type Unjudged = (Verdict, String);

fn judge_error(error: Error) -> Unjudged {
    (Verdict::Je, error.0)
}

impl<'a, 'w> Prepared<'a, 'w> {
    pub fn new(workshop: &'a Workshop<'w>, problem: &'a Problem, rules: &'a Rules) -> Result<Self> {
        let case_keys = if workshop.cache.is_some() {
            problem.cases.par_iter().map(CaseKey::of).collect::<Result<_>>()?
        } else {
            Vec::new()
        };
        let mut seen = HashMap::new();
        let originals = problem
            .cases
            .iter()
            .enumerate()
            .map(|(index, case)| *seen.entry((&case.input, &case.answer, digest(&case.options))).or_insert(index))
            .collect();
        Ok(Self {
            workshop,
            problem,
            rules,
            judge: OnceLock::new(),
            grader: OnceLock::new(),
            case_keys,
            originals,
            max_score: score::max_score(&problem.scoring),
        })
    }

    /// Nothing for a built-in solver.
    pub fn recipe(&self, entry: &Entry) -> std::result::Result<Option<Recipe>, Unjudged> {
        let source = match entry.subject {
            Subject::Builtin(_) => return Ok(None),
            Subject::Missing => return Err((Verdict::Miss, String::new())),
            Subject::Unclear(reason) => return Err((Verdict::Je, reason.into())),
            Subject::Source(source) => source,
        };
        let code = read_code(source)
            .map_err(judge_error)?
            .ok_or((Verdict::Ce, format!("the source is larger than the limit of {} MiB", MAX_CODE_BYTES / MIB)))?;
        let code = if entry.author.is_none() { code.with_constants(&self.rules.constants) } else { code };
        // A package's solutions come in many languages; a student's must be graded or reported.
        let lacking = |message| (if entry.solution.is_some() { Verdict::Skip } else { Verdict::Je }, message);
        let recipe =
            Recipe::new(&code, self.rules, &self.problem.name, self.workshop.languages).map_err(
                |fault| match fault {
                    Unbuildable::NoLanguage(message) => lacking(message),
                    Unbuildable::Rejected(message) => (Verdict::Ce, message),
                },
            )?;
        self.workshop.builder.check_installed(&recipe.language).map_err(|error| lacking(error.0))?;
        Ok(Some(recipe))
    }

    pub fn grade(
        &self,
        entry: &Entry,
        options: &Options,
        precompile: bool,
        on_cases: &(dyn Fn(usize) + Sync),
    ) -> Outcome {
        let mut outcome = self.blank_outcome(entry);
        let reported = AtomicUsize::new(0);
        let on_case = || {
            reported.fetch_add(1, Ordering::Relaxed);
            on_cases(1);
        };
        let judged = self.recipe(entry).and_then(|recipe| {
            outcome.language = recipe.as_ref().map(|recipe| recipe.language.name.clone());
            self.judge_cases(entry, recipe.as_ref(), options, precompile, &on_case)
        });
        on_cases(self.problem.cases.len().saturating_sub(reported.into_inner()));
        match judged {
            Ok(cases) => {
                (outcome.verdict, outcome.cases) = (
                    cases.iter().map(|case| case.verdict).find(|verdict| verdict.is_failure()).unwrap_or(Verdict::Ac),
                    cases,
                )
            }
            Err(unjudged) => (outcome.verdict, outcome.message) = unjudged,
        }
        if let Err(error) = self.score(&mut outcome, entry, options) {
            (outcome.verdict, outcome.message) = judge_error(error);
        }
        self.keep_what_may_be_shown(&mut outcome, options);
        outcome
    }

    fn blank_outcome(&self, entry: &Entry) -> Outcome {
        Outcome {
            author: entry.label.into(),
            id: entry.author.and_then(|author| author.id.clone()),
            late: entry.author.is_some_and(|author| author.late),
            problem: self.problem.name.clone(),
            max_score: self.max_score.to_f64(),
            exact_max_score: self.max_score.clone(),
            expected: entry.solution.map(|solution| solution.expectation.summary.clone()),
            source: if let Subject::Source(source) = entry.subject { Some(source.shown_as.clone()) } else { None },
            several_files: matches!(entry.subject, Subject::Source(source) if source.files.len() > 1),
            ..Outcome::default()
        }
    }

    fn result_log(&self, entry: &Entry, recipe: Option<&Recipe>) -> Result<Option<ResultLog<'a>>> {
        let (workshop, limits) = (self.workshop, &self.rules.limits);
        let Some(cache) = &workshop.cache else { return Ok(None) };
        let tools = validators_of(&self.rules.check)
            .into_iter()
            .map(|(validator, role)| workshop.tool_recipe(&validator.code, self.rules, role));
        let recipes = tools.collect::<Result<Vec<_>>>()?;
        let builds = recipes
            .iter()
            .chain(recipe)
            .map(|recipe| Ok(*workshop.build_key(recipe, limits)?.as_bytes()))
            .collect::<Result<Vec<_>>>()?;
        let builtin = if let Subject::Builtin(name) = entry.subject { name } else { "" };
        Ok(Some(cache.results(&digest(&(workshop.setting()?, self.rules, builds, builtin)))))
    }

    fn program(
        &self,
        entry: &Entry,
        recipe: Option<&Recipe>,
        precompile: bool,
    ) -> std::result::Result<Program, Unjudged> {
        let shortcuts = Shortcuts { runs: self.problem.cases.len(), precompile };
        match (entry.subject, recipe) {
            (Subject::Builtin(name), _) => Ok(Program::builtin(name, self.workshop.sandbox)),
            (_, Some(recipe)) => {
                match self.workshop.build(recipe, &self.rules.limits, shortcuts).map_err(judge_error)? {
                    Built::Program(program) => Ok(program),
                    Built::Rejected { .. }
                        if entry.author.is_some()
                            && let Some(fault) = self.fault_in_included_files(recipe) =>
                    {
                        Err((Verdict::Je, fault))
                    }
                    Built::Rejected { message, .. } => Err((Verdict::Ce, message)),
                }
            }
            (_, None) => Err((Verdict::Miss, String::new())),
        }
    }

    /// If even the accepted solutions in this language do not compile, the teacher's files are to blame.
    fn fault_in_included_files(&self, rejected: &Recipe) -> Option<String> {
        let accepted =
            self.problem.solutions.iter().filter(|solution| solution.is_accepted() && !self.rules.include.is_empty());
        let recipes = accepted.filter_map(|solution| self.recipe(&Entry::of_solution(solution, 0)).ok()?);
        let mut builds = recipes
            .filter(|recipe| recipe.language.name == rejected.language.name)
            .map(|recipe| self.workshop.build(&recipe, &self.rules.limits, Shortcuts::default()))
            .peekable();
        (builds.peek().is_some() && builds.all(|built| matches!(built, Ok(Built::Rejected { .. }))))
            .then(|| format!("with the files under include/, no accepted {} solution compiles either; run the judge without -s to see why", rejected.language.title))
    }

    fn judge_cases(
        &self,
        entry: &Entry,
        recipe: Option<&Recipe>,
        options: &Options,
        precompile: bool,
        on_case: &(dyn Fn() + Sync),
    ) -> std::result::Result<Vec<CaseResult>, Unjudged> {
        let cases = &self.problem.cases;
        let stops = Stops::new(
            self.problem,
            options.fail_fast && entry.solution.is_none(),
            entry.solution.is_none_or(|solution| !solution.expectation.needs_every_case()),
        );
        let log = self.result_log(entry, recipe).map_err(judge_error)?;
        let known: Vec<OnceLock<CaseResult>> = cases.iter().map(|_| OnceLock::new()).collect();
        for (slot, key) in known.iter().zip(&self.case_keys) {
            if let Some(result) = log.as_ref().and_then(|log| log.get(&key.digest)) {
                _ = slot.set(result);
            }
        }
        // In case order, which decides what counts as skipped.
        let settle = |result_of: &dyn Fn(usize) -> Option<CaseResult>| {
            let tracker = stops.track();
            let settled = cases.iter().enumerate().map(|(index, case)| {
                let result = tracker
                    .reason_to_skip(index)
                    .map(|reason| CaseResult::new(Verdict::Skip, reason))
                    .or_else(|| result_of(index))?;
                tracker.record(index, result.verdict);
                Some(CaseResult { name: case.name.clone(), hidden: case.hidden, ..result })
            });
            settled.collect::<Option<Vec<_>>>()
        };
        if let Some(all_cached) = settle(&|index| known[self.originals[index]].get().cloned()) {
            return Ok(all_cached);
        }

        self.workshop.warm_up(cases.len(), self.rules.allow_processes);
        let program = self.program(entry, recipe, precompile)?;
        let judge = self
            .judge
            .get_or_init(|| CaseJudge::new(self.workshop, self.rules))
            .as_ref()
            .map_err(|error| judge_error(error.clone()))?;
        let result_of = |index: usize| {
            known[self.originals[index]].get_or_init(|| {
                let judged = judge.judge(&program, &cases[index]);
                if let Some(log) =
                    log.as_ref().filter(|_| judged.lasting && self.case_keys[index].still_describes(&cases[index]))
                {
                    log.keep(&self.case_keys[index].digest, &judged.result);
                }
                judged.result
            })
        };
        // Every idle worker may join in. They take cases in order, so a timeout spares the later ones.
        let (next, tracker) = (AtomicUsize::new(0), stops.track());
        (0..self.workshop.pool.current_num_threads().min(cases.len())).into_par_iter().with_max_len(1).for_each(|_| {
            for index in
                std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < cases.len())
            {
                tracker.record(
                    index,
                    if tracker.reason_to_skip(index).is_some() { Verdict::Skip } else { result_of(index).verdict },
                );
                on_case();
            }
        });
        Ok(settle(&|index| Some(result_of(index).clone())).unwrap_or_default())
    }

    fn score(&self, outcome: &mut Outcome, entry: &Entry, options: &Options) -> Result<()> {
        if outcome.verdict == Verdict::Skip {
            return Ok(());
        }
        outcome.as_expected = entry.solution.map(|_| false);
        if outcome.has_judge_error() || (options.fail_fast && entry.solution.is_none()) {
            return Ok(());
        }
        let grader = |arguments: &[String], input: &[u8]| {
            let code = self.problem.grader.as_ref().ok_or(Error("the problem has no grader".into()))?;
            let program = self
                .grader
                .get_or_init(|| self.workshop.tool(code, self.rules, "grader"))
                .as_ref()
                .map_err(Clone::clone)?;
            self.workshop.output_of(program, arguments, input, &self.rules.limits, "grader")
        };
        let grades = if outcome.cases.is_empty() {
            Default::default()
        } else {
            score::grades(&self.problem.scoring, &outcome.cases, &grader)?
        };
        outcome.set_score(Some(grades.get("").map(|grade| grade.score.clone()).unwrap_or_default()));
        let standing =
            Standing { cases: &outcome.cases, verdict: outcome.verdict, grades: &grades, max_score: &self.max_score };
        outcome.as_expected = entry.solution.map(|solution| solution.expectation.is_met(&standing));
        Ok(())
    }

    fn keep_what_may_be_shown(&self, outcome: &mut Outcome, options: &Options) {
        outcome.cases.iter_mut().filter(|case| case.hidden && !options.show_hidden).for_each(CaseResult::withhold);
        let smallest = outcome.smallest_failure().map(|case| case.name.clone());
        for case in outcome.cases.iter_mut().filter(|case| case.evidence.is_some()).skip(FAILURES_WITH_EVIDENCE) {
            case.evidence = case.evidence.take().filter(|_| Some(&case.name) == smallest.as_ref());
        }
        outcome.cases.shrink_to_fit();
    }
}
