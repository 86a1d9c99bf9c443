//! Starts a confined program without copying any memory, as vfork does.
//!
//! Until it calls exec the child shares the helper's memory, so `child_main` and everything that it
//! calls must not allocate.

use super::errno::checked;
use super::identity::{self, SpareUser};
use crate::exec::job::Job;
use crate::exec::resource_limits::{ResourceLimits, resource_limits};
use crate::exec::signals::block_signals;
use crate::exec::usage::MAX_THREADS;
use rustix::fs::{Mode, OFlags};
use rustix::process::{Resource, Rlimit, setrlimit};
use std::ffi::{CString, NulError, OsString, c_char, c_int, c_void};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

const CHILD_STACK_BYTES: usize = 128 << 10;
const STACK_ALIGNMENT: usize = 16;
/// The status that a shell gives for a command that it cannot run.
const EXEC_FAILED: c_int = 127;

/// The restrictions on a program, besides the seccomp filter that it inherits.
pub struct Confinement {
    /// The Landlock rules.
    pub ruleset: Option<OwnedFd>,
    pub user: Option<SpareUser>,
}

/// The memory that each child uses as its stack until exec.
pub struct ChildStack(Vec<u8>);

impl ChildStack {
    pub fn new() -> Self {
        Self(Vec::with_capacity(CHILD_STACK_BYTES))
    }

    /// The stack grows down from this address.
    fn top(&mut self) -> *mut c_void {
        let end = self.0.as_mut_ptr().wrapping_add(CHILD_STACK_BYTES);
        let aligned = end.map_addr(|address| address & !(STACK_ALIGNMENT - 1));
        aligned.cast()
    }
}

pub struct Child {
    pub pid: i32,
    /// Zero if exec succeeded. Otherwise the child has exited, and the caller must reap it.
    pub errno: i32,
}

/// Starts the job's program in a confined child. Returns once the child has called exec or has failed to.
pub fn start(
    job: &Job,
    streams: [BorrowedFd; 3],
    confinement: &Confinement,
    password: u64,
    stack: &mut ChildStack,
) -> io::Result<Child> {
    let command = c_strings(&job.command)?;
    let environment = c_strings(&job.environment)?;
    let mut launch = Launch {
        command: null_terminated(&command),
        environment: null_terminated(&environment),
        folder: CString::new(job.start_folder().as_os_str().as_bytes())?,
        streams,
        limits: resource_limits(job),
        confinement,
        password,
        errno: 0,
    };
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // The architectures order clone's last two arguments differently, so both carry the password.
    let password = password as *mut c_void;
    // SAFETY: CLONE_VFORK suspends this, the helper's only thread, until the child has called exec
    // or exited, so `launch` and the stack outlive its use of them. The stack's top is aligned and
    // inside the allocation. No flag asks the kernel to use the last three arguments.
    let pid = unsafe {
        libc::clone(
            child_main,
            stack.top(),
            flags,
            (&raw mut launch).cast(),
            std::ptr::null_mut::<c_void>(),
            password,
            password,
        )
    };
    checked(pid.into())?;
    Ok(Child {
        pid,
        errno: launch.errno,
    })
}

fn c_strings(words: &[OsString]) -> Result<Vec<CString>, NulError> {
    words
        .iter()
        .map(|word| CString::new(word.as_bytes()))
        .collect()
}

fn null_terminated(strings: &[CString]) -> Vec<*const c_char> {
    let pointers = strings.iter().map(|string| string.as_ptr());
    pointers.chain([std::ptr::null()]).collect()
}

/// Everything that the child needs, made beforehand: it shares our memory and must not allocate.
struct Launch<'a> {
    command: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    folder: CString,
    streams: [BorrowedFd<'a>; 3],
    limits: ResourceLimits,
    confinement: &'a Confinement,
    password: u64,
    errno: i32,
}

extern "C" fn child_main(launch: *mut c_void) -> c_int {
    // SAFETY: `start` passes a Launch, and is suspended while we use it.
    let launch = unsafe { &mut *launch.cast::<Launch>() };
    let Err(error) = launch.exec();
    launch.errno = error.raw_os_error().unwrap_or(libc::EINVAL);
    EXEC_FAILED
}

impl Launch<'_> {
    fn exec(&self) -> io::Result<std::convert::Infallible> {
        for (target, stream) in (0..).zip(self.streams) {
            // SAFETY: the stream is open and above standard error, so none is overwritten before its turn.
            checked(unsafe { libc::dup2(stream.as_raw_fd(), target) }.into())?;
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
        if let Some(ruleset) = &self.confinement.ruleset {
            allow_proc(ruleset, c"/proc/self")?;
        }
        for (resource, limit) in self.limits {
            setrlimit(resource, limit)?;
        }
        if let Some(SpareUser { user, group }) = self.confinement.user {
            // Limit processes only for a spare user: for any other, the limit would count unrelated ones.
            let tasks = Some(2 * MAX_THREADS as u64);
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
        block_signals(&[]);
        // SAFETY: both lists end in a null pointer, and point at C strings that `start` keeps alive.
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

/// Adds a rule that lets a process read its own folder in /proc, as runtimes and sanitizers do. The rule is
/// tied to that very folder, so it exposes no other process, not even a later one with the same id.
pub fn allow_proc(ruleset: &OwnedFd, folder: &std::ffi::CStr) -> io::Result<()> {
    /// The kernel's `landlock_path_beneath_attr`.
    #[repr(C, packed)]
    struct PathBeneath {
        allowed_access: u64,
        parent_fd: i32,
    }
    const RULE_PATH_BENEATH: usize = 1;
    const READ_FILE_AND_DIR: u64 = 1 << 2 | 1 << 3;
    let folder = rustix::fs::open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let rule = PathBeneath {
        allowed_access: READ_FILE_AND_DIR,
        parent_fd: folder.as_raw_fd(),
    };
    // SAFETY: the rule is live and of the kind that is named, and both descriptors are open.
    checked(unsafe {
        libc::syscall(
            libc::SYS_landlock_add_rule,
            ruleset.as_raw_fd(),
            RULE_PATH_BENEATH,
            &raw const rule,
            0usize,
        )
    })?;
    Ok(())
}

fn succeeded(done: bool) -> io::Result<()> {
    if done {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}
