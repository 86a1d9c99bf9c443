//! Runs a submission against an interactor. The judge relays between them, which lets it keep the
//! end of the dialogue, and spares whichever side is left a SIGPIPE.

use super::protocol::Ruling;
use super::run::{ValidatorRun, ValidatorRunner};
use crate::exec::{Breach, Execution, Job, Runner};
use crate::model::{Blame, OrBlame, Result, error, text};
use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::sync::{Mutex, PoisonError};
use std::thread;

const TURNS_KEPT: usize = 10;
const TURN_BYTES: usize = 400;

pub struct Dialogue {
    pub submission: Execution,
    pub ruling: Result<Ruling>,
    /// The interactor rejected before the submission ended, so what that did next is of no account.
    pub rejected_first: bool,
    /// Whether the submission may have run out of wall time waiting for a slow reply.
    pub interactor_was_slow: bool,
    pub ending: String,
}

/// The last turns, each marked with its speaker.
#[derive(Default)]
struct Log(VecDeque<(&'static str, Vec<u8>)>);

impl Log {
    fn record(&mut self, speaker: &'static str, said: &[u8]) {
        if self.0.back().is_none_or(|(last, _)| *last != speaker) {
            self.0.push_back((speaker, Vec::new()));
            if self.0.len() > TURNS_KEPT {
                self.0.pop_front();
            }
        }
        if let Some((_, turn)) = self.0.back_mut() {
            turn.extend(&said[said.len().saturating_sub(TURN_BYTES)..]);
            turn.drain(..turn.len().saturating_sub(TURN_BYTES));
        }
    }

    fn show(&self) -> String {
        let turn = |(speaker, said): &(&str, Vec<u8>)| {
            text::tail(said, 3)
                .lines()
                .map(|line| format!("{speaker} {line}"))
                .collect::<Vec<_>>()
        };
        self.0.iter().flat_map(turn).collect::<Vec<_>>().join("\n")
    }
}

/// Copies until the speaker has ended. Once the listener is gone, the rest is dropped.
fn relay(mut from: PipeReader, to: PipeWriter, speaker: &'static str, log: &Mutex<Log>) {
    let mut buffer = vec![0; 64 << 10];
    let mut listener = Some(to);
    loop {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(count) => {
                log.lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .record(speaker, &buffer[..count]);
                listener = listener
                    .filter(|mut pipe: &PipeWriter| pipe.write_all(&buffer[..count]).is_ok());
            }
        }
    }
}

pub fn converse(
    runner: &mut Runner,
    job: &Job,
    host: &mut ValidatorRunner,
    interactor: &ValidatorRun,
) -> Result<Dialogue> {
    let pipe = || io::pipe().or_blame(Blame::Machine, "cannot make a pipe");
    let ((submission_stdin, to_submission), (from_submission, submission_stdout)) =
        (pipe()?, pipe()?);
    let ((interactor_stdin, to_interactor), (from_interactor, interactor_stdout)) =
        (pipe()?, pipe()?);
    let log = Mutex::new(Log::default());
    let (submission, interactor_run, ruling) = thread::scope(|scope| -> Result<_> {
        // Threads of their own: waiting for another rayon task could deadlock.
        scope.spawn(|| relay(from_submission, to_interactor, "program >", &log));
        scope.spawn(|| relay(from_interactor, to_submission, "judge   >", &log));
        // Our ends close here, so that from now on only each side's helper holds them.
        let (interactor_ends, submission_ends) = (
            (interactor_stdin, interactor_stdout),
            (submission_stdin, submission_stdout),
        );
        let interactor_started = host.runner.start(
            &interactor.job,
            &[interactor_ends.0.as_fd(), interactor_ends.1.as_fd()],
        )?;
        let submission_started =
            runner.start(job, &[submission_ends.0.as_fd(), submission_ends.1.as_fd()]);
        drop((interactor_ends, submission_ends));
        let stopper = submission_started
            .as_ref()
            .ok()
            .and_then(|started| started.stopper().ok());
        let submission = scope.spawn(|| submission_started?.finish());
        let interactor_run = interactor_started.finish();
        let ruling = interactor_run
            .clone()
            .and_then(|run| interactor.ruling(&run));
        if let Some(stopper) = stopper.filter(|_| {
            !ruling
                .as_ref()
                .is_ok_and(|ruling| ruling.accepted || ruling.credit.is_some())
        }) {
            stopper.stop();
        }
        Ok((
            submission
                .join()
                .map_err(|_| error!(Machine, "a thread of the judge panicked"))??,
            interactor_run?,
            ruling,
        ))
    })?;
    let rejected = ruling
        .as_ref()
        .is_ok_and(|ruling| !ruling.accepted && ruling.credit.is_none());
    Ok(Dialogue {
        rejected_first: rejected
            && (interactor_run.ended_at < submission.ended_at
                || submission.breach == Some(Breach::Stopped)),
        interactor_was_slow: interactor_run.wall.saturating_sub(interactor_run.asleep)
            > job.quota.wall / 4,
        ending: log
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .show(),
        submission,
        ruling,
    })
}
