//! The judge's side of a helper: starts it, sends it jobs, and reads its replies.

use super::helper::HELPER_ARGUMENT;
use super::job::{Execution, HelperRequest, Job, JobKind, Output, Setup};
use super::sandbox::Sandbox;
use super::scratch::Folder;
use super::seeding::{self, Seed};
use super::{channel, platform};
use crate::model::{Blame, MIB, OrBlame, Result, error};
use std::collections::HashMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// The most input that is held in memory. Longer input is handed over as a file on disk.
const IN_MEMORY_INPUT: u64 = MIB;

/// Runs one program at a time.
pub struct Runner<'a> {
    sandbox: &'a Sandbox,
    /// One helper for each kind of job, started on first use.
    helpers: HashMap<JobKind, Helper>,
    scratch: Folder,
    scratch_is_dirty: bool,
    /// Holds long input and output.
    spool: Folder,
    /// Whether the last run may have left its output in `spool`. The runner removes it, as a helper cannot.
    has_spilled: bool,
}

struct Helper {
    process: Child,
    socket: UnixStream,
}

/// A run that is under way.
pub struct Started<'r, 'a> {
    runner: &'r mut Runner<'a>,
    kind: JobKind,
}

/// Ends a run from another thread.
pub struct Stopper(UnixStream);

impl<'a> Runner<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Result<Self> {
        Ok(Self {
            sandbox,
            helpers: HashMap::new(),
            scratch: sandbox.scratch_folder()?,
            scratch_is_dirty: false,
            spool: sandbox.folder()?,
            has_spilled: false,
        })
    }

    /// The working folder, emptied of whatever the last run left.
    pub fn scratch(&mut self) -> Result<&Path> {
        if self.scratch_is_dirty {
            self.scratch.empty().writing(self.scratch.path())?;
            self.scratch_is_dirty = false;
        }
        Ok(self.scratch.path())
    }

    /// Fills the job's working folder for the next run.
    pub fn seed(&mut self, job: &mut Job, seeds: &[Seed]) -> Result<()> {
        for seed in seeds {
            self.scratch_is_dirty = true;
            let bytes = seeding::plant(seed, self.scratch.path()).writing(self.scratch.path())?;
            job.count_as_given(bytes, 1);
        }
        Ok(())
    }

    /// Writes a file in the job's start folder, replacing anything of that name.
    pub fn give_file(&mut self, job: &mut Job, name: &str, content: &mut dyn Read) -> Result<()> {
        self.scratch_is_dirty = true;
        let folder = job.start_folder();
        let bytes = seeding::replace_file(&folder, name, content).writing(&folder.join(name))?;
        job.count_as_given(bytes, 1);
        Ok(())
    }

    /// Removes anything of this name from the job's start folder.
    pub fn withhold_file(&self, job: &Job, name: &str) -> Result<()> {
        let folder = job.start_folder();
        seeding::withhold(&folder, name).writing(&folder.join(name))
    }

    /// The bytes that can still be written on the disk that holds the working folder.
    pub fn room(&self) -> u64 {
        match rustix::fs::statvfs(self.scratch.path()) {
            Ok(disk) if disk.f_files > 0 && disk.f_favail == 0 => 0,
            Ok(disk) => disk.f_bavail.saturating_mul(disk.f_frsize),
            Err(_) => u64::MAX,
        }
    }

    /// Runs the job on this input, capturing its output.
    pub fn run(&mut self, job: &Job, input: &mut dyn Read) -> Result<Execution> {
        let mut start = Vec::with_capacity(512);
        input
            .take(IN_MEMORY_INPUT + 1)
            .read_to_end(&mut start)
            .or_blame(Blame::Machine, "cannot read the input")?;
        if start.len() as u64 <= IN_MEMORY_INPUT {
            let stdin =
                platform::memory_file(&start).or_blame(Blame::Machine, "cannot store the input")?;
            return self.start(job, &[stdin.as_fd()])?.finish();
        }
        let path = self.spool.path().join("input");
        let stdin = store_input(&path, &mut start.as_slice().chain(input)).writing(&path)?;
        // Opening /dev/stdin opens this file anew, so the program needs the right to read it.
        let mut job = job.clone();
        job.granted.push(path.clone().into());
        let execution = self.start(&job, &[stdin.as_fd()])?.finish();
        _ = fs::remove_file(path);
        execution
    }

    /// Starts the job on this standard input and, if a second stream is given, standard output.
    pub fn start(&mut self, job: &Job, streams: &[BorrowedFd]) -> Result<Started<'_, 'a>> {
        let kind = JobKind {
            processes: job.processes,
            traces: job.traces,
            arranges_files: job.arranges_files,
            measures: !job.builds,
        };
        if std::mem::take(&mut self.has_spilled) {
            _ = fs::remove_file(self.spill());
        }
        let helper = self.take_helper(kind)?;
        channel::send(&helper.socket, &HelperRequest::Run(job), streams)
            .or_blame(Blame::Machine, "a helper process is gone")?;
        self.helpers.insert(kind, helper);
        Ok(Started { runner: self, kind })
    }

    /// Starts the helper for a coming run early, so that it sets itself up in the background.
    pub fn warm_up(&mut self, processes: bool) {
        let kind = JobKind {
            processes,
            traces: false,
            arranges_files: false,
            measures: true,
        };
        if let Ok(helper) = self.take_helper(kind) {
            self.helpers.insert(kind, helper);
        }
    }

    /// Tells the helpers to end, so that dropping several runners does not wait for each in turn.
    pub fn dismiss(&self) {
        self.helpers.values().for_each(Helper::dismiss);
    }

    fn spill(&self) -> PathBuf {
        self.spool.path().join("output")
    }

    fn take_helper(&mut self, kind: JobKind) -> Result<Helper> {
        match self.helpers.remove(&kind) {
            Some(helper) => Ok(helper),
            None => self
                .start_helper(kind)
                .or_blame(Blame::Machine, "cannot start a helper process"),
        }
    }

    fn start_helper(&self, kind: JobKind) -> io::Result<Helper> {
        let sandbox = self.sandbox;
        let (socket, theirs) = UnixStream::pair()?;
        let mut command = Command::new(&sandbox.executable);
        command
            .arg(HELPER_ARGUMENT)
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| name == "JUDGE_LANDLOCK_ABI"));
        let process = command
            .stdin(OwnedFd::from(theirs))
            .stdout(sandbox.lifeline.try_clone()?)
            .stderr(Stdio::null())
            .spawn()?;
        let helper = Helper { process, socket };
        let setup = Setup {
            isolation: sandbox.isolation,
            kind,
            spare_group: sandbox.spare_group,
            protected: sandbox.protected.iter().map(Into::into).collect(),
            spill: self.spill().into(),
        };
        channel::send(&helper.socket, &setup, &[])?;
        Ok(helper)
    }
}

