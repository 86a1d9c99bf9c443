//! Builds the scoring tree of a package.

use super::data::{DataFolder, Item};
use super::kind::ProblemKind;
use crate::course::config::{NonNegative, Scoring, Settings};
use crate::course::dialect::Dialect;
use crate::course::groups::DEFAULT_POINTS;
use crate::files::yaml::{checked, find, number, strings, text};
use crate::model::{Group, LegacyRule, Member, Points, Result, Rule, bail};
use serde_json::Value;

/// Grader flags that can accept a group although one of its cases failed.
const LENIENT_FLAGS: [&str; 3] = ["always_accept", "accept_if_any_accepted", "ignore_sample"];

/// The keys of legacy scoring, which drafts of the new format still used.
const LEGACY_KEYS: [&str; 5] = [
    "on_reject",
    "grading",
    "grader_flags",
    "accept_score",
    "range",
];

/// The keys for a group's maximum. Those under `scoring` are the drafts'.
const MAXIMUM_KEYS: [&str; 3] = ["max_score", "scoring.score", "scoring.max_score"];

pub fn needs_grader(root: &Group) -> bool {
    root.groups()
        .iter()
        .any(|group| matches!(&group.rule, Rule::Legacy(rule) if rule.custom_grader))
}

/// Builds the package's scoring tree: pass-fail, legacy or modern, as the package asks.
pub fn of(data: &DataFolder, kind: &ProblemKind, settings: &Settings) -> Result<Group> {
    let sets_scores = settings.points.is_some() || settings.scoring.is_some();
    if !settings.groups.is_empty() || (kind.scored && sets_scores) {
        bail!(
            Course,
            "a package sets its own groups and scores; remove them from judge.toml"
        );
    }
    if !kind.scored {
        pass_fail(data, settings)
    } else if kind.dialect == Dialect::Legacy || data.any(&has_legacy_keys) {
        legacy(data, kind)
    } else {
        modern(data, kind)
    }
}

fn has_legacy_keys(folder: &DataFolder) -> bool {
    LEGACY_KEYS.iter().any(|key| folder.own.contains_key(*key))
}

fn is_lenient(folder: &DataFolder) -> bool {
    let is_custom = folder
        .own
        .get("grading")
        .is_some_and(|grading| grading == "custom");
    let flags = strings(folder.own.get("grader_flags"));
    is_custom
        || flags
            .iter()
            .any(|flag| LENIENT_FLAGS.contains(&flag.as_str()))
}

fn pass_fail(data: &DataFolder, settings: &Settings) -> Result<Group> {
    if data.any(&is_lenient) {
        bail!(
            Course,
            "`grading: custom` and the grader flags {} are supported only with `type: scoring`",
            LENIENT_FLAGS.join(", ")
        );
    }
    let points = settings
        .points
        .map_or(Points::whole(DEFAULT_POINTS), NonNegative::points);
    let rule = match settings.scoring {
        Some(Scoring::Each) => Rule::Each(points),
        Some(Scoring::All) | None => Rule::PassFail(points),
    };
    Ok(Group::of_cases("", data.cases(), rule))
}

fn legacy_score(folder: &DataFolder, key: &str) -> Result<Option<Points>> {
    let Some(value) = find(&folder.inherited, key) else {
        return Ok(None);
    };
    let Some(score) = number(value) else {
        bail!(Course, "`{key}` of `{}` is not a number", folder.name);
    };
    Ok(Some(Points::written_as(score)))
}

fn legacy(folder: &DataFolder, kind: &ProblemKind) -> Result<Group> {
    let settings = &folder.inherited;
    let rule = LegacyRule {
        stop_on_reject: find(settings, "on_reject").is_none_or(|action| action != "continue"),
        accept_score: legacy_score(folder, "accept_score")?.unwrap_or(Points::whole(1)),
        reject_score: legacy_score(folder, "reject_score")?.unwrap_or_default(),
        best_score: strings(settings.get("range"))
            .get(1)
            .and_then(|high| Points::parse(high)),
        validator_scores: kind.validator_scores,
        custom_grader: find(settings, "grading").is_some_and(|grading| grading == "custom"),
        grader_flags: strings(settings.get("grader_flags")),
    };
    let member = |item: &Item| match item {
        Item::Case(index) => Ok(Member::Case(*index)),
        Item::Folder(inner) => legacy(inner, kind).map(Member::Group),
    };
    Ok(Group {
        name: folder.name.clone(),
        members: folder.items.iter().map(member).collect::<Result<_>>()?,
        rule: Rule::Legacy(Box::new(rule)),
        requires: Vec::new(),
    })
}

fn modern(data: &DataFolder, kind: &ProblemKind) -> Result<Group> {
    let mut root = Group::default();
    for folder in data.folders() {
        let group = if folder.name == "sample" {
            Group::of_cases("sample", folder.cases(), Rule::Each(Points::default()))
        } else {
            if kind.is_final_2025 {
                check_groups_fit(folder)?;
            }
            modern_group(
                folder,
                Maximum::Bounded(Points::whole(DEFAULT_POINTS)),
                "sum",
            )?
        };
        root.members.push(Member::Group(group));
    }
    for group in root.groups() {
        for name in &group.requires {
            if name != "sample" && root.cases_of(name).is_empty() {
                bail!(Course, "`require_pass` names `{name}`, which is no group");
            }
        }
    }
    Ok(root)
}

