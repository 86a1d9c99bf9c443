//! Reads the markers' files.

use crate::files::listing::entries;
use crate::files::sheet::{Sheet, SheetRow, position, title_key};
use crate::model::names::extension_of;
use crate::model::{Mark, Result, bail};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const COLUMNS: [&str; 10] = [
    "author", "problem", "part", "item", "points", "score", "file", "line", "comment", "work",
];
/// Column titles that are one letter away from a known column, but are not taken for typos.
const OWN_WORDS: [&str; 3] = ["time", "date", "word"];

/// Reads all marks. Each path is one marker's file, or a folder of them. A file that is named twice counts
/// once.
pub fn read_marks(paths: &[PathBuf]) -> Result<Vec<Mark>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            let is_a_sheet = |(name, _): &(String, PathBuf)| {
                extension_of(name).eq_ignore_ascii_case("csv") && !name.starts_with("~$")
            };
            files.extend(
                entries(path)?
                    .into_iter()
                    .filter(is_a_sheet)
                    .map(|(_, file)| file),
            );
        } else {
            files.push(path.clone());
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or(file.clone())));
    let mut marks = Vec::new();
    for file in files {
        marks.extend(read_sheet(&file)?);
    }
    Ok(marks)
}

fn read_sheet(path: &Path) -> Result<Vec<Mark>> {
    let is_header = |header: &[String]| {
        position(header, &["author"])
            .and(position(header, &["part"]))
            .is_some()
    };
    let sheet = Sheet::read(path, &is_header, "`author` and `part`")?;
    for (index, title) in sheet.header.iter().enumerate() {
        let key = title_key(title);
        if COLUMNS.contains(&key.as_str()) && sheet.column(&[title]) != Some(index) {
            bail!(CommandLine, "{} has the column `{title}` twice", sheet.name);
        }
        // A file may have columns of its own, but a misspelt title would give everyone full marks.
        let is_meant = |known: &&&str| {
            sheet.column(&[known]).is_none() && strsim::damerau_levenshtein(&key, known) == 1
        };
        if let Some(meant) = COLUMNS
            .iter()
            .find(is_meant)
            .filter(|_| !OWN_WORDS.contains(&key.as_str()))
        {
            bail!(
                CommandLine,
                "{} has the column `{title}`; did you mean `{meant}`? If not, give it another title",
                sheet.name
            );
        }
    }
    let has_marks = ["item", "points", "score"]
        .iter()
        .any(|title| sheet.column(&[title]).is_some());
    let is_unknown =
        |title: &&String| !title.is_empty() && !COLUMNS.contains(&title_key(title).as_str());
    if let Some(title) = sheet.header.iter().find(is_unknown).filter(|_| !has_marks) {
        bail!(
            CommandLine,
            "{} has no column `item`, `points` or `score`; if `{title}` holds the marks, give it one of these titles",
            sheet.name
        );
    }
    sheet.rows.iter().map(|row| mark_of(&sheet, row)).collect()
}

fn mark_of(sheet: &Sheet, row: &SheetRow) -> Result<Mark> {
    let cell = |title: &str| {
        Some(row.cell(sheet.column(&[title])))
            .filter(|cell| !cell.is_empty())
            .map(String::from)
    };
    let needed = |title: &str| {
        cell(title).ok_or_else(|| sheet.fault(row, format_args!("this row has no `{title}`")))
    };
    let line_number = |text: String| {
        // A spreadsheet may save 5 as 5.0.
        let number = text
            .strip_suffix(".0")
            .unwrap_or(&text)
            .parse()
            .ok()
            .filter(|&number| number > 0);
        number.ok_or_else(|| {
            sheet.fault(
                row,
                format_args!("`line` is `{text}`, but must be one line's number"),
            )
        })
    };
    let mark = Mark {
        place: sheet.place(row),
        marker: sheet.name.clone(),
        author: needed("author")?,
        problem: cell("problem"),
        part: needed("part")?,
        item: cell("item"),
        points: sheet.points(row, "points")?,
        score: sheet.points(row, "score")?,
        file: cell("file").map(|file| file.replace('\\', "/").trim_start_matches("./").into()),
        line: cell("line").map(line_number).transpose()?,
        comment: row.lines(sheet.column(&["comment"])).into(),
        work: cell("work"),
    };
    let given = [
        mark.item.is_some(),
        mark.points.is_some(),
        mark.score.is_some(),
    ];
    if given.into_iter().filter(|&is_given| is_given).count() > 1 {
        return Err(sheet.fault(
            row,
            "a row can have only one of `item`, `points` and `score`",
        ));
    }
    Ok(mark)
}
