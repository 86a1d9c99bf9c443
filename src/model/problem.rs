//! A loaded problem: its cases, its limits, and the teacher's programs.

use super::comparison::Comparison;
use super::error::Error;
use super::expectation::Expectation;
use super::names::file_name_of;
use super::part_specs::{PartMethod, PartSpec};
use super::points::Points;
use super::scoring::Group;
use super::submission::{Code, Source};
use super::unit_tests::{ListedTest, TestSuite};
use super::units::MIB;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// One problem, whichever layout it was loaded from.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub name: String,
    pub rules: Rules,
    pub cases: Vec<Case>,
    /// Its unit tests once they are known, in the order of their cases.
    pub listed_tests: Vec<ListedTest>,
    pub scoring: Group,
    /// The parts that judge.toml adds on top of the cases' points.
    pub parts: Vec<Arc<PartSpec>>,
    /// The code that every student was given, by its files' names.
    pub starter: BTreeMap<String, Vec<u8>>,
    /// The program that scores the groups of a Kattis package with `grading: custom`.
    pub grader: Option<Code>,
    pub solver: Option<Solver>,
    pub solutions: Vec<Solution>,
    pub generator: Option<Code>,
    /// Set while the time limit is still to be worked out from the solutions.
    pub derived_time_limit: Option<TimeDerivation>,
    /// The groups that decide which failure is the verdict, if that is not simply the first.
    pub verdict_groups: Option<Group>,
    /// Why a package among others cannot be graded. It then has no cases.
    pub fault: Option<Error>,
}

impl Problem {
    /// Whether a part grades a student's file of this name as their own tests.
    pub fn asks_for_tests_in(&self, path: &str) -> bool {
        let is_it = |file: &String| file.eq_ignore_ascii_case(file_name_of(path));
        self.parts.iter().any(
            |part| matches!(&part.method, PartMethod::StudentTests { file, .. } if is_it(file)),
        )
    }

    /// The indices of the cases that have an input and an answer. They come before the unit tests.
    pub fn plain_cases(&self) -> Range<usize> {
        0..self
            .cases
            .partition_point(|case| case.options.test.is_none())
    }

    /// The indices of the cases that are unit tests.
    pub fn unit_tests(&self) -> Range<usize> {
        self.plain_cases().end..self.cases.len()
    }
}

/// All that decides a case's verdict, apart from the case and the program. Judging sees nothing
/// else of the problem and the cache key covers all of this, so no setting can be left out of it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Rules {
    pub limits: Limits,
    pub check: Check,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub allow_processes: bool,
    /// The `clean_input` setting: whether inputs are cleaned before a program reads them, if the course
    /// says.
    pub clean_input: Option<bool>,
    /// Whether it is a Kattis package, with that format's runtimes and its rules on what students see.
    pub is_package: bool,
    pub forbid_writing: bool,
    pub stderr_counts_as_output: bool,
    /// The teacher's files, by language (or `default`), laid over each submission.
    pub include: BTreeMap<String, Code>,
    /// Whether an included file replaces a submitted file of the same name.
    pub include_overwrites: bool,
    /// The values of a package's `{{name}}` placeholders.
    pub constants: BTreeMap<String, String>,
    /// The languages that a submission may use, if not all of them.
    pub languages: Option<Vec<String>>,
    /// Sequences of tokens that a submission's code must not have.
    pub forbid: Vec<String>,
    /// Sequences of tokens that it must have.
    pub require: Vec<String>,
    /// Whether input is typed a line at a time, and prompts are dropped from the output.
    pub ignores_prompts: bool,
    pub checks_memory: bool,
    pub own_commands: Option<OwnCommands>,
    pub tests: Option<TestSuite>,
    /// The files that are put in the working folder for every case.
    pub files: BTreeMap<String, Vec<u8>>,
}

/// What builds and runs a submission, in place of its language's commands.
#[derive(Clone, Debug, Serialize)]
pub struct OwnCommands {
    /// A line for the shell. Without one, the language's compiler builds.
    pub build: Option<String>,
    pub run: Vec<String>,
}

