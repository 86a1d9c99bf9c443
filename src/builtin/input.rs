//! Reads an input into memory, up to a limit.

use crate::files::first_bytes;
use crate::model::{Blame, MIB, OrBlame, Result, bail};
use std::io::Read;

/// The most that a built-in solver or checker reads: a maze of 2,000 rows of long numbers.
pub const MAX_INPUT_BYTES: u64 = 128 << 20;

/// Reads a whole input. Fails if it is larger than [`MAX_INPUT_BYTES`].
pub fn whole_input(input: impl Read) -> Result<Vec<u8>> {
    let bytes =
        first_bytes(input, MAX_INPUT_BYTES + 1).or_blame(Blame::Course, "cannot read the input")?;
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        bail!(
            Course,
            "the input is larger than the limit of {} MiB",
            MAX_INPUT_BYTES / MIB
        );
    }
    Ok(bytes)
}
