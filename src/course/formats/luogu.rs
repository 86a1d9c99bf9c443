//! Luogu's config.yml: limits, scores and subtasks, keyed by a case's input or answer file.

use crate::course::config::{Mebibytes, NonNegative, Seconds};
use crate::course::groups::DEFAULT_POINTS;
use crate::files::listing::name_of;
use crate::files::yaml::{checked, read_yaml};
use crate::model::{
    Blame, Case, CaseOptions, Context, Group, Member, OrBlame, Points, Result, Rule, bail,
};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// `isPretest` says when a case is run in a contest, not how.
const KEYS: [&str; 5] = [
    "timeLimit",
    "memoryLimit",
    "score",
    "subtaskId",
    "isPretest",
];

#[derive(Clone, Default)]
struct Entry {
    score: Option<f64>,
    subtask_id: Option<u32>,
}

/// Sets the cases' limits, and returns the scoring if the file gives any.
pub fn apply(path: &Path, cases: &mut [Case]) -> Result<Option<Group>> {
    let file = read_yaml(path)?;
    if file.is_empty() {
        return Ok(None);
    }
    let files = cases.iter().enumerate().flat_map(|(index, case)| {
        [Some(&case.input), case.answer.as_ref()]
            .into_iter()
            .flatten()
            .map(move |file| (name_of(file), index))
    });
    let by_file: HashMap<String, usize> = files.collect();
    let mut entries = vec![Entry::default(); cases.len()];
    for (key, value) in file {
        let place = format!("{}, {key}", path.display());
        let Some(&index) = by_file.get(&key) else {
            bail!(
                Course,
                "{place}: no case has a file of that name; correct or remove the entry"
            )
        };
        read_entry(&value, &mut entries[index], &mut cases[index].options).context(place)?;
    }
    Ok(entries
        .iter()
        .any(|entry| entry.score.is_some() || entry.subtask_id.is_some())
        .then(|| scoring(&entries)))
}

fn read_entry(value: &Value, entry: &mut Entry, options: &mut CaseOptions) -> Result<()> {
    let keys = || KEYS.join(", ");
    let Some(given) = value.as_object() else {
        return if value.is_null() {
            Ok(())
        } else {
            bail!(Course, "it needs keys under it, of {}", keys())
        };
    };
    if let Some(unknown) = given.keys().find(|key| !KEYS.contains(&key.as_str())) {
        bail!(Course, "unknown key `{unknown}`; it can be {}", keys());
    }
    let amount =
        |key| checked::<NonNegative>(given, key).map(|amount| amount.map(|amount| amount.0));
    entry.score = amount("score")?.or(entry.score);
    entry.subtask_id = amount("subtaskId")?
        .map(|id| id as u32)
        .or(entry.subtask_id);
    if let Some(milliseconds) = amount("timeLimit")? {
        options.seconds = Some(
            Seconds::try_from(milliseconds / 1000.0)
                .or_blame(Blame::Course, "timeLimit / 1000")?
                .0,
        );
    }
    if let Some(kibibytes) = amount("memoryLimit")? {
        options.memory = Some(
            Mebibytes::try_from(kibibytes / 1024.0)
                .or_blame(Blame::Course, "memoryLimit / 1024")?
                .bytes(),
        );
    }
    Ok(())
}

fn scoring(entries: &[Entry]) -> Group {
    let score = |index: usize| entries[index].score.map(Points::written_as);
    let mut subtasks: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (index, entry) in entries.iter().enumerate() {
        subtasks
            .entry(entry.subtask_id.unwrap_or(0))
            .or_default()
            .push(index);
    }
    // How a subtask scores is set on the site, not in the file. Scores that add up to the total are
    // meant to be added; otherwise each case carries its subtask's worth, and the worst one counts.
    let adds_up = (0..entries.len()).map(score).sum::<Option<Points>>()
        == Some(Points::whole(DEFAULT_POINTS));
    let units: Vec<(String, Vec<usize>)> = if adds_up || subtasks.keys().eq([&0]) {
        (0..entries.len())
            .map(|index| (String::new(), vec![index]))
            .collect()
    } else {
        subtasks
            .into_iter()
            .map(|(id, cases)| (format!("subtask {id}"), cases))
            .collect()
    };
    let worth = |cases: &[usize]| cases.iter().filter_map(|&index| score(index)).min();
    let stated: Points = units.iter().filter_map(|(_, cases)| worth(cases)).sum();
    let unstated = units
        .iter()
        .filter(|(_, cases)| worth(cases).is_none())
        .count();
    let rest = (&Points::whole(DEFAULT_POINTS) - &stated)
        .max(Points::default())
        .share(unstated);
    let group = |(name, cases): &(String, Vec<usize>)| {
        Member::Group(Group::of_cases(
            name,
            cases.clone(),
            Rule::All(worth(cases).unwrap_or(rest.clone())),
        ))
    };
    Group {
        members: units.iter().map(group).collect(),
        ..Group::default()
    }
}
