//! Starts a confined program without copying any memory.

use super::files::{self, FileRules};
use super::filter::Policy;
use super::notify::Supervisor;
use super::{checked, identity};
use crate::exec::job::Setup;
use crate::exec::{Isolation, Job, Refusal, helper, plain, watch};
use rustix::process::{Resource, Rlimit, setrlimit};
use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

const CHILD_STACK_BYTES: usize = 128 << 10;

pub struct Guard {
    password: u64,
    supervisor: Option<Supervisor>,
    files: Option<FileRules>,
    /// The user and group that programs run as, if the judge is root.
    spare: Option<(u32, u32)>,
    confinement: Option<Confinement>,
    refusals: Vec<Refusal>,
    child_stack: Vec<u8>,
}

/// Kept between runs of the same program.
struct Confinement {
    paths: ([Vec<OsString>; 2], OsString, [bool; 3]),
    ruleset: Option<OwnedFd>,
    user: Option<(u32, u32)>,
}

impl Guard {
    pub fn install(setup: &Setup) -> io::Result<Self> {
        let mut password = [0; 8];
        std::fs::File::open("/dev/urandom")?.read_exact(&mut password)?;
        let password = u64::from_ne_bytes(password);
        let spare = setup
            .spare_group
            .map(|group| (identity::spare_id(group), group));
        if spare.is_some() {
            rustix::thread::set_thread_groups(&[])?;
        }
        let files =
            (setup.isolation == Isolation::Landlock).then(|| FileRules::new(&setup.protected));
        let signals_confined = files.is_none() || files::landlock_abi() >= files::SCOPES_SIGNALS;
        let listener = Policy {
            password,
            processes: setup.kind.processes,
            signals_confined,
        }
        .install()?;
        let supervisor = listener.map(|listener| Supervisor { listener, password });
        Ok(Self {
            password,
            supervisor,
            files,
            spare,
            confinement: None,
            refusals: Vec::new(),
            child_stack: Vec::with_capacity(CHILD_STACK_BYTES),
        })
    }

    fn confinement_for(&mut self, job: &Job) -> io::Result<Confinement> {
        let paths = (
            [job.toolchain.clone(), job.granted.clone()],
            job.folder.clone(),
            [job.read_only, job.builds, job.trusted],
        );
        // After the program's own path, a granted file can be a new one under the old name, and a rule belongs to the file.
        let only_folders = || {
            job.granted
                .iter()
                .skip(1)
                .all(|path| std::path::Path::new(path).is_dir())
        };
        if let Some(kept) = self
            .confinement
            .take()
            .filter(|kept| kept.paths == paths && only_folders())
        {
            return Ok(kept);
        }
        let ruleset = self
            .files
            .as_ref()
            .map(|files| files.ruleset(job))
            .transpose()?;
        // A toolchain in root's home is closed to a spare user. Under Landlock the program can
        // stay root without capabilities instead, which is what an ordinary user's judge gives it.
        let can_open = |path: &OsString| {
            !std::fs::File::open(path)
                .is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
        };
        let reachable = || {
            identity::looking_as(self.spare, || {
                job.toolchain
                    .iter()
                    .chain(&job.granted)
                    .chain([&job.folder])
                    .all(can_open)
            })
        };
        let user = self
            .spare
            .filter(|_| !job.trusted && (ruleset.is_none() || reachable()));
        Ok(Confinement {
            paths,
            ruleset,
            user,
        })
    }

    /// The user and group of the program that was started last, unless they are the judge's.
    pub fn user(&self) -> Option<(u32, u32)> {
        self.confinement.as_ref()?.user
    }

