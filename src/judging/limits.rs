//! From the facts of a run to TLE, MLE, OLE or RE. The output is not looked at here.

use super::explain::examine_crash;
use crate::builtin::sql;
use crate::exec::{Breach, Execution, Exit, Job, Refusal};
use crate::model::{
    Activity, CaseOptions, CaseResult, Cause, ExitStatus, Hint, MIB, Result, Verdict, bail, text,
};
use std::time::Duration;

/// The multiple of its time limit at which a program is killed. One that ends between the two may have been
/// slowed by other runs, and is run again alone.
const NARROW: f64 = 1.5;
/// A pass above this share of the limit is marked as close.
const CLOSE: f64 = 0.8;
/// The status with which a built-in solver refuses its input.
const REFUSED_INPUT: Exit = Exit::Code(2);

/// The status of a shell whose command was ended by SIGKILL.
const KILLED_IN_A_SHELL: Exit = Exit::Code(128 + libc::SIGKILL);

/// A case's time limit, and the most that any of its runs used.
pub struct Timing {
    limit: f64,
    cpu: Duration,
    wall: Duration,
    memory: u64,
}

impl Timing {
    /// The limit is in CPU seconds.
    pub fn new(limit: f64) -> Self {
        Self {
            limit,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            memory: 0,
        }
    }

    pub(super) fn seconds_until_killed(&self) -> f64 {
        (self.limit * NARROW).max(self.limit + 0.05)
    }

    pub(super) fn wall_limit(&self) -> Duration {
        Duration::from_secs_f64(2.0 * self.limit + 1.0)
    }

    pub(super) fn is_over(&self, run: &Execution) -> bool {
        run.cpu.as_secs_f64() > self.limit
    }

    /// Whether the machine, or its load, may have decided this run.
    pub(super) fn is_doubtful(&self, run: &Execution) -> bool {
        match run.breach {
            None => self.is_over(run) || run.was_killed() || run.exit == KILLED_IN_A_SHELL,
            Some(Breach::Wall) => run.was_crowded(),
            Some(breach) => breach == Breach::Starved,
        }
    }

    pub(super) fn note(&mut self, run: &Execution) {
        self.cpu = self.cpu.max(run.cpu);
        self.wall = self.wall.max(run.wall);
        self.memory = self.memory.max(run.memory);
    }

    pub(super) fn record(&self, result: &mut CaseResult) {
        let milliseconds = |time: Duration| time.as_micros() as f64 / 1000.0;
        result.cpu_ms = milliseconds(self.cpu);
        result.wall_ms = milliseconds(self.wall);
        result.memory_kib = self.memory / 1024;
        self.mark_limit(result);
    }

    /// Writes this limit into the result, and whether the result came close to it.
    pub fn mark_limit(&self, result: &mut CaseResult) {
        result.time_limit_ms = rounded(self.limit * 1000.0);
        result.close =
            result.verdict == Verdict::Ac && result.cpu_ms > CLOSE * result.time_limit_ms;
    }
}

/// The limits as the problem states them. A job's own quota has our margins added.
pub struct Allowance<'a> {
    pub timing: &'a Timing,
    pub memory: u64,
    pub output: u64,
    pub options: &'a CaseOptions,
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

fn mebibytes(bytes: u64) -> f64 {
    rounded(bytes as f64 / MIB as f64)
}

/// The failure of a run, or `None` if the program ran to a normal end within its limits.
pub fn failure_of(
    run: &Execution,
    job: &Job,
    stderr: &str,
    allowed: &Allowance,
) -> Result<Option<CaseResult>> {
    let output_limit = mebibytes(allowed.output);
    let failure = match run.breach {
        Some(Breach::Starved) => bail!(Machine, "the program {}", run.ending()),
        Some(Breach::Memory) => out_of_memory(run, allowed),
        Some(Breach::Output) => CaseResult::new(
            Verdict::Ole,
            format!("printed more than the limit of {output_limit} MiB"),
        ),
        Some(Breach::Disk) => {
            let message =
                format!("its files passed the limit of {output_limit} MiB, or were too many");
            CaseResult::new(Verdict::Ole, message)
        }
        Some(Breach::Cpu) if run.wanted_input && !job.converses => CaseResult {
            hint: Some(Hint::ReadPastEnd),
            ..CaseResult::timeout(Activity::AskingForInput, allowed.timing.limit)
        },
        Some(Breach::Cpu) => out_of_cpu_time(allowed.timing),
        _ if allowed.timing.is_over(run) => out_of_cpu_time(allowed.timing),
        Some(Breach::Wall) => {
            let activity = if run.wanted_input {
                Activity::WaitingForInput
            } else {
                Activity::Sleeping
            };
            CaseResult::timeout(activity, job.quota.wall.as_secs_f64())
        }
        None if run.exit == Exit::Code(0) => return Ok(None),
        None if run.was_killed_from_outside() => bail!(
            Machine,
            "the program {} from outside, as happens when the machine runs out of memory",
            run.ending()
        ),
        None if job.trusted && run.exit == REFUSED_INPUT => {
            let reason = stderr.trim().trim_start_matches("error: ");
            if job.command.iter().any(|word| word == sql::ARGUMENT) {
                bail!(Course, "the statements in this case's input fail: {reason}");
            }
            bail!(Course, "the reference solver rejects this input: {reason}")
        }
        None if is_an_ordinary_exit(run.exit, stderr, allowed.options) => return Ok(None),
        None | Some(Breach::Processes | Breach::Stopped) => crash(run, stderr, allowed),
    };
    Ok(Some(failure))
}

