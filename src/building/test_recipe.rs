//! Adapts a recipe for unit tests, which call the program's functions and never start it.

use super::recipe::Recipe;
use crate::languages::Language;
use crate::model::names::folder_of;
use crate::model::{OwnCommands, TestSuite};
use crate::programs::files_needed_by;
use std::sync::Arc;

impl Recipe {
    /// The same program, with only its compiled code left in its build folder.
    pub fn without_source(&self) -> Self {
        let mut language = Language::clone(&self.language);
        self.language.quirks().compile_to_files(&mut language);
        // Not the reference here: a compile error is then the fault of the student's tests, not the
        // teacher's.
        Self {
            language: Arc::new(language),
            hides_source: true,
            is_reference: false,
            ..self.clone()
        }
    }

    pub fn for_tests(&self, suite: &TestSuite) -> Self {
        let mut recipe = self.clone();
        let mut language = Language::clone(&self.language);
        language.own_commands = suite.commands.as_ref().map(|commands| OwnCommands {
            // With no build of the teacher's, the command compiles whatever it needs.
            build: Some(commands.build.clone().unwrap_or(":".into())),
            run: vec!["/bin/sh".into(), "-c".into()],
        });
        language.test_tools = suite
            .commands
            .iter()
            .map(|commands| commands.all.clone())
            .collect();
        language.buffers_by_line = false;
        recipe.language = Arc::new(language);
        recipe.is_tested = true;
        // A harness compiles a notebook cell by cell, so a syntax error costs only its cell.
        if suite.commands.is_none() && !self.cells.is_empty() {
            recipe.sources.retain(|name| *name != self.entry);
        }
        // Tests in a package can import nothing from a class that is in none.
        if let Some(package) = suite
            .package
            .as_ref()
            .filter(|_| self.surroundings.is_none() && self.files.len() == 1)
        {
            let moved = self
                .language
                .quirks()
                .moved_into(package, &self.files[&self.entry]);
            recipe.files.insert(self.entry.clone(), moved);
        }
        if suite.commands.is_none() && self.language.links_sources() {
            recipe.add_helpers(suite);
        }
        if suite.commands.is_some() {
            recipe.project = folder_of(&self.entry).into();
            recipe.lay_beside(suite);
        }
        recipe
    }

    /// Compiles the program with those of the tests' helpers that it uses and lacks, such as an interface.
    fn add_helpers(&mut self, suite: &TestSuite) {
        let own = self.code_files();
        let mut files = suite.files.clone();
        let is_a_test = |name: &String| suite.tests.iter().any(|(test, _)| test == name);
        files.retain(|name, _| !is_a_test(name) && !self.is_authors_file(name));
        let all_code: Vec<&str> = own
            .iter()
            .filter(|file| file.role.belongs())
            .map(|file| file.text.as_str())
            .collect();
        files.insert(self.entry.clone(), all_code.join("\n").into());
        let language = self.language.clone();
        let package = language.quirks().package_of(&self.files[&self.entry]);
        for name in files_needed_by(&self.entry, &files, &language) {
            if name != self.entry {
                let text = package.as_ref().map_or(files[name].clone(), |package| {
                    language.quirks().moved_into(package, &files[name])
                });
                let staged = self.stage(&format!("{}{name}", folder_of(&self.entry)), &text, true);
                self.included.push(staged);
            }
        }
    }

    /// Adds the test files beside the program. The teacher's command names files, so the entry is also
    /// copied to the solver's name if no file has it.
    fn lay_beside(&mut self, suite: &TestSuite) {
        let subject = format!("{}{}", self.project, suite.subject);
        let is_there = self.files.contains_key(&subject)
            || self.surrounding_files().any(|name| *name == subject);
        if !is_there && self.language.is_source(&subject) {
            self.files.insert(subject, self.files[&self.entry].clone());
        }
        for (name, text) in &suite.files {
            let mut text = text.clone();
            if self.language.is_source(name) {
                text.extend(self.language.quirks().end_of_test_file(&text).as_bytes());
            }
            self.files.insert(format!("{}{name}", self.project), text);
        }
    }
}
