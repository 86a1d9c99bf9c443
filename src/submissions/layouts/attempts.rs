//! A folder or archive for each attempt: `ada/attempt2/`, `ada_attempt2/` or `attempt2/ada/`.

use super::plain;
use super::reading::{Asked, DownloadAuthor, Fit, Layout, Reading, Survey, is_container};
use crate::files::archive::bare_name;
use crate::files::listing::Listing;
use crate::model::Result;
use crate::submissions::attempt_files::AuthorEntry;
use regex_lite::Regex;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

pub const LAYOUT: Layout = Layout {
    name: "attempts",
    read,
};

/// The kinds of attempt marker in a name, from the most reliable to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// `attempt 2` or `try2`.
    Word,
    /// `2026-03-02`, perhaps with a time.
    Date,
    /// `20260302`, which could also be a student's id.
    Digits,
    /// `2`, `(2)`, `v2` or `submission 2`, which could also number people.
    Number,
}

struct AttemptSign {
    /// The text before the marker, which may be empty.
    author: String,
    sign: Sign,
    /// The sort key: the marker's numbers, joined by dashes, to be compared in natural order.
    order: String,
}

impl AttemptSign {
    fn put_on(&self, mut parts: Vec<AuthorEntry>) -> Vec<AuthorEntry> {
        for part in &mut parts {
            part.attempt.clone_from(&self.order);
        }
        parts
    }
}

static FORMS: LazyLock<[(Sign, Regex); 3]> = LazyLock::new(|| {
    const DATE: &str = r"(?:19|20)\d\d[-_.]?(?:0\d|1[0-2])[-_.]?(?:[0-2]\d|3[01])(?:[-_. T]\d\d(?:[-_.:]?\d\d){1,2})?";
    let form = |mark: &str| {
        Regex::new(&format!(r"(?i)^(?:(?<author>.+?)[-_. ]+)??{mark}$"))
            .expect("the patterns are fixed")
    };
    [
        (
            Sign::Word,
            form(&format!(r"(?:attempt|try)[-_. #]*(?<order>{DATE}|\d+)")),
        ),
        (Sign::Date, form(&format!("(?<order>{DATE})"))),
        (
            Sign::Number,
            form(r"(?:(?:v|version|submission|resubmission)[-_. ]*)?\(?(?<order>\d{1,2})\)?"),
        ),
    ]
});

fn mark_of(label: &str) -> Option<AttemptSign> {
    FORMS.iter().find_map(|(sign, form)| {
        let groups = form.captures(label)?;
        let numbers = groups["order"].split(|character: char| !character.is_ascii_digit());
        let numbers: Vec<&str> = numbers.collect();
        let is_one_number = *sign == Sign::Date && numbers.len() == 1;
        let order = match sign {
            Sign::Date | Sign::Digits => numbers.join("-"),
            Sign::Word | Sign::Number if numbers.len() > 1 => numbers.join("-"),
            Sign::Word | Sign::Number => numbers[0].trim_start_matches('0').into(),
        };
        Some(AttemptSign {
            author: groups
                .name("author")
                .map_or("", |author| author.as_str())
                .into(),
            sign: if is_one_number { Sign::Digits } else { *sign },
            order,
        })
    })
}

/// Returns the attempt marker of a folder or archive whose whole name is a marker, such as `attempt2`.
fn bare_mark(name: &str, path: &std::path::Path, survey: &Survey) -> Option<AttemptSign> {
    let label = if path.is_dir() { name } else { bare_name(name) };
    let could_be_one = is_container(name, path) && survey.names.named(name).is_none();
    mark_of(label).filter(|mark| could_be_one && mark.author.is_empty())
}

/// Whether the folder holds one author's attempts, with their work directly inside.
pub fn holds_one_authors_attempts(listing: &Listing, survey: &Survey) -> bool {
    let is_attempt = |(name, path): &(String, std::path::PathBuf)| {
        let is_sure = bare_mark(name, path, survey).is_some_and(|mark| mark.sign <= Sign::Date);
        is_sure
            && (path.is_file()
                || survey
                    .peek(path)
                    .iter()
                    .any(|(name, path)| survey.is_work(name, path)))
    };
    !listing.is_empty() && listing.iter().all(is_attempt)
}

fn read(listing: &Listing, survey: &Survey, asked: Asked) -> Result<Reading> {
    if let Some(reading) = authors_inside_attempts(listing, survey, asked)? {
        return Ok(reading);
    }
    let plain = plain::read(listing, survey, asked)?;
    let mut reading = Reading::default();
    reading.notes = plain.notes;
    let mut marks: HashMap<String, Vec<AttemptSign>> = HashMap::new();
    for member in plain.members {
        let inside = attempts_inside(&member, survey);
        let mut author = DownloadAuthor::new(&member.label, &member.label);
        if !inside.is_empty() {
            for (part, mark) in inside {
                author.parts.push(part);
                marks.entry(author.origin.clone()).or_default().push(mark);
            }
        } else if let Some(mark) = mark_of(&member.label).filter(|mark| !mark.author.is_empty()) {
            author = DownloadAuthor::new(&mark.author, &mark.author);
            author.parts = mark.put_on(member.parts);
            marks.entry(author.origin.clone()).or_default().push(mark);
        } else {
            // An entry with no marker is the first attempt, like `ada` beside `ada (2)`.
            author.parts = member.parts;
        }
        reading.add(author);
    }
    reading.fit = fit_of(&reading, &marks, survey);
    Ok(reading)
}

