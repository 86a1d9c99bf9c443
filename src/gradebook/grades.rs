//! Works out every grade of a report from its results and its decisions.

use super::hand_out::hand_out;
use super::naming;
use super::person::Person;
use super::row::rows;
use crate::model::{Concern, Enrolled, Error, Report, Result, StudentGrade};
use std::collections::HashMap;

/// It can be called again on a report that it has settled, with other decisions.
pub fn compute_grades(report: &mut Report) -> Result<()> {
    report.grades.clear();
    // A shard holds only part of each author's work, and a teacher's solutions get no grades.
    if report.shard.is_some()
        || report
            .results
            .iter()
            .any(|result| result.expected.is_some())
    {
        return Ok(());
    }
    naming::undo(report);
    let names = naming::apply(report);
    let mut people = people_of(report, &names);
    hand_out(&report.decisions.adjustments, &mut people, report)?;
    let mut concerns = Vec::new();
    let grades: Vec<_> = people
        .iter()
        .map(|person| person.grade(report, &mut concerns))
        .collect();
    Error::all(
        grades
            .iter()
            .filter_map(|grade| grade.as_ref().err().cloned()),
    )?;
    report.grades = grades.into_iter().flatten().collect();
    drop_settled_concerns(report);
    report.needs_a_look.extend(concerns);
    Ok(())
}

fn people_of<'a>(report: &'a Report, names: &'a naming::Names) -> Vec<Person<'a>> {
    let roster = &report.decisions.roster;
    let enrolled: HashMap<&str, &Enrolled> = names
        .labels
        .iter()
        .map(String::as_str)
        .zip(roster)
        .collect();
    let mut people = Vec::new();
    for row in rows(report) {
        let enrolled = enrolled.get(row.author).copied();
        people.push(Person {
            label: row.author,
            results: row.results,
            enrolled,
            adjustments: Vec::new(),
        });
    }
    for (index, label) in names
        .labels
        .iter()
        .enumerate()
        .filter(|(index, _)| !names.has_work[*index])
    {
        people.push(Person {
            label,
            enrolled: Some(&roster[index]),
            ..Person::default()
        });
    }
    people
}

fn drop_settled_concerns(report: &mut Report) {
    let grades: HashMap<&str, &StudentGrade> = report
        .grades
        .iter()
        .map(|grade| (grade.author.as_str(), grade))
        .collect();
    let is_settled = |concern: &Concern| {
        let grade = concern
            .author
            .as_deref()
            .and_then(|author| grades.get(author));
        grade
            .zip(concern.problem.as_ref())
            .is_some_and(|(grade, problem)| grade.settles(problem))
    };
    report.needs_a_look.retain(|concern| !is_settled(concern));
}
