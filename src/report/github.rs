//! What GitHub Actions shows by itself: annotations and the step summary.

use super::details::{Details, headline};
use super::format::View;
use super::markdown;
use crate::model::text::{clip, visible};
use crate::model::{MIB, Outcome, Report, Verdict};
use std::io::{self, Write};

/// GitHub shows ten errors a step, and cuts each at 4,096 characters.
const MOST_ANNOTATIONS: usize = 10;
const MESSAGE_CHARACTERS: usize = 4000;
/// The most bytes written to the step summary. GitHub refuses one above 1 MiB.
const SUMMARY_BYTES: usize = MIB as usize - 1024;

pub fn write_annotations(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let failures = report
        .personal_results()
        .filter(|(_, result)| result.fails());
    for (person, result) in failures.take(MOST_ANNOTATIONS) {
        writeln!(out, "{}", annotation(&person.label, result))?;
    }
    Ok(())
}

fn annotation(author: &str, result: &Outcome) -> String {
    let mut properties = String::new();
    if let Some(source) = &result.source {
        let file = escape_property(source.trim_start_matches("./"));
        let line = first_faulty_line(result).unwrap_or(1);
        properties += &format!("file={file},line={line},");
    }
    let title = format!("{} {} by {author}", result.verdict, result.problem);
    properties += &format!("title={}", escape_property(&title));

    let case = result.deciding_case();
    let details = Details::of_result(result, case).plain("");
    let text = format!("{}\n{details}", headline(result, case));
    let message = escape_message(&clip(text.trim_end(), MESSAGE_CHARACTERS));
    format!("::error {properties}::{message}")
}

fn escape_message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(&visible(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}

/// The line of a compile error, if that is in the file where the program starts.
fn first_faulty_line(result: &Outcome) -> Option<usize> {
    let source = result
        .source
        .as_ref()
        .filter(|_| result.verdict == Verdict::Ce)?;
    let mut places = result.findings().flat_map(|finding| &finding.places);
    places
        .find(|place| source.ends_with(&place.file))
        .map(|place| place.line)
}

/// Writes as much of the Markdown report as fits the step summary, which already holds `used` bytes.
pub fn write_summary(
    report: &Report,
    view: &View,
    mut used: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    for block in markdown::blocks(report, view) {
        used += block.len();
        if used > SUMMARY_BYTES {
            return writeln!(out, "\nThe rest is in the log.");
        }
        out.write_all(block.as_bytes())?;
    }
    writeln!(out)
}
