//! The list of results to produce, and its division into shards.

use super::keys::{CaseKey, digest, file_digest};
use crate::model::{Author, Problem, Result, Solution, Solver, Source, Work};
use crate::program::Languages;

/// One program on one problem.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub label: &'a str,
    pub author: Option<&'a Author>,
    pub solution: Option<&'a Solution>,
    /// An index into the problems.
    pub problem: usize,
    pub subject: Subject<'a>,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Builtin(&'a str),
    Source(&'a Source),
    Missing,
    Unclear(&'a str),
}

impl<'a> Entry<'a> {
    pub fn of_solution(solution: &'a Solution, problem: usize) -> Self {
        Self {
            label: &solution.label,
            author: None,
            solution: Some(solution),
            problem,
            subject: Subject::Source(&solution.source),
        }
    }
}

/// The authors' work or, without authors, the problems' own solvers and solutions.
pub fn entries<'a>(problems: &'a [Problem], authors: &'a [Author]) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for author in authors {
        for (index, work) in
            problems.iter().enumerate().filter_map(|(index, problem)| Some((index, author.work.get(&problem.name)?)))
        {
            let subject = match work {
                Work::Handed(source) => Subject::Source(source),
                Work::Missing => Subject::Missing,
                Work::Unclear(reason) => Subject::Unclear(reason),
            };
            entries.push(Entry { label: &author.label, author: Some(author), solution: None, problem: index, subject });
        }
    }
    for (index, problem) in problems.iter().enumerate().filter(|_| authors.is_empty()) {
        let subject = problem.solver.as_ref().map(|solver| match solver {
            Solver::Builtin(name) => Subject::Builtin(name),
            Solver::Source(source) => Subject::Source(source),
        });
        entries.extend(subject.map(|subject| Entry {
            label: "reference",
            author: None,
            solution: None,
            problem: index,
            subject,
        }));
        entries.extend(problem.solutions.iter().map(|solution| Entry::of_solution(solution, index)));
    }
    entries
}

#[derive(Clone, Copy, Debug)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;
    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        let valid = numbers.filter(|&(index, count)| (1..=count).contains(&index) && count <= 10_000);
        valid
            .map(|(index, count)| Self { index, count })
            .ok_or("must be I/N, such as 1/4, with I from 1 to N and N at most 10000")
    }
}

impl Shard {
    /// The positions of this shard's entries. The heaviest entry goes to the lightest shard, in turn.
    pub fn positions(self, entries: &[Entry], problems: &[Problem]) -> Vec<usize> {
        const CASES_PER_COMPILE: usize = 20;
        let weight = |entry: &Entry| {
            if matches!(entry.subject, Subject::Missing | Subject::Unclear(_)) {
                1
            } else {
                CASES_PER_COMPILE + problems[entry.problem].cases.len()
            }
        };
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_by_key(|&position| std::cmp::Reverse(weight(&entries[position])));
        let mut loads: std::collections::BTreeSet<(usize, usize)> = (1..=self.count).map(|shard| (0, shard)).collect();
        order.retain(|&position| {
            let (load, shard) = loads.pop_first().unwrap_or_default();
            loads.insert((load + weight(&entries[position]), shard));
            shard == self.index
        });
        order.sort_unstable();
        order
    }
}

/// The same on every machine that was given the same job, wherever its files lie.
pub fn plan_digest(entries: &[Entry], problems: &[Problem], languages: &Languages, flags: [bool; 2]) -> Result<String> {
    let of_problem = |problem: &Problem| {
        let cases = problem
            .cases
            .iter()
            .map(|case| Ok((&case.name, case.hidden, *CaseKey::of(case)?.digest.as_bytes())))
            .collect::<Result<Vec<_>>>()?;
        Ok(*digest(&(&problem.name, &problem.rules, &problem.grader, format!("{:?}", problem.scoring), cases))
            .as_bytes())
    };
    let of_entry = |entry: &Entry| {
        let files = if let Subject::Source(source) = entry.subject {
            source.files.iter().map(|(name, path)| Ok((name.clone(), file_digest(path)?))).collect::<Result<_>>()?
        } else {
            Vec::new()
        };
        Ok(*digest(&(
            entry.label,
            entry.problem,
            files,
            entry.solution.map(|solution| format!("{:?}", solution.expectation)),
        ))
        .as_bytes())
    };
    let parts = problems.iter().map(of_problem).chain(entries.iter().map(of_entry)).collect::<Result<Vec<_>>>()?;
    Ok(digest(&(env!("CARGO_PKG_VERSION"), parts, languages.all(), flags)).to_hex().to_string())
}
