//! Sorts the files below a folder into each case's input and answer.

use crate::course::case_names::{Side, classify};
use crate::files::listing::{files_below, natural_order};
use crate::model::Result;
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// These folders hold programs, not cases.
pub const RESERVED_FOLDERS: [&str; 2] = ["submissions", "include"];

const EXECUTE_BITS: u32 = 0o111;

/// The files that claim to belong to one case. A sound case has one of each.
#[derive(Default)]
pub struct Pair {
    pub inputs: Vec<PathBuf>,
    pub answers: Vec<PathBuf>,
}

#[derive(Default)]
pub struct SortedFiles {
    /// Each case's name and files, in natural order.
    pub pairs: Vec<(String, Pair)>,
    /// The relative names of the files that belong to no case.
    pub others: Vec<String>,
}

/// The test files below a folder, by case, in natural order.
pub fn pairs(folder: &Path) -> Result<Vec<(String, Pair)>> {
    Ok(sort_files(folder)?.pairs)
}

pub fn sort_files(folder: &Path) -> Result<SortedFiles> {
    if !folder.exists() {
        return Ok(SortedFiles::default());
    }
    let mut others = Vec::new();
    let mut by_case: BTreeMap<String, Pair> = BTreeMap::new();
    for (relative, path) in files_below(folder, &RESERVED_FOLDERS)? {
        match classify(&relative) {
            Some((case, Side::Input)) => by_case.entry(case).or_default().inputs.push(path),
            Some((case, Side::Answer)) => by_case.entry(case).or_default().answers.push(path),
            None => others.push(relative),
        }
    }
    let mut pairs: Vec<_> = by_case.into_iter().collect();
    pairs.retain(|(_, pair)| !is_left_by_compiler(pair));
    pairs.sort_by(|(a, _), (b, _)| natural_order(a, b));
    Ok(SortedFiles { pairs, others })
}

/// An executable `a.out` with no input is a compiled program, not the answer of a case `a`.
fn is_left_by_compiler(pair: &Pair) -> bool {
    let is_program = |path: &PathBuf| path.ends_with("a.out") && is_executable(path);
    pair.inputs.is_empty() && pair.answers.iter().all(is_program)
}

fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.mode() & EXECUTE_BITS != 0)
}
