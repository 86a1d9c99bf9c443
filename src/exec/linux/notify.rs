//! Answers the system calls that the filter passes to the helper. No refusal rests on what is read
//! from the program's memory, which it could change in the meantime.

use super::errno::checked;
use super::syscalls::arch;
use crate::exec::job::{Job, Refusal};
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
    /// Fails with EPERM, and is reported to the judge.
    Refuse(Refusal),
}

impl Supervisor {
    /// Answers one waiting call from the process group `group`.
    pub fn answer(&self, group: i32, job: &Job) -> Option<Refusal> {
        // SAFETY: the struct is plain integers, and the kernel wants it zeroed.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request fills in a seccomp_notif.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }.ok()?;
        let answer = self.decide(&call, group, job);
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
        match answer {
            Answer::Refuse(refusal) => Some(refusal),
            _ => None,
        }
    }

    fn decide(&self, call: &libc::seccomp_notif, group: i32, job: &Job) -> Answer {
        match libc::c_long::from(call.data.nr) {
            libc::SYS_socket => Answer::Refuse(Refusal::Network),
            libc::SYS_kill | libc::SYS_tkill | libc::SYS_tgkill => {
                let target = call.data.args[0] as i32;
                if is_within(target, group) {
                    Answer::Proceed
                } else {
                    Answer::Refuse(Refusal::Signal)
                }
            }
            // The kernel forgets the CPU time of children whose parent ignores them, so such a
            // call only seems to succeed.
            libc::SYS_rt_sigaction if discards_children(call) => Answer::Return(0),
            libc::SYS_rt_sigaction => Answer::Proceed,
            number if is_open_call(number) => match self.lend_temporary_file(call, job) {
                Ok(descriptor) => Answer::Return(descriptor),
                Err(_) => Answer::Fail(libc::EACCES),
            },
            _ => Answer::Refuse(Refusal::Process),
        }
    }

    /// C's `tmpfile` asks for a nameless file in /tmp, whatever TMPDIR says: it gets one in the working folder.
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

fn is_open_call(number: libc::c_long) -> bool {
    arch::OPENS.iter().any(|&(call, _)| call == number)
}

/// Whether a signal for `target`, as kill(2) reads it, stays inside the process group.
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
