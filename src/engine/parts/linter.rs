//! The part that a linter decides. Each finding costs some of it, unless it is in the starter code.

use super::added::{nothing_to_check, on_the_program, score_by};
use super::part::{Measured, Part};
use crate::engine::keys::digest;
use crate::engine::plan::{Subject, Task};
use crate::engine::prepared::PreparedProblem;
use crate::judging::{Concurrency, Worker};
use crate::linting::{Lint, LintResult, LintedCode, Linter, lines_from_starter};
use crate::model::names::{folder_of, is_notebook};
use crate::model::{
    Cause, Finding, LinterSetup, PartMethod, PartScore, PartSpec, Place, Points, Problem, Result,
    Source, Verdict, bail,
};
use crate::programs::own_code;
use crate::source::Cells;
use blake3::Hash;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

const MOST_IN_A_BATCH: usize = 50;
/// The most findings that are listed. The rest are summed up in one.
const FINDINGS_SHOWN: usize = 200;

/// Rules about a whole file's layout, which a notebook breaks just by having cells.
const RULES_ACROSS_CELLS: &[&str] = &[
    "E302",
    "E303",
    "E305",
    "E402",
    "W292",
    "W391",
    "I001",
    "wrong-import-position",
    "trailing-newlines",
    "missing-final-newline",
];

struct LinterPart {
    spec: Arc<PartSpec>,
    setup: LinterSetup,
}

pub fn parts_of(problem: &Problem) -> Vec<Box<dyn Part>> {
    let mut parts: Vec<Box<dyn Part>> = Vec::new();
    for spec in &problem.parts {
        if let PartMethod::Linter(setup) = &spec.method {
            parts.push(Box::new(LinterPart {
                spec: spec.clone(),
                setup: setup.clone(),
            }));
        }
    }
    parts
}

/// One program, ready for the linter.
struct LintJob {
    code: LintedCode,
    /// Where each checked file came from, by the name that the linter sees.
    origins: HashMap<String, FileOrigin>,
    key: Hash,
}

struct FileOrigin {
    name: String,
    cells: Cells,
    starter_lines: BTreeSet<usize>,
}

impl FileOrigin {
    /// Whether a finding is the author's doing, and not the starter's or that of joining a notebook's cells.
    fn is_the_authors(&self, lint: &Lint) -> bool {
        let is_from_joining =
            is_notebook(&self.name) && RULES_ACROSS_CELLS.contains(&lint.rule.as_str());
        !is_from_joining && !self.starter_lines.contains(&lint.line)
    }
}

impl Part for LinterPart {
    fn is_added(&self) -> bool {
        true
    }

    /// Lints the class's programs in batches. Errors are ignored, as each program's own run will meet them
    /// again.
    fn work_ahead(&self, prepared: &PreparedProblem, tasks: &[&Task]) {
        let executor = prepared.executor;
        let Some(linter) = Linter::find(&self.setup, &executor.builder)
            .ok()
            .filter(Linter::can_batch)
        else {
            return;
        };
        let job_of = |task: &&Task| match task.subject {
            Subject::Source(source) => self.job(&linter, source, prepared).ok().flatten(),
            _ => None,
        };
        let mut jobs: Vec<LintJob> = tasks.par_iter().filter_map(job_of).collect();
        jobs.retain(|job| executor.known_lints(&job.key).is_none());
        let size = jobs
            .len()
            .div_ceil(rayon::current_num_threads())
            .clamp(1, MOST_IN_A_BATCH);
        jobs.par_chunks(size)
            .filter(|batch| batch.len() > 1)
            .for_each(|batch| _ = run(&linter, batch, prepared));
    }

    fn score(&self, measured: &Measured) -> Result<PartScore> {
        score_by(
            &self.spec,
            on_the_program(&self.spec, measured, |source| {
                self.findings(source, measured)
            }),
        )
    }
}

/// Runs the linter, and remembers what it finds.
fn run(linter: &Linter, jobs: &[LintJob], prepared: &PreparedProblem) -> Result<Vec<LintResult>> {
    let executor = prepared.executor;
    let programs: Vec<&LintedCode> = jobs.iter().map(|job| &job.code).collect();
    let results = executor.with_worker(Concurrency::Shared, |worker| {
        linter.run(&programs, &prepared.rules.limits, &mut worker.runner)
    })?;
    for (job, result) in jobs.iter().zip(&results) {
        executor.keep_lints(job.key, result);
    }
    Ok(results)
}

