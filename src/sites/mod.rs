//! The course sites, what the names in their downloads say, and their gradebooks.
//! Nothing here opens a student's work,
//! or decides which site a download came from.

mod blackboard;
mod brightspace;
mod canvas;
mod gradescope;
mod moodle;
#[cfg(test)]
mod properties;
mod rosters;
mod site;

pub use rosters::{Roster, UploadCell, UploadForm, read_roster};
pub use site::{Site, SiteFile};

/// Each one is a value of `--layout`. Where two fit the same names, the earlier one wins.
pub const SITES: &[&Site] = &[
    &gradescope::SITE,
    &blackboard::SITE,
    &brightspace::SITE,
    &moodle::SITE,
    &canvas::SITE,
];
