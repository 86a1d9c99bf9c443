//! The lines of `--since`: whose score differs from an earlier report's.

use crate::gradebook::{Row, rows};
use crate::model::{Outcome, Points, Report};
use std::collections::{BTreeMap, HashMap};

/// The verdict and the grade, as in "WA 7.5".
fn standing(row: &Row, result: &Outcome) -> String {
    format!("{} {}", result.verdict, shown(row.score(result)))
}

fn shown(score: Option<Points>) -> String {
    score.map_or("-".into(), |score| score.to_string())
}

/// Each new row's counterpart in the earlier report, even if only one of the two reports had a roster.
fn earlier_rows<'r, 'a>(old: &'r [Row<'a>], new: &[Row]) -> Vec<Option<&'r Row<'a>>> {
    let by_id: HashMap<_, _> = old.iter().map(|row| (&row.person.id, row)).collect();
    let as_author = |row: &Row| {
        row.person
            .site_id
            .clone()
            .unwrap_or(row.results[0].author.0.clone())
    };
    let by_author: HashMap<_, _> = old.iter().map(|row| (as_author(row), row)).collect();
    let earlier = |row: &Row| {
        let lacks_a_roster =
            |other: &&&Row| other.person.enrolled.is_none() || row.person.enrolled.is_none();
        by_id
            .get(&row.person.id)
            .or(by_author.get(&as_author(row)).filter(lacks_a_roster))
            .copied()
    };
    new.iter().map(earlier).collect()
}

pub fn changes(old: &Report, new: &Report) -> Vec<String> {
    let (old_rows, new_rows) = (rows(old), rows(new));
    let mut unseen = BTreeMap::new();
    for row in &old_rows {
        unseen.extend(
            row.results
                .iter()
                .map(|&result| ((row.label(), &result.problem), (row, result))),
        );
    }
    let mut lines = Vec::new();
    for (row, earlier_row) in new_rows.iter().zip(earlier_rows(&old_rows, &new_rows)) {
        for result in &row.results {
            let earlier = earlier_row.and_then(|row| Some((row, row.on(&result.problem)?)));
            if let Some((row, _)) = earlier {
                unseen.remove(&(row.label(), &result.problem));
            }
            if earlier
                .is_none_or(|(old_row, old_result)| old_row.score(old_result) != row.score(result))
            {
                let before = earlier.map_or("new".into(), |(row, result)| standing(row, result));
                lines.push(format!(
                    "{}, {}: {before} -> {}",
                    row.label(),
                    result.problem,
                    standing(row, result)
                ));
            }
        }
        let has_own_steps = |row: &Row| {
            row.grade
                .is_some_and(|grade| !grade.total.adjustments.is_empty())
        };
        if let Some(earlier) = earlier_row
            && (has_own_steps(earlier) || has_own_steps(row))
            && earlier.total() != row.total()
        {
            lines.push(format!(
                "{}, total: {} -> {}",
                row.label(),
                shown(earlier.total()),
                shown(row.total())
            ));
        }
    }
    for ((label, problem), (row, result)) in unseen {
        // A shard, or a run without this problem, says nothing of whether the work is gone.
        if new.shard.is_none() && new.problems.iter().any(|graded| graded.name == *problem) {
            lines.push(format!(
                "{label}, {problem}: {} -> no longer there",
                standing(row, result)
            ));
        }
    }
    if lines.is_empty() {
        lines.push("none".into());
    }
    lines
}
