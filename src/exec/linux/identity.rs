//! The spare user that a root judge's programs run as.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The first spare id. It is above those that distributions and container runtimes hand out, with room to add
/// any process id.
const HIGH_IDS: u32 = 2_000_000_000;
/// The first spare id in a user namespace that maps only 65,536 ids.
const LOW_IDS: u32 = 61_000;
const LOW_ID_COUNT: u32 = 4000;

/// A user and group that own nothing.
#[derive(Clone, Copy)]
pub struct SpareUser {
    pub user: u32,
    pub group: u32,
}

/// The user and group id for this process's programs, from the same range as `near`.
pub fn spare_id(near: u32) -> u32 {
    let pid = std::process::id();
    if near >= HIGH_IDS {
        HIGH_IDS + pid
    } else {
        LOW_IDS + pid % LOW_ID_COUNT
    }
}

/// Gives the folder to a spare group, which may then pass through it, and returns the group's id. Returns
/// `None` unless this process is root and can run programs in that group.
pub fn claim_spare_group(folder: &Path) -> Option<u32> {
    if !rustix::process::geteuid().is_root() {
        return None;
    }
    let group = [HIGH_IDS, LOW_IDS]
        .map(spare_id)
        .into_iter()
        .find(|&group| std::os::unix::fs::chown(folder, None, Some(group)).is_ok())?;
    fs::set_permissions(folder, Permissions::from_mode(0o710)).ok()?;
    // The group is of use only if we may also switch to it, and kill another user's processes.
    // The switch cannot be undone, so it is tried on a thread of its own.
    let can_switch =
        std::thread::spawn(move || holds_kill_capability() && become_user(group, group)).join();
    can_switch.ok()?.then_some(group)
}

/// The header of capget and capset: version 3, this thread.
const CAPABILITY_HEADER: [u32; 2] = [0x2008_0522, 0];

fn holds_kill_capability() -> bool {
    const CAP_KILL: u32 = 5;
    let mut header = CAPABILITY_HEADER;
    let mut sets = [0u32; 6];
    // SAFETY: version 3 writes two groups of three words, which `sets` holds.
    unsafe {
        libc::syscall(libc::SYS_capget, header.as_mut_ptr(), sets.as_mut_ptr()) == 0
            && sets[0] & (1 << CAP_KILL) != 0
    }
}

/// Gives up every capability. With no_new_privs set, not even root gets them back on exec.
/// Safe between vfork and exec.
pub fn drop_capabilities() -> bool {
    let mut header = CAPABILITY_HEADER;
    let sets = [0u32; 6];
    // SAFETY: version 3 reads two groups of three words, which `sets` holds.
    unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), sets.as_ptr()) == 0 }
}

/// Switches the calling thread alone to this user and group, whereas the libc wrappers switch every thread.
/// Safe between vfork and exec.
pub fn become_user(user: u32, group: u32) -> bool {
    // SAFETY: system calls on plain integers; an empty group list is not read.
    unsafe {
        libc::syscall(libc::SYS_setgroups, 0usize, 0usize) == 0
            && libc::syscall(libc::SYS_setresgid, group, group, group) == 0
            && libc::syscall(libc::SYS_setresuid, user, user, user) == 0
    }
}

/// Runs `look` with the spare user's file system rights, if there is such a user. Only for the
/// single-threaded helper.
pub fn looking_as<T>(spare: Option<SpareUser>, look: impl FnOnce() -> T) -> T {
    let Some(SpareUser { user, group }) = spare else {
        return look();
    };
    // SAFETY: a system call on a plain integer, undone below.
    let old_group = unsafe { libc::setfsgid(group) };
    // SAFETY: a system call on a plain integer, undone below.
    let old_user = unsafe { libc::setfsuid(user) };
    let seen = look();
    // SAFETY: system calls on plain integers, which restore the ids from before.
    unsafe {
        libc::setfsuid(old_user.cast_unsigned());
        libc::setfsgid(old_group.cast_unsigned());
    }
    seen
}

/// Returns those of `paths` that a spare user can read, enter or run.
pub fn open_to_strangers(group: u32, paths: &[PathBuf]) -> Result<Vec<&PathBuf>, String> {
    use rustix::fs::{Access, access};
    let is_open = |path: &&PathBuf| {
        [Access::READ_OK, Access::EXEC_OK]
            .into_iter()
            .any(|right| access(*path, right).is_ok())
    };
    let probe = || become_user(group, group).then(|| paths.iter().filter(is_open).collect());
    std::thread::scope(|scope| scope.spawn(probe).join())
        .ok()
        .flatten()
        .ok_or("cannot switch to a spare user".into())
}
