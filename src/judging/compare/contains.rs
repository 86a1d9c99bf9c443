//! `compare = "contains"`: each line of the answer occurs in the output, whole and in order.

use super::loose::{are_close, mismatch_at, shown};
use super::mismatch::Mismatch;
use crate::model::Comparison;
use crate::model::answer::pieces;
use std::io;
use std::ops::Range;

pub fn compare(
    answer: &str,
    output: &str,
    comparison: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let mut rest = pieces(output);
    let mut previous = "";
    let mut position = 0;
    for line in answer
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        let search = RunSearch::for_line(line, comparison);
        let Some(end) = search.end_in(output, &mut rest) else {
            let what = if search.end_in(output, &mut pieces(output)).is_some() {
                format!(
                    "`{}` is in the output, but not after `{}`",
                    shown(line),
                    shown(previous)
                )
            } else {
                format!("`{}` is not in the output", shown(line))
            };
            return Ok(Some(mismatch_at(output, position, line, &what)));
        };
        previous = line;
        position = end;
    }
    Ok(None)
}

/// A Knuth-Morris-Pratt search for one answer line's pieces, which never goes back in the output.
struct RunSearch<'a> {
    wanted: Vec<&'a str>,
    /// The failure function: for each count of matched pieces, how many still match after a mismatch.
    fallbacks: Vec<usize>,
    comparison: &'a Comparison,
}

impl<'a> RunSearch<'a> {
    fn for_line(line: &'a str, comparison: &'a Comparison) -> Self {
        let mut search = Self {
            wanted: pieces(line).map(|piece| &line[piece]).collect(),
            fallbacks: vec![0, 0],
            comparison,
        };
        for index in 1..search.wanted.len() {
            let matched = search.advance(search.fallbacks[index], search.wanted[index]);
            search.fallbacks.push(matched);
        }
        search
    }

    fn are_equal(&self, expected: &str, actual: &str) -> bool {
        let Comparison {
            ignore_case,
            tolerance,
            ..
        } = self.comparison;
        expected == actual
            || (*ignore_case && expected.eq_ignore_ascii_case(actual))
            || tolerance.is_some_and(|tolerance| are_close(expected, actual, &tolerance))
    }

    /// Returns how many pieces match once `piece` follows the `matched` ones.
    fn advance(&self, mut matched: usize, piece: &str) -> usize {
        loop {
            if self.are_equal(self.wanted[matched], piece) {
                return matched + 1;
            }
            if matched == 0 {
                return 0;
            }
            matched = self.fallbacks[matched];
        }
    }

    /// Consumes pieces of the output until the line is found, and returns the offset at which it ends.
    fn end_in(&self, output: &str, rest: &mut impl Iterator<Item = Range<usize>>) -> Option<usize> {
        let mut matched = 0;
        rest.find_map(|piece| {
            matched = self.advance(matched, &output[piece.clone()]);
            (matched == self.wanted.len()).then_some(piece.end)
        })
    }
}
