//! Digests of what is installed on the machine, so that the cache notices a new or changed package.

use crate::model::{Result, bail};
use blake3::{Hash, Hasher};
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

const MAX_ENTRIES: usize = 200_000;
/// Where Debian, Red Hat, Alpine and Arch list their packages, and where `make install` leaves its marks.
const SYSTEM_LISTS: [&str; 6] = [
    "/var/lib/dpkg/status",
    "/var/lib/rpm",
    "/lib/apk/db/installed",
    "/var/lib/pacman/local",
    "/usr/local/include",
    "/etc/ld.so.cache",
];

pub fn system_packages() -> Hash {
    let mut hasher = Hasher::new();
    for list in SYSTEM_LISTS {
        hash_stamps(&mut hasher, Path::new(list));
    }
    hasher.finalize()
}

/// Hashes the path, size and time of each file under `root`. Packages are too large to read on each run.
pub fn hash_stamps(hasher: &mut Hasher, root: &Path) {
    // Python writes these whenever a package is first used.
    let is_bytecode = |entry: &DirEntry| entry.file_name() == "__pycache__";
    for entry in entries_under(root, is_bytecode).take(MAX_ENTRIES) {
        if let Some(file) = std::fs::metadata(entry.path())
            .ok()
            .filter(|file| file.is_file())
        {
            hasher.update(entry.path().as_os_str().as_encoded_bytes());
            for number in [file.size() as i64, file.mtime(), file.mtime_nsec()] {
                hasher.update(&number.to_le_bytes());
            }
        }
    }
}

/// Hashes the path of each file under `root`, and its bytes if they can be read.
pub fn hash_contents(hasher: &mut Hasher, root: &str) -> Result<()> {
    let entries: Vec<_> = entries_under(Path::new(root), |_| false)
        .take(MAX_ENTRIES + 1)
        .collect();
    if entries.len() > MAX_ENTRIES {
        bail!(
            Course,
            "`read` names {root}, which holds more than {MAX_ENTRIES} files; name only what is needed"
        );
    }
    for entry in entries.iter().filter(|entry| entry.file_type().is_file()) {
        hasher.update(entry.path().as_os_str().as_encoded_bytes());
        _ = hash_file(hasher, entry.path());
    }
    Ok(())
}

pub fn hash_file(hasher: &mut Hasher, path: &Path) -> std::io::Result<()> {
    hasher.update_reader(File::open(path)?)?;
    Ok(())
}

fn entries_under(
    root: &Path,
    is_left_out: fn(&DirEntry) -> bool,
) -> impl Iterator<Item = DirEntry> {
    // The kernel makes up these files as they are read, and some of them never end.
    let is_the_kernels = |path: &Path| {
        ["/proc", "/sys", "/dev"]
            .iter()
            .any(|folder| path.starts_with(folder))
    };
    let is_wanted = move |entry: &DirEntry| {
        let leads_there = entry.path_is_symlink()
            && entry
                .path()
                .canonicalize()
                .is_ok_and(|real| is_the_kernels(&real));
        !is_the_kernels(entry.path()) && !leads_there && !is_left_out(entry)
    };
    let tree = WalkDir::new(root).follow_links(true).sort_by_file_name();
    tree.into_iter().filter_entry(is_wanted).flatten()
}
