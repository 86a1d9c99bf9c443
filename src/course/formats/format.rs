//! What the loader needs to know of a format.

use crate::course::loader::Loader;
use crate::model::{Problem, Result};
use std::path::Path;

pub struct ProblemFormat {
    /// Whether this folder is one problem in this format.
    pub recognises: fn(folder: &Path) -> bool,
    /// The file names that mark a zip as holding such a problem, so that it need not be unpacked to tell.
    pub marker_files: &'static [&'static str],
    pub load: fn(loader: &mut Loader, name: &str, folder: &Path) -> Result<Problem>,
    /// The folder inside the problem that holds its cases; empty for the problem's own.
    pub cases_folder: &'static str,
    pub answer_extension: &'static str,
    /// The groups in which every case must lie, or empty if there is no such rule. A new case goes
    /// in the last.
    pub case_groups: &'static [&'static str],
}

impl ProblemFormat {
    /// Whether a case of this name lies where the format looks for cases.
    pub fn has_place_for(&self, case: &str) -> bool {
        self.case_groups.is_empty()
            || case
                .split_once('/')
                .is_some_and(|(group, _)| self.case_groups.contains(&group))
    }

    /// The full name of a new case, from the one that was typed.
    pub fn new_case_name(&self, typed: &str) -> String {
        let name = typed.strip_suffix(".in").unwrap_or(typed);
        match self.case_groups.last() {
            Some(group) if !self.has_place_for(name) => format!("{group}/{name}"),
            _ => name.into(),
        }
    }
}
