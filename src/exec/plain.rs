//! Starts a program under limits alone, with nothing but POSIX.

use super::Job;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::{ffi::OsStrExt, process::CommandExt};
use std::process::Command;

/// The kernel's limits, which back up the helper's own watching. Memory is not among them: an
/// address-space limit stops Java and Node from starting, and turns an overrun into a crash.
pub fn resource_limits(job: &Job) -> [(Resource, Rlimit); 5] {
    let wanted = [
        (Resource::Cpu, Some(job.quota.cpu.as_secs() + 2)),
        (Resource::Fsize, Some(job.quota.disk.saturating_add(1))),
        (Resource::Core, Some(0)),
        (Resource::Nofile, Some(512)),
        // Deep recursion is bounded by the memory limit alone, as on other judges.
        (Resource::Stack, None),
    ];
    wanted.map(|(resource, wanted)| {
        let value = [wanted, getrlimit(resource).maximum]
            .into_iter()
            .flatten()
            .min();
        (
            resource,
            Rlimit {
                current: value,
                maximum: value,
            },
        )
    })
}

pub fn spawn(job: &Job, [stdin, stdout, stderr]: [BorrowedFd; 3]) -> io::Result<i32> {
    let limits = resource_limits(job);
    let variables = job.environment.iter().filter_map(|variable| {
        let bytes = variable.as_bytes();
        let (name, value) = bytes.split_at(memchr::memchr(b'=', bytes)?);
        Some((
            std::ffi::OsStr::from_bytes(name),
            std::ffi::OsStr::from_bytes(&value[1..]),
        ))
    });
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
        super::helper::block_signals(&[]);
        limits
            .iter()
            .try_for_each(|(resource, limit)| Ok(setrlimit(*resource, *limit)?))
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor locks.
    unsafe { command.pre_exec(apply_limits) };
    Ok(command.spawn()?.id().cast_signed())
}
