//! `forbid` and `require`: sequences of tokens that a program's code must not, or must, have.

use super::companions::references;
use crate::files::copies::is_test_or_old;
use crate::files::{MAX_CODE_BYTES, first_bytes};
use crate::languages::{Language, source_text};
use crate::model::names::{file_name_of, folder_of, is_notebook, stem_of};
use crate::model::{Place, Rejection, Rules, Surroundings};
use crate::source::{Cells, LITERAL, Syntax, Token, tokens, words};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;

const BREACHES_SHOWN: usize = 10;

/// Why no code could ever have this rule's tokens, in words that follow "which".
pub fn fault_in_rule(rule: &str) -> Option<&'static str> {
    let is_a_comment = |syntax| tokens(rule, syntax).is_empty();
    if is_a_comment(Syntax::C) && is_a_comment(Syntax::Python) {
        return Some("is empty");
    }
    let has_a_string = tokens(rule, Syntax::Rust)
        .iter()
        .any(|token| token.text == LITERAL);
    has_a_string.then_some("holds a string, but strings are not looked at")
}

/// A program as its author wrote it, without the teacher's files.
pub struct Written<'a> {
    pub language: &'a Language,
    pub entry: &'a str,
    pub handed_entry: &'a str,
    pub files: &'a BTreeMap<String, Vec<u8>>,
    pub surroundings: Option<&'a Surroundings>,
    pub cells: &'a Cells,
}

/// One of the author's files of code.
struct CodeFile {
    name: String,
    text: String,
}

/// What the program breaks, if anything.
pub fn breaches(program: &Written, rules: &Rules) -> Option<Rejection> {
    if rules.forbid.is_empty() && rules.require.is_empty() {
        return None;
    }
    let language = program.language;
    let files = code_files(program);
    let tokenise = |index: usize| (&files[index], tokens(&files[index].text, language.syntax));
    // Where it is not sure that a file is a part of the program, the doubt favours the author.
    let mut imported = reached(&files, language, |text| {
        String::from_utf8_lossy(&references(text.as_bytes(), language)).into()
    });
    add_called(&files, language, &mut imported);
    let may_be_used = if language.links_sources() {
        (0..files.len()).collect()
    } else {
        reached(&files, language, str::to_string)
    };

    let mut lines = Vec::new();
    for (file, code) in imported.into_iter().map(tokenise) {
        for rule in &rules.forbid {
            let places = occurrences(rule, &code, language.syntax).take(BREACHES_SHOWN);
            lines.extend(places.map(|offset| {
                format!(
                    "{}: `{rule}` is not allowed in this problem",
                    place(program, file, offset)
                )
            }));
        }
    }
    lines.dedup();
    lines.truncate(BREACHES_SHOWN);
    let mut lacking: Vec<&String> = rules.require.iter().collect();
    for (_, code) in may_be_used.into_iter().map(tokenise) {
        lacking.retain(|rule| occurrences(rule, &code, language.syntax).next().is_none());
    }
    let entry = &files[0].name;
    lines.extend(lacking.iter().map(|rule| {
        format!("{entry}: this problem requires `{rule}`, but the code does not use it")
    }));
    (!lines.is_empty()).then(|| Rejection {
        place: Place::leading(&lines[0]),
        ..Rejection::lasting(lines.join("\n"))
    })
}

fn occurrences(rule: &str, code: &[Token], syntax: Syntax) -> impl Iterator<Item = usize> {
    let wanted: Vec<&str> = tokens(rule, syntax)
        .iter()
        .map(|token| token.text)
        .collect();
    let runs = code.windows(wanted.len().max(1));
    runs.filter(move |run| {
        run.iter()
            .map(|token| token.text)
            .eq(wanted.iter().copied())
    })
    .map(|run| run[0].offset)
}

