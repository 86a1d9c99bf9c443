//! What a report format provides, and what it is given besides the report.

use crate::model::{Points, Report};
use std::io::{self, Write};

/// A report that goes to one file.
pub struct Format {
    /// The command-line flag, without its dashes.
    pub flag: &'static str,
    pub help: &'static str,
    /// Whether it cannot hold the results of a class.
    pub is_for_one_student: bool,
    pub write: fn(&Report, &View, &mut dyn Write) -> io::Result<()>,
}

/// What the command line adds to a report.
#[derive(Clone, Copy, Default)]
pub struct View<'a> {
    pub min_score: Option<&'a Points>,
    /// List every case.
    pub verbose: bool,
    /// Keep to the table, what needs a person, and the closing line.
    pub quiet: bool,
    /// An earlier report, to compare scores with.
    pub since: Option<&'a Report>,
}
