//! Canvas's downloads: flat files called `name_USERID_FILEID_original`.

use super::site::{Listing, Site, SiteName, pattern};
use regex_lite::Regex;
use std::path::Path;
use std::sync::LazyLock;

pub const SITE: Site = Site { parse };

static ANONYMOUS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<late>LATE_)?(?<author>anon)_(?<id>[[:alnum:]]+)_(?:\d+_(?<file>.+)|(?:text|link)\.html)$",
    )
});
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<author>.*?)(?<late>_LATE)?_(?<id>\d+)_(?:\d+_(?<file>.+)|(?:text|link)\.html)$")
});

fn parse(listing: &Listing) -> Vec<Option<SiteName>> {
    listing
        .iter()
        .map(|(name, path)| parse_one(name, path))
        .collect()
}

fn parse_one(name: &str, path: &Path) -> Option<SiteName> {
    let groups = ANONYMOUS.captures(name).or_else(|| NAMED.captures(name))?;
    path.is_file().then(|| SiteName::from_groups(&groups))
}
