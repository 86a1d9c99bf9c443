//! Starts a program under limits alone, with nothing but POSIX.

use super::job::Job;
use super::resource_limits::resource_limits;
use super::signals::block_signals;
use rustix::process::setrlimit;
use std::ffi::OsStr;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Splits `NAME=value`.
fn split_variable(variable: &OsStr) -> Option<(&OsStr, &OsStr)> {
    let bytes = variable.as_bytes();
    let equals = memchr::memchr(b'=', bytes)?;
    let name = OsStr::from_bytes(&bytes[..equals]);
    let value = OsStr::from_bytes(&bytes[equals + 1..]);
    Some((name, value))
}

/// Starts the program in a process group of its own, and returns its id.
pub fn spawn(job: &Job, [stdin, stdout, stderr]: [BorrowedFd; 3]) -> io::Result<i32> {
    let limits = resource_limits(job);
    let variables = job
        .environment
        .iter()
        .filter_map(|variable| split_variable(variable));
    let mut command = Command::new(&job.command[0]);
    command
        .args(&job.command[1..])
        .env_clear()
        .envs(variables)
        .current_dir(job.start_folder())
        .process_group(0);
    command
        .stdin(stdin.try_clone_to_owned()?)
        .stdout(stdout.try_clone_to_owned()?)
        .stderr(stderr.try_clone_to_owned()?);
    let apply_limits = move || {
        block_signals(&[]);
        for (resource, limit) in limits {
            setrlimit(resource, limit)?;
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(apply_limits) };
    Ok(command.spawn()?.id().cast_signed())
}
