//! Joins the reports of a job's shards into the report that one run would have given. Nothing is
//! run again, so shards that disagree are refused.

use super::insight;
use super::shard::MAX_SHARDS;
use crate::model::{Outcome, Points, Report, Result, ShardMark, bail, text};
use std::collections::HashMap;

struct ShardReport {
    file_name: String,
    mark: ShardMark,
    report: Report,
}

/// Merges the shards' reports into one. Each report comes with the name of its file. One whole report passes
/// through as it is.
pub fn merge(mut reports: Vec<(String, Report)>) -> Result<Report> {
    for (file_name, report) in &reports {
        check_scores_unedited(file_name, report)?;
    }
    if let [(_, whole)] = &mut reports[..]
        && whole.shard.is_none()
    {
        return Ok(std::mem::take(whole));
    }
    let mut parts = Vec::new();
    for (file_name, mut report) in reports {
        let Some(mark) = report.shard.take() else {
            bail!(
                CommandLine,
                "{file_name} is a whole report, not one made with --shard"
            );
        };
        parts.push(ShardReport {
            file_name,
            mark,
            report,
        });
    }
    let Some(first) = parts.first() else {
        bail!(CommandLine, "there is no report to merge")
    };
    check_every_shard_once(first, &parts)?;

    let total_results = first.mark.total_results;
    let mut merged = Report {
        results: Vec::new(),
        ..first.report.clone()
    };
    for part in &parts {
        absorb_details(&mut merged, &part.report)?;
    }
    merged.results = results_in_order(parts, total_results)?;
    insight::conclude(&mut merged);
    insight::drop_digests(&mut merged);
    Ok(merged)
}

/// Fails if a rounded score disagrees with its exact one. Reports use the exact scores, so such an edit
/// would be silently lost.
fn check_scores_unedited(file_name: &str, report: &Report) -> Result<()> {
    let agree = |rounded: Option<f64>, exact: Option<&Points>| match (rounded, exact) {
        (Some(rounded), Some(exact)) => {
            (rounded - exact.to_f64()).abs() <= 1e-9 * rounded.abs().max(1.0)
        }
        (rounded, exact) => rounded.is_none() && exact.is_none(),
    };
    for result in &report.results {
        let field = if !agree(result.score, result.exact_score.as_ref()) {
            "score"
        } else if !agree(Some(result.max_score), Some(&result.exact_max_score)) {
            "max_score"
        } else {
            continue;
        };
        bail!(
            CommandLine,
            "{file_name}: the `{field}` of {} on {} was edited, but a report holds only what was measured. \
             Undo the edit, and give the grade in a file for --adjust",
            result.author.0,
            result.problem
        );
    }
    Ok(())
}

fn check_every_shard_once(first: &ShardReport, parts: &[ShardReport]) -> Result<()> {
    let count = first.mark.count;
    let mut file_of_shard = HashMap::new();
    for ShardReport {
        file_name,
        mark,
        report,
    } in parts
    {
        if mark.count != count
            || mark.plan != first.mark.plan
            || report.isolation != first.report.isolation
        {
            bail!(
                CommandLine,
                "{file_name} and {} are not shards of one job: their cases, submissions, settings, \
                 isolation or shard counts differ",
                first.file_name
            );
        }
        if let Some(earlier) = file_of_shard.insert(mark.index, file_name) {
            bail!(
                CommandLine,
                "shard {}/{count} is repeated: it is in both {earlier} and {file_name}",
                mark.index
            );
        }
    }
    let absent = (1..=count.min(MAX_SHARDS)).filter(|index| !file_of_shard.contains_key(index));
    let missing: Vec<String> = absent.map(|index| format!("{index}/{count}")).collect();
    if !missing.is_empty() {
        bail!(
            CommandLine,
            "missing shard {}: give the report of every shard",
            text::some_of(&missing, 10)
        );
    }
    Ok(())
}

/// Takes over what only this shard may know: derived time limits, notes, and how long it took.
fn absorb_details(merged: &mut Report, shard: &Report) -> Result<()> {
    for (known, problem) in merged.problems.iter_mut().zip(&shard.problems) {
        known.fault = known.fault.take().or(problem.fault.clone());
        // A shard derives only the time limits that it needs.
        if problem.time_limit <= 0.0 {
            continue;
        }
        if known.time_limit > 0.0 && known.time_limit != problem.time_limit {
            bail!(
                Course,
                "the shards derived different time limits for {}; set its `time_limit` in judge.toml and grade again",
                problem.name
            );
        }
        known.time_limit = problem.time_limit;
    }
    for note in shard.notes.iter().filter(|note| note.author.is_none()) {
        if !merged.notes.contains(note) {
            merged.notes.push(note.clone());
        }
    }
    if shard.decisions != merged.decisions {
        bail!(
            CommandLine,
            "the shards were given different --roster, --adjust or [late]; give each the same, or give them to the merge alone"
        );
    }
    merged.inputs.extend_from_slice(&shard.inputs);
    merged.tools.extend_from_slice(&shard.tools);
    merged.tools.sort();
    merged.tools.dedup();
    merged.seconds = merged.seconds.max(shard.seconds);
    Ok(())
}

fn results_in_order(parts: Vec<ShardReport>, total: usize) -> Result<Vec<Outcome>> {
    let each_has_a_position = parts
        .iter()
        .all(|part| part.mark.positions.len() == part.report.results.len());
    let mut placed: Vec<(usize, Outcome)> = Vec::new();
    for part in parts {
        placed.extend(part.mark.positions.into_iter().zip(part.report.results));
    }
    placed.sort_by_key(|(position, _)| *position);
    if !each_has_a_position || !placed.iter().map(|(position, _)| *position).eq(0..total) {
        bail!(
            CommandLine,
            "the shards do not hold each result exactly once; was a report edited?"
        );
    }
    Ok(placed.into_iter().map(|(_, result)| result).collect())
}
