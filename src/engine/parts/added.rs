//! What the parts of judge.toml share. Each starts from its points, and loses what its findings cost.

use super::part::Measured;
use crate::engine::plan::Subject;
use crate::model::{Cause, Finding, PartScore, PartSpec, Points, Result, Source, bail};

/// Scores a part as its points less what its findings cost, but at least 0. After an error the part has no
/// score, and the cases keep theirs.
pub fn score_by(spec: &PartSpec, findings: Result<Vec<Finding>>) -> Result<PartScore> {
    let mut part = PartScore {
        part: spec.name.clone(),
        exact_score: None,
        exact_max_score: spec.points.clone(),
        findings: Vec::new(),
        fault: None,
    };
    match findings {
        Ok(findings) => {
            let change: Points = findings
                .iter()
                .filter_map(|finding| finding.points.clone())
                .sum();
            part.exact_score = Some((&spec.points + &change).max(Points::default()));
            part.findings = findings;
        }
        Err(error) => part.fault = Some(error.to_string()),
    }
    Ok(part)
}

/// The one finding of a part that could not be earned, for this reason.
pub fn nothing_to_check(spec: &PartSpec, reason: impl Into<String>) -> Vec<Finding> {
    vec![Finding::costing(
        &spec.points,
        Cause::NothingToCheck,
        reason,
        None,
    )]
}

/// Runs `check` on the task's program and returns its findings. A missing program loses the whole part.
pub fn on_the_program(
    spec: &PartSpec,
    measured: &Measured,
    check: impl FnOnce(&Source) -> Result<Vec<Finding>>,
) -> Result<Vec<Finding>> {
    match measured.task.subject {
        Subject::Source(source) => check(source),
        Subject::Missing(_) | Subject::Builtin(_) => {
            Ok(nothing_to_check(spec, "no program was handed in"))
        }
        Subject::Unclear(reason) => bail!(Submission, "{reason}"),
    }
}
