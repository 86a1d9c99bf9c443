//! One try at a case: run the program, then have its output checked.

use super::verdict::{self, Timing};
use super::workshop::Station;
use crate::check::{Bench, Ruling, ValidatorRun, compare, converse, likely_mistake, output_digest};
use crate::exec::{Breach, Execution, Exit, Job, Output, Runner, make_traversable};
use crate::files::{first_bytes, open_answer, open_data};
use crate::model::{
    Afterwards, Case, CaseResult, Check, Context, Evidence, Hint, Protocol, Result, Rules, Validator, Verdict, bail,
    text,
};
use crate::problems::{self, MAX_INPUT_BYTES};
use crate::program::Program;
use std::fs::{self, File};
use std::io::{self, Read};
use std::time::Duration;

/// Hints need the whole answer and output in memory.
const EXAMINED_BYTES: u64 = 256 << 10;
const LINES_SHOWN: usize = 8;

/// Judges a repaired output, where the answer file alone cannot.
type IsRight<'a> = &'a dyn Fn(&[u8]) -> bool;

pub struct Attempt<'t> {
    rules: &'t Rules,
    validators: &'t [(&'t Validator, Program)],
    program: &'t Program,
    case: &'t Case,
    timing: Timing,
    evidence: Evidence,
    /// Set by a timeout that load or a slow interactor may have caused.
    doubtful: bool,
    /// Set on the second try, which has the machine to itself.
    alone: bool,
}

