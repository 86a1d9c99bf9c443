//! Finds the problems under CASES, whatever their layout.

use super::case_names::{Side, classify, classify_by_prefix, side_of_folder};
use super::case_settings::SETTINGS_ENDING;
use super::config::Config;
use super::formats;
use super::formats::pairing::{Pair, RESERVED_FOLDERS, pairs};
use super::request::{Purpose, Request};
use super::test_files::has_tests;
use crate::files::archive::{Unpacker, holds_file_named, is_zip};
use crate::files::listing::{entries, entries_where, name_of, natural_order, subfolders};
use crate::model::names::stem_of;
use crate::model::{Result, bail};
use std::path::{Path, PathBuf};

/// How far down a contest folder's packages may lie: `contest/day1/problems/NAME`.
const CONTEST_DEPTH: usize = 3;

/// A problem that has not been loaded yet.
pub struct Found {
    pub name: String,
    /// Its folder, or its archive.
    pub path: PathBuf,
}

/// What CASES holds.
pub struct FoundProblems {
    /// The problems in natural order. There is at least one, unless the assignment has parts.
    pub problems: Vec<Found>,
    /// Whether CASES is itself the one problem.
    pub is_single: bool,
    pub notes: Vec<String>,
}

impl FoundProblems {
    fn single(root: Found) -> Self {
        Self {
            problems: vec![root],
            is_single: true,
            notes: Vec::new(),
        }
    }
}

pub fn find_problems(
    request: &Request,
    config: &Config,
    unpacker: &Unpacker,
) -> Result<FoundProblems> {
    if !request.cases.exists() {
        let mut search = ProblemSearch {
            problems: Vec::new(),
            is_contest: false,
            notes: Vec::new(),
        };
        search.add_tested_problems(request.cases, config);
        return Ok(FoundProblems {
            problems: search.problems,
            is_single: false,
            notes: Vec::new(),
        });
    }
    let root = open_root(request.cases, unpacker)?;
    if formats::is_package(&root.path) {
        return Ok(FoundProblems::single(root));
    }
    let folders = subfolders(&root.path)?;
    let lists_a_subfolder = folders.iter().any(|(name, _)| config.lists(name));
    if config.lists(&root.name) && !lists_a_subfolder {
        return Ok(FoundProblems::single(root));
    }

    let mut search = ProblemSearch::starting_with_packages(&root.path)?;
    let own_case = search.case_directly_in(&root.path, &folders)?;
    for (name, path) in folders {
        search.consider_folder(name, path, config)?;
    }
    search.add_tested_problems(&root.path, config);
    if request.purpose == Purpose::Writing {
        search.add_new_problems(&root.path, request.problems, config);
        search.notes.clear();
    }
    search
        .problems
        .sort_by(|a, b| natural_order(&a.name, &b.name));

    let subfolders_may_be_groups = !lists_a_subfolder && !search.is_contest;
    match (own_case, search.problems.first()) {
        (None, Some(first)) => Ok(FoundProblems {
            is_single: first.path == root.path,
            problems: search.problems,
            notes: search.notes,
        }),
        (None, None) if config.has_parts() => Ok(FoundProblems {
            problems: Vec::new(),
            is_single: false,
            notes: search.notes,
        }),
        (None, None) => bail!(
            Course,
            "{} holds no cases: add PROBLEM/NAME.in and PROBLEM/NAME.out to it",
            root.path.display()
        ),
        (Some(_), None) => Ok(FoundProblems::single(root)),
        (Some(_), Some(_)) if subfolders_may_be_groups && lies_in_cases_folder(&root.path) => {
            Ok(FoundProblems::single(root))
        }
        (Some(stray), Some(problem)) => bail!(
            Course,
            "{} can be read two ways: as one problem, since it holds {}, or as several, since it \
             holds {}. Move that stray case into a problem's folder, or name the one problem in \
             judge.toml as [problems.{}]",
            root.path.display(),
            stray.display(),
            problem.path.display(),
            root.name
        ),
    }
}

/// Opens CASES as a folder, unpacking it if it is an archive. The name is used if it is a single problem.
fn open_root(cases: &Path, unpacker: &Unpacker) -> Result<Found> {
    if cases.is_dir() {
        return Ok(Found {
            name: name_of(cases),
            path: cases.into(),
        });
    }
    Ok(Found {
        name: stem_of(&name_of(cases)).into(),
        path: unpack(cases, unpacker)?,
    })
}

/// Unpacks an archive and returns its root. If everything is inside one folder, as after zipping a folder,
/// that folder is the root.
pub fn unpack(archive: &Path, unpacker: &Unpacker) -> Result<PathBuf> {
    let folder = unpacker.unpack_package(archive)?;
    match &entries(&folder)?[..] {
        [(_, inner)] if inner.is_dir() && !formats::is_package(&folder) => Ok(inner.clone()),
        _ => Ok(folder),
    }
}

