//! Luogu's config.yml: limits, scores and subtasks, keyed by a case's input or answer file.

use super::config::{Mebibytes, NonNegative, Seconds};
use super::groups::DEFAULT_POINTS;
use super::tree::{name_of, read_yaml};
use crate::model::{Case, Context, Group, Member, Points, Result, Rule, bail};
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Entry {
    time_limit: Option<f64>,
    memory_limit: Option<f64>,
    score: Option<NonNegative>,
    subtask_id: Option<u32>,
    /// It says when a case is run in a contest, not how.
    #[serde(rename = "isPretest")]
    _is_pretest: bool,
}

/// Sets the cases' limits, and returns the scoring if the file gives any.
pub fn apply(path: &Path, cases: &mut [Case]) -> Result<Option<Group>> {
    let file = read_yaml(path)?;
    if file.is_empty() {
        return Ok(None);
    }
    let files = cases.iter().enumerate().flat_map(|(index, case)| {
        [Some(&case.input), case.answer.as_ref()].into_iter().flatten().map(move |file| (name_of(file), index))
    });
    let by_file: HashMap<String, usize> = files.collect();
    let mut entries = vec![Entry::default(); cases.len()];
    for (key, value) in file {
        let place = format!("{}, {key}", path.display());
        let Some(&index) = by_file.get(&key) else {
            bail!("{place}: no case has a file of that name; correct or remove the entry")
        };
        let (new, old) =
            (serde_json::from_value::<Option<Entry>>(value).context(&place)?.unwrap_or_default(), &mut entries[index]);
        (old.score, old.subtask_id) = (new.score.or(old.score), new.subtask_id.or(old.subtask_id));
        let options = &mut cases[index].options;
        if let Some(milliseconds) = new.time_limit {
            options.seconds =
                Some(Seconds::try_from(milliseconds / 1000.0).context(format_args!("{place}: timeLimit / 1000"))?.0);
        }
        if let Some(kibibytes) = new.memory_limit {
            options.memory = Some(
                Mebibytes::try_from(kibibytes / 1024.0).context(format_args!("{place}: memoryLimit / 1024"))?.bytes(),
            );
        }
    }
    Ok(entries.iter().any(|entry| entry.score.is_some() || entry.subtask_id.is_some()).then(|| scoring(&entries)))
}

fn scoring(entries: &[Entry]) -> Group {
    let score = |index: usize| entries[index].score.map(|score| Points::written_as(score.0));
    let mut subtasks: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (index, entry) in entries.iter().enumerate() {
        subtasks.entry(entry.subtask_id.unwrap_or(0)).or_default().push(index);
    }
    // How a subtask scores is set on the site, not in the file. Scores that add up to the total are
    // meant to be added; otherwise each case carries its subtask's worth, and the worst one counts.
    let adds_up = (0..entries.len()).map(score).sum::<Option<Points>>() == Some(Points::whole(DEFAULT_POINTS));
    let units: Vec<(String, Vec<usize>)> = if adds_up || subtasks.keys().eq([&0]) {
        (0..entries.len()).map(|index| (String::new(), vec![index])).collect()
    } else {
        subtasks.into_iter().map(|(id, cases)| (format!("subtask {id}"), cases)).collect()
    };
    let worth = |cases: &[usize]| cases.iter().filter_map(|&index| score(index)).min();
    let stated: Points = units.iter().filter_map(|(_, cases)| worth(cases)).sum();
    let unstated = units.iter().filter(|(_, cases)| worth(cases).is_none()).count();
    let rest = (&Points::whole(DEFAULT_POINTS) - &stated).max(Points::default()).share(unstated);
    let group = |(name, cases): &(String, Vec<usize>)| {
        Member::Group(Group::of_cases(name, cases.clone(), Rule::All(worth(cases).unwrap_or(rest.clone()))))
    };
    Group { members: units.iter().map(group).collect(), ..Group::default() }
}
