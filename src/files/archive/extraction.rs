//! Writes an archive's entries to disk, whatever kind of archive they come from. Every check of a
//! name or a size is made here.

use crate::files::listing::{MAX_DEPTH, is_system_litter};
use crate::model::names::file_name_of;
use crate::model::{Blame, Error, MIB, OrBlame, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

/// The bytes and files that may still be unpacked. Sizes count as written, not as the archive declares them.
pub struct Budget {
    bytes: u64,
    files: usize,
    refusal: String,
}

impl Budget {
    fn new(mebibytes: u64, files: usize) -> Self {
        let refusal = format!("it unpacks to more than {mebibytes} MiB or {files} files");
        Self {
            bytes: mebibytes * MIB,
            files,
            refusal,
        }
    }

    /// For a class download or a problem package.
    pub fn for_teacher() -> Self {
        Self::new(4096, 200_000)
    }

    /// For all of one author's archives together.
    pub fn for_author() -> Self {
        Self::new(128, 10_000)
    }
}

/// The folder that an archive was unpacked into, and the entries that need special handling.
#[derive(Default)]
pub struct Unpacked {
    pub folder: PathBuf,
    /// The files that could not be read, each with the reason. Where possible, an empty file takes the place
    /// of each.
    pub damaged: BTreeMap<PathBuf, String>,
    /// The path and target of each symbolic link. The links are recorded here, and not created.
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// The files whose names were not UTF-8, and may now be garbled.
    pub garbled: BTreeSet<PathBuf>,
}

pub struct Entry {
    pub name: String,
    pub is_garbled: bool,
    pub declared_size: u64,
}

pub enum Content<'r> {
    Folder,
    Link(PathBuf),
    File(&'r mut dyn Read),
    /// A hard link in a tar file, with the name of the earlier entry that it refers to.
    SameAs(String),
    Unreadable(String),
}

/// The unpacking of one archive, to which a format's reader adds each entry.
pub struct Extraction<'a> {
    pub unpacked: Unpacked,
    budget: &'a mut Budget,
    owner: Blame,
}

impl<'a> Extraction<'a> {
    pub fn new(folder: PathBuf, budget: &'a mut Budget, owner: Blame) -> Self {
        Self {
            unpacked: Unpacked {
                folder,
                ..Unpacked::default()
            },
            budget,
            owner,
        }
    }

    /// Returns an error about the archive as a whole, blamed on its owner.
    pub fn fault(&self, what: &str, cause: impl Display) -> Error {
        Error::new(self.owner, format!("{what}: {cause}"))
    }

    /// Whether the entry is litter such as `__MACOSX`, which is neither unpacked nor charged to the budget.
    pub fn skips(&self, entry: &Entry) -> bool {
        let is_dropped =
            |part: &str| is_system_litter(part) && ![".", "..", ".timelimit"].contains(&part);
        entry.name.split('/').any(is_dropped)
    }

    /// Unpacks one entry, or records it as damaged. Fails if the budget or the disk is used up.
    pub fn add(&mut self, entry: &Entry, content: Content) -> Result<()> {
        if self.budget.files == 0 || entry.declared_size > self.budget.bytes {
            return Err(self.over_budget());
        }
        self.budget.files -= 1;
        let Some(target) = self.place_of(&entry.name) else {
            self.refuse_name(&entry.name);
            return Ok(());
        };
        if entry.is_garbled {
            self.unpacked.garbled.insert(target.clone());
        }
        match self.write(&target, content) {
            Ok(size) if size > self.budget.bytes => return Err(self.over_budget()),
            Ok(size) => self.budget.bytes -= size,
            Err(error) if is_out_of_room(&error) => return Err(error).writing(&target),
            Err(error) => {
                _ = File::create(&target);
                self.unpacked.damaged.insert(target, error.to_string());
            }
        }
        Ok(())
    }

    fn over_budget(&self) -> Error {
        Error::new(self.owner, &self.budget.refusal)
    }

    /// Returns the path to unpack an entry to, or `None` if its name leads outside the folder or too deep.
    fn place_of(&self, name: &str) -> Option<PathBuf> {
        let parts: PathBuf = Path::new(name)
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        let stays_inside = parts
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        (stays_inside && parts.components().count() <= MAX_DEPTH)
            .then(|| self.unpacked.folder.join(parts))
    }

    /// Records an entry with an unsafe name as damaged. It is recorded under the safe folders at the start of
    /// its name, so that the problem is reported for the right author.
    fn refuse_name(&mut self, name: &str) {
        let file_name = file_name_of(name);
        let parts = Path::new(&name[..name.len() - file_name.len()]).components();
        let parts = parts.filter(|part| *part != Component::CurDir);
        let safe_start: PathBuf = parts
            .take_while(|part| matches!(part, Component::Normal(_)))
            .take(MAX_DEPTH - 1)
            .collect();
        let folder = self.unpacked.folder.join(safe_start);
        _ = fs::create_dir_all(&folder);
        let reason = format!(
            "the entry `{name}` leads outside its folder, or more than {MAX_DEPTH} folders deep, and was not unpacked"
        );
        self.unpacked
            .damaged
            .insert(folder.join(file_name.replace("..", "")), reason);
    }

    /// Writes one entry, and returns the number of bytes written.
    fn write(&mut self, target: &Path, content: Content) -> io::Result<u64> {
        if let Some(parent) = target.parent() {
            fs::create_dir_all(parent)?;
        }
        let most = self.budget.bytes + 1;
        let copy = |source: &mut dyn Read| {
            io::copy(&mut source.take(most), &mut File::create_new(target)?)
        };
        match content {
            Content::Folder => fs::create_dir_all(target).map(|()| 0),
            Content::Link(leads_to) => {
                self.unpacked.links.insert(target.into(), leads_to);
                Ok(0)
            }
            Content::File(reader) => copy(reader),
            Content::SameAs(earlier) => copy(&mut File::open(
                self.place_of(&earlier).ok_or(ErrorKind::NotFound)?,
            )?),
            Content::Unreadable(reason) => Err(io::Error::other(reason)),
        }
    }
}

fn is_out_of_room(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge
    )
}
