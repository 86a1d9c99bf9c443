//! What a Luogu problem has besides its cases: limits and scores in config.yml, and a checker.

use crate::course::config::{Mebibytes, NonNegative, Seconds, Settings};
use crate::course::groups::DEFAULT_POINTS;
use crate::course::loader::{Loader, includes_testlib};
use crate::files::listing::{code_of, name_of};
use crate::files::yaml::{checked, read_yaml};
use crate::model::{
    Blame, Case, CaseOptions, Check, Context, Group, Member, OrBlame, Points, Protocol, Result,
    Rule, Validator, bail,
};
use crate::source::text_of;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// The keys of a case in config.yml. `isPretest` is ignored: it says when a contest runs a case, not how.
const KEYS: [&str; 5] = [
    "timeLimit",
    "memoryLimit",
    "score",
    "subtaskId",
    "isPretest",
];

#[derive(Clone, Default)]
struct CaseEntry {
    score: Option<Points>,
    subtask_id: Option<u32>,
}

/// Sets the cases' limits, and returns the scoring if the file gives any.
pub fn apply(path: &Path, cases: &mut [Case]) -> Result<Option<Group>> {
    let file = read_yaml(path)?;
    if file.is_empty() {
        return Ok(None);
    }
    let mut by_file = HashMap::new();
    for (index, case) in cases.iter().enumerate() {
        for path in case.paths() {
            by_file.insert(name_of(path), index);
        }
    }
    let mut entries = vec![CaseEntry::default(); cases.len()];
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
    let gives_scoring = entries
        .iter()
        .any(|entry| entry.score.is_some() || entry.subtask_id.is_some());
    Ok(gives_scoring.then(|| scoring(&entries)))
}

fn read_entry(value: &Value, entry: &mut CaseEntry, options: &mut CaseOptions) -> Result<()> {
    if value.is_null() {
        return Ok(());
    }
    let Some(given) = value.as_object() else {
        bail!(Course, "it needs keys under it, of {}", KEYS.join(", "));
    };
    if let Some(unknown) = given.keys().find(|key| !KEYS.contains(&key.as_str())) {
        bail!(
            Course,
            "unknown key `{unknown}`; it can be {}",
            KEYS.join(", ")
        );
    }
    if let Some(NonNegative(score)) = checked(given, "score")? {
        entry.score = Some(Points::written_as(score));
    }
    if let Some(NonNegative(id)) = checked(given, "subtaskId")? {
        entry.subtask_id = Some(id as u32);
    }
    if let Some(NonNegative(milliseconds)) = checked(given, "timeLimit")? {
        let seconds =
            Seconds::try_from(milliseconds / 1000.0).or_blame(Blame::Course, "timeLimit / 1000")?;
        options.seconds = Some(seconds.0);
    }
    if let Some(NonNegative(kibibytes)) = checked(given, "memoryLimit")? {
        let size = Mebibytes::try_from(kibibytes / 1024.0)
            .or_blame(Blame::Course, "memoryLimit / 1024")?;
        options.memory = Some(size.bytes());
    }
    Ok(())
}

/// Cases that earn their points together or not at all.
struct Subtask {
    name: String,
    cases: Vec<usize>,
    /// The least score that one of its cases states.
    worth: Option<Points>,
}

impl Subtask {
    fn new(name: String, cases: Vec<usize>, entries: &[CaseEntry]) -> Self {
        let scores = cases
            .iter()
            .filter_map(|&index| entries[index].score.clone());
        let worth = scores.min();
        Self { name, cases, worth }
    }
}

fn scoring(entries: &[CaseEntry]) -> Group {
    let subtasks = subtasks(entries);
    // Subtasks that state no score share what the others leave.
    let stated: Points = subtasks
        .iter()
        .filter_map(|subtask| subtask.worth.clone())
        .sum();
    let unstated = subtasks.iter().filter(|subtask| subtask.worth.is_none());
    let share = Points::whole(DEFAULT_POINTS)
        .left_after(&stated)
        .share(unstated.count());

    let mut root = Group::default();
    for subtask in subtasks {
        let worth = subtask.worth.unwrap_or_else(|| share.clone());
        let group = Group::of_cases(&subtask.name, subtask.cases, Rule::All(worth));
        root.members.push(Member::Group(group));
    }
    root
}

/// Groups the cases into subtasks. Luogu sets how a subtask scores on the site, not in the file, so this is a
/// heuristic. If the scores add up to the total, each case scores on its own. Otherwise each case carries its
/// subtask's worth, and the worst one counts.
fn subtasks(entries: &[CaseEntry]) -> Vec<Subtask> {
    let mut by_id: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let id = entry.subtask_id.unwrap_or(0);
        by_id.entry(id).or_default().push(index);
    }
    let total: Option<Points> = entries.iter().map(|entry| entry.score.clone()).sum();
    let adds_up = total == Some(Points::whole(DEFAULT_POINTS));
    let has_no_subtasks = by_id.keys().eq([&0]);
    if adds_up || has_no_subtasks {
        let alone = |index| Subtask::new(String::new(), vec![index], entries);
        return (0..entries.len()).map(alone).collect();
    }
    by_id
        .into_iter()
        .map(|(id, cases)| Subtask::new(format!("subtask {id}"), cases, entries))
        .collect()
}

/// Finds a testlib checker beside the cases: Luogu's `checker.cpp` or Polygon's `check.cpp`. Comparing tokens
/// instead would fail right answers, so a checker that cannot be used is an error. Nothing is looked for if
/// judge.toml says how to judge.
pub fn check_in(folder: &Path, loader: &Loader, settings: &Settings) -> Result<Check> {
    let mut check = Check::default();
    if settings.checker.is_some() || settings.interactor.is_some() || settings.compare.is_some() {
        return Ok(check);
    }
    let library = folder.join("interactive_lib.cpp");
    if library.is_file() {
        bail!(
            Course,
            "{} is Luogu's kind of interaction, which is not supported; put it under include/cpp/",
            library.display()
        );
    }
    let mut paths = ["checker.cpp", "check.cpp"]
        .map(|name| folder.join(name))
        .into_iter();
    let Some(path) = paths.find(|path| path.is_file()) else {
        return Ok(check);
    };
    if !includes_testlib(&text_of(&path)) {
        bail!(
            Course,
            "{} looks like a checker, but does not use testlib: name it and its `protocol` as the problem's \
             `checker` in judge.toml, or set `compare` there to do without it",
            path.display()
        );
    }
    let code = code_of(&loader.tool_source(&path, settings.testlib.as_deref())?)?;
    check.checkers.push(Validator {
        code,
        protocol: Protocol::Testlib,
        max_points: 1.0,
        passes: 1,
    });
    Ok(check)
}
