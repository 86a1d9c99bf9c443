//! Finds a language's compiler and runtime, and the folders that they need to read.

use super::own_build;
use crate::languages::Language;
use crate::model::{Blame, OrBlame, OwnCommands, Result, bail};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

#[derive(Debug, Default)]
pub struct Toolchain {
    tools: Vec<Executable>,
    /// So many of them, from the start, are the language's own. The rest are a problem's.
    own_tools: usize,
    /// The paths that its programs need to read.
    pub readable: Vec<OsString>,
    version_arguments: Vec<String>,
    /// The language's `read` setting. The teacher's own headers and libraries may lie there.
    named_paths: Vec<String>,
    identity: OnceLock<Result<ToolchainVersion>>,
}

#[derive(Debug)]
struct Executable {
    /// What the language's commands call it.
    word: String,
    path: PathBuf,
}

/// Tells one toolchain from another.
#[derive(Clone, Debug)]
pub struct ToolchainVersion {
    pub version: String,
    /// A hash of the tools' bytes, what they say of their version, and the files under `read`.
    pub digest: blake3::Hash,
}

/// Runs one of the machine's own tools. Not from the current folder: that may be a student's, with
/// a file that tells a version manager what to run.
pub fn ask(tool: &Path, arguments: &[String]) -> Option<std::process::Output> {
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
        for command in [&language.compile, &language.run] {
            let Some(word) = command.0.first() else {
                continue;
            };
            if !word.starts_with('{') && toolchain.path_of(word).is_none() {
                toolchain.add_tool(word, language, &language.locate.0)?;
            }
        }
        toolchain.own_tools = toolchain.tools.len();
        let for_tests = language.test_tools.iter().map(|line| OwnCommands {
            build: Some(line.clone()),
            run: Vec::new(),
        });
        let commands: Vec<_> = language
            .own_commands
            .iter()
            .cloned()
            .chain(for_tests)
            .collect();
        for word in commands.iter().flat_map(own_build::tools) {
            if toolchain.path_of(&word).is_none() {
                toolchain.add_tool(&word, language, &[])?;
            }
        }
        toolchain
            .readable
            .extend(language.read.iter().map(Into::into));
        toolchain.readable.sort();
        toolchain.readable.dedup();
        Ok(toolchain)
    }

    fn add_tool(&mut self, word: &str, language: &Language, locate: &[String]) -> Result<()> {
        let Ok(found) = which::which(word) else {
            bail!(
                Machine,
                "{} needs `{word}`, which is not installed or not on PATH",
                language.title
            );
        };
        let found = std::path::absolute(&found).unwrap_or(found);
        let path = behind_shim(&found, locate).unwrap_or(found);
        let real = path.canonicalize().reading(Blame::Machine, &path)?;
        for location in [&path, &real] {
            let folders = installation_of(location);
            self.readable.extend(folders.into_iter().map(Into::into));
        }
        self.tools.push(Executable {
            word: word.into(),
            path,
        });
        Ok(())
    }

    pub fn path_of(&self, word: &str) -> Option<&Path> {
        let tool = self.tools.iter().find(|tool| tool.word == word)?;
        Some(&tool.path)
    }

    /// The last of the language's own tools, which is the one that runs its programs.
    pub fn runtime(&self) -> Option<&Path> {
        self.tools[..self.own_tools]
            .last()
            .map(|tool| tool.path.as_path())
    }

    /// The value of PATH for its programs.
    pub fn search_path(&self) -> OsString {
        let own = self.tools.iter().filter_map(|tool| tool.path.parent());
        std::env::join_paths(own.chain(["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new)))
            .unwrap_or_default()
    }

    pub fn identity(&self) -> Result<ToolchainVersion> {
        self.identity.get_or_init(|| self.identify()).clone()
    }

    fn identify(&self) -> Result<ToolchainVersion> {
        let mut hasher = blake3::Hasher::new();
        let mut version = String::new();
        for Executable { path, .. } in &self.tools {
            hash_file(&mut hasher, path).reading(Blame::Machine, path)?;
        }
        for Executable { path, .. } in &self.tools[..self.own_tools] {
            let answer = match ask(path, &self.version_arguments) {
                Some(output) => [output.stdout, output.stderr].concat(),
                None => Vec::new(),
            };
            hasher.update(&answer);
            if version.is_empty() {
                version = version_line(&answer);
            }
        }
        for path in &self.named_paths {
            hash_tree(&mut hasher, path)?;
        }
        Ok(ToolchainVersion {
            version,
            digest: hasher.finalize(),
        })
    }
}

fn hash_file(hasher: &mut blake3::Hasher, path: &Path) -> std::io::Result<()> {
    hasher.update_reader(std::fs::File::open(path)?)?;
    Ok(())
}

/// Hashes the path of each file under `root`, and its bytes if they can be read.
fn hash_tree(hasher: &mut blake3::Hasher, root: &str) -> Result<()> {
    const MAX_ENTRIES: usize = 200_000;
    // The kernel makes up these files as they are read, and some of them never end.
    let is_the_kernels = |path: &Path| {
        ["/proc", "/sys", "/dev"]
            .iter()
            .any(|folder| path.starts_with(folder))
    };
    let is_wanted = |entry: &walkdir::DirEntry| {
        let leads_there = entry.path_is_symlink()
            && entry
                .path()
                .canonicalize()
                .is_ok_and(|real| is_the_kernels(&real));
        !is_the_kernels(entry.path()) && !leads_there
    };
    let tree = walkdir::WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name();
    let entries: Vec<_> = tree
        .into_iter()
        .filter_entry(is_wanted)
        .flatten()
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

/// The first line, not counting Java's notices such as "Picked up JAVA_TOOL_OPTIONS".
fn version_line(answer: &[u8]) -> String {
    let answer = String::from_utf8_lossy(answer);
    let line = answer.lines().find(|line| !line.starts_with("Picked up"));
    line.unwrap_or_default().into()
}

/// A pyenv or rustup shim forks and is slow, so it is asked once for the real program.
fn behind_shim(tool: &Path, locate: &[String]) -> Option<PathBuf> {
    if locate.is_empty() {
        return None;
    }
    let output = ask(tool, locate).filter(|output| output.status.success())?;
    let said = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    let real = if said.is_dir() {
        said.join("bin").join(tool.file_name()?)
    } else {
        said
    };
    (real.is_absolute() && real.is_file()).then_some(real)
}

/// What a tool needs to read: the prefix that it is installed under. If that prefix holds other
/// things too, as a home folder does, only its usual folders for software are given.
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
