//! Gradescope's results.json: one student, with a test for each problem.

use super::feedback;
use super::format::Format;
use crate::model::text::visible;
use crate::model::{Outcome, Points, Report};
use serde_json::json;
use std::io::{self, Write};

pub const FORMAT: Format = Format {
    flag: "gradescope",
    help: "One student's results.json",
    is_for_one_student: true,
    write: |report, _, out| write(report, out),
};

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // Gradescope adds up whatever scores it is given, so after a judge error it gets none.
    let total: Option<Points> = report
        .results
        .iter()
        .map(|result| result.exact_score.clone())
        .sum();
    let test = |result: &Outcome| {
        let mut test = json!({
            "name": visible(&result.problem),
            "name_format": "text",
            "max_score": result.max_score,
            "status": if result.fails() { "failed" } else { "passed" },
            "output": feedback::of_result(result),
            "output_format": "text",
            "visibility": "visible",
        });
        total
            .as_ref()
            .inspect(|_| test["score"] = result.score.into());
        test
    };
    let mut output: Vec<String> = report
        .notes
        .iter()
        .filter(|note| note.author.is_some())
        .map(|note| visible(&note.text))
        .collect();
    output.extend(report.results.iter().any(Outcome::has_judge_error).then(|| {
        "The judge could not grade this submission, so it has no score. Please tell the course staff.".into()
    }));
    let mut results = json!({
        "execution_time": report.seconds.ceil() as u64,
        "output": output.join("\n"),
        // The default here would render HTML.
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": report.results.iter().map(test).collect::<Vec<_>>(),
    });
    total.inspect(|total| results["score"] = total.to_f64().into());
    serde_json::to_writer_pretty(&mut *out, &results)?;
    writeln!(out)
}
