//! The arithmetic of one grade: measured, or the staff's score; less lateness; plus their points.

use crate::model::text::counted;
use crate::model::{Adjustment, LateRule, Moment, Points, Result, Step, StepKind, Trace, bail};

/// When a piece of work came, and when it was due.
pub struct Timeliness<'a> {
    pub rule: &'a LateRule,
    pub due: Moment,
    pub handed_in: Option<Moment>,
}

impl Timeliness<'_> {
    pub fn days_late(&self) -> Option<u64> {
        self.handed_in?.days_after(self.due)
    }
}

pub struct Tracer {
    trace: Trace,
    maximum: Option<Points>,
}

impl Tracer {
    pub fn new(measured: Option<Points>, start: Option<Points>, maximum: Option<Points>) -> Self {
        let max_score = maximum.as_ref().map_or(0.0, Points::to_f64);
        let trace = Trace {
            measured: measured.as_ref().map(Points::to_f64),
            score: start,
            max_score,
            ..Trace::default()
        };
        Self { trace, maximum }
    }

    /// `lateness` is absent where it has been taken off already, or there is no rule.
    pub fn finish(
        mut self,
        adjustment: Option<&Adjustment>,
        lateness: Option<&Timeliness>,
    ) -> Result<Trace> {
        let nothing = Adjustment::default();
        let Adjustment {
            place,
            score,
            points,
            file,
            due,
            handed_in,
            reason,
            ..
        } = adjustment.unwrap_or(&nothing);
        if let Some(file) = file {
            self.step(StepKind::File, format!("{file} is graded"));
        }
        if let Some(score) = score {
            if *score < Points::default()
                || self.maximum.as_ref().is_some_and(|maximum| score > maximum)
            {
                bail!(
                    CommandLine,
                    "{place}: the score {score} is not from 0 to {}; extra points go under `points`",
                    self.trace.max_score
                );
            }
            self.trace.score = Some(score.clone());
            self.step(StepKind::Score, format!("staff set the score to {score}"));
        }
        if let Some(due) = due {
            self.step(StepKind::Due, format!("the deadline is moved to {due}"));
        }
        if let Some(time) = handed_in {
            self.step(StepKind::Due, format!("it counts as handed in at {time}"));
        }
        if let Some(lateness) = lateness {
            self.take_off(lateness);
        }
        if let Some(points) = points {
            let sign = if *points < Points::default() { "" } else { "+" };
            self.trace.score = self
                .trace
                .score
                .as_ref()
                .map(|score| (score + points).max(Points::default()));
            self.step(StepKind::Points, format!("{sign}{points} points"));
        }
        self.give_reason(reason);
        self.trace.rounded = self.trace.score.as_ref().map(Points::to_f64);
        Ok(self.trace)
    }

    fn take_off(&mut self, lateness: &Timeliness) {
        let (Some(days @ 1..), Some(time), Some(score)) =
            (lateness.days_late(), lateness.handed_in, &self.trace.score)
        else {
            return;
        };
        let percent = (&lateness.rule.percent_per_day * &Points::whole(days as usize))
            .min(Points::whole(100));
        let lost = (score * &percent).share(100);
        self.trace.score = Some(score - &lost);
        let days = counted(days as usize, "day");
        self.step(
            StepKind::Late,
            format!(
                "{days} late (handed in {time}, due {}): {percent}% off, which is {lost}",
                lateness.due
            ),
        );
    }

    /// It stands once, beside the last thing that staff did.
    fn give_reason(&mut self, reason: &str) {
        if !reason.is_empty()
            && self
                .trace
                .adjustments
                .iter()
                .all(|step| step.kind == StepKind::Late)
        {
            self.step(StepKind::Note, "a note from staff".into());
        }
        if let Some(step) = self
            .trace
            .adjustments
            .iter_mut()
            .rfind(|step| step.kind != StepKind::Late)
        {
            step.reason = reason.into();
        }
    }

    fn step(&mut self, kind: StepKind, text: String) {
        let result = self.trace.score.as_ref().map(Points::to_f64);
        self.trace.adjustments.push(Step {
            kind,
            text,
            reason: String::new(),
            result,
        });
    }
}
