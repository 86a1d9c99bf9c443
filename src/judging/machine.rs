//! Tells whether the machine, and not the program, may have made a run fail.

use crate::exec::{Execution, Job, Runner, inherited_file_limit, inherited_limit};
use crate::model::{Result, bail};

/// The free space below which a disk counts as full, since a write may well have failed.
const FULL_DISK_BYTES: u64 = 256 << 10;

/// Fails if the judge was started under a limit that may have made this run fail. `said` is the program's
/// own error, which is the only sign of a file that it has removed since.
pub fn rule_out_limits(job: &Job, run: &Execution, said: &str) -> Result<()> {
    let of_a_removed_file =
        || inherited_file_limit(job).filter(|_| said.contains("File too large"));
    match inherited_limit(job, run).or_else(of_a_removed_file) {
        Some(limit) => bail!(Machine, "the program failed, but {limit}"),
        None => Ok(()),
    }
}

/// Whether the disk has less room than a program is promised. Another run may then have filled it and
/// cleaned up since, which a try alone will show.
pub fn is_short_of_room(runner: &Runner, promised: u64) -> bool {
    runner.room() < promised
}

/// On a disk that is short of room, fails if that may have made the last run fail.
pub fn rule_out_a_full_disk(runner: &Runner, said: &str) -> Result<()> {
    if runner.room() < FULL_DISK_BYTES || said.contains("No space left on device") {
        bail!(
            Machine,
            "the program failed, but the disk that holds its working folder is full; free some space"
        );
    }
    Ok(())
}
