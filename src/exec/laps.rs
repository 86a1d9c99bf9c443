//! Times the parts of one run separately, as when a test framework runs many tests in one process.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The time limits of each lap, which is a part of a run that is timed separately. A new lap begins each time
/// that the program prints `mark`. The job's quota applies to the first lap.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LapLimits {
    pub mark: Vec<u8>,
    pub cpu: Duration,
    pub wall: Duration,
    /// The most marks that begin a lap, so that a program cannot run for ever by printing them.
    pub most: u32,
}

/// The time that one part of a run took.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Lap {
    pub cpu: Duration,
    pub wall: Duration,
    pub asleep: Duration,
}

pub(super) struct Stopwatch<'a> {
    pub laps: &'a LapLimits,
    /// The end of the output so far, in which a mark may have begun.
    tail: Vec<u8>,
    marks_seen: usize,
    /// The run's totals at the end of each finished lap.
    totals: Vec<Lap>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(laps: &'a LapLimits) -> Self {
        Self {
            laps,
            tail: Vec::new(),
            marks_seen: 0,
            totals: Vec::new(),
        }
    }

    /// Counts the marks in the next chunk of output, including one that began in an earlier chunk.
    pub fn look_through(&mut self, printed: &[u8]) {
        self.tail.extend(printed);
        let marks = memchr::memmem::find_iter(&self.tail, &self.laps.mark).count();
        self.marks_seen = (self.marks_seen + marks).min(self.laps.most as usize);
        let searched = (self.tail.len() + 1).saturating_sub(self.laps.mark.len());
        self.tail.drain(..searched);
    }

    pub fn has_seen_a_new_mark(&self) -> bool {
        self.marks_seen > self.totals.len()
    }

    /// Ends a lap for each new mark. `total` is what the whole run has used.
    pub fn split(&mut self, total: Lap) {
        self.totals.resize(self.marks_seen, total);
    }

    /// Returns the time of each lap, including the one in which the run ended.
    pub fn finish(mut self, total: Lap) -> Vec<Lap> {
        self.totals.resize(self.marks_seen + 1, total);
        let mut before = Lap::default();
        let lap_up_to = |total: Lap| {
            let start = std::mem::replace(&mut before, total);
            Lap {
                cpu: total.cpu.saturating_sub(start.cpu),
                wall: total.wall.saturating_sub(start.wall),
                asleep: total.asleep.saturating_sub(start.asleep),
            }
        };
        self.totals.into_iter().map(lap_up_to).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_counts_once_however_the_output_is_cut() {
        let laps = LapLimits {
            mark: b"mark!".into(),
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
            most: 3,
        };
        for (output, lap_count) in [("a mark! mark mark!", 3), ("mark!mark!mark!mark!", 4)] {
            for size in 1..=output.len() {
                let mut stopwatch = Stopwatch::new(&laps);
                for piece in output.as_bytes().chunks(size) {
                    stopwatch.look_through(piece);
                }
                assert_eq!(stopwatch.finish(Lap::default()).len(), lap_count);
            }
        }
    }
}
