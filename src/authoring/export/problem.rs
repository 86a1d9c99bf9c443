//! The files of one problem that students get.

use crate::course::pairs;
use crate::files::listing::{files_below, name_of};
use crate::files::read_settings;
use crate::languages::mentions;
use crate::model::names::stem_of;
use crate::model::{
    Blame, Case, ListedTest, OrBlame, Problem, Result, Solver, Source, TestList, TestSuite, bail,
    text,
};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const STATEMENT: &str = "README.md";

pub struct Handout {
    /// By their paths in the export.
    pub files: BTreeMap<String, Vec<u8>>,
    pub settings: toml::Table,
    pub left_out: Vec<String>,
    name: String,
}

impl Handout {
    pub fn of(problem: &Problem, folder: &Path, settings: toml::Table) -> Result<Self> {
        let mut handout = Self {
            files: BTreeMap::new(),
            settings,
            left_out: Vec::new(),
            name: problem.name.clone(),
        };
        let mut unused = if folder.is_dir() {
            files_below(folder, &[])?
        } else {
            BTreeMap::new()
        };
        let wanted = visible_paths(problem, folder)?;
        for (name, path) in unused.extract_if(.., |_, path| {
            path.ancestors().any(|above| wanted.contains(above))
        }) {
            handout.add(
                &format!("cases/{}", problem.name),
                &name,
                &fs::read(&path).reading(Blame::Course, &path)?,
            );
        }
        handout.add_data(problem);
        handout.add_validators(problem);
        if let Some(suite) = &problem.rules.tests {
            handout.add_tests(problem, suite)?;
        }
        handout.refuse_solutions(problem)?;
        unused.retain(|name, _| {
            !handout
                .files
                .contains_key(&format!("cases/{}/{name}", problem.name))
        });
        handout.name_what_is_left_out(problem, unused);
        Ok(handout)
    }

    /// Returns its path in the export.
    fn add(&mut self, folder: &str, name: &str, bytes: &[u8]) -> String {
        let path = format!("{folder}/{name}");
        self.files.insert(path.clone(), bytes.into());
        path
    }

    fn set_list(&mut self, key: &str, paths: Vec<String>) {
        self.settings.remove(key);
        self.settings
            .extend((!paths.is_empty()).then(|| (key.into(), paths.into())));
    }

    fn add_data(&mut self, problem: &Problem) {
        let folder = format!("data/{}", self.name);
        let mut tops = BTreeSet::new();
        for (name, bytes) in &problem.rules.files {
            self.add(&folder, name, bytes);
            tops.insert(format!(
                "{folder}/{}",
                name.split('/').next().unwrap_or(name)
            ));
        }
        self.set_list("files", tops.into_iter().collect());
    }

    fn add_validators(&mut self, problem: &Problem) {
        let check = &problem.rules.check;
        for (key, validator) in [
            ("checker", check.checkers.first()),
            ("interactor", check.interactor.as_ref()),
        ] {
            let Some(validator) = validator else { continue };
            let folder = format!("programs/{}/{key}", self.name);
            for (name, bytes) in &validator.code.files {
                self.add(&folder, name, bytes);
            }
            let source = validator
                .code
                .entry
                .as_ref()
                .map_or(folder.clone(), |entry| format!("{folder}/{entry}"));
            let table = self
                .settings
                .entry(key)
                .or_insert(toml::toml! { protocol = "testlib" }.into());
            if let Some(table) = table.as_table_mut() {
                table.insert("source".into(), source.into());
            }
        }
    }

    fn add_tests(&mut self, problem: &Problem, suite: &TestSuite) -> Result<()> {
        let cases = problem
            .cases
            .iter()
            .filter(|case| case.options.test.is_some());
        let (hidden, visible): (Vec<(&Case, &ListedTest)>, Vec<_>) = cases
            .zip(&problem.listed_tests)
            .partition(|(case, _)| case.hidden);
        // A test whose file is not known could be in any of them.
        let is_in = |test: &ListedTest, file: &str| {
            test.file == file || suite.tests.iter().all(|(known, _)| *known != test.file)
        };
        let starts = suite.tests.iter().map(|(file, _)| file.as_str());
        let starts: Vec<&str> = starts
            .filter(|file| visible.iter().any(|(_, test)| is_in(test, file)))
            .collect();
        let needed = with_helpers(&starts, suite);
        if let Some((file, (case, _))) = needed
            .iter()
            .find_map(|file| Some((file, hidden.iter().find(|(_, test)| is_in(test, file))?)))
        {
            bail!(
                Course,
                "{}: nothing was written, as {file} holds the hidden test {} and visible tests need that file; move the hidden tests to a file of their own",
                self.name,
                case.name
            );
        }
        let folder = format!("cases/{}", self.name);
        for file in &needed {
            self.add(&folder, file, &suite.files[*file]);
        }
        self.set_list(
            "tests",
            starts
                .iter()
                .map(|file| format!("{folder}/{file}"))
                .collect(),
        );
        let mut jars = Vec::new();
        for jar in &suite.classpath {
            jars.push(self.add(
                "lib",
                &name_of(jar),
                &fs::read(jar).reading(Blame::Course, jar)?,
            ));
        }
        self.set_list("classpath", jars);
        // Each keeps the name that it has in the whole course.
        let listed = |(case, test): &(&Case, &ListedTest)| ListedTest {
            name: case.name.clone(),
            file: String::new(),
            ..(*test).clone()
        };
        let list = TestList {
            subject: suite.subject.clone(),
            package: suite.package.clone(),
            tests: visible.iter().map(listed).collect(),
        };
        if !list.tests.is_empty() {
            let path = self.add(
                &folder,
                "test-list.json",
                &serde_json::to_vec_pretty(&list).unwrap_or_default(),
            );
            self.settings.insert("test_list".into(), path.into());
        }
        Ok(())
    }

