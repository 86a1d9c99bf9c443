//! A teacher's own list, with an id and a name for each student.

use super::roster::{CellSource, GradeColumn, RosterFormat, RosterQuirks, cells_under};
use crate::files::sheet::{Sheet, SheetRow, position};
use crate::model::Enrolled;

pub const FORMAT: RosterFormat = RosterFormat {
    site: "plain",
    recognises,
    assignments,
    student,
    upload_columns,
    quirks: RosterQuirks {
        has_any_ids: true,
        ..RosterQuirks::NONE
    },
};

const IDS: [&str; 7] = [
    "id",
    "student id",
    "sid",
    "student number",
    "username",
    "login",
    "email",
];
const NAMES: [&str; 4] = ["name", "full name", "student name", "student"];
const NAME_PARTS: [&str; 2] = ["first name", "last name"];

fn recognises(header: &[String]) -> bool {
    position(header, &IDS).is_some()
        && position(header, &NAMES)
            .or(position(header, &NAME_PARTS))
            .is_some()
}

fn assignments(_: &Sheet) -> Vec<GradeColumn> {
    vec![GradeColumn {
        title: "grade".into(),
        is_nameless: true,
        ..GradeColumn::default()
    }]
}

fn student(sheet: &Sheet, row: &SheetRow) -> Option<Enrolled> {
    let whole_name = cells_under(sheet, row, &NAMES).into_iter().next();
    Some(Enrolled {
        id: row.cell(sheet.column(&IDS)).into(),
        other_ids: cells_under(sheet, row, &IDS),
        name: whole_name.unwrap_or_else(|| cells_under(sheet, row, &NAME_PARTS).join(" ")),
        ..Enrolled::default()
    })
}

fn upload_columns(sheet: &Sheet) -> Vec<CellSource> {
    let names = NAMES
        .iter()
        .chain(&NAME_PARTS)
        .filter_map(|title| sheet.column(&[title]));
    let id = sheet.column(&IDS).map(CellSource::Id);
    id.into_iter()
        .chain(names.map(CellSource::Text))
        .chain([CellSource::Grade])
        .collect()
}
