//! Each student's feedback in one zip, under the name that the site's bulk upload looks for.

use super::file_names::FileNames;
use super::text::letter;
use crate::report::person_view::SiteFeedback;
use std::io::{self, Cursor, Write};

const FILE_NAME: &str = "feedback.txt";

/// The students whose file the site will not recognise, where it does recognise others'.
pub fn unplaced(all: &[SiteFeedback]) -> Vec<&str> {
    let has_a_site = all.iter().any(|feedback| !feedback.prefix.is_empty());
    let without_a_place = all
        .iter()
        .filter(|feedback| has_a_site && feedback.prefix.is_empty());
    without_a_place
        .map(|feedback| feedback.view.label.as_str())
        .collect()
}

pub fn write(all: &[SiteFeedback], out: &mut dyn Write) -> io::Result<()> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut names = FileNames::default();
    for feedback in all {
        let name = match feedback.prefix.as_str() {
            "" => names.claim_stem(&feedback.view.label) + ".txt",
            prefix => format!("{prefix}{FILE_NAME}"),
        };
        archive.start_file(name, options)?;
        archive.write_all(letter(&feedback.view).as_bytes())?;
        if feedback.leaves_out_own_grades {
            writeln!(
                archive,
                "\nThis is the group's score. Your own grade is on the course site, and may differ."
            )?;
        }
    }
    out.write_all(archive.finish()?.get_ref())
}
