//! One try at a case: what every way of judging needs to run the program and to record what it did.
//! Whether the output is right is not decided here.

use super::compare::compare;
use super::input::Feeding;
use super::limits::{self, Allowance, Timing};
use crate::exec::{Execution, Exit, Job, Output, Runner, inherited_limit, make_traversable};
use crate::files::{first_bytes, open_data};
use crate::languages::Program;
use crate::model::{
    Blame, Case, CaseResult, Evidence, OrBlame, Result, Rules, Verdict, bail, text,
};
use std::fs;
use std::io::{self, Read};
use std::time::Duration;

/// How many lines of an input, an output or a message are kept as evidence.
pub const LINES_SHOWN: usize = 8;
const INPUT_BYTES_SHOWN: u64 = 2048;
/// With less room than this, a write may well have failed.
const FULL_DISK_BYTES: u64 = 256 << 10;

/// Whether other programs run at the same time.
#[derive(Clone, Copy, PartialEq)]
pub enum Company {
    Shared,
    /// The second try of a case whose first may have been decided by load.
    Alone,
}

pub struct Attempt<'t> {
    pub(super) rules: &'t Rules,
    /// The programs of [`Way::tools`](super::Way::tools), in that order.
    pub(super) tools: &'t [Program],
    pub(super) case: &'t Case,
    pub(super) company: Company,
    pub(super) evidence: Evidence,
    /// Set by a timeout that load or a slow interactor may have caused.
    pub(super) doubtful: bool,
    /// Wall time that the program may spend waiting, on top of its limit.
    pub(super) extra_wall: Duration,
    /// It starts as the usual one for the case.
    pub feeding: Feeding,
    /// A limit of the judge's own that may have made the program fail.
    inherited_limit: Option<String>,
    program: &'t Program,
    timing: Timing,
}

pub struct Conclusion {
    pub result: CaseResult,
    /// Whether a second try, alone, might give another verdict.
    pub doubtful: bool,
}

/// How a run of the program ended.
pub(super) enum Ending {
    Normal(Finished),
    /// It crashed, broke a limit or wrote no output file, so there is nothing to check.
    Failed(CaseResult),
}

pub(super) struct Finished {
    /// What it printed or, if the problem names an output file, what it wrote there.
    pub output: Output,
    /// Whether it left files that nobody asked for.
    pub left_files: bool,
}

impl Finished {
    pub fn open(&self) -> Result<Box<dyn Read + '_>> {
        self.output
            .open()
            .or_blame(Blame::Machine, "cannot read the output")
    }

    pub fn first_bytes(&self, count: u64) -> Result<Vec<u8>> {
        self.output
            .first(count)
            .or_blame(Blame::Machine, "cannot read the output")
    }
}

impl<'t> Attempt<'t> {
    pub fn new(
        rules: &'t Rules,
        tools: &'t [Program],
        program: &'t Program,
        case: &'t Case,
        company: Company,
    ) -> Self {
        let seconds = case.options.seconds.unwrap_or(rules.limits.seconds);
        Self {
            rules,
            tools,
            case,
            company,
            evidence: Evidence::default(),
            doubtful: false,
            extra_wall: Duration::ZERO,
            feeding: Feeding::usual(rules, case),
            inherited_limit: None,
            program,
            timing: Timing::new(seconds * program.language().time_factor),
        }
    }

    /// Turns a failure into an error if the machine may have caused it. The runner is as the run left it.
    pub fn rule_out_the_machine(
        &mut self,
        judged: Result<CaseResult>,
        runner: &Runner,
    ) -> Result<CaseResult> {
        if judged
            .as_ref()
            .is_ok_and(|result| result.verdict == Verdict::Ac)
        {
            return judged;
        }
        if let Some(limit) = &self.inherited_limit {
            bail!(Machine, "the program failed, but {limit}");
        }
        let result = judged?;
        let room = runner.room();
        if matches!(result.verdict, Verdict::Wa | Verdict::Re) && room < self.rules.limits.output {
            // Another run may have filled the disk and cleaned up since, which a try alone will show.
            self.doubtful = true;
            if room < FULL_DISK_BYTES || self.evidence.stderr.contains("No space left on device") {
                bail!(
                    Machine,
                    "the program failed, but the disk that holds its working folder is full; free some space"
                );
            }
        }
        Ok(result)
    }

    /// Adds the measurements and the evidence to what the way of judging found.
    pub fn conclude(mut self, judged: Result<CaseResult>) -> Conclusion {
        let mut result = judged.unwrap_or_else(|error| CaseResult::judge_error(&error));
        self.timing.record(&mut result);
        result.memory_limit_kib = self.program.memory_allowed(self.memory_limit()) / 1024;
        if result.verdict.is_failure() {
            let start = self
                .input()
                .ok()
                .and_then(|input| first_bytes(input, INPUT_BYTES_SHOWN).ok());
            self.evidence.input = text::head(&start.unwrap_or_default(), LINES_SHOWN);
            self.evidence.input_bytes = fs::metadata(&self.case.input).map_or(0, |file| file.len());
            result.evidence = Some(Box::new(self.evidence));
        }
        Conclusion {
            result,
            doubtful: self.doubtful,
        }
    }

    /// Accepts any run that ends well, and stores its output in `printed`.
    pub fn run_unchecked(
        &mut self,
        runner: &mut Runner,
        printed: &mut Vec<u8>,
    ) -> Result<CaseResult> {
        match self.run(runner)? {
            Ending::Normal(finished) => {
                *printed = finished.first_bytes(u64::MAX)?;
                Ok(CaseResult::accepted())
            }
            Ending::Failed(failure) => Ok(failure),
        }
    }

