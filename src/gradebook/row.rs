//! A report's results, gathered by author.

use crate::model::{Outcome, Points, Report};
use std::collections::HashMap;

/// One author's row of the gradebook. It has at least one result.
pub struct Row<'a> {
    pub author: &'a str,
    pub results: Vec<&'a Outcome>,
    by_problem: HashMap<&'a str, &'a Outcome>,
}

/// The rows, in the order of each author's first result.
pub fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut places = HashMap::new();
    for result in &report.results {
        let place = *places.entry(&result.author).or_insert(rows.len());
        if place == rows.len() {
            rows.push(Row {
                author: &result.author,
                results: Vec::new(),
                by_problem: HashMap::new(),
            });
        }
        rows[place].results.push(result);
        rows[place]
            .by_problem
            .entry(&result.problem)
            .or_insert(result);
    }
    rows
}

impl<'a> Row<'a> {
    pub fn on(&self, problem: &str) -> Option<&'a Outcome> {
        self.by_problem.get(problem).copied()
    }

    /// Whether this is one of the teacher's solutions, with a verdict that it is expected to earn.
    pub fn is_solution(&self) -> bool {
        self.results[0].expected.is_some()
    }

    /// There is no total if any result has no score.
    pub fn total(&self) -> Option<Points> {
        self.results
            .iter()
            .map(|result| result.exact_score.clone())
            .sum()
    }

    /// It is 0 if any result has no maximum.
    pub fn max_total(&self) -> Points {
        if self.results.iter().any(|result| result.unbounded) {
            return Points::default();
        }
        self.results
            .iter()
            .map(|result| result.exact_max_score.clone())
            .sum()
    }
}
