//! A folder for each problem, which holds a file, folder or archive for each author.

use super::reading::{
    Asked, DownloadAuthor, Fit, Layout, LoneFiles, Reading, Survey, is_container,
};
use crate::files::copies::{first_name, folded};
use crate::files::listing::Listing;
use crate::languages::is_called_main;
use crate::model::names::extension_of;
use crate::model::{Note, Result};
use std::collections::HashMap;

pub const LAYOUT: Layout = Layout {
    name: "by-problem",
    read,
};

fn read(listing: &Listing, survey: &Survey, _asked: Asked) -> Result<Reading> {
    let mut reading = Reading::default();
    let mut problem_folders = 0;
    let mut other_containers = 0;
    let mut looks_like_one_author = false;
    for (folder, path) in listing {
        let Some(problem) = survey.names.named(folder).filter(|_| path.is_dir()) else {
            other_containers += usize::from(is_container(folder, path));
            let text = format!("{folder} is named for no problem, and is not graded");
            reading.notes.push(if is_container(folder, path) {
                Note::to_act_on(
                    text,
                    "if it holds work, give it its problem's name and grade again",
                )
            } else {
                Note::general(text)
            });
            continue;
        };
        problem_folders += 1;
        for (name, path) in survey.entries(path)? {
            looks_like_one_author |=
                is_called_main(&name) || name == "src" || survey.names.named(&name).is_some();
            match survey.member(&name, &path, LoneFiles::AreAuthors) {
                Ok(member) => reading.add(on_problem(member, problem)),
                Err(note) => reading.notes.push(Note {
                    text: format!("{folder}/{}", note.text),
                    ..note
                }),
            }
        }
    }
    note_near_namesakes(&mut reading);
    reading.fit = if problem_folders == 0 || other_containers > problem_folders {
        Fit::No
    } else if looks_like_one_author || other_containers == problem_folders {
        Fit::Possible
    } else {
        Fit::Clear
    };
    Ok(reading)
}

/// Renames the author's entries so that they appear inside a folder named for the problem.
fn on_problem(mut member: DownloadAuthor, problem: &str) -> DownloadAuthor {
    member.origin = member.label.clone();
    for part in &mut member.parts {
        part.name = if part.path.is_dir() {
            problem.into()
        } else if part.name.is_empty() {
            // An archive is later unpacked into a folder with its name, less the extension.
            format!("{problem}.{}", extension_of(&part.path.to_string_lossy()))
        } else {
            format!("{problem}/{}", part.name)
        };
    }
    member
}

/// Adds a note for names such as `Ada` and `ada (1)`. They may be one person or two, so they are graded
/// separately and staff are asked to check.
fn note_near_namesakes(reading: &mut Reading) {
    let mut seen = HashMap::new();
    for DownloadAuthor { label, .. } in &reading.members {
        if let Some(other) = seen.insert(folded(&first_name(label)), label) {
            reading.notes.push(Note::to_act_on(
                format!("{other} and {label} are graded as two authors"),
                "if they are one person, give their files one name and grade again",
            ));
        }
    }
}
