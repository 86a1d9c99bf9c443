use super::{Code, Expectation, Group, MIB, Source};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// One problem, whichever layout it was loaded from.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub name: String,
    pub rules: Rules,
    pub cases: Vec<Case>,
    pub scoring: Group,
    /// The program that scores the groups of a Kattis package with `grading: custom`.
    pub grader: Option<Code>,
    pub solver: Option<Solver>,
    pub solutions: Vec<Solution>,
    pub generator: Option<Code>,
    /// Set while the time limit is still to be worked out from the solutions.
    pub derived_time_limit: Option<TimeDerivation>,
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
    pub forbid_writing: bool,
    pub stderr_counts_as_output: bool,
    /// The teacher's files, by language (or `default`), laid over each submission.
    pub include: BTreeMap<String, Code>,
    /// Whether an included file replaces a submitted file of the same name.
    pub include_overwrites: bool,
    pub constants: BTreeMap<String, String>,
    pub languages: Option<Vec<String>>,
}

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
    /// Every one must accept. After an interactor, they judge the file that it wrote.
    pub checkers: Vec<Validator>,
    /// Whether the file that a testlib interactor wrote is compared with the answer.
    pub compares_transcript: bool,
}

impl Check {
    pub fn only_compares(&self) -> bool {
        self.builtin.is_none() && self.interactor.is_none() && self.checkers.is_empty()
    }
}

/// An outside checker or interactor.
#[derive(Clone, Debug, Serialize)]
pub struct Validator {
    pub code: Code,
    pub protocol: Protocol,
    /// What a testlib `points` result is out of.
    pub max_points: f64,
    /// Above 1 for a multi-pass problem.
    pub passes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Testlib,
    Kattis,
    Cms,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Ignore the amount and kind of white space
    #[default]
    Tokens,
    /// The same tokens on the same lines
    Lines,
    /// The same bytes
    Exact,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    pub mode: Mode,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    /// Kattis gives integers the tolerance too.
    pub covers_integers: bool,
}

impl Comparison {
    pub fn native(mode: Mode, tolerance: Option<f64>) -> Self {
        let tolerance = tolerance.map(|bound| Tolerance {
            absolute: bound,
            relative: bound,
            covers_integers: false,
        });
        Self {
            mode,
            ignore_case: false,
            tolerance,
        }
    }

    /// The flags of the Kattis default validator.
    pub fn kattis(flags: &[String]) -> Result<Self, String> {
        let (mut mode, mut ignore_case) = (Mode::Tokens, true);
        let (mut absolute, mut relative) = (None, None);
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            let mut bound = || {
                let value = flags.next().and_then(|text| text.parse::<f64>().ok());
                value
                    .filter(|value| value.is_finite() && *value >= 0.0)
                    .ok_or(format!("`{flag}` needs a number, 0 or more, after it"))
            };
            match flag.as_str() {
                "case_sensitive" => ignore_case = false,
                "space_change_sensitive" => mode = Mode::Exact,
                "float_absolute_tolerance" => absolute = Some(bound()?),
                "float_relative_tolerance" => relative = Some(bound()?),
                "float_tolerance" => {
                    absolute = Some(bound()?);
                    relative = absolute;
                }
                _ => return Err(format!("the default validator has no flag `{flag}`")),
            }
        }
        let tolerance = absolute.or(relative).map(|_| Tolerance {
            absolute: absolute.unwrap_or(0.0),
            relative: relative.unwrap_or(0.0),
            covers_integers: true,
        });
        Ok(Self {
            mode,
            ignore_case,
            tolerance,
        })
    }

    /// Whether test data is used as saved, with its line ends and byte-order mark.
    pub fn keeps_bytes(&self) -> bool {
        self.mode == Mode::Exact
    }
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    pub input: PathBuf,
    /// Absent only where a checker or interactor can do without.
    pub answer: Option<PathBuf>,
    pub hidden: bool,
    pub options: CaseOptions,
}

/// What one case may set for itself. Part of the cache key, like [`Rules`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct CaseOptions {
    pub comparison: Comparison,
    pub seconds: Option<f64>,
    pub memory: Option<u64>,
    pub arguments: Vec<String>,
    pub validator_arguments: Vec<String>,
    /// Laid in the program's working folder.
    pub files: BTreeMap<String, Vec<u8>>,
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

#[derive(Clone, Copy, Debug)]
pub struct TimeDerivation {
    pub multiplier: f64,
    pub resolution: f64,
    /// Used when no solution can be run.
    pub fallback: Option<f64>,
}

impl TimeDerivation {
    pub fn limit_for(&self, slowest_seconds: f64) -> f64 {
        (slowest_seconds * self.multiplier / self.resolution)
            .ceil()
            .max(1.0)
            * self.resolution
    }
}
