//! Assembles and installs the classic BPF code of a seccomp filter. The policy is in `filter.rs`.

use super::errno::checked;
use libc::{c_long, c_ulong, sock_filter};
use std::io;

pub type Instructions = Vec<sock_filter>;

pub const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
pub const NOTIFY: u32 = libc::SECCOMP_RET_USER_NOTIF;

/// The action that skips the call and returns this error. With zero the call seems to succeed.
pub const fn fail(errno: i32) -> u32 {
    libc::SECCOMP_RET_ERRNO | errno.cast_unsigned()
}

const LOAD_WORD: u32 = libc::BPF_LD | libc::BPF_W | libc::BPF_ABS;
const JUMP_IF_EQUAL: u32 = libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K;
const AND: u32 = libc::BPF_ALU | libc::BPF_AND | libc::BPF_K;
const RETURN: u32 = libc::BPF_RET | libc::BPF_K;

// Offsets in `seccomp_data`.
const NUMBER: u32 = 0;
const ARCHITECTURE: u32 = 4;
const ARGUMENTS: u32 = 16;

/// The offset of an argument's low 32 bits. Both architectures are little-endian.
const fn low_half(argument: u32) -> u32 {
    ARGUMENTS + 8 * argument
}

const fn high_half(argument: u32) -> u32 {
    low_half(argument) + 4
}

fn instruction(code: u32, operand: u32) -> sock_filter {
    sock_filter {
        code: code as u16,
        jt: 0,
        jf: 0,
        k: operand,
    }
}

fn load(offset: u32) -> Instructions {
    vec![instruction(LOAD_WORD, offset)]
}

pub fn load_call_number() -> Instructions {
    load(NUMBER)
}

/// Ends the filter with this action.
pub fn give(action: u32) -> Instructions {
    vec![instruction(RETURN, action)]
}

/// Kills a process that uses another architecture's system calls, whose numbers mean other things.
pub fn require_architecture(architecture: u32) -> Instructions {
    let mut skip_kill = instruction(JUMP_IF_EQUAL, architecture);
    skip_kill.jt = 1;
    let kill = give(libc::SECCOMP_RET_KILL_PROCESS);
    [load(ARCHITECTURE), vec![skip_kill], kill].concat()
}

/// Runs `body` if the loaded word equals `value`.
pub fn if_loaded(value: u32, body: Instructions) -> Instructions {
    let mut test = instruction(JUMP_IF_EQUAL, value);
    test.jf = u8::try_from(body.len()).expect("a rule is a few instructions");
    [vec![test], body].concat()
}

/// Gives `action` if the masked low half of the argument equals `value`.
pub fn when(argument: u32, mask: i32, value: i32, action: u32) -> Instructions {
    let mut code = load(low_half(argument));
    code.push(instruction(AND, mask.cast_unsigned()));
    code.extend(if_loaded(value.cast_unsigned(), give(action)));
    code
}

/// Gives `action` if the low half of the argument is one of `values`.
pub fn when_any(argument: u32, values: &[i32], action: u32) -> Instructions {
    values
        .iter()
        .flat_map(|&value| when(argument, !0, value, action))
        .collect()
}

/// Gives `action` if all 64 bits of the argument equal `value`.
pub fn when_whole(argument: u32, value: u64, action: u32) -> Instructions {
    let mut check_high = load(high_half(argument));
    check_high.extend(if_loaded((value >> 32) as u32, give(action)));
    let mut code = load(low_half(argument));
    code.extend(if_loaded(value as u32, check_high));
    code
}

/// Puts this process under the filter. The result is a listener if `flags` asks for one.
pub fn install(code: &[sock_filter], flags: c_ulong) -> io::Result<c_long> {
    let program = libc::sock_fprog {
        len: code.len() as u16,
        filter: code.as_ptr().cast_mut(),
    };
    let attempt = |flags: c_ulong| {
        // SAFETY: `program` points at `code`, which the kernel copies during the call.
        checked(unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            )
        })
    };
    // Without SPEC_ALLOW older kernels slow every program down with a Spectre mitigation.
    attempt(flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW).or_else(|_| attempt(flags))
}
