//! How the loose comparisons read a text: its numbers, its words, or its lines as patterns. Loading uses this
//! too, to refuse an answer that is faulty or that any output would match.

use super::comparison::{Comparison, Mode};
use super::units::MIB;
use regex_lite::{Regex, RegexBuilder};
use std::ops::Range;

/// The largest answer or output for a loose comparison, which holds both in memory.
pub const MAX_LOOSE_BYTES: u64 = 16 * MIB;
/// The first CJK character. Scripts from here on put no spaces between their words.
const FIRST_CJK: char = '\u{2e80}';

fn digits_at(bytes: &[u8], start: usize) -> usize {
    let rest = bytes.get(start..).unwrap_or_default();
    rest.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Returns the end of the number that starts at `start`, if there is one. The dash in `3-2` is not a sign,
/// and the point in `No.5` or at the end of a sentence is not a decimal point.
fn end_of_number(bytes: &[u8], start: usize) -> Option<usize> {
    let before = start.checked_sub(1).map(|index| bytes[index]);
    let follows_something = before.is_some_and(|byte| byte.is_ascii_alphanumeric() || byte == b')');
    let follows_its_like = before == Some(bytes[start]);
    if !bytes[start].is_ascii_digit() && (follows_something || follows_its_like) {
        return None;
    }
    let digits_start = start + usize::from(bytes[start] == b'-');
    let mut end = digits_start + digits_at(bytes, digits_start);
    if bytes.get(end) == Some(&b'.') && digits_at(bytes, end + 1) > 0 {
        end += 1 + digits_at(bytes, end + 1);
    }
    if end == digits_start {
        return None;
    }
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let exponent = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        if digits_at(bytes, exponent) > 0 {
            end = exponent + digits_at(bytes, exponent);
        }
    }
    Some(end)
}

/// Every number in the text, even one that ends a word.
pub fn numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let number_at = |start| Some(start..end_of_number(text.as_bytes(), start)?);
        let found = (position..text.len()).find_map(number_at)?;
        position = found.end;
        Some(found)
    })
}

fn is_in_a_word(character: char) -> bool {
    (character.is_alphanumeric() && character < FIRST_CJK) || character == '_'
}

/// Returns the end of the word at `start`. A hyphen or apostrophe between letters belongs to the word, so
/// `non-prime` is not `prime`.
fn end_of_word(text: &str, start: usize) -> usize {
    let joins_letters = |offset: usize, character: char| {
        let after = &text[offset + character.len_utf8()..];
        matches!(character, '-' | '\'') && after.starts_with(char::is_alphabetic)
    };
    let mut characters = text[start..]
        .char_indices()
        .map(|(offset, character)| (start + offset, character));
    let end = characters
        .find(|&(offset, character)| !is_in_a_word(character) && !joins_letters(offset, character));
    end.map_or(text.len(), |(offset, _)| offset)
}

/// Splits a text into numbers, words and other single characters, and returns their byte ranges.
pub fn pieces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let rest = text[position..].trim_start();
        let start = text.len() - rest.len();
        let first = rest.chars().next()?;
        position = match end_of_number(text.as_bytes(), start) {
            Some(end) => end,
            None if is_in_a_word(first) => end_of_word(text, start),
            None => start + first.len_utf8(),
        };
        Some(start..position)
    })
}

/// Compiles a pattern that must match a whole line. Matching takes time linear in the line's length.
pub fn line_pattern(pattern: &str, comparison: &Comparison) -> Result<Regex, regex_lite::Error> {
    // Compile it alone first, so that `a)|(b` cannot break out of the brackets.
    Regex::new(pattern)?;
    let mut whole_line = RegexBuilder::new(&format!("^(?:{pattern})$"));
    whole_line.case_insensitive(comparison.ignore_case).build()
}

/// The lines of an answer or output, without the blank ones at its end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let content = text.trim_end().len();
    let end = text[content..]
        .find('\n')
        .map_or(text.len(), |length| content + length);
    text[..if content == 0 { 0 } else { end }].lines()
}

/// Returns why this text cannot be an answer, if so. The message is worded to follow the file's name.
pub fn fault_in(answer: &str, comparison: &Comparison) -> Option<String> {
    if answer.len() as u64 > MAX_LOOSE_BYTES {
        return Some(format!(
            " is larger than the {} MiB that this `compare` allows",
            MAX_LOOSE_BYTES / MIB
        ));
    }
    let is_blank = answer.trim().is_empty();
    let advice = "so any text would pass; give this case another `compare` in its NAME.case.toml";
    match comparison.mode {
        Mode::Numbers if !is_blank && numbers(answer).next().is_none() => {
            Some(format!(" has no number, {advice}"))
        }
        Mode::Contains if is_blank => Some(format!(" is empty, {advice}")),
        Mode::Regex => lines(answer).zip(1..).find_map(|(line, number)| {
            let error = line_pattern(line, comparison).err()?;
            Some(format!(
                ", line {number}, is not a regular expression: {error}"
            ))
        }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
        ranges
            .map(|range| &text[range])
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn numbers_are_found_among_words_and_marks() {
        for (text, found) in [
            ("The sum is 5.", "5"),
            ("x=-1.50, y:.5 and 2e-3", "-1.50 .5 2e-3"),
            ("3-2 (1)-4 --7", "3 2 1 4 7"),
            ("No.5 is...6", "5 6"),
            ("和是3。5em", "3 5"),
        ] {
            assert_eq!(listed(text, numbers(text)), found);
        }
    }

    #[test]
    fn marks_stand_apart_from_words() {
        let text = "It's non-prime: x2=-15.5, 是7.";
        assert_eq!(
            listed(text, pieces(text)),
            "It's non-prime : x2 = -15.5 , 是 7 ."
        );
    }
}
