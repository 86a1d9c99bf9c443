//! Sorts the files below a folder into each case's input and answer.

use crate::course::case_names::{Side, classify, classify_by_prefix};
use crate::course::case_settings::{EXPECTED_ENDING, GIVEN_ENDING, SETTINGS_ENDING, beside};
use crate::files::listing::{files_below, natural_order};
use crate::model::Result;
use std::collections::{BTreeMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// These folders hold programs, not cases.
pub const RESERVED_FOLDERS: [&str; 2] = ["submissions", "include"];

const EXECUTE_BITS: u32 = 0o111;

/// Paths, keyed by their names relative to the problem's folder.
type NamedPaths = BTreeMap<String, PathBuf>;

/// The files whose names assign them to one case. A valid case has one of each.
#[derive(Default)]
pub struct Pair {
    pub inputs: Vec<PathBuf>,
    pub answers: Vec<PathBuf>,
    pub settings: Option<PathBuf>,
}

impl Pair {
    /// Where the answer of a case that has only settings would be.
    pub fn answer_beside_settings(&self) -> Option<PathBuf> {
        Some(beside(self.settings.as_ref()?, ".out"))
    }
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

/// Sorts the files below a folder into cases, and lists those that belong to none.
pub fn sort_files(folder: &Path) -> Result<SortedFiles> {
    if !folder.exists() {
        return Ok(SortedFiles::default());
    }
    let mut files = files_below(folder, &RESERVED_FOLDERS)?;
    let mut by_case: BTreeMap<String, Pair> = BTreeMap::new();
    for (relative, path) in take_case_settings(&mut files) {
        let case = classify(&format!("{relative}.in")).map_or(relative, |(case, _)| case);
        by_case.entry(case).or_default().settings = Some(path);
    }
    let mut others = pair_up(files, classify, &mut by_case);
    if by_case.is_empty() {
        others = pair_up(others, classify_by_prefix, &mut by_case);
    }
    let others = others.into_keys().collect();
    let mut pairs: Vec<_> = by_case.into_iter().collect();
    pairs.retain(|(_, pair)| !is_left_by_compiler(pair));
    pairs.sort_by(|(a, _), (b, _)| natural_order(a, b));
    Ok(SortedFiles { pairs, others })
}

/// Adds the files that `classify` knows to their cases, and returns the rest.
fn pair_up(
    files: NamedPaths,
    classify: fn(&str) -> Option<(String, Side)>,
    by_case: &mut BTreeMap<String, Pair>,
) -> NamedPaths {
    let mut others = NamedPaths::new();
    for (relative, path) in files {
        match classify(&relative) {
            Some((case, Side::Input)) => by_case.entry(case).or_default().inputs.push(path),
            Some((case, Side::Answer)) => by_case.entry(case).or_default().answers.push(path),
            None => _ = others.insert(relative, path),
        }
    }
    others
}

/// Removes each `NAME.case.toml` from `files`, along with the contents of that case's folders of given and
/// expected files. Returns the settings files by NAME.
fn take_case_settings(files: &mut NamedPaths) -> NamedPaths {
    let stem = |relative: &str| relative.strip_suffix(SETTINGS_ENDING).map(String::from);
    let taken = files.extract_if(.., |relative, _| relative.ends_with(SETTINGS_ENDING));
    let mut settings: NamedPaths = taken
        .filter_map(|(relative, path)| Some((stem(&relative)?, path)))
        .collect();
    let cases: HashSet<String> = settings.keys().cloned().collect();
    let belongs_to_a_case = |relative: &str| {
        let mut folders = relative
            .match_indices('/')
            .map(|(slash, _)| &relative[..slash]);
        folders.any(|folder| {
            let case = folder
                .strip_suffix(GIVEN_ENDING)
                .or(folder.strip_suffix(EXPECTED_ENDING));
            case.is_some_and(|case| cases.contains(case))
        })
    };
    files.retain(|relative, _| !belongs_to_a_case(relative));
    settings.retain(|relative, _| !belongs_to_a_case(relative));
    settings
}

/// Whether the pair is only an executable `a.out`, which is a compiled program and not the answer
/// of a case `a`.
fn is_left_by_compiler(pair: &Pair) -> bool {
    let is_program = |path: &PathBuf| path.ends_with("a.out") && is_executable(path);
    pair.settings.is_none() && pair.inputs.is_empty() && pair.answers.iter().all(is_program)
}

fn is_executable(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.mode() & EXECUTE_BITS != 0)
}
