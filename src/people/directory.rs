//! Finds the people whom a row of a staff file names.

use super::keys::{IdIndex, loose_key};
use crate::model::{Adjustment, Doubt, Error, People, Person, Result, bail, text};

/// So many faulty rows are named in one error.
const FAULTS_SHOWN: usize = 20;

/// Everyone, by each name and id that staff may write for them.
pub struct Directory<'a> {
    people: &'a [Person],
    index: IdIndex,
    /// By their id on the roster alone.
    by_own_id: IdIndex,
}

/// Whom a name stands for.
pub struct Addressees {
    /// Indices into the people.
    pub people: Vec<usize>,
    /// Whether the name is a group's, rather than one student's own.
    pub is_a_group: bool,
}

/// An adjustment, as one of the people whom it names has it.
#[derive(Clone, Copy)]
pub struct GivenAdjustment<'a> {
    pub row: &'a Adjustment,
    /// Whether it names their group, so that every member may hear of it.
    pub is_the_groups: bool,
}

fn names_of(person: &Person) -> impl Iterator<Item = &String> {
    let on_roster = person.enrolled.iter().flat_map(|student| {
        [&student.id, &student.name, &student.group]
            .into_iter()
            .chain(&student.other_ids)
    });
    let in_download = person
        .author
        .iter()
        .map(|key| &key.0)
        .chain(&person.site_id);
    on_roster
        .chain(in_download)
        .chain([&person.label])
        .filter(|name| !name.is_empty())
}

impl<'a> Directory<'a> {
    pub fn new(people: &'a People) -> Self {
        let people = people.all();
        let mut index = IdIndex::default();
        let mut by_own_id = IdIndex::default();
        for (position, person) in people.iter().enumerate() {
            for name in names_of(person) {
                index.add(name, position);
            }
            if let Some(student) = &person.enrolled {
                by_own_id.add(&student.id, position);
            }
        }
        Self {
            people,
            index,
            by_own_id,
        }
    }

    /// The one person with this name or id, or the members of this group. `place` starts an error.
    pub fn find(&self, name: &str, place: &str) -> Result<Addressees> {
        let found = self.index.find(name);
        let named: Vec<&Person> = found.iter().map(|&index| &self.people[index]).collect();
        let Some(first) = named.first() else {
            let labels = self.people.iter().map(|person| person.label.as_str());
            let advice =
                text::nearest(name, labels).map(|label| format!("; did you mean {label}?"));
            bail!(
                CommandLine,
                "{place}: nobody is called {name}, or has that id{}",
                advice.unwrap_or_default()
            );
        };
        let is_called = |other: &str| loose_key(other) == loose_key(name);
        let is_in_that_group = |person: &&Person| {
            person
                .enrolled
                .as_ref()
                .is_some_and(|student| is_called(&student.group))
        };
        let is_a_roster_group = named.iter().all(is_in_that_group);
        let share_their_work =
            first.author.is_some() && named.iter().all(|person| person.author == first.author);
        if !is_a_roster_group && !share_their_work && named.len() > 1 {
            let labels: Vec<&str> = named.iter().map(|person| person.label.as_str()).collect();
            bail!(
                CommandLine,
                "{place}: {name} could be {}; write one of those",
                labels.join(" or ")
            );
        }
        // A group's work can carry the id of one member, and that id still means the member alone.
        if let [member] = *self.by_own_id.find(name)
            && found.contains(&member)
            && !is_a_roster_group
        {
            return Ok(Addressees {
                people: vec![member],
                is_a_group: false,
            });
        }
        let may_be_a_groups_name = first.doubt == Some(Doubt::MayBeAGroup)
            && first.author.as_ref().is_some_and(|key| is_called(&key.0));
        Ok(Addressees {
            people: found.into(),
            is_a_group: is_a_roster_group || named.len() > 1 || may_be_a_groups_name,
        })
    }

    /// The adjustments of each person, in the order of the people. `problems` are the graded ones.
    pub fn share_out<'r>(
        &self,
        adjustments: &'r [Adjustment],
        problems: &[&str],
    ) -> Result<Vec<Vec<GivenAdjustment<'r>>>> {
        let mut given = vec![Vec::new(); self.people.len()];
        let mut give = |row: &'r Adjustment| {
            let addressees = self.find(&row.author, &row.place)?;
            check_problem(row, problems)?;
            let new = GivenAdjustment {
                row,
                is_the_groups: addressees.is_a_group,
            };
            for index in addressees.people {
                check_no_clash(new, &given[index], &self.people[index])?;
                given[index].push(new);
            }
            Ok(())
        };
        let faults = adjustments.iter().filter_map(|row| give(row).err());
        Error::all(faults.take(FAULTS_SHOWN).collect::<Vec<_>>())?;
        Ok(given)
    }
}

fn check_problem(row: &Adjustment, problems: &[&str]) -> Result<()> {
    let place = &row.place;
    match &row.problem {
        Some(name) if !problems.contains(&name.as_str()) => {
            bail!(
                CommandLine,
                "{place}: no problem {name} was graded, only {}",
                text::some_of(problems, 12)
            )
        }
        None if row.file.is_some() && problems.len() > 1 => {
            bail!(CommandLine, "{place}: a `file` needs its `problem`")
        }
        _ => Ok(()),
    }
}

/// For one problem, a person can have a row of their own and one of their group's, unless both set
/// the same thing. Points add up.
fn check_no_clash(
    new: GivenAdjustment,
    earlier: &[GivenAdjustment],
    person: &Person,
) -> Result<()> {
    let clashes = |other: &&GivenAdjustment| {
        let (a, b) = (new.row, other.row);
        let set_the_same = (a.score.is_some() && b.score.is_some())
            || (a.file.is_some() && b.file.is_some())
            || (a.due.is_some() && b.due.is_some())
            || (a.handed_in.is_some() && b.handed_in.is_some());
        a.problem == b.problem && (new.is_the_groups == other.is_the_groups || set_the_same)
    };
    let Some(other) = earlier.iter().find(clashes) else {
        return Ok(());
    };
    bail!(
        CommandLine,
        "{}: {} already has a row for {} ({}); make the two one",
        new.row.place,
        person.label,
        new.row.problem.as_deref().unwrap_or("the total"),
        other.row.place
    )
}
