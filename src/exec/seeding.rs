//! Puts files in a working folder before a run. The folder is the judge's alone at that time.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

/// A folder, file or link to create in a working folder. Its name is relative to that folder.
pub enum Seed {
    Folder {
        name: String,
    },
    Copy {
        name: String,
        original: PathBuf,
    },
    /// A relative target starts from the working folder.
    Link {
        name: String,
        target: PathBuf,
    },
}

/// Creates the entry under `root`, and returns the bytes that it counts for in a disk quota.
pub fn plant(seed: &Seed, root: &Path) -> io::Result<u64> {
    match seed {
        Seed::Folder { name } => make_folder(&root.join(name)).map(|()| 1),
        Seed::Copy { name, original } => write_file(&root.join(name), &mut File::open(original)?),
        Seed::Link { name, target } => {
            // A program can move a link, so a relative one could be made to lead anywhere.
            let target = root.join(target);
            symlink(&target, root.join(name))?;
            Ok(target.as_os_str().len() as u64)
        }
    }
}

/// Writes a file, replacing whatever has its name and never following a link. A name that ends in `/` makes a
/// folder. Returns the bytes that count in a disk quota.
pub fn replace_file(root: &Path, name: &str, content: &mut dyn Read) -> io::Result<u64> {
    let bytes = make_real_folders(root, name)?;
    if name.ends_with('/') {
        return Ok(bytes);
    }
    let path = root.join(name);
    clear(&path)?;
    Ok(bytes + write_file(&path, content)?)
}

/// Removes the file or folder with this name, never following a link.
pub fn withhold(root: &Path, name: &str) -> io::Result<()> {
    let path = root.join(name);
    if fs::symlink_metadata(&path).is_err() {
        return Ok(());
    }
    make_real_folders(root, name)?;
    clear(&path)
}

fn clear(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(entry) if entry.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Makes each parent folder in `name` a real folder, not a link. Returns the bytes that count in a quota.
fn make_real_folders(root: &Path, name: &str) -> io::Result<u64> {
    let folders = name.match_indices('/').map(|(slash, _)| &name[..slash]);
    folders
        .map(|folder| make_real_folder(&root.join(folder)))
        .sum()
}

/// Makes `path` a real folder. A link to a folder is replaced by a folder of links to the target's entries.
fn make_real_folder(path: &Path) -> io::Result<u64> {
    if fs::symlink_metadata(path).is_ok_and(|entry| entry.is_dir()) {
        return Ok(0);
    }
    let linked = fs::canonicalize(path).and_then(fs::read_dir);
    clear(path)?;
    make_folder(path)?;
    let mut bytes = 1;
    for entry in linked.into_iter().flatten() {
        let entry = entry?;
        symlink(entry.path(), path.join(entry.file_name()))?;
        bytes += entry.path().as_os_str().len() as u64;
    }
    Ok(bytes)
}

/// Creates a folder that anyone may write to, whatever the umask, as the program may run as another user.
fn make_folder(path: &Path) -> io::Result<()> {
    fs::create_dir(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o777))
}

fn write_file(path: &Path, content: &mut (impl Read + ?Sized)) -> io::Result<u64> {
    let mut file = File::create_new(path)?;
    file.set_permissions(Permissions::from_mode(0o777))?;
    Ok(io::copy(content, &mut file)?.max(1))
}
