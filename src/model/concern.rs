//! An entry of the report's list "Needs a look".

use serde::{Deserialize, Serialize};

/// What a concern is about. The kebab-case names are the stable codes of the JSON report.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ConcernKind {
    BrokenProblem,
    JudgeError,
    /// One of several files, or of several attempts, was graded.
    Choice,
    UnusedFilePasses,
    /// A file could not be read, or it is not clear whose it is.
    UnclearFile,
    DoubtedAnswer,
    /// A program fails here, but may well work on its author's machine.
    Fragile,
    /// A program gives different results on one case, so its score is partly luck.
    Varies,
    NothingHandedIn,
    NotOnRoster,
    /// It is not certain who of the roster the author is.
    UncertainMatch,
    /// The work is late, but it is not known by how much.
    LateUnknown,
    /// A part has marks from two markers, or marks on work that has changed since.
    DoubtfulMarks,
    /// The teacher's own cases do not catch a planted bug.
    UncaughtBug,
    /// A `hidden` pattern hides nothing.
    UnusedPattern,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    pub kind: ConcernKind,
    /// The label of the person whom it concerns.
    pub author: Option<String>,
    pub problem: Option<String>,
    pub text: String,
    /// What staff should do about it.
    pub next: String,
}
