//! What GitHub Actions shows by itself: annotations and the step summary.

use super::{View, details, markdown};
use crate::model::text::{clip, visible};
use crate::model::{MIB, Outcome, Report, Verdict};
use std::io::{self, Write};

/// GitHub shows ten errors a step, and cuts each at 4,096 characters.
const MOST_ANNOTATIONS: usize = 10;
const MESSAGE_CHARACTERS: usize = 4000;
/// It refuses a summary above 1 MiB.
const SUMMARY_BYTES: usize = MIB as usize - 1024;

pub fn write_annotations(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let message = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |text: &str| {
        message(&visible(text))
            .replace(':', "%3A")
            .replace(',', "%2C")
    };
    for result in report
        .results
        .iter()
        .filter(|result| result.fails())
        .take(MOST_ANNOTATIONS)
    {
        let case = result.deciding_case();
        let place = result.source.as_ref().map(|file| {
            format!(
                "file={},line={},",
                property(file.trim_start_matches("./")),
                first_faulty_line(result).unwrap_or(1)
            )
        });
        let title = property(&format!(
            "{} {} by {}",
            result.verdict, result.problem, result.author
        ));
        let text = format!(
            "{}\n{}",
            details::headline(result, case),
            details::Details::of_result(result, case).plain("")
        );
        writeln!(
            out,
            "::error {}title={title}::{}",
            place.unwrap_or_default(),
            message(&clip(text.trim_end(), MESSAGE_CHARACTERS))
        )?;
    }
    Ok(())
}

/// From a compiler's `FILE:LINE:`.
fn first_faulty_line(result: &Outcome) -> Option<u32> {
    let marker = format!(
        "{}:",
        result
            .source
            .as_ref()
            .filter(|_| result.verdict == Verdict::Ce)?
            .rsplit('/')
            .next()?
    );
    result
        .message
        .split(&marker)
        .skip(1)
        .find_map(|rest| rest.split([':', '\n']).next()?.parse().ok())
}

/// `used` is what the summary already holds.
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
