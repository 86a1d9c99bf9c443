//! Makes the list of people from a download's authors and the roster, and gives each a label.

use super::identity::{AuthorCard, Identity, identify};
use crate::model::{Decisions, Enrolled, People, Person, PersonId};
use std::collections::{HashMap, HashSet};

/// Without a roster, each author is one person. `layout` is the name of the download's layout.
pub fn resolve_people(authors: &[AuthorCard], layout: &str, decisions: &Decisions) -> People {
    let roster = &decisions.roster;
    let identities = if roster.is_empty() {
        authors.iter().map(|_| Identity::default()).collect()
    } else {
        identify(authors, layout, decisions)
    };
    let labels = roster_labels(roster, authors, &identities);
    let student_at = |index: usize| Person {
        id: PersonId::Roster(roster[index].id.clone()),
        label: labels[index].clone(),
        author: None,
        site_id: None,
        enrolled: Some(roster[index].clone()),
        doubt: None,
    };
    let mut people = Vec::new();
    let mut has_work = vec![false; roster.len()];
    let mut site_ids = HashSet::new();
    for (author, identity) in authors.iter().zip(identities) {
        let mut members: Vec<Person> = identity
            .students
            .iter()
            .map(|&index| student_at(index))
            .collect();
        for &index in &identity.students {
            has_work[index] = true;
        }
        if members.is_empty() {
            // Moodle numbers groups apart from people, so two authors can have one id.
            let own_id = author.site_id.filter(|id| site_ids.insert(*id));
            members.push(Person {
                id: own_id.map_or(PersonId::Download(author.key.clone()), |id| {
                    PersonId::Site(id.into())
                }),
                label: author.key.0.clone(),
                author: None,
                site_id: None,
                enrolled: None,
                doubt: None,
            });
        }
        people.extend(members.into_iter().map(|member| Person {
            author: Some(author.key.clone()),
            site_id: author.site_id.map(Into::into),
            doubt: identity.doubt.clone(),
            ..member
        }));
    }
    people.extend(
        (0..roster.len())
            .filter(|&index| !has_work[index])
            .map(student_at),
    );
    People::new(people)
}

/// The label of each student of the roster: their name, with their id added if it is not theirs alone.
fn roster_labels(
    roster: &[Enrolled],
    authors: &[AuthorCard],
    identities: &[Identity],
) -> Vec<String> {
    let mut names: Vec<&str> = roster.iter().map(|student| student.name.as_str()).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for (author, identity) in authors.iter().zip(identities) {
        match identity.students[..] {
            [] => *counts.entry(&author.key.0).or_default() += 1,
            // A roster that has no names takes those of the site's download.
            [index]
                if names[index].is_empty() && author.site_id.is_some() && !identity.is_a_group =>
            {
                names[index] = &author.key.0;
            }
            _ => {}
        }
    }
    for (name, student) in names.iter_mut().zip(roster) {
        if name.is_empty() {
            *name = &student.id;
        }
        *counts.entry(name).or_default() += 1;
    }
    let label = |(name, student): (&&str, &Enrolled)| {
        if counts[name] == 1 {
            return name.to_string();
        }
        let mut with_id =
            (0..).map(|stars| format!("{name} ({}{})", student.id, "*".repeat(stars)));
        with_id
            .find(|label| !counts.contains_key(label.as_str()))
            .unwrap_or_default()
    };
    names.iter().zip(roster).map(label).collect()
}
