//! Checks the problems' names against each other, the command line and judge.toml.

use super::config::Config;
use super::find::{Found, FoundProblems};
use super::request::{Request, asks_for};
use crate::model::{Result, bail, text};
use std::path::Path;

/// The most names of problems that a message lists.
pub const NAMES_SHOWN: usize = 20;

/// The shortest name that is checked for typos. Shorter ones, such as `A` and `B`, differ by one
/// letter on purpose.
const MIN_LENGTH_FOR_TYPO: usize = 4;

/// Fails on a name that is ambiguous or mistyped, and returns notes on names that are only doubtful.
pub fn check(layout: &FoundProblems, request: &Request, config: &Config) -> Result<Vec<String>> {
    let names: Vec<&str> = layout
        .problems
        .iter()
        .map(|found| found.name.as_str())
        .collect();
    check_distinct(&layout.problems)?;
    check_asked(&names, request)?;
    check_listed(&names, layout, request.cases, config)
}

fn check_distinct(sorted: &[Found]) -> Result<()> {
    for [first, second] in sorted.array_windows() {
        if first.name == second.name {
            bail!(
                Course,
                "{} and {} are two problems of one name: rename one, or grade them apart",
                first.path.display(),
                second.path.display()
            );
        }
    }
    Ok(())
}

/// Checks that each `-p` names a problem.
fn check_asked(names: &[&str], request: &Request) -> Result<()> {
    for asked in request.problems {
        if names.iter().any(|name| asks_for(asked, name)) {
            continue;
        }
        let advice = match text::nearest(asked, names.iter().copied()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("there are {}", text::some_of(names, NAMES_SHOWN)),
        };
        bail!(
            CommandLine,
            "{} has no problem `{asked}`; {advice}",
            request.cases.display()
        );
    }
    Ok(())
}

/// Checks that each `[problems.NAME]` has a folder, and returns notes on those that do not. A likely typo is
/// an error, as it would silently drop that problem's tolerance or checker.
fn check_listed(
    names: &[&str],
    layout: &FoundProblems,
    cases: &Path,
    config: &Config,
) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for listed in config.top.problems.keys() {
        if names.contains(&listed.as_str()) {
            continue;
        }
        // When CASES is one problem, the others lie beside it.
        if layout.is_single && cases.join("..").join(listed).is_dir() {
            continue;
        }
        let mut unlisted = names.iter().filter(|name| !config.lists(name));
        if let Some(meant) = unlisted.find(|name| is_typo_of(listed, name)) {
            bail!(
                Course,
                "{} has [problems.{listed}], but the folder is called {meant}; rename one of them",
                config.name()
            );
        }
        if !layout.is_single && names.iter().any(|name| config.lists(name)) {
            notes.push(format!(
                "{} has [problems.{listed}], but {} has no such folder",
                config.name(),
                cases.display()
            ));
        }
    }
    Ok(notes)
}

/// Whether `typed` looks like a typo for `name`. Names that differ only in their digits, as `week1` and
/// `week2` do, are different problems.
fn is_typo_of(typed: &str, name: &str) -> bool {
    if name.eq_ignore_ascii_case(typed) {
        return true;
    }
    name.len() >= MIN_LENGTH_FOR_TYPO
        && without_digits(name) != without_digits(typed)
        && strsim::damerau_levenshtein(name, typed) == 1
}

fn without_digits(name: &str) -> String {
    name.replace(|character: char| character.is_ascii_digit(), "")
}
