//! The processes that the judge starts from its own binary. Each has a socket to the judge as its
//! standard input, and ends when that closes.

use super::job::{Request, Setup};
use super::platform::{self, Guard};
use super::{Isolation, Job, channel, scratch, watch};
use std::ffi::OsString;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

pub(super) const HELPER_ARGUMENT: &str = "--internal-helper";
/// Followed by the folders to remove when the judge is gone.
pub(super) const JANITOR_ARGUMENT: &str = "--internal-janitor";

/// Does not return if these are the arguments of a helper.
pub fn serve_if_helper(arguments: &[OsString]) {
    let served = match arguments.get(1).and_then(|argument| argument.to_str()) {
        Some(HELPER_ARGUMENT) => serve(),
        Some(JANITOR_ARGUMENT) => clean_up_after_judge(&arguments[2..]),
        _ => return,
    };
    std::process::exit(i32::from(served.is_err()));
}

fn clean_up_after_judge(folders: &[OsString]) -> io::Result<()> {
    detach();
    // The judge and every helper hold the other end, so no program is running by then.
    io::copy(&mut io::stdin(), &mut io::sink())?;
    folders
        .iter()
        .for_each(|folder| scratch::remove(Path::new(folder)));
    Ok(())
}

fn serve() -> io::Result<()> {
    detach();
    let connect = || {
        io::stdin()
            .as_fd()
            .try_clone_to_owned()
            .map(UnixStream::from)
    };
    let (setup, _) = channel::receive::<Setup>(&connect()?)?;
    platform::become_helper(setup.kind.measures)?;
    let socket = connect()?;
    let mut guard = (setup.isolation != Isolation::None)
        .then(|| Guard::install(&setup))
        .transpose();
    let mut buffer = vec![0; 64 << 10];
    loop {
        // A stop that came too late for its run is dropped.
        let (Request::<Job>::Run(job), files) = channel::receive(&socket)? else {
            continue;
        };
        let reply = match &mut guard {
            Ok(guard) => watch::run(&job, &files, guard.as_mut(), &socket, &setup, &mut buffer)
                .map_err(|error| error.to_string()),
            Err(error) => Err(format!("cannot set up the sandbox: {error}")),
        };
        // The files close only after this, so a partner sees the end of its input only once
        // this program's end is on record.
        channel::send(&socket, &reply, &[])?;
    }
}

/// Leaves the terminal and outlasts the signals that end a job, so as to clean up after it.
fn detach() {
    _ = rustix::process::setsid();
    block_signals(&[libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGPIPE]);
    for signal in 1..32 {
        // SAFETY: the default action needs no handler. Programs would inherit an ignored signal.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // Descriptors that the judge inherited, from make or a CI runner, must not reach a program.
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = open
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: this process has only just started, and owns nothing above standard error.
        unsafe { libc::close(descriptor) };
    }
}

/// Blocks exactly these signals. Safe to call between fork and exec.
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
