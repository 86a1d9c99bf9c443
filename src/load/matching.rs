//! Says which of an author's files solves which problem. In doubt, it leaves that to a person.

use super::Course;
use super::companions::{gather, text_of};
use super::handin::Handin;
use crate::model::{Author, Source, Work, text};
use crate::program::{Languages, file_name_of};
use regex_lite::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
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
    let folded = |text: &str| text.nfkc().flat_map(char::to_lowercase).collect::<String>();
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

struct Matcher<'a> {
    files: &'a BTreeMap<String, PathBuf>,
    languages: &'a Languages,
    /// For each file, the problem that its own name or else its folder's is that of.
    named_for: BTreeMap<&'a str, (&'a str, By)>,
}

#[derive(Clone, Copy, PartialEq)]
enum By {
    File,
    Folder,
}

/// `folder` is where the files are, if their author would know them by that path.
pub fn assign(handin: Handin, course: &Course, folder: Option<&Path>) -> Author {
    let Handin { label, id, late, files, mut notes, unreadable, .. } = handin;
    let named = |path: &str| {
        let by_file = problem_named(file_name_of(path), &course.all_names).filter(|_| course.languages.is_source(path));
        let by_folder = || path.rsplit('/').skip(1).find_map(|folder| problem_named(folder, &course.all_names));
        by_file.map(|problem| (problem, By::File)).or_else(|| by_folder().map(|problem| (problem, By::Folder)))
    };
    let matcher = Matcher {
        files: &files,
        languages: &course.languages,
        named_for: files.keys().filter_map(|path| Some((path.as_str(), named(path)?))).collect(),
    };
    let mut accounted_for: BTreeSet<&PathBuf> = BTreeSet::new();
    let mut work = BTreeMap::new();
    for problem in course.problems.iter().map(|problem| problem.name.as_str()) {
        let (all, owns_all) = matcher.candidates(problem, course.problems.len() == 1);
        accounted_for.extend(all.iter().map(|path| &files[*path]));
        let current = matcher.latest(&all);
        let found = match current[..] {
            [] if unreadable.is_empty() => Work::Missing,
            [] => Work::Unclear(unreadable.join("; ")),
            [entry] => {
                let older: Vec<&str> = all.iter().copied().filter(|path| *path != entry).collect();
                notes.extend(
                    (!older.is_empty())
                        .then(|| format!("{entry} is graded for {problem}, not {}", text::some_of(&older, 5))),
                );
                let mut source = matcher.source(entry, problem, owns_all);
                accounted_for.extend(files.values().filter(|path| source.files.values().any(|used| used == *path)));
                source.shown_as = folder
                    .map(|folder| folder.join(entry))
                    .filter(|path| path.exists())
                    .map_or(entry.into(), |path| path.display().to_string());
                Work::Handed(source)
            }
            _ => Work::Unclear(format!(
                "it is ambiguous which file to grade: {}; remove all but one",
                text::some_of(&current, 5)
            )),
        };
        work.insert(problem.to_string(), found);
    }
    // Work on a problem that is not being graded is no stray. With nothing missing, only code is worth a mention.
    let is_complete = work.values().all(|work| matches!(work, Work::Handed(_)));
    let is_stray = |name: &str| {
        matcher.named_for.get(name).is_none_or(|(problem, _)| work.contains_key(*problem))
            && (!is_complete || course.languages.is_source(name))
    };
    let unmatched: Vec<&String> = files
        .iter()
        .filter(|(name, path)| !accounted_for.contains(path) && is_stray(name))
        .map(|(name, _)| name)
        .collect();
    notes.extend(
        (!unmatched.is_empty()).then(|| format!("not matched to a problem: {}", text::some_of(&unmatched, 12))),
    );
    if !work.values().any(|work| matches!(work, Work::Unclear(reason) if *reason == unreadable.join("; "))) {
        notes.extend(unreadable);
    }
    Author { label, id, work, late, notes }
}

