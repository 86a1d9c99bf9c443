//! Adds the files under a problem's `include/` to a recipe.

use super::recipe::Recipe;
use crate::languages::{Driver, SOLUTION, header_text};
use crate::model::names::{extension_of, folder_of, is_notebook};
use crate::model::{Code, Rules};

impl Recipe {
    /// Lays the teacher's files over the submission. A driver among them becomes the entry.
    pub fn overlay(&mut self, include: &Code, rules: &Rules, problem: &str) {
        let language = self.language.clone();
        if language.own_build().is_some() {
            for (name, text) in &include.files {
                self.files
                    .insert(format!("{}{name}", self.project), text.clone());
            }
            return;
        }
        let driver = Driver::of(include, &language, rules, problem);
        // In a student's tree of folders, the included files go beside the entry.
        let folder = if self.surroundings.is_some() {
            folder_of(&self.entry).to_string()
        } else {
            String::new()
        };
        let package = language.quirks().package_of(&self.files[&self.entry]);

        // The driver cannot know what students call their file, so the file is renamed to what the driver
        // uses.
        let mut stems = driver.names_used.clone();
        let clashes = include
            .files
            .keys()
            .any(|name| format!("{folder}{name}") == self.entry);
        if clashes && !rules.include_overwrites && !language.starts_from_a_class() {
            stems.push(SOLUTION);
        }
        // Python imports no notebook, but this one has been made a plain program.
        let extension = if is_notebook(&self.entry) {
            "py"
        } else {
            extension_of(&self.entry)
        }
        .to_string();
        self.rename_entry(
            &stems
                .iter()
                .map(|stem| format!("{folder}{stem}.{extension}"))
                .collect::<Vec<_>>(),
        );

        for (name, text) in &include.files {
            let is_source = language.is_source(name);
            let text = match &package {
                Some(package) if is_source => {
                    language.quirks().moved_into(package, &header_text(text))
                }
                _ => text.clone(),
            };
            let staged = self.stage(&format!("{folder}{name}"), &text, is_source);
            if driver.entry == Some(name) {
                self.entry = staged.clone();
            }
            if !is_source && !language.is_header(name) {
                self.data.push(name.clone());
            }
            self.included.push(staged);
        }
    }

    /// Renames the entry to the first of these names, and copies it to the others. Names in use are skipped.
    fn rename_entry(&mut self, names: &[String]) {
        for (index, name) in names.iter().enumerate() {
            if self.files.contains_key(name) {
                continue;
            }
            self.files
                .insert(name.clone(), self.files[&self.entry].clone());
            if index == 0 {
                let old = std::mem::replace(&mut self.entry, name.clone());
                self.files.remove(&old);
                self.sources.retain(|source| *source != old);
                self.sources.insert(0, name.clone());
                self.staged_entry.clone_from(name);
            }
        }
    }
}
