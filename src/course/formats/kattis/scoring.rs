//! The scoring tree of a package.

use super::Kind;
use super::data::{DataFolder, Item};
use crate::course::config::{NonNegative, Scoring, Settings};
use crate::course::groups::DEFAULT_POINTS;
use crate::course::solutions::Dialect;
use crate::files::yaml::{checked, find, number, strings, text};
use crate::model::{Group, LegacyRule, Member, Points, Result, Rule, bail};

/// Grader flags that can accept a group although one of its cases failed.
const LENIENT_FLAGS: [&str; 3] = ["always_accept", "accept_if_any_accepted", "ignore_sample"];

pub fn needs_grader(root: &Group) -> bool {
    root.groups()
        .iter()
        .any(|group| matches!(&group.rule, Rule::Legacy(rule) if rule.custom_grader))
}

pub fn of(data: &DataFolder, kind: &Kind, settings: &Settings) -> Result<Group> {
    if !settings.groups.is_empty()
        || (kind.scored && (settings.points.is_some() || settings.scoring.is_some()))
    {
        bail!(
            Course,
            "a package sets its own groups and scores; remove them from judge.toml"
        );
    }
    // Drafts of the new format still used the old keys.
    let has_old_keys = |folder: &DataFolder| {
        [
            "on_reject",
            "grading",
            "grader_flags",
            "accept_score",
            "range",
        ]
        .iter()
        .any(|key| folder.own.contains_key(*key))
    };
    match kind.scored {
        true if kind.dialect == Dialect::Legacy || data.any(&has_old_keys) => legacy(data),
        true => modern(data),
        false => pass_fail(data, settings),
    }
}

fn pass_fail(data: &DataFolder, settings: &Settings) -> Result<Group> {
    let is_lenient = |folder: &DataFolder| {
        folder
            .own
            .get("grading")
            .is_some_and(|grading| grading == "custom")
            || strings(folder.own.get("grader_flags"))
                .iter()
                .any(|flag| LENIENT_FLAGS.contains(&flag.as_str()))
    };
    if data.any(&is_lenient) {
        bail!(
            Course,
            "`grading: custom` and the grader flags {} are supported only with `type: scoring`",
            LENIENT_FLAGS.join(", ")
        );
    }
    let points = settings
        .points
        .map_or(Points::whole(DEFAULT_POINTS), |points| {
            Points::written_as(points.0)
        });
    Ok(Group::of_cases(
        "",
        data.cases(),
        if settings.scoring == Some(Scoring::Each) {
            Rule::Each(points)
        } else {
            Rule::PassFail(points)
        },
    ))
}

fn legacy(folder: &DataFolder) -> Result<Group> {
    let settings = &folder.inherited;
    let score = |key: &str, default: f64| match find(settings, key) {
        None => Ok(Points::written_as(default)),
        Some(value) => number(value).map(Points::written_as).map_or_else(
            || bail!(Course, "`{key}` of `{}` is not a number", folder.name),
            Ok,
        ),
    };
    let rule = LegacyRule {
        stop_on_reject: find(settings, "on_reject").is_none_or(|action| action != "continue"),
        accept_score: score("accept_score", 1.0)?,
        reject_score: score("reject_score", 0.0)?,
        best_score: strings(settings.get("range"))
            .get(1)
            .and_then(|high| Points::parse(high)),
        custom_grader: find(settings, "grading").is_some_and(|grading| grading == "custom"),
        grader_flags: strings(settings.get("grader_flags")),
    };
    let member = |item: &Item| match item {
        Item::Case(index) => Ok(Member::Case(*index)),
        Item::Folder(inner) => legacy(inner).map(Member::Group),
    };
    Ok(Group {
        name: folder.name.clone(),
        members: folder.items.iter().map(member).collect::<Result<_>>()?,
        rule: Rule::Legacy(Box::new(rule)),
        requires: Vec::new(),
    })
}

