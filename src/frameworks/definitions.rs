//! Where a program defines each of its names, going by its tokens. This is used only to explain failures.

use crate::building::Recipe;
use crate::model::names::is_notebook;
use crate::model::{Place, TestSuite, text};
use crate::source::{mentions, tokens, words};

/// The most files of a program that are searched.
const MOST_FILES: usize = 50;
/// Words after which `name(` is a call, and not a definition that follows its type.
const BEFORE_A_CALL: [&str; 12] = [
    "new", "return", "else", "throw", "in", "and", "or", "not", "if", "while", "assert", "yield",
];

/// Each name that a program defines, with its place. Those of the entry come first.
#[derive(Default)]
pub struct Definitions(Vec<(String, Place)>);

impl Definitions {
    pub fn of(recipe: &Recipe) -> Self {
        let mut definitions = Self::default();
        for file in recipe.code_files().iter().take(MOST_FILES) {
            definitions.add(&file.name, file.text.as_bytes(), recipe);
        }
        definitions
    }

    fn add(&mut self, file: &str, code: &[u8], recipe: &Recipe) {
        let code = String::from_utf8_lossy(code);
        let is_a_word =
            |text: &str| text.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let mut line = 1;
        let mut counted_to = 0;
        for near in tokens(&code, recipe.language.syntax).windows(3) {
            let (before, name, after) = (near[0].text, near[1], near[2].text);
            let follows_a_type = (is_a_word(before) && !BEFORE_A_CALL.contains(&before))
                || [">", "]"].contains(&before);
            let is_method = recipe.language.quirks().functions_follow_their_type()
                && follows_a_type
                && after == "(";
            if is_a_word(name.text) && (is_method || ["def", "class"].contains(&before)) {
                line += code[counted_to..name.offset].matches('\n').count();
                counted_to = name.offset;
                let place = if is_notebook(file) {
                    recipe.cells.place(file, line)
                } else {
                    Place {
                        file: file.into(),
                        line,
                    }
                };
                self.0.push((name.text.into(), place));
            }
        }
    }

    /// The first function in this call that the program defines, with its place.
    pub fn called_in(&self, call: &str) -> Option<&(String, Place)> {
        let defined = words(call).filter_map(|word| self.0.iter().find(|(name, _)| name == word));
        defined.min_by_key(|(name, _)| name.starts_with(char::is_uppercase))
    }

    /// The defined name that is probably a misspelling of `missing`. Names that the tests use are not
    /// considered.
    pub fn nearest(&self, missing: &str, suite: &TestSuite) -> Option<&(String, Place)> {
        let is_unused = |name: &&str| !suite.files.values().any(|text| mentions(text, name));
        let names = self.0.iter().map(|(name, _)| name.as_str());
        let meant = text::nearest(missing, names.filter(is_unused))?;
        self.0.iter().find(|(name, _)| name == meant)
    }
}