impl<'t> Attempt<'t> {
    pub fn new(
        rules: &'t Rules,
        validators: &'t [(&'t Validator, Program)],
        program: &'t Program,
        case: &'t Case,
        alone: bool,
    ) -> Self {
        let timing = Timing::new(case.options.seconds.unwrap_or(rules.limits.seconds) * program.language().time_factor);
        Self { rules, validators, program, case, timing, evidence: Evidence::default(), doubtful: false, alone }
    }

    fn input(&self) -> Result<Box<dyn Read>> {
        open_data(&self.case.input, self.case.options.comparison.keeps_bytes())
    }

    fn answer(&self) -> Result<Box<dyn Read>> {
        self.case
            .answer
            .as_ref()
            .map_or(Ok(Box::new(io::empty())), |answer| open_data(answer, self.case.options.comparison.keeps_bytes()))
    }

    /// The result, and whether it is in doubt.
    pub fn finish(mut self, result: Result<CaseResult>) -> (CaseResult, bool) {
        let mut result = result.unwrap_or_else(|error| CaseResult::new(Verdict::Je, error.0));
        self.timing.record(&mut result);
        result.memory_limit_kib = self.program.memory_allowed(self.memory_limit()) / 1024;
        if result.verdict.is_failure() {
            let start = self.input().ok().and_then(|input| first_bytes(input, 2048).ok()).unwrap_or_default();
            self.evidence.input_bytes = fs::metadata(&self.case.input).map_or(0, |file| file.len());
            self.evidence.input = text::head(&start, LINES_SHOWN);
            result.evidence = Some(Box::new(self.evidence));
        }
        (result, self.doubtful)
    }

    /// Accepts any run that ends well, and keeps what it printed.
    pub fn run_unchecked(&mut self, station: &mut Station, printed: &mut Vec<u8>) -> Result<CaseResult> {
        let job = self.prepare(&mut station.runner)?;
        match self.execute(&mut station.runner, job, &mut self.input()?)? {
            Ok((_, output)) => *printed = output.first(u64::MAX).context("cannot read the output")?,
            Err(failure) => return Ok(failure),
        }
        Ok(CaseResult::new(Verdict::Ac, ""))
    }

    pub fn run(&mut self, station: &mut Station) -> Result<CaseResult> {
        let Some((first, first_program)) = self.validators.first() else {
            let job = self.prepare(&mut station.runner)?;
            return match self.execute(&mut station.runner, job, &mut self.input()?)? {
                Ok((run, output)) => self.check_by_ourselves(&run, &output),
                Err(failure) => Ok(failure),
            };
        };
        let (runner, bench) = station.with_bench()?;
        bench.store("input", &mut self.input()?)?;
        bench.store("answer", &mut self.answer()?)?;
        let is_interactive = matches!(self.rules.check, Check::Interactor { .. });
        let partner_wall = is_interactive.then(|| self.wall_limit());
        let validator = ValidatorRun::new(
            bench,
            first,
            first_program,
            &self.rules.limits,
            &self.case.options.validator_arguments,
            partner_wall,
        )?;
        for pass in 1.. {
            let result = if is_interactive {
                self.interact(runner, bench, &validator)?
            } else {
                self.run_and_check(runner, bench, &validator)?
            };
            if result.verdict != Verdict::Ac || !validator.take_next_pass(bench)? {
                return if result.verdict == Verdict::Ac { self.ask_other_checkers(bench, result) } else { Ok(result) };
            }
            if pass >= first.passes {
                break;
            }
        }
        bail!(
            "the validator asked for more than the {} that the problem allows",
            text::counted(first.passes as usize, "run")
        )
    }

    fn memory_limit(&self) -> u64 {
        self.case.options.memory.unwrap_or(self.rules.limits.memory)
    }

    fn wall_limit(&self) -> Duration {
        let waited_for_interactor = self.alone && matches!(self.rules.check, Check::Interactor { .. });
        self.timing.wall_limit()
            + Duration::from_secs_f64(if waited_for_interactor { self.rules.limits.checker_seconds } else { 0.0 })
    }

    /// The job, with its working folder laid out.
    fn prepare(&self, runner: &mut Runner) -> Result<Job> {
        let (limits, options) = (&self.rules.limits, &self.case.options);
        let mut job =
            self.program.job(runner.scratch()?, self.timing.seconds_until_killed(), self.memory_limit(), limits.output);
        job.command.extend(options.arguments.iter().map(Into::into));
        job.processes |= self.rules.allow_processes;
        (job.read_only, job.quota.stderr_is_output, job.quota.wall) =
            (self.rules.forbid_writing, self.rules.stderr_counts_as_output, self.wall_limit());
        for (name, path) in self.program.data_files() {
            job.quota.disk += runner.seed(name, &mut File::open(&path).reading(&path)?)? + 1;
        }
        for (name, content) in &options.files {
            job.quota.disk += runner.seed(name, &mut content.as_slice())? + 1;
        }
        Ok(job)
    }

    /// The run and its output, or else the result of a run that left nothing to check.
    fn execute(
        &mut self,
        runner: &mut Runner,
        mut job: Job,
        input: &mut dyn Read,
    ) -> Result<std::result::Result<(Execution, Output), CaseResult>> {
        // A built-in solver knows only the standard streams.
        let named_file = |name: &'_ Option<String>| name.clone().filter(|_| !job.trusted);
        let (input_file, output_file) = (named_file(&self.rules.input_file), named_file(&self.rules.output_file));
        let mut run = match input_file {
            Some(name) => {
                job.quota.disk += runner.seed(&name, input)? + 1;
                runner.run(&job, &mut io::empty())?
            }
            None => runner.run(&job, input)?,
        };
        run.left_files &= job.quota.disk == self.rules.limits.output;
        if let Some(mut failure) = self.failure_of(&run, &job)? {
            let only_its_status =
                failure.verdict == Verdict::Re && run.stderr.is_empty() && matches!(run.exit, Exit::Code(_));
            if only_its_status && self.printed_the_answer(&run) {
                failure.message += "; the output is right, but a program must exit with 0: does `main` return 0?";
            }
            return Ok(Err(failure));
        }
        let printed = std::mem::replace(&mut run.stdout, Output::Bytes(Vec::new()));
        let Some(name) = output_file else { return Ok(Ok((run, printed))) };
        let path = std::path::Path::new(&job.folder).join(&name);
        if !fs::symlink_metadata(&path).is_ok_and(|file| file.is_file()) {
            let instead = if printed.first(1).is_ok_and(|start| start.is_empty()) {
                ""
            } else {
                ", but printed to standard output"
            };
            return Ok(Err(CaseResult::new(Verdict::Wa, format!("the program did not write {name}{instead}"))));
        }
        make_traversable(&path, 0o600).reading(&path)?;
        run.left_files = false;
        Ok(Ok((run, path.into())))
    }

    fn printed_the_answer(&self, run: &Execution) -> bool {
        let (Ok(mut answer), Ok(mut printed)) = (self.answer(), run.stdout.open()) else { return false };
        run.stdout.first(1).is_ok_and(|start| !start.is_empty())
            && matches!(compare(&mut answer, &mut printed, &self.case.options.comparison), Ok(None))
    }

    fn failure_of(&mut self, run: &Execution, job: &Job) -> Result<Option<CaseResult>> {
        self.timing.note(run);
        let stderr = self.program.stderr_of(run);
        self.evidence.stderr = verdict::stderr_excerpt(&stderr);
        self.doubtful = self.timing.is_doubtful(run);

        verdict::failure_of(run, job, &stderr, &self.timing, self.memory_limit(), self.rules.limits.output)
    }

    fn check_by_ourselves(&mut self, run: &Execution, output: &Output) -> Result<CaseResult> {
        let comparison = &self.case.options.comparison;
        let mut printed = output.open().context("cannot read the output")?;
        if let Check::Builtin(name) = &self.rules.check {
            let Some(check) = problems::find(name)?.check else { bail!("the built-in problem {name} has no checker") };
            let whole = |data: Box<dyn Read>| first_bytes(data, MAX_INPUT_BYTES).context("cannot read the case");
            let (input, answer) = (whole(self.input()?)?, whole(self.answer()?)?);
            let Err(reason) = check(&input, &answer, &mut printed)? else {
                return Ok(CaseResult::new(Verdict::Ac, ""));
            };
            let is_right = |mut repaired: &[u8]| check(&input, &answer, &mut repaired) == Ok(Ok(()));
            return self.wrong_answer(reason, run, output, Some(&is_right));
        }
        let Some(path) = &self.case.answer else { bail!("the case has no answer file") };
        let mut answer = open_answer(path, comparison.keeps_bytes())?;
        let Some(mismatch) = compare(&mut answer, &mut printed, comparison).reading(path)? else {
            return Ok(CaseResult::new(Verdict::Ac, ""));
        };
        self.evidence.difference = Some(mismatch.difference);
        self.wrong_answer(mismatch.message, run, output, None)
    }

    fn wrong_answer(
        &mut self,
        message: String,
        run: &Execution,
        output: &Output,
        is_right: Option<IsRight>,
    ) -> Result<CaseResult> {
        let comparison = &self.case.options.comparison;
        let answer = first_bytes(self.answer()?, EXAMINED_BYTES).context("cannot read the answer")?;
        let printed = output.first(EXAMINED_BYTES).context("cannot read the output")?;
        let is_whole = |bytes: &[u8]| (bytes.len() as u64) < EXAMINED_BYTES;
        let mismatch = compare(&mut self.answer()?, &mut output.open().context("cannot read the output")?, comparison)
            .ok()
            .flatten();
        let matches_answer =
            |mut repaired: &[u8]| matches!(compare(&mut answer.as_slice(), &mut repaired, comparison), Ok(None));
        let whole =
            (printed.is_empty() || (is_whole(&answer) && is_whole(&printed))).then_some((&answer[..], &printed[..]));
        let hint = likely_mistake(whole, mismatch.as_ref(), comparison, is_right.unwrap_or(&matches_answer));
        if self.evidence.difference.is_none() {
            self.evidence.output = text::head(&printed, LINES_SHOWN);
        }
        Ok(CaseResult {
            hint: if hint == Some(Hint::NoOutput) && run.left_files { Some(Hint::WroteFile) } else { hint },
            output_digest: is_whole(&printed).then(|| output_digest(&printed)),
            ..CaseResult::new(Verdict::Wa, message)
        })
    }

    fn result_of(&mut self, ruling: Ruling) -> CaseResult {
        let first_line = text::head(ruling.message.lines().next().unwrap_or_default().as_bytes(), 1);
        if first_line != ruling.message {
            self.evidence.checker = text::head(ruling.message.as_bytes(), LINES_SHOWN);
        }
        let message = if first_line.is_empty() && !ruling.accepted {
            "the checker rejected the output".into()
        } else {
            first_line
        };
        CaseResult {
            credit: ruling.credit,
            ..CaseResult::new(if ruling.accepted { Verdict::Ac } else { Verdict::Wa }, message)
        }
    }

    fn run_and_check(&mut self, runner: &mut Runner, bench: &mut Bench, checker: &ValidatorRun) -> Result<CaseResult> {
        let (job, input) = (self.prepare(runner)?, bench.path("input"));
        let (run, output) = match self.execute(runner, job, &mut File::open(&input).reading(&input)?)? {
            Ok(finished) => finished,
            Err(failure) => return Ok(failure),
        };
        bench.store("output", &mut output.open().context("cannot read the output")?)?;
        let result = self.result_of(checker.check(bench)?);
        if result.verdict == Verdict::Ac {
            return Ok(result);
        }
        let mut wrong = CaseResult { credit: result.credit, ..self.wrong_answer(result.message, &run, &output, None)? };
        // Many answers may be right, so only a hint that holds for all of them is given.
        wrong.hint = wrong.hint.filter(|hint| {
            matches!(
                hint,
                Hint::NoOutput | Hint::WroteFile | Hint::ExtraText | Hint::IntegerOverflow | Hint::DecimalComma
            )
        });
        Ok(wrong)
    }

    fn interact(&mut self, runner: &mut Runner, bench: &mut Bench, interactor: &ValidatorRun) -> Result<CaseResult> {
        let job = Job { converses: true, ..self.prepare(runner)? };
        let dialogue = converse(runner, &job, bench, interactor)?;
        self.evidence.dialogue = dialogue.ending;
        let failure = self.failure_of(&dialogue.submission, &job);
        let ruling = dialogue.ruling.inspect_err(|_| self.doubtful = false)?;
        if dialogue.rejected_first {
            self.doubtful = false;
        } else if let Some(mut failure) = failure? {
            if dialogue.submission.breach == Some(Breach::Wall) {
                self.doubtful |= dialogue.interactor_was_slow;
                failure.message += "; is the output flushed after each line?";
            }
            return Ok(failure);
        }
        let result = self.result_of(ruling);
        match &self.rules.check {
            Check::Interactor { then, .. } if result.verdict == Verdict::Ac => {
                Ok(self.check_transcript(then, bench, interactor)?.unwrap_or(result))
            }
            _ => Ok(result),
        }
    }

    /// A testlib interactor may accept any dialogue, and leave the verdict to whoever reads its file.
    fn check_transcript(
        &mut self,
        then: &Afterwards,
        bench: &Bench,
        interactor: &ValidatorRun,
    ) -> Result<Option<CaseResult>> {
        let is_blank = |data| first_bytes(data, EXAMINED_BYTES).is_ok_and(|bytes| bytes.trim_ascii().is_empty());
        match then {
            Afterwards::Checker(_) => return bench.store("output", &mut interactor.transcript()).map(|_| None),
            _ if self.validators[0].0.protocol != Protocol::Testlib
                || is_blank(interactor.transcript())
                || is_blank(self.answer()?) =>
            {
                return Ok(None);
            }
            _ => {}
        }
        let mismatch = compare(&mut self.answer()?, &mut interactor.transcript(), &self.case.options.comparison);
        let Some(mismatch) = mismatch.context("cannot read the interactor's output")? else { return Ok(None) };
        if matches!(then, Afterwards::Nothing) {
            bail!(
                "the interactor's output file differs from the answer, and nothing says how to judge that: set `checker` or `compare` for this problem"
            );
        }
        self.evidence.difference = Some(mismatch.difference);
        Ok(Some(CaseResult::new(Verdict::Wa, mismatch.message)))
    }

    fn ask_other_checkers(&mut self, bench: &mut Bench, mut result: CaseResult) -> Result<CaseResult> {
        for (checker, program) in &self.validators[1..] {
            if result.verdict == Verdict::Ac {
                let checker = ValidatorRun::new(
                    bench,
                    checker,
                    program,
                    &self.rules.limits,
                    &self.case.options.validator_arguments,
                    None,
                )?;
                let next = self.result_of(checker.check(bench)?);
                result = CaseResult {
                    credit: next.credit.or(result.credit.filter(|_| next.verdict == Verdict::Ac)),
                    ..next
                };
            }
        }
        Ok(result)
    }
}
