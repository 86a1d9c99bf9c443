//! `compare = "numbers"`: the same numbers in the same order, by value.

use super::loose::{are_close, mismatch_at, shown, start_of_line};
use super::mismatch::Mismatch;
use crate::model::answer::numbers;
use crate::model::{Comparison, Tolerance};
use regex_lite::Regex;
use std::io;
use std::ops::Range;
use std::sync::LazyLock;

const NO_TOLERANCE: Tolerance = Tolerance {
    absolute: 0.0,
    relative: 0.0,
    covers_integers: false,
};

pub fn compare(
    answer: &str,
    output: &str,
    comparison: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let (answer, output) = (&with_plain_signs(answer), &with_plain_signs(output));
    let tolerance = comparison.tolerance.unwrap_or(NO_TOLERANCE);
    // A digit at the end of a word, as in `num1`, is first ignored. If that fails, it is read as a number.
    let ends_a_word = |text: &str, number: &Range<usize>| {
        text[..number.start].ends_with(|last: char| last.is_ascii_alphabetic() || last == '_')
    };
    let free_standing = numbers(output).filter(|number| !ends_a_word(output, number));
    let Some(without_words) = first_difference(answer, output, free_standing, &tolerance) else {
        return Ok(None);
    };
    let Some(with_words) = first_difference(answer, output, numbers(output), &tolerance) else {
        return Ok(None);
    };
    let answer_has_such_words = numbers(answer).any(|number| ends_a_word(answer, &number));
    Ok(Some(if answer_has_such_words {
        with_words
    } else {
        without_words
    }))
}

/// Rewrites `-$5` as `$-5` and the Unicode minus as `-`, and removes colour codes, whose digits are
/// invisible.
fn with_plain_signs(text: &str) -> String {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[\d;]*[A-Za-z]").expect("the pattern is fixed"));
    let mut text = text.replace('\u{2212}', "-");
    for currency in ['$', '€', '£', '¥', '₹'] {
        text = text.replace(&format!("-{currency}"), &format!("{currency}-"));
    }
    if text.contains('\x1b') {
        COLOUR.replace_all(&text, "").into()
    } else {
        text
    }
}

fn first_difference(
    answer: &str,
    output: &str,
    mut printed: impl Iterator<Item = Range<usize>>,
    tolerance: &Tolerance,
) -> Option<Mismatch> {
    for (expected, count) in numbers(answer).zip(1..) {
        let actual = printed.next();
        if actual
            .clone()
            .is_some_and(|actual| are_close(&answer[expected.clone()], &output[actual], tolerance))
        {
            continue;
        }
        let line = answer[start_of_line(answer, expected.start)..]
            .lines()
            .next()
            .unwrap_or_default();
        let wanted = format!("expected `{}` as number {count}", shown(&answer[expected]));
        return Some(match actual {
            Some(actual) => mismatch_at(
                output,
                actual.start,
                line,
                &format!("{wanted}, got `{}`", shown(&output[actual])),
            ),
            None => mismatch_at(
                output,
                output.trim_end().len(),
                line,
                &format!("{wanted}, but there is no more"),
            ),
        });
    }
    let extra = printed.next()?;
    let what = format!(
        "expected no more numbers, got `{}`",
        shown(&output[extra.clone()])
    );
    Some(mismatch_at(output, extra.start, "", &what))
}
