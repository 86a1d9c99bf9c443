//! The files that an author's programs run among, under the names that those programs use.

use super::attempt_files::AttemptFiles;
use super::off_limits::have_same_bytes;
use crate::files::copies::{first_name, version_of};
use crate::languages::Languages;
use crate::model::Tree;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Builds the tree of an attempt's files.
///
/// A site or browser renames a file that is handed in again, but the program still uses the first name. So
/// the latest copy gets that name as well, if it is free. It takes the name from an earlier version of the
/// code if the site says that it came later, or if the program `starts_in_a_copy`.
pub fn tree_of(contents: &AttemptFiles, languages: &Languages, starts_in_a_copy: bool) -> Tree {
    let mut files: BTreeMap<String, PathBuf> = contents
        .files
        .iter()
        .map(|(name, file)| (name.clone(), file.path.clone()))
        .collect();
    let mut copies: Vec<_> = contents
        .files
        .iter()
        .filter(|(name, _)| first_name(name) != **name)
        .collect();
    copies.sort_by_key(|(name, file)| (version_of(name).copy, file.sequence));
    let mut superseded = BTreeMap::new();
    for (name, file) in copies {
        let first = first_name(name);
        let takes_the_name = contents.files.get(&first).is_none_or(|earlier| {
            languages.is_code(name) && (starts_in_a_copy || file.sequence > earlier.sequence)
        });
        if takes_the_name {
            let earlier = files.insert(first.clone(), file.path.clone());
            if earlier.is_some_and(|earlier| !have_same_bytes(&earlier, &file.path)) {
                superseded.insert(first, name.clone());
            }
        }
    }
    let damage = (!contents.unreadable.is_empty()).then(|| contents.unreadable.join("; "));
    Tree {
        files,
        folders: contents.folders.clone(),
        damage,
        superseded,
        ..Tree::default()
    }
}
