//! Parts a problem's visible unit tests from its hidden ones.

use crate::course::PYTEST_FILES;
use crate::frameworks::{imported_packages, resources_named_in};
use crate::languages::Languages;
use crate::model::names::{file_name_of, without_values};
use crate::model::{Case, Framework, ListedTest, Problem, Result, TestList, TestSuite, bail};
use crate::programs::files_needed_by;
use std::collections::HashSet;

pub struct VisibleTests<'s> {
    /// The files that hold them.
    pub starts: Vec<&'s str>,
    /// Those, and the teacher's files that they import.
    pub files: Vec<&'s str>,
    pub list: TestList,
}

/// Each unit test with its case.
pub fn tests_of(problem: &Problem) -> impl Iterator<Item = (&Case, &ListedTest)> {
    let cases = problem.cases[problem.unit_tests()].iter();
    cases.zip(&problem.listed_tests)
}

impl<'s> VisibleTests<'s> {
    /// It fails where they cannot run without the source of a hidden test.
    pub fn of(problem: &Problem, suite: &'s TestSuite, languages: &Languages) -> Result<Self> {
        let (hidden, visible): (Vec<_>, Vec<_>) =
            tests_of(problem).partition(|(case, _)| case.hidden);
        let is_placed = |test: &ListedTest| suite.tests.iter().any(|(file, _)| *file == test.file);
        let may_hold_one = |file: &&str| {
            visible
                .iter()
                .any(|(_, test)| test.file == *file || !is_placed(test))
        };
        let test_files = suite.tests.iter().map(|(file, _)| file.as_str());
        let starts: Vec<&str> = test_files.filter(may_hold_one).collect();
        let files = with_helpers(&starts, suite, languages);
        let visible_functions: HashSet<&str> =
            visible.iter().map(|(_, test)| function_of(test)).collect();
        for (case, test) in hidden.iter().filter(|_| !files.is_empty()) {
            if !is_placed(test) {
                bail!(
                    Course,
                    "nothing was written, as the framework does not say which file holds the hidden test {}; \
                     export with a --config whose `tests` are the visible ones alone",
                    case.name
                );
            }
            // A class may inherit the test from a helper.
            let has_a_visible_twin = visible_functions.contains(function_of(test));
            let holds_it = |file: &&&str| {
                **file == test.file
                    || (!has_a_visible_twin && defines(&suite.files[**file], function_of(test)))
            };
            if let Some(file) = files.iter().find(holds_it) {
                bail!(
                    Course,
                    "nothing was written, as {file} holds the hidden test {} and visible tests need that file; \
                     move the hidden tests to a file of their own",
                    case.name
                );
            }
        }
        // Each keeps the name that it has in the whole course.
        let listed = |(case, test): &(&Case, &ListedTest)| ListedTest {
            name: case.name.clone(),
            file: String::new(),
            ..(*test).clone()
        };
        let list = TestList {
            subject: suite.subject.clone(),
            package: suite.package.clone(),
            framework: Some(suite.framework()).filter(|&used| used != Framework::Command),
            tests: visible.iter().map(listed).collect(),
        };
        Ok(Self {
            starts,
            files,
            list,
        })
    }
}

/// `test_sum` for `TestAdd/test_sum[1-2]`.
fn function_of(test: &ListedTest) -> &str {
    file_name_of(without_values(&test.name))
}

fn defines(code: &[u8], function: &str) -> bool {
    let has = |keyword: &&str| {
        memchr::memmem::find(code, format!("{keyword} {function}(").as_bytes()).is_some()
    };
    ["def", "void"].iter().any(has)
}

fn with_helpers<'s>(
    starts: &[&'s str],
    suite: &'s TestSuite,
    languages: &Languages,
) -> Vec<&'s str> {
    let mut needed = starts.to_vec();
    let settings = suite
        .files
        .keys()
        .map(String::as_str)
        .filter(|name| PYTEST_FILES.contains(name));
    needed.extend(settings.filter(|_| !starts.is_empty()));
    let mut next = 0;
    while let Some(&user) = needed.get(next) {
        let language = languages
            .of_file(user)
            .or(languages.of_file(&suite.subject));
        let mut used = language.map_or(Vec::new(), |language| {
            files_needed_by(user, &suite.files, language)
        });
        // A package goes whole.
        let packages = imported_packages(suite, &suite.files[user]);
        let is_in_a_package = |name: &&str| {
            name.split_once('/')
                .is_some_and(|(top, _)| packages.iter().any(|package| package == top))
        };
        used.extend(
            suite
                .files
                .keys()
                .map(String::as_str)
                .filter(is_in_a_package),
        );
        let resources = resources_named_in(suite, &suite.files[user]);
        used.extend(resources.iter().map(String::as_str));
        for name in suite.files.keys().map(String::as_str) {
            if used.contains(&name) && !needed.contains(&name) {
                needed.push(name);
            }
        }
        next += 1;
    }
    needed
}