/// The attempts in an author's folder, if it holds no other work.
fn attempts_inside(member: &DownloadAuthor, survey: &Survey) -> Vec<(AuthorEntry, AttemptSign)> {
    let mut attempts = Vec::new();
    for (name, path) in survey.peek(&member.parts[0].path) {
        match bare_mark(&name, &path, survey) {
            Some(mark) => attempts.push((
                AuthorEntry {
                    path,
                    attempt: mark.order.clone(),
                    ..AuthorEntry::default()
                },
                mark,
            )),
            None if is_container(&name, &path) || survey.is_source(&name, &path) => {
                return Vec::new();
            }
            None => {}
        }
    }
    attempts
}

/// Decides how well the attempts layout fits. `marks` holds each member's markers, keyed by origin.
fn fit_of(reading: &Reading, marks: &HashMap<String, Vec<AttemptSign>>, survey: &Survey) -> Fit {
    let repeaters: Vec<&DownloadAuthor> = reading
        .members
        .iter()
        .filter(|member| member.parts.len() > 1)
        .collect();
    let marks_of =
        |member: &DownloadAuthor| marks.get(&member.origin).map_or(&[][..], Vec::as_slice);
    let weakest = repeaters
        .iter()
        .flat_map(|member| marks_of(member))
        .map(|mark| mark.sign)
        .max();
    let has_distinct_attempts = |member: &&DownloadAuthor| {
        member
            .parts
            .iter()
            .map(|part| &part.attempt)
            .collect::<BTreeSet<_>>()
            .len()
            == member.parts.len()
    };
    let counts_from_the_start = |member: &&DownloadAuthor| {
        marks_of(member)
            .iter()
            .all(|mark| mark.order.parse().unwrap_or(0) <= member.parts.len() + 1)
    };
    // If every marker follows the same name, as in `student_1` and `student_2`, the numbers identify people.
    let has_an_unmarked_attempt = repeaters
        .iter()
        .any(|member| marks_of(member).len() < member.parts.len());
    let numbers_people = marks.len() == 1 && !has_an_unmarked_attempt;
    // Folders `1` and `2` that hold different problems are parts of one attempt.
    let repeats_work = |member: &&DownloadAuthor| {
        survey.has_rivals(member.parts.iter().map(|part| part.path.as_path()))
    };
    match weakest {
        None => Fit::No,
        Some(Sign::Digits | Sign::Number) if !repeaters.iter().any(repeats_work) => Fit::No,
        Some(Sign::Digits) if numbers_people => Fit::No,
        Some(Sign::Digits) => Fit::Possible,
        // Two entries for one attempt may be two people.
        Some(Sign::Word | Sign::Date) if !repeaters.iter().all(has_distinct_attempts) => {
            Fit::Possible
        }
        Some(Sign::Word) => Fit::Clear,
        Some(Sign::Date) if reading.members.len() > 1 && !numbers_people => Fit::Clear,
        Some(Sign::Date) => Fit::Possible,
        Some(Sign::Number) if !numbers_people && repeaters.iter().all(counts_from_the_start) => {
            Fit::Possible
        }
        Some(Sign::Number) => Fit::No,
    }
}

/// Reads `attempt1/ada/` and `attempt2/ada/`, if every folder at the top is an attempt.
fn authors_inside_attempts(
    listing: &Listing,
    survey: &Survey,
    asked: Asked,
) -> Result<Option<Reading>> {
    let mut reading = Reading::default();
    let mut weakest = None;
    for (name, path) in listing {
        if !is_container(name, path) {
            reading
                .notes
                .extend(plain::read(&[(name.clone(), path.clone())], survey, asked)?.notes);
            continue;
        }
        let Some(mark) = bare_mark(name, path, survey) else {
            return Ok(None);
        };
        let inside = survey.peek(path);
        if inside.is_empty() || inside.iter().any(|(name, path)| survey.is_work(name, path)) {
            return Ok(None);
        }
        weakest = weakest.max(Some(mark.sign));
        let attempt = plain::read(&inside, survey, asked)?;
        reading.notes.extend(attempt.notes);
        for member in attempt.members {
            let mut author = DownloadAuthor::new(&member.label, &member.label);
            author.parts = mark.put_on(member.parts);
            reading.add(author);
        }
    }
    reading.fit = match weakest {
        None => return Ok(None),
        Some(Sign::Word) => Fit::Clear,
        // Folders called 1 and 2, or for a day each, could also be sections.
        Some(Sign::Date | Sign::Digits | Sign::Number) => Fit::Possible,
    };
    Ok(Some(reading))
}
