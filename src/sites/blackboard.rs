//! Blackboard's downloads: flat files called `Assignment_username_attempt_TIME_original`, and a
//! receipt for each attempt.

use super::site::{Site, SiteFile, pattern};
use crate::files::listing::Listing;
use crate::files::read_settings;
use crate::model::{Moment, Receipt, Result};
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

pub const SITE: Site = Site {
    name: "blackboard",
    read,
    ..Site::USUAL
};

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<key>.+?)_attempt_(?<time>\d{4}(?:-\d\d){5})(?:_(?<file>.+)|\.txt)$")
});
static RECEIPT_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^Name:\s*(.+) \(([^()]+)\)\s*$"));

#[derive(Clone)]
struct Account {
    name: String,
    username: String,
}

fn read(listing: &Listing) -> Result<Vec<SiteFile>> {
    let people = people(listing);
    let mut files = Vec::new();
    for (name, path) in listing {
        let Some(groups) = NAME.captures(name) else {
            continue;
        };
        let person = people[&groups["key"]].clone();
        let file = groups.name("file").map(|file| file.as_str());
        files.push(SiteFile {
            path: path.clone(),
            author: person.name,
            id: person.username,
            name: file.unwrap_or_default().into(),
            attempt: groups["time"].into(),
            is_receipt: file.is_none(),
            receipt: Receipt {
                due: None,
                time: Moment::parse(&groups["time"]).ok(),
                feedback_prefix: format!("{}_attempt_{}_", &groups["key"], &groups["time"]),
                student_number: None,
            },
            ..SiteFile::default()
        });
    }
    Ok(files)
}

/// The person behind each `Assignment_username`. Both parts may hold underscores, so the receipt
/// decides. Without one, the assignment is taken to be the start that all the names share.
fn people(listing: &Listing) -> BTreeMap<String, Account> {
    let mut receipts: BTreeMap<String, Option<Account>> = BTreeMap::new();
    for (name, path) in listing {
        let Some(groups) = NAME.captures(name) else {
            continue;
        };
        let person = receipts.entry(groups["key"].into()).or_default();
        if groups.name("file").is_none() {
            *person = read_receipt(path).or(person.take());
        }
    }
    let assignment_length = shared_start(&receipts.keys().collect::<Vec<_>>());
    let mut people = BTreeMap::new();
    for (key, from_receipt) in receipts {
        let username = key[assignment_length..].to_string();
        people.insert(
            key,
            from_receipt.unwrap_or(Account {
                name: username.clone(),
                username,
            }),
        );
    }
    people
}

fn read_receipt(path: &Path) -> Option<Account> {
    let text = read_settings(path).ok()?;
    let found = RECEIPT_NAME.captures(&text)?;
    Some(Account {
        name: found[1].trim().into(),
        username: found[2].into(),
    })
}

/// The length of the longest start, up to an underscore, that all the keys have.
fn shared_start(keys: &[&String]) -> usize {
    let Some(first) = keys.first() else { return 0 };
    let mut starts = first.match_indices('_').map(|(index, _)| &first[..=index]);
    starts
        .rfind(|start| keys.iter().all(|key| key.starts_with(start)))
        .map_or(0, str::len)
}
