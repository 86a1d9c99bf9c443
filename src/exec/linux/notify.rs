//! Answers the system calls that the filter passes to the helper. No refusal rests on what is read
//! from the program's memory, which it could change in the meantime.

use super::checked;
use crate::exec::{Job, Refusal};
use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::{ffi::OsStrExt, fs::FileExt};

pub struct Supervisor {
    pub listener: OwnedFd,
    pub password: u64,
}

enum Answer {
    Proceed,
    Return(i64),
    Fail(i32),
}

impl Supervisor {
    /// Answers one waiting call from the process group `group`.
    pub fn answer(&self, group: i32, job: &Job) -> Option<Refusal> {
        // SAFETY: the struct is plain integers, and the kernel wants it zeroed.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request fills in a seccomp_notif.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }.ok()?;
        let refused = |refusal| (Answer::Fail(libc::EPERM), Some(refusal));
        let (answer, refusal) = match libc::c_long::from(call.data.nr) {
            libc::SYS_socket => refused(Refusal::Network),
            libc::SYS_kill | libc::SYS_tkill | libc::SYS_tgkill
                if is_within(call.data.args[0] as i32, group) =>
            {
                (Answer::Proceed, None)
            }
            libc::SYS_kill | libc::SYS_tkill | libc::SYS_tgkill => refused(Refusal::Signal),
            // The kernel forgets the CPU time of children whose parent ignores them.
            libc::SYS_rt_sigaction if discards_children(&call) => (Answer::Return(0), None),
            libc::SYS_rt_sigaction => (Answer::Proceed, None),
            number
                if super::syscalls::arch::OPENS
                    .iter()
                    .any(|open| open.0 == number) =>
            {
                (
                    self.lend_temporary_file(&call, job)
                        .map_or(Answer::Fail(libc::EACCES), Answer::Return),
                    None,
                )
            }
            _ => refused(Refusal::Process),
        };
        let (val, error, flags) = match answer {
            Answer::Proceed => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Return(value) => (value, 0, 0),
            Answer::Fail(errno) => (0, -errno, 0),
        };
        // SAFETY: this request reads a seccomp_notif_resp. It fails only if the caller is gone.
        _ = unsafe {
            self.control(
                libc::SECCOMP_IOCTL_NOTIF_SEND,
                &mut libc::seccomp_notif_resp {
                    id: call.id,
                    val,
                    error,
                    flags,
                },
            )
        };
        refusal
    }

    /// C's `tmpfile` asks for a nameless file in /tmp, whatever TMPDIR says: it gets one in the working folder.
    fn lend_temporary_file(&self, call: &libc::seccomp_notif, job: &Job) -> io::Result<i64> {
        if job.read_only {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let folder = CString::new(job.folder.as_bytes())?;
        let flags = libc::O_TMPFILE | libc::O_RDWR | libc::O_EXCL | libc::O_CLOEXEC;
        // SAFETY: the path is a live C string, and the new descriptor has no other owner.
        let file = unsafe {
            OwnedFd::from_raw_fd(checked(libc::syscall(
                libc::SYS_openat,
                libc::AT_FDCWD,
                folder.as_ptr(),
                flags,
                0o600,
                self.password,
            ))? as i32)
        };
        let mut request = libc::seccomp_notif_addfd {
            id: call.id,
            flags: 0,
            srcfd: file.as_raw_fd().cast_unsigned(),
            newfd: 0,
            newfd_flags: 0,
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

fn is_within(target: i32, group: i32) -> bool {
    // SAFETY: a system call on a plain integer.
    target == 0 || target == -group || (target > 0 && unsafe { libc::getpgid(target) } == group)
}

/// Whether the new action is SIG_IGN or has SA_NOCLDWAIT. The kernel's struct starts with the handler and the flags.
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