    /// A checker may include the solver, and a solver's docstrings may be the tests.
    fn refuse_solutions(&self, problem: &Problem) -> Result<()> {
        let mut sources: Vec<_> = problem
            .solutions
            .iter()
            .map(|solution| &solution.source)
            .collect();
        if let Some(Solver::Source(solver)) = &problem.solver {
            sources.push(solver);
        }
        // Of a solver in one file, the headers beside it may be the students' too.
        let is_the_work = |source: &&Source, name: &String| {
            source.entry.as_ref().is_none_or(|entry| entry == name)
        };
        let paths = sources.iter().flat_map(|source| {
            source
                .files
                .iter()
                .filter(move |(name, _)| is_the_work(source, name))
        });
        for (_, path) in paths {
            let code = read_settings(path).unwrap_or_default();
            let is_a_copy = |bytes: &Vec<u8>| {
                !code.trim().is_empty() && String::from_utf8_lossy(bytes).lines().eq(code.lines())
            };
            if let Some((name, _)) = self.files.iter().find(|(_, bytes)| is_a_copy(bytes)) {
                bail!(
                    Course,
                    "{}: nothing was written, as students would need {name}, which is the solution {}",
                    self.name,
                    path.display()
                );
            }
        }
        Ok(())
    }

    fn name_what_is_left_out(&mut self, problem: &Problem, mut unused: BTreeMap<String, PathBuf>) {
        let hidden: Vec<&Case> = problem.cases.iter().filter(|case| case.hidden).collect();
        if !hidden.is_empty() {
            let names: Vec<&str> = hidden.iter().map(|case| case.name.as_str()).collect();
            self.left_out.push(format!(
                "{}: {}",
                text::counted(names.len(), "hidden case"),
                text::some_of(&names, 10)
            ));
        }
        if let Some(Solver::Source(solver)) = &problem.solver {
            self.left_out
                .push(format!("the solver {}", solver.shown_as));
        }
        if problem.generator.is_some() {
            self.left_out.push("the generator".into());
        }
        let of_hidden_cases: BTreeSet<&PathBuf> =
            hidden.iter().flat_map(|case| case.paths()).collect();
        unused.retain(|_, path| !of_hidden_cases.contains(path));
        if !unused.is_empty() {
            self.left_out.push(format!(
                "other files: {}",
                text::some_of(&Vec::from_iter(unused.keys()), 10)
            ));
        }
    }
}

/// The files and folders in the problem's folder that its visible cases consist of.
fn visible_paths(problem: &Problem, folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let visible = || problem.cases.iter().filter(|case| !case.hidden);
    let mut paths: BTreeSet<PathBuf> = visible().flat_map(Case::paths).cloned().collect();
    let names: BTreeSet<&str> = visible()
        .flat_map(|case| {
            [
                case.name.as_str(),
                case.name.split('[').next().unwrap_or_default(),
            ]
        })
        .collect();
    for (name, pair) in pairs(folder)? {
        if let Some(settings) = pair.settings.filter(|_| names.contains(name.as_str())) {
            let stem = settings
                .to_string_lossy()
                .trim_end_matches(".case.toml")
                .to_string();
            paths.extend([
                format!("{stem}.files").into(),
                format!("{stem}.expected").into(),
                settings,
            ]);
        }
    }
    paths.extend([folder.join("include"), folder.join(STATEMENT)]);
    Ok(paths)
}

/// These test files, and the teacher's files that they lead to.
fn with_helpers<'s>(starts: &[&'s str], suite: &'s TestSuite) -> Vec<&'s str> {
    let mut needed = starts.to_vec();
    let is_wanted = |name: &str, needed: &[&str]| {
        let is_a_setting = !needed.is_empty() && ["conftest.py", "pytest.ini"].contains(&name);
        !needed.contains(&name)
            && (is_a_setting
                || needed
                    .iter()
                    .any(|user| mentions(&suite.files[*user], stem_of(name))))
    };
    while let Some(name) = suite.files.keys().find(|name| is_wanted(name, &needed)) {
        needed.push(name);
    }
    needed
}
