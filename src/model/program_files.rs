//! The list of a program's files: which of its author's files belong to it, and why. It is decided once,
//! and the build, the rules for code, the tests' imports, similarity and the page all go by it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramFile {
    pub name: String,
    pub role: FileRole,
}

/// A file's role in a program. The files that most surely belong to it sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileRole {
    /// The program starts in it.
    Entry,
    /// A source whose text another file includes, so that it is not compiled by itself.
    Included,
    /// An import or an include leads to it. For a header, this covers the source of the same name.
    Imported,
    /// It defines something that the program or the teacher's tests use.
    Called,
    /// Its name stands in the program's code, as that of a data file does.
    Mentioned,
    /// Code that lies in the program's own folder, but that nothing names.
    Beside,
    /// A source from elsewhere, which is compiled only if the program does not link without it.
    Spare,
    /// Left out, as it is one of the author's own tests.
    Test,
    /// Left out, as it lies in a folder of old versions.
    Old,
    /// Left out, as the course has its own file of that name.
    Replaced,
}

impl FileRole {
    /// Whether the program surely uses it.
    pub fn is_used(self) -> bool {
        self <= Self::Called
    }

    /// Whether it is a part of the program as its author would see it.
    pub fn belongs(self) -> bool {
        self <= Self::Beside
    }

    pub fn reason_to_leave_out(self) -> Option<&'static str> {
        match self {
            Self::Test => Some("a test"),
            Self::Old => Some("an old version"),
            Self::Replaced => Some("the course has its own"),
            _ => None,
        }
    }
}
