//! `compare = "rows"`: the same lines, each as often, in any order.

use super::loose::{are_close, mismatch_at, shown};
use super::mismatch::Mismatch;
use crate::model::Comparison;
use std::cmp::Ordering;
use std::io;

struct TableRow<'t> {
    text: &'t str,
    offset: usize,
    /// Its cells. Under a tolerance, the numbers among them are taken out into `numbers`.
    words: String,
    numbers: Vec<(f64, &'t str)>,
}

/// The rows in an order in which rows that match stand at the same places. Blank lines at the end are none.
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
        rows.push(row);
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

pub fn compare(
    answer: &str,
    output: &str,
    comparison: &Comparison,
) -> io::Result<Option<Mismatch>> {
    let (wanted, printed) = (
        sorted_rows(answer, comparison),
        sorted_rows(output, comparison),
    );
    let matches = |(a, b): &(&TableRow, &TableRow)| {
        let mut numbers = a.numbers.iter().zip(&b.numbers);
        let are_near = |tolerance| numbers.all(|(a, b)| are_close(a.1, b.1, &tolerance));
        a.words == b.words
            && a.numbers.len() == b.numbers.len()
            && comparison.tolerance.is_none_or(are_near)
    };
    let agreeing = wanted.iter().zip(&printed).take_while(matches).count();
    let counts = format!("expected {} rows, got {}", wanted.len(), printed.len());
    let missing = |row: &TableRow| {
        let what = format!("the row `{}` is missing ({counts})", shown(row.text));
        mismatch_at(output, 0, row.text, &what)
    };
    Ok(match (wanted.get(agreeing), printed.get(agreeing)) {
        (None, None) => None,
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
