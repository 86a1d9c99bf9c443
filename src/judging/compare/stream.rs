//! The streaming comparison. Equal stretches are skipped as raw bytes; tokens are looked at only
//! where the two sides differ.

use super::mismatch::{self, Fault, Mismatch};
use super::number::{Number, is_close};
use super::window::Window;
use crate::judging::tokens::is_space;
use crate::model::{Comparison, Mode, Tolerance};
use std::io::{self, Read};

/// The longest token that is read as a number. Longer ones are compared as text.
pub(super) const LONGEST_NUMBER: usize = 4096;

/// Compares the output with the answer. Returns the first difference that matters, or `None` if they match.
pub fn compare(
    answer: &mut dyn Read,
    output: &mut dyn Read,
    comparison: &Comparison,
) -> io::Result<Option<Mismatch>> {
    compare_within::<LONGEST_NUMBER>(answer, output, comparison)
}

/// Like [`compare`], with `REACH` as the longest number. Tests make it small, to cross many window edges.
pub(super) fn compare_within<const REACH: usize>(
    answer: &mut dyn Read,
    output: &mut dyn Read,
    comparison: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let mut pair = BothSides::<REACH> {
        answer: Window::new(answer),
        output: Window::new(output),
        open_gap: None,
    };
    loop {
        pair.answer.fill()?;
        pair.output.fill()?;
        match pair.advance(comparison) {
            Advance::Refill => {}
            Advance::Equal => return Ok(None),
            Advance::Differ(fault) => {
                return Ok(Some(mismatch::describe(
                    fault,
                    &pair.answer,
                    &pair.output,
                    comparison,
                )));
            }
        }
    }
}

struct BothSides<'a, const REACH: usize> {
    answer: Window<'a, REACH>,
    output: Window<'a, REACH>,
    /// Set when a gap (a run of white space) continues past the end of a window. It holds how many more line
    /// breaks the answer has had in that gap than the output.
    open_gap: Option<i64>,
}

enum Advance {
    /// One side has reached its horizon.
    Refill,
    Equal,
    Differ(Fault),
}

