//! Says which of the files of one attempt a problem's solution starts in. It chooses only that one
//! file: all the others come along as they are.

use super::attempt_files::AttemptFiles;
use super::off_limits::have_same_bytes;
use super::problem_names::ProblemNames;
use crate::building::project_folder;
use crate::files::copies::{first_name, is_test_or_old, names_a_piece_of_work, version_of};
use crate::languages::{Language, Languages, is_called_main};
use crate::model::Problem;
use crate::model::names::{file_name_of, folder_of, is_notebook, stem_of};
use crate::source::{mentions, text_of};
use std::collections::HashMap;

/// The source files that bear one problem's name.
#[derive(Default)]
struct NamedFiles<'a> {
    /// The files with the problem's name, such as `sum.c`.
    by_file: Vec<&'a str>,
    /// The files in a folder with its name, such as `sum/main.c`.
    by_folder: Vec<&'a str>,
    /// The files that have it as one word of their name, such as `hw1_sum.c`.
    by_word: Vec<&'a str>,
}

pub struct Matcher<'a> {
    pub contents: &'a AttemptFiles,
    languages: &'a Languages,
    names: &'a ProblemNames<'a>,
    by_problem: HashMap<&'a str, NamedFiles<'a>>,
    /// The source files that are named for no problem, in their own name or a folder's.
    pub unnamed: Vec<&'a str>,
}

/// Where a solution may start.
#[derive(Default)]
pub struct Choice<'a> {
    /// The candidates for the entry. With more than one, a person must choose.
    pub entries: Vec<&'a str>,
    /// The other files that might have been meant, and differ from those.
    pub passed_over: Vec<&'a str>,
    /// Copies that make no difference.
    pub duplicates: Vec<&'a str>,
}

impl Choice<'_> {
    /// Passes over the entries that fail the test, unless all do.
    fn prefer(&mut self, test: impl Fn(&str) -> bool) {
        if self.entries.iter().any(|path| test(path)) {
            self.passed_over
                .extend(self.entries.extract_if(.., |path| !test(path)));
        }
    }
}

impl<'a> Matcher<'a> {
    pub fn new(
        contents: &'a AttemptFiles,
        languages: &'a Languages,
        names: &'a ProblemNames<'a>,
    ) -> Self {
        let mut by_problem: HashMap<&str, NamedFiles> = HashMap::new();
        let mut unnamed = Vec::new();
        for path in contents
            .files
            .keys()
            .map(String::as_str)
            .filter(|path| languages.is_source(path))
        {
            if let Some(problem) = names.named(file_name_of(path)) {
                by_problem.entry(problem).or_default().by_file.push(path);
            } else if let Some((problem, _)) = problem_folder(path, names) {
                by_problem.entry(problem).or_default().by_folder.push(path);
            } else {
                unnamed.push(path);
                if let Some(problem) = names.within(path).filter(|_| !is_test_or_old(path)) {
                    by_problem.entry(problem).or_default().by_word.push(path);
                }
            }
        }
        Self {
            contents,
            languages,
            names,
            by_problem,
            unnamed,
        }
    }

