//! The text of a program's own files, whatever their languages, for checks that only read it.

use super::token_rules::CodeFile;
use crate::files::copies::{first_name, is_old_version, version_of};
use crate::files::{MAX_CODE_BYTES, first_bytes, unterminated};
use crate::languages::Languages;
use crate::model::names::is_notebook;
use crate::model::{Blame, MIB, OrBlame, Result, Source, bail};
use crate::source::{Cells, notebook_program};
use std::collections::HashMap;
use std::fs::File;

/// The program's own code files, the entry first. Each comes with its cells, which are empty unless it is a
/// notebook.
pub fn own_code(source: &Source, languages: &Languages) -> Result<Vec<(CodeFile, Cells)>> {
    let mut files = Vec::new();
    let mut oldest_first: Vec<&String> = source.files.keys().collect();
    oldest_first.sort_by_cached_key(|name| version_of(name).copy);
    let latest_copy: HashMap<String, &String> = oldest_first
        .into_iter()
        .map(|name| (first_name(name), name))
        .collect();
    let mut room = MAX_CODE_BYTES;
    for (name, role, path) in source.listed_files() {
        // Among all of an author's files there may be copies and old versions, which no list has sorted out.
        let is_surplus = source.entry.is_none()
            && (is_old_version(name) || latest_copy[&first_name(name)] != name);
        if !languages.is_code(name) || role.reason_to_leave_out().is_some() || is_surplus {
            continue;
        }
        let most = if is_notebook(name) {
            u64::MAX
        } else {
            room + 1
        };
        let saved = File::open(path)
            .and_then(|file| first_bytes(unterminated(file), most))
            .reading(Blame::Submission, path)?;
        let (code, cells) = match is_notebook(name).then(|| notebook_program(name, &saved)) {
            Some(Ok(program)) => program,
            Some(Err(rejection)) => bail!(Submission, "{}", rejection.message),
            None => (saved, Cells::default()),
        };
        let Some(left) = room.checked_sub(code.len() as u64) else {
            bail!(
                Submission,
                "the code is larger than the limit of {} MiB",
                MAX_CODE_BYTES / MIB
            );
        };
        room = left;
        files.push((
            CodeFile {
                name: name.clone(),
                role,
                text: String::from_utf8_lossy(&code).into(),
            },
            cells,
        ));
    }
    Ok(files)
}
