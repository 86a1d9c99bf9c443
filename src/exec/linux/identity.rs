//! The spare user that a root judge's programs run as.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Above what distributions and container runtimes hand out, with room for any process id.
const HIGH_IDS: u32 = 2_000_000_000;
/// For a user namespace that maps only 65,536 ids.
const LOW_IDS: u32 = 61_000;

/// The user and group id for this process's programs.
pub fn spare_id(near: u32) -> u32 {
    let pid = std::process::id();
    if near >= HIGH_IDS {
        HIGH_IDS + pid
    } else {
        LOW_IDS + pid % 4000
    }
}

/// Lets a spare group pass through the folder, if this process may do that.
pub fn claim_spare_group(folder: &Path) -> Option<u32> {
    if !rustix::process::geteuid().is_root() {
        return None;
    }
    let group = [HIGH_IDS, LOW_IDS]
        .map(spare_id)
        .into_iter()
        .find(|&group| std::os::unix::fs::chown(folder, None, Some(group)).is_ok())?;
    fs::set_permissions(folder, Permissions::from_mode(0o710)).ok()?;
    // Owning the files is no use without the right to become their user, and to kill as root.
    let can_switch =
        std::thread::spawn(move || holds_kill_capability() && become_user(group, group)).join();
    can_switch.ok()?.then_some(group)
}

/// The header of capget and capset: version 3, this thread.
const CAPABILITY_HEADER: [u32; 2] = [0x2008_0522, 0];

fn holds_kill_capability() -> bool {
    const CAP_KILL: u32 = 5;
    let (mut header, mut sets) = (CAPABILITY_HEADER, [0u32; 6]);
    // SAFETY: version 3 writes two groups of three words, which `sets` holds.
    unsafe {
        libc::syscall(libc::SYS_capget, header.as_mut_ptr(), sets.as_mut_ptr()) == 0
            && sets[0] & (1 << CAP_KILL) != 0
    }
}

/// With no_new_privs set, not even root gets them back on exec. Safe between vfork and exec.
pub fn drop_capabilities() -> bool {
    let (mut header, sets) = (CAPABILITY_HEADER, [0u32; 6]);
    // SAFETY: version 3 reads two groups of three words, which `sets` holds.
    unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), sets.as_ptr()) == 0 }
}

/// Changes the calling thread alone, unlike the libc wrappers. Safe between vfork and exec.
pub fn become_user(user: u32, group: u32) -> bool {
    // SAFETY: system calls on plain integers; an empty group list is not read.
    unsafe {
        libc::syscall(libc::SYS_setgroups, 0usize, 0usize) == 0
            && libc::syscall(libc::SYS_setresgid, group, group, group) == 0
            && libc::syscall(libc::SYS_setresuid, user, user, user) == 0
    }
}

/// Looks at the file system with a spare user's rights. Only for the single-threaded helper.
pub fn looking_as<T>(spare: Option<(u32, u32)>, look: impl FnOnce() -> T) -> T {
    let Some((user, group)) = spare else {
        return look();
    };
    // SAFETY: system calls on plain integers, undone below.
    let (old_group, old_user) = unsafe { (libc::setfsgid(group), libc::setfsuid(user)) };
    let seen = look();
    // SAFETY: as above.
    unsafe {
        libc::setfsuid(old_user.cast_unsigned());
        libc::setfsgid(old_group.cast_unsigned());
    }
    seen
}

/// The paths that a spare user can read, enter or run.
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
