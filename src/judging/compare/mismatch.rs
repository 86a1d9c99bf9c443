//! Words and a small diff for a difference that the comparison found.

use super::number::Number;
use super::window::Window;
use crate::judging::tokens::is_space;
use crate::model::text::{clip, visible};
use crate::model::{Comparison, DiffRow, Difference, Mode};
use similar::{DiffTag, TextDiff};
use std::time::Duration;

const LINES_SHOWN: usize = 3;
const LINE_WIDTH: usize = 72;
/// How much of a long line is shown before the difference.
const LEAD_IN: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Token,
    Spacing,
    LineBreaks,
    OutputEnds,
    OutputGoesOn,
}

#[derive(Debug)]
pub struct Mismatch {
    pub fault: Fault,
    pub message: String,
    pub difference: Difference,
}

pub fn describe<const REACH: usize>(
    fault: Fault,
    answer: &Window<REACH>,
    output: &Window<REACH>,
    comparison: &Comparison,
) -> Mismatch {
    let [expected, actual] = [
        (answer.bytes(), answer.position),
        (output.bytes(), output.position),
    ]
    .map(|(bytes, at)| Side::new(bytes, at, fault, REACH));
    let characters = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
    // Bytes are compared exactly, tokens as wholes.
    let (line, column) = output.place(
        if comparison.mode == Mode::Exact {
            actual.at
        } else {
            actual.token_start
        },
        characters,
    );
    let what = match fault {
        Fault::Token => format!(
            "expected {}, got {}{}",
            expected.token(),
            actual.token(),
            numeric_error(&expected, &actual, comparison).unwrap_or_default()
        ),
        Fault::Spacing => format!("expected {}, got {}", expected.next(), actual.next()),
        Fault::LineBreaks => {
            format!(
                "{} belongs on line {}",
                actual.token(),
                answer.place(expected.at, characters).0 + 1
            )
        }
        Fault::OutputEnds => format!("expected {}, but the output ends", expected.token()),
        Fault::OutputGoesOn => format!("expected the output to end, got {}", actual.token()),
    };
    let rows = rows(&expected, &actual, comparison);
    Mismatch {
        fault,
        message: format!("line {}, column {}: {what}", line + 1, column + 1),
        difference: Difference {
            line: line + 1,
            column: column + 1,
            rows,
        },
    }
}

/// The bytes around the difference, on one side.
struct Side<'a> {
    bytes: &'a [u8],
    at: usize,
    token_start: usize,
}

impl<'a> Side<'a> {
    fn new(bytes: &'a [u8], at: usize, fault: Fault, reach: usize) -> Self {
        let shared = if fault == Fault::Token {
            bytes[..at]
                .iter()
                .rev()
                .take(reach)
                .take_while(|&&byte| !is_space(byte))
                .count()
        } else {
            0
        };
        Self {
            bytes,
            at,
            token_start: at - shared,
        }
    }

    /// From `start`, or from shortly before the difference if that is far off.
    fn excerpt(&self, start: usize, end: usize) -> String {
        let from = start.max(
            self.at
                .saturating_sub(LEAD_IN)
                .min(end.saturating_sub(LINE_WIDTH)),
        );
        let from = (start..=from)
            .rfind(|&offset| {
                self.bytes
                    .get(offset)
                    .is_none_or(|byte| byte & 0xc0 != 0x80)
            })
            .unwrap_or(start);
        let shown = clip(
            &visible(&self.bytes[from..end.min(from + 8 * LINE_WIDTH)]),
            LINE_WIDTH,
        );
        if from > start {
            format!("…{shown}")
        } else {
            shown
        }
    }

    fn token(&self) -> String {
        let length = self.bytes[self.at..]
            .iter()
            .take_while(|&&byte| !is_space(byte))
            .count();
        format!("`{}`", self.excerpt(self.token_start, self.at + length))
    }

    fn next(&self) -> String {
        match self.bytes.get(self.at) {
            None => "the end of the output".into(),
            Some(b' ') => "a space".into(),
            Some(b'\n') => "a line break".into(),
            Some(&byte) if is_space(byte) => format!("`{}`", visible([byte])),
            Some(_) => self.token(),
        }
    }

    /// The line before the difference, if any, and the lines from it on.
    fn lines(&self, mode: Mode) -> (Option<String>, Vec<String>) {
        let line_start =
            |end: usize| memchr::memrchr(b'\n', &self.bytes[..end]).map_or(0, |found| found + 1);
        let show = |start: usize| {
            let end = memchr::memchr(b'\n', &self.bytes[start..])
                .map_or(self.bytes.len(), |length| start + length);
            let shown = if mode == Mode::Exact {
                let text = self.excerpt(start, end);
                let bare = text.trim_end_matches(' ');
                format!(
                    "{bare}{}{}",
                    "·".repeat(text.len() - bare.len()),
                    if end < self.bytes.len() { "⏎" } else { "" }
                )
            } else {
                self.excerpt(start, start + self.bytes[start..end].trim_ascii_end().len())
            };
            (shown, end + 1)
        };
        let mut start = line_start(self.at);
        let before = start.checked_sub(1).map(|end| show(line_start(end)).0);
        let mut lines = Vec::new();
        while start < self.bytes.len() && lines.len() < LINES_SHOWN {
            let (line, next) = show(start);
            lines.push(line);
            start = next;
        }
        (before, lines)
    }
}

fn numeric_error(expected: &Side, actual: &Side, comparison: &Comparison) -> Option<String> {
    let tolerance = comparison.tolerance?;
    let [expected, actual] =
        [expected, actual].map(|side| Number::at_start(&side.bytes[side.token_start..]));
    let (expected, actual) = (expected?, actual?);
    if !tolerance.covers_integers && expected.is_integer() && actual.is_integer() {
        return Some(" (integers must be equal)".into());
    }
    let allowed = tolerance
        .absolute
        .max(tolerance.relative * expected.value.abs());
    let short = |value: f64| {
        format!(
            "{:e}",
            format!("{value:.2e}").parse::<f64>().unwrap_or(value)
        )
    };
    Some(format!(
        " (off by {}, tolerance {})",
        short((expected.value - actual.value).abs()),
        short(allowed)
    ))
}

fn rows(expected: &Side, actual: &Side, comparison: &Comparison) -> Vec<DiffRow> {
    let ((expected_before, expected), (actual_before, actual)) = (
        expected.lines(comparison.mode),
        actual.lines(comparison.mode),
    );
    let mut rows = Vec::new();
    if expected_before.is_some() && actual_before.is_some() {
        rows.push(DiffRow {
            expected: expected_before,
            actual: actual_before,
            same: true,
        });
    }
    let [old, new] =
        [&expected, &actual].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let diff = TextDiff::configure()
        .timeout(Duration::from_millis(50))
        .diff_slices(&old, &new);
    for (tag, old, new) in diff.ops().iter().map(similar::DiffOp::as_tag_tuple) {
        let (old, new) = (&expected[old], &actual[new]);
        let row = |index: usize| DiffRow {
            expected: old.get(index).cloned(),
            actual: new.get(index).cloned(),
            same: tag == DiffTag::Equal,
        };
        rows.extend((0..old.len().max(new.len())).map(row));
    }
    rows
}
