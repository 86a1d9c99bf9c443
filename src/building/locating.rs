//! Finds the real program behind a command, and the folders that it is installed in.

use crate::files::first_bytes;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Runs one of the machine's own tools, from `/`. The current folder may be a student's, with a file that
/// tells a version manager what to run.
pub fn ask(tool: &Path, arguments: &[String]) -> Option<std::process::Output> {
    Command::new(tool)
        .args(arguments)
        .current_dir("/")
        .stdin(Stdio::null())
        .output()
        .ok()
}

fn path_printed_by(tool: &Path, arguments: &[String]) -> Option<PathBuf> {
    let output = ask(tool, arguments).filter(|output| output.status.success())?;
    Some(PathBuf::from(String::from_utf8(output.stdout).ok()?.trim()))
        .filter(|path| path.is_absolute())
}

/// The real program behind a pyenv or rustup shim. A shim forks and is slow, so it is asked only once.
pub fn behind_shim(tool: &Path, locate: &[String]) -> Option<PathBuf> {
    if locate.is_empty() {
        return None;
    }
    let said = path_printed_by(tool, locate)?;
    let real = if said.is_dir() {
        said.join("bin").join(tool.file_name()?)
    } else {
        said
    };
    real.is_file().then_some(real)
}

/// The real program behind a shim in `~/.NAME/shims`, as `NAME which` gives it. This covers pyenv and its
/// like.
pub fn named_by_its_manager(tool: &Path) -> Option<PathBuf> {
    let home = tool
        .parent()
        .filter(|folder| folder.ends_with("shims"))?
        .parent()?;
    let name = home.file_name()?.to_str()?.trim_start_matches('.');
    let manager = Some(home.join("bin").join(name))
        .filter(|path| path.is_file())
        .or_else(|| which::which(name).ok())?;
    let word = tool.file_name()?.to_str()?;
    path_printed_by(&manager, &["which".into(), word.into()]).filter(|real| real.is_file())
}

/// The program on a script's `#!` line.
pub fn interpreter_of(script: &Path) -> Option<PathBuf> {
    let start = File::open(script)
        .and_then(|file| first_bytes(file, 512))
        .ok()?;
    let line = String::from_utf8_lossy(start.strip_prefix(b"#!")?)
        .lines()
        .next()?
        .to_string();
    let mut words = line
        .split_whitespace()
        .filter(|word| !word.ends_with("/env") && !word.starts_with('-'));
    let found = which::which(words.next()?).ok()?;
    Some(named_by_its_manager(&found).unwrap_or(found))
}

/// What a tool needs to read: the prefix that it is installed under. If that prefix holds other
/// things too, as a home folder does, only its usual folders for software are given.
pub fn installation_of(tool: &Path) -> Vec<PathBuf> {
    let Some(prefix) = tool
        .parent()
        .filter(|folder| folder.ends_with("bin"))
        .and_then(Path::parent)
    else {
        return vec![tool.into()];
    };
    let home = dirs::home_dir().unwrap_or_default();
    let is_shared = ["/", "/usr", "/usr/local", "/opt", "/tmp"]
        .map(Path::new)
        .contains(&prefix)
        || prefix == home
        || [".local", ".cargo"]
            .iter()
            .any(|name| prefix.ends_with(name));
    if is_shared {
        ["bin", "lib", "lib64", "libexec", "include"]
            .map(|part| prefix.join(part))
            .into()
    } else {
        vec![prefix.into()]
    }
}
