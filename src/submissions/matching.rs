//! Says which of an author's files solves which problem. In doubt, it leaves that to a person.

use super::handin::Handin;
use super::problem_names::{problem_named, problem_within};
use crate::course::Course;
use crate::files::copies::{is_aside, version_of, without_suffix};
use crate::languages::Languages;
use crate::languages::{gather, text_of};
use crate::model::names::file_name_of;
use crate::model::{Author, Source, Work, text};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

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
    let Handin {
        label,
        id,
        late,
        files,
        mut notes,
        unreadable,
        ..
    } = handin;
    // Notepad adds the .txt.
    let as_meant = |name: &String| {
        name.strip_suffix(".txt")
            .filter(|bare| course.languages.of_file(bare).is_some() && !files.contains_key(*bare))
            .unwrap_or(name)
            .to_string()
    };
    let files: BTreeMap<String, PathBuf> = files
        .iter()
        .map(|(name, path)| (as_meant(name), path.clone()))
        .collect();
    let named = |path: &str| {
        let by_file = problem_named(file_name_of(path), &course.all_names)
            .filter(|_| course.languages.is_source(path));
        let by_folder = || {
            path.rsplit('/')
                .skip(1)
                .find_map(|folder| problem_named(folder, &course.all_names))
        };
        by_file
            .map(|problem| (problem, By::File))
            .or_else(|| by_folder().map(|problem| (problem, By::Folder)))
    };
    let matcher = Matcher {
        files: &files,
        languages: &course.languages,
        named_for: files
            .keys()
            .filter_map(|path| Some((path.as_str(), named(path)?)))
            .collect(),
    };
    let mut accounted_for: BTreeSet<&PathBuf> = BTreeSet::new();
    let (mut work, mut top_folders) = (BTreeMap::new(), BTreeSet::new());
    for problem in course.problems.iter().map(|problem| problem.name.as_str()) {
        let (mut all, owns_all) = matcher.candidates(problem, course.problems.len() == 1);
        if all.is_empty() {
            all = matcher.sources(|named| named.is_none());
            all.retain(|path| {
                problem_within(path, &course.all_names) == Some(problem) && !is_aside(path)
            });
        }
        accounted_for.extend(all.iter().map(|path| &files[*path]));
        let current = matcher.latest(&all);
        let found = match current[..] {
            [] if unreadable.is_empty() => Work::Missing,
            [] => Work::Unclear(unreadable.join("; ")),
            [entry] => {
                let older: Vec<&str> = all.iter().copied().filter(|path| *path != entry).collect();
                notes.extend((!older.is_empty()).then(|| {
                    format!(
                        "{entry} is graded for {problem}, not {}",
                        text::some_of(&older, 5)
                    )
                }));
                top_folders.extend(
                    entry
                        .split_once('/')
                        .map(|(top, _)| top)
                        .filter(|top| may_be_a_person(top, course)),
                );
                let mut source = matcher.source(entry, problem, owns_all);
                accounted_for.extend(
                    files
                        .values()
                        .filter(|path| source.files.values().any(|used| used == *path)),
                );
                source.shown_as = folder
                    .map(|folder| folder.join(entry))
                    .filter(|path| path.exists())
                    .map_or(entry.into(), |path| path.display().to_string());
                Work::Handed(source)
            }
            _ => Work::Unclear(format!(
                "it is ambiguous which file to grade: {}; a person must choose",
                text::some_of(&current, 5)
            )),
        };
        work.insert(problem.to_string(), found);
    }
    if top_folders.len() > 1 && id.is_none() {
        let folders = text::some_of(&Vec::from_iter(top_folders), 5);
        notes.push(format!(
            "the work comes from several folders ({folders}); if those are people, give their parent to --class"
        ));
    }
    // Work on a problem that is not being graded is no stray. With nothing missing, only code is worth a mention.
    let is_complete = work.values().all(|work| matches!(work, Work::Handed(_)));
    let is_stray = |name: &str| {
        let is_code = course.languages.is_source(name);
        match matcher
            .named_for
            .get(name)
            .map(|(problem, _)| work.get(*problem))
        {
            Some(None) => false,
            Some(Some(Work::Handed(_))) => is_code,
            _ => is_code || !is_complete,
        }
    };
    let unmatched: Vec<&String> = files
        .iter()
        .filter(|(name, path)| !accounted_for.contains(path) && is_stray(name))
        .map(|(name, _)| name)
        .collect();
    notes.extend((!unmatched.is_empty()).then(|| {
        format!(
            "not matched to a problem: {}",
            text::some_of(&unmatched, 12)
        )
    }));
    if !work
        .values()
        .any(|work| matches!(work, Work::Unclear(reason) if *reason == unreadable.join("; ")))
    {
        notes.extend(unreadable);
    }
    Author {
        label,
        id,
        work,
        late,
        notes,
    }
}

fn may_be_a_person(folder: &str, course: &Course) -> bool {
    folder != "src"
        && problem_named(folder, &course.all_names)
            .or(problem_within(folder, &course.all_names))
            .is_none()
}

