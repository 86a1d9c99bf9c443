//! The types that layouts share: a layout's reading of a download, and the `Survey` that it consults.

use crate::course::Course;
use crate::files::archive::{Unpacker, bare_name, is_archive, is_unsupported_archive};
use crate::files::listing::{Listing, download_entries, is_litter};
use crate::languages::is_called_main;
use crate::model::{Note, Result};
use crate::submissions::attempt_files::{AuthorEntry, is_virtual_environment};
use crate::submissions::off_limits::OffLimits;
use crate::submissions::problem_names::ProblemNames;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// How many entries of a folder are sampled to see what kind of work it holds.
const ENTRIES_SAMPLED: usize = 200;

/// How well a download's names fit a layout.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fit {
    #[default]
    No,
    /// The names fit, but that could be a coincidence.
    Possible,
    Clear,
}

/// One author of a download.
#[derive(Clone, Debug, Default)]
pub struct DownloadAuthor {
    pub label: String,
    pub id: Option<String>,
    pub late: bool,
    /// A key made from where the author's entries were found. It is unique to one person within a download.
    pub origin: String,
    pub parts: Vec<AuthorEntry>,
}

impl DownloadAuthor {
    pub fn new(label: &str, origin: &str) -> Self {
        Self {
            label: label.into(),
            origin: origin.into(),
            ..Self::default()
        }
    }
}

/// One layout's interpretation of a download: its authors, and how well the layout fits.
#[derive(Default)]
pub struct Reading {
    pub fit: Fit,
    pub members: Vec<DownloadAuthor>,
    /// Notes about the entries that belong to no author.
    pub notes: Vec<Note>,
    /// The entries that a course site wrote itself.
    pub receipts: Vec<PathBuf>,
    /// The index in `members` of each origin.
    places: HashMap<String, usize>,
}

impl Reading {
    /// Adds the member, or merges their parts into an existing member with the same origin.
    pub fn add(&mut self, member: DownloadAuthor) {
        match self.places.get(&member.origin) {
            Some(&place) => {
                self.members[place].late |= member.late;
                self.members[place].parts.extend(member.parts);
            }
            None => {
                self.places
                    .insert(member.origin.clone(), self.members.len());
                self.members.push(member);
            }
        }
    }

    /// Returns the entries' paths grouped by author, so that two readings can be compared regardless of what
    /// they call the authors.
    pub fn grouping(&self) -> BTreeSet<BTreeSet<&Path>> {
        self.members
            .iter()
            .map(|member| {
                member
                    .parts
                    .iter()
                    .map(|part| part.path.as_path())
                    .collect()
            })
            .collect()
    }
}

/// One way in which the entries of a folder can map to authors.
pub struct Layout {
    /// The name that is typed after `--layout`.
    pub name: &'static str,
    pub read: fn(&Listing, &Survey, Asked) -> Result<Reading>,
}

/// Whether the layout was named on the command line, so that its authors are wanted even if it does
/// not seem to fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Asked {
    Yes,
    No,
}

/// Whether a loose source file among the authors' folders counts as an author.
#[derive(Clone, Copy, PartialEq)]
pub enum LoneFiles {
    AreAuthors,
    AreStrays,
}

/// What a layout needs to know of the course, with helpers for inspecting a download's entries.
pub struct Survey<'a> {
    pub course: &'a Course,
    pub names: &'a ProblemNames<'a>,
    pub off_limits: &'a OffLimits<'a>,
    pub unpacker: &'a Unpacker<'a>,
}

