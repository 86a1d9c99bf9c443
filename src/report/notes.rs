//! The notes that concern each author.

use crate::model::{AuthorKey, Report};
use std::collections::HashMap;

pub fn by_author(report: &Report) -> HashMap<&AuthorKey, Vec<&str>> {
    let mut notes: HashMap<&AuthorKey, Vec<&str>> = HashMap::new();
    for note in &report.notes {
        if let Some(author) = &note.author {
            notes.entry(author).or_default().push(&note.text);
        }
    }
    notes
}
