//! Reads the `tests` of a problem: the files, what runs each, and what they call the student's file.

use super::config::{OneOrMore, Settings};
use super::loader::Loader;
use super::request::Purpose;
use crate::files::listing::{code_of, entries, files_below, name_of};
use crate::files::read_settings;
use crate::frameworks::{
    framework_of, imported_packages, imports_junit_4, resources_named_in, subject_of,
};
use crate::model::names::stem_of;
use crate::model::{
    Blame, Code, Framework, OrBlame, Problem, Result, Rules, Solver, TestCommands, TestList,
    TestSuite, bail, text,
};
use crate::programs::gather;
use crate::source::text_of;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The teacher's own settings for pytest, which count where they lie beside a test file.
pub const PYTEST_FILES: [&str; 2] = ["conftest.py", "pytest.ini"];

type Paths = BTreeMap<String, PathBuf>;

pub fn has_tests(settings: &Settings) -> bool {
    !OneOrMore::all(settings.tests.as_ref()).is_empty()
}

/// Loads the problem's unit tests, if it has any. Its solver must have been loaded.
pub fn apply(loader: &mut Loader, problem: &mut Problem, settings: &Settings) -> Result<()> {
    if !has_tests(settings) {
        return Ok(());
    }
    let commands = commands_of(settings)?;
    let mut paths = Paths::new();
    let mut tests = Vec::new();
    for relative in OneOrMore::all(settings.tests.as_ref()) {
        let path = teachers_file(loader, relative, "tests")?;
        let name = name_of(&path);
        let chosen = commands
            .as_ref()
            .map(|_| Framework::Command)
            .or(settings.framework);
        let Some(framework) = chosen.or_else(|| framework_of(&name, &text_of(&path))) else {
            bail!(
                Course,
                "{relative} holds no tests of pytest, unittest, doctest or JUnit; for another framework, set `test_command`"
            )
        };
        if paths.insert(name.clone(), path).is_some() {
            bail!(Course, "two of the `tests` are called {name}; rename one");
        }
        tests.push((name, framework));
    }
    let mut suite = TestSuite {
        files: read_all(&paths)?,
        package: None,
        subject: String::new(),
        classpath: classpath(loader, settings)?,
        tests,
        commands,
        exported_framework: None,
        also_needs_junit_4: false,
        hidden: Default::default(),
        hidden_files: Default::default(),
        hidden_run_last: false,
    };
    let solver = learn_the_subject(loader, problem, settings, &mut suite)?;
    let helpers = helpers(loader, &paths, &suite, &solver);
    if !helpers.is_empty() && loader.purpose == Purpose::Solutions {
        let names = text::some_of(&Vec::from_iter(helpers.keys()), 8);
        loader.notes.push(format!(
            "{}: the tests use your own {names}, and never a student's",
            problem.name
        ));
    }
    suite.files.extend(read_all(&helpers)?);
    loader.teachers_paths.extend(helpers.into_values());
    suite.also_needs_junit_4 = suite.framework() == Framework::Junit5
        && suite.files.values().any(|text| imports_junit_4(text));
    for path in paths.values() {
        add_resources(loader, &mut suite, path, &problem.rules)?;
    }
    // The tests can only call code in the solver's language, so a program in any other gets CE.
    let language = loader.languages.of_file(&suite.subject);
    if problem.rules.languages.is_none() && problem.cases.is_empty() {
        problem.rules.languages = language.map(|language| vec![language.name.clone()]);
    }
    problem.rules.tests = Some(suite);
    Ok(())
}