impl<const REACH: usize> BothSides<'_, REACH> {
    /// Compares the bytes that both windows hold. `i` indexes the answer and `j` the output.
    ///
    /// Each iteration skips the bytes that are equal, then deals with the difference after them, which is
    /// either inside a token or in a gap. This is the hot path, so it is kept in one piece.
    fn advance(&mut self, comparison: &Comparison) -> Advance {
        let (answer, output) = (self.answer.bytes(), self.output.bytes());
        let (answer_horizon, output_horizon) = (self.answer.horizon(), self.output.horizon());
        let (mut i, mut j) = (self.answer.position, self.output.position);
        let mut open_gap = self.open_gap.take();
        let step = loop {
            let mut extra_breaks = 0;
            if let Some(carried) = open_gap.take() {
                // The last call stopped inside a gap, so this one goes straight on with it.
                extra_breaks = carried;
            } else {
                let common = common_prefix(&answer[i..], &output[j..]);
                (i, j) = (i + common, j + common);
                if i >= answer_horizon || j >= output_horizon {
                    break Advance::Refill;
                }
                let ends_token =
                    |bytes: &[u8], at: usize| bytes.get(at).is_none_or(|&byte| is_space(byte));
                let (answer_pauses, output_pauses) = (ends_token(answer, i), ends_token(output, j));
                // The difference is only in white space if both sides have ended a token, or if
                // one side has more white space where the other starts its next token.
                let in_gap = (answer_pauses && output_pauses)
                    || ((answer_pauses || output_pauses) && (i == 0 || is_space(answer[i - 1])));
                if !in_gap {
                    if comparison.ignore_case
                        && !answer_pauses
                        && !output_pauses
                        && answer[i].eq_ignore_ascii_case(&output[j])
                    {
                        (i, j) = (i + 1, j + 1);
                        continue;
                    }
                    // The tokens differ, but may be close numbers. Both start `shared` bytes back.
                    let shared = answer[..i]
                        .iter()
                        .rev()
                        .take(REACH + 1)
                        .take_while(|&&byte| !is_space(byte))
                        .count();
                    let ends = comparison.tolerance.as_ref().and_then(|tolerance| {
                        self.past_close_numbers(i - shared, j - shared, tolerance)
                    });
                    if let Some(ends) = ends {
                        (i, j) = ends;
                        continue;
                    }
                    break Advance::Differ(Fault::Token);
                }
                // An exact comparison allows no difference in a gap.
                if comparison.mode == Mode::Exact {
                    break if i == answer.len() && j == output.len() {
                        Advance::Equal
                    } else {
                        Advance::Differ(Fault::Spacing)
                    };
                }
            }
            // Both sides skip the rest of their gap.
            let gap_start = (i, j);
            while i < answer.len() && is_space(answer[i]) {
                i += 1;
            }
            while j < output.len() && is_space(output[j]) {
                j += 1;
            }
            if comparison.mode == Mode::Lines {
                let breaks = |gap: &[u8]| {
                    gap.iter()
                        .map(|&byte| i64::from(byte == b'\n'))
                        .sum::<i64>()
                };
                extra_breaks += breaks(&answer[gap_start.0..i]) - breaks(&output[gap_start.1..j]);
            }
            if i >= answer_horizon || j >= output_horizon {
                self.open_gap = Some(extra_breaks);
                break Advance::Refill;
            }
            // Short of the horizon, the end of a window is the end of its stream.
            match (i == answer.len(), j == output.len()) {
                (false, false) if extra_breaks == 0 => {}
                (false, false) => break Advance::Differ(Fault::LineBreaks),
                (true, true) => break Advance::Equal,
                (false, true) => break Advance::Differ(Fault::OutputEnds),
                (true, false) => break Advance::Differ(Fault::OutputGoesOn),
            }
        };
        (self.answer.position, self.output.position) = (i, j);
        step
    }

    /// Returns the offsets just past the numbers at `i` and `j`, or `None` if they are not close numbers.
    /// When one pair differs the next usually does too, so this carries on until a pair is equal, is not
    /// close, or is spaced differently.
    fn past_close_numbers(
        &self,
        mut i: usize,
        mut j: usize,
        tolerance: &Tolerance,
    ) -> Option<(usize, usize)> {
        let (answer, output) = (self.answer.bytes(), self.output.bytes());
        let (answer_horizon, output_horizon) = (self.answer.horizon(), self.output.horizon());
        let mut ends = None;
        while let Some(expected) = Number::at_start(&answer[i..])
            && let Some(actual) = Number::at_start(&output[j..])
            && expected.text.len().max(actual.text.len()) <= REACH
            && is_close(expected, actual, tolerance)
        {
            (i, j) = (i + expected.text.len(), j + actual.text.len());
            ends = Some((i, j));
            let is_spaced_alike = i < answer.len() && answer.get(i) == output.get(j);
            // The next pair starts after one byte of white space.
            (i, j) = (i + 1, j + 1);
            if !is_spaced_alike
                || expected.value == actual.value
                || i >= answer_horizon
                || j >= output_horizon
            {
                break;
            }
        }
        ends
    }
}

