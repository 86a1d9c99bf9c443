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
        self.names().0
    }

    /// The name in words, such as "wrong answer".
    pub fn meaning(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Ac => ("AC", "accepted"),
            Self::Wa => ("WA", "wrong answer"),
            Self::Tle => ("TLE", "time limit exceeded"),
            Self::Mle => ("MLE", "memory limit exceeded"),
            Self::Ole => ("OLE", "output limit exceeded"),
            Self::Re => ("RE", "runtime error"),
            Self::Ce => ("CE", "compile error"),
            Self::Je => ("JE", "judge error"),
            Self::Miss => ("MISS", "not handed in"),
            Self::Skip => ("SKIP", "not run"),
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
