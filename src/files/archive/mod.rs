//! Unpacks zip, tar and tar.gz files, inside their folder and within a budget. It does not look at
//! what the files are for.

mod extraction;
mod tar;
mod zip;

pub use self::zip::holds_file_named;
pub use extraction::{Budget, Unpacked};

use crate::model::names::{extension_of, file_name_of, stem_of};
use crate::model::{Blame, Context, OrBlame, Result, bail};
use extraction::Extraction;
use std::fs;
use std::path::{Path, PathBuf};

const ZIP_ENDINGS: [&str; 2] = [".zip", ".kpp"];
const TAR_ENDINGS: [&str; 3] = [".tar", ".tar.gz", ".tgz"];

fn ends_in_any(path: &Path, endings: &[&str]) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

pub fn is_zip(path: &Path) -> bool {
    ends_in_any(path, &ZIP_ENDINGS) && path.is_file()
}

/// Whether it is an archive of a kind that can be unpacked.
pub fn is_archive(path: &Path) -> bool {
    is_zip(path) || (ends_in_any(path, &TAR_ENDINGS) && path.is_file())
}

/// Whether the name is that of an archive that cannot be unpacked, such as a `.rar`. A single compressed
/// file, such as `data.csv.gz`, does not count as an archive.
pub fn is_unsupported_archive(name: &str) -> bool {
    let name = name.to_lowercase();
    match extension_of(&name) {
        "rar" | "7z" | "txz" | "tbz" | "tbz2" => true,
        "xz" | "bz2" | "zst" => extension_of(stem_of(&name)) == "tar",
        // A browser puts its copy suffix in the middle, as in `work.tar (1).gz`.
        "gz" => file_name_of(&name).contains(".tar") && !name.ends_with(".tar.gz"),
        _ => false,
    }
}

/// A file's name without its extension, which for `work.tar.gz` has two parts.
pub fn bare_name(name: &str) -> &str {
    let stem = stem_of(name);
    if extension_of(stem).eq_ignore_ascii_case("tar") {
        stem_of(stem)
    } else {
        stem
    }
}

/// Unpacks below one temporary folder.
pub struct Unpacker<'a>(pub &'a Path);

impl Unpacker<'_> {
    /// Whether the path is one that came out of an archive.
    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(self.0)
    }

    /// Unpacks an archive into a new folder. `owner` is blamed if the archive is damaged or too large.
    pub fn unpack(&self, path: &Path, budget: &mut Budget, owner: Blame) -> Result<Unpacked> {
        let folder = tempfile::tempdir_in(self.0).writing(self.0)?.keep();
        let folder = folder.canonicalize().writing(self.0)?;
        let mut extraction = Extraction::new(folder.clone(), budget, owner);
        let read = if is_zip(path) {
            self::zip::read
        } else {
            self::tar::read
        };
        if let Err(error) = read(path, &mut extraction) {
            _ = fs::remove_dir_all(&folder);
            return Err(error);
        }
        Ok(extraction.unpacked)
    }

    /// Unpacks a problem package and creates its symbolic links. Fails if a link leads outside the package.
    pub fn unpack_package(&self, path: &Path) -> Result<PathBuf> {
        let unpacked = self.unpack(path, &mut Budget::for_teacher(), Blame::Course);
        let Unpacked {
            folder,
            damaged,
            links,
            ..
        } = unpacked.context(format_args!("cannot read {}", path.display()))?;
        let inside = |file: &Path| {
            file.strip_prefix(&folder)
                .unwrap_or(file)
                .display()
                .to_string()
        };
        if let Some((file, reason)) = damaged.first_key_value() {
            bail!(
                Course,
                "cannot read {} in {}: {reason}",
                inside(file),
                path.display()
            );
        }
        // The links' parent folders exist already, so no link is created through another link.
        for (link, target) in &links {
            std::os::unix::fs::symlink(target, link).writing(link)?;
        }
        for link in links.keys() {
            if link
                .canonicalize()
                .is_ok_and(|real| !real.starts_with(&folder))
            {
                bail!(
                    Course,
                    "the link {} in {} leads to nothing inside it",
                    inside(link),
                    path.display()
                );
            }
        }
        Ok(folder)
    }
}
