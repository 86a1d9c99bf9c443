//! Ends a run: kills and reaps the program and all its descendants.

use super::job::Exit;
use super::platform::{self, Guard};
use std::io;
use std::time::Duration;

/// How long killed processes get to die before we look again.
const NAP: Duration = Duration::from_millis(1);

/// How the program ended, and what it and its descendants used.
pub struct Remains {
    pub exit: Exit,
    pub cpu: Duration,
    pub memory: u64,
}

/// Kills and reaps the program and its descendants. Returns only when all of them are gone.
pub fn sweep(pid: i32, guard: Option<&Guard>) -> Remains {
    // The negative id names the program's process group.
    kill(-pid, guard);
    if guard.is_none() {
        kill(pid, guard);
    }
    let mut remains = Remains {
        exit: Exit::Signal(libc::SIGKILL),
        cpu: Duration::ZERO,
        memory: 0,
    };
    // In the sandbox, wait for the process group only: nothing can leave it, and a warm parent is also our
    // child but must stay alive.
    let whom = if guard.is_some() { -pid } else { -1 };
    let mut options = 0;
    loop {
        let mut status = 0;
        // SAFETY: rusage is plain integers, for which zero is valid.
        let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
        // SAFETY: both pointers are to live locals.
        let reaped = unsafe { libc::wait4(whom, &raw mut status, options, &raw mut usage) };
        match reaped {
            -1 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
            -1 => return remains,
            0 if guard.is_some() => {
                kill(-pid, guard);
                std::thread::sleep(NAP);
            }
            // Some child still lives. Without the sandbox it may have left the process group.
            0 => {
                for orphan in platform::adopted_children() {
                    kill(orphan, guard);
                }
                std::thread::sleep(NAP);
            }
            _ => {
                remains.cpu += duration_of(usage.ru_utime) + duration_of(usage.ru_stime);
                let peak = usage.ru_maxrss as u64 * platform::MAXRSS_UNIT;
                remains.memory = remains.memory.max(peak);
                if reaped == pid {
                    remains.exit = exit_of(status);
                    options = libc::WNOHANG;
                }
            }
        }
    }
}

fn kill(target: i32, guard: Option<&Guard>) {
    match guard {
        Some(guard) => guard.kill(target),
        // SAFETY: a system call on plain integers, aimed at a child that is not yet reaped.
        None => _ = unsafe { libc::kill(target, libc::SIGKILL) },
    }
}

fn duration_of(time: libc::timeval) -> Duration {
    Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
}

fn exit_of(status: i32) -> Exit {
    if libc::WIFEXITED(status) {
        Exit::Code(libc::WEXITSTATUS(status))
    } else {
        Exit::Signal(libc::WTERMSIG(status))
    }
}
