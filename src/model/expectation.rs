//! What a teacher's solution must earn, and whether it did.

use super::outcome::CaseResult;
use super::points::Points;
use super::scoring::Grade;
use super::verdict::Verdict;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The name under which the whole problem is graded.
const WHOLE_PROBLEM: &str = "";

/// How far a score may lie outside its expected range, which is written in rounded decimals.
const SCORE_TOLERANCE: f64 = 1e-6;

/// What a solution under `submissions/` must earn.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// The expectation in short, for the table: `AC`, `WA or TLE`, `partial`.
    pub summary: String,
    pub constraints: Vec<Constraint>,
    /// Verdicts of the whole run that are enough by themselves.
    pub overall: Vec<Verdict>,
    /// Whether it must earn some of the points, but not all.
    pub partial: bool,
    /// Whether only Kattis's four verdicts exist. MLE then counts as RE, and OLE as RE or WA.
    pub four_verdicts: bool,
}

/// Requirements on a solution's cases. A field that is `None` requires nothing.
#[derive(Clone, Debug, Default)]
pub struct Constraint {
    /// The cases that it covers, or `None` for the whole problem.
    pub scope: Option<Scope>,
    /// Every case must get one of these.
    pub permitted: Option<Vec<Verdict>>,
    /// Some case must get one of these.
    pub required: Option<Vec<Verdict>>,
    pub score: Option<RangeInclusive<f64>>,
    /// Some case's feedback must hold this text.
    pub message: Option<String>,
}

/// The part of a problem that a constraint covers.
#[derive(Clone, Debug)]
pub struct Scope {
    /// The group or pattern, as it was written.
    pub name: String,
    /// Indices into the problem's cases.
    pub cases: Vec<usize>,
}

impl Constraint {
    fn needs_every_case(&self) -> bool {
        self.scope.is_some() || rules_out_timeout(self.required.as_deref())
    }

    fn forbids_timeouts(&self) -> bool {
        self.scope.is_none() && rules_out_timeout(self.permitted.as_deref())
    }
}

fn rules_out_timeout(verdicts: Option<&[Verdict]>) -> bool {
    verdicts.is_some_and(|verdicts| !verdicts.contains(&Verdict::Tle))
}

/// The results that a solution actually earned, to check against its [`Expectation`].
pub struct Standing<'a> {
    pub cases: &'a [CaseResult],
    /// The verdict of the first failing case.
    pub verdict: Verdict,
    /// The grades by group name. The whole problem has the empty name.
    pub grades: &'a BTreeMap<String, Grade>,
    pub max_score: &'a Points,
}

impl Standing<'_> {
    /// The score of the whole problem, if it was accepted.
    fn accepted_score(&self) -> Option<&Points> {
        let grade = self.grades.get(WHOLE_PROBLEM)?;
        (grade.verdict == Verdict::Ac).then_some(&grade.score)
    }

    fn has_partial_marks(&self) -> bool {
        self.accepted_score()
            .is_some_and(|score| score < self.max_score)
    }

    fn has_full_marks(&self) -> bool {
        self.accepted_score() == Some(self.max_score) && !self.max_score.is_zero()
    }

    fn cases_run(&self, scope: Option<&Scope>) -> Vec<&CaseResult> {
        let mut cases: Vec<&CaseResult> = match scope {
            Some(scope) => scope
                .cases
                .iter()
                .filter_map(|&index| self.cases.get(index))
                .collect(),
            None => self.cases.iter().collect(),
        };
        cases.retain(|case| case.verdict != Verdict::Skip);
        cases
    }

    fn scores_within(&self, scope: Option<&Scope>, range: &RangeInclusive<f64>) -> bool {
        let group = scope.map_or(WHOLE_PROBLEM, |scope| &scope.name);
        let Some(grade) = self.grades.get(group) else {
            return false;
        };
        let widened = range.start() - SCORE_TOLERANCE..=range.end() + SCORE_TOLERANCE;
        widened.contains(&grade.score.to_f64())
    }
}

impl Expectation {
    pub fn demands_nothing(&self) -> bool {
        self.constraints.is_empty() && self.overall.is_empty() && !self.partial
    }

    /// Whether TLE is ruled out on every case.
    pub fn forbids_timeouts(&self) -> bool {
        self.constraints.iter().any(Constraint::forbids_timeouts)
    }

    /// Whether a case skipped after a timeout could have shown the verdict that is required.
    pub fn needs_every_case(&self) -> bool {
        self.constraints.iter().any(Constraint::needs_every_case)
    }

    pub fn is_met(&self, standing: &Standing) -> bool {
        if standing.verdict == Verdict::Ce {
            return self.overall.contains(&Verdict::Ce);
        }
        if self.partial && !standing.has_partial_marks() {
            return false;
        }
        if self.allows(&self.overall, standing.verdict) {
            return true;
        }
        // A grader may accept the whole although a case that it ignores, such as a sample, failed.
        if standing.has_full_marks() && self.overall.contains(&Verdict::Ac) {
            return true;
        }
        if self.constraints.is_empty() {
            return self.overall.is_empty();
        }
        self.constraints
            .iter()
            .all(|constraint| self.holds(constraint, standing))
    }

    fn allows(&self, verdicts: &[Verdict], got: Verdict) -> bool {
        let stand_ins: &[Verdict] = match got {
            Verdict::Mle if self.four_verdicts => &[Verdict::Re],
            Verdict::Ole if self.four_verdicts => &[Verdict::Re, Verdict::Wa],
            _ => &[],
        };
        verdicts
            .iter()
            .any(|verdict| *verdict == got || stand_ins.contains(verdict))
    }

    fn holds(&self, constraint: &Constraint, standing: &Standing) -> bool {
        let scope = constraint.scope.as_ref();
        let cases = standing.cases_run(scope);
        if let Some(permitted) = &constraint.permitted
            && !cases
                .iter()
                .all(|case| self.allows(permitted, case.verdict))
        {
            return false;
        }
        if let Some(required) = &constraint.required
            && !cases.iter().any(|case| self.allows(required, case.verdict))
        {
            return false;
        }
        if let Some(range) = &constraint.score
            && !standing.scores_within(scope, range)
        {
            return false;
        }
        match &constraint.message {
            Some(text) => cases.iter().any(|case| case.says(text)),
            None => true,
        }
    }
}
