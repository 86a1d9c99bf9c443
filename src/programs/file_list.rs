//! Decides the list of a student's program's files, and what must be said of it.

use super::reach::{CodeIndex, References};
use crate::files::copies::{first_name, is_old_version, is_test};
use crate::files::{first_bytes, unterminated};
use crate::languages::Languages;
use crate::model::names::{
    file_name_of, folder_of, folders_down_to, is_notebook, path_from, shared_folders,
};
use crate::model::{FileRole, Note, Problem, ProgramFile, Tree};
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

pub struct FileList {
    /// The files, those that most surely belong to the program first, and of equals the nearest to the
    /// entry.
    pub files: Vec<ProgramFile>,
    /// Notes on the files that were chosen or replaced.
    pub notes: Vec<Note>,
}

/// Lists the files of the program that starts in `entry`. `index` is the index of `tree`, and `own_folder`
/// holds nothing but this program.
pub fn list_files<'a>(
    index: &CodeIndex<'a>,
    tree: &'a Tree,
    entry: &'a str,
    own_folder: Option<&str>,
    problem: &Problem,
    languages: &Languages,
) -> FileList {
    let language = index.language;
    let tests = problem
        .rules
        .tests
        .iter()
        .flat_map(|suite| suite.files.values());
    let callers: Vec<References> = tests.map(|text| References::of(text, language)).collect();
    let reach = index.reach(entry, &callers);
    let mut notes = Vec::new();
    for (chosen, twin) in &reach.twins {
        let text =
            format!("{chosen} and {twin} define the same things, and {chosen} is tried first");
        notes.push(Note::to_act_on(
            text,
            "if the other was meant, remove this one and grade again",
        ));
    }
    let mut roles = reach.roles;
    for &name in &index.names {
        let is_in_own_folder = own_folder.is_some_and(|folder| name.starts_with(folder));
        let could_matter = if is_in_own_folder {
            languages.is_code(name)
        } else {
            index.is_code(name)
        };
        if could_matter && !roles.contains_key(name) {
            roles.extend(
                role_of_unused(index, name, entry, is_in_own_folder).map(|role| (name, role)),
            );
        }
    }
    for (name, later_copy) in &tree.superseded {
        if name != entry
            && roles
                .get(name.as_str())
                .is_some_and(|role| *role <= FileRole::Mentioned)
        {
            let text = format!("{later_copy} is used in place of the earlier {name}");
            notes.push(Note::to_act_on(
                text,
                "if the earlier one was meant, remove the other and grade again",
            ));
        }
    }
    notes.extend(mark_replaced(&mut roles, index, tree, entry, problem));
    let mut files: Vec<ProgramFile> = roles
        .into_iter()
        .map(|(name, role)| ProgramFile {
            name: name.into(),
            role,
        })
        .collect();
    files.sort_by_key(|file| {
        (
            file.role,
            Reverse(shared_folders(&file.name, entry)),
            file_name_of(&file.name).len(),
        )
    });
    let notes = notes
        .into_iter()
        .map(|note| note.on(&problem.name))
        .collect();
    FileList { files, notes }
}

/// The role of a code file that nothing refers to; `None` if it is another program, or another version.
fn role_of_unused<'a>(
    index: &CodeIndex<'a>,
    name: &'a str,
    entry: &str,
    is_in_own_folder: bool,
) -> Option<FileRole> {
    let path = path_from(entry, name);
    if is_old_version(path) {
        return Some(FileRole::Old);
    }
    if is_test(path) {
        return Some(FileRole::Test);
    }
    let role = match is_in_own_folder {
        true if !is_notebook(name) && !index.is_a_copy(name) => FileRole::Beside,
        false if index.can_be_linked(name) => FileRole::Spare,
        _ => return None,
    };
    (first_name(name) != first_name(entry)).then_some(role)
}

/// Marks the author's files whose places the course's own take. Returns a note for each one that the
/// program refers to, and that differs from the course's.
fn mark_replaced<'a>(
    roles: &mut BTreeMap<&'a str, FileRole>,
    index: &CodeIndex<'a>,
    tree: &'a Tree,
    entry: &'a str,
    problem: &Problem,
) -> Vec<Note> {
    let rules = &problem.rules;
    let of_tests = rules.tests.iter().flat_map(|suite| &suite.files);
    // A test file with the tested file's name is a starter copy that only lends its doctests, so it replaces
    // nothing.
    let of_tests = of_tests.filter(|(name, _)| {
        rules
            .tests
            .as_ref()
            .is_some_and(|suite| **name != suite.subject)
    });
    let included = index
        .language
        .included(rules)
        .into_iter()
        .flat_map(|code| &code.files);
    let mut notes = Vec::new();
    let without_tests = LazyCell::new(|| index.reach(entry, &[]).roles);
    for (courses_name, text) in of_tests.chain(included).chain(&rules.files) {
        let folders: Vec<&str> = if rules.files.contains_key(courses_name) {
            folders_down_to(entry).collect()
        } else {
            vec![folder_of(entry)]
        };
        for folder in folders {
            let found = tree.files.get_key_value(&format!("{folder}{courses_name}"));
            let Some((name, path)) = found.filter(|(name, _)| *name != entry) else {
                continue;
            };
            roles.insert(name, FileRole::Replaced);
            let role = (*without_tests).get(name.as_str()).copied();
            if role.is_none() || has_text(path, text) {
                continue;
            }
            let words = format!("{name} is not used, as the course has its own file of that name");
            if role.is_some_and(FileRole::is_used) {
                notes.push(Note::to_act_on(
                    words,
                    "if the program needs the author's, rename yours and grade again",
                ));
            } else if !index.is_code(name) {
                notes.push(Note::general(words));
            }
        }
    }
    notes
}

/// Whether the file has this text, however its lines end.
fn has_text(path: &Path, text: &[u8]) -> bool {
    let longest = 4 * text.len() as u64 + 4;
    let own = std::fs::File::open(path).and_then(|file| first_bytes(unterminated(file), longest));
    let courses = first_bytes(unterminated(text), longest);
    own.is_ok_and(|own| {
        courses.is_ok_and(|courses| own.trim_ascii_end() == courses.trim_ascii_end())
    })
}
