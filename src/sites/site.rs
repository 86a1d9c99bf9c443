//! What every course site provides.

use regex_lite::{Captures, Regex};
use std::path::PathBuf;

/// The entries of a folder, each with its name.
pub type Listing = [(String, PathBuf)];

pub struct Site {
    /// For each entry, what its name says, if it is in this site's form.
    pub parse: fn(&Listing) -> Vec<Option<SiteName>>,
}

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

impl SiteName {
    /// From the groups `author` and `id` of a pattern, and `late` and `file` if it has them.
    pub fn from_groups(groups: &Captures) -> Self {
        let id = groups["id"].to_string();
        let author = if groups["author"].is_empty() {
            &id
        } else {
            &groups["author"]
        };
        Self {
            key: id.clone(),
            author: author.into(),
            id,
            late: groups.name("late").is_some(),
            file: groups
                .name("file")
                .map_or("text.html", |file| file.as_str())
                .into(),
            is_receipt: false,
        }
    }
}

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed")
}
