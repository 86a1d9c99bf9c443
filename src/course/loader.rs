//! What every format needs while it loads a problem: the settings and the teacher's programs.

use super::config::{Config, Settings};
use super::hiding::{HiddenPattern, patterns_in};
use super::request::{Overrides, Purpose};
use crate::files::listing::{code_of, entries, name_of, source_at};
use crate::languages::Languages;
use crate::model::{Code, Problem, Result, Source, bail};
use crate::programs::gather;
use crate::source::mentions;
use std::path::{Path, PathBuf};

const TESTLIB_HEADER: &str = "testlib.h";
const TESTLIB_INCLUDES: [&str; 3] = ["\"testlib.h\"", "<testlib.h>", "include\"testlib.h\""];

/// What loading a problem works with, and what it has to report.
pub struct Loader<'a> {
    pub config: &'a Config,
    pub languages: &'a Languages,
    pub overrides: Overrides,
    pub purpose: Purpose,
    pub new_case: Option<&'a str>,
    pub notes: Vec<String>,
    /// The teacher's cases and programs, wherever they lie.
    pub teachers_paths: Vec<PathBuf>,
    /// The paths that the problems' `files` settings name.
    pub given_paths: Vec<PathBuf>,
    pub awaited_tests: Vec<AwaitedTests>,
}

/// The settings of a problem that cannot be applied until its tests are known.
pub struct AwaitedTests {
    pub problem: String,
    pub(super) settings: Settings,
    pub(super) hidden: Vec<HiddenPattern>,
    /// Each `NAME.case.toml` that is no case by itself, by NAME.
    pub(super) case_files: Vec<(String, PathBuf)>,
    pub(super) overrides: Overrides,
    /// The prefix of error messages, which says where the settings are.
    pub(super) place: String,
}

impl Loader<'_> {
    pub fn is_for_students(&self) -> bool {
        self.purpose == Purpose::Students
    }

    /// The problem's table in judge.toml, without the top-level defaults.
    pub fn own_settings(&self, problem: &str) -> Settings {
        let table = self.config.top.problems.get(problem);
        table.cloned().unwrap_or_default()
    }

    pub fn settings_with_defaults(&self, problem: &str) -> Settings {
        self.own_settings(problem).over(&self.config.top)
    }

    /// The `hidden` patterns of a problem: its own and the top level's, unless it says `hidden = []`. A
    /// package ignores the top level.
    pub fn hidden_patterns(&self, problem: &Problem) -> Result<Vec<HiddenPattern>> {
        let own = self.own_settings(&problem.name);
        let mut top = Settings {
            hidden: self.config.top.hidden.clone(),
            groups: self.config.top.groups.clone(),
            ..Settings::default()
        };
        if own.hidden.as_ref().is_some_and(Vec::is_empty) {
            top.hidden = None;
        }
        let mut patterns = patterns_in(&own, Some(&problem.name))?;
        if !problem.rules.is_package {
            patterns.extend(patterns_in(&top, None)?);
        }
        Ok(patterns)
    }

    /// A program that judge.toml names. Its path is recorded as the teacher's.
    pub fn configured_source(&mut self, relative: &str, settings: &Settings) -> Result<Source> {
        let path = self.config.folder().join(relative);
        if !path.exists() {
            bail!(
                Course,
                "{} does not exist; paths are relative to the folder of judge.toml",
                path.display()
            );
        }
        self.teachers_paths.push(path.clone());
        self.tool_source(&path, settings.testlib.as_deref())
    }

    /// A program of the teacher's, with the headers and modules beside it that it names.
    pub fn tool_source(&self, path: &Path, testlib: Option<&str>) -> Result<Source> {
        let mut source = source_at(path)?;
        let name = name_of(path);
        if let Some(language) = self.languages.of_file(&name)
            && path.is_file()
        {
            let beside = entries(&path.with_file_name("."))?;
            let siblings = beside
                .into_iter()
                .filter(|(_, path)| path.is_file())
                .collect();
            source.files = gather(&name, &siblings, language, &[]);
        }
        if lacks_testlib(&code_of(&source)?) {
            let Some(header) = self.testlib_header(testlib) else {
                bail!(
                    Course,
                    "{} includes testlib.h: put that file beside it, or set `testlib` in \
                     judge.toml to the folder that holds it",
                    path.display()
                );
            };
            source.files.insert(TESTLIB_HEADER.into(), header);
        }
        Ok(source)
    }

    /// The path of testlib.h, from the `testlib` setting, which may name the header or its folder.
    fn testlib_header(&self, setting: Option<&str>) -> Option<PathBuf> {
        let setting = setting.or(self.config.top.testlib.as_deref())?;
        let mut path = self.config.folder().join(setting);
        if path.is_dir() {
            path.push(TESTLIB_HEADER);
        }
        path.is_file().then_some(path)
    }
}

fn lacks_testlib(code: &Code) -> bool {
    let has_header = code.files.keys().any(|name| name.ends_with(TESTLIB_HEADER));
    !has_header && code.files.values().any(|text| includes_testlib(text))
}

pub fn includes_testlib(text: &[u8]) -> bool {
    TESTLIB_INCLUDES
        .iter()
        .any(|include| mentions(text, include))
}
