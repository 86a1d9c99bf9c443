//! A report's results, gathered by author.

use crate::model::{Outcome, Points, Report, StepKind, StudentGrade};
use std::collections::HashMap;

/// One author's row of the gradebook. It has at least one result.
#[derive(Clone)]
pub struct Row<'a> {
    pub author: &'a str,
    pub results: Vec<&'a Outcome>,
    /// There is none for a teacher's solution, or in a shard.
    pub grade: Option<&'a StudentGrade>,
    by_problem: HashMap<&'a str, &'a Outcome>,
}

/// The rows, in the order of each author's first result.
pub fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut places = HashMap::new();
    let grades: HashMap<&String, _> = report
        .grades
        .iter()
        .map(|grade| (&grade.author, grade))
        .collect();
    for result in &report.results {
        let place = *places.entry(&result.author).or_insert(rows.len());
        if place == rows.len() {
            rows.push(Row {
                author: &result.author,
                results: Vec::new(),
                grade: grades.get(&result.author).copied(),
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

    pub fn id(&self) -> &'a str {
        let on_roster = self.grade.and_then(|grade| grade.id.as_deref());
        on_roster
            .or(self.results[0].id.as_deref())
            .unwrap_or_default()
    }

    /// Whether the site has marked it late, or its time says so.
    pub fn is_late(&self) -> bool {
        let traces = self.grade.iter().flat_map(|grade| &grade.problems);
        let mut steps = traces.flat_map(|grade| &grade.trace.adjustments);
        self.results[0].late || steps.any(|step| step.kind == StepKind::Late)
    }

    /// The grade for one of the row's results, after lateness and adjustments.
    pub fn score(&self, result: &Outcome) -> Option<Points> {
        let trace = self.grade.and_then(|grade| grade.on(&result.problem));
        trace.map_or(result.exact_score.clone(), |trace| trace.score.clone())
    }

    fn is_settled(&self, result: &Outcome) -> bool {
        self.grade
            .is_some_and(|grade| grade.settles(&result.problem))
    }

    pub fn open_judge_errors(&self) -> impl Iterator<Item = &'a Outcome> {
        self.results
            .iter()
            .copied()
            .filter(|result| result.has_judge_error() && !self.is_settled(result))
    }

    /// Where staff have given a score, full marks pass.
    pub fn fails(&self, result: &Outcome) -> bool {
        if self.grade.is_some_and(|grade| grade.total.is_replaced()) {
            return self.total() < Some(self.max_total());
        }
        if self.is_settled(result) {
            self.score(result).as_ref() < Some(&result.exact_max_score)
        } else {
            result.fails()
        }
    }

    /// The final grade. There is none if any result has no score.
    pub fn total(&self) -> Option<Points> {
        if let Some(grade) = self.grade {
            return grade.total.score.clone();
        }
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
