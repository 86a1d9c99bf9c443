//! The sandbox as a helper holds it: installs the filter once, and confines each program.

use super::errno::checked;
use super::files::{self, FileRules};
use super::filter::Policy;
use super::identity::{self, SpareUser};
use super::launch::{self, ChildStack, Confinement};
use super::notify::{Run, Supervisor};
use super::warm::{InheritedState, WarmParent};
use crate::exec::isolation::Isolation;
use crate::exec::job::{Job, Observations, Setup};
use rustix::fs::{Mode, OFlags};
use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::path::Path;

/// How many runs may share a ruleset. Each adds a rule for its own /proc folder, and those would pile up.
const RUNS_PER_RULESET: usize = 50;
const MOST_WARM_PARENTS: usize = 4;

/// A helper's sandbox state, through which it starts, supervises and kills confined programs.
pub struct Guard {
    /// Lets the helper's own calls through the filter; see `filter.rs`.
    password: u64,
    supervisor: Option<Supervisor>,
    files: Option<FileRules>,
    /// Who programs run as, if the judge is root.
    spare: Option<SpareUser>,
    /// The last run's confinement, kept for reuse by the next run of the same program.
    last: Option<Prepared>,
    /// The /proc folder of the running program. Landlock's rule for it lasts only while it is open.
    own_proc: Option<OwnedFd>,
    child_stack: ChildStack,
    /// The warm parents, most recently used last. `None` marks one that failed to start or to fork.
    warm_parents: Vec<(InheritedState, Option<WarmParent>)>,
}

/// A confinement, with what it was made for.
struct Prepared {
    rights: Rights,
    confinement: Confinement,
    runs: usize,
}

/// The parts of a job that its confinement depends on.
#[derive(PartialEq)]
struct Rights {
    toolchain: Vec<OsString>,
    granted: Vec<OsString>,
    folder: OsString,
    read_only: bool,
    builds: bool,
    trusted: bool,
}

impl Rights {
    fn of(job: &Job) -> Self {
        Self {
            toolchain: job.toolchain.clone(),
            granted: job.granted.clone(),
            folder: job.folder.clone(),
            read_only: job.read_only,
            builds: job.builds,
            trusted: job.trusted,
        }
    }
}

impl Guard {
    pub fn install(setup: &Setup) -> io::Result<Self> {
        let mut password = [0; 8];
        std::fs::File::open("/dev/urandom")?.read_exact(&mut password)?;
        let password = u64::from_ne_bytes(password);
        let spare = setup.spare_group.map(|group| SpareUser {
            user: identity::spare_id(group),
            group,
        });
        if spare.is_some() {
            rustix::thread::set_thread_groups(&[])?;
        }
        let files =
            (setup.isolation == Isolation::Landlock).then(|| FileRules::new(&setup.protected));
        let signals_confined = files.is_none() || files::landlock_abi() >= files::SCOPES_SIGNALS;
        let listener = Policy {
            password,
            processes: setup.kind.processes,
            traces: setup.kind.traces,
            arranges_files: setup.kind.arranges_files,
            shares_memory: setup.kind.processes && setup.kind.measures,
            signals_confined,
        }
        .install()?;
        let supervisor = listener.map(|listener| Supervisor::new(listener, password));
        Ok(Self {
            password,
            supervisor,
            files,
            spare,
            last: None,
            own_proc: None,
            child_stack: ChildStack::new(),
            warm_parents: Vec::new(),
        })
    }

    /// Makes the job's confinement, or reuses the last one if it still fits.
    fn prepare(&mut self, job: &Job) -> io::Result<Prepared> {
        let rights = Rights::of(job);
        if let Some(last) = self.last.take()
            && last.rights == rights
            && last.runs < RUNS_PER_RULESET
            && grants_only_folders(job)
        {
            return Ok(Prepared {
                runs: last.runs + 1,
                ..last
            });
        }
        let ruleset = match &self.files {
            Some(files) => Some(files.ruleset(job)?),
            None => None,
        };
        let user = self.user_for(job);
        let confinement = Confinement { ruleset, user };
        Ok(Prepared {
            rights,
            confinement,
            runs: 1,
        })
    }

    fn user_for(&self, job: &Job) -> Option<SpareUser> {
        let spare = self.spare?;
        if job.trusted {
            return None;
        }
        // A spare user cannot reach a toolchain in root's home. Under Landlock the program can run as root
        // without capabilities instead, which confines it as much as when an ordinary user runs the judge.
        if self.files.is_some() && !can_reach_paths(spare, job) {
            return None;
        }
        Some(spare)
    }

    /// The user and group of the program that was started last, unless they are the judge's.
    pub fn user(&self) -> Option<SpareUser> {
        self.last.as_ref()?.confinement.user
    }

