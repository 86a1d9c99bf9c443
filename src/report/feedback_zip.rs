//! Each author's feedback in one zip, under the name that the site's bulk upload looks for.

use super::feedback::Letters;
use super::grade_story;
use crate::gradebook::{self, GroupGrades, Row};
use crate::model::{Doubt, Person, Report};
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
        .map(|row| row.label())
        .collect()
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut letters = Letters::new(report);
    let rows = gradebook::rows(report);
    let group_grades = GroupGrades::of(report);
    let mut readers: HashMap<&str, Vec<&Row>> = HashMap::new();
    for row in &rows {
        readers.entry(prefix_of(row)).or_default().push(row);
    }
    for row in &rows {
        let (name, members) = match prefix_of(row) {
            "" => (letters.claim_stem(row.label()) + ".txt", vec![row]),
            prefix => (
                format!("{prefix}{FILE_NAME}"),
                readers.remove(prefix).unwrap_or_default(),
            ),
        };
        if !members.is_empty() {
            archive.start_file(name, options)?;
            archive.write_all(letter_for(&members, &group_grades, &letters).as_bytes())?;
        }
    }
    out.write_all(archive.finish()?.get_ref())
}

/// The site gives one file to a whole group, so it holds nothing that concerns one member alone.
fn letter_for(members: &[&Row], group_grades: &GroupGrades, letters: &Letters) -> String {
    let first = members[0];
    if members.len() == 1 && first.person.doubt != Some(Doubt::MayBeAGroup) {
        return letters.text(first);
    }
    let ids: Vec<_> = members.iter().map(|member| &member.person.id).collect();
    let grade = group_grades.shared_by(&ids);
    let group = Person {
        label: first.results[0].author.0.clone(),
        ..first.person.clone()
    };
    let mut row = first.clone();
    (row.person, row.grade) = (&group, grade.as_ref());
    let story = |row: &Row| row.grade.map(grade_story::of).unwrap_or_default();
    let mut text = letters.text(&row);
    if members.iter().any(|member| story(member) != story(&row)) {
        text +=
            "\nThis is the group's score. Your own grade is on the course site, and may differ.\n";
    }
    text
}
