//! Each author's feedback in one zip, under the name that the site's bulk upload looks for.

use super::feedback::Letters;
use crate::gradebook::{self, Row};
use crate::model::Report;
use std::collections::HashMap;
use std::io::{self, Cursor, Write};

const FILE_NAME: &str = "feedback.txt";

fn prefix_of<'a>(row: &Row<'a>) -> &'a str {
    let receipts = row.results.iter().map(|result| &result.receipt);
    let latest = receipts.max_by_key(|receipt| receipt.time.map(|time| time.clock));
    // A stored report could have been edited, and a name must not lead out of the zip's folder.
    let is_plain = |prefix: &&str| {
        !prefix.trim_end_matches('/').contains(['/', '\\']) && !prefix.starts_with(['.', '/'])
    };
    latest
        .map(|receipt| receipt.feedback_prefix.as_str())
        .filter(is_plain)
        .unwrap_or_default()
}

/// The authors whose file the site will not recognise, where it does recognise others'.
pub fn unplaced(report: &Report) -> Vec<&str> {
    let rows = gradebook::rows(report);
    let has_a_site = rows.iter().any(|row| !prefix_of(row).is_empty());
    rows.iter()
        .filter(|row| has_a_site && prefix_of(row).is_empty())
        .map(|row| row.author)
        .collect()
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut letters = Letters::new(report);
    let rows = gradebook::rows(report);
    let mut readers: HashMap<&str, usize> = HashMap::new();
    for row in &rows {
        *readers.entry(prefix_of(row)).or_default() += 1;
    }
    for mut row in rows {
        let prefix = prefix_of(&row);
        let name = if prefix.is_empty() {
            letters.claim_stem(row.author) + ".txt"
        } else {
            format!("{prefix}{FILE_NAME}")
        };
        match readers.remove(prefix) {
            _ if prefix.is_empty() => {}
            // The site gives one file to a whole group, so it holds no member's own adjustments.
            Some(2..) => {
                (row.author, row.grade) = (
                    row.results[0].handed_in_as.as_deref().unwrap_or(row.author),
                    None,
                )
            }
            Some(_) => {}
            None => continue,
        }
        archive.start_file(name, options)?;
        archive.write_all(letters.text(&row).as_bytes())?;
    }
    out.write_all(archive.finish()?.get_ref())
}
