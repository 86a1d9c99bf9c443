//! What the name of a student's file says: its problem, which copy it is, and whether it is meant.

use crate::program::stem_of;
use regex_lite::Regex;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

/// Starts the folder that stands for one Blackboard attempt. The date follows.
pub const ATTEMPT_PREFIX: &str = "attempt ";

/// What browsers, file managers and Canvas add to a name that is taken.
static COPY_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:\s*[(（]\d+[)）]|-\d+|(?: -)? (?:copy|副本)(?: \d+)?)+$").expect("the pattern is fixed")
});

/// A file or folder name without its copy suffix, and the suffix.
pub fn without_suffix(name: &str) -> (String, &str) {
    let (stem, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
    match COPY_SUFFIX.find(stem).filter(|suffix| suffix.start() > 0) {
        Some(suffix) => (format!("{}{rest}", &stem[..suffix.start()]), suffix.as_str()),
        None => (name.into(), ""),
    }
}

/// The problem that a file or folder is named for.
pub fn problem_named<'a>(name: &str, problems: &'a [String]) -> Option<&'a str> {
    let squeezed = |text: &str| folded(text).replace(['-', '_', ' '], "");
    let stems = |name: &str| {
        [name, name.rsplit_once('.').map_or(name, |(stem, _)| stem), name.split('.').next().unwrap_or(name)]
            .map(String::from)
    };
    let (as_given, bare) = (stems(name), stems(&without_suffix(name).0));
    let once_less = stems(
        as_given[2].rsplit_once('-').filter(|(_, copy)| copy.parse::<u32>().is_ok()).map_or(name, |(stem, _)| stem),
    );
    // `p-1.c` is a copy of p.c before it is p1.c, unless a problem is called just that.
    type Form<'a> = &'a dyn Fn(&str) -> String;
    let tries: [(&[String; 3], Form); 6] = [
        (&as_given, &|text| text.into()),
        (&as_given, &folded),
        (&once_less, &folded),
        (&bare, &folded),
        (&as_given, &squeezed),
        (&bare, &squeezed),
    ];
    tries
        .iter()
        .find_map(|(stems, form)| {
            stems.iter().map(|stem| form(stem)).find_map(|stem| problems.iter().find(|problem| form(problem) == stem))
        })
        .map(String::as_str)
}

/// What a path would be called had it been handed in once, and a key that grows with each later copy.
pub fn version_of(path: &str) -> (String, (String, Vec<u64>)) {
    let (attempt, path) =
        path.split_once('/').filter(|(first, _)| first.starts_with(ATTEMPT_PREFIX)).unwrap_or(("", path));
    let (parts, suffixes): (Vec<String>, Vec<&str>) = path.split('/').map(without_suffix).unzip();
    let number = |suffix: &&str| {
        suffix
            .split(|character: char| !character.is_ascii_digit())
            .filter_map(|digits| digits.parse::<u64>().ok())
            .max()
            .unwrap_or(u64::from(!suffix.is_empty()))
    };
    (parts.join("/").to_lowercase(), (attempt.into(), suffixes.iter().map(number).collect()))
}

/// The one problem that a longer name has among its words, as `hw1_sum.c` has.
pub fn problem_within<'a>(path: &str, problems: &'a [String]) -> Option<&'a str> {
    let spaced =
        |text: &str| format!(" {} ", folded(text).replace(|character: char| !character.is_alphanumeric(), " "));
    let words = spaced(stem_of(path));
    let mut within = problems.iter().filter(|problem| words.contains(&spaced(problem)));
    within.next().filter(|_| within.next().is_none()).map(String::as_str)
}

/// Whether it is a test or an old version, by its own name or a folder's.
pub fn is_aside(path: &str) -> bool {
    let stem = stem_of(path);
    let is_test =
        stem.starts_with("test_") || ["_test", "Test", "Tests", ".test"].iter().any(|end| stem.ends_with(end));
    is_test
        || path.rsplit('/').skip(1).any(|folder| ["test", "tests", "old", "backup"].contains(&folded(folder).as_str()))
}

fn folded(text: &str) -> String {
    text.nfkc().flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_as_people_and_sites_write_them() {
        let problems = ["sum", "p", "p1", "q-1", "knight-tour", "caf\u{e9}", "过河卒"].map(String::from);
        for (name, problem) in [
            ("Sum.JAVA", "sum"),
            ("sum (2).cpp", "sum"),
            ("sum-1.cpp", "sum"),
            ("sum(1)-3.py", "sum"),
            ("sum - Copy.c", "sum"),
            ("sum.cpp.cpp", "sum"),
            ("p-1.c", "p"),
            ("q-1.c", "q-1"),
            ("q-1-1.c", "q-1"),
            ("KnightTour.java", "knight-tour"),
            ("cafe\u{301}.py", "caf\u{e9}"),
            ("过河卒（1）.cpp", "过河卒"),
            ("summary.py", ""),
            ("sum2.py", ""),
        ] {
            assert_eq!(problem_named(name, &problems).unwrap_or_default(), problem, "{name}");
        }
    }
}
