//! `compare = "regex"`: each line of the answer is a pattern for that whole line of the output.

use super::loose::{mismatch_at, shown};
use super::mismatch::Mismatch;
use crate::model::Comparison;
use crate::model::answer::{line_pattern, lines};
use std::io;

pub fn compare(
    answer: &str,
    output: &str,
    comparison: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let mut printed = output.split_inclusive('\n');
    let mut offset = 0;
    for (source, number) in lines(answer).zip(1..) {
        let pattern = line_pattern(source, comparison).map_err(|error| {
            io::Error::other(format!(
                "line {number} is not a regular expression: {error}"
            ))
        })?;
        let Some(line) = printed.next() else {
            let what = format!(
                "expected a line that matches `{}`, but the output ends",
                shown(source)
            );
            return Ok(Some(mismatch_at(output, offset, source, &what)));
        };
        // Trailing white space is invisible, so it is forgiven in both the output and the pattern.
        let is_match = pattern.is_match(line.trim_end())
            || pattern.is_match(line.trim_end_matches(['\r', '\n']))
            || line_pattern(source.trim_end(), comparison)
                .is_ok_and(|trimmed| trimmed.is_match(line.trim_end()));
        if !is_match {
            let what = format!("the line does not match `{}`", shown(source));
            return Ok(Some(mismatch_at(output, offset, source, &what)));
        }
        offset += line.len();
    }
    let rest = output[offset..].trim_start();
    Ok((!rest.is_empty()).then(|| {
        mismatch_at(
            output,
            output.len() - rest.len(),
            "",
            "expected the output to end",
        )
    }))
}
