//! The formats that a problem can come in. Each one loads into the same `Problem`, so nothing
//! outside this folder knows which it was.

mod format;
mod kattis;
mod luogu;
mod native;
pub mod pairing;

use format::ProblemFormat;
use std::path::Path;

/// The formats whose problems can be told by their files. The first to recognise a folder wins.
const PACKAGES: &[&ProblemFormat] = &[&kattis::FORMAT];

/// Returns the format of a problem's folder. One that is not a package is a plain folder of cases.
pub fn format_of(folder: &Path) -> &'static ProblemFormat {
    let package = PACKAGES.iter().find(|format| (format.recognises)(folder));
    package.copied().unwrap_or(&native::FORMAT)
}

pub fn is_package(folder: &Path) -> bool {
    PACKAGES.iter().any(|format| (format.recognises)(folder))
}

/// Returns the file names that mark a zip as holding a package.
pub fn marker_files() -> Vec<&'static str> {
    PACKAGES
        .iter()
        .flat_map(|format| format.marker_files)
        .copied()
        .collect()
}
