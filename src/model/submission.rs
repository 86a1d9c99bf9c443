//! Who handed in what, and the files that a program consists of.

use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A program's files on disk, by their relative names.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub files: BTreeMap<String, PathBuf>,
    pub entry: Option<String>,
    pub language: Option<String>,
    /// The file or folder as its author knows it, for reports.
    pub shown_as: String,
}

/// A program's files in memory: what is hashed is then what is compiled.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Code {
    pub files: BTreeMap<String, Vec<u8>>,
    pub entry: Option<String>,
    pub language: Option<String>,
}

impl Code {
    /// Replaces each `{{name}}` of a package's constants. Not for students, whose `v{{n}}` is C++.
    pub fn with_constants(mut self, constants: &BTreeMap<String, String>) -> Self {
        for (name, value) in constants {
            let marker = format!("{{{{{name}}}}}");
            for text in self.files.values_mut() {
                let (mut replaced, mut from) = (Vec::new(), 0);
                for start in memchr::memmem::find_iter(text, &marker) {
                    replaced.extend([&text[from..start], value.as_bytes()].concat());
                    from = start + marker.len();
                }
                *text = [&replaced, &text[from..]].concat();
            }
        }
        self
    }
}

#[derive(Clone, Debug, Default)]
pub struct Author {
    pub label: String,
    pub id: Option<String>,
    /// By problem name. A lone source file has one entry, a folder one for every problem.
    pub work: BTreeMap<String, Work>,
    pub late: bool,
    /// Files that were passed over, and why.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Work {
    Handed(Source),
    Missing,
    /// Something was handed in, but only a person can say what to grade.
    Unclear(String),
}
