//! A build by the problem's own command, such as `make`, in a copy of the author's folder.

use crate::files::write_with_parents;
use crate::languages::SUPPORT_FOLDER;
use crate::model::names::{file_name_of, folder_of, folders_down_to};
use crate::model::{OrBlame, OwnCommands, Result};
use regex_lite::Regex;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const BUILD_FILES: [&str; 4] = ["Makefile", "makefile", "GNUmakefile", "CMakeLists.txt"];
const COMPILERS: [&str; 6] = ["cc", "gcc", "clang", "c++", "g++", "clang++"];
const SHELL_WORDS: [&str; 12] = [
    "cd", "export", "set", "unset", "exec", "exit", "if", "for", "while", "case", "command", "eval",
];
/// How much of a file is searched for a NUL, which tells a binary from a script.
const BINARY_SIGN_BYTES: usize = 1024;

/// How make, and the shells, say that a program is not installed. A name with a slash is the author's own.
static NOT_INSTALLED: LazyLock<Regex> = LazyLock::new(|| {
    let by_make = r"^g?make(?:\[\d+\])?: ([\w+.-]+): (?:No such file or directory|Command not found)\n.*Error 127";
    let by_shell = r"^\S*sh: (?:line )?\d+: ([\w+.-]+): (?:command )?not found$";
    Regex::new(&format!("(?m){by_make}|{by_shell}")).expect("the pattern is fixed")
});

/// The folder, ending in `/` unless it is the top, where the project that holds `entry` is built and
/// run. That is the outermost one with a build file, within the program's own folder if there is one.
pub fn project_folder<'e>(
    entry: &'e str,
    own_folder: &str,
    commands: &OwnCommands,
    exists: impl Fn(&str) -> bool,
) -> &'e str {
    let build_words = commands
        .build
        .iter()
        .flat_map(|line| line.split_whitespace());
    let named = build_words.chain(commands.run.iter().map(String::as_str));
    let signs: Vec<&str> = BUILD_FILES
        .into_iter()
        .chain(named.map(|word| word.trim_start_matches("./")))
        .collect();
    let has_a_sign = |folder: &&str| signs.iter().any(|sign| exists(&format!("{folder}{sign}")));
    let folders = folders_down_to(entry);
    let (inside, above): (Vec<&str>, Vec<&str>) =
        folders.partition(|folder| folder.starts_with(own_folder));
    let found = inside
        .into_iter()
        .chain(above.into_iter().rev())
        .find(has_a_sign);
    found.unwrap_or(folder_of(entry))
}

/// The programs that the commands start by name, which the machine must have.
pub fn tools(commands: &OwnCommands) -> Vec<String> {
    let words = commands
        .build
        .as_deref()
        .and_then(shlex::split)
        .unwrap_or_default();
    let mut firsts: Vec<&String> = words
        .split(|word| word == "&&")
        .filter_map(<[String]>::first)
        .collect();
    firsts.extend(commands.run.first());
    let is_a_name = |word: &str| {
        word.chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "+-_.".contains(letter))
    };
    let is_a_tool = |word: &&String| {
        word.starts_with('/')
            || (word.starts_with(char::is_alphabetic)
                && is_a_name(word)
                && !SHELL_WORDS.contains(&word.as_str()))
    };
    firsts.into_iter().filter(is_a_tool).cloned().collect()
}

/// The file that `run` starts, if that is one of the project's own.
pub fn target(commands: &OwnCommands, project: &Path) -> Option<PathBuf> {
    let word = commands.run.first()?;
    let is_relative_path = word.contains('/') && !word.starts_with(['/', '{']);
    is_relative_path.then(|| project.join(word.trim_start_matches("./")))
}

/// Takes out what was built on the author's machine, which would pass for up to date here.
pub fn remove_stale_files(commands: &OwnCommands, project: &Path) {
    let is_binary = |path: &PathBuf| {
        fs::read(path)
            .is_ok_and(|bytes| bytes.iter().take(BINARY_SIGN_BYTES).any(|&byte| byte == 0))
    };
    let files = walkdir::WalkDir::new(project)
        .into_iter()
        .flatten()
        .map(walkdir::DirEntry::into_path);
    let caches = files.filter(|path| file_name_of(&path.to_string_lossy()) == "CMakeCache.txt");
    for path in caches.chain(target(commands, project).filter(is_binary)) {
        _ = fs::remove_file(path);
    }
}

/// Writes wrappers that add `flags` to the compilers, and returns a PATH with those first. A build file
/// picks its own flags, so ours cannot be passed directly.
pub fn path_that_adds(flags: &[String], build: &Path, search_path: &OsStr) -> Result<OsString> {
    let folder = build.join(SUPPORT_FOLDER).join("bin");
    for name in COMPILERS.into_iter().filter(|_| !flags.is_empty()) {
        let Ok(real) = which::which_in(name, Some(search_path), "/") else {
            continue;
        };
        let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let flags: Vec<String> = flags.iter().map(|flag| quoted(flag)).collect();
        let script = format!(
            "#!/bin/sh\nexec {} \"$@\" {}\n",
            quoted(&real.to_string_lossy()),
            flags.join(" ")
        );
        write_with_parents(&folder.join(name), script.as_bytes())?;
    }
    Ok([folder.as_os_str(), search_path].join(":".as_ref()))
}

pub fn missing_tool(output: &str) -> Option<&str> {
    let found = NOT_INSTALLED.captures(output)?;
    found.get(1).or(found.get(2)).map(|name| name.as_str())
}

/// Replaces each symbolic link to a file inside the build folder with a hard link. Symbolic links are not
/// kept in a build folder, as the judge would follow them.
pub fn keep_inner_links(build: &Path) -> Result<()> {
    let entries = walkdir::WalkDir::new(build).into_iter().flatten();
    let links: Vec<PathBuf> = entries
        .filter(walkdir::DirEntry::path_is_symlink)
        .map(walkdir::DirEntry::into_path)
        .collect();
    for link in links {
        if let Some(real) = link
            .canonicalize()
            .ok()
            .filter(|real| real.starts_with(build) && real.is_file())
        {
            fs::remove_file(&link)
                .and_then(|()| fs::hard_link(real, &link))
                .writing(&link)?;
        }
    }
    Ok(())
}
