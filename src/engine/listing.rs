//! The student's own code, as a report shows it beside their result.

use crate::languages::Languages;
use crate::model::names::{is_notebook, stem_of};
use crate::model::{Outcome, Source, SourceFile};
use crate::source::{mentions, notebook_program, text_of};
use std::path::Path;

const MOST_FILES: usize = 8;
const MOST_BYTES: usize = 64 << 10;

/// The starting file, and the author's other code that it or the result names.
pub fn files_of(source: &Source, outcome: &Outcome, languages: &Languages) -> Vec<SourceFile> {
    let mut files: Vec<SourceFile> = source
        .files
        .iter()
        .take(MOST_FILES)
        .map(|(name, path)| read(name, path))
        .collect();
    let said = outcome
        .failures()
        .flat_map(|case| [&case.message, &case.diagnosis])
        .chain([&outcome.message]);
    let mut words: String = said.map(|text| format!("{text}\n")).collect();
    words.extend(files.iter().map(|file| file.text.as_str()));
    let others = source
        .surroundings
        .iter()
        .flat_map(|around| &around.tree.files);
    let is_wanted = |name: &String| {
        languages.is_code(name)
            && !source.files.contains_key(name)
            && mentions(words.as_bytes(), stem_of(name))
    };
    let wanted = others
        .filter(|(name, _)| is_wanted(name))
        .take(MOST_FILES - files.len());
    files.extend(
        wanted
            .map(|(name, path)| read(name, path))
            .collect::<Vec<_>>(),
    );
    files
}

fn read(name: &str, path: &Path) -> SourceFile {
    let code = if is_notebook(name) {
        let json = std::fs::read(path).unwrap_or_default();
        notebook_program(name, &json)
            .map(|(code, _)| code)
            .unwrap_or_default()
    } else {
        text_of(path)
    };
    // Compilers count a lone carriage return as a line break too.
    let mut text = String::from_utf8_lossy(&code)
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if text.len() > MOST_BYTES {
        text.truncate(text.floor_char_boundary(MOST_BYTES));
        text += "\n…";
    }
    SourceFile {
        name: name.into(),
        text,
    }
}
