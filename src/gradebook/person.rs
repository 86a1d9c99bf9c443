//! One student's grade, from their results, their lateness and the adjustments that name them.

use super::trace::{Timeliness, Tracer};
use crate::model::{
    Adjustment, Concern, ConcernKind, Enrolled, Moment, Outcome, Points, ProblemGrade, Report,
    Result, StudentGrade, Verdict,
};

/// Someone who gets a grade: an author, a student of the roster, or both.
#[derive(Default)]
pub struct Person<'a> {
    pub label: &'a str,
    pub results: Vec<&'a Outcome>,
    pub enrolled: Option<&'a Enrolled>,
    /// At most one for each problem, and one for the total.
    pub adjustments: Vec<&'a Adjustment>,
}

impl<'a> Person<'a> {
    pub fn adjustment(&self, problem: Option<&str>) -> Option<&'a Adjustment> {
        self.adjustments
            .iter()
            .copied()
            .find(|adjustment| adjustment.problem.as_deref() == problem)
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
        let due = due.map_or(rule.due, |due| Moment {
            offset: due.offset.or(rule.due.offset),
            ..due
        });
        Some(Timeliness {
            rule,
            due,
            handed_in: handed_in.or(on_record),
        })
    }

    pub fn grade(&self, report: &Report, concerns: &mut Vec<Concern>) -> Result<StudentGrade> {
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
            .all(|result| result.verdict == Verdict::Miss);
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
