//! Finds whom each adjustment is for, and refuses one that fits nobody or cannot be applied.

use super::identity::id_key;
use super::person::Person;
use crate::model::names::file_name_of;
use crate::model::{Adjustment, Error, NO_SUCH_FILE, Report, Result, bail, error, text};
use std::collections::{HashMap, HashSet};

/// Gives each adjustment to the person that it names, or to each member of the group.
pub fn hand_out<'a>(
    adjustments: &'a [Adjustment],
    people: &mut [Person<'a>],
    report: &Report,
) -> Result<()> {
    let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, person) in people
        .iter()
        .enumerate()
        .filter(|_| !adjustments.is_empty())
    {
        for key in person.names().map(id_key).collect::<HashSet<_>>() {
            by_name.entry(key).or_default().push(index);
        }
    }
    let mut give = |adjustment: &'a Adjustment| {
        let Adjustment { place, author, .. } = adjustment;
        let Some(named) = by_name.get(&id_key(author)) else {
            let nearest = text::nearest(author, people.iter().map(|person| person.label));
            bail!(
                CommandLine,
                "{place}: nobody is called {author}, or has that id{}",
                nearest
                    .map(|name| format!("; did you mean {name}?"))
                    .unwrap_or_default()
            );
        };
        let work_of = |&index: &usize| {
            people[index]
                .results
                .first()
                .and_then(|result| result.handed_in_as.as_ref())
        };
        let is_a_group = named.iter().all(|&index| {
            people[index]
                .enrolled
                .is_some_and(|student| id_key(&student.group) == id_key(author))
        });
        if named.len() > 1
            && !is_a_group
            && named
                .iter()
                .any(|index| work_of(index).is_none() || work_of(index) != work_of(&named[0]))
        {
            let labels: Vec<&str> = named.iter().map(|&index| people[index].label).collect();
            bail!(
                CommandLine,
                "{place}: {author} could be {}; write one of those",
                labels.join(" or ")
            );
        }
        for &index in named {
            people[index].check(adjustment, report)?;
            people[index].adjustments.push(adjustment);
        }
        Ok(())
    };
    Error::all(
        adjustments
            .iter()
            .filter_map(|adjustment| give(adjustment).err())
            .take(20)
            .collect::<Vec<_>>(),
    )
}

impl Person<'_> {
    fn names(&self) -> impl Iterator<Item = &str> {
        let first = self.results.first();
        let in_download = first
            .into_iter()
            .flat_map(|result| result.handed_in_as.iter().chain(&result.id));
        let on_roster = self.enrolled.into_iter().flat_map(|student| {
            [&student.id, &student.name, &student.group]
                .into_iter()
                .chain(&student.other_ids)
        });
        in_download
            .chain(on_roster)
            .map(String::as_str)
            .chain([self.label])
            .filter(|name| !name.is_empty())
    }

    fn check(&self, adjustment: &Adjustment, report: &Report) -> Result<()> {
        let Adjustment { place, problem, .. } = adjustment;
        if let Some(earlier) = self.adjustment(problem.as_deref()) {
            bail!(
                CommandLine,
                "{place}: {} already has a row for {} ({}); make the two one",
                self.label,
                problem.as_deref().unwrap_or("the total"),
                earlier.place
            );
        }
        let problems: Vec<&str> = report
            .problems
            .iter()
            .map(|problem| problem.name.as_str())
            .collect();
        if let Some(unknown) = problem
            .as_ref()
            .filter(|name| !problems.contains(&name.as_str()))
        {
            bail!(
                CommandLine,
                "{place}: no problem {unknown} was graded, only {}",
                text::some_of(&problems, 12)
            );
        }
        let Some(file) = &adjustment.file else {
            return Ok(());
        };
        if problem.is_none() && problems.len() > 1 {
            bail!(CommandLine, "{place}: a `file` needs its `problem`");
        }
        let result = self
            .results
            .iter()
            .find(|result| problem.as_ref().is_none_or(|name| *name == result.problem));
        let source = result
            .and_then(|result| result.source.as_deref())
            .unwrap_or_default();
        if source == file || source.ends_with(&format!("/{file}")) || source == file_name_of(file) {
            return Ok(());
        }
        if let Some(result) = result.filter(|result| result.message.starts_with(NO_SUCH_FILE)) {
            bail!(CommandLine, "{place}: {}", result.message);
        }
        let class = report
            .download
            .as_ref()
            .map(|download| download.path.as_str())
            .filter(|path| !path.is_empty());
        let sheet = place.rsplit_once(", line ").map_or("", |(file, _)| file);
        let mut words = vec!["judge", "grade"];
        words.extend(report.arguments.iter().map(String::as_str));
        words.extend(["--class", class.unwrap_or("DOWNLOAD"), "--adjust", sheet]);
        Err(error!(
            CommandLine,
            "{place}: {file} of {} was never run; this runs it:\n    {}",
            self.label,
            shlex::try_join(words).unwrap_or_default()
        ))
    }
}
