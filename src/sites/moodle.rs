//! Moodle's downloads: `Full Name_7_assignsubmission_file`, as a folder or before a file's name.

use super::site::{Site, SiteFile, pattern};
use crate::files::listing::Listing;
use crate::model::{Receipt, Result};
use regex_lite::Regex;
use std::sync::LazyLock;

pub const SITE: Site = Site {
    name: "moodle",
    read,
    has_own_ids: true,
    numbers_may_mislead: true,
    has_blind_marking: true,
    copies_group_work: true,
    ..Site::USUAL
};

/// Matches an entry's name. Moodle turns the underscores of an author's name into spaces, and its default
/// group has no id.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<author>.+?)_(?:(?<id>\d*)_)?assignsubmission_(?:file|onlinetext)_?(?<file>.*)$")
});

fn read(listing: &Listing) -> Result<Vec<SiteFile>> {
    let mut files = Vec::new();
    for (name, path) in listing {
        if let Some(groups) = NAME.captures(name) {
            // Older versions of Moodle need the `_` that ends their folders' names.
            let own_part = &name[..name.len() - groups["file"].len()];
            let slash = if groups["file"].is_empty() { "/" } else { "" };
            let feedback_prefix =
                own_part.replace("_assignsubmission_onlinetext", "_assignsubmission_file") + slash;
            files.push(SiteFile {
                receipt: Receipt {
                    feedback_prefix,
                    ..Receipt::default()
                },
                path: path.clone(),
                author: groups["author"].into(),
                id: groups.name("id").map_or("", |id| id.as_str()).into(),
                name: groups["file"].into(),
                ..SiteFile::default()
            });
        }
    }
    Ok(files)
}
