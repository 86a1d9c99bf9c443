//! The sites' gradebook exports, and the form in which each site takes grades back.

mod blackboard;
mod brightspace;
mod canvas;
mod classroom;
mod classroom50;
mod moodle;
mod plain;
mod roster;

pub use roster::{Roster, RosterFormat};

use crate::files::sheet::Sheet;
use crate::model::Result;
use std::path::Path;

/// Every roster format. The first to recognise the header reads the file.
const FORMATS: &[&RosterFormat] = &[
    &canvas::FORMAT,
    &blackboard::FORMAT,
    &brightspace::FORMAT,
    &classroom::FORMAT,
    &classroom50::FORMAT,
    &moodle::FORMAT,
    &plain::FORMAT,
];

/// Reads a roster in any known format. `column` is the assignment's title, as it was typed.
pub fn read_roster(path: &Path, column: Option<&str>) -> Result<Roster> {
    let export_of = |header: &[String]| FORMATS.iter().find(|export| (export.recognises)(header));
    let wanted = "`id` and `name`, and is no export of Canvas, Moodle, Blackboard, Brightspace or GitHub Classroom";
    let sheet = Sheet::read(path, &|header| export_of(header).is_some(), wanted)?;
    let export = export_of(&sheet.header).unwrap_or(&&plain::FORMAT);
    Roster::read(export, &sheet, column)
}

/// The format that a report names as its roster's.
pub fn roster_format_called(name: &str) -> &'static RosterFormat {
    let found = FORMATS.iter().find(|format| format.site == name);
    found.unwrap_or(&&plain::FORMAT)
}
