//! One run, inside the helper: start the program, watch its limits, and leave nothing behind.

use super::capture::{Drain, StderrSink, StdoutSink};
use super::job::{Request, Setup};
use super::platform::{self, Guard, Meter};
use super::{Breach, Execution, Exit, Job, channel, plain, scratch};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(10);
/// Looking for hidden files costs more than a sample, so it is done on every few ticks.
const DISK_TICKS: u32 = 4;
const MAX_PROCESSES: usize = 64;
pub const MAX_THREADS: usize = 1024;
/// After this many reads, let output gather: waking us for each line costs the program CPU time.
const CHATTY_READS: u32 = 32;
const NAP: Duration = Duration::from_millis(1);

/// What a running program and its descendants use.
#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    pub processes: usize,
    pub threads: usize,
    pub wants_to_run: bool,
}

pub fn run(
    job: &Job,
    files: &[OwnedFd],
    mut guard: Option<&mut Guard>,
    socket: &UnixStream,
    setup: &Setup,
    buffer: &mut [u8],
) -> io::Result<Execution> {
    let (stdout, stdout_writer) = Drain::new()?;
    let (stderr, stderr_writer) = Drain::new()?;
    let stdin = files
        .first()
        .ok_or(io::Error::other("no standard input was passed"))?;
    let streams = [
        stdin.as_fd(),
        files.get(1).map_or(stdout_writer.as_fd(), AsFd::as_fd),
        stderr_writer.as_fd(),
    ];
    let first_try = Instant::now();
    let (started, spawned) = loop {
        let started = Instant::now();
        match guard.as_mut().map_or_else(
            || plain::spawn(job, streams),
            |guard| guard.spawn(job, streams),
        ) {
            // A binary that the judge just wrote stays open in any process that it was starting at that moment.
            Err(error)
                if error.kind() == io::ErrorKind::ExecutableFileBusy
                    && first_try.elapsed() < Duration::from_secs(10) =>
            {
                std::thread::sleep(NAP)
            }
            spawned => break (started, spawned),
        }
    };
    let pid = spawned.map_err(|error| {
        io::Error::other(format!(
            "cannot start {}: {error}",
            job.command[0].display()
        ))
    })?;
    // Told of the exit directly, we need not be woken by each pipe's closing as well.
    let exit_notice = platform::exit_notice(pid);
    let _writers = exit_notice
        .is_some()
        .then_some((stdout_writer, stderr_writer));
    let mut watch = Watch {
        job,
        pid,
        started,
        meter: Meter::new(pid, job.processes || guard.is_none(), guard.as_deref()),
        guard,
        streams: Streams {
            stdout,
            stderr,
            kept_stdout: StdoutSink::new(&setup.spill),
            kept_stderr: StderrSink::default(),
            reads: 0,
        },
        last_tick: started,
        ticks: 0,
        cpu: Duration::ZERO,
        memory: 0,
        asleep: Duration::ZERO,
        idle: Duration::ZERO,
    };
    let breach = watch.until_end(socket, exit_notice.as_ref(), buffer);
    let ended_at = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    let wall = started.elapsed();
    let stack = if matches!(breach, Ok(Some(Breach::Memory))) {
        watch.meter.stack()
    } else {
        0
    };
    let remains = sweep(pid, watch.guard.as_deref());
    let breach = breach?;
    while !watch.printed_too_much() && watch.streams.drain(buffer)? > 0 {}

    // Limits are checked once more: a short run ends before the first tick.
    let (cpu, memory) = (remains.cpu.max(watch.cpu), remains.memory.max(watch.memory));
    let disk = scratch::usage(Path::new(&job.folder));
    let breach = breach.or(first_of([
        (
            cpu > job.quota.cpu || remains.exit == Exit::Signal(libc::SIGXCPU),
            Breach::Cpu,
        ),
        (memory > job.quota.memory, Breach::Memory),
        (watch.printed_too_much(), Breach::Output),
        (
            disk > job.quota.disk || remains.exit == Exit::Signal(libc::SIGXFSZ),
            Breach::Disk,
        ),
    ]));
    Ok(Execution {
        exit: remains.exit,
        breach,
        cpu,
        wall,
        asleep: watch.asleep,
        ended_at: ended_at.try_into().unwrap_or_default(),
        memory,
        stack,
        refusals: watch.guard.map(Guard::take_refusals).unwrap_or_default(),
        left_files: disk > 0,
        stdout: watch.streams.kept_stdout.finish(),
        stderr: watch.streams.kept_stderr.finish(),
    })
}

