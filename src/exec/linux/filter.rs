//! The seccomp filter. Installing one costs more than starting a program, so the helper installs it
//! once, on itself, and programs inherit it. The few calls that only the helper may make carry a
//! random password in their fifth argument, which none of them reads and exec wipes out.

use super::syscalls::{self, arch};
use libc::{c_long, sock_filter};
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

pub struct Policy {
    pub password: u64,
    pub processes: bool,
    /// Whether the kernel already keeps signals from reaching other runs and the judge.
    pub signals_confined: bool,
}

type Code = Vec<sock_filter>;

const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
const NOTIFY: u32 = libc::SECCOMP_RET_USER_NOTIF;
/// Offsets in `seccomp_data`. Both architectures are little-endian.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;

const fn argument(index: u32) -> u32 {
    16 + 8 * index
}

const fn fail(errno: i32) -> u32 {
    libc::SECCOMP_RET_ERRNO | errno.cast_unsigned()
}

fn instruction(code: u32, k: u32, skip_unless: usize) -> sock_filter {
    sock_filter {
        code: code as u16,
        jt: 0,
        jf: u8::try_from(skip_unless).expect("a rule is a few instructions"),
        k,
    }
}

fn load(offset: u32) -> Code {
    vec![instruction(
        libc::BPF_LD | libc::BPF_W | libc::BPF_ABS,
        offset,
        0,
    )]
}

fn give(action: u32) -> Code {
    vec![instruction(libc::BPF_RET | libc::BPF_K, action, 0)]
}

/// Runs `body` if the loaded word equals `value`.
fn if_loaded(value: u32, body: Code) -> Code {
    [
        vec![instruction(
            libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K,
            value,
            body.len(),
        )],
        body,
    ]
    .concat()
}

/// Gives `action` if the masked argument equals `value`.
fn when(index: u32, mask: i32, value: i32, action: u32) -> Code {
    let mask = vec![instruction(
        libc::BPF_ALU | libc::BPF_AND | libc::BPF_K,
        mask.cast_unsigned(),
        0,
    )];
    [
        load(argument(index)),
        mask,
        if_loaded(value.cast_unsigned(), give(action)),
    ]
    .concat()
}

fn when_any(index: u32, values: &[i32], action: u32) -> Code {
    values
        .iter()
        .flat_map(|&value| when(index, !0, value, action))
        .collect()
}

impl Policy {
    /// Returns the descriptor on which the helper is asked about calls. Where the kernel gives none,
    /// as under another such supervisor, those calls get a fixed answer.
    pub fn install(&self) -> io::Result<Option<OwnedFd>> {
        rustix::thread::set_no_new_privs(true)?;
        let install = |code: Code, flags: libc::c_ulong| {
            let program = libc::sock_fprog {
                len: code.len() as u16,
                filter: code.as_ptr().cast_mut(),
            };
            // Without this flag older kernels slow every program down with a Spectre mitigation.
            let attempt = |flags: libc::c_ulong| {
                // SAFETY: `program` points at `code`, which the kernel copies during the call.
                super::checked(unsafe {
                    libc::syscall(
                        libc::SYS_seccomp,
                        libc::SECCOMP_SET_MODE_FILTER,
                        flags,
                        &raw const program,
                    )
                })
            };
            attempt(flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW).or_else(|_| attempt(flags))
        };
        match install(self.compile(true), libc::SECCOMP_FILTER_FLAG_NEW_LISTENER) {
            // SAFETY: the call returned a new descriptor that nothing else owns.
            Ok(listener) => Ok(Some(unsafe { OwnedFd::from_raw_fd(listener as i32) })),
            Err(_) => install(self.compile(false), 0).map(|_| None),
        }
    }

    fn compile(&self, supervised: bool) -> Code {
        let mut code = [
            load(ARCHITECTURE),
            vec![sock_filter {
                jt: 1,
                ..instruction(
                    libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K,
                    arch::AUDIT_ARCH,
                    0,
                )
            }],
        ]
        .concat();
        code.extend([give(libc::SECCOMP_RET_KILL_PROCESS), load(NUMBER)].concat());
        let mut rule = |call: c_long, body: Code| code.extend(if_loaded(call as u32, body));
        for (call, body) in self.checked_calls(supervised) {
            rule(call, body);
        }
        let plain = [
            (syscalls::ALLOWED, ALLOW),
            (arch::ALLOWED, ALLOW),
            (syscalls::IGNORED, fail(0)),
            (arch::IGNORED, fail(0)),
            (syscalls::UNSUPPORTED, fail(libc::EOPNOTSUPP)),
        ];
        for (calls, action) in plain {
            calls.iter().for_each(|&call| rule(call, give(action)));
        }
        [code, give(fail(libc::ENOSYS))].concat()
    }