fn place(program: &Written, file: &CodeFile, offset: usize) -> String {
    let line = file.text[..offset].matches('\n').count() + 1;
    let cells = if is_notebook(&file.name) {
        program.cells
    } else {
        &Cells::default()
    };
    cells.place(&file.name, line).to_string()
}

/// The entry, and then every file that could be a part of its program.
fn code_files(program: &Written) -> Vec<CodeFile> {
    let language = program.language;
    let file = |name: &str, text: &[u8]| CodeFile {
        name: name.into(),
        text: String::from_utf8_lossy(text).into(),
    };
    let own_name = if program.files.len() == 1 && !program.handed_entry.is_empty() {
        program.handed_entry
    } else {
        program.entry
    };
    let mut files = vec![file(own_name, &program.files[program.entry])];
    let could_be_a_part = |name: &str| {
        let is_code =
            language.is_source(name) || (language.links_sources() && language.is_header(name));
        is_code
            && name != program.entry
            && name != program.handed_entry
            && !is_test_or_old(name)
            && !is_notebook(name)
    };
    for (name, text) in program
        .files
        .iter()
        .filter(|(name, _)| could_be_a_part(name))
    {
        files.push(file(name, text));
    }
    let others = program
        .surroundings
        .iter()
        .flat_map(|surroundings| &surroundings.tree.files);
    for (name, path) in others.filter(|(name, _)| could_be_a_part(name)) {
        // A file that cannot be read is reported when it is laid out.
        let saved = File::open(path)
            .and_then(|file| first_bytes(file, MAX_CODE_BYTES))
            .unwrap_or_default();
        if language.starts_from_a_class() || !language.has_main(&saved) {
            files.push(file(name, &source_text(&saved, language)));
        }
    }
    files
}

/// The entry and the files that it leads to, going by the words in the part of each that `names` gives.
fn reached(files: &[CodeFile], language: &Language, names: impl Fn(&str) -> String) -> Vec<usize> {
    let mut by_stem: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, file) in files.iter().enumerate().skip(1) {
        let is_its_folder = ["__init__", "mod", "index"].contains(&stem_of(&file.name))
            && !language.links_sources();
        let stem = if is_its_folder {
            file_name_of(folder_of(&file.name).trim_end_matches('/'))
        } else {
            stem_of(&file.name)
        };
        by_stem.entry(stem).or_default().push(index);
    }
    let mut reached = vec![0];
    let mut next = 0;
    while let Some(&index) = reached.get(next) {
        let text = names(&files[index].text);
        for word in words(&text).filter(|word| !word.is_empty()) {
            // Of files with one name, only those in the user's own folder are meant, if there are any.
            let namesakes = by_stem.remove(word).unwrap_or_default();
            let is_beside =
                |other: &usize| folder_of(&files[*other].name) == folder_of(&files[index].name);
            let has_near_one = namesakes.iter().any(is_beside);
            reached.extend(
                namesakes
                    .into_iter()
                    .filter(|other| !has_near_one || is_beside(other)),
            );
        }
        next += 1;
    }
    reached
}

/// Adds the C files that define a function which the program calls and does not define itself.
fn add_called(files: &[CodeFile], language: &Language, used: &mut Vec<usize>) {
    let functions: Vec<Vec<String>> = files
        .iter()
        .map(|file| language.quirks().global_names(file.text.as_bytes()))
        .collect();
    let mut definers: HashMap<&str, usize> = HashMap::new();
    for index in used.iter().copied().chain(0..files.len()) {
        for function in &functions[index] {
            definers.entry(function).or_insert(index);
        }
    }
    let mut known: HashSet<usize> = used.iter().copied().collect();
    let mut next = 0;
    while let Some(&index) = used.get(next) {
        let code = tokens(&files[index].text, Syntax::C);
        let calls = code.windows(2).filter(|pair| pair[1].text == "(");
        let called = calls.filter_map(|pair| definers.get(pair[0].text).copied());
        used.extend(called.filter(|&definer| known.insert(definer)));
        next += 1;
    }
}