/// Whether the folder's parent is called `cases`. By convention, such a folder is a problem.
fn lies_in_cases_folder(folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else {
        return false;
    };
    folder
        .parent()
        .is_some_and(|parent| parent.ends_with("cases"))
}

/// The problems found so far inside CASES.
struct ProblemSearch {
    problems: Vec<Found>,
    /// Whether any packages were found. Tools and statements lie beside packages, so an input with no answer
    /// then does not count as a case: it may be a sample, or a template like contest.yaml.in.
    is_contest: bool,
    notes: Vec<String>,
}

impl ProblemSearch {
    fn starting_with_packages(root: &Path) -> Result<Self> {
        let mut packages = package_folders(root, CONTEST_DEPTH)?;
        packages.extend(zipped_packages(root)?);
        Ok(Self {
            is_contest: !packages.is_empty(),
            problems: packages,
            notes: Vec::new(),
        })
    }

    /// Returns an `in` or `out` folder or a test file directly in `root`, which suggests that
    /// `root` is a problem.
    fn case_directly_in(
        &self,
        root: &Path,
        folders: &[(String, PathBuf)],
    ) -> Result<Option<PathBuf>> {
        let files = entries_where(root, |entry| {
            let name = name_of(&entry.path());
            self.is_case_file(&name) || (folders.is_empty() && classify_by_prefix(&name).is_some())
        })?;
        let folder = folders
            .iter()
            .find(|(name, _)| side_of_folder(name).is_some());
        let file = files.iter().find(|(_, path)| !path.is_dir());
        Ok(folder.or(file).map(|(_, path)| path.clone()))
    }

    fn is_case_file(&self, name: &str) -> bool {
        if name == "a.out" {
            return false;
        }
        let found = classify(name);
        name.ends_with(SETTINGS_ENDING)
            || found.is_some_and(|(_, side)| side == Side::Answer || !self.is_contest)
    }

    fn is_case(&self, pair: &Pair) -> bool {
        let is_complete = !pair.inputs.is_empty() && !pair.answers.is_empty();
        is_complete || !self.is_contest
    }

    /// Takes a folder as a problem if judge.toml lists it or it holds cases.
    fn consider_folder(&mut self, name: String, path: PathBuf, config: &Config) -> Result<()> {
        let is_reserved =
            side_of_folder(&name).is_some() || RESERVED_FOLDERS.contains(&name.as_str());
        if is_reserved
            || self
                .problems
                .iter()
                .any(|found| found.path.starts_with(&path))
        {
            return Ok(());
        }
        if config.lists(&name)
            || has_tests(&config.top)
            || pairs(&path)?.iter().any(|(_, pair)| self.is_case(pair))
        {
            self.problems.push(Found { name, path });
        } else if !self.is_contest {
            self.notes.push(format!(
                "{} holds no cases, and is not graded",
                path.display()
            ));
        }
        Ok(())
    }

    /// Adds the problems that have unit tests or parts in judge.toml, as they need no folder.
    fn add_tested_problems(&mut self, root: &Path, config: &Config) {
        // If CASES is one problem's folder, the other problems are not wanted.
        if lies_in_cases_folder(root) {
            return;
        }
        for (name, settings) in &config.top.problems {
            let is_found = self.problems.iter().any(|found| found.name == *name);
            if (has_tests(settings) || !settings.parts.is_empty()) && !is_found {
                self.problems.push(Found {
                    name: name.clone(),
                    path: root.join(name),
                });
            }
        }
    }

    /// Adds the requested problems that judge.toml lists but that have no folder yet. Adding the first case
    /// creates it.
    fn add_new_problems(&mut self, root: &Path, asked: &[String], config: &Config) {
        let mut new = Vec::new();
        for name in asked {
            let is_found = self.problems.iter().any(|found| found.name == *name);
            if config.lists(name) && !is_found {
                new.push(Found {
                    name: name.clone(),
                    path: root.join(name),
                });
            }
        }
        self.problems.extend(new);
    }
}

fn package_folders(folder: &Path, depth: usize) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for (name, path) in subfolders(folder)? {
        if formats::is_package(&path) {
            found.push(Found { name, path });
        } else if depth > 1 && !RESERVED_FOLDERS.contains(&name.as_str()) {
            found.extend(package_folders(&path, depth - 1)?);
        }
    }
    Ok(found)
}

fn zipped_packages(folder: &Path) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for (name, path) in entries_where(folder, |entry| is_zip(&entry.path()))? {
        let is_unpacked_already = path.with_extension("").is_dir();
        if is_unpacked_already {
            continue;
        }
        // A zip that cannot be opened is taken for a broken package, so that it is reported.
        if holds_file_named(&path, &formats::marker_files()).unwrap_or(true) {
            found.push(Found {
                name: stem_of(&name).into(),
                path,
            });
        }
    }
    Ok(found)
}
