//! What the loose comparisons share: testing two pieces of text for equality, and describing a difference.

use super::mismatch::{Fault, LINE_WIDTH, LINES_SHOWN, Mismatch};
use super::number::{Number, is_close};
use super::stream::LONGEST_NUMBER;
use crate::model::text::{clip, visible};
use crate::model::{DiffRow, Difference, Tolerance};

/// Whether two pieces of text are equal, or are numbers within the tolerance.
pub fn are_close(expected: &str, actual: &str, tolerance: &Tolerance) -> bool {
    fn number(text: &str) -> Option<Number<'_>> {
        Number::at_start(text.as_bytes()).filter(|_| text.len() <= LONGEST_NUMBER)
    }
    expected == actual
        || number(expected)
            .zip(number(actual))
            .is_some_and(|(expected, actual)| is_close(expected, actual, tolerance))
}

/// Returns the text made printable and clipped to one line's width, for quoting in a message.
pub fn shown(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(8 * LINE_WIDTH)];
    clip(&visible(start.trim_end()), LINE_WIDTH)
}

pub fn start_of_line(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |found| found + 1)
}

/// Builds the mismatch for a difference at this offset of the output, shown beside the answer's
/// line `expected`.
pub fn mismatch_at(output: &str, offset: usize, expected: &str, what: &str) -> Mismatch {
    let line_start = start_of_line(output, offset);
    let line = output[..line_start].matches('\n').count() as u64 + 1;
    let column = output[line_start..offset].chars().count() as u64 + 1;
    let mut actual = output[line_start..].lines().map(shown);
    let mut rows = vec![DiffRow {
        expected: Some(shown(expected)),
        actual: actual.next(),
        same: false,
    }];
    rows.extend(actual.take(LINES_SHOWN - 1).map(|line| DiffRow {
        expected: None,
        actual: Some(line),
        same: false,
    }));
    Mismatch {
        fault: Fault::Token,
        message: format!("line {line}, column {column}: {what}"),
        difference: Difference { line, column, rows },
    }
}
