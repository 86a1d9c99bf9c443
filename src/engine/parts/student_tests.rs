//! The part that runs a student's own tests on the solver, and then on each planted bug.

use super::added::{nothing_to_check, score_by};
use super::part::{Measured, Part, passes_every_case};
use crate::building::{Built, Recipe, Shortcuts};
use crate::engine::bug_hunt::{Hunt, hunt};
use crate::engine::plan::{Role, Subject};
use crate::engine::prepared::{PreparedProblem, Unjudged};
use crate::files::copies::{first_name, is_old_version, version_of};
use crate::frameworks::{framework_of, imports_junit_4, subject_of};
use crate::model::names::{file_name_of, folder_of, without_values};
use crate::model::{
    Author, Bug, Cause, ConcernKind, Finding, Framework, Note, PartMethod, PartScore, PartSpec,
    Place, Points, Problem, Result, Solver, Source, TestSuite, bail, error, text,
};
use crate::programs::{files_needed_by, gather};
use crate::source::{mentions, text_of};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

struct StudentTests {
    spec: Arc<PartSpec>,
    file: String,
    bugs: Vec<Bug>,
}

pub fn parts_of(problem: &Problem) -> Vec<Box<dyn Part>> {
    let mut parts: Vec<Box<dyn Part>> = Vec::new();
    for spec in &problem.parts {
        if let PartMethod::StudentTests { file, bugs } = spec.method.clone() {
            parts.push(Box::new(StudentTests {
                spec: spec.clone(),
                file,
                bugs,
            }));
        }
    }
    parts
}

impl Part for StudentTests {
    fn is_added(&self) -> bool {
        true
    }

    /// Checks the solver and the planted bugs. A bug that does not compile would be caught by any test, and
    /// one that changes nothing by none.
    fn check_course(&self, prepared: &PreparedProblem, all: &[Box<dyn Part>]) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        let solver = solver_of(prepared)?;
        for source in self.bugs.iter().map(|bug| &bug.source).chain([solver]) {
            let mut recipe = recipe_of(source, prepared)?;
            recipe.is_tested = true;
            if let Some(suite) = &prepared.rules.tests {
                recipe = recipe.for_tests(suite);
            }
            if let Built::Rejected(rejection) =
                prepared
                    .executor
                    .build(&recipe, &prepared.rules.limits, Shortcuts::default())?
            {
                bail!(
                    Course,
                    "{} does not compile:\n{}",
                    source.shown_as,
                    rejection.message
                );
            }
        }
        for bug in self
            .bugs
            .iter()
            .filter(|_| !prepared.problem.cases.is_empty())
        {
            if passes_every_case(prepared, Role::Reference, &bug.source, all).unwrap_or(false) {
                let text = format!(
                    "your own cases and tests do not catch the bug {}, so perhaps no test can",
                    bug.title
                );
                let note = Note::to_act_on(text, "add a test that catches it, or remove it");
                notes.push(Note {
                    kind: Some(ConcernKind::UncaughtBug),
                    ..note.on(&prepared.problem.name)
                });
            }
        }
        Ok(notes)
    }

    fn score(&self, measured: &Measured) -> Result<PartScore> {
        let Role::Student(author) = measured.task.role else {
            bail!(Course, "only a student has tests of their own");
        };
        score_by(&self.spec, self.findings(author, measured))
    }
}

fn solver_of<'p>(prepared: &'p PreparedProblem) -> Result<&'p Source> {
    match &prepared.problem.solver {
        Some(Solver::Source(source)) => Ok(source),
        _ => bail!(Course, "`student_tests` needs a `solver`"),
    }
}

fn recipe_of(source: &Source, prepared: &PreparedProblem) -> Result<Recipe> {
    prepared
        .recipe(source, Role::Reference)
        .map_err(|unjudged| match unjudged {
            Unjudged::Fault(error) | Unjudged::Skipped(error) => error,
            Unjudged::Rejected(rejection) => error!(
                Course,
                "{} cannot be built: {}", source.shown_as, rejection.message
            ),
            Unjudged::Missing => error!(Course, "{} is missing", source.shown_as),
        })
}

impl StudentTests {
    fn findings(&self, author: &Author, measured: &Measured) -> Result<Vec<Finding>> {
        let prepared = measured.prepared;
        let Some(name) = self.file_of(author, measured.task.subject)? else {
            return Ok(nothing_to_check(
                &self.spec,
                format!("{} was not handed in", self.file),
            ));
        };
        let solver = recipe_of(solver_of(prepared)?, prepared)?;
        let Some(suite) = self.suite_of(name, author, &solver, prepared)? else {
            return Ok(nothing_to_check(
                &self.spec,
                format!("{name} holds no tests of {}", file_name_of(&solver.entry)),
            ));
        };
        let bugs: Vec<Recipe> = self
            .bugs
            .iter()
            .map(|bug| recipe_of(&bug.source, prepared))
            .collect::<Result<_>>()?;
        let (dropped, caught) = match hunt(prepared, suite, &solver, &bugs)? {
            Hunt::CannotRun(reason) => {
                return Ok(nothing_to_check(
                    &self.spec,
                    format!("{name} does not run with a right solution: {reason}"),
                ));
            }
            Hunt::Ran { dropped, caught } => (dropped, caught),
        };
        let source = String::from_utf8_lossy(&text_of(&author.files[name])).into_owned();
        let mut findings: Vec<Finding> = dropped
            .iter()
            .map(|test| dropped_test(test, name, &source))
            .collect();
        findings.dedup_by(|a, b| a.text == b.text);
        let share = self.spec.points.share(self.bugs.len());
        for (bug, _) in self
            .bugs
            .iter()
            .zip(caught)
            .filter(|(_, is_caught)| !is_caught)
        {
            let text = format!("your tests miss the bug {}", bug.title);
            findings.push(Finding::costing(
                &share,
                Cause::MissedBug {
                    title: bug.title.clone(),
                },
                text,
                None,
            ));
        }
        Ok(findings)
    }