impl<'a> Matcher<'a> {
    fn sources(&self, belongs: impl Fn(Option<(&str, By)>) -> bool) -> Vec<&'a str> {
        self.files
            .keys()
            .map(String::as_str)
            .filter(|path| {
                self.languages.is_source(path) && belongs(self.named_for.get(path).copied())
            })
            .collect()
    }

    /// The files where a solution to the problem may start, and whether every file around them is meant for it too.
    fn candidates(&self, problem: &str, is_only_problem: bool) -> (Vec<&'a str>, bool) {
        let by_file = self.sources(|named| named == Some((problem, By::File)));
        let by_folder = self.sources(|named| named == Some((problem, By::Folder)));
        let unnamed = if is_only_problem {
            self.sources(|named| named.is_none())
        } else {
            Vec::new()
        };
        let others = if by_folder.is_empty()
            && self.named_for.values().all(|(name, _)| *name == problem)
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
                !language.main_pattern.is_empty()
                    && !language.has_main(&text_of(&self.files[*path]))
            })
        };
        let is_imported_by_main = |path: &&str| {
            let imports = |other: &&str| {
                crate::model::names::stem_of(other).eq_ignore_ascii_case("main")
                    && crate::languages::mentions(
                        &text_of(&self.files[*other]),
                        crate::model::names::stem_of(path),
                    )
            };
            self.languages
                .of_file(path)
                .is_some_and(|language| language.main_pattern.is_empty())
                && others.iter().any(imports)
        };
        if by_file.is_empty()
            || (owns_all
                && by_file
                    .iter()
                    .all(|path| lacks_main(path) || is_imported_by_main(path)))
        {
            let starts = self.starts_among(&[by_file.clone(), others].concat());
            if by_file.is_empty() || !starts.iter().all(lacks_main) {
                return (starts, owns_all);
            }
        }
        (self.usable(by_file), owns_all)
    }

    /// A script in some other language, such as run.sh, is no rival to a real solution; nor is a test.
    fn usable(&self, mut paths: Vec<&'a str>) -> Vec<&'a str> {
        if paths
            .iter()
            .any(|path| self.languages.of_file(path).is_some())
        {
            paths.retain(|path| self.languages.of_file(path).is_some());
        }
        if !paths.iter().all(|path| is_aside(path)) {
            paths.retain(|path| !is_aside(path));
        }
        paths
    }

    fn starts_among(&self, paths: &[&'a str]) -> Vec<&'a str> {
        let paths = self.usable(paths.to_vec());
        let mut starts: Vec<&str> = paths
            .iter()
            .copied()
            .filter(|path| self.languages.of_file(path).is_none())
            .collect();
        for language in self.languages.all() {
            let own = paths.iter().filter(|path| {
                self.languages
                    .of_file(path)
                    .is_some_and(|found| found.name == language.name)
            });
            // Under their first names, so that `main (2).c` is as much a start as main.c.
            let texts: Vec<(&str, String, Vec<u8>)> = own
                .map(|path| {
                    (
                        *path,
                        format!("{path}/{}", without_suffix(file_name_of(path)).0),
                        text_of(&self.files[*path]),
                    )
                })
                .collect();
            let chosen = language.entry_candidates(
                &texts
                    .iter()
                    .map(|(_, name, text)| (name.as_str(), text.as_slice()))
                    .collect::<Vec<_>>(),
            );
            starts.extend(
                texts
                    .iter()
                    .filter(|(_, name, _)| chosen.contains(&name.as_str()))
                    .map(|(path, ..)| *path),
            );
        }
        starts
    }

    /// Drops earlier attempts, earlier copies and duplicates.
    fn latest(&self, paths: &[&'a str]) -> Vec<&'a str> {
        let versions: Vec<_> = paths.iter().map(|path| (*path, version_of(path))).collect();
        let is_superseded = |(name, version): &(String, (String, Vec<u64>))| {
            versions.iter().any(|(_, (other, newer))| {
                newer.0 > version.0 || (other == name && newer > version)
            })
        };
        let mut seen = BTreeSet::new();
        let is_new = |path: &&str| seen.insert(blake3::hash(&text_of(&self.files[*path])).to_hex());
        versions
            .iter()
            .filter(|(_, version)| !is_superseded(version))
            .map(|(path, _)| *path)
            .filter(is_new)
            .collect()
    }

    fn source(&self, entry: &str, problem: &str, owns_all: bool) -> Source {
        let mut files = BTreeMap::from([(entry.to_string(), self.files[entry].clone())]);
        if let Some(language) = self.languages.of_file(entry) {
            let in_own_folder = |path: &str| {
                self.named_for
                    .get(path)
                    .is_some_and(|(name, _)| *name == problem)
            };
            let is_available = |path: &str| {
                self.named_for
                    .get(path)
                    .is_none_or(|(name, by)| *name == problem || *by == By::File)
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
            let has_own_folder = self
                .named_for
                .values()
                .any(|named| *named == (problem, By::Folder));
            // A file named for its problem is built alike whether or not other problems are graded.
            if owns_all && (has_own_folder || !in_own_folder(entry)) {
                let is_own = |path: &str| {
                    is_available(path)
                        && (in_own_folder(path)
                            || (!has_own_folder && !self.named_for.contains_key(path)))
                };
                files.extend(gather(
                    entry,
                    &pool(&is_own),
                    language,
                    self.languages,
                    true,
                ));
            }
        }
        // Names start where the program's files part ways.
        let shared = entry
            .match_indices('/')
            .map(|(index, _)| &entry[..=index])
            .rfind(|folder| files.keys().all(|name| name.starts_with(folder)))
            .map_or(0, str::len);
        Source {
            files: files
                .into_iter()
                .map(|(name, path)| (name[shared..].into(), path))
                .collect(),
            entry: Some(entry[shared..].into()),
            ..Source::default()
        }
    }
}