fn first_of<const N: usize>(checks: [(bool, Breach); N]) -> Option<Breach> {
    checks
        .into_iter()
        .find_map(|(broken, breach)| broken.then_some(breach))
}

struct Streams<'a> {
    stdout: Drain,
    stderr: Drain,
    kept_stdout: StdoutSink<'a>,
    kept_stderr: StderrSink,
    reads: u32,
}

impl Streams<'_> {
    /// Returns the number of bytes that were waiting.
    fn drain(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reads = self.reads.saturating_add(1);
        if self.reads == CHATTY_READS {
            platform::enlarge_pipe(self.stdout.pipe.as_fd());
        }
        let printed = self.stdout.read(buffer)?;
        self.kept_stdout.push(printed)?;
        let count = printed.len();
        let logged = self.stderr.read(buffer)?;
        self.kept_stderr.push(logged);
        Ok(count + logged.len())
    }
}

struct Watch<'a> {
    job: &'a Job,
    pid: i32,
    started: Instant,
    guard: Option<&'a mut Guard>,
    meter: Meter,
    streams: Streams<'a>,
    last_tick: Instant,
    ticks: u32,
    cpu: Duration,
    memory: u64,
    asleep: Duration,
    /// The part of `asleep` that counts against the wall limit.
    idle: Duration,
}

impl Watch<'_> {
    /// Waits for the program to exit or to break a limit.
    fn until_end(
        &mut self,
        socket: &UnixStream,
        exit_notice: Option<&OwnedFd>,
        buffer: &mut [u8],
    ) -> io::Result<Option<Breach>> {
        let mut napping = false;
        loop {
            let pipe = |drain: &'_ Drain| !napping && !drain.closed;
            let Streams { stdout, stderr, .. } = &self.streams;
            let brief = napping || (exit_notice.is_none() && stdout.closed);
            let timeout = if brief {
                NAP
            } else {
                TICK.saturating_sub(self.last_tick.elapsed())
            };
            let [judge_spoke, exited, asked, printed, logged] = wait_for(
                [
                    Some(socket.as_fd()),
                    exit_notice.map(AsFd::as_fd),
                    self.guard.as_ref().and_then(|guard| guard.listener()),
                    pipe(stdout).then(|| stdout.pipe.as_fd()),
                    pipe(stderr).then(|| stderr.pipe.as_fd()),
                ],
                timeout,
            )?;
            if exited || (exit_notice.is_none() && has_exited(self.pid)) {
                return Ok(None);
            }
            if judge_spoke {
                // Either a stop, or the judge is gone.
                return channel::receive::<Request<Job>>(socket).map(|_| Some(Breach::Stopped));
            }
            if let Some(guard) = self.guard.as_mut().filter(|_| asked) {
                guard.answer(self.pid, self.job);
            }
            if printed || logged || napping {
                let count = self.streams.drain(buffer)?;
                napping = self.streams.reads > CHATTY_READS && (1..4096).contains(&count);
                if self.printed_too_much() {
                    return Ok(Some(Breach::Output));
                }
            }
            if self.last_tick.elapsed() >= TICK
                && let Some(breach) = self.tick()
            {
                return Ok(Some(breach));
            }
        }
    }

    fn printed_too_much(&self) -> bool {
        let logged = if self.job.quota.stderr_is_output {
            self.streams.stderr.total
        } else {
            0
        };
        self.streams.stdout.total + logged > self.job.quota.output
    }

    fn tick(&mut self) -> Option<Breach> {
        let quota = &self.job.quota;
        // After a long gap we were kept waiting ourselves, and one look says little about it.
        let gap = self.last_tick.elapsed();
        self.last_tick = Instant::now();
        self.ticks += 1;
        let sample = self.meter.sample(quota.memory);
        let span = if sample.is_some() {
            gap.min(4 * TICK)
        } else {
            gap
        };
        let sample = sample.unwrap_or_default();
        if !sample.wants_to_run {
            self.asleep += span;
            if !(self.job.converses && sample.cpu > self.cpu) {
                self.idle += span;
            }
        }
        self.cpu = self.cpu.max(sample.cpu);
        self.memory = self.memory.max(sample.memory);
        let mut disk = 0;
        if self.ticks.is_multiple_of(DISK_TICKS) {
            let folder = Path::new(&self.job.folder);
            let hidden = self.meter.hidden(folder, quota.disk);
            disk = scratch::usage(folder).saturating_add(hidden.disk);
            self.memory = self.memory.max(hidden.memory);
        }
        let elapsed = self.started.elapsed();
        let out_of_patience = elapsed > quota.wall * 10 + Duration::from_secs(10);
        first_of([
            (self.cpu > quota.cpu, Breach::Cpu),
            (self.memory > quota.memory, Breach::Memory),
            (disk > quota.disk, Breach::Disk),
            (
                sample.processes > MAX_PROCESSES || sample.threads > MAX_THREADS,
                Breach::Processes,
            ),
            (
                self.cpu + self.idle > quota.wall
                    || (out_of_patience && self.asleep > elapsed * 3 / 4),
                Breach::Wall,
            ),
            (out_of_patience, Breach::Starved),
        ])
    }
}

