//! The signal mask, which a helper sets for itself and clears for each program.

/// Blocks exactly these signals. It does not allocate, so it is safe between fork and exec.
pub(super) fn block_signals(signals: &[i32]) {
    // SAFETY: the set is initialised by sigemptyset before it is used, and outlives the calls.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&raw mut set);
        for &signal in signals {
            libc::sigaddset(&raw mut set, signal);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &raw const set, std::ptr::null_mut());
    }
}

/// Ignores SIGXFSZ, so that a write past `ulimit -f` returns an error instead of killing the judge.
pub fn ignore_file_size_signal() {
    // SAFETY: ignoring a signal needs no handler. Helpers restore the default before any program starts.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}
