//! A problem's reference solver, asked about inputs that are not yet cases.

use crate::engine::{CaseJudge, Workshop};
use crate::exec::Folder;
use crate::load::code_of;
use crate::model::{Case, CaseResult, Check, Context, Error, Problem, Result, Solver, Source, Verdict, bail};
use crate::problems::{self, Builtin};
use crate::program::{Built, Program};
use std::fs;

pub struct Reference<'a, 'w> {
    pub(super) workshop: &'a Workshop<'w>,
    pub(super) problem: &'a Problem,
    solver: Answerer,
    judge: CaseJudge<'a, 'w>,
    /// Holds each worker's current input and answer.
    folder: Folder,
}

enum Answerer {
    Builtin(&'static Builtin),
    Program(Box<Program>),
}

impl<'a, 'w> Reference<'a, 'w> {
    /// The problem's `solver`, or else its first accepted solution that builds here.
    pub fn new(workshop: &'a Workshop<'w>, problem: &'a Problem) -> Result<Self> {
        let build = |source: &Source| match workshop
            .solution(&code_of(source)?.with_constants(&problem.rules.constants), problem)?
        {
            Built::Program(program) => Ok(Answerer::Program(Box::new(program))),
            Built::Rejected { message, .. } => {
                bail!("the reference solver {} does not compile:\n{message}", source.shown_as)
            }
        };
        let solver = match &problem.solver {
            Some(Solver::Builtin(name)) => Answerer::Builtin(problems::find(name)?),
            Some(Solver::Source(source)) => build(source)?,
            None => {
                let mut accepted = problem
                    .solutions
                    .iter()
                    .filter(|solution| solution.is_accepted())
                    .map(|solution| build(&solution.source));
                let first = accepted.next().ok_or(Error(format!(
                    "{0} has no reference solver: set `solver` under [problems.{0}] in judge.toml",
                    problem.name
                )))?;
                first.or_else(|error| accepted.find(Result::is_ok).unwrap_or(Err(error)))?
            }
        };
        Ok(Self {
            workshop,
            problem,
            solver,
            judge: CaseJudge::new(workshop, &problem.rules)?,
            folder: workshop.sandbox.memory_folder()?,
        })
    }

    pub(super) fn builtin(&self) -> Option<&'static Builtin> {
        if let Answerer::Builtin(builtin) = self.solver { Some(builtin) } else { None }
    }

    pub fn keeps_bytes(&self) -> bool {
        self.problem.cases[0].options.comparison.keeps_bytes()
    }

    /// A case with the options of the problem's first, in this thread's own files.
    fn staged(&self, input: &[u8], answer: &[u8]) -> Result<Case> {
        let stage = |extension: &str, bytes: &[u8]| {
            let path = self
                .folder
                .path()
                .join(format!("{}.{extension}", rayon::current_thread_index().map_or(0, |index| index + 1)));
            // A new file, since ext4 flushes one that is truncated and rewritten.
            _ = fs::remove_file(&path);
            fs::write(&path, bytes).writing(&path).map(|()| path)
        };
        Ok(Case {
            input: stage("in", input)?,
            answer: Some(stage("out", answer)?),
            options: self.problem.cases[0].options.clone(),
            ..Case::default()
        })
    }

    /// The inner error is the solver's refusal of this input.
    pub fn answer(&self, input: &[u8]) -> Result<Result<Vec<u8>>> {
        let program = match &self.solver {
            Answerer::Builtin(builtin) => {
                return Ok((builtin.solve)(input)
                    .map(String::into_bytes)
                    .context("the reference solver rejects the input"));
            }
            Answerer::Program(program) => program,
        };
        let case = self.staged(input, b"")?;
        let answer = match self.problem.rules.check {
            // The interactor knows the answers; the solver shows that the input can be solved.
            Check::Interactor { .. } => Some(self.judge.judge(program, &case).result)
                .filter(|result| result.verdict != Verdict::Ac)
                .map_or(Ok(Vec::new()), |result| Err(Box::new(result))),
            _ => self.judge.output(program, &case),
        };
        match answer {
            Ok(answer) => Ok(Ok(answer)),
            Err(failure) if failure.verdict == Verdict::Je => bail!("{}", failure.message),
            Err(failure) => Ok(Err(Error(format!(
                "the reference solver gets {} on the input: {}",
                failure.verdict, failure.message
            )))),
        }
    }

    pub(super) fn judge(&self, program: &Program, input: &[u8], answer: &[u8]) -> Result<CaseResult> {
        Ok(self.judge.judge(program, &self.staged(input, answer)?).result)
    }
}
