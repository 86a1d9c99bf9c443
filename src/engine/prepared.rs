//! A problem with what all its tasks share, and the steps from a task to a program that can run.

use super::cache::ResultLog;
use super::case::CaseJudge;
use super::executor::Executor;
use super::keys::{CaseKey, digest};
use super::plan::{Role, Subject, Task};
use super::score;
use crate::building::{Built, Program, Recipe, Shortcuts};
use crate::files::{MAX_CODE_BYTES, read_code};
use crate::judging::Tool;
use crate::languages::Unbuildable;
use crate::model::{
    Blame, CaseResult, Error, MIB, Points, Problem, Rejection, Result, Rules, Source, Verdict,
    bail, error,
};
use blake3::Hash;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::OnceLock;

/// Why a task has no case results. Only a [`Rejection`] is held against the program.
pub enum Unjudged {
    Missing,
    Rejected(Rejection),
    /// One of the teacher's solutions is in a language that cannot run here.
    Skipped(Error),
    Fault(Error),
}

impl From<Error> for Unjudged {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

/// How a task's program is made.
pub enum Origin<'a> {
    Builtin(&'a str),
    Recipe(Box<Recipe>),
}

impl Origin<'_> {
    pub fn recipe(&self) -> Option<&Recipe> {
        match self {
            Self::Builtin(_) => None,
            Self::Recipe(recipe) => Some(recipe),
        }
    }
}

/// A problem that is ready for grading. The teacher's programs are built on first use, so a fully cached run
/// builds none.
pub struct PreparedProblem<'a, 'e> {
    pub executor: &'a Executor<'e>,
    pub problem: &'a Problem,
    /// The problem's rules, with any derived time limit filled in.
    pub rules: &'a Rules,
    /// One for each case; empty without a cache.
    pub case_keys: Vec<CaseKey>,
    /// For each case, the first one with the very same files and options, whose result it shares.
    pub originals: Vec<usize>,
    pub max_score: Points,
    /// Why nothing can be graded on this problem.
    pub fault: Option<Error>,
    judge: OnceLock<Result<CaseJudge<'a, 'e>>>,
    grader: OnceLock<Result<Program>>,
}

impl<'a, 'e> PreparedProblem<'a, 'e> {
    pub fn new(executor: &'a Executor<'e>, problem: &'a Problem, rules: &'a Rules) -> Result<Self> {
        let case_keys = match executor.cache {
            Some(_) => problem
                .cases
                .par_iter()
                .map(CaseKey::of)
                .collect::<Result<_>>()?,
            None => Vec::new(),
        };
        let mut first_with = HashMap::new();
        let mut originals = Vec::new();
        for (index, case) in problem.cases.iter().enumerate() {
            let content = (&case.input, &case.answer, digest(&case.options));
            originals.push(*first_with.entry(content).or_insert(index));
        }
        Ok(Self {
            executor,
            problem,
            rules,
            case_keys,
            originals,
            max_score: score::max_score(&problem.scoring),
            fault: None,
            judge: OnceLock::new(),
            grader: OnceLock::new(),
        })
    }

    pub fn judge(&self) -> Result<&CaseJudge<'a, 'e>> {
        let judge = self
            .judge
            .get_or_init(|| CaseJudge::new(self.executor, self.rules));
        judge.as_ref().map_err(Error::clone)
    }

    /// What the package's own grader prints for these arguments and this input.
    pub fn ask_grader(&self, arguments: &[String], input: &[u8]) -> Result<Vec<u8>> {
        let Some(code) = &self.problem.grader else {
            bail!(Course, "the problem has no grader")
        };
        let tool = Tool {
            code,
            title: "grader",
        };
        let built = self
            .grader
            .get_or_init(|| self.executor.build_tool(&tool, self.rules));
        let program = built.as_ref().map_err(Error::clone)?;
        self.executor
            .output_of(program, tool.title, arguments, input, &self.rules.limits)
    }

