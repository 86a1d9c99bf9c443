//! Joins the reports of a job's shards into the report that one run would have given.

use super::insight;
use crate::model::{Error, Report, Result, bail, text};

/// Each report comes with the name of its file.
pub fn merge(mut shards: Vec<(String, Report)>) -> Result<Report> {
    if let [(_, whole)] = &mut shards[..]
        && whole.shard.is_none()
    {
        return Ok(std::mem::take(whole));
    }
    let mut marks = Vec::new();
    for (name, report) in &mut shards {
        marks.push(
            report.shard.take().ok_or_else(|| Error(format!("{name} is a whole report, not one made with --shard")))?,
        );
    }
    let (Some(first), Some((first_name, model))) = (marks.first(), shards.first()) else {
        bail!("there is no report to merge")
    };
    let mut merged = Report { results: Vec::new(), ..model.clone() };
    for (position, (mark, (name, report))) in marks.iter().zip(&shards).enumerate() {
        if (mark.count, &mark.plan, &report.isolation) != (first.count, &first.plan, &model.isolation) {
            bail!(
                "{name} and {first_name} are not shards of one job: their cases, submissions, settings, isolation or shard counts differ"
            );
        }
        if let Some(earlier) = marks[..position].iter().position(|earlier| earlier.index == mark.index) {
            bail!("shard {}/{} is repeated: it is in both {} and {name}", mark.index, mark.count, shards[earlier].0);
        }
        // A shard derives only the time limits that it needs.
        for (known, problem) in
            merged.problems.iter_mut().zip(&report.problems).filter(|(_, problem)| problem.time_limit > 0.0)
        {
            if known.time_limit > 0.0 && known.time_limit != problem.time_limit {
                bail!(
                    "the shards derived different time limits for {}; set its `time_limit` in judge.toml and grade again",
                    problem.name
                );
            }
            known.time_limit = problem.time_limit;
        }
        let new_notes: Vec<_> =
            report.notes.iter().filter(|note| note.author.is_none() && !merged.notes.contains(note)).cloned().collect();
        merged.notes.extend(new_notes);
        merged.seconds = merged.seconds.max(report.seconds);
    }
    let missing: Vec<String> = (1..=first.count.min(10_000))
        .filter(|index| marks.iter().all(|mark| mark.index != *index))
        .map(|index| format!("{index}/{}", first.count))
        .collect();
    if !missing.is_empty() {
        bail!("missing shard {}: give the report of every shard", text::some_of(&missing, 10));
    }
    let is_complete = marks.iter().zip(&shards).all(|(mark, (_, report))| mark.positions.len() == report.results.len());
    let mut placed: Vec<_> = marks
        .iter()
        .zip(shards)
        .flat_map(|(mark, (_, report))| mark.positions.iter().copied().zip(report.results))
        .collect();
    placed.sort_by_key(|(position, _)| *position);
    if !is_complete || !placed.iter().map(|(position, _)| *position).eq(0..first.total_results) {
        bail!("the shards do not hold each result exactly once; was a report edited?");
    }
    merged.results = placed.into_iter().map(|(_, result)| result).collect();
    insight::conclude(&mut merged);
    Ok(merged)
}