impl Survey<'_> {
    /// A folder's entries, without the teacher's and the judge's own.
    pub fn entries(&self, folder: &Path) -> Result<Vec<(String, PathBuf)>> {
        let mut entries = download_entries(folder)?;
        entries.retain(|(_, path)| {
            let is_off_limits = path
                .canonicalize()
                .is_ok_and(|real| self.off_limits.holds(&real));
            !is_off_limits && !is_virtual_environment(path)
        });
        Ok(entries)
    }

    /// Like [`Self::entries`], but empty if the path is not a readable folder. Any error is reported later,
    /// for the folder's author.
    pub fn peek(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        if folder.is_dir() {
            self.entries(folder).unwrap_or_default()
        } else {
            Vec::new()
        }
    }

    pub fn is_source(&self, name: &str, path: &Path) -> bool {
        self.course.languages.is_source(name) && !path.is_dir()
    }

    /// Whether the entry is a piece of somebody's work, rather than something that could be a person.
    pub fn is_work(&self, name: &str, path: &Path) -> bool {
        self.is_source(name, path) || name == "src" || self.names.named(name).is_some()
    }

    /// Returns what the source files in a folder solve: each file's problem or, failing that, its name.
    pub fn works_in(&self, folder: &Path) -> HashSet<String> {
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy())
        };
        let tree = walkdir::WalkDir::new(folder).sort_by_file_name();
        let entries = tree.into_iter().filter_entry(is_wanted).flatten();
        let mut works = HashSet::new();
        for entry in entries.skip(1).take(ENTRIES_SAMPLED) {
            let name = entry.file_name().to_string_lossy();
            if is_archive(entry.path()) {
                works.insert("a file".into());
            } else if self.is_source(&name, entry.path()) && !name.starts_with("__") {
                let problem = match &self.course.problems[..] {
                    [only] if is_called_main(&name) => Some(only.name.as_str()),
                    _ => self.names.named(&name),
                };
                works.insert(problem.unwrap_or(&name).to_lowercase());
            }
        }
        works
    }

    /// Whether two of these folders or archives hold the same problem, or files of the same name.
    pub fn has_rivals<'p>(&self, containers: impl Iterator<Item = &'p Path>) -> bool {
        let mut seen = HashSet::new();
        let mut works = containers.flat_map(|path| {
            if path.is_dir() {
                self.works_in(path)
            } else {
                HashSet::from(["a file".into()])
            }
        });
        works.any(|work| !seen.insert(work))
    }

    /// Returns whether loose source files are authors. They are if the course has one problem, as a file's
    /// name then need not identify the problem.
    pub fn lone_files(&self) -> LoneFiles {
        if self.course.problems.len() == 1 {
            LoneFiles::AreAuthors
        } else {
            LoneFiles::AreStrays
        }
    }

    /// Reads an entry as one author, named after the entry. The error is a note on why it is not an author.
    pub fn member(
        &self,
        name: &str,
        path: &Path,
        lone_files: LoneFiles,
    ) -> std::result::Result<DownloadAuthor, Note> {
        const NEXT: &str =
            "if it is somebody's work, put it in a folder with their name and grade again";
        if path.is_symlink() && !path.is_dir() {
            return Err(Note::to_act_on(
                format!("{name} is a link, and is not followed"),
                NEXT,
            ));
        }
        let is_source = self.is_source(name, path);
        let (label, inner_name) = if path.is_dir() {
            (name, "")
        } else if is_archive(path) {
            (bare_name(name), "")
        } else if is_unsupported_archive(name) || (is_source && lone_files == LoneFiles::AreAuthors)
        {
            (bare_name(name), name)
        } else {
            let text = format!("{name} belongs to no author, and is not graded");
            return Err(if is_source {
                Note::to_act_on(text, NEXT)
            } else {
                Note::general(text)
            });
        };
        let mut member = DownloadAuthor::new(label, name);
        member.parts.push(AuthorEntry {
            name: inner_name.into(),
            path: path.into(),
            ..AuthorEntry::default()
        });
        Ok(member)
    }
}

/// Whether the entry holds other files: a folder, or an archive of any kind.
pub fn is_container(name: &str, path: &Path) -> bool {
    path.is_dir() || is_archive(path) || is_unsupported_archive(name)
}
