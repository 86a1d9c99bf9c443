//! Answers the system calls that the filter passes to the helper. No refusal rests on what is read
//! from the program's memory, which it could change in the meantime.

use super::errno::checked;
use super::identity::{self, SpareUser};
use super::modes;
use super::shared_memory::{SharedMemory, object_name};
use super::syscalls::{KILLS, arch};
use crate::exec::job::{ENDING_SIGNALS, Job, Observations, Refusal};
use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;

/// Decides the system calls that arrive on the seccomp listener, and records what the run attempted.
pub struct Supervisor {
    pub listener: OwnedFd,
    password: u64,
    observed: Observations,
    shared: SharedMemory,
}

/// The run that is being supervised.
pub struct Run<'a> {
    /// Its process group.
    pub group: i32,
    pub job: &'a Job,
    pub user: Option<SpareUser>,
}

enum Answer {
    Proceed,
    Return(i64),
    Fail(i32),
    /// Fails with EPERM, and is reported to the judge.
    Refuse(Refusal),
}

impl Answer {
    fn of(result: io::Result<i64>) -> Self {
        match result {
            Ok(value) => Self::Return(value),
            Err(error) => Self::Fail(error.raw_os_error().unwrap_or(libc::EIO)),
        }
    }
}

impl Supervisor {
    pub fn new(listener: OwnedFd, password: u64) -> Self {
        Self {
            listener,
            password,
            observed: Observations::default(),
            shared: SharedMemory::default(),
        }
    }

    pub fn shared_memory(&self) -> u64 {
        self.shared.bytes()
    }

    pub fn end_run(&mut self) -> Observations {
        self.shared = SharedMemory::default();
        std::mem::take(&mut self.observed)
    }

    /// Answers one waiting call.
    pub fn answer(&mut self, run: &Run) {
        self.answer_with(|supervisor, call| supervisor.decide(call, run));
    }

    /// Allows one waiting call, whatever it is. This is for a warm parent, which may fork.
    pub fn let_proceed(&mut self) {
        self.answer_with(|_, _| Answer::Proceed);
    }

