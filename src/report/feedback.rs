//! A text file and a page for each author, which say nothing of anyone else.

use super::details::{Details, headline};
use super::grade_story;
use super::overview::score_text;
use crate::files::WholeFile;
use crate::gradebook::{self, Row};
use crate::model::text::{some_of, visible};
use crate::model::{AuthorKey, Error, Outcome, Report, Result, Verdict};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

/// File systems allow 255 bytes, and a suffix has to fit too.
const NAME_BYTES: usize = 200;
const CASE_NAMES_SHOWN: usize = 30;

pub fn write(report: &Report, folder: &Path) -> Result<()> {
    let mut letters = Letters::new(report);
    let mut faults = Vec::new();
    for row in gradebook::rows(report) {
        let stem = letters.claim_stem(row.label());
        let text = letters.text(&row);
        let written = WholeFile::at(&folder.join(format!("{stem}.txt")))
            .write(|out| out.write_all(text.as_bytes()));
        faults.extend(written.err());
        let page = super::html::own_page(&row, letters.notes_on(&row));
        let written = WholeFile::at(&folder.join(format!("{stem}.html")))
            .write(|out| out.write_all(page.as_bytes()));
        faults.extend(written.err());
    }
    Error::all(faults)
}

pub(super) struct Letters<'a> {
    report: &'a Report,
    notes: HashMap<&'a AuthorKey, Vec<&'a str>>,
    taken: HashSet<String>,
}

impl<'a> Letters<'a> {
    pub fn new(report: &'a Report) -> Self {
        let notes = super::notes::by_author(report);
        Self {
            report,
            notes,
            taken: HashSet::new(),
        }
    }

    pub fn notes_on(&self, row: &Row) -> &[&'a str] {
        self.notes
            .get(&row.results[0].author)
            .map_or(&[], Vec::as_slice)
    }

    /// The first of `author`, `author (2)` and so on that is still free as a file's name.
    pub fn claim_stem(&mut self, author: &str) -> String {
        let first = file_stem(author);
        let mut stem = first.clone();
        let mut copy = 1;
        // The folder may be copied to a system that ignores letter case and Unicode normalization.
        while !self.taken.insert(stem.to_lowercase().nfc().collect()) {
            copy += 1;
            stem = format!("{first} ({copy})");
        }
        stem
    }

    pub fn text(&self, row: &Row) -> String {
        letter(self.report, row, self.notes_on(row))
    }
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

fn letter(report: &Report, row: &Row, notes: &[&str]) -> String {
    let late = if row.is_late() { " (late)" } else { "" };
    let total = score_text(row.total().as_ref(), &row.max_total());
    let mut text = visible(format!("Feedback for {}{late}: {total}", row.label())) + "\n";
    for line in row.grade.map(grade_story::of).unwrap_or_default() {
        text += &format!("    {line}\n");
    }
    for note in notes {
        text += &format!("Note: {}\n", visible(note));
    }
    for result in &row.results {
        let score = score_text(row.score(result).as_ref(), &result.exact_max_score);
        let heading = visible(format!("== {}: {} {score}", result.problem, result.verdict));
        text += &format!("\n{heading}\n{}", of_result(result));
        if result.fails()
            && let Some(command) = repeat_command(report, result)
        {
            text += &format!("\nTo repeat this:\n    {command}\n");
        }
    }
    text
}

/// What failed, and the failure that is quickest to follow.
pub(super) fn of_result(result: &Outcome) -> String {
    let result = &*result.for_its_author();
    let mut text = String::new();
    if !result.cases.is_empty() {
        text += &format!(
            "{} of {} cases pass.\n",
            result.passed_cases(),
            result.cases.len()
        );
    }
    let mut by_verdict: BTreeMap<Verdict, Vec<&str>> = BTreeMap::new();
    for case in &result.cases {
        if case.verdict != Verdict::Ac {
            by_verdict.entry(case.verdict).or_default().push(&case.name);
        }
    }
    for (verdict, names) in by_verdict {
        text += &format!(
            "    {}: {}\n",
            verdict.meaning(),
            visible(some_of(&names, CASE_NAMES_SHOWN))
        );
    }
    if result.verdict != Verdict::Ac {
        let case = result.smallest_failure();
        let lead = if case.is_some_and(|case| case.evidence.is_some() && !case.test) {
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
    let submission = if result.several_files {
        source.rsplit_once('/').map_or(".", |(folder, _)| folder)
    } else {
        source
    };
    let mut words = vec!["judge".to_string(), "grade".to_string()];
    words.extend_from_slice(&report.arguments);
    words.extend(option_words("-p", "--problem", &result.problem));
    words.extend(option_words("-s", "--submission", submission));
    let command = shlex::try_join(words.iter().map(String::as_str)).ok()?;
    Some(visible(command))
}

/// A value that starts with a dash would be taken for a flag if it stood alone.
fn option_words(short: &str, long: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') {
        vec![format!("{long}={value}")]
    } else {
        vec![short.into(), value.into()]
    }
}
