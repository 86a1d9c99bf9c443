//! The score and the findings of a part that consists of cases. The problem's groups score all of its
//! cases together, so this only says which share of that score is the part's.

use super::part::Measured;
use crate::engine::score::{CaseShare, case_shares};
use crate::model::{CaseResult, Cause, Finding, PartScore, Points, Result, Verdict};
use std::collections::HashMap;
use std::ops::Range;

pub fn score_of(name: &str, cases: Range<usize>, measured: &Measured) -> Result<PartScore> {
    let outcome = measured.outcome;
    let problem = measured.prepared.problem;
    let mut part = PartScore {
        part: name.into(),
        exact_score: outcome.exact_score.clone(),
        exact_max_score: outcome.exact_max_score.clone(),
        findings: Vec::new(),
        fault: None,
    };
    let is_the_only_part = cases.len() == problem.cases.len();
    if is_the_only_part
        && outcome.exact_score.as_ref() == Some(&outcome.exact_max_score)
        && outcome.verdict == Verdict::Ac
    {
        return Ok(part);
    }
    let shares = case_shares(
        &problem.scoring,
        problem.cases.len(),
        &outcome.cases,
        measured.grades,
    )?;
    let own_shares = &shares[cases.clone()];
    if !is_the_only_part {
        part.exact_max_score = own_shares
            .iter()
            .flatten()
            .map(|share| share.worth.clone())
            .sum();
        let lost: Points = own_shares
            .iter()
            .flatten()
            .map(|share| share.lost.clone())
            .sum();
        part.exact_score = part.exact_score.map(|_| &part.exact_max_score - &lost);
    }
    match outcome.cases.get(cases) {
        Some(results) => part.findings = findings_of(results, own_shares),
        None if matches!(outcome.verdict, Verdict::Ce | Verdict::Miss) => {
            part.findings.push(Finding {
                text: String::new(),
                points: Some(&Points::default() - &part.exact_max_score),
                cause: Cause::Verdict {
                    verdict: outcome.verdict,
                },
                places: measured.compile_error.into_iter().cloned().collect(),
                for_staff: false,
            })
        }
        None => {}
    }
    if part.exact_score.is_none() {
        for finding in &mut part.findings {
            finding.points = None;
        }
    }
    Ok(part)
}

/// Cases that fail from one cause, at the same places, make one finding.
fn findings_of(results: &[CaseResult], shares: &[Option<CaseShare>]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut positions = HashMap::new();
    for (result, share) in results.iter().zip(shares) {
        let lost = share.as_ref().map(|share| &share.lost);
        if !result.verdict.is_failure() && lost.is_none_or(Points::is_zero) {
            continue;
        }
        let cause = result.cause.clone().unwrap_or(Cause::Verdict {
            verdict: result.verdict,
        });
        let for_staff = result.hidden || result.for_staff;
        let position = *positions
            .entry((cause.clone(), &result.places, for_staff))
            .or_insert(findings.len());
        if position == findings.len() {
            findings.push(Finding {
                text: String::new(),
                points: Some(Points::default()),
                cause,
                places: result.places.clone(),
                for_staff,
            });
        }
        let points = &mut findings[position].points;
        *points = points
            .as_ref()
            .zip(lost)
            .map(|(points, lost)| points - lost);
    }
    findings
}