    /// Starts the program in a process group of its own, and returns its id.
    pub fn spawn(&mut self, job: &Job, streams: [BorrowedFd; 3]) -> io::Result<i32> {
        let prepared = self.prepare(job)?;
        if prepared.confinement.user.is_some() {
            self.share_pipes(streams)?;
        }
        let child = match self.fork_warm(job, streams, &prepared.confinement) {
            Some(pid) => launch::Child { pid, errno: 0 },
            None => launch::start(
                job,
                streams,
                &prepared.confinement,
                self.password,
                &mut self.child_stack,
            )?,
        };
        self.last = Some(prepared);
        if child.errno != 0 {
            _ = rustix::process::wait(rustix::process::WaitOptions::empty());
            return Err(io::Error::from_raw_os_error(child.errno));
        }
        if self.files.is_some() {
            let flags = OFlags::PATH | OFlags::CLOEXEC;
            self.own_proc =
                rustix::fs::open(format!("/proc/{}", child.pid), flags, Mode::empty()).ok();
        }
        Ok(child.pid)
    }

    /// Starts the job as a fork of a warm parent and returns its id, or `None` if it must start normally.
    /// This needs Landlock, to keep the program away from its parent, and a seccomp listener, to let only the
    /// parent fork.
    fn fork_warm(
        &mut self,
        job: &Job,
        streams: [BorrowedFd; 3],
        confinement: &Confinement,
    ) -> Option<i32> {
        let (warm, ruleset, supervisor) = (
            job.warm.as_ref()?,
            confinement.ruleset.as_ref()?,
            self.supervisor.as_mut()?,
        );
        let inherited = InheritedState::of(job, warm, confinement);
        let mut parent = match self
            .warm_parents
            .iter()
            .position(|(known, _)| *known == inherited)
        {
            Some(place) => self.warm_parents.remove(place).1,
            None => WarmParent::start(
                job,
                &inherited,
                confinement,
                self.password,
                &mut self.child_stack,
            )
            .ok(),
        };
        let pid = parent
            .as_ref()
            .and_then(|parent| parent.fork(job, warm, streams, ruleset, supervisor).ok());
        parent.take_if(|_| pid.is_none());
        if self.warm_parents.len() == MOST_WARM_PARENTS {
            self.warm_parents.remove(0);
        }
        self.warm_parents.push((inherited, parent));
        pid
    }

    /// Lets any user open those streams that are pipes. Opening /dev/stdin or /dev/stdout reopens the pipe,
    /// so its mode must admit the spare user.
    fn share_pipes(&self, streams: [BorrowedFd; 3]) -> io::Result<()> {
        for stream in streams {
            if !is_pipe(stream) {
                continue;
            }
            // SAFETY: a system call on plain integers and an open descriptor.
            checked(unsafe {
                libc::syscall(
                    libc::SYS_fchmod,
                    stream.as_raw_fd(),
                    0o666,
                    0usize,
                    0usize,
                    self.password,
                )
            })?;
        }
        Ok(())
    }

    /// Returns the descriptor that becomes readable when a system call waits for [`Guard::answer`].
    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        self.supervisor
            .as_ref()
            .map(|supervisor| supervisor.listener.as_fd())
    }

    /// Answers one waiting system call of the run whose process group is `group`.
    pub fn answer(&mut self, group: i32, job: &Job) {
        let user = self.user();
        if let Some(supervisor) = &mut self.supervisor {
            supervisor.answer(&Run { group, job, user });
        }
    }

    /// The bytes that the running program keeps in semaphores and named shared memory.
    pub fn shared_memory(&self) -> u64 {
        self.supervisor
            .as_ref()
            .map_or(0, Supervisor::shared_memory)
    }

    /// Clears the run's state, and returns what the program was seen to do.
    pub fn end_run(&mut self) -> Observations {
        self.own_proc = None;
        self.supervisor
            .as_mut()
            .map(Supervisor::end_run)
            .unwrap_or_default()
    }

    /// Sends SIGKILL to a process or, if `target` is negative, to a process group.
    pub fn kill(&self, target: i32) {
        // SAFETY: a system call on plain integers, aimed at a child that is not yet reaped.
        unsafe {
            libc::syscall(
                libc::SYS_kill,
                target,
                libc::SIGKILL,
                0usize,
                0usize,
                self.password,
            )
        };
    }
}

/// Whether every granted path after the first, which is the program's own, is a folder. Only then
/// can a ruleset be reused: a Landlock rule belongs to a file and not to its name, and a granted
/// file may have been replaced.
fn grants_only_folders(job: &Job) -> bool {
    let mut others = job.granted.iter().skip(1);
    others.all(|path| Path::new(path).is_dir())
}

fn can_reach_paths(spare: SpareUser, job: &Job) -> bool {
    let mut paths = job
        .toolchain
        .iter()
        .chain(&job.granted)
        .chain([&job.folder]);
    identity::looking_as(Some(spare), || !paths.any(is_denied))
}

fn is_denied(path: &OsString) -> bool {
    std::fs::File::open(path).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

fn is_pipe(stream: BorrowedFd) -> bool {
    rustix::fs::fstat(stream).is_ok_and(|stat| stat.st_mode & libc::S_IFMT == libc::S_IFIFO)
}
