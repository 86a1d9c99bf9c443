//! Starts a program under limits alone, with nothing but POSIX.

use super::job::Job;
use super::signals::block_signals;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::ffi::OsStr;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::{ffi::OsStrExt, process::CommandExt};
use std::process::Command;

/// The kernel's CPU limit lies above the quota, so that the helper normally notices first.
const CPU_GRACE_SECONDS: u64 = 2;
const MAX_OPEN_FILES: u64 = 512;

/// The kernel's limits, which back up the helper's own watching. Memory is not among them: an
/// address-space limit stops Java and Node from starting, and turns an overrun into a crash.
pub fn resource_limits(job: &Job) -> [(Resource, Rlimit); 5] {
    let wanted = [
        (
            Resource::Cpu,
            Some(job.quota.cpu.as_secs() + CPU_GRACE_SECONDS),
        ),
        (Resource::Fsize, Some(job.quota.disk.saturating_add(1))),
        (Resource::Core, Some(0)),
        (Resource::Nofile, Some(MAX_OPEN_FILES)),
        // Deep recursion is bounded by the memory limit alone, as on other judges.
        (Resource::Stack, None),
    ];
    wanted.map(|(resource, wanted)| (resource, within_hard_limit(resource, wanted)))
}

/// The wanted limit, or our own hard limit if that is lower. `None` means unlimited.
fn within_hard_limit(resource: Resource, wanted: Option<u64>) -> Rlimit {
    let hard_limit = getrlimit(resource).maximum;
    let value = [wanted, hard_limit].into_iter().flatten().min();
    Rlimit {
        current: value,
        maximum: value,
    }
}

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
        .current_dir(&job.folder)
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