/// Fills in which file the tests call, and returns the solver's code, which an export does not have.
fn learn_the_subject(
    loader: &mut Loader,
    problem: &mut Problem,
    settings: &Settings,
    suite: &mut TestSuite,
) -> Result<Code> {
    match (&problem.solver, &settings.test_list) {
        (Some(Solver::Source(source)), _) => {
            let solver = code_of(source)?;
            let entry = solver_entry(loader, &solver, &suite.tests)?;
            let all_code: Vec<&[u8]> = solver.files.values().map(Vec::as_slice).collect();
            let language = loader.languages.of_file(entry);
            suite.package =
                language.and_then(|language| language.quirks().package_of(&solver.files[entry]));
            suite.subject = subject_of(suite, entry, &all_code.join(&b'\n'), &problem.name)?;
            Ok(solver)
        }
        (_, Some(relative)) => {
            let path = teachers_file(loader, relative, "test_list")?;
            let list: TestList =
                serde_json::from_str(&read_settings(&path)?).reading(Blame::Course, &path)?;
            if list.tests.is_empty() {
                bail!(
                    Course,
                    "{} lists no tests; export the course again",
                    path.display()
                );
            }
            suite.subject = list.subject;
            suite.package = list.package;
            suite.exported_framework = list.framework;
            problem.listed_tests = list.tests;
            Ok(Code::default())
        }
        _ => bail!(
            Course,
            "`tests` needs a `solver`, a right solution that says which tests there are"
        ),
    }
}

fn teachers_file(loader: &mut Loader, relative: &str, key: &str) -> Result<PathBuf> {
    let path = loader.config.folder().join(relative);
    if !path.is_file() {
        bail!(
            Course,
            "`{key}` names {}, which is not a file; paths are relative to the folder of judge.toml",
            path.display()
        );
    }
    if key == "tests" {
        loader.teachers_paths.push(path.clone());
    }
    Ok(path)
}

fn classpath(loader: &mut Loader, settings: &Settings) -> Result<Vec<PathBuf>> {
    let mut jars = Vec::new();
    for relative in OneOrMore::all(settings.classpath.as_ref()) {
        let path = teachers_file(loader, relative, "classpath")?;
        jars.push(path.canonicalize().reading(Blame::Course, &path)?);
    }
    Ok(jars)
}

fn commands_of(settings: &Settings) -> Result<Option<TestCommands>> {
    let given = |line: &Option<String>| line.clone().filter(|line| !line.trim().is_empty());
    let (build, one) = (given(&settings.test_build), given(&settings.test_one));
    let Some(all) = given(&settings.test_command) else {
        if build.is_some() || one.is_some() {
            bail!(
                Course,
                "`test_build` and `test_one` need `test_command`, which runs all the tests"
            );
        }
        return Ok(None);
    };
    if std::iter::once(&all)
        .chain(&one)
        .any(|line| !line.contains("{report}"))
    {
        bail!(
            Course,
            "`test_command` and `test_one` must write JUnit XML or TAP to the file {{report}}, as what is printed could be a student's"
        );
    }
    if one.as_ref().is_some_and(|line| !line.contains("{test}")) {
        bail!(Course, "`test_one` must name the test to run, as {{test}}");
    }
    Ok(Some(TestCommands { build, all, one }))
}

/// The solver's source that the student's file stands in for.
fn solver_entry<'c>(
    loader: &Loader,
    solver: &'c Code,
    tests: &[(String, Framework)],
) -> Result<&'c str> {
    let wanted = tests[0].1.family();
    if let Some((other, _)) = tests
        .iter()
        .find(|(_, framework)| framework.family() != wanted)
    {
        bail!(
            Course,
            "{} and {other} are tests in two languages; make them two problems",
            tests[0].0
        );
    }
    let is_tested = |name: &&String| {
        let language = loader.languages.of_file(name);
        language.is_some_and(|language| wanted.is_none_or(|wanted| language.family == wanted))
    };
    let is_a_test = |name: &String| tests.iter().any(|(test, _)| test == name);
    let sources = solver.files.keys().filter(is_tested);
    let likeliest = sources.min_by_key(|name| {
        (
            solver.entry.as_ref() != Some(name),
            is_a_test(name),
            ["main", "__init__"].contains(&stem_of(name).to_lowercase().as_str()),
        )
    });
    match likeliest {
        Some(name) => Ok(name),
        None => bail!(
            Course,
            "the `solver` has no source in the language of {}",
            tests[0].0
        ),
    }
}

