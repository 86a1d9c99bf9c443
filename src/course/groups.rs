//! The scoring tree that judge.toml describes.

use super::config::{GroupSettings, Scoring, Settings};
use crate::model::{Case, Group, Member, Points, Result, Rule, bail, text};
use std::collections::BTreeMap;

pub const DEFAULT_POINTS: usize = 100;

fn is_inside(case: &str, group: &str) -> bool {
    case.strip_prefix(group)
        .is_some_and(|rest| rest.starts_with('/'))
}

pub fn scoring(settings: &Settings, cases: &[Case]) -> Result<Group> {
    let mut groups: BTreeMap<&str, GroupSettings> = settings
        .groups
        .iter()
        .map(|(name, group)| (name.as_str(), group.clone()))
        .collect();
    for required in settings.groups.values().flat_map(|group| &group.requires) {
        groups.entry(required).or_default();
    }
    if let Some(name) = groups
        .keys()
        .find(|name| !cases.iter().any(|case| is_inside(&case.name, name)))
    {
        let folders = cases
            .iter()
            .filter_map(|case| Some(case.name.rsplit_once('/')?.0));
        let advice = text::nearest(name, folders)
            .map_or("add its folder, or remove the group".into(), |folder| {
                format!("did you mean `{folder}`?")
            });
        bail!(Course, "the group `{name}` has no cases; {advice}");
    }
    // The nameless group takes the rest; of nested groups, a case belongs to the innermost.
    let mut members: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, case) in cases.iter().enumerate() {
        members
            .entry(
                groups
                    .keys()
                    .rfind(|name| is_inside(&case.name, name))
                    .unwrap_or(&""),
            )
            .or_default()
            .push(index);
    }
    let points_of = |name: &str| {
        groups
            .get(name)?
            .points
            .map(|points| Points::written_as(points.0))
    };
    if let Some(name) = groups
        .keys()
        .find(|name| points_of(name).is_some() && !members.contains_key(*name))
    {
        bail!(
            Course,
            "the group `{name}` has points, but all its cases are in groups inside it"
        );
    }
    let stated: Option<Points> = groups
        .keys()
        .filter_map(|name| points_of(name))
        .reduce(|a, b| [a, b].into_iter().sum());
    let total = settings
        .points
        .map(|points| Points::written_as(points.0))
        .or(stated.clone())
        .unwrap_or(Points::whole(DEFAULT_POINTS));
    let (stated, unstated_cases) = (
        stated.unwrap_or_default(),
        members
            .iter()
            .filter(|(name, _)| points_of(name).is_none())
            .map(|(_, cases)| cases.len())
            .sum(),
    );
    if stated > total || (stated < total && unstated_cases == 0) {
        bail!(
            Course,
            "its groups are worth {stated} points, but `points` is {total}; make them agree, or remove `points`"
        );
    }
    let per_case = (&total - &stated).share(unstated_cases);
    let mut root = Group::default();
    for (name, indices) in members {
        let stated = points_of(name);
        let scoring = groups
            .get(name)
            .and_then(|group| group.scoring)
            .or(settings.scoring)
            .unwrap_or(if stated.is_some() {
                Scoring::All
            } else {
                Scoring::Each
            });
        let points = stated.unwrap_or_else(|| &per_case * &Points::whole(indices.len()));
        let rule = if scoring == Scoring::All {
            Rule::All(points)
        } else {
            Rule::Each(points)
        };
        root.members.push(Member::Group(Group {
            requires: requirements(name, &groups)?,
            ..Group::of_cases(name, indices, rule)
        }));
    }
    Ok(root)
}

/// What a group requires, directly or through others.
fn requirements(name: &str, groups: &BTreeMap<&str, GroupSettings>) -> Result<Vec<String>> {
    let direct = |name: &str| {
        groups
            .get(name)
            .map(|group| group.requires.clone())
            .unwrap_or_default()
    };
    let (mut all, mut pending) = (Vec::new(), direct(name));
    while let Some(required) = pending.pop() {
        if required == name {
            bail!(
                Course,
                "the group `{name}` requires itself; remove one step of the circle"
            );
        }
        if !all.contains(&required) {
            pending.extend(direct(&required));
            all.push(required);
        }
    }
    Ok(all)
}
