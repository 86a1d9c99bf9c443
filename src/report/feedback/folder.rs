//! A text file and a page for each student, in one folder.

use super::file_names::FileNames;
use super::text::letter;
use crate::files::WholeFile;
use crate::model::{Error, Result};
use crate::report::html::own_page;
use crate::report::person_view::StudentView;
use std::path::Path;

/// Writes each student's files into `folder`. `may_write` fails for a file that must not be replaced.
pub fn write(
    views: impl Iterator<Item = StudentView>,
    folder: &Path,
    may_write: &dyn Fn(&Path) -> Result<()>,
) -> Result<()> {
    let mut names = FileNames::default();
    let mut faults = Vec::new();
    for view in views {
        let stem = names.claim_stem(&view.label);
        for (extension, text) in [("txt", letter(&view)), ("html", own_page(&view))] {
            let path = folder.join(format!("{stem}.{extension}"));
            let written = may_write(&path)
                .and_then(|()| WholeFile::at(&path).write(|out| out.write_all(text.as_bytes())));
            faults.extend(written.err());
        }
    }
    Error::all(faults)
}
