//! Reads the files that a program is given, or must write.

use crate::files::listing::{files_below, is_litter, name_of};
use crate::files::{first_bytes, unterminated};
use crate::model::{Blame, MIB, Mode, OrBlame, Result, Rules, bail, text};
use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

/// The most that a set of files may total, as they are held in memory and copied for each run.
const MAX_BYTES: u64 = 64 * MIB;

/// The contents of files, by relative name.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Whether given files are cleaned or used exactly as saved.
#[derive(Clone, Copy, PartialEq)]
pub enum GivenForm {
    /// A text file is cleaned as an input is, but gets no final line break.
    Cleaned,
    AsSaved,
}

impl GivenForm {
    pub fn of(rules: &Rules, mode: Option<Mode>) -> Self {
        if rules.clean_input.unwrap_or(mode != Some(Mode::Exact)) {
            Self::Cleaned
        } else {
            Self::AsSaved
        }
    }
}

/// Adds a file or a whole folder to `files`, under its own name.
pub fn add(files: &mut Files, path: &Path, form: GivenForm) -> Result<()> {
    if !path.exists() {
        bail!(
            Course,
            "{} does not exist; paths are relative to the folder of judge.toml",
            path.display()
        );
    }
    let name = name_of(path);
    if !path.is_dir() {
        return read_into(files, [(name, path.into())].into(), form);
    }
    let inside = files_below(path, &[])?.into_iter();
    read_into(
        files,
        inside
            .map(|(inner, path)| (format!("{name}/{inner}"), path))
            .collect(),
        form,
    )
}

/// Reads all the files below a folder. The result is empty if there is no such folder.
pub fn inside(folder: &Path, form: GivenForm) -> Result<Files> {
    let mut files = Files::new();
    if folder.is_dir() {
        read_into(&mut files, files_below(folder, &[])?, form)?;
    }
    Ok(files)
}

/// Lists the folders below this one, each ending in `/`. A program may expect even an empty one to exist.
pub fn folders_inside(folder: &Path) -> impl Iterator<Item = String> {
    let tree = walkdir::WalkDir::new(folder).min_depth(1).into_iter();
    let folders = tree.filter_entry(|entry| {
        entry.file_type().is_dir() && !is_litter(&entry.file_name().to_string_lossy())
    });
    folders
        .flatten()
        .map(|entry| format!("{}/", entry.relative_path().display()))
}

fn read_into(
    files: &mut Files,
    paths: BTreeMap<String, std::path::PathBuf>,
    form: GivenForm,
) -> Result<()> {
    let mut total: u64 = files.values().map(|bytes| bytes.len() as u64).sum();
    for (name, path) in paths {
        let saved = File::open(&path)
            .and_then(|file| first_bytes(file, MAX_BYTES + 1))
            .reading(Blame::Course, &path)?;
        total += saved.len() as u64;
        if total > MAX_BYTES {
            bail!(
                Course,
                "with {}, these files are larger than the limit of {} MiB",
                path.display(),
                MAX_BYTES / MIB
            );
        }
        if files.insert(name.clone(), in_form(saved, form)).is_some() {
            bail!(Course, "two files are called {name}");
        }
    }
    Ok(())
}

fn in_form(saved: Vec<u8>, form: GivenForm) -> Vec<u8> {
    let cleaned = first_bytes(unterminated(saved.as_slice()), u64::MAX).ok();
    cleaned
        .filter(|text| form == GivenForm::Cleaned && text::is_text(text))
        .unwrap_or(saved)
}
