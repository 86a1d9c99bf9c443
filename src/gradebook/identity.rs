//! Says which students of the roster each author of the download is. Only an id or a group makes a
//! match. A name can cast doubt on one, and never makes one.

use crate::files::copies::folded;
use crate::model::text::unadorned;
use crate::model::{Decisions, Enrolled, Outcome};
use std::collections::{HashMap, HashSet};

/// The ids in these sites' downloads mean nothing anywhere else.
const SITES_WITH_OWN_IDS: [&str; 2] = ["canvas", "moodle"];

pub enum Identity {
    /// An index into the roster, and whether the download's name for them is someone else's.
    Student {
        index: usize,
        may_be_a_group: bool,
    },
    Group(Vec<usize>),
    /// The site knows them, but the roster does not, as after dropping the course.
    Absent,
    /// They may well be on the roster, for this reason.
    Uncertain(String),
}

impl Identity {
    pub fn students(&self) -> &[usize] {
        match self {
            Self::Student { index, .. } => std::slice::from_ref(index),
            Self::Group(members) => members,
            Self::Absent | Self::Uncertain(_) => &[],
        }
    }
}

/// Spreadsheets drop the zeros before a number, and logins ignore letter case.
pub fn id_key(id: &str) -> String {
    let is_a_number = id.bytes().all(|byte| byte.is_ascii_digit());
    if is_a_number {
        format!("#{}", id.trim_start_matches('0'))
    } else {
        folded(id)
    }
}

fn squashed(name: &str) -> String {
    unadorned(name).replace(' ', "")
}

/// Whether every word of the roster's name is in the download's, which may have lost its spaces.
fn names_agree(label: &str, student: &Enrolled) -> bool {
    let label = squashed(label);
    unadorned(&student.name)
        .split_whitespace()
        .all(|word| label.contains(word))
}

/// The same for a name in any order, with or without its spaces.
fn letters_of(name: &str) -> Vec<char> {
    let mut letters: Vec<char> = squashed(name).chars().collect();
    letters.sort_unstable();
    letters
}

type Index = HashMap<String, Vec<usize>>;

fn index_by(roster: &[Enrolled], keys: impl Fn(&Enrolled) -> Vec<String>) -> Index {
    let mut index = Index::new();
    for (number, student) in roster.iter().enumerate() {
        for key in keys(student) {
            let students = index.entry(key).or_default();
            if students.last() != Some(&number) {
                students.push(number);
            }
        }
    }
    index
}

struct Matcher<'a> {
    roster: &'a [Enrolled],
    layout: &'a str,
    by_id: Index,
    by_group: Index,
    names: HashSet<Vec<char>>,
    /// What GitHub Classroom puts before each login.
    repository_prefix: String,
}

/// `authors` has one result of each author, and the answer is in that order.
pub fn identify(authors: &[&Outcome], layout: &str, decisions: &Decisions) -> Vec<Identity> {
    let (roster, site) = (&decisions.roster[..], decisions.roster_site.as_str());
    let is_from_a_site = authors.iter().any(|author| author.id.is_some()) && layout != "sections";
    let ids = |student: &Enrolled| {
        let own = (layout == site || !is_from_a_site || !SITES_WITH_OWN_IDS.contains(&site))
            .then_some(&student.id);
        let has_own_ids = SITES_WITH_OWN_IDS.contains(&layout)
            || (layout == "sections" && SITES_WITH_OWN_IDS.contains(&site));
        let others = student
            .other_ids
            .iter()
            .filter(|_| !has_own_ids || site == "plain");
        own.into_iter().chain(others).map(|id| id_key(id)).collect()
    };
    let group = |student: &Enrolled| {
        Some(squashed(&student.group))
            .filter(|key| !key.is_empty())
            .into_iter()
            .collect()
    };
    let mut matcher = Matcher {
        roster,
        layout,
        by_id: index_by(roster, ids),
        by_group: index_by(roster, group),
        repository_prefix: String::new(),
        names: roster
            .iter()
            .map(|student| letters_of(&student.name))
            .collect(),
    };
    if site == "classroom" {
        matcher.repository_prefix = matcher.commonest_prefix(authors);
    }
    if layout == "sections" {
        matcher.layout = site;
    }
    let mut identities: Vec<Identity> = authors
        .iter()
        .map(|author| matcher.identity_of(author))
        .collect();
    // Where most ids are on no row, or the roster is from elsewhere, an absence proves nothing.
    let strangers = identities
        .iter()
        .filter(|identity| identity.students().is_empty())
        .count();
    if 2 * strangers > authors.len() || (is_from_a_site && layout != site) {
        for identity in identities
            .iter_mut()
            .filter(|identity| matches!(identity, Identity::Absent))
        {
            *identity = Identity::Uncertain("the roster may have another kind of id".into());
        }
    }
    doubt_rivals(&mut identities, authors);
    identities
}

