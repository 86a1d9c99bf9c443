//! Moodle's downloads: `Full Name_7_assignsubmission_file`, as a folder or before a file's name.

use super::site::{Listing, Site, SiteName, pattern};
use regex_lite::Regex;
use std::sync::LazyLock;

pub const SITE: Site = Site { parse };

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<author>.+)_(?<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?<file>.*)$")
});

fn parse(listing: &Listing) -> Vec<Option<SiteName>> {
    let parse_one = |name: &str| Some(SiteName::from_groups(&NAME.captures(name)?));
    listing.iter().map(|(name, _)| parse_one(name)).collect()
}