    pub fn origin<'t>(&self, task: &Task<'t>) -> std::result::Result<Origin<'t>, Unjudged> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone().into());
        }
        match task.subject {
            Subject::Builtin(name) => Ok(Origin::Builtin(name)),
            Subject::Source(source) => Ok(Origin::Recipe(self.recipe(source, task.role)?.into())),
            Subject::Missing(_) => Err(Unjudged::Missing),
            Subject::Unclear(reason) => Err(Error::new(Blame::Submission, reason).into()),
        }
    }

    pub fn recipe(&self, source: &Source, role: Role) -> std::result::Result<Recipe, Unjudged> {
        let Some(mut code) = read_code(source)? else {
            let message = format!(
                "the source is larger than the limit of {} MiB",
                MAX_CODE_BYTES / MIB
            );
            return Err(Unjudged::Rejected(Rejection::lasting(message)));
        };
        code.is_reference = matches!(role, Role::Reference);
        if !matches!(role, Role::Student(_)) {
            code = code.with_constants(&self.rules.constants);
        }
        // A package's solutions come in many languages, but anyone else's must be graded or reported.
        let without_language = |error| match role {
            Role::Solution(_) => Unjudged::Skipped(error),
            Role::Student(_) | Role::Reference => Unjudged::Fault(error),
        };
        let recipe = match Recipe::new(
            &code,
            self.rules,
            &self.problem.name,
            self.executor.languages,
        ) {
            Ok(recipe) => recipe,
            Err(Unbuildable::NoLanguage(error)) => return Err(without_language(error)),
            Err(Unbuildable::Rejected(rejection)) => return Err(Unjudged::Rejected(rejection)),
        };
        self.executor
            .builder
            .check_installed(&recipe.language)
            .map_err(without_language)?;
        Ok(recipe)
    }

    pub fn program(
        &self,
        origin: &Origin,
        role: Role,
        shortcuts: Shortcuts,
    ) -> std::result::Result<Program, Unjudged> {
        let recipe = match origin {
            Origin::Builtin(name) => return Ok(Program::builtin(name, self.executor.sandbox)),
            Origin::Recipe(recipe) => recipe,
        };
        match self.executor.build_for(self.rules, recipe, shortcuts)? {
            Built::Program(program) => Ok(*program),
            Built::Rejected(_)
                if matches!(role, Role::Student(_)) && self.included_files_are_broken(recipe) =>
            {
                Err(Unjudged::Fault(error!(
                    Course,
                    "with the files under include/, no accepted {} solution compiles either; \
                     run the judge without -s to see why",
                    recipe.language.title
                )))
            }
            Built::Rejected(rejection) => Err(Unjudged::Rejected(rejection)),
        }
    }

    /// Whether the teacher's included files are to blame for a rejection: true if even the accepted
    /// solutions in this language do not compile.
    fn included_files_are_broken(&self, rejected: &Recipe) -> bool {
        if self.rules.include.is_empty() {
            return false;
        }
        let mut tried_any = false;
        for solution in self
            .problem
            .solutions
            .iter()
            .filter(|solution| solution.is_accepted())
        {
            let Ok(recipe) = self.recipe(&solution.source, Role::Solution(solution)) else {
                continue;
            };
            if recipe.language.name != rejected.language.name {
                continue;
            }
            let built = self
                .executor
                .build(&recipe, &self.rules.limits, Shortcuts::default());
            if !matches!(built, Ok(Built::Rejected(_))) {
                return false;
            }
            tried_any = true;
        }
        tried_any
    }

    /// The compile error behind a crash, if the program crashed on importing a module with a syntax error.
    pub fn broken_module(
        &self,
        origin: &Origin,
        cases: &[CaseResult],
    ) -> Result<Option<Rejection>> {
        let Some(recipe) = origin.recipe() else {
            return Ok(None);
        };
        let crashes = cases
            .iter()
            .filter(|case| case.verdict == Verdict::Re)
            .filter_map(|case| case.evidence.as_ref());
        let mut suspects = crashes.map(|evidence| recipe.for_modules_named_in(&evidence.stderr));
        for check in suspects
            .find(|checks| !checks.is_empty())
            .unwrap_or_default()
        {
            if let Built::Rejected(rejection) =
                self.executor
                    .build(&check, &self.rules.limits, Shortcuts::default())?
            {
                return Ok(Some(rejection));
            }
        }
        Ok(None)
    }

    /// The stored results of this program under these rules, or `None` without a cache. `also` gives the
    /// digests of whatever else they depend on.
    pub fn result_log(
        &self,
        origin: &Origin,
        also: impl FnOnce() -> Result<Vec<Hash>>,
    ) -> Result<Option<ResultLog<'a>>> {
        let Some(cache) = &self.executor.cache else {
            return Ok(None);
        };
        let mut digests = also()?;
        digests.push(match origin {
            Origin::Builtin(name) => digest(name),
            Origin::Recipe(recipe) => self.executor.build_key(recipe, &self.rules.limits)?,
        });
        let digests: Vec<_> = digests.iter().map(Hash::as_bytes).collect();
        // With the name in the key, one problem never has to read past another's results.
        let key = digest(&(
            self.executor.environment()?,
            &self.problem.name,
            self.rules,
            digests,
        ));
        Ok(Some(cache.results(&key)))
    }
}
