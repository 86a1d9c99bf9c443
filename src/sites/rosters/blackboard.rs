//! Blackboard's Grade Center download. Its import goes by `Username` and by the id in a column's title.

use super::roster::{
    CellSource, GradeColumn, RosterFormat, RosterQuirks, among_columns, cells_under,
};
use crate::files::sheet::{Sheet, SheetRow, number, position};
use crate::model::Enrolled;
use crate::sites::site::pattern;

pub const FORMAT: RosterFormat = RosterFormat {
    site: "blackboard",
    recognises,
    assignments,
    student,
    upload_columns,
    quirks: RosterQuirks {
        takes_byte_order_mark: false,
        quotes_every_cell: true,
        ..RosterQuirks::NONE
    },
};

fn recognises(header: &[String]) -> bool {
    position(header, &["Username"]).is_some()
        && header.iter().any(|title| title.contains("[Total Pts:"))
}

fn assignments(sheet: &Sheet) -> Vec<GradeColumn> {
    let titled = pattern(
        r"(?s)^(?<title>.*?) *\[Total Pts: (?<computed>up to )?(?<points>[\d.,]+) ?(?<shown_as>[^\]]*)\] *\|\d+$",
    );
    let assignment = |column: usize, header: &str| {
        let parts = titled
            .captures(header)
            .filter(|parts| parts.name("computed").is_none())?;
        let points = number(&parts["points"]);
        let takes_points = points.is_some() && ["Score", ""].contains(&&parts["shown_as"]);
        let obstacle = (!takes_points).then(|| {
            format!(
                "it is shown as {}; set its primary display to Score",
                &parts["shown_as"]
            )
        });
        Some(GradeColumn {
            column: Some(column),
            title: parts["title"].into(),
            points,
            obstacle,
            is_nameless: false,
        })
    };
    among_columns(sheet, assignment)
}

fn student(sheet: &Sheet, row: &SheetRow) -> Option<Enrolled> {
    let id = row.cell(sheet.column(&["Username"]));
    Some(Enrolled {
        id: id.into(),
        other_ids: cells_under(sheet, row, &["Student ID"]),
        name: cells_under(sheet, row, &["First Name", "Last Name"]).join(" "),
        exemption: id
            .ends_with("_previewuser")
            .then(|| "the preview user".into()),
        ..Enrolled::default()
    })
}

fn upload_columns(sheet: &Sheet) -> Vec<CellSource> {
    let names = ["Last Name", "First Name"]
        .iter()
        .filter_map(|title| sheet.column(&[title]));
    let id = sheet.column(&["Username"]).map(CellSource::Id);
    names
        .map(CellSource::Text)
        .chain(id)
        .chain([CellSource::Grade])
        .collect()
}
