//! What every course site provides.

use crate::files::listing::Listing;
use crate::model::{Receipt, Result};
use regex_lite::Regex;
use std::path::PathBuf;

pub struct Site {
    /// As it is typed after `--layout`.
    pub name: &'static str,
    /// Picks out the entries of a folder that are in this site's form, and says whose they are.
    pub read: fn(&Listing) -> Result<Vec<SiteFile>>,
    /// Whether its names could hardly come about in any other way, so that one of them is proof.
    pub is_unmistakable: bool,
}

/// A file or folder of a download.
#[derive(Clone, Debug, Default)]
pub struct SiteFile {
    pub path: PathBuf,
    /// Empty for a file of the site's own that concerns nobody in particular.
    pub author: String,
    pub id: String,
    pub late: bool,
    /// The name that the author gave it; empty for a folder that holds their files.
    pub name: String,
    /// The time of the attempt, written so that a later one sorts later; empty if there is only one.
    pub attempt: String,
    /// Within an attempt, a file that was handed in later has a greater number.
    pub sequence: u64,
    /// Written by the site, not by the author.
    pub is_receipt: bool,
    pub receipt: Receipt,
}

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed")
}
