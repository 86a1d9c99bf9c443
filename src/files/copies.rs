//! What a file's name says of which copy it is, and of whether it is meant to be graded.

use crate::model::names::{file_name_of, folder_of, stem_of};
use regex_lite::Regex;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

const OLD_FOLDERS: [&str; 2] = ["old", "backup"];
const UUID: &str = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

/// What browsers, file managers and Canvas add to a name that is taken.
static COPY_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        format!(r"(?i)(?:-{UUID}|\s*[(（]\d+[)）]|-\d+|(?: -)? (?:copy|副本)(?: \d+)?)+$");
    Regex::new(&pattern).expect("the pattern is fixed")
});
static UUID_SUFFIX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("(?i){UUID}")).expect("the pattern is fixed"));

/// A file or folder name without its copy suffix, and the suffix.
pub fn without_suffix(name: &str) -> (String, &str) {
    let (stem, extensions) = name.split_at(name.find('.').unwrap_or(name.len()));
    match COPY_SUFFIX.find(stem).filter(|suffix| suffix.start() > 0) {
        Some(suffix) => (
            format!("{}{extensions}", &stem[..suffix.start()]),
            suffix.as_str(),
        ),
        None => (name.into(), ""),
    }
}

/// The path with the copy suffix taken off its last part.
pub fn first_name(path: &str) -> String {
    format!(
        "{}{}",
        folder_of(path),
        without_suffix(file_name_of(path)).0
    )
}

pub struct Version {
    /// What the path would be called had it been handed in once, in lower case.
    pub original: String,
    /// A number for each part of the path. A later copy has greater ones.
    pub copy: Vec<u64>,
}

pub fn version_of(path: &str) -> Version {
    let (parts, suffixes): (Vec<String>, Vec<&str>) = path.split('/').map(without_suffix).unzip();
    Version {
        original: parts.join("/").to_lowercase(),
        copy: suffixes.into_iter().map(copy_number).collect(),
    }
}

fn copy_number(suffix: &str) -> u64 {
    // Canvas counts to 7, and gives every later copy a random name.
    if UUID_SUFFIX.is_match(suffix) {
        return u64::MAX;
    }
    let numbers = suffix.split(|character: char| !character.is_ascii_digit());
    let highest = numbers.filter_map(|digits| digits.parse().ok()).max();
    highest.unwrap_or(u64::from(!suffix.is_empty()))
}

pub fn is_test_or_old_folder(name: &str) -> bool {
    let name = folded(name);
    OLD_FOLDERS.contains(&name.as_str()) || name == "test" || name == "tests"
}

/// Whether it is a test or an old version, by its own name or a folder's.
pub fn is_test_or_old(path: &str) -> bool {
    let stem = stem_of(path);
    let is_test = stem.starts_with("test_")
        || ["_test", "Test", "Tests", ".test"]
            .iter()
            .any(|end| stem.ends_with(end));
    is_test || folder_of(path).split('/').any(is_test_or_old_folder)
}

/// Whether it lies in a folder of old versions.
pub fn is_old_version(path: &str) -> bool {
    folder_of(path)
        .split('/')
        .any(|folder| OLD_FOLDERS.contains(&folded(folder).as_str()))
}

/// Whether a test framework would take it for a test, by its own name or a folder's. This is wider than
/// [`is_test_or_old`], which must not pass over a solution that is called `test.py`.
pub fn is_test(path: &str) -> bool {
    let is_the_word =
        |word: &str| ["test", "tests", "spec"].contains(&word.to_lowercase().as_str());
    let stem = stem_of(path);
    stem.split(['_', '-', '.']).any(is_the_word)
        || stem.ends_with("Test")
        || stem.ends_with("Tests")
        || folder_of(path)
            .split('/')
            .any(|folder| is_the_word(folder.trim_matches('_')))
}

/// The same for names that differ only in letter case or in how their accents are stored.
pub fn folded(text: &str) -> String {
    text.nfkc().flat_map(char::to_lowercase).collect()
}

/// Whether the name is one that people give to a version or a part of their work, such as `q2` or
/// `hw1_final`, and so is no person's.
pub fn names_a_piece_of_work(name: &str) -> bool {
    const WORDS: &str = "app assignment code copy draft ex exercise final fixed homework hw lab main \
                         new old p part problem project q question solution task v version";
    let name = folded(name);
    let words: Vec<&str> = name
        .split(|character: char| !character.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    // A long number is a student's id, whatever stands before it.
    let digits = name.chars().filter(char::is_ascii_digit).count();
    digits < 3
        && !words.is_empty()
        && words
            .iter()
            .all(|word| WORDS.split(' ').any(|known| known == *word))
}
