//! A simple reference implementation of comparing, and a property test of the fast comparer against it.

use super::stream::compare_within;
use crate::judging::tokens::{is_space, tokens};
use crate::model::{Comparison, Mode, Tolerance, exact_decimal};
use crate::properties::seeded;
use num_traits::Signed;
use proptest::prelude::*;
use proptest::sample::select;
use std::cell::Cell;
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
        loose => panic!("{loose:?} is not compared as a stream"),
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

/// Tokens that differ only a little, so that a swap may or may not matter.
const NEAR_TOKENS: [&[&str]; 6] = [
    &[
        "1", "1.0", "+1", "01", "1.", "1.1", "1.2", "1e0", "1E0", "1e",
    ],
    &["100", "101", "110", "111", "100.0", "1e2"],
    &["0", "-0", ".05", "-.1", "0.2", ".", "-"],
    &["yes", "Yes", "YES", "ye", "yess"],
    &["nan", "NaN", "inf", "\u{e9}"],
    &["-2.5", "-2.50", "-2.75", "2.5"],
];
const GAPS: [&str; 10] = [
    " ", " ", "\n", "\n", "  ", "\r\n", " \n", "\n\n", "\t", "\x0b",
];

/// A piece of the answer, and the piece of the output in its place.
type PiecePair = (String, String);

/// Generates a pair from `choices`. The output's piece is usually the same as the answer's.
fn piece(choices: Vec<String>) -> impl Strategy<Value = PiecePair> {
    let differs = prop::bool::weighted(0.06);
    (select(choices.clone()), select(choices), differs).prop_map(|(common, other, differs)| {
        let printed = if differs { other } else { common.clone() };
        (common, printed)
    })
}

fn token() -> impl Strategy<Value = PiecePair> {
    let mut families: Vec<Vec<String>> = NEAR_TOKENS
        .iter()
        .map(|family| family.iter().map(|token| token.to_string()).collect())
        .collect();
    // These are longer than the window.
    families.push(vec!["w".repeat(700), "w".repeat(699)]);
    prop::strategy::Union::new(families.into_iter().map(piece))
}

fn gap() -> impl Strategy<Value = PiecePair> {
    let mut gaps = GAPS.map(String::from).to_vec();
    gaps.push(" \n".repeat(90));
    piece(gaps)
}

/// An answer and an output. Tokens never touch, so that no number outgrows the small window.
fn answer_and_output() -> impl Strategy<Value = PiecePair> {
    let edge = |choices: &[&str]| piece(choices.iter().map(|text| text.to_string()).collect());
    let body = prop::collection::vec((token(), gap()), 0..30);
    (edge(&["", "", " ", "\n"]), body, edge(&["", "", "5", "\n"])).prop_map(|(start, body, end)| {
        let middle = body.into_iter().flat_map(|(token, gap)| [token, gap]);
        [start].into_iter().chain(middle).chain([end]).collect()
    })
}

prop_compose! {
    fn comparison()(
        mode in select(vec![Mode::Tokens, Mode::Lines, Mode::Exact]),
        ignore_case: bool,
        is_tolerant: bool,
        relative in select(vec![0.0, 0.1]),
        covers_integers: bool,
    ) -> Comparison {
        let tolerance = Tolerance { absolute: 0.1, relative, covers_integers };
        Comparison { mode, ignore_case, tolerance: is_tolerant.then_some(tolerance), ..Comparison::default() }
    }
}

#[test]
fn the_fast_comparer_agrees_with_the_plain_one() {
    const ROUNDS: u32 = 4000;
    let forgiven = Cell::new(0);
    proptest!(seeded(ROUNDS), |((answer, output) in answer_and_output(), comparison in comparison(), seed: u64)| {
        let plain = matches(answer.as_bytes(), output.as_bytes(), &comparison);
        let mut random = fastrand::Rng::with_seed(seed);
        let mut answer_pieces = Trickle(answer.as_bytes(), random.fork());
        let mut output_pieces = Trickle(output.as_bytes(), random.fork());
        let mismatch = if random.bool() {
            compare_within::<8>(&mut answer_pieces, &mut output_pieces, &comparison)
        } else {
            compare_within::<256>(&mut answer_pieces, &mut output_pieces, &comparison)
        };
        prop_assert_eq!(mismatch.unwrap().is_none(), plain);
        forgiven.set(forgiven.get() + u32::from(plain && answer != output));
    });
    assert!(
        (ROUNDS / 20..ROUNDS / 2).contains(&forgiven.get()),
        "the inputs must exercise both outcomes: {forgiven:?}"
    );
}
