//! The processes that the judge starts from its own binary. Each has a socket to the judge as its
//! standard input, and ends when that closes.

use super::isolation::Isolation;
use super::job::{HelperRequest, Job, Setup};
use super::platform::{self, Guard};
use super::signals::block_signals;
use super::{channel, scratch, watch};
use std::ffi::OsString;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

pub(super) const HELPER_ARGUMENT: &str = "--internal-helper";
/// The argument that starts the janitor. It is followed by the folders to remove when the judge is gone.
pub(super) const JANITOR_ARGUMENT: &str = "--internal-janitor";

const READ_BUFFER_BYTES: usize = 64 << 10;
/// Real-time signals start above this number.
const LAST_STANDARD_SIGNAL: i32 = 31;

/// Runs as a helper or the janitor, and exits, if the arguments ask for that. Otherwise it returns.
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
    // The judge and every helper hold the other end of this pipe, so once it closes no program
    // is running.
    io::copy(&mut io::stdin(), &mut io::sink())?;
    for folder in folders {
        scratch::remove(Path::new(folder));
    }
    Ok(())
}

fn socket_to_judge() -> io::Result<UnixStream> {
    let descriptor = io::stdin().as_fd().try_clone_to_owned()?;
    Ok(descriptor.into())
}

fn serve() -> io::Result<()> {
    detach();
    let (setup, _) = channel::receive::<Setup>(&socket_to_judge()?)?;
    platform::become_helper(setup.kind.measures)?;
    let socket = socket_to_judge()?;
    let mut guard = match setup.isolation {
        Isolation::None => Ok(None),
        Isolation::Landlock | Isolation::User => Guard::install(&setup).map(Some),
    };
    let mut buffer = vec![0; READ_BUFFER_BYTES];
    loop {
        // Ignore a stop request that arrived after its run had ended.
        let (HelperRequest::<Job>::Run(job), files) = channel::receive(&socket)? else {
            continue;
        };
        let reply = match &mut guard {
            Ok(guard) => watch::run(&job, &files, guard.as_mut(), &socket, &setup, &mut buffer)
                .map_err(|error| error.to_string()),
            Err(error) => Err(format!("cannot set up the sandbox: {error}")),
        };
        // The files close only after the reply is sent, so in an interactive run the other program sees the
        // end of its input only once this program's exit has been reported.
        channel::send(&socket, &reply, &[])?;
    }
}

/// Detaches from the terminal and blocks the signals that end the judge, so that this process survives to
/// clean up. Also resets inherited signal actions and closes inherited descriptors.
fn detach() {
    _ = rustix::process::setsid();
    block_signals(&[libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGPIPE]);
    for signal in 1..=LAST_STANDARD_SIGNAL {
        // SAFETY: the default action needs no handler. Programs would inherit an ignored signal.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // Descriptors that the judge inherited, from make or a CI runner, must not reach a program.
    let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = open
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open
        .into_iter()
        .filter(|&descriptor| descriptor > libc::STDERR_FILENO)
    {
        // SAFETY: this process has only just started, and owns nothing above standard error.
        unsafe { libc::close(descriptor) };
    }
}
