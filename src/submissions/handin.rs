//! Everything that one author handed in, with folders walked and archives unpacked.

use crate::files::archive::{Budget, FOREIGN_NAMES, Unpacker, is_archive};
use crate::files::listing::{MAX_DEPTH, is_build_product, is_litter};
use crate::model::names::{extension_of, stem_of};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const MAX_FILES: usize = 20_000;
/// A zip in a zip in a zip.
const MAX_NESTING: usize = 3;

pub struct Handin<'a> {
    pub label: String,
    pub id: Option<String>,
    pub late: bool,
    /// Where it came from, to tell namesakes without an id apart.
    pub origin: String,
    /// By the name that the author gave, with an archive counted as a folder.
    pub files: BTreeMap<String, PathBuf>,
    pub notes: Vec<String>,
    /// What could not be read, and may hold a solution.
    pub unreadable: Vec<String>,
    pub(super) unpacker: &'a Unpacker<'a>,
    /// The teacher's own files, which are nobody's work.
    pub(super) off_limits: &'a [PathBuf],
    pub(super) budget: Budget,
}

impl<'a> Handin<'a> {
    pub fn new(
        label: &str,
        origin: &Path,
        unpacker: &'a Unpacker,
        off_limits: &'a [PathBuf],
    ) -> Self {
        let origin = origin.display().to_string();
        Self {
            label: label.into(),
            id: None,
            late: false,
            origin,
            files: BTreeMap::new(),
            notes: Vec::new(),
            unreadable: Vec::new(),
            unpacker,
            off_limits,
            budget: Budget::for_author(),
        }
    }

    /// Adds a file, archive or folder under this name, which for a folder or archive may be empty.
    pub fn add(&mut self, name: &str, path: &Path, damaged: &[(PathBuf, String)]) {
        self.note_damage(name, path, damaged);
        if path.is_dir() {
            self.add_folder(name, path, damaged, 0)
        } else {
            self.add_file(name.into(), path, damaged, 0)
        }
    }

    fn note_damage(&mut self, name: &str, path: &Path, damaged: &[(PathBuf, String)]) {
        let own = damaged
            .iter()
            .filter_map(|(file, reason)| Some((file.strip_prefix(path).ok()?, reason)));
        self.unreadable.extend(own.map(|(inner, reason)| {
            format!(
                "{} cannot be read: {reason}",
                joined(name, &inner.to_string_lossy())
            )
        }));
    }

    fn add_folder(
        &mut self,
        prefix: &str,
        folder: &Path,
        damaged: &[(PathBuf, String)],
        nesting: usize,
    ) {
        let root = folder.canonicalize().unwrap_or(folder.into());
        let off_limits = self.off_limits;
        let is_off_limits = |path: &Path| {
            off_limits
                .iter()
                .any(|teachers| path.starts_with(teachers) && !root.starts_with(teachers))
        };
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_cargo_output =
                entry.file_name() == "target" && entry.path().with_file_name("Cargo.toml").exists();
            entry.depth() == 0
                || !(is_litter(&entry.file_name().to_string_lossy())
                    || is_cargo_output
                    || is_off_limits(entry.path()))
        };
        for entry in walkdir::WalkDir::new(&root)
            .max_depth(MAX_DEPTH)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
        {
            let entry = match entry {
                Ok(entry) if self.files.len() < MAX_FILES => entry,
                Ok(_) => {
                    return self
                        .unreadable
                        .push(format!("there are more than {MAX_FILES} files"));
                }
                Err(error) => {
                    self.unreadable
                        .push(format!("a folder cannot be read: {error}"));
                    continue;
                }
            };
            let name = joined(prefix, &entry.relative_path().to_string_lossy());
            if entry.file_type().is_symlink() {
                match entry.path().canonicalize() {
                    Ok(real) if real.starts_with(&root) && real.is_file() && !is_off_limits(&real) => {
                        self.add_file(name, &real, damaged, nesting)
                    }
                    _ => self.notes.push(format!(
                        "{name} is a link to something that is not one of the author's files, and is not followed"
                    )),
                }
            } else if entry.file_type().is_file() {
                self.add_file(name, entry.path(), damaged, nesting);
            }
        }
    }

    fn add_file(
        &mut self,
        name: String,
        path: &Path,
        damaged: &[(PathBuf, String)],
        nesting: usize,
    ) {
        let shown = if name.is_empty() {
            crate::files::listing::name_of(path)
        } else {
            name.clone()
        };
        if damaged.iter().any(|(file, _)| file == path) || is_build_product(&name) {
            return;
        }
        if is_foreign_archive(&name) {
            return self
                .unreadable
                .push(format!("{name} is not a zip file; unpack it by hand"));
        }
        if !is_archive(path) {
            self.files.insert(name, path.into());
            return;
        }
        if nesting == MAX_NESTING {
            return self.unreadable.push(format!(
                "{shown} lies inside more than {MAX_NESTING} archives"
            ));
        }
        let prefix = joined(
            name.rsplit_once('/').map_or("", |(folder, _)| folder),
            stem_of(&name),
        );
        match self.unpacker.unpack(path, &mut self.budget) {
            Err(reason) => self
                .unreadable
                .push(format!("{shown} cannot be unpacked: {reason}")),
            Ok(unpacked) => {
                self.unreadable.extend(
                    unpacked
                        .has_foreign_names
                        .then(|| format!("{shown} {FOREIGN_NAMES}")),
                );
                self.note_damage(&prefix, &unpacked.folder, &unpacked.damaged);
                self.note_links(&prefix, &unpacked.folder, &unpacked.links);
                self.add_folder(&prefix, &unpacked.folder, &unpacked.damaged, nesting + 1);
            }
        }
    }

    pub fn note_links(&mut self, prefix: &str, folder: &Path, links: &[(PathBuf, PathBuf)]) {
        let own = links
            .iter()
            .filter_map(|(link, _)| link.strip_prefix(folder).ok());
        self.notes.extend(own.map(|link| {
            format!(
                "{} is a link in an archive, and is not followed",
                joined(prefix, &link.to_string_lossy())
            )
        }));
    }
}

pub fn is_foreign_archive(name: &str) -> bool {
    ["rar", "7z", "gz", "tgz", "tar", "xz", "bz2"]
        .contains(&extension_of(name).to_lowercase().as_str())
}

fn joined(folder: &str, name: &str) -> String {
    format!("{folder}/{name}").trim_matches('/').into()
}
