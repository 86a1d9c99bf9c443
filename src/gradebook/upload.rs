//! Decides which grades go back to the course site. A student who is left out keeps whatever the site
//! has, so leaving out is always safe.

use crate::files::sheet::number;
use crate::model::text::{counted, some_of};
use crate::model::{ConcernKind, Points, Report, Result, StudentGrade, bail};
use crate::sites::{Roster, UploadCell, UploadForm};
use std::collections::{BTreeMap, HashMap};

/// What Blackboard has in place of a grade.
const UNGRADED: [&str; 2] = ["Needs Grading", "In Progress"];

/// What the upload does with those who handed in nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Missing {
    /// Leave them out
    #[default]
    Skip,
    /// Give them 0, unless they have a grade already
    Zero,
}

pub struct Upload<'a> {
    pub form: &'a UploadForm,
    pub rows: Vec<(&'a [UploadCell], Points)>,
    problems: Vec<&'a str>,
    changed: Vec<&'a str>,
    /// By reason, those who get no grade or not their whole one.
    exceptions: BTreeMap<String, Vec<&'a str>>,
}

impl<'a> Upload<'a> {
    pub fn plan(report: &'a Report, roster: &'a Roster, missing: Missing) -> Result<Self> {
        let form = roster.form.as_ref().map_err(Clone::clone)?;
        if report.grades.is_empty() {
            bail!(
                CommandLine,
                "there are no grades to upload; give --upload to a whole run on a class, or to `judge merge`"
            );
        }
        let grades: HashMap<&str, &StudentGrade> = report
            .grades
            .iter()
            .filter_map(|grade| Some((grade.roster_id.as_deref()?, grade)))
            .collect();
        let has_doubts = report
            .needs_a_look
            .iter()
            .any(|concern| concern.kind == ConcernKind::UncertainMatch);
        let mut upload = Self {
            form,
            rows: Vec::new(),
            problems: report
                .problems
                .iter()
                .map(|problem| problem.name.as_str())
                .collect(),
            changed: Vec::new(),
            exceptions: BTreeMap::new(),
        };
        for (student, (cells, existing)) in roster.students.iter().zip(&form.rows) {
            let Some(grade) = grades.get(student.id.as_str()) else {
                continue;
            };
            let is_blank = ["", "-"].contains(&existing.as_str());
            let score = match (&student.exemption, &grade.total.score) {
                (Some(exemption), _) => Err(exemption.as_str()),
                (None, Some(score)) => {
                    scaled(score, grade, form).ok_or("the problems have no maximum to scale by")
                }
                _ if !grade.handed_in_nothing => Err("no score, as after a JE"),
                _ if missing == Missing::Skip => Err("handed in nothing"),
                _ if !is_blank || student.handed_in.is_some() => {
                    Err("not in the download, but has work or a grade on the site")
                }
                _ if report.download.is_none() => Err("no 0 in a run without --class"),
                _ if has_doubts => Err("no 0 while work of an uncertain author could be theirs"),
                _ => Ok(Points::default()),
            };
            let mut score = match score {
                Ok(score) => score,
                Err(reason) => {
                    upload
                        .exceptions
                        .entry(format!("left out ({reason})"))
                        .or_default()
                        .push(&grade.author);
                    continue;
                }
            };
            // Moodle skips a grade above the maximum without a word.
            if let Some(most) = form
                .points
                .as_ref()
                .filter(|most| roster.site == "moodle" && score > **most)
            {
                score = most.clone();
                upload
                    .exceptions
                    .entry("cut to the maximum, as Moodle takes no more".into())
                    .or_default()
                    .push(&grade.author);
            }
            let is_a_grade = !is_blank && !UNGRADED.contains(&existing.as_str());
            if is_a_grade && number(existing).is_none_or(|old| old.to_string() != score.to_string())
            {
                upload.changed.push(&grade.author);
            }
            upload.rows.push((cells, score));
        }
        Ok(upload)
    }

    /// What it will do, in a few lines that follow the file's name.
    pub fn summary(&self) -> Vec<String> {
        let out_of = self
            .form
            .points
            .as_ref()
            .map(|points| format!(", out of {points}"))
            .unwrap_or_default();
        let mut lines = vec![format!(
            "sets {} in the column {}{out_of}, and changes {}",
            counted(self.rows.len(), "grade"),
            self.form.title,
            counted(self.changed.len(), "existing one")
        )];
        lines.push(format!(
            "the whole grade comes from: {}",
            some_of(&self.problems, 20)
        ));
        if !self.changed.is_empty() {
            lines.push(format!("changed: {}", names(&self.changed)));
        }
        lines.extend(
            self.exceptions
                .iter()
                .map(|(reason, authors)| format!("{reason}: {}", names(authors))),
        );
        lines
    }
}

fn names(authors: &[&str]) -> String {
    // A roster's names often have a comma of their own.
    let quoted: Vec<String> = authors
        .iter()
        .map(|name| {
            if name.contains(',') {
                format!("\"{name}\"")
            } else {
                name.to_string()
            }
        })
        .collect();
    some_of(&quoted, 10)
}

fn scaled(score: &Points, grade: &StudentGrade, form: &UploadForm) -> Option<Points> {
    match &form.points {
        Some(points) => score.rescaled(&Points::written_as(grade.total.max_score), points),
        None => Some(score.clone()),
    }
}
