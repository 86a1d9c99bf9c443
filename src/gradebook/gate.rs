//! Whether a run passes, which decides the exit status.

use super::row::{Row, rows};
use crate::model::{Outcome, Points, Report, Verdict};

/// How a command ends. The number is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Passed = 0,
    Failed = 1,
    Untrustworthy = 2,
}

/// Decides whether the run passes. Without `min_percent`, everything must be accepted.
pub fn gate(report: &Report, min_percent: Option<&Points>) -> Gate {
    let is_skipped = |result: &Outcome| result.verdict == Verdict::Skip;
    let nothing_ran = report.shard.is_none() && report.results.iter().all(is_skipped);
    let has_broken_problem = report
        .problems
        .iter()
        .any(|problem| problem.fault.is_some());
    if nothing_ran
        || has_broken_problem
        || rows(report)
            .iter()
            .any(|row| row.open_judge_errors().next().is_some())
    {
        Gate::Untrustworthy
    } else if failing_rows(report, min_percent).is_empty() {
        Gate::Passed
    } else {
        Gate::Failed
    }
}

/// The authors who do not pass the gate.
pub fn failing_rows<'a>(report: &'a Report, min_percent: Option<&Points>) -> Vec<Row<'a>> {
    let mut rows = rows(report);
    rows.retain(|row| !passes(report, row, min_percent));
    rows
}

/// Whether one row passes the gate. A problem with no maximum has no share in a percentage, so it must be
/// accepted.
fn passes(report: &Report, row: &Row, min_percent: Option<&Points>) -> bool {
    let (unbounded, bounded): (Vec<&Outcome>, Vec<&Outcome>) =
        row.results.iter().partition(|result| result.unbounded);
    let total = if unbounded.is_empty() {
        row.total().or_else(|| row.grade?.total.so_far.clone())
    } else {
        bounded.iter().map(|result| row.score(result)).sum()
    };
    // An unmarked part counts in neither the score nor the maximum, so that a gate in CI can be passed.
    let parts = row.grade.iter().flat_map(|grade| &grade.parts);
    let scored_parts = parts
        .filter(|part| part.exact_score.is_some())
        .map(|part| &part.exact_max_score);
    let max_total: Points = bounded
        .iter()
        .map(|result| &result.exact_max_score)
        .chain(scored_parts)
        .cloned()
        .sum();
    let is_scored = !row.is_solution() && !max_total.is_zero();
    match (min_percent, total) {
        // A shard holds only part of an author's points, so the merge applies this gate.
        (Some(_), Some(_)) if is_scored && report.shard.is_some() => true,
        (Some(percent), Some(total)) if is_scored => {
            &total * &Points::whole(100) >= percent * &max_total
                && !unbounded.iter().any(|result| row.fails(result))
        }
        _ => !row.results.iter().any(|result| row.fails(result)),
    }
}