/// Which of the descriptors became ready within the timeout.
fn wait_for<const N: usize>(
    descriptors: [Option<BorrowedFd>; N],
    timeout: Duration,
) -> io::Result<[bool; N]> {
    let mut polled: Vec<PollFd> = descriptors
        .iter()
        .flatten()
        .map(|descriptor| PollFd::new(descriptor, PollFlags::IN))
        .collect();
    let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
    rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))?;
    let mut events = polled.iter().map(|polled| !polled.revents().is_empty());
    Ok(descriptors.map(|descriptor| descriptor.is_some() && events.next() == Some(true)))
}

/// Does not reap, so the id stays ours until the sweep.
fn has_exited(pid: i32) -> bool {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Pid::from_raw(pid).is_none_or(|pid| !matches!(waitid(WaitId::Pid(pid), options), Ok(None)))
}

struct Remains {
    exit: Exit,
    cpu: Duration,
    memory: u64,
}

/// Kills and reaps the program and all its descendants, adding up what they used.
fn sweep(pid: i32, guard: Option<&Guard>) -> Remains {
    let kill = |target: i32| match guard {
        Some(guard) => guard.kill(target),
        // SAFETY: a system call on plain integers, aimed at a child that is not yet reaped.
        None => _ = unsafe { libc::kill(target, libc::SIGKILL) },
    };
    kill(-pid);
    if guard.is_none() {
        kill(pid);
    }
    let mut remains = Remains {
        exit: Exit::Signal(libc::SIGKILL),
        cpu: Duration::ZERO,
        memory: 0,
    };
    let mut options = 0;
    loop {
        let mut status = 0;
        // SAFETY: rusage is plain integers, for which zero is valid, and both pointers are to live locals.
        let (reaped, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (
                libc::wait4(-1, &raw mut status, options, &raw mut usage),
                usage,
            )
        };
        match reaped {
            -1 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
            -1 => return remains,
            // Without the sandbox a descendant can leave the process group.
            0 => {
                platform::adopted_children().into_iter().for_each(kill);
                std::thread::sleep(NAP);
            }
            _ => {
                let time = |time: libc::timeval| {
                    Duration::from_secs(time.tv_sec as u64)
                        + Duration::from_micros(time.tv_usec as u64)
                };
                remains.cpu += time(usage.ru_utime) + time(usage.ru_stime);
                remains.memory = remains
                    .memory
                    .max(usage.ru_maxrss as u64 * platform::MAXRSS_UNIT);
                if reaped == pid {
                    remains.exit = if libc::WIFEXITED(status) {
                        Exit::Code(libc::WEXITSTATUS(status))
                    } else {
                        Exit::Signal(libc::WTERMSIG(status))
                    };
                    options = libc::WNOHANG;
                }
            }
        }
    }
}

/// Storage that neither the folder's listing nor the resident size shows.
#[derive(Default)]
pub struct Hidden {
    pub disk: u64,
    pub memory: u64,
}
