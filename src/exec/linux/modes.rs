//! Emulates the calls that change a file's mode and times, which Landlock cannot confine. A build's `chmod`
//! is carried out if the file is in the build folder.

use super::errno::checked;
use crate::exec::job::Job;
use rustix::fs::{Mode, OFlags};
use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

const PERMISSIONS: u64 = 0o777;
/// The permission bits that the owner always keeps, so that the folder can still be measured and removed.
const KEPT: u64 = 0o700;

/// Carries out a program's `chmod` call on its behalf. Fails if the file is outside the job's folder.
pub fn change(call: &libc::seccomp_notif, job: &Job, password: u64) -> io::Result<()> {
    let process = PathBuf::from(format!("/proc/{}", call.pid));
    let [first, second, third, ..] = call.data.args;
    let opened = |descriptor| opened(&process, descriptor);
    let (path, mode) = match libc::c_long::from(call.data.nr) {
        libc::SYS_fchmod => (opened(first), second),
        libc::SYS_fchmodat => (opened(first).join(path_at(&process, second)?), third),
        _ => (process.join("cwd").join(path_at(&process, first)?), second),
    };
    // The descriptor holds on to one file, so what is checked is what is changed.
    let file = rustix::fs::open(&path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
    if !fs::read_link(&handle)?.starts_with(&job.folder) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let handle = CString::new(handle)?;
    let mode = mode & PERMISSIONS | KEPT;
    // SAFETY: the path is a live C string, and the rest are plain integers.
    checked(unsafe {
        libc::syscall(
            libc::SYS_fchmodat,
            libc::AT_FDCWD,
            handle.as_ptr(),
            mode,
            0usize,
            password,
        )
    })?;
    Ok(())
}

/// Whether the path in a `utimensat` call does not exist. The call must then fail with ENOENT, because
/// Python's `touch` creates a file only after that error.
pub fn names_no_file(call: &libc::seccomp_notif) -> bool {
    let process = PathBuf::from(format!("/proc/{}", call.pid));
    let [folder, name, ..] = call.data.args;
    path_at(&process, name).is_ok_and(|name| {
        let file = fs::symlink_metadata(opened(&process, folder).join(name));
        file.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    })
}

fn opened(process: &Path, descriptor: u64) -> PathBuf {
    match descriptor as i32 {
        libc::AT_FDCWD => process.join("cwd"),
        descriptor => process.join(format!("fd/{descriptor}")),
    }
}

fn path_at(process: &Path, address: u64) -> io::Result<PathBuf> {
    let mut bytes = [0; libc::PATH_MAX as usize];
    // The read stops early at the end of a mapping.
    let length = File::open(process.join("mem"))?.read_at(&mut bytes, address)?;
    let end = memchr::memchr(0, &bytes[..length]).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(OsStr::from_bytes(&bytes[..end]).into())
}
