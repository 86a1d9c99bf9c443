//! The roster.csv of Classroom 50. It imports no grades, so the upload is a plain list.

use super::plain;
use super::roster::{CellSource, RosterFormat, RosterQuirks, cells_under};
use crate::files::sheet::{Sheet, SheetRow, position};
use crate::model::Enrolled;

pub const FORMAT: RosterFormat = RosterFormat {
    site: "classroom50",
    recognises,
    assignments: plain::FORMAT.assignments,
    student,
    upload_columns,
    quirks: RosterQuirks {
        names_repositories: true,
        has_any_ids: true,
        ..RosterQuirks::NONE
    },
};

const NAMES: [&str; 2] = ["first_name", "last_name"];
const STAFF_ROLES: [&str; 3] = ["teacher", "hta", "ta"];

/// Whether this is a Classroom 50 header. `github_id` is not required, as a roster typed by hand has none.
fn recognises(header: &[String]) -> bool {
    let has = |title: &&str| position(header, &[title]).is_some();
    let starts_with_the_login = position(header, &["username"]) == Some(0);
    starts_with_the_login && NAMES.iter().chain(&["email", "section"]).all(has)
}

fn student(sheet: &Sheet, row: &SheetRow) -> Option<Enrolled> {
    // Someone who has been invited by email has no username yet.
    let ids = cells_under(sheet, row, &["username", "email"]);
    let role = row.cell(sheet.column(&["role"]));
    Some(Enrolled {
        id: ids.first().cloned().unwrap_or_default(),
        other_ids: ids,
        name: cells_under(sheet, row, &NAMES).join(" "),
        exemption: STAFF_ROLES.contains(&role).then(|| "staff".into()),
        ..Enrolled::default()
    })
}

fn upload_columns(sheet: &Sheet) -> Vec<CellSource> {
    let login = sheet.column(&["username"]).map(CellSource::Id);
    let names = NAMES.iter().filter_map(|title| sheet.column(&[title]));
    login
        .into_iter()
        .chain(names.map(CellSource::Text))
        .chain([CellSource::Grade])
        .collect()
}