    /// The calls whose arguments matter. Every body ends by giving an action.
    fn checked_calls(&self, supervised: bool) -> Vec<(c_long, Code)> {
        use libc::*;
        let ask = |otherwise: u32| if supervised { NOTIFY } else { otherwise };
        let (refuse, ask_or_refuse) = (fail(EPERM), ask(fail(EPERM)));
        let high_half = [
            load(argument(4) + 4),
            if_loaded((self.password >> 32) as u32, give(ALLOW)),
        ]
        .concat();
        let helper = || {
            [
                load(argument(4)),
                if_loaded(self.password as u32, high_half.clone()),
            ]
            .concat()
        };
        let fork = if self.processes { ALLOW } else { ask_or_refuse };
        let signal = if self.signals_confined {
            ALLOW
        } else {
            ask_or_refuse
        };
        let namespaces = CLONE_NEWNS
            | CLONE_NEWCGROUP
            | CLONE_NEWUTS
            | CLONE_NEWIPC
            | CLONE_NEWUSER
            | CLONE_NEWPID
            | CLONE_NEWNET;
        let thread = CLONE_THREAD | CLONE_FILES;
        let harmless_ioctls = [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX]
            .map(|request| request as i32);
        const F_SETOWN_EX: i32 = 15;

        let mut calls = vec![
            // clone3 keeps its flags in memory, out of a filter's sight; on ENOSYS libc uses clone.
            (
                SYS_clone,
                vec![
                    helper(),
                    when(0, namespaces | thread, thread, ALLOW),
                    when(0, namespaces | CLONE_THREAD | CLONE_PARENT, 0, fork),
                    give(refuse),
                ],
            ),
            // Nothing leaves the process group, so one signal ends a whole run.
            (SYS_setpgid, vec![helper(), give(fail(0))]),
            (SYS_setsid, vec![give(refuse)]),
            // libc tries a Unix socket when it looks up a user, which is no attempt on the network.
            (
                SYS_socket,
                vec![when_any(0, &[AF_UNIX], fail(EACCES)), give(ask_or_refuse)],
            ),
            // A datagram pair could still send to an outside socket.
            (
                SYS_socketpair,
                vec![
                    when(1, 0xf, SOCK_STREAM, ALLOW),
                    when(1, 0xf, SOCK_SEQPACKET, ALLOW),
                    give(refuse),
                ],
            ),
            (
                SYS_ioctl,
                vec![
                    helper(),
                    when_any(1, &harmless_ioctls, ALLOW),
                    give(fail(ENOTTY)),
                ],
            ),
            // These aim signals at other processes, or stall their opens.
            (
                SYS_fcntl,
                vec![
                    when_any(1, &[F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY], refuse),
                    give(ALLOW),
                ],
            ),
            (SYS_prlimit64, vec![when_any(0, &[0], ALLOW), give(refuse)]),
            // PR_SET_DUMPABLE would hide the program's open files from the helper.
            (
                SYS_prctl,
                vec![
                    helper(),
                    when_any(0, &[PR_SET_NAME, PR_GET_NAME, PR_SET_NO_NEW_PRIVS], ALLOW),
                    give(fail(EINVAL)),
                ],
            ),
            (SYS_fchmod, vec![helper(), give(fail(0))]),
            (
                SYS_rt_sigaction,
                vec![
                    when_any(
                        0,
                        &[SIGCHLD],
                        if self.processes { ask(ALLOW) } else { ALLOW },
                    ),
                    give(ALLOW),
                ],
            ),
        ];
        calls.extend(arch::FORKS.iter().map(|&call| (call, vec![give(fork)])));
        calls.extend(
            [SYS_kill, SYS_tkill, SYS_tgkill].map(|call| (call, vec![helper(), give(signal)])),
        );
        calls.extend(arch::OPENS.iter().map(|&(call, flags)| {
            // Before its third version Landlock lets a read-only open truncate.
            let truncating_read = [O_RDONLY, O_ACCMODE]
                .map(|mode| when(flags, O_TRUNC | O_ACCMODE, O_TRUNC | mode, fail(EACCES)))
                .concat();
            (
                call,
                vec![
                    helper(),
                    truncating_read,
                    when(flags, O_TMPFILE, O_TMPFILE, ask(ALLOW)),
                    give(ALLOW),
                ],
            )
        }));
        calls
            .into_iter()
            .map(|(call, body)| (call, body.concat()))
            .collect()
    }
}
