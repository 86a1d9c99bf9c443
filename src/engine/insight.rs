//! What the results say of the class as a whole, and of the cases.

use crate::model::{CaseResult, Cluster, Hint, Outcome, Report, SuspectCase, Verdict};
use std::collections::HashMap;

/// Fewer can agree by chance, or by copying.
const FEWEST_TO_DOUBT_A_CASE: usize = 3;

/// Fills in the clusters and suspect cases, and drops the digests that they were found by.
pub fn conclude(report: &mut Report) {
    for problem in &report.problems {
        let results: Vec<&Outcome> = report
            .results
            .iter()
            .filter(|result| result.problem == problem.name && result.expected.is_none() && !result.cases.is_empty())
            .collect();
        report.clusters.extend(clusters(&results));
        report.suspect_cases.extend((0..problem.case_count).filter_map(|index| suspect_case(&results, index)));
    }
    report.results.iter_mut().flat_map(|result| &mut result.cases).for_each(|case| case.output_digest = None);
}

/// The largest first.
fn clusters(results: &[&Outcome]) -> Vec<Cluster> {
    let (mut clusters, mut places) = (Vec::<Cluster>::new(), HashMap::new());
    for result in results.iter().filter(|result| result.verdict.is_failure() && !result.has_judge_error()) {
        // Where the mistake has a name, its outputs may differ: prompts are worded in many ways.
        let way = |case: &CaseResult| {
            (case.name.clone(), case.verdict, case.hint, case.output_digest.filter(|_| case.hint.is_none()))
        };
        let key = super::keys::digest(&result.failures().map(way).collect::<Vec<_>>());
        let place = *places.entry(key).or_insert(clusters.len());
        if place == clusters.len() {
            let (hint, cases) = (
                result.failures().find_map(|case| case.hint),
                result.failures().map(|case| case.name.clone()).collect(),
            );
            clusters.push(Cluster {
                problem: result.problem.clone(),
                verdict: result.verdict,
                hint,
                cases,
                authors: Vec::new(),
            });
        }
        clusters[place].authors.push(result.author.clone());
    }
    clusters.retain(|cluster| cluster.authors.len() > 1);
    clusters.sort_by_key(|cluster| std::cmp::Reverse(cluster.authors.len()));
    clusters
}

fn suspect_case(results: &[&Outcome], index: usize) -> Option<SuspectCase> {
    let ran: Vec<&CaseResult> = results
        .iter()
        .filter_map(|result| result.cases.get(index))
        .filter(|case| case.verdict != Verdict::Skip)
        .collect();
    // A class can share a mistake, and these ones show the answer file to be right.
    let is_unexplained =
        |case: &&&CaseResult| !matches!(case.hint, Some(Hint::IntegerOverflow | Hint::NoOutput | Hint::WroteFile));
    let mut counts: HashMap<u64, usize> = HashMap::new();
    ran.iter()
        .filter(is_unexplained)
        .filter_map(|case| case.output_digest)
        .for_each(|digest| *counts.entry(digest).or_default() += 1);
    let agreeing = counts
        .into_values()
        .max()
        .filter(|&agreeing| agreeing >= FEWEST_TO_DOUBT_A_CASE && 2 * agreeing > ran.len())?;
    Some(SuspectCase { problem: results[0].problem.clone(), case: ran[0].name.clone(), agreeing, of: ran.len() })
}
