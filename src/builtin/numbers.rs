//! Inputs that are white-space separated integers.

use crate::model::{Result, bail, text};
use std::fmt::Display;
use std::ops::RangeInclusive;

pub struct Numbers<'a>(&'a [u8]);

impl<'a> Numbers<'a> {
    pub fn new(input: &'a [u8]) -> Self {
        Self(input)
    }

    fn token(&mut self) -> Option<&'a [u8]> {
        let rest = self.0.trim_ascii_start();
        let (token, after) = rest.split_at(
            rest.iter()
                .position(u8::is_ascii_whitespace)
                .unwrap_or(rest.len()),
        );
        self.0 = after;
        (!token.is_empty()).then_some(token)
    }

    pub fn read(&mut self, name: impl Display, range: RangeInclusive<usize>) -> Result<usize> {
        let (low, high) = (range.start(), range.end());
        let Some(token) = self.token() else {
            bail!(
                Course,
                "the input ends before {name}, an integer from {low} to {high}"
            )
        };
        match str::from_utf8(token)
            .ok()
            .and_then(|text| text.parse().ok())
        {
            Some(value) if range.contains(&value) => Ok(value),
            _ => bail!(
                Course,
                "{name} is `{}`, but must be an integer from {low} to {high}",
                shown(token)
            ),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.token().map_or(Ok(()), |token| {
            bail!(
                Course,
                "the input should have ended, but goes on with `{}`",
                shown(token)
            )
        })
    }
}

pub fn shown(token: &[u8]) -> String {
    text::clip(&text::visible(&token[..token.len().min(200)]), 30)
}

pub fn line(values: &[usize]) -> String {
    values
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join(" ")
        + "\n"
}

/// Values below `value`, the boldest first.
pub fn lower_than(value: usize) -> Vec<usize> {
    let mut lower = vec![0, 1, value / 2, value.saturating_sub(1)];
    lower.retain(|&lower| lower < value);
    lower.sort_unstable();
    lower.dedup();
    lower
}

/// Lines of four numbers with a smaller sum: every one with a tiny sum, since no small step may lead
/// there, then those with some of the numbers lowered.
pub fn smaller_quadruples(input: &[u8]) -> Vec<String> {
    const TINY_SUM: usize = 5;
    let mut numbers = Numbers::new(input);
    let values: [usize; 4] =
        std::array::from_fn(|_| numbers.read("a number", 0..=1000).unwrap_or(0));
    let sum = |values: &[usize; 4]| values.iter().sum::<usize>();
    let base = TINY_SUM + 1;
    let tiny = (0..base.pow(4))
        .map(|code| std::array::from_fn(|place| code / base.pow(place as u32) % base));
    let mut smaller: Vec<[usize; 4]> = tiny.filter(|tiny| sum(tiny) <= TINY_SUM).collect();
    let steps: [fn(usize) -> usize; 4] = [
        |_| 0,
        |value| value / 2,
        |value| value.saturating_sub(2),
        |value| value.saturating_sub(1),
    ];
    for (step, places) in steps
        .iter()
        .flat_map(|step| (1..16).map(move |places| (step, places)))
    {
        smaller.push(std::array::from_fn(|place| {
            if places >> place & 1 == 1 {
                step(values[place])
            } else {
                values[place]
            }
        }));
    }
    smaller.retain(|candidate| sum(candidate) < sum(&values));
    smaller.sort_by_key(|candidate| (sum(candidate), *candidate));
    smaller.dedup();
    smaller.iter().map(|candidate| line(candidate)).collect()
}
