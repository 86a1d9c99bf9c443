//! What the platform measures of a running program, and the caps that hold for every job.

use std::time::Duration;

pub const MAX_PROCESSES: usize = 64;
pub const MAX_THREADS: usize = 1024;

/// What a running program and its descendants use.
#[derive(Default)]
pub struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    pub processes: usize,
    pub threads: usize,
    /// Whether any thread is running, or waiting for a processor or the disk.
    pub wants_to_run: bool,
}

/// Storage that neither the folder's listing nor the resident size shows.
#[derive(Default)]
pub struct Hidden {
    pub disk: u64,
    pub memory: u64,
}
