//! The files of one problem that students get.

use super::visible_tests::VisibleTests;
use crate::builtin::sql::DATABASE_FILE;
use crate::course::pairs;
use crate::files::listing::{files_below, name_of};
use crate::languages::Languages;
use crate::model::names::without_values;
use crate::model::{Blame, Case, Context, OrBlame, Problem, Result, Solver, TestSuite, text};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const STATEMENT: &str = "README.md";

pub struct ExportedProblem {
    /// By their paths in the export.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Those of the files that are no part of a visible case, and that a teacher should look over.
    pub extras: Vec<String>,
    pub settings: toml::Table,
    pub left_out: Vec<String>,
    name: String,
}

impl ExportedProblem {
    pub fn of(
        problem: &Problem,
        folder: &Path,
        settings: toml::Table,
        languages: &Languages,
    ) -> Result<Self> {
        let mut exported = Self {
            files: BTreeMap::new(),
            extras: Vec::new(),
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
            let bytes = fs::read(&path).reading(Blame::Course, &path)?;
            let copy = exported.add(&format!("cases/{}", problem.name), &name, &bytes);
            if path.starts_with(folder.join("include")) {
                exported.extras.push(copy);
            }
        }
        exported.add_data(problem);
        exported.add_validators(problem);
        if let Some(suite) = &problem.rules.tests {
            exported.add_tests(problem, suite, languages)?;
        }
        unused.retain(|name, _| {
            !exported
                .files
                .contains_key(&format!("cases/{}/{name}", problem.name))
        });
        exported.name_what_is_left_out(problem, unused);
        Ok(exported)
    }

    /// Returns its path in the export.
    fn add(&mut self, folder: &str, name: &str, bytes: &[u8]) -> String {
        let path = format!("{folder}/{name}");
        self.files.insert(path.clone(), bytes.into());
        path
    }

    fn add_extra(&mut self, folder: &str, name: &str, bytes: &[u8]) -> String {
        let path = self.add(folder, name, bytes);
        self.extras.push(path.clone());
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
            if name == DATABASE_FILE {
                let path = self.add_extra(&folder, "database.db", bytes);
                self.settings.insert("database".into(), path.into());
                continue;
            }
            self.add_extra(&folder, name, bytes);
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
                self.add_extra(&folder, name, bytes);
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

    fn add_tests(
        &mut self,
        problem: &Problem,
        suite: &TestSuite,
        languages: &Languages,
    ) -> Result<()> {
        let tests = VisibleTests::of(problem, suite, languages).context(&problem.name)?;
        let folder = format!("cases/{}", self.name);
        let mut starts = Vec::new();
        for file in &tests.files {
            let path = self.add_extra(&folder, file, &suite.files[*file]);
            if tests.starts.contains(file) {
                starts.push(path);
            }
        }
        self.set_list("tests", starts);
        let mut jars = Vec::new();
        for jar in &suite.classpath {
            let bytes = fs::read(jar).reading(Blame::Course, jar)?;
            jars.push(self.add_extra("lib", &name_of(jar), &bytes));
        }
        self.set_list("classpath", jars);
        if !tests.list.tests.is_empty() {
            let json =
                serde_json::to_vec_pretty(&tests.list).expect("plain data can be serialised");
            let path = self.add(&folder, "test-list.json", &json);
            self.settings.insert("test_list".into(), path.into());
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
    let mut names: BTreeSet<&str> = visible().map(|case| case.name.as_str()).collect();
    // The settings of a test with parameters go by its bare name.
    let tests = problem.cases[problem.unit_tests()]
        .iter()
        .filter(|case| !case.hidden);
    names.extend(tests.map(|case| without_values(&case.name)));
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
