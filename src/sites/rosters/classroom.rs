//! GitHub Classroom's roster. Classroom imports no grades, so the upload is a plain list.

use super::plain;
use super::roster::{CellSource, RosterFormat, RosterQuirks, cells_under};
use crate::files::sheet::{Sheet, SheetRow, position};
use crate::model::Enrolled;

pub const FORMAT: RosterFormat = RosterFormat {
    site: "classroom",
    recognises,
    assignments: plain::FORMAT.assignments,
    student,
    upload_columns,
    quirks: RosterQuirks {
        names_repositories: true,
        ..RosterQuirks::NONE
    },
};

fn recognises(header: &[String]) -> bool {
    position(header, &["identifier"]).is_some() && position(header, &["github_username"]).is_some()
}

fn student(sheet: &Sheet, row: &SheetRow) -> Option<Enrolled> {
    Some(Enrolled {
        id: row.cell(sheet.column(&["identifier"])).into(),
        other_ids: cells_under(sheet, row, &["github_username"]),
        name: row.cell(sheet.column(&["name"])).into(),
        ..Enrolled::default()
    })
}

/// The upload's columns. All are plain text, as no site matches on them and Classroom's identifiers are
/// often names.
fn upload_columns(sheet: &Sheet) -> Vec<CellSource> {
    let columns = ["identifier", "github_username", "name"]
        .iter()
        .filter_map(|title| sheet.column(&[title]));
    columns
        .map(CellSource::Text)
        .chain([CellSource::Grade])
        .collect()
}
