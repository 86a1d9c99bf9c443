//! Listing folders: in a fixed order, without litter, and within limits.

use super::read::{MAX_CODE_BYTES, read_code};
use crate::model::names::extension_of;
use crate::model::{Blame, Code, MIB, OrBlame, Result, Source, bail, error};
use std::collections::BTreeMap;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

pub const MAX_DEPTH: usize = 32;
const MAX_FILES: usize = 1_000_000;

/// What operating systems, editors and build tools leave behind.
pub fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 8] = [
        "__MACOSX",
        "Thumbs.db",
        "desktop.ini",
        "__pycache__",
        "node_modules",
        "CMakeFiles",
        "venv",
        "Icon\r",
    ];
    name.starts_with('.')
        || name.starts_with("~$")
        || name.ends_with('~')
        || name.ends_with(":Zone.Identifier")
        || NAMES.iter().any(|litter| litter.eq_ignore_ascii_case(name))
}

pub fn is_build_product(name: &str) -> bool {
    crate::model::names::file_name_of(name) == "a.out"
        || ["exe", "bin", "o", "obj", "class", "pyc", "pdb", "gch"]
            .contains(&extension_of(name).to_lowercase().as_str())
}

pub fn name_of(path: &Path) -> String {
    let named = if path.file_name().is_some() {
        path.into()
    } else {
        path.canonicalize().unwrap_or_default()
    };
    named
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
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
    let all = std::fs::read_dir(folder)
        .and_then(Iterator::collect::<std::io::Result<Vec<_>>>)
        .reading(Blame::Course, folder)?;
    let named = all.into_iter().filter(keep).map(|entry| {
        (
            entry.file_name().to_string_lossy().into_owned(),
            entry.path(),
        )
    });
    let mut entries: Vec<_> = named.filter(|(name, _)| !is_litter(name)).collect();
    entries.sort_by(|a, b| natural_order(&a.0, &b.0));
    Ok(entries)
}

/// `2` before `10`, a folder at a time.
pub fn natural_order(a: &str, b: &str) -> std::cmp::Ordering {
    let parts = a
        .split('/')
        .zip(b.split('/'))
        .map(|(a, b)| natord::compare(a, b).then_with(|| a.cmp(b)));
    parts
        .into_iter()
        .find(|order| order.is_ne())
        .unwrap_or_else(|| a.len().cmp(&b.len()))
}

/// The teacher's files below a folder, by relative name, following links. `skip` names top-level entries.
pub fn files_below(folder: &Path, skip: &[&str]) -> Result<BTreeMap<String, PathBuf>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(is_litter(&name) || (entry.depth() == 1 && skip.contains(&&*name)))
    };
    let mut files = BTreeMap::new();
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
        if entry.file_type().is_file()
            && files
                .insert(
                    entry.relative_path().to_string_lossy().into(),
                    entry.path().into(),
                )
                .is_some()
        {
            bail!(
                Course,
                "{} cannot be told from another file, as their names are not UTF-8; rename them",
                entry.path().display()
            );
        }
    }
    Ok(files)
}

/// The teacher's program in this file or folder.
pub fn source_at(path: &Path) -> Result<Source> {
    let shown_as = path.display().to_string();
    if std::fs::metadata(path)
        .reading(Blame::Course, path)?
        .is_file()
    {
        return Ok(Source {
            files: BTreeMap::from([(name_of(path), path.into())]),
            entry: Some(name_of(path)),
            language: None,
            shown_as,
        });
    }
    let mut files = files_below(path, &[])?;
    if !files.contains_key("run") && !files.contains_key("build") {
        files.retain(|name, _| !is_build_product(name));
    }
    Ok(Source {
        files,
        shown_as,
        ..Source::default()
    })
}

pub fn code_of(source: &Source) -> Result<Code> {
    read_code(source)?.ok_or_else(|| {
        error!(
            Course,
            "{} is larger than the {} MiB that a program may be",
            source.shown_as,
            MAX_CODE_BYTES / MIB
        )
    })
}

/// The files under a problem's `include/`, by language.
pub fn includes(problem: &Path) -> Result<BTreeMap<String, Code>> {
    let folder = problem.join("include");
    let languages = if folder.is_dir() {
        subfolders(&folder)?
    } else {
        Vec::new()
    };
    languages
        .into_iter()
        .map(|(name, path)| Ok((name, code_of(&source_at(&path)?)?)))
        .collect()
}
