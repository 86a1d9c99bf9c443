//! Turns the results of raw system calls into `io::Result`, without allocating.

use std::io;

/// A negative result stands for the error in `errno`.
pub fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}
