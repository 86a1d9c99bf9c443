//! The records in which a harness reports on each test, and how they are picked out of its standard output.
//! The rest of that output is what the program printed.

use crate::model::Decorators;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Record {
    /// The framework has started, and none of the program has run yet.
    Ready,
    /// The tests have been imported.
    Loaded,
    Start {
        id: String,
        name: String,
        file: String,
        title: Option<String>,
        #[serde(default)]
        decorators: Decorators,
    },
    End {
        failure: Option<TestFailure>,
        /// The share of its points that the test has given, if it gives partial credit.
        share: Option<f64>,
    },
    /// No test whose id starts with this one can run.
    Blocked {
        id: String,
        failure: TestFailure,
    },
    /// One example of a doctest begins.
    Step {
        id: String,
    },
    /// A statement of a notebook begins. Without an id, the notebook has ended.
    Statement {
        id: Option<String>,
    },
    /// A notebook's cell has stopped at this file and line. Without an exception, it was stopped by us.
    Stopped {
        place: (String, usize),
        exception: Option<String>,
    },
    Lap,
    Done,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    #[default]
    Wrong,
    Raised,
    Skipped,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct TestFailure {
    pub kind: FailureKind,
    pub exception: String,
    pub message: String,
    pub call: String,
    pub expected: Option<String>,
    pub got: Option<String>,
    /// The file and line in the program, and those in the tests.
    pub place: Option<(String, usize)>,
    pub test_place: Option<(String, usize)>,
    pub on_import: bool,
    /// What the test uses and the program lacks.
    pub missing: Option<String>,
}

pub struct OutputPiece<'a> {
    pub printed_before: &'a [u8],
    pub begins_lap: bool,
    /// `None` after the last record, or where the process died while writing one.
    pub record: Option<Record>,
}

pub const LAP_SIGN: u8 = b'!';

pub fn entries<'a>(output: &'a [u8], mark: &str) -> Vec<OutputPiece<'a>> {
    let mut entries = Vec::new();
    let mut rest = output;
    while let Some(start) = memchr::memmem::find(rest, mark.as_bytes()) {
        let line = &rest[start + mark.len()..];
        let end = memchr::memchr(b'\n', line).map_or(line.len(), |end| end + 1);
        entries.push(OutputPiece {
            printed_before: &rest[..start],
            begins_lap: line.first() == Some(&LAP_SIGN),
            record: line
                .get(1..end)
                .and_then(|json| serde_json::from_slice(json).ok()),
        });
        rest = &line[end..];
    }
    entries.push(OutputPiece {
        printed_before: rest,
        begins_lap: false,
        record: None,
    });
    entries
}

/// One test in the report of a teacher's command.
#[derive(Debug, Default, PartialEq)]
pub struct Reported {
    pub suite: String,
    /// The groups around it that `suite` does not name, such as `describe` blocks.
    pub groups: String,
    pub name: String,
    pub seconds: f64,
    pub failure: Option<String>,
    /// Whether it was skipped, or is marked as still to do.
    pub is_skipped: bool,
}

/// What a teacher's command has written.
#[derive(Debug, Default)]
pub struct CommandReport {
    pub tests: Vec<Reported>,
    /// Why the report is known to lack some tests.
    pub incomplete: Option<String>,
}
