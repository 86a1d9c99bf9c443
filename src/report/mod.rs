//! Every report is a function of a finished [`Report`](crate::model::Report). A report may have been
//! read from a file, so each one makes all of its text safe for where it goes.

pub mod csv;
pub mod feedback;
pub mod github;
pub mod gradescope;
pub mod html;
pub mod json;
pub mod junit;
pub mod markdown;
pub mod terminal;

mod details;
mod overview;
mod remarks;
mod table;

use crate::model::Points;

/// What the command line adds to a report.
#[derive(Clone, Copy, Default)]
pub struct View<'a> {
    pub min_score: Option<&'a Points>,
    /// List every case.
    pub verbose: bool,
    /// An earlier report, to compare scores with.
    pub since: Option<&'a crate::model::Report>,
}
