//! A Lemon contest: a folder for each author under `source/`, perhaps beside `data/`.

use super::plain;
use super::reading::{Asked, Fit, Layout, Reading, Survey};
use crate::files::listing::Listing;
use crate::model::Result;

pub const LAYOUT: Layout = Layout {
    name: "lemon",
    read,
};

fn read(listing: &Listing, survey: &Survey, asked: Asked) -> Result<Reading> {
    let folders = || listing.iter().filter(|(_, path)| path.is_dir());
    let Some((_, source)) = folders().find(|(name, _)| name == "source") else {
        return Ok(Reading::default());
    };
    let authors = survey.entries(source)?;
    let mut reading = plain::read(&authors, survey, asked)?;
    let has_only_its_folders = folders().all(|(name, _)| name == "source" || name == "data");
    reading.fit = if has_only_its_folders {
        Fit::Clear
    } else {
        Fit::No
    };
    Ok(reading)
}
