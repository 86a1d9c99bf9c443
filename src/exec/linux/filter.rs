//! The seccomp filter. Installing one costs more than starting a program, so the helper installs it
//! once, on itself, and programs inherit it. The few calls that only the helper may make carry a
//! random password in their fifth argument, which none of them reads and exec wipes out.

use super::bpf::{self, ALLOW, Instructions, NOTIFY, fail, give, if_loaded, when, when_any};
use super::syscalls::{self, arch};
use crate::exec::job::ENDING_SIGNALS;
use libc::c_long;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

/// The settings that decide which system calls the filter allows.
pub struct Policy {
    pub password: u64,
    pub processes: bool,
    pub traces: bool,
    pub arranges_files: bool,
    /// Whether the helper emulates /dev/shm.
    pub shares_memory: bool,
    /// Whether the kernel already keeps signals from reaching other runs and the judge.
    pub signals_confined: bool,
}

/// The system call argument that holds the password, counted from zero.
const PASSWORD_ARGUMENT: u32 = 4;
/// The bits of a socket's type that are not flags.
const SOCKET_TYPE_MASK: i32 = 0xf;
const F_SETOWN_EX: i32 = 15;
const REFUSE: u32 = fail(libc::EPERM);

/// Whether the filter can pass a call to the helper for a decision (seccomp user notification).
#[derive(Clone, Copy)]
enum Supervision {
    Available,
    Missing,
}

impl Supervision {
    /// Returns the action that asks the helper, or `fallback` if the helper cannot be asked.
    fn ask_or(self, fallback: u32) -> u32 {
        match self {
            Self::Available => NOTIFY,
            Self::Missing => fallback,
        }
    }
}

impl Policy {
    /// Installs the filter, and returns the descriptor on which the helper is asked about calls.
    /// Returns `None` if the kernel gives none, as under another seccomp supervisor; those calls
    /// then get a fixed answer.
    pub fn install(&self) -> io::Result<Option<OwnedFd>> {
        rustix::thread::set_no_new_privs(true)?;
        let supervised = self.compile(Supervision::Available);
        match bpf::install(&supervised, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER) {
            // SAFETY: the call returned a new descriptor that nothing else owns.
            Ok(listener) => Ok(Some(unsafe { OwnedFd::from_raw_fd(listener as i32) })),
            Err(_) => {
                bpf::install(&self.compile(Supervision::Missing), 0)?;
                Ok(None)
            }
        }
    }

    fn compile(&self, supervision: Supervision) -> Instructions {
        let mut code = bpf::require_architecture(arch::AUDIT_ARCH);
        code.extend(bpf::load_call_number());
        if self.arranges_files {
            code.extend(self.build_rules(supervision));
        }
        code.extend(self.process_rules(supervision));
        code.extend(self.signal_rules(supervision));
        code.extend(self.open_rules(supervision));
        if self.shares_memory {
            code.extend(self.shared_memory_rules(supervision));
        }
        if self.traces {
            code.extend(trace_rule());
        }
        let fixed_answers = [
            (syscalls::ALLOWED, ALLOW),
            (arch::ALLOWED, ALLOW),
            (syscalls::IGNORED, fail(0)),
            (arch::IGNORED, fail(0)),
            (syscalls::UNSUPPORTED, fail(libc::EOPNOTSUPP)),
        ];
        for (calls, action) in fixed_answers {
            for &call in calls {
                code.extend(rule(call, &[], action));
            }
        }
        code.extend(give(fail(libc::ENOSYS)));
        code
    }

    /// Allows a call that carries the password.
    fn allow_helper(&self) -> Instructions {
        bpf::when_whole(PASSWORD_ARGUMENT, self.password, ALLOW)
    }

    /// The rules for `symlink` and `chmod`, which makefiles need to make links and to run what they have
    /// built. Landlock confines the links, and the helper changes modes on the program's behalf.
    fn build_rules(&self, supervision: Supervision) -> Instructions {
        let mut code = Instructions::new();
        for &call in arch::SYMLINKS {
            code.extend(rule(call, &[], ALLOW));
        }
        for &call in arch::CHMODS.iter().chain(&[libc::SYS_fchmod]) {
            code.extend(rule(
                call,
                &[self.allow_helper()],
                supervision.ask_or(fail(0)),
            ));
        }
        code
    }

