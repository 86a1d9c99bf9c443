//! What a file's name says of which copy it is, and of whether it is meant to be graded.

use crate::model::names::stem_of;
use regex_lite::Regex;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// Starts the folder that stands for one Blackboard attempt. The date follows.
pub const ATTEMPT_PREFIX: &str = "attempt ";

/// What browsers, file managers and Canvas add to a name that is taken.
static COPY_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:\s*[(（]\d+[)）]|-\d+|(?: -)? (?:copy|副本)(?: \d+)?)+$")
        .expect("the pattern is fixed")
});

/// A file or folder name without its copy suffix, and the suffix.
pub fn without_suffix(name: &str) -> (String, &str) {
    let (stem, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
    match COPY_SUFFIX.find(stem).filter(|suffix| suffix.start() > 0) {
        Some(suffix) => (
            format!("{}{rest}", &stem[..suffix.start()]),
            suffix.as_str(),
        ),
        None => (name.into(), ""),
    }
}

/// What a path would be called had it been handed in once, and a key that grows with each later copy.
pub fn version_of(path: &str) -> (String, (String, Vec<u64>)) {
    let (attempt, path) = path
        .split_once('/')
        .filter(|(first, _)| first.starts_with(ATTEMPT_PREFIX))
        .unwrap_or(("", path));
    let (parts, suffixes): (Vec<String>, Vec<&str>) = path.split('/').map(without_suffix).unzip();
    let number = |suffix: &&str| {
        suffix
            .split(|character: char| !character.is_ascii_digit())
            .filter_map(|digits| digits.parse::<u64>().ok())
            .max()
            .unwrap_or(u64::from(!suffix.is_empty()))
    };
    (
        parts.join("/").to_lowercase(),
        (attempt.into(), suffixes.iter().map(number).collect()),
    )
}

/// Whether it is a test or an old version, by its own name or a folder's.
pub fn is_aside(path: &str) -> bool {
    let stem = stem_of(path);
    let is_test = stem.starts_with("test_")
        || ["_test", "Test", "Tests", ".test"]
            .iter()
            .any(|end| stem.ends_with(end));
    is_test
        || path
            .rsplit('/')
            .skip(1)
            .any(|folder| ["test", "tests", "old", "backup"].contains(&folded(folder).as_str()))
}

/// The same for names that differ only in letter case or in how their accents are stored.
pub fn folded(text: &str) -> String {
    text.nfkc().flat_map(char::to_lowercase).collect()
}