    pub fn spawn(&mut self, job: &Job, streams: [BorrowedFd; 3]) -> io::Result<i32> {
        let confinement = self.confinement_for(job)?;
        if confinement.user.is_some() {
            // Opening /dev/stdin or /dev/stdout opens the pipe anew, which its mode must allow.
            let is_pipe = |stream: &&BorrowedFd| {
                rustix::fs::fstat(stream)
                    .is_ok_and(|stat| stat.st_mode & libc::S_IFMT == libc::S_IFIFO)
            };
            for pipe in streams.iter().filter(is_pipe) {
                // SAFETY: a system call on plain integers and an open descriptor.
                checked(unsafe {
                    libc::syscall(
                        libc::SYS_fchmod,
                        pipe.as_raw_fd(),
                        0o666,
                        0usize,
                        0usize,
                        self.password,
                    )
                })?;
            }
        }
        let c_strings = |words: &[OsString]| {
            words
                .iter()
                .map(|word| CString::new(word.as_bytes()))
                .collect::<Result<Vec<_>, _>>()
        };
        let pointers = |strings: &[CString]| {
            strings
                .iter()
                .map(|string| string.as_ptr())
                .chain([std::ptr::null()])
                .collect()
        };
        let (command, environment) = (c_strings(&job.command)?, c_strings(&job.environment)?);
        let mut launch = Launch {
            command: pointers(&command),
            environment: pointers(&environment),
            folder: CString::new(job.folder.as_bytes())?,
            streams,
            limits: plain::resource_limits(job),
            confinement: &confinement,
            password: self.password,
            errno: 0,
        };
        let password = self.password as *mut c_void;
        // SAFETY: CLONE_VFORK suspends this, the helper's only thread, until the child has called exec
        // or exited, so `launch` and the stack outlive its use of them. The stack's top is aligned and
        // inside the allocation. No flag asks the kernel to use the last three arguments.
        let pid = unsafe {
            let stack_top = self
                .child_stack
                .as_mut_ptr()
                .add(CHILD_STACK_BYTES)
                .map_addr(|address| address & !15);
            let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
            libc::clone(
                child_main,
                stack_top.cast(),
                flags,
                (&raw mut launch).cast(),
                std::ptr::null_mut::<c_void>(),
                password,
                password,
            )
        };
        checked(pid.into())?;
        let errno = launch.errno;
        self.confinement = Some(confinement);
        if errno != 0 {
            _ = rustix::process::wait(rustix::process::WaitOptions::empty());
            return Err(io::Error::from_raw_os_error(errno));
        }
        Ok(pid)
    }

    pub fn listener(&self) -> Option<BorrowedFd<'_>> {
        self.supervisor
            .as_ref()
            .map(|supervisor| supervisor.listener.as_fd())
    }

    pub fn answer(&mut self, group: i32, job: &Job) {
        let refusal = self
            .supervisor
            .as_ref()
            .and_then(|supervisor| supervisor.answer(group, job));
        self.refusals
            .extend(refusal.filter(|refusal| !self.refusals.contains(refusal)));
    }

    pub fn take_refusals(&mut self) -> Vec<Refusal> {
        std::mem::take(&mut self.refusals)
    }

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

/// Everything that the child needs, made beforehand: it shares our memory and must not allocate.
struct Launch<'a> {
    command: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    folder: CString,
    streams: [BorrowedFd<'a>; 3],
    limits: [(Resource, Rlimit); 5],
    confinement: &'a Confinement,
    password: u64,
    errno: i32,
}

extern "C" fn child_main(launch: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes a Launch, and is suspended while we use it.
    let launch = unsafe { &mut *launch.cast::<Launch>() };
    let Err(error) = launch.exec();
    launch.errno = error.raw_os_error().unwrap_or(libc::EINVAL);
    127
}

impl Launch<'_> {
    fn exec(&self) -> io::Result<std::convert::Infallible> {
        let succeeded = |done: bool| {
            if done {
                Ok(())
            } else {
                Err(io::Error::last_os_error())
            }
        };
        for (target, stream) in (0..).zip(self.streams) {
            // SAFETY: the stream is open and above standard error, so none is overwritten before its turn.
            succeeded(unsafe { libc::dup2(stream.as_raw_fd(), target) } >= 0)?;
        }
        // SAFETY: a system call on plain integers.
        checked(unsafe {
            libc::syscall(
                libc::SYS_setpgid,
                0usize,
                0usize,
                0usize,
                0usize,
                self.password,
            )
        })?;
        rustix::process::chdir(self.folder.as_c_str())?;
        for (resource, limit) in self.limits {
            setrlimit(resource, limit)?;
        }
        if let Some((user, group)) = self.confinement.user {
            // For any other user this limit would count processes that are not ours.
            let tasks = Some(2 * watch::MAX_THREADS as u64);
            _ = setrlimit(
                Resource::Nproc,
                Rlimit {
                    current: tasks,
                    maximum: tasks,
                },
            );
            succeeded(identity::become_user(user, group))?;
        }
        succeeded(identity::drop_capabilities())?;
        // SAFETY: system calls on plain integers and an open descriptor. Changing user clears the
        // death signal, so it is set afterwards.
        unsafe {
            checked(libc::syscall(
                libc::SYS_prctl,
                libc::PR_SET_PDEATHSIG,
                libc::SIGKILL as usize,
                0usize,
                0usize,
                self.password,
            ))?;
            if let Some(ruleset) = &self.confinement.ruleset {
                checked(libc::syscall(
                    libc::SYS_landlock_restrict_self,
                    ruleset.as_raw_fd(),
                    0usize,
                ))?;
            }
        }
        helper::block_signals(&[]);
        // SAFETY: both lists end in a null pointer, and point at C strings that `spawn` keeps alive.
        unsafe {
            libc::execve(
                self.command[0],
                self.command.as_ptr(),
                self.environment.as_ptr(),
            )
        };
        Err(io::Error::last_os_error())
    }
}
