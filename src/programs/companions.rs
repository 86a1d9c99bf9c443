//! Finds the headers and modules that one of the teacher's programs takes from the folder that it
//! lies in. That folder also holds cases and other programs, so it cannot come along whole, as a
//! student's does.

use crate::languages::{Language, Languages};
use crate::model::names::stem_of;
use crate::source::{mentions, text_of};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The part of a source that can name another file.
pub fn references(text: &[u8], language: &Language) -> Vec<u8> {
    language.quirks().imports(text)
}

/// The files that are known to belong to the program so far.
struct Chosen<'a> {
    language: &'a Language,
    texts: BTreeMap<&'a str, Vec<u8>>,
    references: Vec<u8>,
    functions: Vec<String>,
}

impl<'a> Chosen<'a> {
    fn add(&mut self, name: &'a str, text: Vec<u8>) {
        self.references.extend(references(&text, self.language));
        self.functions
            .extend(self.language.quirks().global_names(&text));
        self.texts.insert(name, text);
    }

    fn needs(&self, name: &str, text: &[u8]) -> bool {
        let language = self.language;
        let is_linked = language.uses("{binary}") && language.uses("{sources}");
        if !is_linked {
            return name == "package.json" || mentions(&self.references, stem_of(name));
        }
        // A source with a main function is named only to be included.
        if language.is_header(name) || language.main_pattern.is_empty() || language.has_main(text) {
            return mentions(&self.references, name);
        }
        let own_references = references(text, language);
        let shares_a_header = self
            .texts
            .keys()
            .any(|header| language.is_header(header) && mentions(&own_references, header));
        let is_wanted = |function: &String| {
            !self.functions.contains(function)
                && self.texts.values().any(|text| mentions(text, function))
        };
        mentions(&self.references, stem_of(name))
            || shares_a_header
            || language.quirks().global_names(text).iter().any(is_wanted)
    }
}

/// The entry, and what it needs of the files beside it.
pub fn gather(
    entry: &str,
    beside: &BTreeMap<String, PathBuf>,
    language: &Language,
    languages: &Languages,
) -> BTreeMap<String, PathBuf> {
    let is_source = |name: &str| {
        languages
            .of_file(name)
            .is_some_and(|found| found.name == language.name)
    };
    let mut chosen = Chosen {
        language,
        texts: BTreeMap::new(),
        references: Vec::new(),
        functions: Vec::new(),
    };
    let mut waiting = Vec::new();
    for (name, path) in beside {
        if name == entry {
            chosen.add(name, text_of(path));
        } else if is_source(name) || language.is_header(name) {
            waiting.push((name, text_of(path)));
        }
    }
    while let Some(index) = waiting
        .iter()
        .position(|(name, text)| chosen.needs(name, text))
    {
        let (name, text) = waiting.remove(index);
        chosen.add(name, text);
    }
    chosen
        .texts
        .keys()
        .map(|name| (name.to_string(), beside[*name].clone()))
        .collect()
}
