//! Works out every grade of a report from its results and its decisions.

use super::identity::id_key;
use super::naming;
use super::row::rows;
use super::trace::{Timeliness, Tracer};
use crate::model::names::file_name_of;
use crate::model::{
    Adjustment, Concern, ConcernKind, Enrolled, Error, NO_SUCH_FILE, Outcome, Points, ProblemGrade,
    Report, Result, StudentGrade, bail, error, text,
};
use std::collections::{HashMap, HashSet};

/// Someone who gets a grade: an author, a student of the roster, or both.
#[derive(Default)]
struct Person<'a> {
    label: &'a str,
    results: Vec<&'a Outcome>,
    enrolled: Option<&'a Enrolled>,
    /// At most one for each problem, and one for the total.
    adjustments: Vec<&'a Adjustment>,
}

/// It can be called again on a report that it has settled, with other decisions.
pub fn settle(report: &mut Report) -> Result<()> {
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

/// Gives each adjustment to the person that it names, or to each member of the group.
fn hand_out<'a>(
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

impl<'a> Person<'a> {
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

    fn adjustment(&self, problem: Option<&str>) -> Option<&'a Adjustment> {
        self.adjustments
            .iter()
            .copied()
            .find(|adjustment| adjustment.problem.as_deref() == problem)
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

    /// The staff's word for the problem comes first, then theirs for the total, and then the site's.
    fn timeliness(&self, result: Option<&Outcome>, report: &'a Report) -> Option<Timeliness<'a>> {
        let rule = report.decisions.late.as_ref()?;
        let own = result.and_then(|result| self.adjustment(Some(&result.problem)));
        let decided = || own.into_iter().chain(self.adjustment(None));
        let due = decided()
            .find_map(|adjustment| adjustment.due)
            .or(self.enrolled.and_then(|student| student.due));
        let handed_in = decided().find_map(|adjustment| adjustment.handed_in);
        let on_record =
            result.and_then(|result| result.receipt.time.or_else(|| self.enrolled?.handed_in));
        let due = due.map_or(rule.due, |due| crate::model::Moment {
            offset: due.offset.or(rule.due.offset),
            ..due
        });
        Some(Timeliness {
            rule,
            due,
            handed_in: handed_in.or(on_record),
        })
    }

    fn grade(&self, report: &Report, concerns: &mut Vec<Concern>) -> Result<StudentGrade> {
        let mut problems = Vec::new();
        let mut maxima = Vec::new();
        for summary in &report.problems {
            let result = self
                .results
                .iter()
                .copied()
                .find(|result| result.problem == summary.name);
            let adjustment = self.adjustment(Some(&summary.name));
            if result.is_none() && !self.results.is_empty() {
                continue;
            }
            let sample = result.or_else(|| {
                report
                    .results
                    .iter()
                    .find(|result| result.problem == summary.name)
            });
            let maximum = sample
                .filter(|result| !result.unbounded)
                .map(|result| result.exact_max_score.clone());
            let measured = result.and_then(|result| result.exact_score.clone());
            // Once staff give a score to someone who handed in nothing, the rest is worth 0.
            let is_scored_by_staff = self.adjustments.iter().any(|given| given.score.is_some());
            let start = measured
                .clone()
                .or((result.is_none() && is_scored_by_staff).then(Points::default));
            let tracer = Tracer::new(measured, start, maximum.clone());
            let trace = tracer.finish(adjustment, self.timeliness(result, report).as_ref())?;
            problems.push(ProblemGrade {
                problem: summary.name.clone(),
                trace,
            });
            maxima.push(maximum);
        }
        let measured = self
            .results
            .iter()
            .map(|result| result.exact_score.clone())
            .sum::<Option<Points>>();
        let sum = problems.iter().map(|grade| grade.trace.score.clone()).sum();
        let tracer = Tracer::new(
            measured.filter(|_| !self.results.is_empty()),
            sum,
            maxima.into_iter().sum(),
        );
        // A score for the total replaces the problems' own, which have had their lateness taken off.
        // It is as late as the earliest of them.
        let adjustment = self.adjustment(None);
        let earliest = self
            .results
            .iter()
            .copied()
            .min_by_key(|result| result.receipt.time.map(|time| time.clock));
        let lateness = self.timeliness(earliest, report);
        let total = tracer.finish(
            adjustment,
            lateness
                .as_ref()
                .filter(|_| adjustment.is_some_and(|given| given.score.is_some())),
        )?;
        concerns.extend(self.concern(lateness.as_ref(), total.score.is_some(), report));
        let roster_id = self.enrolled.map(|student| student.id.clone());
        Ok(StudentGrade {
            author: self.label.into(),
            id: roster_id
                .clone()
                .or(self.results.first().and_then(|result| result.id.clone())),
            roster_id,
            handed_in_nothing: self.results.is_empty(),
            total,
            problems,
        })
    }

    fn concern(
        &self,
        lateness: Option<&Timeliness>,
        has_a_score: bool,
        report: &Report,
    ) -> Option<Concern> {
        let concern = |kind, text: &str, next: &str| {
            Some(Concern {
                kind,
                author: Some(self.label.into()),
                problem: None,
                text: text.into(),
                next: next.into(),
            })
        };
        if self.results.is_empty() {
            let needs_nothing = has_a_score
                || self
                    .enrolled
                    .is_some_and(|student| student.exemption.is_some());
            return concern(
                ConcernKind::NothingHandedIn,
                "handed in nothing",
                "--missing zero uploads 0, and a `score` with --adjust any other grade",
            )
            .filter(|_| !needs_nothing);
        }
        let has_no_program = self
            .results
            .iter()
            .all(|result| result.verdict == crate::model::Verdict::Miss);
        if has_no_program && self.enrolled.is_some() && self.adjustments.is_empty() {
            return concern(
                ConcernKind::UnclearFile,
                "handed in something, but no program, and so gets 0",
                "open it; a `file` or a `score` with --adjust changes that",
            );
        }
        let lateness = lateness.filter(|lateness| lateness.days_late().is_none())?;
        if lateness.handed_in.is_some() {
            return concern(
                ConcernKind::LateUnknown,
                "may be late, but the time is in UTC, so nothing is taken off",
                "give `due` its offset, as in 2026-03-02T12:00:00-05:00",
            );
        }
        // Canvas marks what is late, and so says that the rest is not.
        let marks_lateness = report
            .download
            .as_ref()
            .is_some_and(|download| download.layout == "canvas");
        let decides_on_lateness = |given: &&Adjustment| {
            given.due.is_some() || given.points.is_some() || given.score.is_some()
        };
        let text = match self.results[0].late {
            _ if self.adjustments.iter().any(decides_on_lateness) => return None,
            true => {
                "the site says only that it is late, and not by how much, so nothing is taken off"
            }
            false if marks_lateness => return None,
            false => "nothing says when it was handed in, so nothing is taken off for lateness",
        };
        concern(
            ConcernKind::LateUnknown,
            text,
            "give the time as `handed_in`, or lost `points`, with --adjust",
        )
    }
}
