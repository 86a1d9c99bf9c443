//! The system calls that need no look at their arguments. Any call that is named neither here nor
//! in `filter.rs` fails with ENOSYS, so new ones, and the x32 numbers, are refused by default.

use libc::*;

/// Calls that are always allowed. They affect only the caller, or files, which Landlock or the
/// spare user guards.
#[rustfmt::skip]
pub const ALLOWED: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2,
    SYS_pwritev2, SYS_lseek, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_copy_file_range,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_ftruncate,
    SYS_umask, SYS_flock,
    SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_brk, SYS_msync, SYS_mincore, SYS_membarrier,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max, SYS_sched_get_priority_min,
    SYS_getpriority, SYS_getcpu,
    SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending, SYS_rt_sigtimedwait,
    SYS_sigaltstack, SYS_restart_syscall, SYS_signalfd4,
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime, SYS_timer_delete,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid,
    SYS_getresgid, SYS_getgroups, SYS_getpgid, SYS_getsid, SYS_getrusage, SYS_uname, SYS_sysinfo, SYS_getrandom,
    SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_pidfd_open,
    // The only sockets are connected pairs.
    SYS_recvfrom, SYS_recvmsg, SYS_sendto, SYS_shutdown, SYS_getsockname, SYS_getsockopt,
    // Without capabilities these can only give rights up.
    SYS_setgroups, SYS_setresuid, SYS_setresgid, SYS_setfsuid, SYS_setfsgid, SYS_capget, SYS_capset,
    SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
];

/// Calls that report success and do nothing. Landlock does not cover them, so they could change the judge's
/// files or slow its processes, yet compilers and `shutil.copy` expect them to work.
#[rustfmt::skip]
pub const IGNORED: &[c_long] = &[
    SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_fsync, SYS_fdatasync, SYS_sync,
    SYS_sched_setaffinity, SYS_sched_setparam, SYS_sched_setscheduler, SYS_setpriority,
];

/// Calls that fail with EOPNOTSUPP, which callers tolerate. `fallocate` would get past the file size limit.
#[rustfmt::skip]
pub const UNSUPPORTED: &[c_long] = &[
    SYS_fallocate, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
];

/// The calls that send a signal, each with the position of its signal argument.
pub const KILLS: [(c_long, u32); 3] = [(SYS_kill, 1), (SYS_tkill, 1), (SYS_tgkill, 2)];

#[cfg(target_arch = "x86_64")]
pub mod arch {
    use libc::*;

    pub const AUDIT_ARCH: u32 = 0xc000_003e;
    #[rustfmt::skip]
    pub const ALLOWED: &[c_long] = &[
        SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_creat, SYS_mkdir, SYS_rmdir, SYS_unlink,
        SYS_rename, SYS_renameat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait,
        SYS_eventfd, SYS_sendfile, SYS_fadvise64, SYS_arch_prctl, SYS_time, SYS_alarm, SYS_pause, SYS_getpgrp,
        SYS_getrlimit, SYS_setrlimit,
    ];
    pub const IGNORED: &[c_long] = &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes];
    pub const FORKS: &[c_long] = &[SYS_fork, SYS_vfork];
    /// The calls that open a file, each with the position of its flags argument.
    pub const OPENS: &[(c_long, u32)] = &[(SYS_openat, 2), (SYS_open, 1)];
    /// The calls that make a hard link, each with the positions of its old and new path arguments.
    pub const LINKS: &[(c_long, usize, usize)] = &[(SYS_linkat, 1, 3), (SYS_link, 0, 1)];
    /// The calls that remove a name, each with the position of its path argument.
    pub const UNLINKS: &[(c_long, usize)] = &[(SYS_unlinkat, 1), (SYS_unlink, 0)];
    pub const SYMLINKS: &[c_long] = &[SYS_symlinkat, SYS_symlink];
    pub const CHMODS: &[c_long] = &[SYS_fchmodat, SYS_chmod];
    pub const POLLS: &[c_long] = &[SYS_ppoll, SYS_poll];
    pub const SELECTS: &[c_long] = &[SYS_pselect6, SYS_select];
    pub const EPOLL_WAITS: &[c_long] = &[SYS_epoll_pwait, SYS_epoll_pwait2, SYS_epoll_wait];
}

#[cfg(target_arch = "aarch64")]
pub mod arch {
    use libc::*;

    pub const AUDIT_ARCH: u32 = 0xc000_00b7;
    /// renameat, sendfile, getrlimit, setrlimit and fadvise64, which libc does not name on every target.
    pub const ALLOWED: &[c_long] = &[38, 71, 163, 164, 223];
    pub const IGNORED: &[c_long] = &[];
    pub const FORKS: &[c_long] = &[];
    pub const OPENS: &[(c_long, u32)] = &[(SYS_openat, 2)];
    pub const LINKS: &[(c_long, usize, usize)] = &[(SYS_linkat, 1, 3)];
    pub const UNLINKS: &[(c_long, usize)] = &[(SYS_unlinkat, 1)];
    pub const SYMLINKS: &[c_long] = &[SYS_symlinkat];
    pub const CHMODS: &[c_long] = &[SYS_fchmodat];
    pub const POLLS: &[c_long] = &[SYS_ppoll];
    pub const SELECTS: &[c_long] = &[SYS_pselect6];
    pub const EPOLL_WAITS: &[c_long] = &[SYS_epoll_pwait, SYS_epoll_pwait2];
}
