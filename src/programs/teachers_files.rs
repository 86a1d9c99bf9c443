//! Finds what one of the teacher's programs takes from the folder that it lies in. That folder also
//! holds cases and other programs, so it cannot come along whole, as a student's does.

use super::reach::{CodeIndex, References};
use crate::languages::Language;
use crate::model::FileRole;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Node reads this to learn how the scripts beside it import each other.
const PACKAGE_FILE: &str = "package.json";

/// The entry, and what it needs of the files beside it. `callers` are the texts of other files that need
/// some of them too.
pub fn gather(
    entry: &str,
    beside: &BTreeMap<String, PathBuf>,
    language: &Language,
    callers: &[&[u8]],
) -> BTreeMap<String, PathBuf> {
    let index = CodeIndex::on_disk(beside, language);
    let callers: Vec<References> = callers
        .iter()
        .map(|text| References::of(text, language))
        .collect();
    let mut needed = used_from(&index, entry, &callers);
    needed.extend(
        index
            .names
            .iter()
            .filter(|name| **name == PACKAGE_FILE && language.is_header(name)),
    );
    // A class or an operator may be defined in a source of any name, which then includes its header.
    let is_needed_header = |header: &&str| language.is_header(header) && needed.contains(header);
    let mut sharers = index.names.clone();
    sharers.retain(|name| {
        index.can_be_linked(name) && used_from(&index, name, &[]).iter().any(is_needed_header)
    });
    for sharer in sharers {
        needed.extend(used_from(&index, sharer, &[]));
    }
    needed
        .into_iter()
        .map(|name| (name.to_string(), beside[name].clone()))
        .collect()
}

/// The names of those of these files that `entry` needs, with its own.
pub fn files_needed_by<'a>(
    entry: &str,
    files: &'a BTreeMap<String, Vec<u8>>,
    language: &'a Language,
) -> Vec<&'a str> {
    used_from(&CodeIndex::in_memory(files, language), entry, &[])
}

fn used_from<'a>(index: &CodeIndex<'a>, entry: &str, callers: &[References]) -> Vec<&'a str> {
    let Some(&entry) = index.names.iter().find(|name| **name == entry) else {
        return Vec::new();
    };
    let roles = index.reach(entry, callers).roles.into_iter();
    roles
        .filter(|(_, role)| FileRole::is_used(*role))
        .map(|(name, _)| name)
        .collect()
}