    /// The latest copy of the author's file of tests.
    fn file_of<'a>(&self, author: &'a Author, subject: Subject) -> Result<Option<&'a String>> {
        let is_it = |name: &&String| {
            file_name_of(&first_name(name)).eq_ignore_ascii_case(&self.file)
                && !is_old_version(name)
        };
        let mut found: Vec<&String> = author.files.keys().filter(is_it).collect();
        found.sort_by_cached_key(|name| version_of(name).copy);
        let (Some(first), Some(last)) = (found.first(), found.last()) else {
            return match subject {
                Subject::Unclear(reason) => bail!(Submission, "{reason}"),
                _ => Ok(None),
            };
        };
        if found.iter().any(|name| {
            folder_of(name) != folder_of(first)
                && text_of(&author.files[*name]) != text_of(&author.files[*last])
        }) {
            bail!(
                Submission,
                "it is ambiguous which tests to grade: {}",
                text::some_of(&found, 5)
            );
        }
        Ok(Some(last))
    }

    /// The author's tests with their own helpers, and the course's. Nothing of theirs replaces the solver's.
    fn suite_of(
        &self,
        name: &str,
        author: &Author,
        solver: &Recipe,
        prepared: &PreparedProblem,
    ) -> Result<Option<TestSuite>> {
        let path = &author.files[name];
        let text = text_of(path);
        let Some(framework) =
            framework_of(&self.file, &text).filter(|&framework| framework != Framework::Doctest)
        else {
            return Ok(None);
        };
        let teachers = prepared.rules.tests.as_ref();
        let mut suite = TestSuite {
            tests: vec![(self.file.clone(), framework)],
            package: solver.language.quirks().package_of(&text),
            classpath: teachers
                .map(|suite| suite.classpath.clone())
                .unwrap_or_default(),
            also_needs_junit_4: framework == Framework::Junit5 && imports_junit_4(&text),
            ..TestSuite::default()
        };
        suite.files.insert(self.file.clone(), text);
        let solvers_code = Vec::from_iter(solver.files.values().map(Vec::as_slice)).join(&b'\n');
        let imported =
            subject_of(&suite, &solver.entry, &solvers_code, &prepared.problem.name).ok();
        // The author may import the course's module from a folder of their own, as in `src.stats`.
        let subject = match (imported, teachers.map(|suite| &suite.subject)) {
            (Some(own), Some(usual)) if file_name_of(&own) == file_name_of(usual) => own,
            (_, Some(usual)) => usual.clone(),
            (Some(own), None) => own,
            (None, None) => return Ok(None),
        };
        let is_the_solvers = |other: &str| {
            other == file_name_of(&subject)
                || solver.files.keys().any(|own| file_name_of(own) == other)
        };
        let in_its_folder = author
            .files
            .iter()
            .filter(|(other, _)| folder_of(other) == folder_of(name));
        let mut beside: BTreeMap<String, PathBuf> = in_its_folder
            .map(|(other, path)| (file_name_of(other).into(), path.clone()))
            .collect();
        beside.retain(|other, _| !is_the_solvers(other));
        beside.insert(self.file.clone(), path.clone());
        for start in [self.file.as_str(), "conftest.py"] {
            for (helper, path) in gather(start, &beside, &solver.language, &[]) {
                suite.files.insert(helper, text_of(&path));
            }
        }
        // Data files that the tests name come along.
        let code = Vec::from_iter(suite.files.values().map(Vec::as_slice)).join(&b'\n');
        for (other, path) in &author.files {
            let is_data =
                !prepared.executor.languages.is_code(other) && !is_the_solvers(file_name_of(other));
            if is_data && mentions(&code, file_name_of(other)) {
                let relative = other.strip_prefix(folder_of(name)).unwrap_or(other);
                suite.files.insert(relative.into(), text_of(path));
            }
        }
        // The tests and the solver may each need the course's helpers. The solver always gets the course's copy.
        if let Some(teachers) = teachers {
            let mut helpers = teachers.files.clone();
            helpers.retain(|helper, _| teachers.tests.iter().all(|(test, _)| test != helper));
            helpers.insert(solver.entry.clone(), solvers_code);
            helpers.insert(self.file.clone(), suite.files[&self.file].clone());
            for helper in files_needed_by(&self.file, &helpers, &solver.language) {
                if !is_the_solvers(helper) {
                    suite
                        .files
                        .entry(helper.into())
                        .or_insert_with(|| helpers[helper].clone());
                }
            }
            for helper in files_needed_by(&solver.entry, &helpers, &solver.language) {
                if helper != solver.entry {
                    suite.files.insert(helper.into(), helpers[helper].clone());
                }
            }
        }
        suite.subject = subject;
        Ok(Some(suite))
    }
}

/// The finding for a test that fails on the solver. Its name is shown only if it appears in the student's
/// file, since a test could build its name out of the solver's code.
fn dropped_test(test: &str, file: &str, source: &str) -> Finding {
    let function = file_name_of(without_values(test));
    let line = source
        .lines()
        .position(|line| mentions(line.as_bytes(), function));
    let name = if line.is_some() { function } else { "a test" };
    let how = if test.contains('[') {
        "with some of its parameters, so those do"
    } else {
        "so it does"
    };
    let place = line.map(|index| Place {
        file: file.into(),
        line: index + 1,
    });
    Finding::costing(
        &Points::default(),
        Cause::DroppedTest,
        format!("{name} fails on a right solution, {how} not count"),
        place,
    )
}