    pub(super) fn input(&self) -> Result<Box<dyn Read>> {
        self.feeding.form.open(self.case)
    }

    /// A case without an answer file has an empty answer.
    pub(super) fn answer(&self) -> Result<Box<dyn Read>> {
        match &self.case.answer {
            Some(path) => open_data(path, self.case.options.comparison.keeps_bytes()),
            None => Ok(Box::new(io::empty())),
        }
    }

    fn memory_limit(&self) -> u64 {
        self.case.options.memory.unwrap_or(self.rules.limits.memory)
    }

    pub(super) fn wall_limit(&self) -> Duration {
        self.timing.wall_limit() + self.extra_wall
    }

    /// Lays out the working folder, and returns the job that runs the program in it.
    pub(super) fn prepare(&self, runner: &mut Runner) -> Result<Job> {
        let options = &self.case.options;
        let seconds = self.timing.seconds_until_killed();
        let mut job = self.program.job(
            runner.scratch()?,
            seconds,
            self.memory_limit(),
            self.rules.limits.output,
        );
        job.command.extend(options.arguments.iter().map(Into::into));
        job.processes |= self.rules.allow_processes;
        job.read_only = self.rules.forbid_writing;
        job.quota.stderr_is_output = self.rules.stderr_counts_as_output;
        job.quota.wall = self.wall_limit();
        self.program.furnish(runner, &mut job)?;
        // An output file from the author's own trials must not pass for this run's.
        if let Some(name) = &self.rules.output_file {
            runner.withhold_file(&job, name)?;
        }
        if self.feeding.hides_trial_inputs {
            for name in self.program.trial_inputs() {
                runner.withhold_file(&job, name)?;
            }
        }
        for (name, content) in &options.files {
            runner.give_file(&mut job, name, &mut content.as_slice())?;
        }
        Ok(job)
    }

    /// Runs the program on the case's input.
    pub(super) fn run(&mut self, runner: &mut Runner) -> Result<Ending> {
        self.run_on(runner, &mut self.input()?)
    }

    pub(super) fn run_on(&mut self, runner: &mut Runner, input: &mut dyn Read) -> Result<Ending> {
        let mut job = self.prepare(runner)?;
        // A built-in solver knows only the standard streams.
        let input_file = self.rules.input_file.as_ref().filter(|_| !job.trusted);
        let output_file = self.rules.output_file.as_ref().filter(|_| !job.trusted);
        let run = match input_file {
            Some(name) => {
                runner.give_file(&mut job, name, input)?;
                runner.run(&job, &mut io::empty())?
            }
            None => runner.run(&job, input)?,
        };
        if let Some(mut failure) = self.failure_of(&run, &job)? {
            if failure.verdict == Verdict::Re && self.only_the_status_is_wrong(&run) {
                failure.message +=
                    "; the output is right, but a program must exit with 0: does `main` return 0?";
            }
            return Ok(Ending::Failed(failure));
        }
        if let Some(name) = output_file {
            return written_output(name, &job, &run);
        }
        Ok(Ending::Normal(Finished {
            left_files: run.left_files,
            output: run.stdout,
        }))
    }

    /// Records a run's measurements, and returns its result if it crashed or broke a limit.
    pub(super) fn failure_of(&mut self, run: &Execution, job: &Job) -> Result<Option<CaseResult>> {
        self.timing.note(run);
        self.doubtful = self.timing.is_doubtful(run);
        self.inherited_limit = self
            .inherited_limit
            .take()
            .or_else(|| inherited_limit(job, run));
        let stderr = self.program.stderr_of(run);
        self.evidence.stderr = limits::stderr_excerpt(&stderr);
        let allowance = Allowance {
            timing: &self.timing,
            memory: self.memory_limit(),
            output: self.rules.limits.output,
        };
        limits::failure_of(run, job, &stderr, &allowance)
    }

    fn only_the_status_is_wrong(&self, run: &Execution) -> bool {
        let ended_quietly = run.stderr.is_empty() && matches!(run.exit, Exit::Code(_));
        if !ended_quietly || !printed_anything(run) {
            return false;
        }
        let (Ok(mut answer), Ok(mut printed)) = (self.answer(), run.stdout.open()) else {
            return false;
        };
        matches!(
            compare(&mut answer, &mut printed, &self.case.options.comparison),
            Ok(None)
        )
    }
}

fn printed_anything(run: &Execution) -> bool {
    run.stdout.first(1).is_ok_and(|start| !start.is_empty())
}

/// The ending of a run whose output belongs in the file of this name.
fn written_output(name: &str, job: &Job, run: &Execution) -> Result<Ending> {
    let path = job.start_folder().join(name);
    // A program can put one of the links that it was given in the place of a file or folder.
    let is_own_file = path
        .canonicalize()
        .is_ok_and(|real| real == path && real.is_file());
    if !is_own_file {
        let instead = if printed_anything(run) {
            ", but printed to standard output"
        } else {
            ""
        };
        let message = format!("the program did not write {name}{instead}");
        return Ok(Ending::Failed(CaseResult::new(Verdict::Wa, message)));
    }
    make_traversable(&path, 0o600).reading(Blame::Machine, &path)?;
    Ok(Ending::Normal(Finished {
        output: path.into(),
        left_files: false,
    }))
}
