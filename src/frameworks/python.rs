//! Runs pytest, unittest and doctest, through the harness in `python/`.

use super::harness::{Harness, InstalledFramework, Launcher, Linked, Selection, TestSetup};
use crate::building::{Builder, Program, Toolchain, ask, hash_stamps};
use crate::exec::{Job, Runner};
use crate::files::write_with_parents;
use crate::model::names::{file_name_of, folder_of};
use crate::model::{FileRole, Framework, Limits, ProgramFile, Result, bail};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const PYTHON_START: &str = "judge_main.py";
const PYTHON_HARNESS: [(&str, &str); 11] = [
    (PYTHON_START, include_str!("python/judge_main.py")),
    ("judge_records.py", include_str!("python/judge_records.py")),
    ("judge_modules.py", include_str!("python/judge_modules.py")),
    ("judge_explain.py", include_str!("python/judge_explain.py")),
    ("judge_pytest.py", include_str!("python/judge_pytest.py")),
    (
        "judge_unittest.py",
        include_str!("python/judge_unittest.py"),
    ),
    (
        "judge_notebook.py",
        include_str!("python/judge_notebook.py"),
    ),
    ("judge_missing.py", include_str!("python/judge_missing.py")),
    (
        "judge_gradescope.py",
        include_str!("python/judge_gradescope.py"),
    ),
    (
        "judge_statements.py",
        include_str!("python/judge_statements.py"),
    ),
    ("judge_doctest.py", include_str!("python/judge_doctest.py")),
];
/// Prints the folder that pytest is installed in, and its version. Debian's package serves any Python.
const FIND_PYTEST: &str = "import sys, os, importlib.util as u
sys.path.append('/usr/lib/python3/dist-packages')
folder = os.path.dirname(os.path.dirname(u.find_spec('pytest').origin))
print(folder)
exec(open(folder + '/_pytest/_version.py').read())
print(version)";
/// The oldest major version of pytest that works. Earlier ones have other arguments in their hooks.
const OLDEST_PYTEST: u32 = 7;

pub struct PythonHarness;

impl Harness for PythonHarness {
    fn install(
        &self,
        installed: &mut InstalledFramework,
        frameworks: &[Framework],
        toolchain: &Toolchain,
        _classpath: &[PathBuf],
    ) -> Result<()> {
        for (name, text) in PYTHON_HARNESS {
            write_with_parents(&installed.folder.path().join(name), text.as_bytes())?;
        }
        if !frameworks.contains(&Framework::Pytest) {
            return Ok(());
        }
        let python = toolchain.runtime().unwrap_or(Path::new("python3"));
        let said = ask(python, &["-c".into(), FIND_PYTEST.into()]).map(|output| output.stdout);
        let said = String::from_utf8_lossy(&said.unwrap_or_default()).into_owned();
        let (folder, version) = said.trim().split_once('\n').unwrap_or_default();
        let major = version
            .split('.')
            .next()
            .and_then(|number| number.parse().ok());
        if major < Some(OLDEST_PYTEST) {
            bail!(
                Machine,
                "pytest {OLDEST_PYTEST} or later is not installed: run `python3 -m pip install -U pytest`, or `sudo apt install python3-pytest`"
            );
        }
        installed.paths.push(folder.into());
        installed.version = version.into();
        let mut hasher = blake3::Hasher::new();
        hash_stamps(&mut hasher, Path::new(folder));
        installed.digest = hasher.finalize().into();
        Ok(())
    }

    fn link(&self, _: TestSetup, _: &Builder, _: &mut Runner, _: &Limits) -> Result<Linked> {
        Ok(Ok(Box::new(Self)))
    }
}

impl Launcher for PythonHarness {
    fn command(&self, setup: TestSetup) -> Result<Vec<String>> {
        let start = setup.installed.folder.path().join(PYTHON_START);
        setup.run_command_with(&[("{main}", &start.to_string_lossy())])
    }

    fn prepare(
        &self,
        setup: TestSetup,
        program: &Program,
        runner: &mut Runner,
        job: &mut Job,
    ) -> Result<()> {
        // A test may start the file as a script, or read it.
        let (_, text) = subject_of(setup);
        runner.give_file(job, &setup.suite.subject, &mut text.as_slice())?;
        program.warm(job, &preload(setup.installed));
        Ok(())
    }

    fn plan(&self, setup: TestSetup, selection: &Selection) -> String {
        let suite = setup.suite;
        let text = |(name, text): (&String, &Vec<u8>)| {
            (name.clone(), String::from_utf8_lossy(text).into())
        };
        let sources: serde_json::Map<_, _> = suite.files.iter().map(text).collect();
        let plan = serde_json::json!({
            "mark": selection.mark,
            "rounds": selection.rounds,
            "left_out": selection.left_out,
            "fatal_steps": selection.fatal_steps,
            "tests": Vec::from_iter(suite.tests.iter().filter(|(file, _)| selection.loads(file, suite))),
            "framework": suite.framework(),
            "sources": sources,
            "subject": suite.subject,
            "build": setup.build.to_string_lossy(),
            "entry": subject_of(setup).0.to_string_lossy(),
            "cells": (subject_of(setup).0 == setup.build.join(&setup.recipe.entry)).then_some(&setup.recipe.cells),
            "own_modules": own_modules(setup),
            "search_path": search_path(setup.installed),
        });
        plan.to_string()
    }
}

/// The modules and packages beside the tested file that the program refers to.
fn own_modules(setup: TestSetup) -> BTreeSet<String> {
    let home = folder_of(&setup.recipe.entry);
    let top_name = |file: &ProgramFile| {
        let path = file.name.strip_prefix(home)?.strip_suffix(".py")?;
        path.split('/').next().map(String::from)
    };
    let listed = setup.recipe.listed_files();
    listed
        .iter()
        .filter(|file| file.role <= FileRole::Mentioned)
        .filter_map(top_name)
        .collect()
}

fn search_path(installed: &InstalledFramework) -> Vec<String> {
    installed
        .paths
        .iter()
        .map(|path| path.display().to_string())
        .collect()
}

/// Python code for a warm parent, which imports the harness and its framework, and none of the tests.
fn preload(installed: &InstalledFramework) -> String {
    let harness = serde_json::json!([installed.folder.path().to_string_lossy()]);
    let paths = serde_json::json!(search_path(installed));
    let pytest = if installed.paths.is_empty() {
        ""
    } else {
        "import judge_pytest; judge_pytest.rehearse()"
    };
    format!(
        "import sys; cold = sys.path[:]; sys.path[:] = {harness} + cold + {paths}\nimport judge_unittest, judge_doctest\n{pytest}\nsys.path[:] = cold"
    )
}

/// The path and text of the author's file that has the name which the tests import. If there is no
/// such file, it is their starting file.
fn subject_of(setup: TestSetup) -> (PathBuf, Vec<u8>) {
    let file_name = file_name_of(&setup.suite.subject);
    let beside = format!("{}{file_name}", folder_of(&setup.recipe.entry));
    let below = setup
        .recipe
        .files
        .keys()
        .find(|name| file_name_of(name) == file_name);
    let names = [&beside]
        .into_iter()
        .chain(below)
        .chain([&setup.recipe.entry]);
    let mut paths = names.map(|name| setup.build.join(name));
    let read = |path: PathBuf| std::fs::read(&path).ok().map(|text| (path, text));
    if setup.recipe.hides_source {
        let compiled = paths
            .map(|path| path.with_extension("pyc"))
            .find(|path| path.is_file());
        return (compiled.unwrap_or_default(), Vec::new());
    }
    paths.find_map(read).unwrap_or_default()
}
