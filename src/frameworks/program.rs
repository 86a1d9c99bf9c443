//! A built program together with the tests that are to run it, and the job that does that.

use super::definitions::Definitions;
use super::framework::{InstalledFramework, PYTHON_START};
use super::junit::{CompiledTests, TestCompiler};
use crate::building::{Builder, Program, Recipe};
use crate::exec::{Job, Runner};
use crate::model::names::{file_name_of, folder_of};
use crate::model::{Limits, MIB, Rejection, Result, Rules, TestSuite, bail};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A framework's own memory comes on top of the limit.
const FRAMEWORK_MEMORY: u64 = 64 * MIB;

/// Which tests one start of the framework is to run.
#[derive(Default)]
pub struct Selection {
    /// What each of its records starts with.
    pub mark: String,
    /// The ids, in groups that follow each other. Without any, every test runs.
    pub rounds: Vec<Vec<String>>,
    /// The examples of a doctest that have ended an earlier run.
    pub fatal_steps: Vec<String>,
}

pub struct TestProgram<'a> {
    pub program: Program,
    pub suite: &'a TestSuite,
    recipe: &'a Recipe,
    installed: &'a InstalledFramework,
    java: Option<CompiledTests>,
    definitions: OnceLock<Definitions>,
}

impl<'a> TestProgram<'a> {
    /// `program` was built from `recipe`, which is one of [`Recipe::for_tests`].
    pub fn new(
        program: Program,
        recipe: &'a Recipe,
        suite: &'a TestSuite,
        installed: &'a InstalledFramework,
    ) -> Self {
        Self {
            program,
            suite,
            recipe,
            installed,
            java: None,
            definitions: OnceLock::new(),
        }
    }

    /// Does what is left to do before the tests can run.
    pub fn link(
        &mut self,
        builder: &Builder,
        runner: &mut Runner,
        limits: &Limits,
    ) -> Result<Option<Rejection>> {
        let run = &self.recipe.language.run.0;
        let replaced = |changes: &[(&str, &str)]| -> Result<Vec<String>> {
            if let Some((absent, _)) = changes
                .iter()
                .find(|(old, _)| !run.iter().any(|word| word == old))
            {
                bail!(
                    Course,
                    "to run unit tests, the `run` of {} must have the word {absent}",
                    self.recipe.language.title
                );
            }
            let new_word = |word: &String| {
                changes
                    .iter()
                    .find(|(old, _)| old == word)
                    .map_or(word.clone(), |(_, new)| new.to_string())
            };
            Ok(run.iter().map(new_word).collect())
        };
        let command = match self.suite.framework().language() {
            None => return Ok(None),
            Some("python") => replaced(&[(
                "{main}",
                &self
                    .installed
                    .folder
                    .path()
                    .join(PYTHON_START)
                    .to_string_lossy(),
            )])?,
            Some(_) => {
                let student_classes = &self.build().join("classes");
                let (recipe, suite, installed) = (self.recipe, self.suite, self.installed);
                let compiled = match (TestCompiler {
                    builder,
                    recipe,
                    suite,
                    installed,
                    limits,
                    student_classes,
                })
                .compile(runner)?
                {
                    Ok(compiled) => compiled,
                    Err(rejection) => return Ok(Some(rejection)),
                };
                let mut command = replaced(&[
                    ("{dir}/classes", &compiled.classpath),
                    ("{class}", &compiled.main_class),
                ])?;
                // Every build tool and editor runs tests with `assert` switched on.
                command.insert(1, "-ea".into());
                self.java = Some(compiled);
                command
            }
        };
        self.program.start_with(&command, self.recipe);
        Ok(None)
    }

    fn build(&self) -> &Path {
        self.program.build_folder().unwrap_or(Path::new(""))
    }

    /// Lays out the working folder, and returns the job that starts the framework in it.
    pub fn prepare(&self, runner: &mut Runner, rules: &Rules, seconds: f64) -> Result<Job> {
        let mut job = self.program.job(
            runner.scratch()?,
            seconds,
            rules.limits.memory,
            rules.limits.output,
        );
        job.quota.memory += FRAMEWORK_MEMORY;
        job.processes |= rules.allow_processes;
        job.granted.push(self.installed.folder.path().into());
        job.granted
            .extend(self.java.iter().map(|java| java.folder.path().into()));
        job.toolchain.extend(
            self.installed
                .paths
                .iter()
                .filter(|path| path.is_dir())
                .map(Into::into),
        );
        self.program.furnish(runner, &mut job)?;
        for (name, content) in &rules.files {
            runner.give_file(&mut job, name, &mut content.as_slice())?;
        }
        if self.suite.framework().language() == Some("python") {
            // A test may start the file as a script, or read it.
            runner.give_file(
                &mut job,
                &self.suite.subject,
                &mut self.python_subject().1.as_slice(),
            )?;
            self.program.warm(&mut job, &self.installed.preload());
        }
        Ok(job)
    }

    /// The author's file of the name that the tests import or, if there is none, their starting file.
    fn python_subject(&self) -> (PathBuf, Vec<u8>) {
        let file_name = file_name_of(&self.suite.subject);
        let beside = format!("{}{file_name}", folder_of(&self.recipe.entry));
        let below = self
            .recipe
            .files
            .keys()
            .find(|name| file_name_of(name) == file_name);
        let names = [&beside]
            .into_iter()
            .chain(below)
            .chain([&self.recipe.entry]);
        let mut paths = names.map(|name| self.build().join(name));
        let read = |path: PathBuf| std::fs::read(&path).ok().map(|text| (path, text));
        paths.find_map(read).unwrap_or_default()
    }

    /// The harness's standard input.
    pub fn plan(&self, selection: &Selection) -> String {
        let build = self.build().to_string_lossy();
        let Some(java) = &self.java else {
            let text = |(name, text): (&String, &Vec<u8>)| {
                (name.clone(), String::from_utf8_lossy(text).into())
            };
            let sources: serde_json::Map<_, _> = self.suite.files.iter().map(text).collect();
            let plan = serde_json::json!({
                "mark": selection.mark,
                "rounds": selection.rounds,
                "fatal_steps": selection.fatal_steps,
                "tests": self.suite.tests,
                "framework": self.suite.framework(),
                "sources": sources,
                "subject": self.suite.subject,
                "build": build,
                "entry": self.python_subject().0.to_string_lossy(),
                "search_path": self.installed.paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
            });
            return plan.to_string();
        };
        let mut plan = format!(
            "mark {}\nstudent {build}/classes\ntests {}/classes\n",
            selection.mark,
            java.folder.path().display()
        );
        plan.extend(java.classes.iter().map(|class| format!("class {class}\n")));
        for round in &selection.rounds {
            plan += "round\n";
            plan.extend(round.iter().map(|id| format!("test {id}\n")));
        }
        plan
    }

    pub fn definitions(&self) -> &Definitions {
        self.definitions
            .get_or_init(|| Definitions::of(self.recipe))
    }

    /// `FILE:LINE` as the author knows it.
    pub fn place(&self, file: &str, line: usize) -> String {
        let (file, line) = self.recipe.cells.place(file, line);
        self.program.own_name.put_in(format!("{file}:{line}"))
    }
}
