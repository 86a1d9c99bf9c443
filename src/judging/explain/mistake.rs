//! Names the likely mistake behind a wrong answer. A hint is given only when undoing that one
//! mistake accounts for the whole output.

use crate::judging::compare::{Fault, Mismatch, Number, compare};
use crate::judging::tokens::{is_space, tokens};
use crate::model::{Comparison, Hint, Mode};
use num_bigint::BigInt;
use num_traits::Zero;
use std::collections::HashSet;

/// `whole` is the answer and the output, where both are short enough to try repairs on, and
/// `is_right` judges a repaired output.
pub fn likely_mistake(
    whole: Option<(&[u8], &[u8])>,
    mismatch: Option<&Mismatch>,
    comparison: &Comparison,
    is_right: &dyn Fn(&[u8]) -> bool,
) -> Option<Hint> {
    let cut_short = mismatch
        .is_some_and(|mismatch| mismatch.fault == Fault::OutputEnds)
        .then_some(Hint::OutputCutShort);
    let Some((answer, output)) = whole else {
        return cut_short;
    };
    if tokens(output).next().is_none() {
        return tokens(answer).next().map(|_| Hint::NoOutput);
    }
    let repairs = |repaired: Vec<u8>| !tokens(&repaired).eq(tokens(output)) && is_right(&repaired);
    let every_wrong_token = |has_fault: fn(Number, Number) -> bool| {
        let same = |(a, b): &(&[u8], &[u8])| matches(a, b, comparison);
        let mut wrong = tokens(answer)
            .zip(tokens(output))
            .filter(|pair| !same(pair))
            .peekable();
        let is_explained = |(a, b)| {
            Number::at_start(a)
                .zip(Number::at_start(b))
                .is_some_and(|(a, b)| has_fault(a, b))
        };
        tokens(answer).count() == tokens(output).count()
            && wrong.peek().is_some()
            && wrong.all(is_explained)
    };
    if cut_short.is_some() {
        cut_short
    } else if !matches(answer, output, comparison)
        && matches(
            answer,
            output,
            &Comparison {
                ignore_case: true,
                ..*comparison
            },
        )
    {
        Some(Hint::LetterCase)
    } else if repairs(with_decimal_points(output)) {
        Some(Hint::DecimalComma)
    } else if every_wrong_token(is_wrapped) {
        Some(Hint::IntegerOverflow)
    } else if every_wrong_token(is_rounded) {
        Some(Hint::TooFewDecimals)
    } else {
        without_extra_text(answer, output, comparison.mode)
            .into_iter()
            .any(repairs)
            .then_some(Hint::ExtraText)
    }
}

fn matches(mut answer: &[u8], mut output: &[u8], comparison: &Comparison) -> bool {
    answer == output || matches!(compare(&mut answer, &mut output, comparison), Ok(None))
}

fn with_decimal_points(output: &[u8]) -> Vec<u8> {
    let is_digit = |index: usize| output.get(index).is_some_and(u8::is_ascii_digit);
    let repair = |(index, &byte): (usize, &u8)| {
        if byte == b',' && is_digit(index.wrapping_sub(1)) && is_digit(index + 1) {
            b'.'
        } else {
            byte
        }
    };
    output.iter().enumerate().map(repair).collect()
}

fn is_wrapped(expected: Number, actual: Number) -> bool {
    let integer =
        |number: Number| BigInt::parse_bytes(number.text, 10).filter(|_| number.is_integer());
    let (Some(expected), Some(actual)) = (integer(expected), integer(actual)) else {
        return false;
    };
    [32u8, 64].into_iter().any(|bits| {
        let modulus: BigInt = BigInt::from(1) << bits;
        // A zero is far more often a wrong result than a wrapped one.
        let fits = actual >= -(&modulus >> 1u8) && actual < modulus && !actual.is_zero();
        fits && expected != actual && ((&expected - &actual) % &modulus).is_zero()
    })
}

fn is_rounded(expected: Number, actual: Number) -> bool {
    let decimals = actual
        .text
        .iter()
        .skip_while(|&&byte| byte != b'.')
        .skip(1)
        .count();
    let is_plain = !actual.text.iter().any(|byte| matches!(byte, b'e' | b'E'));
    let half_unit = 0.5000001 * 10f64.powi(-(decimals.min(300) as i32));
    // Python prints a wrong zero as 0.0, which is no rounding.
    let enough = if actual.value == 0.0 { 2 } else { 1 };
    let shortened = expected.value != actual.value || actual.text.len() < expected.text.len();
    is_plain
        && decimals >= enough
        && shortened
        && (expected.value - actual.value).abs() <= half_unit
        && (actual.text.len() < expected.text.len() || expected.text.contains(&b'e'))
}

