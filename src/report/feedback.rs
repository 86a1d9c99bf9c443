//! A text file for each author, which says nothing of anyone else.

use super::details::{Details, headline};
use super::overview::score_text;
use crate::files::WholeFile;
use crate::gradebook::{self, Row};
use crate::model::text::{some_of, visible};
use crate::model::{Outcome, Report, Result, Verdict};
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

/// File systems allow 255.
const NAME_BYTES: usize = 200;

pub fn write(report: &Report, folder: &Path) -> Result<()> {
    let mut taken = HashSet::new();
    for row in gradebook::rows(report) {
        let stem = file_stem(row.author);
        let mut names = std::iter::once(format!("{stem}.txt"))
            .chain((2..).map(|copy| format!("{stem} ({copy}).txt")));
        // The folder may be copied to a system that ignores letter case.
        let name = names
            .find(|name| taken.insert(name.to_lowercase().nfc().collect::<String>()))
            .unwrap_or_default();
        WholeFile::at(&folder.join(name))
            .write(|out| out.write_all(letter(report, &row).as_bytes()))?;
    }
    Ok(())
}

fn file_stem(author: &str) -> String {
    let stem = visible(author).replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "_");
    let stem = stem.trim_start_matches(['.', '-', '_', ' ']);
    if stem.is_empty() {
        "author".into()
    } else {
        stem[..stem.floor_char_boundary(NAME_BYTES)].into()
    }
}

fn letter(report: &Report, row: &Row) -> String {
    let late = if row.results[0].late { " (late)" } else { "" };
    let mut text = visible(format!(
        "Feedback for {}{late}: {}",
        row.author,
        score_text(row.total().as_ref(), &row.max_total())
    )) + "\n";
    for note in report
        .notes
        .iter()
        .filter(|note| note.author.as_deref() == Some(row.author))
    {
        text += &format!("Note: {}\n", visible(&note.text));
    }
    for result in &row.results {
        let score = score_text(result.exact_score.as_ref(), &result.exact_max_score);
        text += &format!(
            "\n{}\n{}",
            visible(format!("== {}: {} {score}", result.problem, result.verdict)),
            of_result(result)
        );
        if let Some(command) = repeat_command(report, result).filter(|_| result.fails()) {
            text += &format!("\nTo repeat this:\n    {command}\n");
        }
    }
    text
}

/// What failed, and the failure that is quickest to follow.
pub(super) fn of_result(result: &Outcome) -> String {
    let mut text = String::new();
    if !result.cases.is_empty() {
        text += &format!(
            "{} of {} cases pass.\n",
            result.passed_cases(),
            result.cases.len()
        );
    }
    let mut by_verdict: BTreeMap<Verdict, Vec<&str>> = BTreeMap::new();
    result
        .cases
        .iter()
        .filter(|case| case.verdict != Verdict::Ac)
        .for_each(|case| by_verdict.entry(case.verdict).or_default().push(&case.name));
    for (verdict, names) in by_verdict {
        text += &format!(
            "    {}: {}\n",
            verdict.meaning(),
            visible(some_of(&names, 30))
        );
    }
    if result.verdict != Verdict::Ac {
        let case = result.smallest_failure();
        let lead = if case.is_some_and(|case| case.evidence.is_some()) {
            "\nThe smallest failing input: "
        } else {
            ""
        };
        text += &format!(
            "{lead}{}\n{}",
            headline(result, case),
            Details::of_result(result, case).plain("    ")
        );
    }
    text
}

fn repeat_command(report: &Report, result: &Outcome) -> Option<String> {
    let source = result.source.as_deref()?;
    let folder = || source.rsplit_once('/').map_or(".", |(folder, _)| folder);
    let operand = |flag: &str, long: &str, value: &str| {
        if value.starts_with('-') {
            vec![format!("{long}={value}")]
        } else {
            vec![flag.into(), value.into()]
        }
    };
    let words = [
        report.arguments.clone(),
        operand("-p", "--problem", &result.problem),
        operand(
            "-s",
            "--submission",
            if result.several_files {
                folder()
            } else {
                source
            },
        ),
    ]
    .concat();
    shlex::try_join(
        ["judge", "grade"]
            .into_iter()
            .chain(words.iter().map(String::as_str)),
    )
    .ok()
    .map(visible)
}
