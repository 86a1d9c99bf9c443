//! The rules of comparing, written to be read, and a property test of the fast comparer against them.

use super::stream::compare_within;
use crate::judging::tokens::{is_space, tokens};
use crate::model::{Comparison, Mode, Tolerance, exact_decimal};
use num_traits::Signed;
use std::io::{self, Read};

fn same_token(expected: &[u8], actual: &[u8], comparison: &Comparison) -> bool {
    if expected == actual || (comparison.ignore_case && expected.eq_ignore_ascii_case(actual)) {
        return true;
    }
    let number = |token| exact_decimal(str::from_utf8(token).ok()?);
    let (Some(tolerance), Some(a), Some(b)) =
        (comparison.tolerance, number(expected), number(actual))
    else {
        return false;
    };
    if !tolerance.covers_integers
        && ![expected, actual]
            .concat()
            .iter()
            .any(|byte| b".eE".contains(byte))
    {
        return a == b;
    }
    let bound = |value: f64| exact_decimal(&value.to_string()).unwrap();
    (&a - b).abs() <= bound(tolerance.absolute).max(bound(tolerance.relative) * a.abs())
}

fn matches(answer: &[u8], output: &[u8], comparison: &Comparison) -> bool {
    let per_line = |text: &[u8]| {
        let mut counts: Vec<usize> = text
            .split(|&byte| byte == b'\n')
            .map(|line| tokens(line).count())
            .collect();
        while counts.pop_if(|count| *count == 0).is_some() {}
        counts
    };
    let skeleton = |text: &[u8]| {
        let mut marks: Vec<u8> = text
            .iter()
            .map(|&byte| if is_space(byte) { byte } else { b'x' })
            .collect();
        marks.dedup_by(|a, b| *a == b'x' && *b == b'x');
        marks
    };
    let same_layout = match comparison.mode {
        Mode::Tokens => tokens(answer).count() == tokens(output).count(),
        Mode::Lines => per_line(answer) == per_line(output),
        Mode::Exact => skeleton(answer) == skeleton(output),
    };
    same_layout
        && tokens(answer)
            .zip(tokens(output))
            .all(|(expected, actual)| same_token(expected, actual, comparison))
}

/// Delivers its bytes in pieces of random size.
struct Trickle<'a>(&'a [u8], fastrand::Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = if self.1.bool() { 7 } else { 900 };
        let count = self.1.usize(1..=most).min(buffer.len());
        self.0.read(&mut buffer[..count])
    }
}

#[test]
fn the_fast_comparer_agrees_with_the_plain_one() {
    let (long_word, long_gap) = ("w".repeat(700), " \n".repeat(90));
    let near_tokens: [&[&str]; 7] = [
        &[
            "1", "1.0", "+1", "01", "1.", "1.1", "1.2", "1e0", "1E0", "1e",
        ],
        &["100", "101", "110", "111", "100.0", "1e2"],
        &["0", "-0", ".05", "-.1", "0.2", ".", "-"],
        &["yes", "Yes", "YES", "ye", "yess"],
        &["nan", "NaN", "inf", "\u{e9}"],
        &["-2.5", "-2.50", "-2.75", "2.5"],
        &[&long_word, &long_word[1..]],
    ];
    let gaps = [
        " ", " ", "\n", "\n", "  ", "\r\n", " \n", "\n\n", "\t", "\x0b", "", &long_gap,
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut equal = 0;
    const ROUNDS: usize = 6000;
    for _ in 0..ROUNDS {
        let tolerance = Tolerance {
            absolute: 0.1,
            relative: if random.bool() { 0.1 } else { 0.0 },
            covers_integers: random.bool(),
        };
        let mode = [Mode::Tokens, Mode::Lines, Mode::Exact][random.usize(..3)];
        let comparison = Comparison {
            mode,
            ignore_case: random.bool(),
            tolerance: random.bool().then_some(tolerance),
        };
        let (mut answer, mut output) = (String::new(), String::new());
        let pieces = random.usize(..60);
        for piece in 0..pieces {
            // Only the outer gaps may be empty, so that no number outgrows the small window.
            let inner_gaps: Vec<&str> = gaps
                .iter()
                .copied()
                .filter(|gap| !gap.is_empty() || piece == 0 || piece + 1 == pieces)
                .collect();
            let choices = if piece % 2 == 0 {
                &inner_gaps
            } else {
                near_tokens[random.usize(..near_tokens.len())]
            };
            let common = choices[random.usize(..choices.len())];
            answer += common;
            output += if random.usize(..pieces) < 2 {
                choices[random.usize(..choices.len())]
            } else {
                common
            };
        }
        if random.usize(..20) == 0 {
            (if random.bool() {
                &mut answer
            } else {
                &mut output
            })
            .push_str(" 5");
        }
        let mut sides = [&answer, &output].map(|text| Trickle(text.as_bytes(), random.fork()));
        let [left, right] = &mut sides;
        let fast = if random.bool() {
            compare_within::<8>(left, right, &comparison)
        } else {
            compare_within::<256>(left, right, &comparison)
        };
        let plain = matches(answer.as_bytes(), output.as_bytes(), &comparison);
        assert_eq!(
            fast.unwrap().is_none(),
            plain,
            "{answer:?} against {output:?} under {comparison:?}"
        );
        equal += usize::from(plain && answer != output);
    }
    assert!(
        (ROUNDS / 20..ROUNDS / 2).contains(&equal),
        "the inputs must exercise both outcomes, but {equal} match"
    );
}
