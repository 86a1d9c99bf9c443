//! Lists folders: in a fixed order, without litter, and within limits.

use super::read::{MAX_CODE_BYTES, read_code};
use crate::model::names::{extension_of, file_name_of, spelled_out};
use crate::model::{Blame, Code, MIB, OrBlame, Result, Source, bail};
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

pub const MAX_DEPTH: usize = 32;
const MAX_FILES: usize = 1_000_000;
/// Groups may share a folder through links. Far more paths than this mean that the links multiply.
const MAX_PATHS_TO_A_FOLDER: usize = 100;

/// The entries of a folder, each with its name.
pub type Listing = [(String, PathBuf)];

/// What operating systems, editors and package managers leave behind, and no person is called.
pub fn is_system_litter(name: &str) -> bool {
    const NAMES: [&str; 8] = [
        "__MACOSX",
        "Thumbs.db",
        "desktop.ini",
        "__pycache__",
        "node_modules",
        "site-packages",
        "CMakeFiles",
        "Icon\r",
    ];
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || name.ends_with(":Zone.Identifier")
        || NAMES.iter().any(|litter| litter.eq_ignore_ascii_case(name))
}

/// Litter among a course's or an author's files, where `venv` cannot be a person.
pub fn is_litter(name: &str) -> bool {
    is_system_litter(name) || name.eq_ignore_ascii_case("venv")
}

/// Whether a compiler made the file, so that a stale one could get in the way of a new build.
pub fn is_compiled(name: &str) -> bool {
    let extension = extension_of(name).to_lowercase();
    file_name_of(name) == "a.out"
        || ["exe", "o", "class", "pyc", "gch"].contains(&extension.as_str())
}

pub fn name_of(path: &Path) -> String {
    let named = if path.file_name().is_some() {
        path.into()
    } else {
        path.canonicalize().unwrap_or_default()
    };
    spelled_out(named.file_name().unwrap_or_default().as_encoded_bytes())
}

/// A folder's entries by name, in natural order.
pub fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    entries_where(folder, |_| true)
}

/// Only the folders among them. The listing tells most apart, which spares a look at each case.
pub fn subfolders(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    entries_where(folder, |entry| {
        !entry.file_type().is_ok_and(|kind| kind.is_file()) && entry.path().is_dir()
    })
}

pub fn entries_where(
    folder: &Path,
    keep: impl Fn(&DirEntry) -> bool,
) -> Result<Vec<(String, PathBuf)>> {
    let mut entries = list(folder, Blame::Course, keep)?;
    entries.retain(|(name, _)| !is_litter(name));
    Ok(entries)
}

/// The entries of a folder that may hold authors.
pub fn download_entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut entries = list(folder, Blame::Submission, |_| true)?;
    entries.retain(|(name, _)| !is_system_litter(name));
    Ok(entries)
}

fn list(
    folder: &Path,
    owner: Blame,
    keep: impl Fn(&DirEntry) -> bool,
) -> Result<Vec<(String, PathBuf)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).reading(owner, folder)? {
        let entry = entry.reading(owner, folder)?;
        if keep(&entry) {
            entries.push((
                spelled_out(entry.file_name().as_encoded_bytes()),
                entry.path(),
            ));
        }
    }
    entries.sort_by(|a, b| natural_order(&a.0, &b.0));
    Ok(entries)
}

/// `2` before `10`, a folder at a time.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    for (a_part, b_part) in a.split('/').zip(b.split('/')) {
        let order = natord::compare(a_part, b_part).then_with(|| a_part.cmp(b_part));
        if order.is_ne() {
            return order;
        }
    }
    a.len().cmp(&b.len())
}

/// Counts how often a walk that follows links enters each folder.
#[derive(Default)]
pub struct Visits(HashMap<PathBuf, usize>);

impl Visits {
    pub fn enter(&mut self, folder: &Path) -> Result<()> {
        let real = folder.canonicalize().reading(Blame::Course, folder)?;
        let count = self.0.entry(real.clone()).or_default();
        *count += 1;
        if *count > MAX_PATHS_TO_A_FOLDER {
            bail!(
                Course,
                "links lead to {} by more than {MAX_PATHS_TO_A_FOLDER} paths; remove some of them",
                real.display()
            );
        }
        Ok(())
    }
}

/// The teacher's files below a folder, by relative name, following links. `skip` names top-level entries.
pub fn files_below(folder: &Path, skip: &[&str]) -> Result<BTreeMap<String, PathBuf>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_skipped = entry.depth() == 1 && skip.contains(&name.as_ref());
        entry.depth() == 0 || !(is_litter(&name) || is_skipped)
    };
    let mut files = BTreeMap::new();
    let mut visits = Visits::default();
    for entry in walkdir::WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_wanted)
    {
        let entry = match entry {
            // An editor's lock is a link to nowhere.
            Err(error) if error.path().is_some_and(|path| is_litter(&name_of(path))) => continue,
            entry => entry.reading(Blame::Course, folder)?,
        };
        if entry.depth() > MAX_DEPTH || files.len() >= MAX_FILES {
            bail!(
                Course,
                "{} holds more than {MAX_FILES} files or {MAX_DEPTH} levels of folders",
                folder.display()
            );
        }
        if entry.file_type().is_dir() {
            visits.enter(entry.path())?;
        } else if entry.file_type().is_file() {
            let name = entry.relative_path().to_string_lossy().into();
            if files.insert(name, entry.path().into()).is_some() {
                bail!(
                    Course,
                    "{} cannot be told from another file, as their names are not UTF-8; rename them",
                    entry.path().display()
                );
            }
        }
    }
    Ok(files)
}

/// The program in this one file, or the teacher's program in this folder.
pub fn source_at(path: &Path) -> Result<Source> {
    let mut source = Source {
        shown_as: path.display().to_string(),
        ..Source::default()
    };
    if fs::metadata(path).reading(Blame::Course, path)?.is_file() {
        source.files.insert(name_of(path), path.into());
        source.entry = Some(name_of(path));
        return Ok(source);
    }
    source.files = files_below(path, &[])?;
    // A program with its own scripts may need any of its files.
    if !source.files.contains_key("run") && !source.files.contains_key("build") {
        let is_binary =
            |name: &str| is_compiled(name) || ["bin", "obj"].contains(&extension_of(name));
        source.files.retain(|name, _| !is_binary(name));
    }
    Ok(source)
}

pub fn code_of(source: &Source) -> Result<Code> {
    match read_code(source)? {
        Some(code) => Ok(code),
        None => bail!(
            Course,
            "{} is larger than the {} MiB that a program may be",
            source.shown_as,
            MAX_CODE_BYTES / MIB
        ),
    }
}

/// The files under a problem's `include/`, by language.
pub fn includes(problem: &Path) -> Result<BTreeMap<String, Code>> {
    let folder = problem.join("include");
    let mut includes = BTreeMap::new();
    if folder.is_dir() {
        for (language, path) in subfolders(&folder)? {
            includes.insert(language, code_of(&source_at(&path)?)?);
        }
    }
    Ok(includes)
}
