//! Folders that a program writes to. It may leave anything there: any depth, any permissions.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// A program that leaves more than this has used up its disk quota.
const MAX_FILES: usize = 10_000;
/// The deepest nesting that a program may leave. It is twice what is allowed in a submission.
const MAX_DEPTH: usize = 64;

/// A folder with a name that cannot be guessed, removed when dropped.
#[derive(Debug)]
pub struct Folder(PathBuf);

impl Folder {
    pub(super) fn create(parent: &Path, mode: u32) -> io::Result<Self> {
        let path = tempfile::Builder::new()
            .prefix("judge-")
            .rand_bytes(12)
            .tempdir_in(parent)?
            .keep();
        let folder = Self(path);
        fs::set_permissions(&folder.0, Permissions::from_mode(mode))?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Removes everything inside. Nested folders are moved up, so depth costs no stack or descriptors.
    pub fn empty(&self) -> io::Result<()> {
        empty(&self.0)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        remove(&self.0);
    }
}

pub(super) fn remove(folder: &Path) {
    _ = empty(folder).and_then(|()| fs::remove_dir(folder));
}

fn empty(root: &Path) -> io::Result<()> {
    let mut pending = Vec::new();
    let open_up = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(0o700));
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            pending.push(entry.path())
        } else {
            fs::remove_file(entry.path())?
        }
    }
    while let Some(folder) = pending.pop() {
        open_up(&folder)?;
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                let moved = root.join(format!("{:x}", fastrand::u128(..)));
                open_up(&entry.path())?;
                fs::rename(entry.path(), &moved)?;
                pending.push(moved);
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        fs::remove_dir(&folder)?;
    }
    Ok(())
}

/// Returns the total size of a folder's files, counting at least one byte for each entry. A folder that is
/// too deep, too full or unreadable counts as `u64::MAX`, which breaks any quota.
pub(super) fn usage(folder: &Path, given_entries: usize) -> u64 {
    let mut bytes = 0u64;
    let entries = walkdir::WalkDir::new(folder).min_depth(1);
    for (count, entry) in entries.into_iter().enumerate() {
        let inspected = entry.and_then(|entry| Ok((entry.metadata()?, entry)));
        let (metadata, entry) = match inspected {
            Ok(inspected) => inspected,
            Err(error) if is_permission_denied(&error) => return u64::MAX,
            // It was deleted while we looked.
            Err(_) => continue,
        };
        if entry.depth() > MAX_DEPTH || count > MAX_FILES + given_entries {
            return u64::MAX;
        }
        let size = if entry.file_type().is_dir() {
            1
        } else {
            metadata.len().max(1)
        };
        bytes = bytes.saturating_add(size);
    }
    bytes
}

fn is_permission_denied(error: &walkdir::Error) -> bool {
    error.io_error().map(io::Error::kind) == Some(io::ErrorKind::PermissionDenied)
}

/// Gives everything in `folder` to the judge's user with this mode, whatever the umask, so that a
/// program under another user can reach it. Anything but files and folders is removed.
pub fn make_traversable(folder: &Path, mode: u32) -> io::Result<()> {
    let owner = rustix::process::geteuid().as_raw();
    for entry in walkdir::WalkDir::new(folder) {
        let entry = entry?;
        let metadata = fs::symlink_metadata(entry.path())?;
        if !metadata.is_file() && !metadata.is_dir() {
            fs::remove_file(entry.path())?;
            continue;
        }
        if metadata.uid() != owner {
            std::os::unix::fs::lchown(entry.path(), Some(owner), None)?;
        }
        fs::set_permissions(entry.path(), Permissions::from_mode(mode))?;
    }
    Ok(())
}
