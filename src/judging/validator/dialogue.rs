//! Runs a submission against an interactor. The judge relays between them, so that it can record the end of
//! the dialogue, and so that neither side gets SIGPIPE when the other exits.

use super::protocol::Ruling;
use super::run::{ValidatorRun, ValidatorRunner};
use crate::exec::{Breach, Execution, Job, Runner};
use crate::model::{Blame, OrBlame, Result, error, text};
use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Mutex, PoisonError};
use std::thread;

const TURNS_KEPT: usize = 10;
const TURN_BYTES: usize = 400;
const LINES_SHOWN_PER_TURN: usize = 3;
const RELAY_BUFFER_BYTES: usize = 64 << 10;

/// The outcome of running a submission against an interactor.
pub struct Dialogue {
    pub submission: Execution,
    pub ruling: Result<Ruling>,
    /// Whether the interactor rejected before the submission ended. How the submission ended is then ignored.
    pub rejected_first: bool,
    /// Whether the submission may have run out of wall time waiting for a slow reply.
    pub interactor_was_slow: bool,
    /// The last turns, as text.
    pub ending: String,
}

struct Turn {
    speaker: &'static str,
    said: Vec<u8>,
}

/// The last turns, and only the end of each.
#[derive(Default)]
struct Log(VecDeque<Turn>);

impl Log {
    fn record(&mut self, speaker: &'static str, said: &[u8]) {
        if self.0.back().is_none_or(|turn| turn.speaker != speaker) {
            self.0.push_back(Turn {
                speaker,
                said: Vec::new(),
            });
            if self.0.len() > TURNS_KEPT {
                self.0.pop_front();
            }
        }
        if let Some(turn) = self.0.back_mut() {
            turn.said
                .extend(&said[said.len().saturating_sub(TURN_BYTES)..]);
            let excess = turn.said.len().saturating_sub(TURN_BYTES);
            turn.said.drain(..excess);
        }
    }

    fn show(&self) -> String {
        let mut lines = Vec::new();
        for Turn { speaker, said } in &self.0 {
            for line in text::tail(said, LINES_SHOWN_PER_TURN).lines() {
                lines.push(format!("{speaker} {line}"));
            }
        }
        lines.join("\n")
    }
}

/// A program's standard input and output.
struct StandardStreams {
    stdin: PipeReader,
    stdout: PipeWriter,
}

impl StandardStreams {
    fn descriptors(&self) -> [BorrowedFd<'_>; 2] {
        [self.stdin.as_fd(), self.stdout.as_fd()]
    }
}

/// Copies and logs one side's output until it ends. Once the other side is gone, the rest is only logged.
fn relay(mut from: PipeReader, to: PipeWriter, speaker: &'static str, log: &Mutex<Log>) {
    let mut buffer = vec![0; RELAY_BUFFER_BYTES];
    let mut listener = Some(to);
    loop {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(count) => {
                log.lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .record(speaker, &buffer[..count]);
                if let Some(pipe) = &mut listener
                    && pipe.write_all(&buffer[..count]).is_err()
                {
                    listener = None;
                }
            }
        }
    }
}

/// Runs the submission and the interactor together, each reading the other's output.
pub fn converse(
    runner: &mut Runner,
    job: &Job,
    host: &mut ValidatorRunner,
    interactor: &ValidatorRun,
) -> Result<Dialogue> {
    let pipe = || io::pipe().or_blame(Blame::Machine, "cannot make a pipe");
    let (stdin, to_submission) = pipe()?;
    let (from_submission, stdout) = pipe()?;
    let submission_streams = StandardStreams { stdin, stdout };
    let (stdin, to_interactor) = pipe()?;
    let (from_interactor, stdout) = pipe()?;
    let interactor_streams = StandardStreams { stdin, stdout };
    let log = Mutex::new(Log::default());
    let (submission, interactor_run, ruling) = thread::scope(|scope| -> Result<_> {
        // The relays get threads of their own, as waiting for another rayon task could deadlock.
        scope.spawn(|| relay(from_submission, to_interactor, "program >", &log));
        scope.spawn(|| relay(from_interactor, to_submission, "judge   >", &log));
        let interactor_started = host
            .runner
            .start(&interactor.job, &interactor_streams.descriptors())?;
        let submission_started = runner.start(job, &submission_streams.descriptors());
        // From now on only each side's helper holds these, so they close when that side ends.
        drop(interactor_streams);
        drop(submission_streams);
        let stopper = submission_started
            .as_ref()
            .ok()
            .and_then(|started| started.stopper().ok());
        let submission = scope.spawn(|| submission_started?.finish());
        let interactor_run = interactor_started.finish();
        let ruling = interactor_run
            .clone()
            .and_then(|run| interactor.ruling(&run));
        let may_score = ruling.as_ref().is_ok_and(earns_something);
        if !may_score && let Some(stopper) = stopper {
            stopper.stop();
        }
        let submission = submission
            .join()
            .map_err(|_| error!(Machine, "a thread of the judge panicked"))?;
        Ok((submission?, interactor_run?, ruling))
    })?;
    let rejected = ruling.as_ref().is_ok_and(|ruling| !earns_something(ruling));
    let interactor_ended_first =
        interactor_run.ended_at < submission.ended_at || submission.breach == Some(Breach::Stopped);
    let interactor_awake = interactor_run.wall.saturating_sub(interactor_run.asleep);
    let log = log.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(Dialogue {
        rejected_first: rejected && interactor_ended_first,
        interactor_was_slow: interactor_awake > job.quota.wall / 4,
        ending: log.show(),
        submission,
        ruling,
    })
}

fn earns_something(ruling: &Ruling) -> bool {
    ruling.accepted || ruling.credit.is_some()
}