impl LinterPart {
    /// Prepares the program for the linter. Returns `None` if it has no file that the linter reads.
    fn job(
        &self,
        linter: &Linter,
        source: &Source,
        prepared: &PreparedProblem,
    ) -> Result<Option<LintJob>> {
        let PreparedProblem {
            executor,
            problem,
            rules,
            ..
        } = prepared;
        let mut code = LintedCode::default();
        let mut origins = HashMap::new();
        for (file, cells) in own_code(source, executor.languages)? {
            let name = if is_notebook(&file.name) {
                file.name.replace(".ipynb", ".py")
            } else {
                file.name.clone()
            };
            let starter_lines = lines_from_starter(&name, &file.text, &problem.starter);
            code.files
                .insert(name.clone(), linter.prepared(&file.text, &starter_lines));
            if file.role.is_used() && !file.text.trim().is_empty() {
                code.checked.insert(name.clone());
                origins.insert(
                    name,
                    FileOrigin {
                        name: file.name,
                        cells,
                        starter_lines,
                    },
                );
            }
        }
        let Some(first) = code.checked.iter().find(|name| linter.reads(name)) else {
            return Ok(None);
        };
        if let Some(language) = executor.languages.of_file(first) {
            let flags = executor
                .languages
                .for_problem(language, &problem.name, false)
                .flags
                .0
                .iter();
            code.flags = flags
                .filter(|flag| flag.starts_with("-std=") || flag.starts_with("-D"))
                .cloned()
                .collect();
            let folders: BTreeSet<&str> = code.files.keys().map(|name| folder_of(name)).collect();
            code.flags
                .extend(folders.iter().map(|folder| format!("-idirafter./{folder}")));
        }
        // The course's own modules and headers are there to be imported, and are not checked.
        let helpers = rules.tests.iter().flat_map(|suite| {
            suite
                .files
                .iter()
                .filter(|(name, _)| suite.tests.iter().all(|(test, _)| test != *name))
        });
        let included = rules.include.values().flat_map(|included| &included.files);
        let home = folder_of(source.entry.as_deref().unwrap_or_default());
        for (name, text) in helpers
            .chain(included)
            .chain(&rules.files)
            .filter(|(name, _)| executor.languages.is_code(name))
        {
            code.files
                .entry(format!("{home}{name}"))
                .or_insert_with(|| String::from_utf8_lossy(text).into());
        }
        let machine = match executor.cache {
            Some(_) => Some((
                executor.environment()?,
                *linter.toolchain.digest()?.as_bytes(),
            )),
            None => None,
        };
        let key = digest(&(
            "lints",
            machine,
            &self.setup.name,
            &self.setup.command,
            &self.setup.files,
            &code,
        ));
        Ok(Some(LintJob { code, origins, key }))
    }

    fn findings(&self, source: &Source, measured: &Measured) -> Result<Vec<Finding>> {
        let Measured {
            prepared, outcome, ..
        } = measured;
        let linter = Linter::find(&self.setup, &prepared.executor.builder)?;
        let Some(job) = self.job(&linter, source, prepared)? else {
            return Ok(nothing_to_check(
                &self.spec,
                format!("there is no code that {} can check", linter.name()),
            ));
        };
        let result = match prepared.executor.known_lints(&job.key) {
            Some(known) => Ok(known),
            None => run(&linter, std::slice::from_ref(&job), prepared)
                .map(|mut results| results.remove(0)),
        };
        let has_run = outcome
            .cases
            .iter()
            .any(|case| !matches!(case.verdict, Verdict::Ce | Verdict::Skip));
        let works_on_blank_files = || {
            let prove = |worker: &mut Worker| {
                linter.prove(
                    Some(&job.code.checked),
                    &prepared.rules.limits,
                    &mut worker.runner,
                )
            };
            prepared
                .executor
                .with_worker(Concurrency::Shared, prove)
                .is_ok()
        };
        match result {
            Ok(LintResult::Found(lints)) => Ok(self.costs_of(&lints, &job)),
            // The linter may be older than the language, or lack one of its headers.
            Ok(LintResult::Unreadable(lint)) if has_run => {
                bail!(
                    Machine,
                    "{} cannot read a program that compiles: {}: {}",
                    linter.name(),
                    job.place_of(&lint),
                    lint.text
                )
            }
            Ok(LintResult::Unreadable(lint)) => {
                let text = format!("the code cannot be checked: {}", lint.text);
                Ok(vec![Finding::costing(
                    &self.spec.points,
                    Cause::NothingToCheck,
                    text,
                    Some(job.place_of(&lint)),
                )])
            }
            // Checkstyle crashes on a syntax error.
            Err(_) if outcome.verdict == Verdict::Ce && works_on_blank_files() => {
                Ok(nothing_to_check(
                    &self.spec,
                    "the code cannot be checked, as it does not compile",
                ))
            }
            Err(fault) => Err(fault),
        }
    }

    fn costs_of(&self, lints: &[Lint], job: &LintJob) -> Vec<Finding> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        let mut findings = Vec::new();
        for lint in lints
            .iter()
            .filter(|lint| job.origins[&lint.file].is_the_authors(lint))
        {
            let count = counts.entry(&lint.rule).or_default();
            *count += 1;
            let is_free = self.setup.most_per_rule.is_some_and(|most| *count > most);
            let cost = if is_free {
                Points::default()
            } else {
                self.setup.per_finding.clone()
            };
            findings.push(Finding::costing(
                &cost,
                Cause::Lint {
                    rule: lint.rule.clone(),
                },
                &lint.text,
                Some(job.place_of(lint)),
            ));
        }
        if findings.len() > FINDINGS_SHOWN {
            let rest = findings.split_off(FINDINGS_SHOWN);
            let text = format!("and {} more findings", rest.len());
            let points = Some(rest.into_iter().filter_map(|finding| finding.points).sum());
            findings.push(Finding {
                points,
                ..Finding::costing(
                    &Points::default(),
                    Cause::Lint {
                        rule: String::new(),
                    },
                    text,
                    None,
                )
            });
        }
        findings
    }
}

impl LintJob {
    fn place_of(&self, lint: &Lint) -> Place {
        let origin = &self.origins[&lint.file];
        origin.cells.place(&origin.name, lint.line)
    }
}