    /// The rules for calls that make processes and sockets, or change a process or its descriptors.
    fn process_rules(&self, supervision: Supervision) -> Instructions {
        use libc::*;
        let ask_or_refuse = supervision.ask_or(REFUSE);
        let fork = if self.processes { ALLOW } else { ask_or_refuse };
        let namespaces = CLONE_NEWNS
            | CLONE_NEWCGROUP
            | CLONE_NEWUTS
            | CLONE_NEWIPC
            | CLONE_NEWUSER
            | CLONE_NEWPID
            | CLONE_NEWNET;
        let thread = CLONE_THREAD | CLONE_FILES;
        let new_thread = when(0, namespaces | thread, thread, ALLOW);
        let new_process = when(0, namespaces | CLONE_THREAD | CLONE_PARENT, 0, fork);
        let unix_socket = when_any(0, &[AF_UNIX], fail(EACCES));
        let connected_pairs =
            [SOCK_STREAM, SOCK_SEQPACKET].map(|kind| when(1, SOCKET_TYPE_MASK, kind, ALLOW));
        let harmless_requests = [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX]
            .map(|request| request as i32);
        let harmless_ioctl = when_any(1, &harmless_requests, ALLOW);
        // These aim signals at other processes, or stall their opens.
        let harmful_fcntl = when_any(1, &[F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY], REFUSE);
        let own_limits = when_any(0, &[0], ALLOW);
        // PR_SET_DUMPABLE is left out, as it would hide the program's open files from the helper.
        let mut harmless_prctl = when_any(
            0,
            &[
                PR_SET_NAME,
                PR_GET_NAME,
                PR_GET_DUMPABLE,
                PR_SET_NO_NEW_PRIVS,
            ],
            ALLOW,
        );
        // Only a warm parent's child is let through, before any of the program runs.
        harmless_prctl.extend(when_any(
            0,
            &[PR_SET_PDEATHSIG],
            supervision.ask_or(fail(EINVAL)),
        ));
        if self.traces {
            harmless_prctl.extend(when_any(0, &[PR_SET_PTRACER], ALLOW));
        }
        let sigchld_action = if self.processes {
            supervision.ask_or(ALLOW)
        } else {
            ALLOW
        };
        let sigchld = when_any(0, &[SIGCHLD], sigchld_action);
        let helper = || self.allow_helper();

        let mut code = [
            // clone3 has no rule, as it keeps its flags in memory, out of a filter's sight.
            // On ENOSYS libc uses clone.
            rule(SYS_clone, &[helper(), new_thread, new_process], REFUSE),
            // Nothing leaves the process group, so one signal ends a whole run.
            rule(SYS_setpgid, &[helper()], fail(0)),
            rule(SYS_setsid, &[], REFUSE),
            // libc tries a Unix socket when it looks up a user, which is no attempt on the network.
            rule(SYS_socket, &[unix_socket], ask_or_refuse),
            // A datagram pair could still send to an outside socket.
            rule(SYS_socketpair, &connected_pairs, REFUSE),
            rule(SYS_ioctl, &[helper(), harmless_ioctl], fail(ENOTTY)),
            rule(SYS_fcntl, &[harmful_fcntl], ALLOW),
            rule(SYS_prlimit64, &[own_limits], REFUSE),
            rule(SYS_prctl, &[helper(), harmless_prctl], fail(EINVAL)),
            rule(SYS_fchmod, &[helper()], fail(0)),
            rule(SYS_sendmsg, &[helper()], fail(ENOSYS)),
            rule(SYS_utimensat, &[], supervision.ask_or(fail(0))),
            rule(SYS_rt_sigaction, &[sigchld], ALLOW),
        ]
        .concat();
        for &call in arch::FORKS {
            code.extend(rule(call, &[], fork));
        }
        code
    }

    fn signal_rules(&self, supervision: Supervision) -> Instructions {
        let action = if self.signals_confined {
            ALLOW
        } else {
            supervision.ask_or(REFUSE)
        };
        let mut code = Instructions::new();
        for (call, signal) in syscalls::KILLS {
            // These signals always go to the helper, so that it can tell those that a program sent itself
            // from those that came from outside.
            let ending = when_any(signal, &ENDING_SIGNALS, supervision.ask_or(action));
            code.extend(rule(call, &[self.allow_helper(), ending], action));
        }
        code
    }

    /// The rules for the calls that emulating /dev/shm needs. The helper itself must never link or unlink, as
    /// it would wait for its own answer.
    fn shared_memory_rules(&self, supervision: Supervision) -> Instructions {
        let unknown = fail(libc::ENOSYS);
        let mut code = rule(libc::SYS_memfd_create, &[self.allow_helper()], unknown);
        for &(call, ..) in arch::LINKS {
            code.extend(rule(call, &[], supervision.ask_or(unknown)));
        }
        for &(call, _) in arch::UNLINKS {
            code.extend(rule(call, &[], supervision.ask_or(ALLOW)));
        }
        code
    }

    fn open_rules(&self, supervision: Supervision) -> Instructions {
        use libc::{EACCES, O_ACCMODE, O_RDONLY, O_TMPFILE, O_TRUNC};
        let mut code = Instructions::new();
        for &(call, flags) in arch::OPENS {
            // Before its third version Landlock lets a read-only open truncate.
            let truncating = |mode| when(flags, O_TRUNC | O_ACCMODE, O_TRUNC | mode, fail(EACCES));
            let mut checks = vec![
                self.allow_helper(),
                truncating(O_RDONLY),
                truncating(O_ACCMODE),
                when(flags, O_TMPFILE, O_TMPFILE, supervision.ask_or(ALLOW)),
            ];
            if self.shares_memory {
                // A filter cannot see the path, so every read-write open goes to the helper. Such opens are
                // rare, and the helper makes none itself.
                checks.push(when(
                    flags,
                    O_ACCMODE,
                    libc::O_RDWR,
                    supervision.ask_or(ALLOW),
                ));
            }
            code.extend(rule(call, &checks, ALLOW));
        }
        code
    }
}

/// The rule for `ptrace`, with which a sanitizer stops the program's threads and reads their registers.
/// Landlock, or else the spare user, restricts it to the run's own processes.
fn trace_rule() -> Instructions {
    /// AArch64 has no such request, and libc does not name it there.
    const PTRACE_GETREGS: i32 = 12;
    let requests = [
        libc::PTRACE_ATTACH,
        libc::PTRACE_DETACH,
        libc::PTRACE_CONT,
        libc::PTRACE_GETREGSET,
    ];
    let checks = [
        when_any(0, &requests.map(|request| request as i32), ALLOW),
        when_any(0, &[PTRACE_GETREGS], ALLOW),
    ];
    rule(libc::SYS_ptrace, &checks, REFUSE)
}

/// Builds the rule for one call: the first check that matches decides, or else the action is `otherwise`.
fn rule(call: c_long, checks: &[Instructions], otherwise: u32) -> Instructions {
    let mut body = checks.concat();
    body.extend(give(otherwise));
    if_loaded(call as u32, body)
}
