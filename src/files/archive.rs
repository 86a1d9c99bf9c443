//! Unpacks zip files, inside their folder and within a budget.

use super::listing::{MAX_DEPTH, is_litter};
use super::read::first_bytes;
use crate::model::{Blame, MIB, OrBlame, Result, bail, error};
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

/// What may still be unpacked. Sizes are counted as written, not as the archive declares them.
pub struct Budget {
    bytes: u64,
    files: usize,
    stated: String,
}

impl Budget {
    fn new(mebibytes: u64, files: usize) -> Self {
        Self {
            bytes: mebibytes * MIB,
            files,
            stated: format!("it unpacks to more than {mebibytes} MiB or {files} files"),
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

pub const FOREIGN_NAMES: &str = "holds file names that are not UTF-8, and are garbled here; unpack it in their encoding (such as `unzip -O gbk`)";

pub struct Unpacked {
    pub folder: PathBuf,
    /// The files that could not be read, each with the reason. An empty file stands in for each.
    pub damaged: Vec<(PathBuf, String)>,
    /// Where each symbolic link would be, and its target. None is made.
    pub links: Vec<(PathBuf, PathBuf)>,
    pub has_foreign_names: bool,
}

/// Unpacks below one temporary folder.
pub struct Unpacker<'a>(pub &'a Path);

pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        extension.eq_ignore_ascii_case("zip") || extension.eq_ignore_ascii_case("kpp")
    }) && path.is_file()
}

fn open(path: &Path) -> Result<zip::ZipArchive<BufReader<File>>> {
    zip::ZipArchive::new(BufReader::new(
        File::open(path).or_blame(Blame::Course, "it cannot be opened")?,
    ))
    .or_blame(Blame::Course, "it is not a readable zip file")
}

pub fn holds_file_named(path: &Path, names: &[&str]) -> Result<bool> {
    Ok(open(path)?
        .file_names()
        .flatten()
        .any(|name| names.contains(&crate::model::names::file_name_of(&name))))
}

impl Unpacker<'_> {
    pub fn unpack(&self, path: &Path, budget: &mut Budget) -> Result<Unpacked> {
        let mut archive = open(path)?;
        let folder = tempfile::tempdir_in(self.0)
            .and_then(|folder| folder.keep().canonicalize())
            .writing(self.0)?;
        let mut unpacked = Unpacked {
            folder,
            damaged: Vec::new(),
            links: Vec::new(),
            has_foreign_names: false,
        };
        let filled =
            (0..archive.len()).try_for_each(|index| unpacked.extract(&mut archive, index, budget));
        filled
            .inspect_err(|_| _ = fs::remove_dir_all(&unpacked.folder))
            .map(|()| unpacked)
    }

    /// A package, with the links that stay inside it.
    pub fn unpack_package(&self, path: &Path) -> Result<PathBuf> {
        let unpacked = self
            .unpack(path, &mut Budget::for_teacher())
            .reading(Blame::Course, path)?;
        if let Some((file, reason)) = unpacked.damaged.first() {
            bail!(
                Course,
                "cannot read {} in {}: {reason}",
                file.strip_prefix(&unpacked.folder)
                    .unwrap_or(file)
                    .display(),
                path.display()
            );
        }
        let escapes = |link: &Path| {
            error!(
                Course,
                "the link {} in {} leads to nothing inside it",
                link.strip_prefix(&unpacked.folder)
                    .unwrap_or(link)
                    .display(),
                path.display()
            )
        };
        let stays_inside = |path: &Path| {
            path.canonicalize()
                .is_ok_and(|real| real.starts_with(&unpacked.folder))
        };
        // Their folders exist already, so no link is made through another. All are checked before any is used.
        for (link, target) in &unpacked.links {
            std::os::unix::fs::symlink(target, link).writing(link)?;
        }
        match unpacked
            .links
            .iter()
            .find(|(link, _)| link.exists() && !stays_inside(link))
        {
            Some((link, _)) => Err(escapes(link)),
            None => Ok(unpacked.folder),
        }
    }
}

impl Unpacked {
    fn extract(
        &mut self,
        archive: &mut zip::ZipArchive<BufReader<File>>,
        index: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        let entry = archive
            .by_index_data(index)
            .or_blame(Blame::Course, "it is damaged")?;
        // Windows PowerShell writes backslashes.
        let name = entry
            .name()
            .or_blame(Blame::Course, "it is damaged")?
            .replace('\\', "/");
        let (is_link, declared) = (entry.is_symlink(), entry.size());
        let relative = Path::new(&name);
        let is_dropped = |part: &str| is_litter(part) && ![".", "..", ".timelimit"].contains(&part);
        if name.split('/').any(is_dropped) {
            return Ok(());
        }
        if budget.files == 0 || declared > budget.bytes {
            bail!(Course, "{}", budget.stated);
        }
        budget.files -= 1;
        self.has_foreign_names |= str::from_utf8(entry.name_raw()).is_err();
        if relative.components().count() > MAX_DEPTH
            || !relative
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            // Blame the folder that it starts in, if it starts in one.
            let owner = relative
                .components()
                .next()
                .filter(|part| matches!(part, Component::Normal(_)));
            let place = owner
                .map_or(self.folder.clone(), |part| self.folder.join(part))
                .join(crate::model::names::file_name_of(&name).replace("..", ""));
            self.damaged.push((
                place,
                format!(
                    "the entry `{name}` leads outside its folder, or too deep, and was not unpacked"
                ),
            ));
            return Ok(());
        }
        let target = self.folder.join(relative);
        let mut copy = || -> io::Result<u64> {
            if name.ends_with('/') {
                return fs::create_dir_all(&target).map(|()| 0);
            }
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            if is_link {
                let leads_to = first_bytes(archive.by_index(index)?, 4096)?;
                self.links.push((
                    target.clone(),
                    String::from_utf8_lossy(&leads_to).as_ref().into(),
                ));
                return Ok(0);
            }
            let mut file = File::create_new(&target)?;
            io::copy(
                &mut archive.by_index(index)?.take(budget.bytes + 1),
                &mut file,
            )
        };
        match copy() {
            Ok(size) => {
                budget.bytes = budget
                    .bytes
                    .checked_sub(size)
                    .ok_or(error!(Course, "{}", budget.stated))?
            }
            Err(error) if error.kind() == io::ErrorKind::StorageFull => {
                return Err(error).writing(&target);
            }
            Err(error) => {
                _ = File::create(&target);
                self.damaged.push((target, error.to_string()));
            }
        }
        Ok(())
    }
}
