//! The course sites, and what the names in their downloads say. Nothing here opens a student's work.

mod blackboard;
mod canvas;
mod moodle;
#[cfg(test)]
mod properties;
mod site;

pub use site::SiteName;

use site::{Listing, Site};

/// Where the names of two sites fit one file, the earlier site wins.
const SITES: &[Site] = &[blackboard::SITE, moodle::SITE, canvas::SITE];

/// For each entry of a class folder, what its name says, if it is in a site's form.
pub fn parse_all(listing: &Listing) -> Vec<Option<SiteName>> {
    let mut names: Vec<Option<SiteName>> = listing.iter().map(|_| None).collect();
    for site in SITES {
        for (known, parsed) in names.iter_mut().zip((site.parse)(listing)) {
            *known = known.take().or(parsed);
        }
    }
    names
}
