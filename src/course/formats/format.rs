//! What the loader needs to know of a format.

use crate::course::loader::Loader;
use crate::model::{Problem, Result};
use std::path::Path;

pub struct Format {
    /// Whether this folder is one problem in this format.
    pub recognises: fn(folder: &Path) -> bool,
    /// The files by which a zip is known to hold such a problem, without unpacking it.
    pub marker_files: &'static [&'static str],
    pub load: fn(loader: &mut Loader, name: &str, folder: &Path) -> Result<Problem>,
    /// The folder inside the problem that holds its cases; empty for the problem's own.
    pub cases_folder: &'static str,
    pub answer_extension: &'static str,
    /// The groups that every case must lie in, if there are such. A new case goes to the last.
    pub case_groups: &'static [&'static str],
}
