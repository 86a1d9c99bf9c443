//! In memory, the whole assignment's parts are one more problem. The JSON file keeps them apart, so that
//! its `problems` and `results` are the real ones alone.

use crate::model::{ProblemSummary, Report, StoredAssignment, WHOLE_ASSIGNMENT};
use std::borrow::Cow;

/// Moves the whole assignment's parts and results into `assignment`. A shard is left as it is, as the merge
/// goes by its results' positions.
pub fn set_apart(mut report: Cow<Report>) -> Cow<Report> {
    let position = report
        .problems
        .iter()
        .position(|problem| problem.name == WHOLE_ASSIGNMENT);
    if let Some(position) = position.filter(|_| report.shard.is_none()) {
        let stored = report.to_mut();
        let parts = stored.problems.remove(position).parts;
        let results = stored
            .results
            .extract_if(.., |result| result.is_the_whole_assignments())
            .collect();
        stored.assignment = Some(StoredAssignment { parts, results });
    }
    report
}

pub fn put_back(report: &mut Report) {
    if let Some(StoredAssignment { parts, results }) = report.assignment.take() {
        report.problems.push(ProblemSummary {
            name: WHOLE_ASSIGNMENT.into(),
            parts,
            ..ProblemSummary::default()
        });
        report.results.extend(results);
    }
}
