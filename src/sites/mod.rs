//! The course sites, and what the names in their downloads say. Nothing here opens a student's work,
//! or decides which site a download came from.

mod blackboard;
mod brightspace;
mod canvas;
mod gradescope;
mod moodle;
#[cfg(test)]
mod properties;
mod site;

pub use site::{Site, SiteFile};

/// Each one is a value of `--layout`. Where two fit the same names, the earlier one wins.
pub const SITES: &[&Site] = &[
    &gradescope::SITE,
    &blackboard::SITE,
    &brightspace::SITE,
    &moodle::SITE,
    &canvas::SITE,
];