fn modern(data: &DataFolder) -> Result<Group> {
    let group = |folder: &DataFolder| match folder.name.as_str() {
        "sample" => Ok(Group::of_cases(
            "sample",
            folder.cases(),
            Rule::Each(Points::default()),
        )),
        _ => modern_group(folder, Some(Points::whole(DEFAULT_POINTS)), "sum"),
    };
    let root = Group {
        members: data
            .folders()
            .map(|folder| group(folder).map(Member::Group))
            .collect::<Result<_>>()?,
        ..Group::default()
    };
    match root
        .groups()
        .iter()
        .flat_map(|group| &group.requires)
        .find(|name| *name != "sample" && root.cases_of(name).is_empty())
    {
        Some(name) => bail!(Course, "`require_pass` names `{name}`, which is no group"),
        None => Ok(root),
    }
}

/// `Some(None)` is `unbounded`. The keys under `scoring` are the drafts'.
fn stated_maximum(folder: &DataFolder) -> Result<Option<Option<Points>>> {
    let Some(key) = ["max_score", "scoring.score", "scoring.max_score"]
        .into_iter()
        .find(|key| find(&folder.own, key).is_some())
    else {
        return Ok(None);
    };
    if find(&folder.own, key).is_some_and(|value| value == "unbounded") {
        return Ok(Some(None));
    }
    Ok(checked::<NonNegative>(&folder.own, key)?.map(|points| Some(Points::written_as(points.0))))
}

fn modern_group(
    folder: &DataFolder,
    default_maximum: Option<Points>,
    default_aggregation: &str,
) -> Result<Group> {
    let setting =
        |key: &str, draft_key: &str| find(&folder.own, key).or(find(&folder.own, draft_key));
    let maximum = stated_maximum(folder)?.unwrap_or(default_maximum);
    let aggregation = setting("score_aggregation", "scoring.aggregation")
        .map_or(default_aggregation.into(), text);
    let inner: Vec<&DataFolder> = folder
        .folders()
        .filter(|inner| inner.has_settings_file)
        .collect();
    // A folder's settings file may be there only for validator arguments.
    let has_groups = !inner.is_empty() && inner.len() == folder.items.len();
    if !has_groups
        && inner
            .iter()
            .any(|inner| stated_maximum(inner).is_ok_and(|stated| stated.is_some()))
    {
        bail!(
            Course,
            "`{}` holds both groups and cases of its own; move those into a group",
            folder.name
        );
    }
    let rule = match (
        aggregation.as_str(),
        maximum.clone().filter(|_| !has_groups),
    ) {
        ("pass-fail", _) => Rule::PassFail(maximum.clone().map_or_else(
            || {
                bail!(
                    Course,
                    "the pass-fail group `{}` needs a `max_score`",
                    folder.name
                )
            },
            Ok,
        )?),
        ("sum", Some(points)) => Rule::Each(points),
        ("min", Some(points)) => Rule::All(points),
        ("sum", None) => Rule::Sum,
        ("min", None) => Rule::Least,
        (other, _) => {
            bail!(
                Course,
                "`score_aggregation: {other}` is not supported, only pass-fail, sum and min"
            )
        }
    };
    let mut group = Group::of_cases(&folder.name, folder.cases(), rule);
    group.requires = strings(setting("require_pass", "scoring.require_pass"));
    if has_groups {
        // Groups that state no maximum share what the others leave.
        let stated = inner
            .iter()
            .map(|inner| stated_maximum(inner))
            .collect::<Result<Vec<_>>>()?;
        let (taken, unstated): (Points, _) = (
            stated.iter().flatten().flatten().cloned().sum(),
            stated.iter().filter(|stated| stated.is_none()).count(),
        );
        let share = maximum.map(|maximum| {
            if aggregation == "sum" {
                (&maximum - &taken).max(Points::default()).share(unstated)
            } else {
                maximum
            }
        });
        group.members = inner
            .iter()
            .map(|inner| modern_group(inner, share.clone(), "pass-fail").map(Member::Group))
            .collect::<Result<_>>()?;
    }
    Ok(group)
}
