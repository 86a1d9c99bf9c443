//! Recognises outputs that are right except for spacing, number format, punctuation or spelling.

use crate::model::answer::{numbers, pieces};
use crate::model::{Hint, exact_decimal};

/// Shorter words that differ by a letter are often different words.
const SHORTEST_MISSPELT_WORD: usize = 4;

/// Returns the hint for an output that differs from the answer only in how it is written.
pub fn near_miss(answer: &str, output: &str) -> Option<Hint> {
    let without_spaces = |text: &str| text.split_whitespace().collect::<String>();
    let (wanted, given) = (parts_of(answer), parts_of(output));
    let same_numbers = numbers_of(answer) == numbers_of(output);
    // `1 23` and `12 3` have the same characters, but they are different numbers, not a spacing mistake.
    let count = |text: &str| text.split_whitespace().count();
    if without_spaces(answer) == without_spaces(output)
        && (same_numbers || count(answer) != count(output))
    {
        return Some(Hint::Spacing);
    }
    if let Some(hint) = number_format(&wanted, &given) {
        return Some(hint);
    }
    // The same marks in other places, as in `(a+b)*c` and `a+(b*c)`, are a result of the program's logic.
    let has_moved_marks = marks_of(&wanted) == marks_of(&given);
    let (wanted, given) = (words_of(&wanted), words_of(&given));
    if !same_numbers || wanted.is_empty() {
        return None;
    }
    if wanted.concat() == given.concat() {
        return (!has_moved_marks).then_some(Hint::Punctuation);
    }
    let slips: Vec<_> = wanted
        .iter()
        .zip(&given)
        .filter(|(wanted, given)| wanted != given)
        .collect();
    // Where most words are wrong, they are more likely to be computed strings.
    let is_mostly_right = wanted.len() == given.len() && 2 * slips.len() < wanted.len();
    (is_mostly_right
        && slips
            .iter()
            .all(|(wanted, given)| is_misspelt(wanted, given)))
    .then_some(Hint::Spelling)
}

fn parts_of(text: &str) -> Vec<&str> {
    pieces(text).map(|range| &text[range]).collect()
}

fn numbers_of(text: &str) -> Vec<&str> {
    numbers(text).map(|range| &text[range]).collect()
}

/// Whether this is sentence punctuation. Symbols such as `<` and `*` are not, as they carry meaning.
fn is_punctuation(part: &str) -> bool {
    part.len() == 1 && ".,:;!?'\"()[]".contains(part)
}

fn marks_of<'a>(parts: &[&'a str]) -> Vec<&'a str> {
    let mut marks: Vec<&str> = parts
        .iter()
        .copied()
        .filter(|part| is_punctuation(part))
        .collect();
    marks.sort_unstable();
    marks
}

fn words_of(parts: &[&str]) -> Vec<String> {
    parts
        .iter()
        .filter(|part| !is_punctuation(part))
        .map(|part| part.to_lowercase())
        .collect()
}

/// Whether `given` is a misspelling of `wanted`. The first letters must agree, so that a pair such as
/// `inside` and `outside` counts as two different words.
fn is_misspelt(wanted: &str, given: &str) -> bool {
    let is_a_word =
        |word: &str| word.chars().all(char::is_alphabetic) && word.len() >= SHORTEST_MISSPELT_WORD;
    let slips = if wanted.len() >= 2 * SHORTEST_MISSPELT_WORD {
        2
    } else {
        1
    };
    is_a_word(wanted)
        && is_a_word(given)
        && wanted.chars().next() == given.chars().next()
        && strsim::damerau_levenshtein(wanted, given) <= slips
}

/// Returns the number format hint if the only differences are numbers that have the answer's value, or that
/// give it to more decimals.
fn number_format(wanted: &[&str], given: &[&str]) -> Option<Hint> {
    let decimals = |number: &str| {
        number
            .split_once('.')
            .map_or(0, |(_, fraction)| fraction.len())
    };
    let is_the_same_number = |(wanted, given): (&&str, &&str)| {
        let Some((expected, actual)) = wanted.parse::<f64>().ok().zip(given.parse::<f64>().ok())
        else {
            return false;
        };
        let places = decimals(wanted);
        let is_exact =
            exact_decimal(wanted).is_some_and(|value| Some(value) == exact_decimal(given));
        let has_its_sign = wanted.starts_with('-') == given.starts_with('-');
        // `00` for `0` is more often a zero printed twice than a matter of format.
        let is_doubled_zero = *wanted == "0" && !given.contains('.');
        (is_exact && has_its_sign && !is_doubled_zero)
            || (places > 0
                && decimals(given) > places
                && format!("{actual:.places$}") == format!("{expected:.places$}"))
    };
    let mut differing = wanted
        .iter()
        .zip(given)
        .filter(|(wanted, given)| wanted != given)
        .peekable();
    (wanted.len() == given.len() && differing.peek().is_some() && differing.all(is_the_same_number))
        .then_some(Hint::NumberFormat)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hint_has_a_trigger_and_a_near_miss() {
        for (hint, answer, trigger, other) in [
            (Hint::NumberFormat, "37.00", "37.0", "37.1"),
            (
                Hint::NumberFormat,
                "area=3.14",
                "area=3.141593",
                "area=3.151593",
            ),
            (Hint::NumberFormat, "07", "7", "7.4"),
            (Hint::NumberFormat, "-0.00", "-0.0", "0.00"),
            (Hint::Spelling, "a word here", "a wrod here", "a w0rd here"),
            (Hint::Spacing, "1 23", "123", "12 3"),
            (Hint::Punctuation, "It is 5.", "it is: 5", "It is -5"),
            (Hint::Punctuation, "(1, 2)", "1 2", "1.2"),
            (
                Hint::Spelling,
                "Circle is outside",
                "Cicle is outside",
                "Circle is inside",
            ),
            (
                Hint::Spelling,
                "It is possible",
                "It is posible",
                "It is impossible",
            ),
        ] {
            assert_eq!(near_miss(answer, trigger), Some(hint), "{trigger}");
            assert_eq!(near_miss(answer, other), None, "{other}");
        }
        for (answer, computed) in [
            ("htjjnx", "htijnx"),
            ("Khoor zruog again", "Khoos zruoh agaio"),
            ("(a+b)*c", "a+(b*c)"),
            ("[[1, 2], [3]]", "[[1], [2, 3]]"),
            ("0 1 2", "00 1 2"),
        ] {
            assert_eq!(near_miss(answer, computed), None, "{computed}");
        }
    }
}
