//! How a grade came about, in words.

use crate::model::text::visible;
use crate::model::{Points, Step, StudentGrade};

fn number(score: Option<f64>) -> String {
    score.map_or("no score".into(), |score| {
        Points::written_as(score).to_string()
    })
}

fn line(subject: &str, step: &Step) -> String {
    let reason = if step.reason.is_empty() {
        String::new()
    } else {
        format!(". Reason: {}", step.reason)
    };
    visible(format!("{subject}: {}{reason}", step.text))
}

/// The lines that explain a grade: the measured score, each change with its reason, and the final one. There
/// are none where nothing has changed.
pub fn of(grade: &StudentGrade) -> Vec<String> {
    let mut lines = Vec::new();
    for part in &grade.problems {
        lines.extend(
            part.trace
                .adjustments
                .iter()
                .map(|step| line(&part.problem, step)),
        );
    }
    lines.extend(
        grade
            .total
            .adjustments
            .iter()
            .map(|step| line("total", step)),
    );
    if !lines.is_empty() {
        lines.insert(0, format!("measured: {}", number(grade.total.measured)));
        if !grade.parts.is_empty() {
            let earned: Points = grade
                .parts
                .iter()
                .filter_map(|part| part.exact_score.clone())
                .sum();
            lines.insert(1, format!("parts: {earned}"));
        }
        lines.push(format!("final: {}", number(grade.total.rounded)));
    }
    lines
}
