//! The verdicts, and what each is called.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The result of a case, or of a program on a whole problem.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// Accepted.
    Ac,
    /// Wrong answer.
    Wa,
    /// Time limit exceeded.
    Tle,
    /// Memory limit exceeded.
    Mle,
    /// Output limit exceeded.
    Ole,
    /// Runtime error: the program crashed, or its exit status was not 0.
    Re,
    /// Compile error.
    Ce,
    /// Judge error: there is no trustworthy result, and the author is not to blame.
    Je,
    /// Not handed in.
    Miss,
    /// Not run.
    #[default]
    Skip,
}

impl Verdict {
    /// The short name, such as `WA`.
    pub fn code(self) -> &'static str {
        match self {
            Self::Ac => "AC",
            Self::Wa => "WA",
            Self::Tle => "TLE",
            Self::Mle => "MLE",
            Self::Ole => "OLE",
            Self::Re => "RE",
            Self::Ce => "CE",
            Self::Je => "JE",
            Self::Miss => "MISS",
            Self::Skip => "SKIP",
        }
    }

    /// The name in words, such as "wrong answer".
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Ac => "accepted",
            Self::Wa => "wrong answer",
            Self::Tle => "time limit exceeded",
            Self::Mle => "memory limit exceeded",
            Self::Ole => "output limit exceeded",
            Self::Re => "runtime error",
            Self::Ce => "compile error",
            Self::Je => "judge error",
            Self::Miss => "not handed in",
            Self::Skip => "not run",
        }
    }

    /// Whether it is anything but accepted or not run.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skip)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.code())
    }
}
