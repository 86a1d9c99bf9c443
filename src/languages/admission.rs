//! Whether a program may be built at all: its language, and its size.

use super::language::{Language, is_called_main};
use super::table::Languages;
use crate::model::names::extension_of;
use crate::model::{Code, Error, Rejection, Rules, error};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Unbuildable {
    /// The table has no such language, which is no fault of the author's.
    NoLanguage(Error),
    Rejected(Rejection),
}

pub fn rejected(message: impl Into<String>) -> Unbuildable {
    Unbuildable::Rejected(Rejection::lasting(message))
}

/// The language of a program that the rules let in.
pub fn admit<'a>(
    code: &Code,
    rules: &Rules,
    languages: &'a Languages,
) -> Result<&'a Arc<Language>, Unbuildable> {
    let allowed = rules.languages.as_ref().filter(|_| !code.is_reference);
    let refuse = |what: &str, allowed: &[String]| {
        rejected(format!(
            "this problem does not allow {what}, only {}",
            allowed.join(", ")
        ))
    };
    let language = match (language_of(code, languages), allowed) {
        // A package may allow a language that is not set up here.
        (Err(Unbuildable::NoLanguage(_)), Some(allowed)) if !rules.is_package => {
            return Err(refuse("this language", allowed));
        }
        (found, _) => found?,
    };
    if let Some(allowed) =
        allowed.filter(|allowed| !allowed.iter().any(|name| language.is_called(name)))
    {
        return Err(refuse(&language.title, allowed));
    }
    check_size(code, rules)?;
    Ok(language)
}

fn check_size(code: &Code, rules: &Rules) -> Result<(), Unbuildable> {
    let Some(limit) = rules.limits.code else {
        return Ok(());
    };
    let size: u64 = code.files.values().map(|text| text.len() as u64).sum();
    if size <= limit {
        return Ok(());
    }
    Err(rejected(format!(
        "the source is larger than this problem's limit of {} KiB",
        limit / 1024
    )))
}

/// The language that the code names, or else that of its entry file, or else that of all its sources.
fn language_of<'a>(
    code: &Code,
    languages: &'a Languages,
) -> Result<&'a Arc<Language>, Unbuildable> {
    let unknown = |what: String| {
        Unbuildable::NoLanguage(error!(
            Course,
            "no language is set up for {what}; add one under [languages] in judge.toml"
        ))
    };
    if let Some(name) = &code.language {
        return languages
            .called(name)
            .ok_or_else(|| unknown(format!("`{name}`")));
    }
    let sources: Vec<&String> = code
        .files
        .keys()
        .filter(|name| languages.is_source(name))
        .collect();
    let entry = code
        .entry
        .as_ref()
        .filter(|entry| code.files.contains_key(*entry))
        .or(sources.iter().copied().find(|name| is_called_main(name)));
    let deciding = entry.map_or(sources, |entry| vec![entry]);
    let mut found: Vec<_> = deciding
        .iter()
        .filter_map(|name| languages.of_file(name))
        .collect();
    found.sort_by_key(|language| &language.name);
    found.dedup_by_key(|language| &language.name);
    match (&found[..], deciding.first()) {
        ([language], _) => Ok(language),
        ([], Some(name)) => Err(unknown(format!(".{} files", extension_of(name)))),
        ([], None) => Err(rejected("there is no source file")),
        ([first, second, ..], _) => Err(rejected(format!(
            "the files mix {} and {}; call the one to run `main`",
            first.title, second.title
        ))),
    }
}