    fn answer_with(&mut self, decide: impl FnOnce(&mut Self, &libc::seccomp_notif) -> Answer) {
        // SAFETY: the struct is plain integers, and the kernel wants it zeroed.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request fills in a seccomp_notif.
        if unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }.is_err() {
            return;
        }
        let answer = decide(self, &call);
        let mut response = libc::seccomp_notif_resp {
            id: call.id,
            val: 0,
            error: 0,
            flags: 0,
        };
        match answer {
            Answer::Proceed => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Answer::Return(value) => response.val = value,
            Answer::Fail(errno) => response.error = -errno,
            Answer::Refuse(_) => response.error = -libc::EPERM,
        }
        // SAFETY: this request reads a seccomp_notif_resp. It fails only if the caller is gone.
        _ = unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
        if let Answer::Refuse(refusal) = answer
            && !self.observed.refusals.contains(&refusal)
        {
            self.observed.refusals.push(refusal);
        }
    }

    fn decide(&mut self, call: &libc::seccomp_notif, run: &Run) -> Answer {
        let number = libc::c_long::from(call.data.nr);
        if let Some(&(_, signal)) = KILLS.iter().find(|kill| kill.0 == number) {
            return self.decide_signal(call, signal as usize, run);
        }
        if let Some(&(_, flags)) = arch::OPENS.iter().find(|open| open.0 == number) {
            return self.decide_open(call, flags as usize, run);
        }
        if let Some(&(_, old, new)) = arch::LINKS.iter().find(|link| link.0 == number) {
            return match (shared_name(call, old, run), shared_name(call, new, run)) {
                (Some(old), Some(new)) => Answer::of(self.shared.link(&old, &new).map(|()| 0)),
                _ => Answer::Fail(libc::ENOSYS),
            };
        }
        if let Some(&(_, path)) = arch::UNLINKS.iter().find(|unlink| unlink.0 == number) {
            return match shared_name(call, path, run) {
                Some(name) => Answer::of(self.shared.unlink(&name).map(|()| 0)),
                None => Answer::Proceed,
            };
        }
        if number == libc::SYS_fchmod || arch::CHMODS.contains(&number) {
            // Outside the build folder, `chmod` succeeds without effect, as it does for every other program.
            _ = identity::looking_as(run.user, || modes::change(call, run.job, self.password));
            return Answer::Return(0);
        }
        match number {
            libc::SYS_utimensat
                if identity::looking_as(run.user, || modes::names_no_file(call)) =>
            {
                Answer::Fail(libc::ENOENT)
            }
            libc::SYS_utimensat => Answer::Return(0),
            libc::SYS_prctl => Answer::Fail(libc::EINVAL),
            libc::SYS_socket => Answer::Refuse(Refusal::Network),
            // The kernel discards the CPU time of children whose parent ignores SIGCHLD, so a call that asks
            // for that reports success and does nothing.
            libc::SYS_rt_sigaction if discards_children(call) => Answer::Return(0),
            libc::SYS_rt_sigaction => Answer::Proceed,
            _ => Answer::Refuse(Refusal::Process),
        }
    }

    /// Allows a signal only within the run's process group. `signal` is the position of that argument.
    fn decide_signal(&mut self, call: &libc::seccomp_notif, signal: usize, run: &Run) -> Answer {
        let target = call.data.args[0] as i32;
        if !is_within(target, run.group) {
            // A child that has just been reaped is in no group.
            let is_gone = target > 0 && group_of(target) < 0;
            return if is_gone {
                Answer::Fail(libc::ESRCH)
            } else {
                Answer::Refuse(Refusal::Signal)
            };
        }
        let reaches_the_program = target <= 0 || target == run.group;
        self.observed.signalled_itself |=
            reaches_the_program && ENDING_SIGNALS.contains(&(call.data.args[signal] as i32));
        Answer::Proceed
    }

    /// Decides an `open` call, emulating it for temporary files and /dev/shm. `flags` is the position of that
    /// argument, and the path comes just before it.
    fn decide_open(&mut self, call: &libc::seccomp_notif, flags: usize, run: &Run) -> Answer {
        let open_flags = call.data.args[flags] as i32;
        if open_flags & libc::O_TMPFILE == libc::O_TMPFILE {
            return self
                .lend_temporary_file(call, run.job)
                .map_or(Answer::Fail(libc::EACCES), Answer::Return);
        }
        // Landlock, or the spare user's rights, decide on any other path.
        let Some(name) = shared_name(call, flags - 1, run) else {
            return Answer::Proceed;
        };
        let object = self
            .shared
            .open(&name, open_flags, self.password)
            .map(AsRawFd::as_raw_fd);
        Answer::of(object.and_then(|object| self.lend(call, object, open_flags & libc::O_CLOEXEC)))
    }

    /// Gives the caller a nameless file in the working folder. C's `tmpfile` asks for one in /tmp, whatever
    /// TMPDIR says.
    fn lend_temporary_file(&self, call: &libc::seccomp_notif, job: &Job) -> io::Result<i64> {
        if job.read_only {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let folder = CString::new(job.folder.as_bytes())?;
        let flags = libc::O_TMPFILE | libc::O_RDWR | libc::O_EXCL | libc::O_CLOEXEC;
        // SAFETY: the path is a live C string.
        let descriptor = checked(unsafe {
            libc::syscall(
                libc::SYS_openat,
                libc::AT_FDCWD,
                folder.as_ptr(),
                flags,
                0o600,
                self.password,
            )
        })?;
        // SAFETY: the new descriptor has no other owner.
        let file = unsafe { OwnedFd::from_raw_fd(descriptor as i32) };
        self.lend(call, file.as_raw_fd(), 0)
    }

    /// Gives the caller a copy of our descriptor, and returns its number there.
    fn lend(&self, call: &libc::seccomp_notif, descriptor: i32, flags: i32) -> io::Result<i64> {
        let mut request = libc::seccomp_notif_addfd {
            id: call.id,
            flags: 0,
            srcfd: descriptor.cast_unsigned(),
            newfd: 0,
            newfd_flags: flags.cast_unsigned(),
        };
        // SAFETY: this request reads a seccomp_notif_addfd.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request) }
    }

    /// # Safety
    /// `T` must be the struct that `request` takes.
    unsafe fn control<T>(&self, request: libc::Ioctl, data: &mut T) -> io::Result<i64> {
        // SAFETY: `data` is live and, by the caller's promise, of the right type.
        checked(unsafe {
            libc::syscall(
                libc::SYS_ioctl,
                self.listener.as_raw_fd(),
                request,
                std::ptr::from_mut(data),
                0usize,
                self.password,
            )
        })
    }
}

/// Reads the path argument at this position, and returns its file name if it is directly in /dev/shm.
fn shared_name(call: &libc::seccomp_notif, position: usize, run: &Run) -> Option<Vec<u8>> {
    let mut path = [0; 300];
    let memory = identity::looking_as(run.user, || File::open(format!("/proc/{}/mem", call.pid)));
    // The read stops early at the end of a mapping.
    let length = memory
        .ok()?
        .read_at(&mut path, call.data.args[position])
        .ok()?;
    let end = memchr::memchr(0, &path[..length])?;
    object_name(&path[..end]).map(Vec::from)
}

/// Whether a signal for `target`, as kill(2) reads it, stays inside the process group.
fn is_within(target: i32, group: i32) -> bool {
    target == 0 || target == -group || (target > 0 && group_of(target) == group)
}

/// Returns the id of the process's group, or a negative number if there is no such process.
fn group_of(pid: i32) -> i32 {
    // SAFETY: a system call on a plain integer.
    unsafe { libc::getpgid(pid) }
}

/// Whether a `sigaction` call sets SIG_IGN or SA_NOCLDWAIT. The kernel's struct starts with the handler and
/// the flags.
fn discards_children(call: &libc::seccomp_notif) -> bool {
    let mut words = [[0; 8]; 2];
    let address = call.data.args[1];
    let read = address != 0
        && File::open(format!("/proc/{}/mem", call.pid))
            .and_then(|memory| memory.read_exact_at(words.as_flattened_mut(), address))
            .is_ok();
    let [handler, flags] = words.map(usize::from_ne_bytes);
    read && (handler == libc::SIG_IGN || flags & libc::SA_NOCLDWAIT as usize != 0)
}
