//! Finds a language's compiler and runtime, and the folders that they need to read.

use super::Language;
use crate::model::{Blame, OrBlame, Result, bail};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

#[derive(Debug, Default)]
pub struct Toolchain {
    /// By the word that names each in the language's commands.
    tools: Vec<(String, PathBuf)>,
    pub readable: Vec<OsString>,
    version_arguments: Vec<String>,
    /// The teacher's own headers and libraries may lie there.
    named_paths: Vec<String>,
    identity: OnceLock<Result<Identity>>,
}

#[derive(Clone, Debug)]
pub struct Identity {
    pub version: String,
    /// Of the tools' bytes, what they say of their version, and the files under `read`.
    pub digest: blake3::Hash,
}

/// Runs one of the machine's own tools. Not from the current folder: that may be a student's, with
/// a file that tells a version manager what to run.
fn ask(tool: &Path, arguments: &[String]) -> Option<std::process::Output> {
    Command::new(tool)
        .args(arguments)
        .current_dir("/")
        .stdin(Stdio::null())
        .output()
        .ok()
}

impl Toolchain {
    pub fn find(language: &Language) -> Result<Self> {
        let mut toolchain = Self {
            version_arguments: language.version.0.clone(),
            named_paths: language.read.clone(),
            ..Self::default()
        };
        for word in [&language.compile, &language.run]
            .into_iter()
            .filter_map(|command| command.0.first())
        {
            if word.starts_with('{') || toolchain.path_of(word).is_some() {
                continue;
            }
            let Ok(found) =
                which::which(word).map(|path| std::path::absolute(&path).unwrap_or(path))
            else {
                bail!(
                    Machine,
                    "{} needs `{word}`, which is not installed or not on PATH",
                    language.title
                );
            };
            let tool = behind_shim(&found, language).unwrap_or(found);
            let real = tool.canonicalize().reading(Blame::Machine, &tool)?;
            toolchain.readable.extend(
                [&tool, &real]
                    .into_iter()
                    .flat_map(|path| installation_of(path))
                    .map(Into::into),
            );
            toolchain.tools.push((word.clone(), tool));
        }
        toolchain
            .readable
            .extend(language.read.iter().map(Into::into));
        toolchain.readable.sort();
        toolchain.readable.dedup();
        Ok(toolchain)
    }

    pub fn path_of(&self, word: &str) -> Option<&Path> {
        self.tools
            .iter()
            .find(|(name, _)| name == word)
            .map(|(_, path)| path.as_path())
    }

    /// The value of PATH for its programs.
    pub fn search_path(&self) -> OsString {
        let own = self.tools.iter().filter_map(|(_, path)| path.parent());
        std::env::join_paths(own.chain(["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new)))
            .unwrap_or_default()
    }

    pub fn identity(&self) -> Result<Identity> {
        let identify = || {
            let (mut hasher, mut version) = (blake3::Hasher::new(), String::new());
            for (_, tool) in &self.tools {
                std::fs::File::open(tool)
                    .and_then(|file| hasher.update_reader(file).map(drop))
                    .reading(Blame::Machine, tool)?;
                let said = ask(tool, &self.version_arguments)
                    .map(|output| [output.stdout, output.stderr].concat())
                    .unwrap_or_default();
                hasher.update(&said);
                if version.is_empty() {
                    version = String::from_utf8_lossy(&said)
                        .lines()
                        .find(|line| !line.starts_with("Picked up"))
                        .unwrap_or_default()
                        .into();
                }
            }
            let named = self
                .named_paths
                .iter()
                .flat_map(|path| {
                    walkdir::WalkDir::new(path)
                        .follow_links(true)
                        .sort_by_file_name()
                })
                .flatten();
            for entry in named.filter(|entry| entry.file_type().is_file()) {
                hasher.update(entry.path().as_os_str().as_encoded_bytes());
                _ = std::fs::File::open(entry.path())
                    .and_then(|file| hasher.update_reader(file).map(drop));
            }
            Ok(Identity {
                version,
                digest: hasher.finalize(),
            })
        };
        self.identity.get_or_init(identify).clone()
    }
}

/// A pyenv or rustup shim forks and is slow, so it is asked once for the real program.
fn behind_shim(tool: &Path, language: &Language) -> Option<PathBuf> {
    if language.locate.0.is_empty() {
        return None;
    }
    let output = ask(tool, &language.locate.0).filter(|output| output.status.success())?;
    let said = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    let real = if said.is_dir() {
        said.join("bin").join(tool.file_name()?)
    } else {
        said
    };
    (real.is_absolute() && real.is_file()).then_some(real)
}

/// The prefix that a tool is installed under; of one that holds other things too, only the usual parts.
fn installation_of(tool: &Path) -> Vec<PathBuf> {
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
