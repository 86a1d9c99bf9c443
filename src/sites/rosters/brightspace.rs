//! Brightspace's grades export. Each id starts with `#`, and each row ends in one.

use super::roster::{
    CellSource, GradeColumn, RosterFormat, RosterQuirks, among_columns, cells_under,
};
use crate::files::sheet::{Sheet, SheetRow, number, position};
use crate::model::Enrolled;
use crate::sites::site::pattern;

pub const FORMAT: RosterFormat = RosterFormat {
    site: "brightspace",
    recognises,
    assignments,
    student,
    upload_columns,
    quirks: RosterQuirks {
        takes_byte_order_mark: false,
        ..RosterQuirks::NONE
    },
};

const IDS: [&str; 2] = ["OrgDefinedId", "Username"];
const END_OF_LINE: &str = "End-of-Line Indicator";

fn recognises(header: &[String]) -> bool {
    position(header, &IDS).is_some() && position(header, &[END_OF_LINE]).is_some()
}

fn assignments(sheet: &Sheet) -> Vec<GradeColumn> {
    let titled =
        pattern(r"(?s)^(?<title>.*) Points Grade(?: *<.*?MaxPoints:(?<points>[\d.,]+).*>)?$");
    let assignment = |column: usize, header: &str| {
        let parts = titled.captures(header)?;
        let points = parts
            .name("points")
            .and_then(|points| number(points.as_str()));
        let obstacle = points
            .is_none()
            .then(|| "its title gives no MaxPoints".into());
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
    let marked = cells_under(sheet, row, &IDS);
    let mut ids = marked
        .iter()
        .map(|id| id.trim_start_matches('#').to_string())
        .filter(|id| !id.is_empty());
    Some(Enrolled {
        id: ids.next().unwrap_or_default(),
        other_ids: ids.chain(cells_under(sheet, row, &["Email"])).collect(),
        name: cells_under(sheet, row, &["First Name", "Last Name"]).join(" "),
        ..Enrolled::default()
    })
}

fn upload_columns(sheet: &Sheet) -> Vec<CellSource> {
    let ids = IDS
        .iter()
        .filter_map(|title| sheet.column(&[title]))
        .map(CellSource::Id);
    ids.chain([CellSource::Grade])
        .chain(sheet.column(&[END_OF_LINE]).map(CellSource::Id))
        .collect()
}
