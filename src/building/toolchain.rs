//! Finds a language's compiler and runtime, and the folders that they need to read.

use super::installed::{hash_contents, hash_file, hash_stamps};
use super::locating::{ask, behind_shim, installation_of, interpreter_of, named_by_its_manager};
use super::own_build;
use crate::languages::Language;
use crate::model::{Blame, OrBlame, OwnCommands, Result, ToolUsed, bail};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The folder in which a conda environment lists its packages.
const CONDA_LIST: &str = "conda-meta";

#[derive(Debug, Default)]
pub struct Toolchain {
    tools: Vec<Executable>,
    /// How many of `tools`, from the start, are the language's own. The rest are a problem's.
    own_tools: usize,
    /// The paths that its programs need to read.
    pub readable: Vec<OsString>,
    version_arguments: Vec<String>,
    /// The language's `read` setting. The teacher's own headers and libraries may lie there.
    named_paths: Vec<String>,
    /// The language's `packages` setting.
    package_arguments: Vec<String>,
    /// The system's paths in the language's commands, such as a class path, and its scripts' packages.
    package_paths: Vec<PathBuf>,
    /// The interpreters of those tools that are scripts.
    interpreters: Vec<PathBuf>,
    /// What each of the language's own tools says of its version.
    versions: OnceLock<Vec<Vec<u8>>>,
    digest: OnceLock<Result<blake3::Hash>>,
}

#[derive(Debug)]
struct Executable {
    /// What the language's commands call it.
    word: String,
    path: PathBuf,
}

impl Toolchain {
    pub fn find(language: &Language) -> Result<Self> {
        let mut toolchain = Self {
            version_arguments: language.version.0.clone(),
            named_paths: language.read.clone(),
            package_arguments: language.packages.0.clone(),
            package_paths: system_paths_in(language),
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
        let path = behind_shim(&found, locate)
            .or_else(|| named_by_its_manager(&found))
            .unwrap_or(found);
        let real = path.canonicalize().reading(Blame::Machine, &path)?;
        for location in [&path, &real] {
            let folders = installation_of(location);
            self.readable.extend(folders.into_iter().map(Into::into));
        }
        self.add_what_a_script_needs(&real);
        self.tools.push(Executable {
            word: word.into(),
            path,
        });
        Ok(())
    }

    /// If the tool is a script, gives access to its interpreter and to the packages that it was installed
    /// with.
    fn add_what_a_script_needs(&mut self, tool: &Path) {
        let Some(interpreter) = interpreter_of(tool) else {
            return;
        };
        let real = interpreter.canonicalize().unwrap_or_default();
        self.readable.extend(
            [&interpreter, &real]
                .into_iter()
                .flat_map(|path| installation_of(path))
                .map(Into::into),
        );
        self.interpreters.push(interpreter);
        let modules = tool
            .ancestors()
            .filter(|folder| folder.ends_with("node_modules"))
            .last();
        self.readable.extend(modules.map(Into::into));
        self.package_paths.extend(modules.map(Into::into));
        if let Some(prefix) = tool
            .ancestors()
            .nth(2)
            .filter(|prefix| *prefix != Path::new("/usr"))
        {
            let versions = std::fs::read_dir(prefix.join("lib"))
                .into_iter()
                .flatten()
                .flatten();
            self.package_paths.extend(versions.flat_map(|entry| {
                ["site-packages", "dist-packages"].map(|name| entry.path().join(name))
            }));
        }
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
        let all = self
            .tools
            .iter()
            .map(|tool| &tool.path)
            .chain(&self.interpreters);
        let own = all.filter_map(|path| path.parent());
        std::env::join_paths(own.chain(["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new)))
            .unwrap_or_default()
    }

    fn versions(&self) -> &[Vec<u8>] {
        let version_of = |tool: &Executable| {
            if self.version_arguments.is_empty() {
                return Vec::new();
            }
            let answer =
                ask(&tool.path, &self.version_arguments).filter(|output| output.status.success());
            answer.map_or(Vec::new(), |output| [output.stdout, output.stderr].concat())
        };
        self.versions.get_or_init(|| {
            self.tools[..self.own_tools]
                .iter()
                .map(version_of)
                .collect()
        })
    }

    /// Describes the first tool for the report: the compiler, or else the interpreter.
    pub fn in_use(&self, language: &str) -> Option<ToolUsed> {
        Some(ToolUsed {
            language: language.into(),
            version: version_line(self.versions().first()?),
            path: self.tools[0].path.display().to_string(),
        })
    }

    /// A digest that identifies the toolchain, and changes when one of its packages does.
    pub fn digest(&self) -> Result<blake3::Hash> {
        self.digest.get_or_init(|| self.compute_digest()).clone()
    }

    fn compute_digest(&self) -> Result<blake3::Hash> {
        let mut hasher = blake3::Hasher::new();
        for Executable { path, .. } in &self.tools {
            // Every virtual environment has the same interpreter, under a path of its own.
            hasher.update(path.as_os_str().as_encoded_bytes());
            hash_file(&mut hasher, path).reading(Blame::Machine, path)?;
            if let Some(prefix) = path.ancestors().nth(2) {
                hash_stamps(&mut hasher, &prefix.join(CONDA_LIST));
            }
        }
        hasher.update(&self.versions().concat());
        for path in &self.named_paths {
            hash_contents(&mut hasher, path)?;
        }
        for path in self.package_folders().iter().chain(&self.package_paths) {
            hash_stamps(&mut hasher, path);
        }
        Ok(hasher.finalize())
    }

    fn package_folders(&self) -> Vec<PathBuf> {
        let runtime = self
            .runtime()
            .filter(|_| !self.package_arguments.is_empty());
        let answer = runtime.and_then(|runtime| ask(runtime, &self.package_arguments));
        let said = answer.map(|output| output.stdout).unwrap_or_default();
        let lines = String::from_utf8_lossy(&said);
        lines
            .lines()
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
            .collect()
    }
}

/// The paths under /usr that the language's commands name. Programs can read these without `read`, so
/// nothing else would notice a change in them.
fn system_paths_in(language: &Language) -> Vec<PathBuf> {
    let commands = [
        &language.compile.0,
        &language.run.0,
        &language.flags.0,
        &language.environment,
    ];
    let words = commands.into_iter().flatten();
    let pieces = words.flat_map(|word| word.split([':', '=', ',', ' ']));
    pieces
        .filter_map(|piece| Some(&piece[piece.find("/usr/")?..]))
        .map(|path| path.trim_end_matches('*').into())
        .collect()
}

/// The first line of a tool's version output, skipping Java's notices such as "Picked up JAVA_TOOL_OPTIONS".
fn version_line(answer: &[u8]) -> String {
    let answer = String::from_utf8_lossy(answer);
    let line = answer.lines().find(|line| !line.starts_with("Picked up"));
    line.unwrap_or_default().into()
}
