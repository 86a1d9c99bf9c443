//! The teacher's files under `include/`, and what a driver among them expects of a submission.

use super::language::{Language, is_called_main};
use crate::model::{Code, Rules};
use crate::source::mentions;

/// What a driver calls the student's file, unless it uses the problem's name.
pub const SOLUTION: &str = "solution";

impl Language {
    /// The files that are laid over each submission in this language.
    pub fn included<'r>(&self, rules: &'r Rules) -> Option<&'r Code> {
        let own = rules.include.iter().find(|(name, _)| self.is_called(name));
        own.map(|(_, code)| code).or(rules.include.get("default"))
    }

    /// Whether a file of the teacher's starts the program, so that the student writes only functions.
    pub fn has_driver(&self, rules: &Rules, problem: &str) -> bool {
        self.included(rules)
            .is_some_and(|include| Driver::of(include, self, rules, problem).entry.is_some())
    }
}

pub struct Driver<'a> {
    /// The included file that starts the program, if one does.
    pub entry: Option<&'a str>,
    /// The names, without an extension, by which the included files refer to the student's.
    pub names_used: Vec<&'a str>,
}

impl<'a> Driver<'a> {
    pub fn of(include: &'a Code, language: &Language, rules: &Rules, problem: &'a str) -> Self {
        let sources = || {
            include
                .files
                .iter()
                .filter(|(name, _)| language.is_source(name))
        };
        let user_of = |stem: &str| {
            sources()
                .find(|(_, text)| mentions(text, stem))
                .map(|(name, _)| name.as_str())
        };
        // A package's driver and Java's name the student's code by their own rules.
        let mut names_used = Vec::new();
        if !rules.include_overwrites && !language.starts_from_a_class() {
            names_used.extend(
                [SOLUTION, problem]
                    .into_iter()
                    .filter(|stem| user_of(stem).is_some()),
            );
        }
        let with_main =
            sources().rfind(|(name, text)| is_called_main(name) || language.has_main(text));
        let importer = names_used
            .first()
            .filter(|_| language.main_pattern.is_empty())
            .and_then(|stem| user_of(stem));
        Self {
            entry: with_main.map(|(name, _)| name.as_str()).or(importer),
            names_used,
        }
    }
}