/// A problem's limits on time and size. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Limits {
    pub seconds: f64,
    pub memory: u64,
    pub output: u64,
    pub code: Option<u64>,
    pub compile_seconds: f64,
    pub compile_memory: u64,
    pub checker_seconds: f64,
    pub checker_memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            seconds: 1.0,
            memory: 256 * MIB,
            output: 64 * MIB,
            code: None,
            compile_seconds: 30.0,
            compile_memory: 2048 * MIB,
            checker_seconds: 10.0,
            checker_memory: 2048 * MIB,
        }
    }
}

/// What the course has set up to check an output with. With none of it, the output is compared with
/// the answer file. `judging/` picks the way of judging from this.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Check {
    /// The built-in problem whose checker decides.
    pub builtin: Option<String>,
    pub interactor: Option<Validator>,
    /// The checkers, which must all accept. After an interactor, they judge the file that it wrote.
    pub checkers: Vec<Validator>,
    /// Whether the file that a testlib interactor wrote is compared with the answer.
    pub compares_transcript: bool,
}

/// An outside checker or interactor.
#[derive(Clone, Debug, Serialize)]
pub struct Validator {
    pub code: Code,
    pub protocol: Protocol,
    /// What a testlib `points` result is out of.
    pub max_points: f64,
    /// The most passes of the program over one case; above 1 for a multi-pass problem.
    pub passes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Testlib,
    Kattis,
    Cms,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    pub input: PathBuf,
    /// The answer file; absent where the output is ignored, or a checker or interactor can do without.
    pub answer: Option<PathBuf>,
    pub hidden: bool,
    pub options: CaseOptions,
    pub title: Option<String>,
    /// The teacher's advice, which is shown when the case fails.
    pub advice: Option<String>,
    /// The case's own points, if it does not share its group's with the others.
    pub points: Option<Points>,
}

impl Case {
    /// Its input file, and its answer file if it has one.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.input).chain(&self.answer)
    }
}

/// What one case may set for itself. Part of the cache key, like [`Rules`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct CaseOptions {
    pub comparison: Comparison,
    pub seconds: Option<f64>,
    pub memory: Option<u64>,
    pub arguments: Vec<String>,
    pub validator_arguments: Vec<String>,
    /// The files that are put in the program's working folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The files that the program must leave in its working folder.
    pub expected_files: BTreeMap<String, Vec<u8>>,
    /// The exit status that the case asks for. Without one, any status but 0 is a crash.
    pub exit_status: Option<ExitStatus>,
    /// Text that must occur in the error output.
    pub stderr: Option<String>,
    pub ignores_output: bool,
    /// Whether its input is cleaned although bytes are compared, as only its answer is not text.
    pub cleans_input: bool,
    /// The id of the unit test that this case is, in place of an input and an answer.
    pub test: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum ExitStatus {
    Any,
    Exactly(u8),
}

#[derive(Clone, Debug)]
pub enum Solver {
    Builtin(String),
    Source(Source),
}

/// A program under `submissions/`, with the verdict that it must earn.
#[derive(Clone, Debug)]
pub struct Solution {
    pub label: String,
    pub source: Source,
    pub expectation: Expectation,
    /// Whether a derived time limit has to leave room for it.
    pub sets_time_limit: bool,
}

impl Solution {
    pub fn is_accepted(&self) -> bool {
        self.label.starts_with("accepted/")
    }
}

/// How a time limit follows from the slowest solution's time.
#[derive(Clone, Copy, Debug)]
pub struct TimeDerivation {
    pub multiplier: f64,
    /// The limit is rounded up to a multiple of this many seconds.
    pub resolution: f64,
    /// The limit in seconds to use when no solution can be run.
    pub fallback: Option<f64>,
}

impl TimeDerivation {
    pub fn limit_for(&self, slowest_seconds: f64) -> f64 {
        let steps = (slowest_seconds * self.multiplier / self.resolution).ceil();
        steps.max(1.0) * self.resolution
    }
}
