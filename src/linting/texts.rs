//! Compares code with its starter, and disables comments that silence a linter.

use crate::model::names::{extension_of, file_name_of};
use regex_lite::{Captures, Regex};
use similar::{Algorithm, DiffOp, capture_diff_slices};
use std::collections::{BTreeMap, BTreeSet};

/// The longest file that is aligned with its starter. A longer one is matched by each line's text alone,
/// which is faster.
const MOST_LINES_ALIGNED: usize = 5000;

/// The numbers, from 1, of the lines that are as in the starter file of this name. A file that its
/// author has renamed is compared with the only starter file of its kind.
pub fn lines_from_starter(
    name: &str,
    text: &str,
    starter: &BTreeMap<String, Vec<u8>>,
) -> BTreeSet<usize> {
    let namesake = starter
        .keys()
        .find(|other| file_name_of(other) == file_name_of(name));
    let mut alike = starter
        .keys()
        .filter(|other| extension_of(other) == extension_of(name));
    let Some(original) = namesake.or(alike.next().filter(|_| alike.next().is_none())) else {
        return BTreeSet::new();
    };
    let original = String::from_utf8_lossy(&starter[original]);
    let (old, new): (Vec<&str>, Vec<&str>) = (original.lines().collect(), text.lines().collect());
    if new.len() > MOST_LINES_ALIGNED {
        let known: BTreeSet<&str> = old.into_iter().collect();
        return (1..=new.len())
            .filter(|number| known.contains(new[number - 1]))
            .collect();
    }
    let mut unchanged = BTreeSet::new();
    for change in capture_diff_slices(Algorithm::Patience, &old, &new) {
        if let DiffOp::Equal { new_index, len, .. } = change {
            unchanged.extend(new_index + 1..=new_index + len);
        }
    }
    unchanged
}

/// The text with the last character of each silencer changed, except on the teacher's own lines.
pub fn without_silencers(
    text: &str,
    silencers: &Regex,
    teachers_lines: &BTreeSet<usize>,
) -> String {
    let spoil = |found: &Captures| {
        let mut word = found[0].to_string();
        word.pop();
        word + "X"
    };
    let mut plain = String::with_capacity(text.len());
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        if teachers_lines.contains(&number) {
            plain += line;
        } else {
            plain += &silencers.replace_all(line, spoil);
        }
    }
    plain
}
