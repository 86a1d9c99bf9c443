use super::{CaseResult, Grade, Points, Verdict};
use std::collections::BTreeMap;

/// What a solution under `submissions/` must earn.
#[derive(Clone, Debug, Default)]
pub struct Expectation {
    /// For the table: `AC`, `WA or TLE`, `partial`.
    pub summary: String,
    pub constraints: Vec<Constraint>,
    /// Verdicts of the whole run that are enough by themselves.
    pub overall: Vec<Verdict>,
    /// Some of the points, but not all.
    pub partial: bool,
    /// Kattis knows no MLE or OLE: there they are RE and, for output, WA too.
    pub four_verdicts: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Constraint {
    /// The group or pattern, and the cases that it covers; the whole problem if absent.
    pub scope: Option<(String, Vec<usize>)>,
    pub permitted: Option<Vec<Verdict>>,
    pub required: Option<Vec<Verdict>>,
    pub score: Option<(f64, f64)>,
    pub message: Option<String>,
}

/// What a solution did earn.
pub struct Standing<'a> {
    pub cases: &'a [CaseResult],
    /// The verdict of the first failing case.
    pub verdict: Verdict,
    /// By group name; the whole problem is the empty name.
    pub grades: &'a BTreeMap<String, Grade>,
    pub max_score: &'a Points,
}

impl Expectation {
    /// Whether a case skipped after a timeout could have shown the verdict that is required.
    pub fn needs_every_case(&self) -> bool {
        self.constraints.iter().any(|constraint| {
            constraint.scope.is_some()
                || constraint
                    .required
                    .as_ref()
                    .is_some_and(|required| !required.contains(&Verdict::Tle))
        })
    }

    pub fn is_met(&self, standing: &Standing) -> bool {
        let whole = standing.grades.get("");
        if standing.verdict == Verdict::Ce {
            return self.overall.contains(&Verdict::Ce);
        }
        if self.partial
            && !whole.is_some_and(|grade| {
                grade.verdict == Verdict::Ac && grade.score < *standing.max_score
            })
        {
            return false;
        }
        // A grader may accept the whole although a case that it ignores, such as a sample, failed.
        let full_marks = whole.is_some_and(|grade| {
            grade.verdict == Verdict::Ac
                && grade.score == *standing.max_score
                && !grade.score.is_zero()
        });
        if self.allows(&self.overall, standing.verdict)
            || (full_marks && self.overall.contains(&Verdict::Ac))
        {
            return true;
        }
        (self.overall.is_empty() || !self.constraints.is_empty())
            && self
                .constraints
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
        let (group, mut cases): (&str, Vec<&CaseResult>) = match &constraint.scope {
            Some((name, indices)) => (
                name,
                indices
                    .iter()
                    .filter_map(|&index| standing.cases.get(index))
                    .collect(),
            ),
            None => ("", standing.cases.iter().collect()),
        };
        cases.retain(|case| case.verdict != Verdict::Skip);
        let score = standing.grades.get(group).map(|grade| grade.score.to_f64());
        constraint.permitted.as_ref().is_none_or(|permitted| {
            cases
                .iter()
                .all(|case| self.allows(permitted, case.verdict))
        }) && constraint
            .required
            .as_ref()
            .is_none_or(|required| cases.iter().any(|case| self.allows(required, case.verdict)))
            && constraint.score.is_none_or(|(low, high)| {
                score.is_some_and(|score| (low - 1e-6..=high + 1e-6).contains(&score))
            })
            && constraint
                .message
                .as_ref()
                .is_none_or(|text| cases.iter().any(|case| case.says(text)))
    }
}
