//! `compare = "rows"`: the same lines, each as often, in any order.

use super::loose::{are_close, mismatch_at, shown};
use super::mismatch::Mismatch;
use crate::model::Comparison;
use std::cmp::Ordering;
use std::io;

/// How far from its sorted place a row is looked for. Numbers within the tolerance may sort either way.
const MOST_ROWS_APART: usize = 1000;

struct TableRow<'t> {
    text: &'t str,
    offset: usize,
    /// Its cells. Under a tolerance, the numbers among them are taken out into `numbers`.
    words: String,
    numbers: Vec<(f64, &'t str)>,
}

/// The rows that are not blank, sorted so that rows that match come to the same places.
fn sorted_rows<'t>(text: &'t str, comparison: &Comparison) -> Vec<TableRow<'t>> {
    let mut rows = Vec::new();
    let mut offset = 0;
    for line in text.trim_end().split_inclusive('\n') {
        let mut row = TableRow {
            text: line.trim_end(),
            offset,
            words: String::new(),
            numbers: Vec::new(),
        };
        for piece in row.text.split_inclusive(['|', ' ', '\t']) {
            let cell = piece.trim_end_matches(['|', ' ', '\t']);
            match cell
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite() && comparison.tolerance.is_some())
            {
                Some(number) => {
                    row.numbers.push((number, cell));
                    row.words += "\0";
                    row.words += &piece[cell.len()..];
                }
                None => row.words += piece,
            }
        }
        if comparison.ignore_case {
            row.words.make_ascii_lowercase();
        }
        offset += line.len();
        if !row.text.is_empty() {
            rows.push(row);
        }
    }
    rows.sort_by(order);
    rows
}

fn order(a: &TableRow, b: &TableRow) -> Ordering {
    let mut by_number = a
        .numbers
        .iter()
        .zip(&b.numbers)
        .map(|(a, b)| a.0.total_cmp(&b.0));
    let by_numbers = || {
        by_number
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    };
    a.words
        .cmp(&b.words)
        .then(a.numbers.len().cmp(&b.numbers.len()))
        .then_with(by_numbers)
}

fn matches(a: &TableRow, b: &TableRow, comparison: &Comparison) -> bool {
    let mut numbers = a.numbers.iter().zip(&b.numbers);
    let are_near = |tolerance| numbers.all(|(a, b)| are_close(a.1, b.1, &tolerance));
    a.words == b.words
        && a.numbers.len() == b.numbers.len()
        && comparison.tolerance.is_none_or(are_near)
}

/// Moves each wanted row's match to that row's place, and returns how many rows then agree from the start.
fn pair_up(wanted: &[TableRow], printed: &mut [TableRow], comparison: &Comparison) -> usize {
    for (index, row) in wanted.iter().enumerate() {
        let mut nearby = printed[index..].iter().take(MOST_ROWS_APART);
        match nearby.position(|other| matches(row, other, comparison)) {
            Some(distance) => printed[index..=index + distance].rotate_right(1),
            None => return index,
        }
    }
    wanted.len()
}

/// The fewest and the most blank rows that a text can mean. Blank lines at its end may or may not be rows.
fn blank_rows(text: &str) -> (usize, usize) {
    let count = |text: &str| text.lines().filter(|line| line.trim().is_empty()).count();
    (count(text.trim_end()), count(text))
}

fn compare_blank_rows(answer: &str, output: &str, comparison: &Comparison) -> Option<Mismatch> {
    let (fewest_wanted, most_wanted) = blank_rows(answer);
    let (mut fewest_printed, most_printed) = blank_rows(output);
    if comparison.prints_blank_rows {
        fewest_printed = most_printed;
    }
    let what = if most_printed < fewest_wanted {
        "a blank row is missing"
    } else if fewest_printed > most_wanted {
        "a blank row is not in the answer, or not so often"
    } else {
        return None;
    };
    Some(mismatch_at(output, 0, "", what))
}

pub fn compare(
    answer: &str,
    output: &str,
    comparison: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let wanted = sorted_rows(answer, comparison);
    let mut printed = sorted_rows(output, comparison);
    let agreeing = pair_up(&wanted, &mut printed, comparison);
    let counts = format!("expected {} rows, got {}", wanted.len(), printed.len());
    let missing = |row: &TableRow| {
        let what = format!("the row `{}` is missing ({counts})", shown(row.text));
        mismatch_at(output, 0, row.text, &what)
    };
    Ok(match (wanted.get(agreeing), printed.get(agreeing)) {
        (None, None) => compare_blank_rows(answer, output, comparison),
        (Some(row), None) => Some(missing(row)),
        (Some(row), Some(other)) if order(row, other).is_le() => Some(missing(row)),
        (_, Some(row)) => {
            let what = format!(
                "the row `{}` is not in the answer, or not so often ({counts})",
                shown(row.text)
            );
            Some(mismatch_at(output, row.offset, "", &what))
        }
    })
}
