//! What every course site provides.

use crate::files::listing::Listing;
use crate::model::{Receipt, Result};
use regex_lite::Regex;
use std::path::PathBuf;

pub struct Site {
    /// The site's name, as it is typed after `--layout`.
    pub name: &'static str,
    /// Picks out the entries of a folder that are in this site's form, and says whose they are.
    pub read: fn(&Listing) -> Result<Vec<SiteFile>>,
    /// Whether its file names could hardly come about in any other way, so that one of them identifies the
    /// site.
    pub is_unmistakable: bool,
    /// Whether the ids in its downloads mean nothing outside the site, unlike a student number.
    pub has_own_ids: bool,
    /// Whether the number beside a name may be something other than the roster's id, such as a group's
    /// number. The name must then agree too.
    pub numbers_may_mislead: bool,
    /// Whether a group's work carries the id of the member who handed it in.
    pub groups_carry_a_members_id: bool,
    /// Whether it can hide names, and then calls each person what their id starts with.
    pub has_blind_marking: bool,
    /// Whether it marks the work that is late, and so says that all other work is on time.
    pub marks_lateness: bool,
    /// Whether each member of a group may get a copy of its work, under the name `GROUP-NAME`.
    pub copies_group_work: bool,
}

impl Site {
    /// A site with no quirks, for the fields that a real one leaves out.
    pub const USUAL: Self = Self {
        name: "",
        read: |_| Ok(Vec::new()),
        is_unmistakable: true,
        has_own_ids: false,
        numbers_may_mislead: false,
        groups_carry_a_members_id: false,
        has_blind_marking: false,
        marks_lateness: false,
        copies_group_work: false,
    };
}

/// A file or folder of a download.
#[derive(Clone, Debug, Default)]
pub struct SiteFile {
    pub path: PathBuf,
    /// The author's name; empty for a file of the site's own that concerns nobody in particular.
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
