//! The runs that one case's verdict rests on.

use super::verdict::Verdict;
use serde::{Deserialize, Serialize};

/// One run of a program on a case.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Try {
    pub reason: TryReason,
    pub verdict: Verdict,
}

/// Why a try was made. The kebab-case names are the stable codes of the JSON report.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TryReason {
    First,
    /// Other runs may have slowed the last try, or filled the disk.
    Alone,
    /// The last try crashed in a warm start.
    ColdStart,
    NoFinalLineBreak,
    InputAsSaved,
    /// The author's own input files are taken away.
    WithoutOwnFiles,
    TypedByWord,
    /// The input is a file, and no prompt is dropped.
    NotTyped,
    /// The same as an earlier try, to see whether chance decided that one.
    Repeat,
    MemoryCheck,
}

impl TryReason {
    /// What is said of a case that passes only on such a try.
    pub fn remark(self) -> &'static str {
        match self {
            Self::NoFinalLineBreak | Self::InputAsSaved => {
                "passes on the input as it was saved, with no final line break"
            }
            Self::WithoutOwnFiles => "passes without the author's own input file beside it",
            _ => "",
        }
    }
}