/// How many bytes at the start are equal. It compares eight at a time while a difference is likely
/// to be near, and then whole blocks.
#[inline(always)]
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    const NEAR: usize = 64;
    const BLOCK: usize = 512;
    let mut length = 0;
    while let (Some(x), Some(y)) = (
        a[length..].first_chunk::<8>(),
        b[length..].first_chunk::<8>(),
    ) {
        let difference = u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y);
        if difference != 0 {
            // The words are little-endian, so the lowest set bit is in the first byte that differs.
            return length + difference.trailing_zeros() as usize / 8;
        }
        length += 8;
        if length == NEAR {
            length += BLOCK
                * a[length..]
                    .chunks_exact(BLOCK)
                    .zip(b[length..].chunks_exact(BLOCK))
                    .take_while(|(x, y)| x == y)
                    .count();
        }
    }
    // Fewer than eight bytes are left on one side.
    length
        + a[length..]
            .iter()
            .zip(&b[length..])
            .take_while(|(x, y)| x == y)
            .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differs(answer: &str, output: &str, comparison: Comparison) -> Option<Mismatch> {
        compare(&mut answer.as_bytes(), &mut output.as_bytes(), &comparison).unwrap()
    }

    fn check(comparison: Comparison, table: &[(&str, &str, bool)]) {
        for &(answer, output, equal) in table {
            assert_eq!(
                differs(answer, output, comparison).is_none(),
                equal,
                "{answer:?} against {output:?}"
            );
        }
    }

    fn kattis(flags: &str) -> Comparison {
        Comparison::kattis(
            &flags
                .split_whitespace()
                .map(String::from)
                .collect::<Vec<_>>(),
        )
        .unwrap()
    }

    #[test]
    fn modes() {
        let mode = |mode| Comparison::native(mode, None);
        check(
            mode(Mode::Tokens),
            &[
                ("1 2\n", " 1\r\n\t2", true),
                ("1 2", "12", false),
                ("Yes", "yes", false),
                ("1", "1.0", false),
                ("", "\n", true),
                ("1", "", false),
            ],
        );
        check(
            mode(Mode::Lines),
            &[
                ("1 2\n3\n", "1  2 \r\n3\n\n\n", true),
                ("1 2", "1\n2", false),
                ("1\n2", "1\n\n2", false),
                ("1", "\n1", false),
            ],
        );
        check(
            mode(Mode::Exact),
            &[
                ("1\n", "1\n", true),
                ("1\n", "1", false),
                ("1\n", "1\r\n", false),
            ],
        );
    }

    #[test]
    fn tolerance_passes_its_bound_and_no_more() {
        let long = "9".repeat(5000);
        check(
            Comparison::native(Mode::Tokens, Some(1e-5)),
            &[
                ("0.0625", "0.06251", true),
                ("0.3", "0.30001", true),
                ("0.3", "0.300010000000000000001", false),
                ("1000.0", "1000.01", true),
                ("1000.0", "1000.0101", false),
                ("1", "1.00000", true),
                ("0", "-0.0", true),
                ("6.2e-61", "0", true),
                ("7", "+007", true),
                ("56477364570", "56477364571", false),
                (&long, &long, true),
                (&format!("{long}1"), &format!("{long}2"), false),
                ("1e999", "1e998", false),
                ("1e999", "10e998", true),
                ("1e99999", "2", false),
                ("nan", "nan", true),
                ("1", "nan", false),
                ("inf", "infinity", false),
                ("16", "0x10", false),
                ("1000", "1_000", false),
                ("1", "1e", false),
            ],
        );
    }

    #[test]
    fn kattis_rules() {
        check(kattis(""), &[("Yes", "yES", true), ("1", "1.0", false)]);
        check(kattis("case_sensitive"), &[("Yes", "yes", false)]);
        check(
            kattis("float_tolerance 1e-6"),
            &[
                ("10000000", "10000001", true),
                ("inf", "INF", true),
                ("nan", "-nan", false),
                ("16", "0x10", false),
            ],
        );
        check(
            kattis("float_relative_tolerance 0.1"),
            &[("0", "0.01", false), ("10", "11", true)],
        );
        check(
            kattis("space_change_sensitive float_tolerance 0.1"),
            &[("1 2\n", "1.0 2.1\n", true), ("1 2\n", "1 2", false)],
        );
    }

    #[test]
    fn the_place_is_the_outputs_and_counts_characters() {
        let filler = "0123456789\n".repeat(50_000);
        let mismatch = differs(
            &format!("{filler}é 12\n"),
            &format!("{filler}\né  13\n"),
            Comparison::default(),
        )
        .unwrap();
        assert_eq!(
            mismatch.message,
            "line 50002, column 4: expected `12`, got `13`"
        );
    }
}
