//! The file names in downloads from Canvas, Moodle and Blackboard.

use crate::files::read_settings;
use crate::load::file_names::ATTEMPT_PREFIX;
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

#[derive(Default)]
pub struct SiteName {
    /// The same for all the files of one author, and of no other.
    pub key: String,
    pub author: String,
    pub id: String,
    pub late: bool,
    /// The name that the author gave it; empty for a folder.
    pub file: String,
    /// Written by the site, not by the author.
    pub is_receipt: bool,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed")
}

static MOODLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<author>.+)_(?<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?<file>.*)$"));
static BLACKBOARD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<key>.+?)_attempt_(?<time>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$"));
static CANVAS_ANONYMOUS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<late>LATE_)?(?<author>anon)_(?<id>[[:alnum:]]+)_(?:\d+_(?<file>.+)|(?:text|link)\.html)$")
});
static CANVAS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?<author>.*?)(?<late>_LATE)?_(?<id>\d+)_(?:\d+_(?<file>.+)|(?:text|link)\.html)$"));
static RECEIPT_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^Name:\s*(.+) \(([^()]+)\)\s*$"));

/// For each entry of a class folder, what its name says, if it is in a site's form.
pub fn parse_all(listing: &[(String, PathBuf)]) -> Vec<Option<SiteName>> {
    let people = blackboard_people(listing);
    let parse = |(name, path): &(String, PathBuf)| {
        if let Some(parts) = BLACKBOARD.captures(name) {
            let (author, id) = people[&parts["key"]].clone();
            let file =
                format!("{ATTEMPT_PREFIX}{}/{}", &parts["time"], parts.name("file").map_or("", |file| file.as_str()));
            return Some(SiteName {
                key: parts["key"].into(),
                author,
                id,
                late: false,
                file,
                is_receipt: parts.name("file").is_none(),
            });
        }
        let canvas = || {
            [&CANVAS_ANONYMOUS, &CANVAS].iter().find_map(|pattern| pattern.captures(name)).filter(|_| path.is_file())
        };
        let parts = MOODLE.captures(name).or_else(canvas)?;
        let id = parts["id"].to_string();
        Some(SiteName {
            key: id.clone(),
            author: if parts["author"].is_empty() { id.clone() } else { parts["author"].into() },
            id,
            late: parts.name("late").is_some(),
            file: parts.name("file").map_or("text.html", |file| file.as_str()).into(),
            is_receipt: false,
        })
    };
    listing.iter().map(parse).collect()
}

/// The name and username behind each `<assignment>_<username>`. Both parts may hold underscores, so
/// the receipt decides; failing that, the assignment is what all the names share.
fn blackboard_people(listing: &[(String, PathBuf)]) -> BTreeMap<String, (String, String)> {
    let mut receipts: BTreeMap<String, Option<(String, String)>> = BTreeMap::new();
    for (parts, path) in listing.iter().filter_map(|(name, path)| Some((BLACKBOARD.captures(name)?, path))) {
        let person = receipts.entry(parts["key"].into()).or_default();
        if parts.name("file").is_none() {
            let text = read_settings(path).unwrap_or_default();
            *person =
                RECEIPT_NAME.captures(&text).map(|found| (found[1].trim().into(), found[2].into())).or(person.take());
        }
    }
    let first = receipts.keys().next().cloned().unwrap_or_default();
    let shared = first
        .match_indices('_')
        .map(|(index, _)| &first[..=index])
        .rfind(|prefix| receipts.keys().all(|key| key.starts_with(prefix)))
        .map_or(0, str::len);
    receipts
        .into_iter()
        .map(|(key, person)| (key.clone(), person.unwrap_or((key[shared..].into(), key[shared..].into()))))
        .collect()
}
