//! Brightspace's downloads: `1001-900 - Full Name - Sep 24, 2024 926 PM`, as a folder or before a
//! file's name, once for each attempt.

use super::site::{Site, SiteFile, pattern};
use crate::files::listing::Listing;
use crate::model::{Moment, Receipt, Result};
use regex_lite::Regex;
use std::sync::LazyLock;

pub const SITE: Site = Site {
    name: "brightspace",
    read,
    numbers_may_mislead: true,
    ..Site::USUAL
};

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?<id>\d+)-\d+ ?- (?<author>.+?) ?- (?<time>(?<date>[^-]+) (?<year>\d{4}),? ",
        r"(?<hour>\d\d?)[_:.]?(?<minute>\d\d)(?:[ \x{202f}]?(?<half>[AaPp])\.?[Mm]\.?)?)(?: ?- (?<file>.+))?$",
    ))
});

fn read(listing: &Listing) -> Result<Vec<SiteFile>> {
    let mut files = Vec::new();
    for (name, path) in listing {
        let Some(groups) = NAME.captures(name) else {
            continue;
        };
        // Some sites put a student number beside the name.
        let words = groups["author"]
            .split(" - ")
            .filter(|part| !part.chars().all(|digit| digit.is_ascii_digit()));
        let author =
            Some(words.collect::<Vec<_>>().join(" - ")).filter(|author| !author.is_empty());
        let mut file = SiteFile {
            path: path.clone(),
            author: author.unwrap_or(groups["id"].into()),
            id: groups["id"].into(),
            name: groups.name("file").map_or("", |file| file.as_str()).into(),
            ..SiteFile::default()
        };
        let own_part = &name[..name.len() - file.name.len()];
        let is_a_number = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
        file.receipt = Receipt {
            due: None,
            time: sortable_time(&groups).and_then(|time| Moment::parse(&time).ok()),
            feedback_prefix: format!("{own_part}{}", if file.name.is_empty() { "/" } else { "" }),
            student_number: groups["author"]
                .split(" - ")
                .find(is_a_number)
                .map(Into::into),
        };
        match sortable_time(&groups) {
            Some(time) => file.attempt = time,
            // With no order to go by, the attempts stand side by side, and a person must choose.
            None => file.name = format!("{}/{}", &groups["time"], file.name),
        }
        files.push(file);
    }
    if !files.is_empty() {
        let index = listing.iter().filter(|(name, _)| name == "index.html");
        files.extend(index.map(|(_, path)| SiteFile {
            path: path.clone(),
            is_receipt: true,
            ..SiteFile::default()
        }));
    }
    Ok(files)
}

/// The attempt's time, in a form that sorts as text; `None` if the month is not in English.
fn sortable_time(groups: &regex_lite::Captures) -> Option<String> {
    let date = groups["date"].to_lowercase();
    let month = 1 + MONTHS.iter().position(|month| date.contains(month))?;
    let day: u32 = date
        .trim_matches(|character: char| !character.is_ascii_digit())
        .parse()
        .ok()?;
    let hour: u32 = groups["hour"].parse().ok()?;
    let hour = match groups.name("half").map(|half| half.as_str()) {
        Some("P" | "p") => hour % 12 + 12,
        Some(_) => hour % 12,
        None => hour,
    };
    Some(format!(
        "{}-{month:02}-{day:02} {hour:02}:{}",
        &groups["year"], &groups["minute"]
    ))
}