/// The output less its prompts, and less its debug lines too.
fn without_extra_text(answer: &[u8], output: &[u8], mode: Mode) -> Vec<Vec<u8>> {
    let is_word = |token: &[u8]| {
        token
            .iter()
            .any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
            && Number::at_start(token).is_none()
    };
    let answer_words: HashSet<&[u8]> = tokens(answer).filter(|token| is_word(token)).collect();
    let is_stray = |token: &[u8]| is_word(token) && !answer_words.contains(token);
    let has_stray = |line: &[u8]| tokens(line).any(is_stray);
    let lines = || output.split_inclusive(|&byte| byte == b'\n');
    let after_prompt = |line: &[u8]| -> Vec<u8> {
        let colon = memchr::memmem::rfind(line, "：".as_bytes()).map(|start| start + 3);
        let end = line
            .iter()
            .rposition(|byte| b":=?>".contains(byte))
            .map(|index| index + 1)
            .max(colon)
            .filter(|&end| has_stray(&line[..end]));
        end.map_or(line, |end| {
            if mode == Mode::Exact {
                line[end..].trim_ascii_start()
            } else {
                &line[end..]
            }
        })
        .to_vec()
    };
    let mut repairs = vec![
        lines()
            .filter(|line| !has_stray(line))
            .collect::<Vec<_>>()
            .concat(),
        lines().flat_map(after_prompt).collect(),
    ];
    // Among words, a stray one can change the meaning: "not possible".
    if answer_words.is_empty() {
        let without_words = |text: &[u8]| {
            text.split_inclusive(|&byte| is_space(byte))
                .filter(|piece| !is_stray(piece.trim_ascii()))
                .collect::<Vec<_>>()
                .concat()
        };
        repairs.extend([without_words(output), without_words(&repairs[1])]);
    }
    let last_prompted = lines().rfind(|line| has_stray(line)).map(after_prompt);
    repairs.extend(last_prompted);
    repairs
}

/// The same for outputs that differ only in white space.
pub fn output_digest(output: &[u8]) -> u64 {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&tokens(output).collect::<Vec<_>>().join(&b' '));
    let mut bytes = [0; 8];
    // Six bytes are exact in any JSON reader.
    hasher.finalize_xof().fill(&mut bytes[..6]);
    u64::from_le_bytes(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hint(answer: &str, output: &str, tolerance: Option<f64>) -> Option<Hint> {
        let (answer, output, comparison) = (
            answer.as_bytes(),
            output.as_bytes(),
            Comparison::native(Mode::Tokens, tolerance),
        );
        let mismatch = compare(&mut &*answer, &mut &*output, &comparison).unwrap();
        assert!(mismatch.is_some(), "the output must be wrong");
        likely_mistake(
            Some((answer, output)),
            mismatch.as_ref(),
            &comparison,
            &|repaired| matches(answer, repaired, &comparison),
        )
    }

    #[test]
    fn each_hint_has_a_trigger_and_a_near_miss() {
        let table = [
            (
                Hint::ExtraText,
                "6\n",
                "Enter 4 numbers: 6\n",
                "Enter 4 numbers: 16\n",
            ),
            (Hint::ExtraText, "6\n", "The answer is 6\n", "5 6\n"),
            (
                Hint::ExtraText,
                "6\n",
                "debug i=3 j=4\n6\n",
                "debug i=6 j=4\n7\n",
            ),
            (Hint::ExtraText, "6\n", "请输入：6\n", "请输入：7\n"),
            (
                Hint::ExtraText,
                "possible\n",
                "Result: possible\n",
                "not possible\n",
            ),
            (Hint::LetterCase, "No path\n", "no PATH\n", "no paths\n"),
            (Hint::TooFewDecimals, "0.0625\n", "0.06\n", "0.07\n"),
            (Hint::TooFewDecimals, "0.0019\n", "0.00\n", "0.0\n"),
            (Hint::DecimalComma, "0.0625\n", "0,06250\n", "0,0725\n"),
            (Hint::OutputCutShort, "1 2 3\n", "1 2\n", "1 3\n"),
            (Hint::NoOutput, "1\n", " \n", "0\n"),
            (
                Hint::IntegerOverflow,
                "56477364570\n",
                "642789722\n",
                "642789723\n",
            ),
            (
                Hint::IntegerOverflow,
                "1 2147483648\n",
                "1 -2147483648\n",
                "2 -2147483648\n",
            ),
            (
                Hint::IntegerOverflow,
                "18446744073709551621\n",
                "5\n",
                "6\n",
            ),
        ];
        for (expected, answer, trigger, near_miss) in table {
            assert_eq!(
                hint(answer, trigger, Some(1e-5)),
                Some(expected),
                "{trigger:?}"
            );
            assert_eq!(hint(answer, near_miss, Some(1e-5)), None, "{near_miss:?}");
        }
    }

    #[test]
    fn more_decimals_than_the_answer_are_not_too_few() {
        assert_eq!(hint("1.5\n", "1.50\n", None), None);
        assert_eq!(hint("1.50\n", "1.5\n", None), Some(Hint::TooFewDecimals));
    }
}
