//! Tells whether a program waits for its input, from the system call that each thread is blocked in.

use super::procfs::{numbered_entries, process_folder};
use super::syscalls::arch;
use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

/// An event loop whose timeout is at most this many milliseconds counts as waiting for a timer, not input.
const NEAR_TIMER: i32 = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Doing {
    /// Blocked in a read of the pipe.
    Reading,
    /// Blocked until the pipe, or something else, is ready.
    Watching,
    Running,
    Other,
}

/// Returns whether the processes are waiting for input from the pipe with this inode, or `None` if no
/// thread's system call can be seen.
pub fn waits_for(processes: &[i32], pipe: u64) -> Option<bool> {
    let look = || -> Vec<Doing> {
        let threads = processes.iter().flat_map(|&pid| threads_of(pid));
        threads
            .filter_map(|thread| doing(&thread, pipe, processes.len()))
            .collect()
    };
    // An event loop also watches the pipe while a worker thread is busy, so no thread may be running.
    let is_idle =
        |seen: &[Doing]| seen.contains(&Doing::Watching) && !seen.contains(&Doing::Running);
    let seen = look();
    // Look twice: a worker may have finished, and woken the loop, during the first pass over the threads.
    (!seen.is_empty())
        .then(|| seen.contains(&Doing::Reading) || (is_idle(&seen) && is_idle(&look())))
}

fn threads_of(pid: i32) -> impl Iterator<Item = PathBuf> {
    let tasks = process_folder(pid).join("task");
    numbered_entries(&tasks).map(move |id| tasks.join(id.to_string()))
}

/// Finds what a thread is doing from its `syscall` file, which holds `running`, or the call's number and its
/// arguments; see proc_pid_syscall(5).
fn doing(thread: &Path, pipe: u64, processes: usize) -> Option<Doing> {
    let text = fs::read_to_string(thread.join("syscall")).ok()?;
    let mut words = text.split_ascii_whitespace();
    let Ok(call) = words.next()?.parse::<libc::c_long>() else {
        return Some(Doing::Running);
    };
    // Only the low half of an `int` argument means anything.
    let number = |word: &str| {
        u64::from_str_radix(word.trim_start_matches("0x"), 16)
            .ok()
            .map(|value| value as i32)
    };
    let arguments: Vec<i32> = words.filter_map(number).collect();
    let [first, second, _, fourth, ..] = arguments[..] else {
        // The thread is blocked outside any call, as on a page fault, or it has ended.
        return Some(Doing::Other);
    };
    let has_near_timer = call != libc::SYS_epoll_pwait2 && (0..=NEAR_TIMER).contains(&fourth);
    // The descriptors of a poll or select are in the program's memory, which is not read here. A lone process
    // has no other pipe, so it is assumed to be watching this one.
    let polls =
        (arch::POLLS.contains(&call) && second > 0) || (arch::SELECTS.contains(&call) && first > 0);
    let is_event_loop = arch::EPOLL_WAITS.contains(&call) && !has_near_timer;
    let doing =
        if [libc::SYS_read, libc::SYS_readv].contains(&call) && is_the_pipe(thread, first, pipe) {
            Doing::Reading
        } else if (is_event_loop && watches(thread, first, pipe)) || (polls && processes == 1) {
            Doing::Watching
        } else {
            Doing::Other
        };
    Some(doing)
}

fn is_the_pipe(thread: &Path, descriptor: i32, pipe: u64) -> bool {
    let file = fs::metadata(thread.join(format!("fd/{descriptor}")));
    file.is_ok_and(|file| file.file_type().is_fifo() && file.ino() == pipe)
}

/// Whether this epoll instance has the pipe among its files; see proc_pid_fdinfo(5).
fn watches(thread: &Path, epoll: i32, pipe: u64) -> bool {
    let entries = fs::read_to_string(thread.join(format!("fdinfo/{epoll}")));
    entries.is_ok_and(|entries| entries.contains(&format!(" ino:{pipe:x} ")))
}
