//! Divides a job's tasks among machines, so that each one works out the same division by itself.

use super::keys::{CaseKey, digest, file_digest, tree_digest};
use super::plan::{Role, Subject, Task};
use crate::files::listing::code_of;
use crate::model::{Blame, PartMethod, PartSpec, Problem, Result};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::str::FromStr;

pub const MAX_SHARDS: usize = 10_000;
/// Compiling a program is taken to cost as much as running this many cases.
const CASES_PER_COMPILE: usize = 20;

/// One machine's part of a job, written `I/N`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// Counted from 1.
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        const NEEDED: &str = "must be I/N, such as 1/4, with I from 1 to N and N at most 10000";
        let (index, count) = text.split_once('/').ok_or(NEEDED)?;
        let (Ok(index), Ok(count)) = (index.parse(), count.parse()) else {
            return Err(NEEDED);
        };
        if !(1..=count).contains(&index) || count > MAX_SHARDS {
            return Err(NEEDED);
        }
        Ok(Self { index, count })
    }
}

impl Shard {
    /// Returns the indices of this shard's tasks. Tasks are dealt heaviest first, each to the least
    /// loaded shard.
    pub(super) fn positions(self, tasks: &[Task], problems: &[Problem]) -> Vec<usize> {
        let weight = |position: usize| match tasks[position].subject {
            Subject::Missing(_) | Subject::Unclear(_) => 1,
            Subject::Builtin(_) | Subject::Source(_) => {
                CASES_PER_COMPILE + problems[tasks[position].problem].cases.len()
            }
        };
        let mut heaviest_first: Vec<usize> = (0..tasks.len()).collect();
        heaviest_first.sort_by_key(|&position| Reverse(weight(position)));

        // Each is a load and the index of the shard that carries it.
        let mut loads: BTreeSet<(usize, usize)> =
            (1..=self.count).map(|shard| (0, shard)).collect();
        let mut own = Vec::new();
        for position in heaviest_first {
            let (load, shard) = loads.pop_first().unwrap_or_default();
            loads.insert((load + weight(position), shard));
            if shard == self.index {
                own.push(position);
            }
        }
        own.sort_unstable();
        own
    }
}

/// Returns a digest of the job, which is the same on every machine that was given the same job, wherever its
/// files lie. `settings` is whatever else the shards must agree on.
pub fn plan_digest(
    tasks: &[Task],
    problems: &[Problem],
    settings: &impl Serialize,
) -> Result<String> {
    let mut parts = Vec::new();
    for problem in problems {
        parts.push(problem_digest(problem)?);
    }
    for task in tasks {
        parts.push(task_digest(task)?);
    }
    Ok(digest(&(env!("CARGO_PKG_VERSION"), parts, settings))
        .to_hex()
        .to_string())
}

fn problem_digest(problem: &Problem) -> Result<[u8; 32]> {
    let mut cases = Vec::new();
    for case in &problem.cases {
        cases.push((
            &case.name,
            case.hidden,
            *CaseKey::of(case)?.digest.as_bytes(),
        ));
    }
    let parts: Vec<_> = problem
        .parts
        .iter()
        .map(|part| part_digest(part))
        .collect::<Result<_>>()?;
    let scoring = (format!("{:?}", problem.scoring), parts, &problem.starter);
    Ok(digest(&(
        &problem.name,
        &problem.rules,
        &problem.grader,
        scoring,
        cases,
    ))
    .into())
}

fn part_digest(part: &PartSpec) -> Result<[u8; 32]> {
    let method = match &part.method {
        PartMethod::Linter(setup) => digest(setup),
        PartMethod::StudentTests { file, bugs } => {
            let codes: Vec<_> = bugs
                .iter()
                .map(|bug| Ok((&bug.title, code_of(&bug.source)?)))
                .collect::<Result<_>>()?;
            digest(&(file, codes))
        }
        other => digest(&format!("{other:?}")),
    };
    Ok(digest(&(&part.name, &part.points, method.as_bytes())).into())
}

fn task_digest(task: &Task) -> Result<[u8; 32]> {
    let mut files = Vec::new();
    if let Subject::Source(source) = task.subject {
        for (name, path) in &source.files {
            files.push((name.as_str(), file_digest(path, Blame::Submission)?));
        }
        if let Some(surroundings) = &source.surroundings {
            files.push(("", tree_digest(&surroundings.tree)?.content));
        }
    }
    let expectation = match task.role {
        Role::Solution(solution) => Some(format!("{:?}", solution.expectation)),
        Role::Student(_) | Role::Reference => None,
    };
    Ok(digest(&(task.role.key(), task.problem, files, expectation)).into())
}
