//! A file name for each student, which is safe and theirs alone.

use crate::model::text::visible;
use std::collections::HashSet;
use unicode_normalization::UnicodeNormalization;

/// The longest stem of a file's name. File systems allow 255 bytes, and a suffix has to fit too.
const NAME_BYTES: usize = 200;

#[derive(Default)]
pub struct FileNames {
    taken: HashSet<String>,
}

impl FileNames {
    /// The first of `author`, `author (2)` and so on that is still free as a file's name.
    pub fn claim_stem(&mut self, author: &str) -> String {
        let first = file_stem(author);
        let mut stem = first.clone();
        let mut copy = 1;
        // The folder may be copied to a system that ignores letter case and Unicode normalization.
        while !self.taken.insert(stem.to_lowercase().nfc().collect()) {
            copy += 1;
            stem = format!("{first} ({copy})");
        }
        stem
    }
}

fn file_stem(author: &str) -> String {
    let stem = visible(author).replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "_");
    let stem = stem.trim_start_matches(['.', '-', '_', ' ']);
    if stem.is_empty() {
        "author".into()
    } else {
        stem[..stem.floor_char_boundary(NAME_BYTES)].into()
    }
}