/// The helper files that the tests use from their own folder. The solver's files, which may lie there too,
/// are left out.
fn helpers(loader: &Loader, tests: &Paths, suite: &TestSuite, solver: &Code) -> Paths {
    let mut helpers = Paths::new();
    for (name, path) in tests {
        let mut beside = files_beside(path);
        beside.retain(|other, _| {
            other == name || (*other != suite.subject && !solver.files.contains_key(other))
        });
        let mut starts = vec![name.as_str()];
        if suite.framework() == Framework::Pytest {
            starts.extend(
                PYTEST_FILES
                    .iter()
                    .filter(|file| beside.contains_key(**file)),
            );
        }
        for start in starts {
            helpers.insert(start.into(), beside[start].clone());
            // A command names its sources itself, and they are listed under `tests`.
            if let Some(language) = loader
                .languages
                .of_file(start)
                .filter(|_| suite.commands.is_none())
            {
                // The solver may need a helper that the tests never name, such as an interface.
                let solvers_code: Vec<&[u8]> = solver.files.values().map(Vec::as_slice).collect();
                helpers.extend(gather(start, &beside, language, &solvers_code));
            }
        }
        add_packages(&mut helpers, &path.with_file_name("."), suite, solver);
    }
    helpers.retain(|name, _| !tests.contains_key(name));
    helpers
}

/// Adds the Python packages in `folder` that the helpers import, unless students are to write them.
fn add_packages(helpers: &mut Paths, folder: &Path, suite: &TestSuite, solver: &Code) {
    let mut unread: Vec<PathBuf> = helpers.values().cloned().collect();
    while let Some(file) = unread.pop() {
        for package in imported_packages(suite, &text_of(&file)) {
            let prefix = format!("{package}/");
            let is_the_students = solver
                .files
                .keys()
                .chain([&suite.subject])
                .any(|name| name.starts_with(&prefix) || stem_of(name) == package);
            if is_the_students || !folder.join(&package).is_dir() {
                continue;
            }
            for (name, path) in files_below(&folder.join(&package), &[]).unwrap_or_default() {
                if name.ends_with(".py")
                    && helpers
                        .insert(format!("{prefix}{name}"), path.clone())
                        .is_none()
                {
                    unread.push(path);
                }
            }
        }
    }
}

/// Adds the files that Java tests load from the class path. Each lies beside the tests, among the
/// problem's `files`, or in a folder `resources` of a Maven or Gradle project.
fn add_resources(
    loader: &mut Loader,
    suite: &mut TestSuite,
    test: &Path,
    rules: &Rules,
) -> Result<()> {
    let folders_above = test
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(loader.config.folder()));
    let mut folders = vec![test.with_file_name("")];
    folders.extend(folders_above.map(|folder| folder.join("resources")));
    for name in resources_named_in(suite, &text_of(test)) {
        if let Some(content) = rules.files.get(&name) {
            suite.files.insert(name, content.clone());
        } else if let Some(path) = folders
            .iter()
            .map(|folder| folder.join(&name))
            .find(|path| path.is_file())
        {
            suite
                .files
                .insert(name, std::fs::read(&path).reading(Blame::Course, &path)?);
            loader.teachers_paths.push(path);
        }
    }
    Ok(())
}

fn files_beside(path: &Path) -> Paths {
    let entries = entries(&path.with_file_name(".")).unwrap_or_default();
    let mut files: Paths = entries
        .into_iter()
        .filter(|(_, path)| path.is_file())
        .collect();
    files.insert(name_of(path), path.into());
    files
}

fn read_all(paths: &Paths) -> Result<BTreeMap<String, Vec<u8>>> {
    let read =
        |(name, path): (&String, &PathBuf)| Ok((name.clone(), read_settings(path)?.into_bytes()));
    paths.iter().map(read).collect()
}
