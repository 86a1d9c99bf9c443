//! Runs a problem's reference solver on inputs that are not yet cases.

use crate::building::{Built, Program};
use crate::builtin::{self, Builtin};
use crate::engine::{CaseJudge, Executor};
use crate::exec::Folder;
use crate::files::listing::code_of;
use crate::model::{
    Case, CaseOptions, CaseResult, Context, Mode, OrBlame, Problem, Result, Solver, Source,
    Verdict, bail, error,
};
use std::fs;
use std::path::PathBuf;

/// A built reference solver, which answers inputs and judges other programs on them.
pub struct Reference<'a, 'e> {
    pub executor: &'a Executor<'e>,
    pub problem: &'a Problem,
    solver: ReadySolver,
    /// The options of the case that is being made, such as its arguments.
    options: &'a CaseOptions,
    judge: CaseJudge<'a, 'e>,
    /// Holds each worker's current input and answer.
    folder: Folder,
}

enum ReadySolver {
    Builtin(&'static Builtin),
    Program(Box<Program>),
}

impl<'a, 'e> Reference<'a, 'e> {
    /// Uses the problem's `solver`, or else its first accepted solution that builds here.
    pub fn new(executor: &'a Executor<'e>, problem: &'a Problem) -> Result<Self> {
        let solver = match &problem.solver {
            Some(Solver::Builtin(name)) => ReadySolver::Builtin(builtin::find(name)?),
            Some(Solver::Source(source)) => build(executor, problem, source)?,
            None => first_accepted(executor, problem)?,
        };
        let is_ordinary = |options: &&CaseOptions| {
            !options.ignores_output && options.expected_files.is_empty() && options.stderr.is_none()
        };
        let ordinary = problem
            .cases
            .iter()
            .map(|case| &case.options)
            .find(is_ordinary);
        Ok(Self {
            executor,
            problem,
            solver,
            options: ordinary.unwrap_or(&problem.cases[0].options),
            judge: CaseJudge::new(executor, &problem.rules)?,
            folder: executor.sandbox.memory_folder()?,
        })
    }

    pub fn builtin(&self) -> Option<&'static Builtin> {
        match self.solver {
            ReadySolver::Builtin(builtin) => Some(builtin),
            ReadySolver::Program(_) => None,
        }
    }

    /// Uses this case's options for later inputs. The default is those of the problem's first ordinary case.
    pub fn take_options_of(&mut self, case_name: &str) {
        if let Some(case) = self
            .problem
            .cases
            .iter()
            .rfind(|case| case.name == case_name)
        {
            self.options = &case.options;
        }
    }

    /// Whether inputs are used exactly as given, without cleaning.
    pub fn keeps_bytes(&self) -> bool {
        self.problem
            .rules
            .clean_input
            .map_or(self.options.comparison.keeps_bytes(), |is_cleaned| {
                !is_cleaned
            })
    }

    /// Returns the solver's answer to this input. The inner error means that the solver refused the input.
    pub fn answer(&self, input: &[u8]) -> Result<Result<Vec<u8>>> {
        let program = match &self.solver {
            ReadySolver::Builtin(builtin) => {
                let answer = (builtin.solve)(input).map(String::into_bytes);
                return Ok(answer.context("the reference solver rejects the input"));
            }
            ReadySolver::Program(program) => program,
        };
        match self.judge.answer_of(program, &self.as_case(input, b"")?) {
            Ok(answer) if self.options.comparison.mode == Mode::Regex => Ok(Ok(
                regex_lite::escape(&String::from_utf8_lossy(&answer)).into(),
            )),
            Ok(answer) => Ok(Ok(answer)),
            Err(failure) if failure.verdict == Verdict::Je => bail!(Course, "{}", failure.message),
            Err(failure) => Ok(Err(error!(
                Course,
                "the reference solver gets {} on the input: {}", failure.verdict, failure.message
            ))),
        }
    }

    pub fn judge(&self, program: &Program, input: &[u8], answer: &[u8]) -> Result<CaseResult> {
        Ok(self
            .judge
            .judge(program, &self.as_case(input, answer)?)
            .result)
    }

    fn as_case(&self, input: &[u8], answer: &[u8]) -> Result<Case> {
        Ok(Case {
            input: self.store("in", input)?,
            answer: Some(self.store("out", answer)?),
            options: self.options.clone(),
            ..Case::default()
        })
    }

    /// Writes this thread's own file with this extension.
    fn store(&self, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
        let thread = rayon::current_thread_index().map_or(0, |index| index + 1);
        let path = self.folder.path().join(format!("{thread}.{extension}"));
        // A new file is quicker, since ext4 flushes one that is truncated and rewritten.
        _ = fs::remove_file(&path);
        fs::write(&path, bytes).writing(&path)?;
        Ok(path)
    }
}

fn build(executor: &Executor, problem: &Problem, source: &Source) -> Result<ReadySolver> {
    let mut code = code_of(source)?.with_constants(&problem.rules.constants);
    code.is_reference = true;
    match executor.build_solution(&code, problem)? {
        Built::Program(program) => Ok(ReadySolver::Program(program)),
        Built::Rejected(rejection) => {
            bail!(
                Course,
                "the reference solver {} does not compile:\n{}",
                source.shown_as,
                rejection.message
            )
        }
    }
}

/// Builds the first accepted solution that compiles. If none does, returns the first one's error.
fn first_accepted(executor: &Executor, problem: &Problem) -> Result<ReadySolver> {
    let mut first_error = None;
    for solution in problem
        .solutions
        .iter()
        .filter(|solution| solution.is_accepted())
    {
        match build(executor, problem, &solution.source) {
            Ok(solver) => return Ok(solver),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| {
        error!(
            Course,
            "{0} has no reference solver: set `solver` under [problems.{0}] in judge.toml",
            problem.name
        )
    }))
}
