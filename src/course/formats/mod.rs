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

/// A folder that is no package is a plain folder of cases.
pub fn format_of(folder: &Path) -> &'static ProblemFormat {
    let package = PACKAGES.iter().find(|format| (format.recognises)(folder));
    package.copied().unwrap_or(&native::FORMAT)
}

pub fn is_package(folder: &Path) -> bool {
    PACKAGES.iter().any(|format| (format.recognises)(folder))
}

/// The files by which a zip is known to hold a package.
pub fn marker_files() -> Vec<&'static str> {
    PACKAGES
        .iter()
        .flat_map(|format| format.marker_files)
        .copied()
        .collect()
}
