//! The grades, as the CSV that the roster's site imports.

use super::csv::as_text;
use crate::gradebook::Upload;
use crate::sites::UploadCell;
use std::io::{self, Write};

pub fn write(upload: &Upload, site: &str, out: &mut dyn Write) -> io::Result<()> {
    // A spreadsheet needs this mark to show names right. Only these sites are known to pass over it.
    if !["blackboard", "brightspace"].contains(&site) {
        out.write_all("\u{feff}".as_bytes())?;
    }
    let quoting = if site == "blackboard" {
        csv::QuoteStyle::Always
    } else {
        csv::QuoteStyle::Necessary
    };
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(quoting)
        .from_writer(out);
    writer.write_record(&upload.form.header)?;
    for (cells, grade) in &upload.rows {
        let text = |cell: &UploadCell| match cell {
            UploadCell::Id(id) => id.clone(),
            UploadCell::Text(text) => as_text(text),
            UploadCell::Grade => grade.to_string(),
        };
        writer.write_record(cells.iter().map(text))?;
    }
    writer.flush()
}
