//! Looks for a small input on which a program fails, by trying generated inputs against the
//! reference solver.

mod generator;
mod search;

pub use search::{Counterexample, StressBudget};

use super::new_case::NewCase;
use super::reference::Reference;
use super::target::Target;
use crate::building::Built;
use crate::engine::{Programs, Progress};
use crate::files::listing::code_of;
use crate::model::{Rejection, Result, Work, bail};
use crate::submissions::{HandedIn, load_class};
use search::FailureSearch;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The settings of one stress test.
pub struct StressTest {
    pub target: Target,
    pub submission: PathBuf,
    pub seed: u64,
    /// The largest size that the generator is asked for.
    pub max_size: u32,
    pub budget: StressBudget,
    /// The name of the case that a failing input is to become.
    pub save_as: Option<String>,
}

pub enum StressResult {
    DoesNotCompile {
        source: String,
        rejection: Rejection,
    },
    NoFailure {
        inputs: u64,
        time: Duration,
    },
    /// A failing input was found. The case is not yet saved, so that the finding can be shown even
    /// if saving fails.
    Failure {
        finding: Box<Counterexample>,
        new_case: Option<NewCase>,
    },
}

impl StressTest {
    pub fn run(&self, progress: &dyn Progress) -> Result<StressResult> {
        let (mut session, course) = self.target.load(self.save_as.as_deref())?;
        let problem = &course.problems[0];
        let new_case = self
            .save_as
            .as_ref()
            .map(|name| NewCase::named(name, problem, &course.folders[0]))
            .transpose()?;
        let submissions = std::slice::from_ref(&self.submission);
        let handed_in = HandedIn {
            submissions: submissions.into(),
            ..HandedIn::default()
        };
        let authors = load_class(&handed_in, &course, &session.unpacker())?.authors;
        let source = match authors[0].work.get(&problem.name) {
            Some(Work::Handed(source)) => source,
            Some(Work::Unclear { reason, .. }) => {
                bail!(Submission, "{}: {reason}", self.submission.display())
            }
            _ => bail!(
                Submission,
                "{} holds no solution to {}",
                self.submission.display(),
                problem.name
            ),
        };

        session.isolate(&course, submissions, Programs::Any)?;
        let executor = session.executor(&course.languages)?;
        let mut reference = Reference::new(&executor, problem)?;
        if let Some(new_case) = &new_case {
            reference.take_options_of(&new_case.name);
        }
        let program = match executor.build_solution(&code_of(source)?, problem)? {
            Built::Program(program) => program,
            Built::Rejected(rejection) => {
                return Ok(StressResult::DoesNotCompile {
                    source: source.shown_as.clone(),
                    rejection,
                });
            }
        };

        let started = Instant::now();
        let search = FailureSearch::new(&reference, &program, self.seed, self.max_size)?;
        Ok(match search.run(self.budget, progress)? {
            (_, Some(finding)) => StressResult::Failure {
                finding: Box::new(finding),
                new_case,
            },
            (inputs, None) => StressResult::NoFailure {
                inputs,
                time: started.elapsed(),
            },
        })
    }
}
