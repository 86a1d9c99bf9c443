//! From the facts of a run to TLE, MLE, OLE or RE.

use crate::check::examine_crash;
use crate::exec::{Breach, Execution, Exit, Job, Refusal};
use crate::model::{CaseResult, Clock, Hint, MIB, Result, Verdict, bail, text};
use std::time::Duration;

/// Busy neighbours slow a program's caches and cores, so it may run this far past its limit. If it
/// ends by then, it failed narrowly, and is run again alone.
const NARROW: f64 = 1.5;
/// A pass above this share of the limit is marked as close.
const CLOSE: f64 = 0.8;

/// A case's time limit, and the most that any of its passes used.
pub struct Timing {
    limit: f64,
    cpu: Duration,
    wall: Duration,
    memory: u64,
}

impl Timing {
    pub fn new(limit: f64) -> Self {
        Self { limit, cpu: Duration::ZERO, wall: Duration::ZERO, memory: 0 }
    }

    pub fn seconds_until_killed(&self) -> f64 {
        (self.limit * NARROW).max(self.limit + 0.05)
    }

    pub fn wall_limit(&self) -> Duration {
        Duration::from_secs_f64(2.0 * self.limit + 1.0)
    }

    fn is_over(&self, run: &Execution) -> bool {
        run.cpu.as_secs_f64() > self.limit
    }

    pub fn is_doubtful(&self, run: &Execution) -> bool {
        match run.breach {
            None => self.is_over(run),
            Some(Breach::Wall) => run.was_crowded(),
            Some(breach) => breach == Breach::Starved,
        }
    }

    pub fn note(&mut self, run: &Execution) {
        (self.cpu, self.wall, self.memory) =
            (self.cpu.max(run.cpu), self.wall.max(run.wall), self.memory.max(run.memory));
    }

    pub fn record(&self, result: &mut CaseResult) {
        let milliseconds = |time: Duration| time.as_micros() as f64 / 1000.0;
        (result.cpu_ms, result.wall_ms, result.memory_kib) =
            (milliseconds(self.cpu), milliseconds(self.wall), self.memory / 1024);
        self.mark_limit(result);
    }

    pub fn mark_limit(&self, result: &mut CaseResult) {
        result.time_limit_ms = shown(self.limit * 1000.0);
        result.close = result.verdict == Verdict::Ac && result.cpu_ms > CLOSE * result.time_limit_ms;
    }
}

fn shown(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// Nothing if the program ran to a normal end within its limits.
pub fn failure_of(
    run: &Execution,
    job: &Job,
    stderr: &str,
    timing: &Timing,
    memory_limit: u64,
    output_limit: u64,
) -> Result<Option<CaseResult>> {
    let mebibytes = |bytes: u64| shown(bytes as f64 / MIB as f64);
    let timeout = |clock, message| CaseResult { clock: Some(clock), ..CaseResult::new(Verdict::Tle, message) };
    let out_of_memory = || CaseResult {
        hint: (run.stack > memory_limit / 2).then_some(Hint::StackOverflow),
        ..CaseResult::new(
            Verdict::Mle,
            format!("needed more than the limit of {} MiB of memory", mebibytes(memory_limit)),
        )
    };
    let over_cpu = || timeout(Clock::Cpu, format!("used more than the limit of {} s of CPU time", shown(timing.limit)));
    Ok(Some(match run.breach {
        Some(Breach::Starved) => bail!("the program {}", run.ending()),
        Some(Breach::Memory) => out_of_memory(),
        Some(Breach::Output) => {
            CaseResult::new(Verdict::Ole, format!("printed more than the limit of {} MiB", mebibytes(output_limit)))
        }
        Some(Breach::Disk) => CaseResult::new(
            Verdict::Ole,
            format!("its files passed the limit of {} MiB, or were too many", mebibytes(output_limit)),
        ),
        Some(Breach::Cpu) => over_cpu(),
        _ if timing.is_over(run) => over_cpu(),
        Some(Breach::Wall) => timeout(
            Clock::Wall,
            format!("was asleep or waiting past the limit of {} s of wall time", shown(job.quota.wall.as_secs_f64())),
        ),
        None if run.exit == Exit::Code(0) => return Ok(None),
        None if job.trusted && run.exit == Exit::Code(2) => {
            bail!("the reference solver rejects this input: {}", stderr.trim().trim_start_matches("error: "))
        }
        None | Some(Breach::Processes | Breach::Stopped) => {
            let crash = examine_crash(run.exit, stderr);
            if crash.out_of_memory {
                return Ok(Some(out_of_memory()));
            }
            let what =
                crash.exception.map_or_else(|| run.ending(), |exception| format!("{exception}; {}", run.ending()));
            CaseResult {
                hint: crash.hint,
                ..CaseResult::new(Verdict::Re, text::clip(&text::visible(what), 200) + &refusals(run, stderr))
            }
        }
    }))
}

fn refusals(run: &Execution, stderr: &str) -> String {
    let name = |refusal: &Refusal| match refusal {
        Refusal::Process => "starting a process",
        Refusal::Network => "using the network",
        Refusal::Signal => "signalling another process",
    };
    let mut refused: Vec<&str> = run.refusals.iter().map(name).collect();
    // Landlock tells us nothing, but the program often does.
    if refused.is_empty()
        && ["Permission denied", "EACCES", "AccessDeniedException", "PermissionDenied"]
            .iter()
            .any(|sign| stderr.contains(sign))
    {
        refused.push("access to a file, it seems");
    }
    if refused.is_empty() { String::new() } else { format!("; the sandbox refused {}", refused.join(" and ")) }
}

/// The end of the error output; or the start of a stack trace that puts its message there.
pub fn stderr_excerpt(stderr: &str) -> String {
    const LINES: usize = 8;
    match stderr.find("Exception in thread \"").or(stderr.contains("\nNode.js v").then_some(0)) {
        Some(start) => text::head(&stderr.as_bytes()[start..], LINES),
        None => text::tail(stderr.as_bytes(), LINES),
    }
}
