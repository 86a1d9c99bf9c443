//! The parts that judge.toml adds to a problem, or to the whole assignment, besides its cases.

use super::marks::{PartSummary, Rubric};
use super::points::Points;
use super::submission::Source;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub struct PartSpec {
    pub name: String,
    pub points: Points,
    pub method: PartMethod,
}

/// How a part is scored.
#[derive(Clone, Debug)]
pub enum PartMethod {
    ByHand(Rubric),
    Linter(LinterSetup),
    Rules {
        forbid: Vec<String>,
        require: Vec<String>,
    },
    MemoryCheck,
    StudentTests {
        file: String,
        bugs: Vec<Bug>,
    },
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct LinterSetup {
    /// The name of a ready linter. Without one, `command` is the teacher's own.
    pub name: Option<String>,
    pub command: Vec<String>,
    /// The teacher's settings for the linter, or the scripts that `command` names, by their names.
    pub files: BTreeMap<String, Vec<u8>>,
    pub per_finding: Points,
    pub most_per_rule: Option<usize>,
    pub allows_silencing: bool,
}

/// The solver with one bug planted in it.
#[derive(Clone, Debug)]
pub struct Bug {
    pub title: String,
    pub source: Source,
}

impl PartSpec {
    pub fn summary(&self) -> PartSummary {
        let rubric = match &self.method {
            PartMethod::ByHand(rubric) => Some(rubric.clone()),
            _ => None,
        };
        PartSummary {
            name: self.name.clone(),
            points: self.points.clone(),
            rubric,
        }
    }
}
