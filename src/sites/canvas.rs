//! Canvas's downloads: flat files called `name_USERID_FILEID_original`.

use super::site::{Site, SiteFile, pattern};
use crate::files::listing::Listing;
use crate::model::{Receipt, Result};
use regex_lite::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

pub const SITE: Site = Site {
    name: "canvas",
    read,
    is_unmistakable: false,
    has_own_ids: true,
    groups_carry_a_members_id: true,
    marks_lateness: true,
    ..Site::USUAL
};

/// The file's id and name, or else the name of a text or link entry.
const ENDING: &str = r"(?:(?<file_id>\d+)_(?<file>.+)|(?:text|link)\.html)$";

static ANONYMOUS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?<late>LATE_)?(?<author>anon)_(?<id>[[:alnum:]]+)_{ENDING}"
    ))
});
static QUIZ: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?<author>\D*(?:\d+[^\d_]\D*)*?)(?<id>\d+)_question_\d+_{ENDING}"
    ))
});
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?<author>.*?)(?<late>_LATE|_late)?_(?<id>\d+)_{ENDING}"
    ))
});
/// Matches a file whose author's name itself ends in a number, as the group `red_1` does.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?<author>.*?_\d+)(?<late>_LATE|_late)?_(?<id>\d+)_{ENDING}"
    ))
});
/// Matches a date beside a name, as in `ada_2026_10_05.zip`, which would otherwise pass for the two ids.
static DATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:(?:\D*_)?20\d\d_[01]?\d_[0-3]?\d|\D*_[0-3]?\d_[0-3]?\d_(?:20)?\d\d)[._ T-]")
});

fn read(listing: &Listing) -> Result<Vec<SiteFile>> {
    let mut files = Vec::new();
    let mut doubtful = Vec::new();
    let is_dated = |(name, _): &&(String, _)| DATED.is_match(name);
    // A real download may have the odd name that looks like a date, but not most of them.
    let are_dates = 2 * listing.iter().filter(is_dated).count()
        > listing
            .iter()
            .filter(|(name, _)| NAMED.is_match(name))
            .count();
    for entry @ (name, path) in listing.iter().filter(|(_, path)| path.is_file()) {
        if are_dates && is_dated(&entry) {
            continue;
        }
        let reading = |form: &Regex| {
            Some(SiteFile {
                path: path.clone(),
                ..parse(form, name)?
            })
        };
        if let Some(file) = reading(&ANONYMOUS).or_else(|| reading(&QUIZ)) {
            files.push(file);
        } else if let Some(file) = reading(&NAMED) {
            let extends_the_name =
                |numbered: &SiteFile| numbered.author == format!("{}_{}", file.author, file.id);
            match reading(&NUMBERED).filter(extends_the_name) {
                Some(numbered) => doubtful.push((file, numbered)),
                None => files.push(file),
            }
        }
    }
    let known: HashSet<(String, String)> = files.iter().map(person).collect();
    let id_lengths: HashSet<usize> = files.iter().map(|file| file.id.len()).collect();
    for (plain, numbered) in doubtful {
        let is_numbered = match (
            known.contains(&person(&plain)),
            known.contains(&person(&numbered)),
        ) {
            (true, _) => false,
            (_, true) => true,
            _ => is_part_of_the_name(&plain.id, &numbered, &id_lengths),
        };
        files.push(if is_numbered { numbered } else { plain });
    }
    Ok(files)
}

fn person(file: &SiteFile) -> (String, String) {
    (file.author.clone(), file.id.clone())
}

/// Whether the first of three numbers in a row ends the author's name; otherwise the last starts the file's.
/// The ids in one download are about equally long, and a group's number is shorter than an id.
fn is_part_of_the_name(
    first: &str,
    numbered: &SiteFile,
    known_id_lengths: &HashSet<usize>,
) -> bool {
    let is_text_entry = numbered.sequence == 0;
    let could_be_file_id =
        is_text_entry || numbered.sequence.to_string().len() + 1 >= numbered.id.len();
    first.len() <= 3
        && first.len() < numbered.id.len()
        && could_be_file_id
        && !known_id_lengths.contains(&first.len())
}

fn parse(form: &Regex, name: &str) -> Option<SiteFile> {
    let groups = form.captures(name)?;
    let part = |group: &str| groups.name(group).map(|found| found.as_str());
    let author = part("author")
        .filter(|author| !author.is_empty())
        .unwrap_or(&groups["id"]);
    // The upload takes the first two pieces that are all digits for the ids.
    let pieces = author
        .split('_')
        .filter(|piece| !piece.bytes().all(|byte| byte.is_ascii_digit()));
    let lead = Some(pieces.collect::<Vec<_>>().join("_"))
        .filter(|lead| !lead.is_empty())
        .unwrap_or("student".into());
    let feedback_prefix =
        part("file_id").map(|file_id| format!("{lead}_{}_{file_id}_", &groups["id"]));
    Some(SiteFile {
        receipt: Receipt {
            feedback_prefix: feedback_prefix.unwrap_or_default(),
            ..Receipt::default()
        },
        author: author.into(),
        id: groups["id"].into(),
        late: part("late").is_some(),
        name: part("file").unwrap_or("text.html").into(),
        sequence: part("file_id")
            .and_then(|digits| digits.parse().ok())
            .unwrap_or(0),
        ..SiteFile::default()
    })
}