impl<'a> Matcher<'a> {
    fn sources(&self, belongs: impl Fn(Option<(&str, By)>) -> bool) -> Vec<&'a str> {
        self.files
            .keys()
            .map(String::as_str)
            .filter(|path| self.languages.is_source(path) && belongs(self.named_for.get(path).copied()))
            .collect()
    }

    /// The files where a solution to the problem may start, and whether every file around them is meant for it too.
    fn candidates(&self, problem: &str, is_only_problem: bool) -> (Vec<&'a str>, bool) {
        let by_file = self.sources(|named| named == Some((problem, By::File)));
        let by_folder = self.sources(|named| named == Some((problem, By::Folder)));
        let unnamed = if is_only_problem { self.sources(|named| named.is_none()) } else { Vec::new() };
        let others = if by_folder.is_empty() && self.named_for.values().all(|(name, _)| *name == problem)
            || by_file.is_empty() && by_folder.is_empty()
        {
            unnamed
        } else {
            by_folder
        };
        let owns_all = !others.is_empty();
        // In knight/, the program may well start in main.cpp and keep its functions in knight.cpp.
        let lacks_main = |path: &&str| {
            self.languages.of_file(path).is_some_and(|language| {
                !language.main_pattern.is_empty() && !language.has_main(&text_of(&self.files[*path]))
            })
        };
        let is_imported_by_main = |path: &&str| {
            let imports = |other: &&str| {
                crate::program::stem_of(other).eq_ignore_ascii_case("main")
                    && crate::program::mentions(&text_of(&self.files[*other]), crate::program::stem_of(path))
            };
            self.languages.of_file(path).is_some_and(|language| language.main_pattern.is_empty())
                && others.iter().any(imports)
        };
        if by_file.is_empty() || (owns_all && by_file.iter().all(|path| lacks_main(path) || is_imported_by_main(path)))
        {
            let starts = self.starts_among(&[by_file.clone(), others].concat());
            if by_file.is_empty() || !starts.iter().all(lacks_main) {
                return (starts, owns_all);
            }
        }
        (self.usable(by_file), owns_all)
    }

    /// A script in some other language, such as run.sh, is no rival to a real solution.
    fn usable(&self, mut paths: Vec<&'a str>) -> Vec<&'a str> {
        if paths.iter().any(|path| self.languages.of_file(path).is_some()) {
            paths.retain(|path| self.languages.of_file(path).is_some());
        }
        paths
    }

    fn starts_among(&self, paths: &[&'a str]) -> Vec<&'a str> {
        let paths = self.usable(paths.to_vec());
        let mut starts: Vec<&str> =
            paths.iter().copied().filter(|path| self.languages.of_file(path).is_none()).collect();
        for language in self.languages.all() {
            let own = paths
                .iter()
                .filter(|path| self.languages.of_file(path).is_some_and(|found| found.name == language.name));
            // Under their first names, so that `main (2).c` is as much a start as main.c.
            let texts: Vec<(&str, String, Vec<u8>)> = own
                .map(|path| {
                    (*path, format!("{path}/{}", without_suffix(file_name_of(path)).0), text_of(&self.files[*path]))
                })
                .collect();
            let chosen = language.entry_candidates(
                &texts.iter().map(|(_, name, text)| (name.as_str(), text.as_slice())).collect::<Vec<_>>(),
            );
            starts.extend(texts.iter().filter(|(_, name, _)| chosen.contains(&name.as_str())).map(|(path, ..)| *path));
        }
        starts
    }

    /// Drops earlier attempts, earlier copies and duplicates.
    fn latest(&self, paths: &[&'a str]) -> Vec<&'a str> {
        let versions: Vec<_> = paths.iter().map(|path| (*path, version_of(path))).collect();
        let is_superseded = |(name, version): &(String, (String, Vec<u64>))| {
            versions.iter().any(|(_, (other, newer))| newer.0 > version.0 || (other == name && newer > version))
        };
        let mut seen = BTreeSet::new();
        let is_new = |path: &&str| seen.insert(blake3::hash(&text_of(&self.files[*path])).to_hex());
        versions.iter().filter(|(_, version)| !is_superseded(version)).map(|(path, _)| *path).filter(is_new).collect()
    }

    fn source(&self, entry: &str, problem: &str, owns_all: bool) -> Source {
        let mut files = BTreeMap::from([(entry.to_string(), self.files[entry].clone())]);
        if let Some(language) = self.languages.of_file(entry) {
            let in_own_folder = |path: &str| self.named_for.get(path).is_some_and(|(name, _)| *name == problem);
            let is_available = |path: &str| {
                self.named_for.get(path).is_none_or(|(name, by)| *name == problem || *by == By::File)
                    && version_of(path).1.0 == version_of(entry).1.0
            };
            let pool = |keep: &dyn Fn(&str) -> bool| {
                self.files
                    .iter()
                    .filter(|(path, _)| keep(path))
                    .map(|(path, file)| (path.clone(), file.clone()))
                    .collect()
            };
            files = gather(entry, &pool(&is_available), language, self.languages, false);
            if owns_all {
                let has_own_folder = self.named_for.values().any(|named| *named == (problem, By::Folder));
                let is_own = |path: &str| {
                    is_available(path)
                        && (in_own_folder(path) || (!has_own_folder && !self.named_for.contains_key(path)))
                };
                files.extend(gather(entry, &pool(&is_own), language, self.languages, true));
            }
        }
        // Names start where the program's files part ways.
        let shared = entry
            .match_indices('/')
            .map(|(index, _)| &entry[..=index])
            .rfind(|folder| files.keys().all(|name| name.starts_with(folder)))
            .map_or(0, str::len);
        Source {
            files: files.into_iter().map(|(name, path)| (name[shared..].into(), path)).collect(),
            entry: Some(entry[shared..].into()),
            ..Source::default()
        }
    }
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
