//! Builds the scoring tree that judge.toml describes.

use super::config::{GroupSettings, NonNegative, Scoring, Settings};
use crate::model::{Case, Group, Member, Points, Result, Rule, bail, text};
use std::collections::BTreeMap;

pub const DEFAULT_POINTS: usize = 100;

/// The name of the group that takes the cases outside every other.
const UNGROUPED: &str = "";

type Groups<'a> = BTreeMap<&'a str, GroupSettings>;
/// The indices of the cases in each group that has some of its own.
type Members<'a> = BTreeMap<&'a str, Vec<usize>>;

/// Builds a problem's scoring tree from its settings and cases.
pub fn scoring(settings: &Settings, cases: &[Case]) -> Result<Group> {
    let groups = named_groups(settings);
    check_each_has_cases(&groups, cases)?;
    let mut members = assign_cases(&groups, cases);
    check_points_can_be_earned(&groups, &members)?;
    let mut root = Group {
        members: take_cases_with_points(&groups, &mut members, cases)?,
        ..Group::default()
    };
    let per_case = points_per_remaining_case(settings, &groups, &members, cases)?;
    for (name, indices) in members {
        let stated = stated_points(&groups, name);
        let own_scoring = groups.get(name).and_then(|group| group.scoring);
        let default_scoring = if stated.is_some() {
            Scoring::All
        } else {
            Scoring::Each
        };
        let points = stated.unwrap_or_else(|| &per_case * &Points::whole(indices.len()));
        let rule = match own_scoring.or(settings.scoring).unwrap_or(default_scoring) {
            Scoring::All => Rule::All(points),
            Scoring::Each => Rule::Each(points),
        };
        let mut group = Group::of_cases(name, indices, rule);
        group.requires = requirements(name, &groups)?;
        root.members.push(Member::Group(group));
    }
    Ok(root)
}

/// The groups that have a table, and those that are only required by another.
fn named_groups(settings: &Settings) -> Groups<'_> {
    let mut groups = Groups::new();
    for (name, group) in &settings.groups {
        groups.insert(name, group.clone());
        for required in &group.requires {
            groups.entry(required).or_default();
        }
    }
    groups
}

/// Whether the case is in the group's folder, or is the unit test (with any parameters) that the group names.
fn is_inside(case: &Case, group: &str) -> bool {
    let Some(rest) = case.name.strip_prefix(group) else {
        return false;
    };
    rest.starts_with('/')
        || (case.options.test.is_some() && (rest.is_empty() || rest.starts_with('[')))
}

pub fn is_in_a_group_with_points(settings: &Settings, case: &Case) -> bool {
    let mut groups = settings.groups.iter();
    groups.any(|(name, group)| group.points.is_some() && is_inside(case, name))
}

fn stated_points(groups: &Groups, name: &str) -> Option<Points> {
    groups.get(name)?.points.map(NonNegative::points)
}

fn check_each_has_cases(groups: &Groups, cases: &[Case]) -> Result<()> {
    for name in groups.keys() {
        if cases.iter().any(|case| is_inside(case, name)) {
            continue;
        }
        let folders = cases
            .iter()
            .filter_map(|case| case.name.rsplit_once('/'))
            .map(|(folder, _)| folder);
        let advice = match text::nearest(name, folders) {
            Some(folder) => format!("did you mean `{folder}`?"),
            None => "add its folder, or remove the group".into(),
        };
        bail!(Course, "the group `{name}` has no cases; {advice}");
    }
    Ok(())
}

/// Assigns each case to its group. Among nested groups that is the innermost, whose name sorts last.
fn assign_cases<'a>(groups: &Groups<'a>, cases: &[Case]) -> Members<'a> {
    let mut members = Members::new();
    for (index, case) in cases.iter().enumerate() {
        let innermost = groups.keys().rfind(|name| is_inside(case, name));
        let name = innermost.copied().unwrap_or(UNGROUPED);
        members.entry(name).or_default().push(index);
    }
    members
}

fn check_points_can_be_earned(groups: &Groups, members: &Members) -> Result<()> {
    for (name, group) in groups {
        if group.points.is_some() && !members.contains_key(name) {
            bail!(
                Course,
                "the group `{name}` has points, but all its cases are in groups inside it"
            );
        }
    }
    Ok(())
}

/// Makes a group of each case that states its own points.
fn take_cases_with_points(
    groups: &Groups,
    members: &mut Members,
    cases: &[Case],
) -> Result<Vec<Member>> {
    let mut taken = Vec::new();
    for (name, indices) in members.iter_mut() {
        for index in indices.extract_if(.., |index| cases[*index].points.is_some()) {
            let case = &cases[index];
            if stated_points(groups, name).is_some() {
                bail!(
                    Course,
                    "the case {} has `points`, but so has its group `{name}`; remove one",
                    case.name
                );
            }
            // A group's folder may have the same name as the case, so `//` is added to keep the name unique.
            let own_name = format!("{}//", case.name);
            let mut group = Group::of_cases(
                &own_name,
                [index],
                Rule::Each(case.points.clone().unwrap_or_default()),
            );
            group.requires = requirements(name, groups)?;
            taken.push(Member::Group(group));
        }
    }
    members.retain(|_, indices| !indices.is_empty());
    Ok(taken)
}

/// Returns the worth of each case whose group states no points. Such cases share what is left of the total
/// after the stated points.
fn points_per_remaining_case(
    settings: &Settings,
    groups: &Groups,
    members: &Members,
    cases: &[Case],
) -> Result<Points> {
    let any_stated = groups.values().any(|group| group.points.is_some());
    let stated: Points = groups
        .keys()
        .filter_map(|name| stated_points(groups, name))
        .chain(cases.iter().filter_map(|case| case.points.clone()))
        .sum();
    let cases_state_points = cases.iter().any(|case| case.points.is_some());
    let total = match settings.points {
        Some(total) => total.points(),
        None if any_stated || (cases_state_points && members.is_empty()) => stated.clone(),
        None => Points::whole(DEFAULT_POINTS),
    };
    let mut remaining_cases = 0;
    for (name, cases) in members {
        if stated_points(groups, name).is_none() {
            remaining_cases += cases.len();
        }
    }
    let disagree = stated > total || (stated < total && remaining_cases == 0);
    if disagree && cases_state_points {
        bail!(
            Course,
            "its cases state {stated} points, but the problem is worth {total}; set its `points` to fit"
        );
    }
    if disagree {
        bail!(
            Course,
            "its groups are worth {stated} points, but `points` is {total}; make them agree, or \
             remove `points`"
        );
    }
    Ok((&total - &stated).share(remaining_cases))
}

/// What a group requires, directly or through others.
fn requirements(name: &str, groups: &Groups) -> Result<Vec<String>> {
    let direct = |name: &str| {
        groups
            .get(name)
            .map(|group| group.requires.clone())
            .unwrap_or_default()
    };
    let mut all = Vec::new();
    let mut pending = direct(name);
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
