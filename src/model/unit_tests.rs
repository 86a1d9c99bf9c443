//! A teacher's unit tests, as a problem holds them.

use super::family::FamilyName;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// The most unit tests that a problem can have.
pub const MOST_TESTS: usize = 10_000;

/// A problem's unit tests. They are part of its `Rules`, and so of the cache key.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TestSuite {
    /// The test files by name, in the order in which they run, each with what runs it.
    pub tests: Vec<(String, Framework)>,
    /// Those files, and the teacher's helpers and settings beside them.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The name by which the tests know the file that they test, such as `calc.py`.
    pub subject: String,
    /// The Java package that the solver is in.
    pub package: Option<String>,
    /// The class path for Java tests. The cache key covers the files' content, not their paths.
    #[serde(skip)]
    pub classpath: Vec<PathBuf>,
    pub commands: Option<TestCommands>,
    /// What ran these tests in the course that they were exported from, and so gave them their ids.
    pub exported_framework: Option<Framework>,
    /// Whether a file of JUnit 5's tests, or a helper, imports from JUnit 4.
    pub also_needs_junit_4: bool,
    /// The ids of the hidden tests.
    pub hidden: BTreeSet<String>,
    /// The test files that hold only hidden tests.
    pub hidden_files: BTreeSet<String>,
    /// Whether hidden tests run after the others, so that no visible failure can show what they left behind.
    pub hidden_run_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    Pytest,
    Unittest,
    Doctest,
    Junit4,
    Junit5,
    /// The teacher's own [`TestCommands`].
    #[serde(skip_deserializing)]
    Command,
}

/// The teacher's shell commands for building and running tests. Those that run tests write JUnit XML or TAP
/// to `{report}`.
#[derive(Clone, Debug, Serialize)]
pub struct TestCommands {
    pub build: Option<String>,
    pub all: String,
    /// Runs the test `{test}` of the suite `{suite}` alone.
    pub one: Option<String>,
}

/// A test that the reference solver has run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ListedTest {
    /// The id by which the framework is asked for the test.
    pub id: String,
    /// The test's name in reports, such as `TestAdd/test_sum[1-2]`.
    pub name: String,
    pub file: String,
    pub title: Option<String>,
    #[serde(default)]
    pub decorators: Decorators,
}

/// What the decorators of gradescope-utils say of a test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Decorators {
    pub weight: Option<f64>,
    /// Whether its visibility is any but `visible`.
    pub hidden: bool,
    /// What a student is told in place of the details of its failure.
    pub error_message: Option<String>,
}

impl Framework {
    pub fn title(self) -> &'static str {
        match self {
            Self::Pytest => "pytest",
            Self::Unittest => "unittest",
            Self::Doctest => "doctest",
            Self::Junit4 => "JUnit 4",
            Self::Junit5 => "JUnit 5",
            Self::Command => "the test command",
        }
    }

    /// The family of the languages that it can test. A command may test any.
    pub fn family(self) -> Option<FamilyName> {
        match self {
            Self::Pytest | Self::Unittest | Self::Doctest => Some(FamilyName::Python),
            Self::Junit4 | Self::Junit5 => Some(FamilyName::Java),
            Self::Command => None,
        }
    }
}

impl TestSuite {
    /// Whether a hidden test's code may run before a visible test, in the same process.
    pub fn may_run_hidden_code_first(&self) -> bool {
        let runs_in_order = self.hidden_run_last && self.commands.is_none();
        !self.hidden.is_empty() && (!runs_in_order || !self.hidden_files.is_empty())
    }

    /// The frameworks that must be installed.
    pub fn frameworks(&self) -> Vec<Framework> {
        let of_files = self.tests.iter().map(|(_, framework)| *framework);
        let for_assertions = self.also_needs_junit_4.then_some(Framework::Junit4);
        of_files
            .chain(self.exported_framework)
            .chain(for_assertions)
            .collect()
    }

    /// The framework that is started. JUnit 5 also runs the tests of JUnit 4, and pytest those of unittest.
    pub fn framework(&self) -> Framework {
        let is_used = |wanted: &Framework| self.frameworks().contains(wanted);
        let widest = [Framework::Junit5, Framework::Pytest]
            .into_iter()
            .find(is_used);
        widest.unwrap_or(self.tests[0].1)
    }
}

/// The tests that were learnt from the solver, for a course that is exported without it.
#[derive(Serialize, Deserialize)]
pub struct TestList {
    pub subject: String,
    pub package: Option<String>,
    /// The framework that ran the tests; `None` for the teacher's own command.
    pub framework: Option<Framework>,
    pub tests: Vec<ListedTest>,
}