impl Matcher<'_> {
    /// A login may hold dashes too, so the prefix is the one that fits most repositories.
    fn commonest_prefix(&self, authors: &[&Outcome]) -> String {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for Outcome { author, .. } in authors {
            for (dash, _) in author.match_indices('-') {
                let (prefix, rest) = author.split_at(dash + 1);
                if self.by_id.contains_key(&id_key(rest))
                    || self.by_group.contains_key(&squashed(rest))
                {
                    *counts.entry(prefix).or_default() += 1;
                }
            }
        }
        let most = counts.values().copied().max();
        counts.retain(|_, count| Some(*count) == most);
        if counts.len() == 1 {
            counts.into_keys().collect()
        } else {
            String::new()
        }
    }

    /// Whether an author whose id is on no row could still be on the roster, alone or as a group.
    fn may_be_misnumbered(&self, label: &str) -> bool {
        ["moodle", "brightspace"].contains(&self.layout) || self.names.contains(&letters_of(label))
    }

    fn identity_of(&self, author: &Outcome) -> Identity {
        let label = author
            .author
            .strip_prefix(&self.repository_prefix)
            .unwrap_or(&author.author);
        let id = author
            .receipt
            .student_number
            .as_deref()
            .or(author.id.as_deref())
            .unwrap_or(label);
        let found = self.by_id.get(&id_key(id)).map_or(&[][..], Vec::as_slice);
        let is_that_student = |&index: &usize| {
            author.id.is_none()
                || (!self.roster[index].name.is_empty() && names_agree(label, &self.roster[index]))
        };
        if let Some(members) = self
            .by_group
            .get(&squashed(label))
            .filter(|_| !found.iter().any(is_that_student))
        {
            let is_from_an_outsider =
                self.layout == "canvas" && found.iter().any(|index| !members.contains(index));
            if is_from_an_outsider {
                return Identity::Uncertain(format!(
                    "it was handed in by {id}, who is not in that group"
                ));
            }
            return Identity::Group(members.clone());
        }
        let index = match found {
            [index] => *index,
            [] if author.id.is_some() && !self.may_be_misnumbered(label) => {
                return Identity::Absent;
            }
            [] => return Identity::Uncertain(format!("nobody on the roster has the id {id}")),
            _ => return Identity::Uncertain(format!("several on the roster have the id {id}")),
        };
        let student = &self.roster[index];
        // Under blind marking a person is called what their identifier starts with, and a group is not.
        let is_anonymous = |id: &String| {
            squashed(id).starts_with(&squashed(label.split(" (").next().unwrap_or(label)))
        };
        let may_be_a_blind_group = self.layout == "moodle"
            && student.name.is_empty()
            && !student.other_ids.iter().any(is_anonymous);
        let agrees = author.id.is_none() || (names_agree(label, student) && !may_be_a_blind_group);
        // Moodle numbers groups apart from people, and Brightspace's number need not be the roster's.
        if !agrees && ["moodle", "brightspace"].contains(&self.layout) {
            let name = if student.name.is_empty() {
                "a participant"
            } else {
                &student.name
            };
            return Identity::Uncertain(format!(
                "on the roster, {id} is {name}, so here it may be a group's number or another kind of id"
            ));
        }
        Identity::Student {
            index,
            may_be_a_group: !agrees && self.layout == "canvas",
        }
    }
}

/// One student must not get the grade of whichever of two hand-ins came last.
fn doubt_rivals(identities: &mut [Identity], authors: &[&Outcome]) {
    let mut claims: HashMap<usize, Vec<usize>> = HashMap::new();
    for (author, identity) in identities.iter().enumerate() {
        for &student in identity.students() {
            claims.entry(student).or_default().push(author);
        }
    }
    for (author, identity) in identities.iter_mut().enumerate() {
        let mut rivals = identity
            .students()
            .iter()
            .flat_map(|student| &claims[student]);
        if let Some(&other) = rivals.find(|&&other| other != author) {
            *identity = Identity::Uncertain(format!(
                "{} is the same student on the roster",
                authors[other].author
            ));
        }
    }
}
