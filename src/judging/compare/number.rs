//! Decimal numbers, and whether one is close enough to another.

use crate::judging::tokens::is_space;
use crate::model::{Tolerance, exact_decimal};
use num_traits::Signed;

#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub text: &'a [u8],
    pub value: f64,
}

impl<'a> Number<'a> {
    /// Parses the token at the start of `bytes`, if it is a decimal number. `nan` and `inf` do not count.
    #[inline(always)]
    pub fn at_start(bytes: &'a [u8]) -> Option<Self> {
        let (value, length) = fast_float2::parse_partial::<f64, _>(bytes).ok()?;
        let text = &bytes[..length];
        // The parser takes `nan` and `inf` too, but those end in a letter.
        let is_decimal = text
            .last()
            .is_some_and(|last| last.is_ascii_digit() || *last == b'.');
        (is_decimal && bytes.get(length).is_none_or(|&next| is_space(next)))
            .then_some(Self { text, value })
    }

    fn unsigned(&self) -> &'a [u8] {
        if matches!(self.text[0], b'+' | b'-') {
            &self.text[1..]
        } else {
            self.text
        }
    }

    #[inline(always)]
    pub fn is_integer(&self) -> bool {
        self.unsigned().iter().all(u8::is_ascii_digit)
    }

    /// An integer's sign and digits, without leading zeros.
    fn canonical(&self) -> (bool, &'a [u8]) {
        let digits = self.unsigned();
        let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
        (self.text[0] == b'-' && !digits.is_empty(), digits)
    }
}

/// Whether `actual` is within the tolerance. It runs for each pair of numbers that differ, so it is
/// on the hot path.
#[inline(always)]
pub fn is_close(expected: Number, actual: Number, tolerance: &Tolerance) -> bool {
    if !tolerance.covers_integers && expected.is_integer() && actual.is_integer() {
        return expected.canonical() == actual.canonical();
    }
    let error = (expected.value - actual.value).abs();
    let bound = tolerance
        .absolute
        .max(tolerance.relative * expected.value.abs());
    // Compare in floating point, unless the error is so near the bound that rounding could matter.
    let rounding = 4.0 * f64::EPSILON * (expected.value.abs() + actual.value.abs() + bound)
        + f64::MIN_POSITIVE;
    if (error - bound).abs() > rounding {
        return error < bound;
    }
    // Kattis, whose tolerance covers integers, computes in doubles, and what passes there must pass
    // here. Otherwise exact arithmetic decides, where it can.
    (tolerance.covers_integers && error <= bound && bound.is_finite())
        || is_exactly_close(expected, actual, tolerance)
            .unwrap_or(error <= bound && bound.is_finite())
}

/// Tests the tolerance in exact fractions. Returns `None` if a number cannot be converted to one.
#[cold]
fn is_exactly_close(expected: Number, actual: Number, tolerance: &Tolerance) -> Option<bool> {
    let exact = |number: Number| exact_decimal(str::from_utf8(number.text).ok()?);
    let written = |bound: f64| exact_decimal(&format!("{bound:e}"));
    let expected = exact(expected)?;
    let error = (exact(actual)? - &expected).abs();
    Some(
        error <= written(tolerance.absolute)?
            || error <= written(tolerance.relative)? * expected.abs(),
    )
}
