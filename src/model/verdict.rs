use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    Wa,
    Tle,
    Mle,
    Ole,
    Re,
    Ce,
    Je,
    Miss,
    #[default]
    Skip,
}

impl Verdict {
    pub fn code(self) -> &'static str {
        self.names().0
    }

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

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Ac | Self::Skip)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.code())
    }
}
