//! What a command asks to have loaded, and why.

use super::config::{Mebibytes, NonNegative, Seconds};
use std::path::Path;

pub struct Request<'a> {
    pub cases: &'a Path,
    pub config: Option<&'a Path>,
    /// The names given with `-p`. With none, every problem is loaded.
    pub problems: &'a [String],
    pub overrides: Overrides,
    pub purpose: Purpose,
    /// A case that is about to be added. It is loaded with its own settings, though it has no files yet.
    pub new_case: Option<&'a str>,
}

impl Request<'_> {
    pub(super) fn wants(&self, problem: &str) -> bool {
        self.problems.is_empty() || self.problems.iter().any(|asked| asks_for(asked, problem))
    }
}

/// Whether a `-p` value names this problem. It may end in `/`, as a shell completes a folder's name with
/// one.
pub fn asks_for(asked: &str, problem: &str) -> bool {
    asked.trim_end_matches('/') == problem
}

/// Why the course is being loaded.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Students,
    Solutions,
    /// Cases are being added, so a problem may still lack them.
    Writing,
}

/// The flags that win over judge.toml.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overrides {
    pub time_limit: Option<Seconds>,
    pub memory_limit: Option<Mebibytes>,
    pub tolerance: Option<NonNegative>,
}