/// Whether a status other than 0 is left to the case's `exit_status`. An uncaught exception does not
/// pass for the wanted status, unless the case's `stderr` names it.
fn is_an_ordinary_exit(exit: Exit, stderr: &str, options: &CaseOptions) -> bool {
    let (Exit::Code(code), Some(wanted)) = (exit, options.exit_status) else {
        return false;
    };
    let crash = examine_crash(exit, stderr);
    let is_wrong_anyway =
        matches!(wanted, ExitStatus::Exactly(status) if i32::from(status) != code);
    let is_asked_for = |exception: &String| {
        let name = exception.rsplit('.').next();
        name.zip(options.stderr.as_ref())
            .is_some_and(|(name, text)| text.contains(name))
    };
    !crash.out_of_memory && (is_wrong_anyway || crash.exception.as_ref().is_none_or(is_asked_for))
}

pub fn out_of_cpu_time(timing: &Timing) -> CaseResult {
    CaseResult::timeout(Activity::Computing, timing.limit)
}

fn out_of_memory(run: &Execution, allowed: &Allowance) -> CaseResult {
    let message = format!(
        "needed more than the limit of {} MiB of memory",
        mebibytes(allowed.memory)
    );
    let was_mostly_stack = run.stack > allowed.memory / 2;
    CaseResult {
        hint: was_mostly_stack.then_some(Hint::StackOverflow),
        ..CaseResult::new(Verdict::Mle, message)
    }
}

fn crash(run: &Execution, stderr: &str, allowed: &Allowance) -> CaseResult {
    let crash = examine_crash(run.exit, stderr);
    if crash.out_of_memory {
        return out_of_memory(run, allowed);
    }
    let what = match (&crash.exception, &crash.place) {
        (Some(name), Some(place)) => format!("{name} at {place}; {}", run.ending()),
        (Some(name), None) => format!("{name}; {}", run.ending()),
        (None, _) => run.ending(),
    };
    let cause = match (crash.exception, run.exit) {
        (Some(name), _) => Cause::Exception {
            name: text::clip(&name, 200),
        },
        (None, Exit::Code(status)) => Cause::ExitStatus { status },
        (None, Exit::Signal(number)) => Cause::Signal { number },
    };
    let mut message = text::clip(&text::visible(what), 200);
    let refused = refusals(run, stderr);
    if !refused.is_empty() {
        message += &format!("; the sandbox refused {}", refused.join(" and "));
    }
    CaseResult {
        hint: crash.hint,
        cause: Some(cause),
        places: crash.place.into_iter().collect(),
        ..CaseResult::new(Verdict::Re, message)
    }
}

/// What the sandbox kept the program from doing.
fn refusals(run: &Execution, stderr: &str) -> Vec<&'static str> {
    const DENIALS: [&str; 4] = [
        "Permission denied",
        "EACCES",
        "AccessDeniedException",
        "PermissionDenied",
    ];
    let name = |refusal: &Refusal| match refusal {
        Refusal::Process => "starting a process",
        Refusal::Network => "using the network",
        Refusal::Signal => "signalling another process",
    };
    // Landlock does not tell us when it refuses a file, but the program's own message often does.
    if run.observed.refusals.is_empty() && DENIALS.iter().any(|denial| stderr.contains(denial)) {
        return vec!["access to a file, it seems"];
    }
    run.observed.refusals.iter().map(name).collect()
}

/// The lines of the error output that say most. Java and Node put their message before the stack
/// trace, and everything else puts it last.
pub fn stderr_excerpt(stderr: &str) -> String {
    const LINES: usize = 8;
    let java_trace = stderr.find("Exception in thread \"");
    let node_trace = stderr.contains("\nNode.js v").then_some(0);
    match java_trace.or(node_trace) {
        Some(start) => text::head(&stderr.as_bytes()[start..], LINES),
        None => text::tail(stderr.as_bytes(), LINES),
    }
}