/// Checks that the groups under `secret` are not worth more than its maximum. Otherwise a right submission
/// would score more than the problem is worth.
fn check_groups_fit(secret: &DataFolder) -> Result<()> {
    let total = match stated_maximum(secret)? {
        Some(Maximum::Unbounded) => return Ok(()),
        Some(Maximum::Bounded(points)) => points,
        None => Points::whole(DEFAULT_POINTS),
    };
    let mut maxima = Vec::new();
    for group in subgroups(secret)? {
        match stated_maximum(group)? {
            Some(Maximum::Bounded(points)) => maxima.push(points),
            Some(Maximum::Unbounded) => {
                bail!(Course, "`{}` is unbounded, but `secret` is not", group.name)
            }
            None => {}
        }
    }
    let worth = match find(&secret.own, "score_aggregation").map(text).as_deref() {
        Some("pass-fail") => return Ok(()),
        Some("min") => maxima.into_iter().min().unwrap_or_default(),
        _ => maxima.into_iter().sum(),
    };
    if worth > total {
        bail!(
            Course,
            "the groups are worth {worth} points, but the `max_score` of `secret` is {total}; make them agree"
        );
    }
    Ok(())
}

/// Returns the groups that decide the verdict of a legacy package with `on_reject: continue`, or `None` for
/// any other package. Such a group's verdict is that of its worst failure, not its first.
pub fn verdict_groups(data: &DataFolder, kind: &ProblemKind) -> Result<Option<Group>> {
    let goes_on = |folder: &DataFolder| {
        find(&folder.own, "on_reject").is_some_and(|action| action == "continue")
    };
    let is_legacy = kind.dialect == Dialect::Legacy;
    (is_legacy && data.any(&goes_on))
        .then(|| legacy(data, kind))
        .transpose()
}

/// The most that a group can score.
#[derive(Clone)]
enum Maximum {
    Bounded(Points),
    Unbounded,
}

fn stated_maximum(folder: &DataFolder) -> Result<Option<Maximum>> {
    for key in MAXIMUM_KEYS {
        if find(&folder.own, key).is_some_and(|value| value == "unbounded") {
            return Ok(Some(Maximum::Unbounded));
        }
        if let Some(maximum) = checked::<NonNegative>(&folder.own, key)? {
            return Ok(Some(Maximum::Bounded(maximum.points())));
        }
    }
    Ok(None)
}

fn own_setting<'a>(folder: &'a DataFolder, key: &str, draft_key: &str) -> Option<&'a Value> {
    find(&folder.own, key).or(find(&folder.own, draft_key))
}

fn modern_group(
    folder: &DataFolder,
    default_maximum: Maximum,
    default_aggregation: &str,
) -> Result<Group> {
    let maximum = stated_maximum(folder)?.unwrap_or(default_maximum);
    let aggregation = own_setting(folder, "score_aggregation", "scoring.aggregation")
        .map_or(default_aggregation.into(), text);
    let subgroups = subgroups(folder)?;
    let rule = match (aggregation.as_str(), maximum.clone()) {
        ("pass-fail", Maximum::Bounded(points)) => Rule::PassFail(points),
        ("pass-fail", Maximum::Unbounded) => bail!(
            Course,
            "the pass-fail group `{}` needs a `max_score`",
            folder.name
        ),
        ("sum", Maximum::Bounded(points)) if subgroups.is_empty() => Rule::Each(points),
        ("min", Maximum::Bounded(points)) if subgroups.is_empty() => Rule::All(points),
        ("sum", _) => Rule::Sum,
        ("min", _) => Rule::Least,
        (other, _) => bail!(
            Course,
            "`score_aggregation: {other}` is not supported, only pass-fail, sum and min"
        ),
    };
    let mut group = Group::of_cases(&folder.name, folder.cases(), rule);
    group.requires = strings(own_setting(folder, "require_pass", "scoring.require_pass"));
    if !subgroups.is_empty() {
        let inner_maximum = default_inner_maximum(maximum, &aggregation, &subgroups)?;
        group.members.clear();
        for subgroup in subgroups {
            let inner = modern_group(subgroup, inner_maximum.clone(), "pass-fail")?;
            group.members.push(Member::Group(inner));
        }
    }
    Ok(group)
}

/// Returns a folder's subgroups. It has some only if everything in it is a folder with a settings file.
fn subgroups(folder: &DataFolder) -> Result<Vec<&DataFolder>> {
    let with_settings: Vec<_> = folder
        .folders()
        .filter(|inner| inner.has_settings_file)
        .collect();
    if with_settings.len() == folder.items.len() {
        return Ok(with_settings);
    }
    // A settings file may be there only for validator arguments, but a maximum marks a group.
    for inner in with_settings {
        if let Ok(Some(_)) = stated_maximum(inner) {
            bail!(
                Course,
                "`{}` holds both groups and cases of its own; move those into a group",
                folder.name
            );
        }
    }
    Ok(Vec::new())
}

/// Returns the maximum of a subgroup that states none. Under `sum`, such subgroups share what the others
/// leave. Under any other aggregation, each has its parent's maximum.
fn default_inner_maximum(
    parent: Maximum,
    aggregation: &str,
    subgroups: &[&DataFolder],
) -> Result<Maximum> {
    let mut stated = Vec::new();
    let mut unstated_count = 0;
    for subgroup in subgroups {
        match stated_maximum(subgroup)? {
            Some(Maximum::Bounded(points)) => stated.push(points),
            Some(Maximum::Unbounded) => {}
            None => unstated_count += 1,
        }
    }
    match parent {
        Maximum::Bounded(total) if aggregation == "sum" => {
            let taken: Points = stated.into_iter().sum();
            Ok(Maximum::Bounded(
                total.left_after(&taken).share(unstated_count),
            ))
        }
        _ => Ok(parent),
    }
}
