//! Gives a report's authors their names from the roster, with a row for each member of a group.

use super::identity::{Identity, identify};
use super::row::rows;
use crate::model::{Concern, ConcernKind, Enrolled, Note, Outcome, Report};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Names {
    /// The label of each student of the roster.
    pub labels: Vec<String>,
    /// Whether each of them has handed in anything.
    pub has_work: Vec<bool>,
}

/// Takes back the names of an earlier roster, so that the report is as it was measured.
pub fn undo(report: &mut Report) {
    let mut old_names = HashMap::new();
    for result in &mut report.results {
        if let Some(old) = result.handed_in_as.take() {
            old_names.insert(
                std::mem::replace(&mut result.author, old.clone()),
                vec![old],
            );
        }
    }
    if old_names.is_empty() {
        return;
    }
    let mut seen = HashSet::new();
    report
        .results
        .retain(|result| seen.insert((result.author.clone(), result.problem.clone())));
    rename_mentions(report, &old_names);
}

pub fn apply(report: &mut Report) -> Names {
    let mut roster = report.decisions.roster.clone();
    if roster.is_empty() {
        return Names::default();
    }
    let layout = report
        .download
        .as_ref()
        .map_or("", |download| &download.layout);
    let authors: Vec<&Outcome> = rows(report).iter().map(|row| row.results[0]).collect();
    let identities = identify(&authors, layout, &report.decisions);
    // A roster that has no names takes those of the site's download.
    for (author, identity) in authors
        .iter()
        .zip(&identities)
        .filter(|(author, _)| author.id.is_some())
    {
        if let Identity::Student { index, .. } = *identity
            && roster[index].name.is_empty()
        {
            roster[index].name.clone_from(&author.author);
        }
    }
    let unmatched = authors
        .iter()
        .zip(&identities)
        .filter(|(_, identity)| identity.students().is_empty());
    let labels = labels_of(&roster, unmatched.map(|(author, _)| author.author.as_str()));
    let mut has_work = vec![false; roster.len()];
    let mut new_names = HashMap::new();
    let mut concerns = Vec::new();
    for (author, identity) in authors.iter().zip(&identities) {
        concerns.extend(concern_about(author, identity, &labels));
        for &student in identity.students() {
            has_work[student] = true;
            new_names
                .entry(author.author.clone())
                .or_insert(Vec::new())
                .push(labels[student].clone());
        }
    }
    rename_results(report, &new_names);
    rename_mentions(report, &new_names);
    report.needs_a_look.extend(concerns);
    Names { labels, has_work }
}

/// Namesakes get their id added.
fn labels_of<'a>(roster: &'a [Enrolled], taken: impl Iterator<Item = &'a str>) -> Vec<String> {
    let name_of = |student: &'a Enrolled| {
        if student.name.is_empty() {
            &student.id
        } else {
            &student.name
        }
    };
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for name in taken.chain(roster.iter().map(|student| name_of(student).as_str())) {
        *counts.entry(name).or_default() += 1;
    }
    let label = |student: &'a Enrolled| match name_of(student) {
        name if counts[name.as_str()] == 1 => name.clone(),
        name => (0..)
            .map(|marks| format!("{name} ({}{})", student.id, "*".repeat(marks)))
            .find(|label| !counts.contains_key(label.as_str()))
            .unwrap_or_default(),
    };
    roster.iter().map(label).collect()
}

fn concern_about(author: &Outcome, identity: &Identity, labels: &[String]) -> Option<Concern> {
    let (kind, name, text, next) = match identity {
        Identity::Absent => (
            ConcernKind::NotOnRoster,
            &author.author,
            "is not on the roster, so no grade is uploaded".into(),
            "if they are in the course, export the roster again",
        ),
        Identity::Uncertain(reason) => (
            ConcernKind::UncertainMatch,
            &author.author,
            format!("is not on the roster for certain, so no grade is uploaded: {reason}"),
            "give the roster their id, or a column `group`; or enter the grade on the site",
        ),
        Identity::Student {
            index,
            may_be_a_group: true,
        } => (
            ConcernKind::UncertainMatch,
            &labels[*index],
            format!(
                "handed in as {}, which may be a group, whose other members get no grade",
                author.author
            ),
            "if it is one, add a column `group` to the roster",
        ),
        Identity::Student { .. } | Identity::Group(_) => return None,
    };
    Some(Concern {
        kind,
        author: Some(name.clone()),
        problem: None,
        text,
        next: next.into(),
    })
}

fn rename_results(report: &mut Report, new_names: &HashMap<String, Vec<String>>) {
    for mut result in std::mem::take(&mut report.results) {
        if let Some((last, others)) = new_names
            .get(&result.author)
            .and_then(|names| names.split_last())
        {
            result.handed_in_as = Some(std::mem::replace(&mut result.author, last.clone()));
            report.results.extend(others.iter().map(|name| Outcome {
                author: name.clone(),
                ..result.clone()
            }));
        }
        report.results.push(result);
    }
}

fn rename_mentions(report: &mut Report, new_names: &HashMap<String, Vec<String>>) {
    let names_of = |author: &String| {
        new_names
            .get(author)
            .cloned()
            .unwrap_or(vec![author.clone()])
    };
    let each_name = |author: &Option<String>| {
        author.as_ref().map_or(vec![None], |author| {
            names_of(author).into_iter().map(Some).collect()
        })
    };
    for note in std::mem::take(&mut report.notes) {
        report
            .notes
            .extend(each_name(&note.author).into_iter().map(|author| Note {
                author,
                ..note.clone()
            }));
    }
    report.notes.dedup();
    for concern in std::mem::take(&mut report.needs_a_look) {
        report.needs_a_look.extend(
            each_name(&concern.author)
                .into_iter()
                .map(|author| Concern {
                    author,
                    ..concern.clone()
                }),
        );
    }
    report.needs_a_look.dedup();
    // A group is one author here, and keeps its own name.
    let in_pairs = report
        .similar
        .iter_mut()
        .flatten()
        .flat_map(|pair| [&mut pair.a, &mut pair.b]);
    let in_lists = report.compared.iter_mut().flat_map(|compared| {
        compared
            .clusters
            .iter_mut()
            .flatten()
            .chain(&mut compared.too_short)
    });
    for author in in_pairs.chain(in_lists) {
        if let [only] = &names_of(author)[..] {
            author.clone_from(only);
        }
    }
    for cluster in &mut report.clusters {
        cluster.authors = cluster.authors.iter().flat_map(names_of).collect();
        cluster.authors.dedup();
    }
}
