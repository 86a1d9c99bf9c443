//! Why a program lost points, and where in its code. Decisions go by these types, and never by the
//! words of a message.

use super::names::file_name_of;
use super::verdict::Verdict;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Cause {
    /// Nothing is known beyond the verdict.
    Verdict {
        verdict: Verdict,
    },
    /// An exception or a panic that the program did not catch.
    Exception {
        name: String,
    },
    Signal {
        number: i32,
    },
    /// The program ended by itself, with a status other than 0.
    ExitStatus {
        status: i32,
    },
    /// A fault that a sanitizer reported, by the sanitizer's word for it.
    Sanitizer {
        fault: String,
    },
    /// The program ran out of time. `limit_ms` is the limit that it passed.
    Timeout {
        activity: Activity,
        limit_ms: u64,
    },
    /// The tests use a name that the program does not define.
    MissingName,
    /// A linter's finding, by the linter's name for its rule.
    Lint {
        rule: String,
    },
    /// A `forbid` or `require` rule that the code breaks.
    BrokenRule {
        rule: String,
    },
    /// A planted bug that the student's tests do not catch.
    MissedBug {
        title: String,
    },
    /// One of the student's tests, which fails on a right solution.
    DroppedTest,
    /// There is nothing that the part could be measured on.
    NothingToCheck,
}

/// What a program was doing when its time ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activity {
    Computing,
    /// Reading again and again at the end of its input.
    AskingForInput,
    WaitingForInput,
    Sleeping,
}

impl Activity {
    /// The message of such a timeout. It holds no test data.
    pub fn words(self, limit_ms: u64) -> String {
        let seconds = limit_ms as f64 / 1000.0;
        match self {
            Self::Computing => {
                format!("was computing, and used more than the limit of {seconds} s of CPU time")
            }
            Self::AskingForInput => format!(
                "kept asking for input, and used more than the limit of {seconds} s of CPU time"
            ),
            Self::WaitingForInput => {
                format!("was waiting for input past the limit of {seconds} s of wall time")
            }
            Self::Sleeping => format!("was sleeping past the limit of {seconds} s of wall time"),
        }
    }
}

/// A line of the author's code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// The file's name as the author knows it. Some runtimes leave out its folders.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
}

impl Place {
    /// The place whose parts a compiler or runtime has printed.
    pub fn parse(file: &str, line: &str) -> Option<Self> {
        Some(Self {
            file: file.trim_start_matches("./").into(),
            line: line.parse().ok()?,
        })
    }

    /// The place in a line that starts with `FILE:LINE`, as compilers' messages do.
    pub fn leading(message: &str) -> Option<Self> {
        let mut parts = message.lines().next()?.split(':');
        Self::parse(parts.next()?, parts.next()?)
    }

    pub fn is_in(&self, file: &str) -> bool {
        let has_folders = self.file.contains('/') && file.contains('/');
        if has_folders {
            self.file == file
        } else {
            file_name_of(&self.file) == file_name_of(file)
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}
