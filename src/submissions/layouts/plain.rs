//! A folder or an archive for each author.

use super::reading::{Asked, Fit, Layout, Reading, Survey};
use crate::files::listing::Listing;
use crate::model::Result;

pub const LAYOUT: Layout = Layout {
    name: "plain",
    read,
};

pub fn read(listing: &Listing, survey: &Survey, _asked: Asked) -> Result<Reading> {
    let mut reading = Reading::default();
    reading.fit = Fit::Possible;
    for (name, path) in listing {
        match survey.member(name, path, survey.lone_files()) {
            Ok(member) => reading.add(member),
            Err(note) => reading.notes.push(note),
        }
    }
    Ok(reading)
}