/// Writes the input to a file that any user may read, and opens that for reading.
fn store_input(path: &Path, input: &mut impl Read) -> io::Result<File> {
    io::copy(input, &mut File::create(path)?)?;
    fs::set_permissions(path, Permissions::from_mode(0o644))?;
    File::open(path)
}

impl Started<'_, '_> {
    fn socket(&self) -> io::Result<&UnixStream> {
        self.runner
            .helpers
            .get(&self.kind)
            .map(|helper| &helper.socket)
            .ok_or(io::ErrorKind::NotConnected.into())
    }

    pub fn stopper(&self) -> Result<Stopper> {
        self.socket()
            .and_then(UnixStream::try_clone)
            .map(Stopper)
            .or_blame(Blame::Machine, "cannot reach a helper process")
    }

    /// Waits for the run to end.
    pub fn finish(self) -> Result<Execution> {
        let reply = self.receive_reply();
        match &reply {
            Ok(execution) => {
                self.runner.scratch_is_dirty |= execution.left_files;
                self.runner.has_spilled = matches!(execution.stdout, Output::File(_));
            }
            Err(_) => {
                self.runner.scratch_is_dirty = true;
                self.runner.has_spilled = true;
                self.runner.helpers.remove(&self.kind);
            }
        }
        reply
    }

    fn receive_reply(&self) -> Result<Execution> {
        type Reply = std::result::Result<Execution, String>;
        let received = self.socket().and_then(channel::receive::<Reply>);
        let (reply, _) = received.or_blame(Blame::Machine, "a helper process died")?;
        reply.map_err(|fault| error!(Machine, "{fault}"))
    }
}

impl Stopper {
    pub fn stop(&self) {
        _ = channel::send(&self.0, &HelperRequest::<Job>::Stop, &[]);
    }
}

impl Helper {
    fn dismiss(&self) {
        _ = self.socket.shutdown(std::net::Shutdown::Both);
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.dismiss();
        _ = self.process.wait();
    }
}
