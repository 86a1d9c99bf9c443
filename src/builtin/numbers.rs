//! Reads, writes and shrinks inputs that are integers separated by white space.

use crate::model::{Result, bail, text};
use std::fmt::Display;
use std::ops::RangeInclusive;

/// The part of an input that is still to be read.
pub struct Numbers<'a>(&'a [u8]);

impl<'a> Numbers<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self(input)
    }

    fn token(&mut self) -> Option<&'a [u8]> {
        let rest = self.0.trim_ascii_start();
        let length = rest.iter().position(u8::is_ascii_whitespace);
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        self.0 = after;
        (!token.is_empty()).then_some(token)
    }

    /// Reads the next integer, which must be in `range`. `name` identifies it in the error message.
    pub fn read(&mut self, name: impl Display, range: RangeInclusive<usize>) -> Result<usize> {
        let (low, high) = (range.start(), range.end());
        let Some(token) = self.token() else {
            bail!(
                Course,
                "the input ends before {name}, an integer from {low} to {high}"
            )
        };
        let value = str::from_utf8(token)
            .ok()
            .and_then(|text| text.parse().ok());
        match value {
            Some(value) if range.contains(&value) => Ok(value),
            _ => bail!(
                Course,
                "{name} is `{}`, but must be an integer from {low} to {high}",
                shown(token)
            ),
        }
    }

    /// Fails if any input is left.
    pub fn finish(mut self) -> Result<()> {
        match self.token() {
            None => Ok(()),
            Some(token) => bail!(
                Course,
                "the input should have ended, but goes on with `{}`",
                shown(token)
            ),
        }
    }
}

/// The start of a token, safe to quote in a message.
pub fn shown(token: &[u8]) -> String {
    const BYTES_READ: usize = 200;
    const CHARACTERS_SHOWN: usize = 30;
    let start = &token[..token.len().min(BYTES_READ)];
    text::clip(&text::visible(start), CHARACTERS_SHOWN)
}

pub fn line(values: &[usize]) -> String {
    let words: Vec<String> = values.iter().map(usize::to_string).collect();
    words.join(" ") + "\n"
}

/// A few values below `value`, the lowest first.
pub fn lower_than(value: usize) -> Vec<usize> {
    let mut lower = vec![0, 1, value / 2, value.saturating_sub(1)];
    lower.retain(|&lower| lower < value);
    lower.sort_unstable();
    lower.dedup();
    lower
}

type Quadruple = [usize; 4];

fn sum(values: &Quadruple) -> usize {
    values.iter().sum()
}

/// Every quadruple with a tiny sum.
fn tiny_quadruples() -> Vec<Quadruple> {
    const TINY_SUM: usize = 5;
    const BASE: usize = TINY_SUM + 1;
    // Counting with four digits in this base visits each candidate once.
    let digits = |code: usize| std::array::from_fn(|place| code / BASE.pow(place as u32) % BASE);
    (0..BASE.pow(4))
        .map(digits)
        .filter(|tiny| sum(tiny) <= TINY_SUM)
        .collect()
}

/// Returns variants of `values`, made by applying each way of lowering a number to each subset of them.
fn lowered_quadruples(values: Quadruple) -> Vec<Quadruple> {
    let steps: [fn(usize) -> usize; 4] = [
        |_| 0,
        |value| value / 2,
        |value| value.saturating_sub(2),
        |value| value.saturating_sub(1),
    ];
    let mut lowered = Vec::new();
    for step in steps {
        // Each bit says whether one place is lowered.
        for chosen in 0b0001..=0b1111 {
            let mut candidate = values;
            for (place, value) in candidate.iter_mut().enumerate() {
                if chosen >> place & 1 == 1 {
                    *value = step(*value);
                }
            }
            lowered.push(candidate);
        }
    }
    lowered
}

/// Shrinks an input of four numbers: returns inputs with a smaller sum, the smallest first. All the tiny ones
/// are included, since there may be no chain of small steps that leads to one.
pub fn smaller_quadruples(input: &[u8]) -> Vec<String> {
    const LARGEST_VALUE: usize = 1000;
    let mut numbers = Numbers::new(input);
    let values: Quadruple =
        std::array::from_fn(|_| numbers.read("a number", 0..=LARGEST_VALUE).unwrap_or(0));
    let mut smaller = tiny_quadruples();
    smaller.extend(lowered_quadruples(values));
    smaller.retain(|candidate| sum(candidate) < sum(&values));
    smaller.sort_by_key(|candidate| (sum(candidate), *candidate));
    smaller.dedup();
    smaller.iter().map(|candidate| line(candidate)).collect()
}