    /// Chooses the entry of a problem's solution. With `is_only_problem`, a file of any name may solve it.
    pub fn choose(&self, problem: &Problem, is_only_problem: bool) -> Choice<'a> {
        let nothing = NamedFiles::default();
        let named = self
            .by_problem
            .get(problem.name.as_str())
            .unwrap_or(&nothing);
        let mut candidates = self.candidates_among(problem, named, &named.by_file, is_only_problem);
        if let Some(tested) = self.called_by_tests(problem, named) {
            return self.latest(&tested);
        }
        if problem.rules.tests.is_some() {
            candidates.retain(|path| !is_for_pytest(path));
        }
        candidates.retain(|path| !problem.asks_for_tests_in(path));
        let mut set_aside = Vec::new();
        // A program of another name is preferred to `old/sum.py` and `tests/sum.py`.
        if !named.by_file.is_empty() && named.by_file.iter().all(|path| is_test_or_old(path)) {
            let mut others = self.candidates_among(problem, named, &[], is_only_problem);
            others.retain(|path| !is_test_or_old(path) && self.may_start(path));
            if !others.is_empty() {
                candidates = others;
                set_aside.clone_from(&named.by_file);
            }
        }
        let mut choice = self.latest(&candidates);
        choice.passed_over.extend(set_aside);
        self.break_tie(&mut choice, problem);
        if let [entry] = choice.entries[..] {
            // Two top folders with a program each may be two people's.
            let top = |path: &'a str| path.split_once('/').map(|(top, _)| top);
            let is_main_elsewhere = |path: &&'a str| {
                is_called_main(path)
                    && top(entry)
                        .zip(top(path))
                        .is_some_and(|(own, other)| own != other && !names_a_piece_of_work(other))
            };
            let has_the_name = |path: &&str| self.names.within(path) == Some(&problem.name);
            let alike = named
                .by_file
                .iter()
                .chain(&named.by_word)
                .copied()
                .chain(named.by_folder.iter().copied().filter(has_the_name))
                .chain(self.unnamed.iter().copied().filter(is_main_elsewhere));
            let rivals =
                alike.filter(|path| !candidates.contains(path) && self.is_rival(path, entry));
            choice.passed_over.extend(rivals);
        }
        choice
    }

    /// The files with the name that a problem's unit tests import, where nothing has to be started.
    fn called_by_tests(&self, problem: &Problem, named: &NamedFiles<'a>) -> Option<Vec<&'a str>> {
        let suite = problem
            .rules
            .tests
            .as_ref()
            .filter(|_| problem.cases.is_empty())?;
        let has_the_name = |path: &&str| {
            file_name_of(&first_name(path)).eq_ignore_ascii_case(file_name_of(&suite.subject))
        };
        let found = |paths: &[&'a str]| {
            let paths: Vec<&str> = paths.iter().copied().filter(has_the_name).collect();
            (!paths.is_empty()).then(|| self.usable(paths))
        };
        let own = [&named.by_file[..], &named.by_folder].concat();
        found(&own).or_else(|| found(&self.unnamed).filter(|_| own.is_empty()))
    }

    /// Decides between rivals where the problem's settings, or their kinds, can.
    fn break_tie(&self, choice: &mut Choice<'a>, problem: &Problem) {
        let is_allowed = |path: &str| match (&problem.rules.languages, self.languages.of_file(path))
        {
            (Some(allowed), Some(language)) => allowed.iter().any(|name| language.is_called(name)),
            (allowed, _) => allowed.is_none(),
        };
        choice.prefer(is_allowed);
        choice.prefer(|path| !is_notebook(path));
        // Within one project, its build file says where the program starts.
        if let Some(commands) = problem
            .rules
            .own_commands
            .as_ref()
            .filter(|commands| commands.build.is_some())
        {
            let project = |entry: &&'a str| {
                let own_folder = problem_folder(entry, self.names).map_or("", |(_, folder)| folder);
                project_folder(entry, own_folder, commands, |name| {
                    self.contents.files.contains_key(name)
                })
            };
            if choice
                .entries
                .iter()
                .all(|entry| project(entry) == project(&choice.entries[0]))
                && choice.entries.len() > 1
            {
                choice.duplicates.extend(choice.entries.drain(1..));
            }
        }
    }

    /// The candidates for a problem's entry. `by_file` holds the files named for the problem that are still
    /// considered.
    fn candidates_among(
        &self,
        problem: &Problem,
        named: &NamedFiles<'a>,
        by_file: &[&'a str],
        is_only_problem: bool,
    ) -> Vec<&'a str> {
        let nearby: &[&str] = if !named.by_folder.is_empty() {
            &named.by_folder[..]
        } else if is_only_problem && (by_file.is_empty() || self.by_problem.len() == 1) {
            &self.unnamed
        } else {
            &[]
        };
        let candidates = self.candidates(problem, by_file, nearby);
        if candidates.is_empty() {
            named.by_word.clone()
        } else {
            candidates
        }
    }

    /// The folder in which everything belongs to the program that starts in `entry`, if there is one.
    pub fn own_folder(&self, entry: &str, problem: &str, is_only_problem: bool) -> Option<String> {
        match problem_folder(entry, self.names) {
            Some((named_for, folder)) if named_for == problem => Some(folder.into()),
            // A file named for its problem is built alike whether or not other problems are graded.
            _ if is_only_problem && self.names.named(file_name_of(entry)).is_none() => {
                Some(String::new())
            }
            _ => None,
        }
    }

    /// Whether a file could be a program by itself.
    pub fn may_start(&self, path: &str) -> bool {
        let language = self.languages.of_file(path);
        language.is_none_or(|language| {
            language.main_pattern.is_empty() || language.has_main(&self.text(path))
        })
    }

    pub fn text(&self, path: &str) -> Vec<u8> {
        text_of(&self.contents.files[path].path)
    }

    fn candidates(
        &self,
        problem: &Problem,
        by_file: &[&'a str],
        nearby: &[&'a str],
    ) -> Vec<&'a str> {
        let all = self.usable([by_file, nearby].concat());
        if let Some(for_driver) = self.for_driver(problem, by_file, &all) {
            return for_driver;
        }
        if by_file.is_empty() {
            return self.starts_among(&all);
        }
        // In knight/, the program may well start in main.cpp and keep its functions in knight.cpp.
        if !nearby.is_empty()
            && by_file
                .iter()
                .all(|path| !self.may_start(path) || self.is_used_by_main(path, nearby))
        {
            let starts = self.starts_among(&all);
            if starts.iter().any(|path| self.may_start(path)) {
                return starts;
            }
        }
        self.usable(by_file.to_vec())
    }

    /// The candidates for the entry where a teacher's driver or tests call the program, or else `None`. The
    /// author's own `main` file is then taken for a test.
    fn for_driver(
        &self,
        problem: &Problem,
        by_file: &[&'a str],
        all: &[&'a str],
    ) -> Option<Vec<&'a str>> {
        let language = self.languages.of_file(all.first()?)?;
        let only_tests_call_it = problem.rules.tests.is_some() && problem.cases.is_empty();
        if !only_tests_call_it && !language.has_driver(&problem.rules, &problem.name) {
            return None;
        }
        if !by_file.is_empty() {
            return Some(self.usable(by_file.to_vec()));
        }
        let is_own_test = |path: &&str| match language.main_pattern.as_str() {
            "" => is_called_main(&first_name(path)),
            _ => self.may_start(path),
        };
        let mut functions: Vec<&str> = all
            .iter()
            .copied()
            .filter(|path| !is_own_test(path))
            .collect();
        if language.links_sources() {
            // They are all compiled together, so any one of them can stand for the rest.
            let first = version_of(functions.first()?).original;
            functions.retain(|path| version_of(path).original == first);
        }
        Some(self.starts_among(&functions)).filter(|starts| !starts.is_empty())
    }

    fn is_used_by_main(&self, path: &str, nearby: &[&str]) -> bool {
        let starts_at_the_top = self
            .languages
            .of_file(path)
            .is_some_and(|language| language.main_pattern.is_empty());
        let module = first_name(path);
        let uses_it = |other: &&str| {
            is_called_main(&first_name(other)) && mentions(&self.text(other), stem_of(&module))
        };
        starts_at_the_top && nearby.iter().any(uses_it)
    }

    /// Whether a file that bears the problem's name may be another version of the entry.
    fn is_rival(&self, path: &str, entry: &str) -> bool {
        let names_the_other =
            |user: &str, used: &str| mentions(&self.text(user), stem_of(&first_name(used)));
        let is_a_part = names_the_other(entry, path)
            && stem_of(&first_name(path)) != stem_of(&first_name(entry));
        !is_test_or_old(path) && self.may_start(path) && !is_a_part && !self.are_alike(path, entry)
    }

    fn are_alike(&self, a: &str, b: &str) -> bool {
        have_same_bytes(&self.contents.files[a].path, &self.contents.files[b].path)
    }

    /// Drops tests, old versions and files in no known language, such as run.sh, unless nothing else is
    /// left.
    fn usable(&self, mut paths: Vec<&'a str>) -> Vec<&'a str> {
        if paths
            .iter()
            .any(|path| self.languages.of_file(path).is_some())
        {
            paths.retain(|path| self.languages.of_file(path).is_some());
        }
        if !paths.iter().all(|path| is_test_or_old(path)) {
            paths.retain(|path| !is_test_or_old(path));
        }
        paths
    }

    fn starts_among(&self, paths: &[&'a str]) -> Vec<&'a str> {
        let mut starts: Vec<&str> = paths
            .iter()
            .copied()
            .filter(|path| self.languages.of_file(path).is_none())
            .collect();
        for language in self.languages.all() {
            starts.extend(self.starts_in(language, paths));
        }
        starts
    }

    fn starts_in(&self, language: &Language, paths: &[&'a str]) -> Vec<&'a str> {
        let is_own = |path: &&str| {
            self.languages
                .of_file(path)
                .is_some_and(|found| found.name == language.name)
        };
        let own: Vec<&str> = paths.iter().copied().filter(is_own).collect();
        // They go by their first names, so that `main (2).c` is as much a start as main.c.
        let first_names: Vec<String> = own.iter().map(|path| first_name(path)).collect();
        let texts: Vec<Vec<u8>> = own.iter().map(|path| self.text(path)).collect();
        let sources: Vec<(&str, &[u8])> = first_names
            .iter()
            .map(String::as_str)
            .zip(texts.iter().map(Vec::as_slice))
            .collect();
        let chosen = language.entry_candidates(&sources);
        own.into_iter()
            .filter(|path| chosen.contains(&first_name(path).as_str()))
            .collect()
    }

    /// Sets aside the earlier copies of each file, and those that are the same as another.
    fn latest(&self, paths: &[&'a str]) -> Choice<'a> {
        let age = |path: &str| (version_of(path).copy, self.contents.files[path].sequence);
        let mut newest: HashMap<String, (Vec<u64>, u64)> = HashMap::new();
        for path in paths {
            let known = newest.entry(version_of(path).original).or_default();
            *known = age(path).max(known.clone());
        }
        let (current, earlier): (Vec<&str>, Vec<&str>) = paths
            .iter()
            .partition(|path| newest[&version_of(path).original] == age(path));

        let mut choice = Choice::default();
        let mut texts_seen = std::collections::HashSet::new();
        for (path, is_current) in current
            .into_iter()
            .map(|path| (path, true))
            .chain(earlier.into_iter().map(|path| (path, false)))
        {
            if !texts_seen.insert(blake3::hash(&self.text(path))) {
                choice.duplicates.push(path);
            } else if is_current {
                choice.entries.push(path);
            } else {
                choice.passed_over.push(path);
            }
        }
        choice
    }
}

/// The innermost folder of the path that is named for a problem: that problem, and the path up to it.
pub fn problem_folder<'a, 'p>(
    path: &'p str,
    names: &ProblemNames<'a>,
) -> Option<(&'a str, &'p str)> {
    let mut folder = folder_of(path);
    while let Some(bare) = folder.strip_suffix('/') {
        if let Some(problem) = names.named(file_name_of(bare)) {
            return Some((problem, folder));
        }
        folder = folder_of(bare);
    }
    None
}

/// Whether the file only sets up a student's own tests, and so is never the work itself.
fn is_for_pytest(path: &str) -> bool {
    ["conftest.py", "pytest.py", "unittest.py", "__init__.py"].contains(&file_name_of(path))
}
