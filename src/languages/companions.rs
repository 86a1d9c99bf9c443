//! Finds the files that a program needs besides the one it starts in. A file that it does not need
//! stays out, so a broken scrap beside a right solution costs nothing.

use super::language::{Language, Languages};
use super::scan::{mentions, without_comments};
use crate::files::copies::{is_aside, version_of, without_suffix};
use crate::files::{decoded, first_bytes};
use crate::model::names::{file_name_of, stem_of};
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Enough of a source file to see what it refers to.
pub fn text_of(path: &Path) -> Vec<u8> {
    std::fs::File::open(path)
        .and_then(|file| first_bytes(decoded(file), 1 << 20))
        .unwrap_or_default()
}

/// The part of a source that can name another file. In Java that is all of the code.
fn references(text: &[u8], language: &Language) -> Vec<u8> {
    if language.uses("{class}") {
        return without_comments(text).into();
    }
    let refers = |line: &&[u8]| {
        let start = line.trim_ascii_start();
        let is_comment = start.starts_with(b"//")
            || (start.starts_with(b"#") && !start[1..].trim_ascii_start().starts_with(b"include"));
        !is_comment
            && [
                "include",
                "import",
                "from",
                "require",
                "require_relative",
                "mod",
            ]
            .iter()
            .any(|word| mentions(line, word))
    };
    text.split_inclusive(|&byte| byte == b'\n')
        .filter(refers)
        .collect::<Vec<_>>()
        .concat()
}

/// The functions that a C or C++ file defines, going by lines that start at the margin.
fn functions_in(text: &[u8]) -> Vec<String> {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^\w[^;(){}]*\b(\w+)\s*\([^;{}]*\{").expect("the pattern is fixed")
    });
    DEFINITION
        .captures_iter(&without_comments(text))
        .map(|found| found[1].into())
        .collect()
}

/// The entry and what it needs from the pool. With `all_meant`, the pool holds nothing but this
/// program, so a source that is compiled along and has no main of its own belongs to it too.
pub fn gather(
    entry: &str,
    pool: &BTreeMap<String, PathBuf>,
    language: &Language,
    languages: &Languages,
    all_meant: bool,
) -> BTreeMap<String, PathBuf> {
    let is_source = |name: &str| {
        languages
            .of_file(name)
            .is_some_and(|found| found.name == language.name)
    };
    let shared_folders = |name: &str| {
        name.split('/')
            .zip(entry.split('/'))
            .take_while(|(a, b)| a == b)
            .count()
    };
    let mut waiting: Vec<&String> = pool
        .keys()
        .filter(|name| version_of(name).0 != version_of(entry).0)
        .collect();
    waiting.retain(|name| is_source(name) || language.is_header(name));
    // Of files with one name, the nearest and then the latest is taken.
    waiting
        .sort_by_cached_key(|name| std::cmp::Reverse((shared_folders(name), version_of(name).1)));

    let is_linked = language.uses("{binary}") && language.uses("{sources}");
    let texts: BTreeMap<&String, Vec<u8>> = waiting
        .iter()
        .map(|name| (*name, text_of(&pool[*name])))
        .collect();
    let Some(entry_path) = pool.get(entry) else {
        return BTreeMap::new();
    };
    let mut chosen = BTreeMap::from([(entry.to_string(), entry_path.clone())]);
    if waiting.is_empty() {
        return chosen;
    }
    let entry_text = text_of(entry_path);
    let (mut said, mut defined) = (references(&entry_text, language), functions_in(&entry_text));
    let mut chosen_texts = vec![&entry_text];
    loop {
        let wanted_as = |name: &String| {
            let folder = &name[..name.len() - file_name_of(name).len()];
            let first_name = format!("{folder}{}", without_suffix(file_name_of(name)).0);
            let is_package_file = ["__init__", "mod", "index"].contains(&stem_of(name));
            if is_package_file {
                return mentions(&said, file_name_of(folder.trim_end_matches('/')))
                    .then(|| name.clone());
            }
            let is_library = is_source(name)
                && !language.main_pattern.is_empty()
                && language.uses("{sources}")
                && !language.has_main(&texts[name]);
            let shares_header = || {
                chosen.keys().any(|header| {
                    language.is_header(header)
                        && mentions(&references(&texts[name], language), file_name_of(header))
                })
            };
            let supplies_function = || {
                let is_used =
                    |function: &str| chosen_texts.iter().any(|text| mentions(text, function));
                functions_in(&texts[name])
                    .iter()
                    .any(|function| !defined.contains(function) && is_used(function))
            };
            // A C source is named only to be included; its header's name says nothing of it.
            let named = |name: &str| {
                if is_linked && !is_library {
                    mentions(&said, file_name_of(name))
                } else {
                    mentions(&said, stem_of(name))
                }
            };
            let belongs = named(&first_name)
                || (is_library
                    && (is_linked || all_meant)
                    && (!is_aside(name) || is_aside(entry))
                    && (all_meant || shares_header() || supplies_function()))
                || file_name_of(name) == "package.json";
            let staged = if first_name != *name && mentions(&said, stem_of(name)) {
                Some(name.clone())
            } else {
                belongs.then_some(first_name)
            };
            staged.filter(|staged| {
                !chosen
                    .keys()
                    .any(|taken| file_name_of(taken) == file_name_of(staged))
            })
        };
        let Some((index, staged)) = waiting
            .iter()
            .enumerate()
            .find_map(|(index, name)| Some((index, wanted_as(name)?)))
        else {
            return chosen;
        };
        let name = waiting.remove(index);
        said.extend(references(&texts[name], language));
        defined.extend(functions_in(&texts[name]));
        chosen_texts.push(&texts[name]);
        chosen.insert(staged, pool[name].clone());
    }
}
