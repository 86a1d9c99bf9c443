//! Turns the results of raw system calls into `io::Result`, without allocating.

use std::io;

/// Returns the error in `errno` if the result is negative, and otherwise the result.
pub fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(result)
    }
}
