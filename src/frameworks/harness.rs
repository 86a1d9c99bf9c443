//! What the harness of each family of languages provides.

use crate::building::{Builder, Program, Recipe, Toolchain};
use crate::exec::{Folder, Job, Runner};
use crate::model::{Framework, Limits, Rejection, Result, TestSuite, bail};
use std::path::{Path, PathBuf};

/// A test framework as this machine has it.
pub struct InstalledFramework {
    /// Holds the harness, or copies of the teacher's jars, which may lie out of a program's reach.
    pub(super) folder: Folder,
    /// Python's extra search path, or Java's class path.
    pub(super) paths: Vec<PathBuf>,
    pub version: String,
    /// A digest that changes when the framework does.
    pub digest: [u8; 32],
}

/// Which tests one start of the framework is to run.
#[derive(Default)]
pub struct Selection {
    /// The random text that starts each of the harness's records, to tell them from the program's output.
    pub mark: String,
    /// The ids of the tests, in groups that run one after another. If there are none, every test runs.
    pub rounds: Vec<Vec<String>>,
    /// Where every test runs, the ids of those that have run already.
    pub left_out: Vec<String>,
    /// The examples of a doctest, or statements of a notebook, that have ended an earlier run.
    pub fatal_steps: Vec<String>,
    /// Whether the files that hold only hidden tests stay unloaded.
    pub is_visible_only: bool,
}

impl Selection {
    pub(super) fn loads(&self, file: &str, suite: &TestSuite) -> bool {
        !self.is_visible_only || !suite.hidden_files.contains(file)
    }
}

/// One program, with the tests that are to run it.
#[derive(Clone, Copy)]
pub struct TestSetup<'a> {
    /// The program's recipe, as made by [`Recipe::for_tests`].
    pub recipe: &'a Recipe,
    pub suite: &'a TestSuite,
    pub installed: &'a InstalledFramework,
    /// The folder in which the program was built.
    pub build: &'a Path,
}

pub trait Harness: Sync {
    /// Finds these frameworks, and fills in `installed`. If one is missing, the error says how to
    /// install it.
    fn install(
        &self,
        installed: &mut InstalledFramework,
        frameworks: &[Framework],
        toolchain: &Toolchain,
        classpath: &[PathBuf],
    ) -> Result<()>;

    /// Joins the tests to a built program. It is rejected if they do not compile with it.
    fn link(
        &self,
        setup: TestSetup,
        builder: &Builder,
        runner: &mut Runner,
        limits: &Limits,
    ) -> Result<Linked>;
}

pub type Linked = std::result::Result<Box<dyn Launcher>, Rejection>;

/// Starts a framework on one program.
pub trait Launcher: Sync {
    /// The command, with the placeholders of a language's `run`.
    fn command(&self, setup: TestSetup) -> Result<Vec<String>>;

    /// Gives the job, and its working folder, what the harness needs.
    fn prepare(
        &self,
        setup: TestSetup,
        program: &Program,
        runner: &mut Runner,
        job: &mut Job,
    ) -> Result<()>;

    /// The harness's standard input.
    fn plan(&self, setup: TestSetup, selection: &Selection) -> String;
}

impl TestSetup<'_> {
    /// The language's `run`, with each of these words replaced.
    pub(super) fn run_command_with(&self, changes: &[(&str, &str)]) -> Result<Vec<String>> {
        let language = &self.recipe.language;
        let mut command = language.run.0.clone();
        for (old, new) in changes {
            let Some(word) = command.iter_mut().find(|word| word == old) else {
                bail!(
                    Course,
                    "to run unit tests, the `run` of {} must have the word {old}",
                    language.title
                );
            };
            *word = new.to_string();
        }
        Ok(command)
    }
}
