//! Finds the module whose syntax error caused a crash, so that it can be reported as a compile error.

use super::recipe::Recipe;

impl Recipe {
    /// A recipe that checks the syntax of each of the author's modules that this crash names. Python and
    /// JavaScript meet a syntax error in a module only when they import it.
    pub fn for_modules_named_in(&self, stderr: &str) -> Vec<Self> {
        let is_syntax_error = ["SyntaxError", "IndentationError", "TabError"]
            .iter()
            .any(|error| stderr.contains(error));
        if !is_syntax_error
            || self.language.own_commands.is_some()
            || self.language.links_sources()
            || self.language.compile.0.is_empty()
        {
            return Vec::new();
        }
        let modules = self
            .surrounding_files()
            .filter(|name| self.language.is_source(name) && !self.files.contains_key(*name));
        let check = |name: &String| Self {
            entry: name.clone(),
            sources: vec![name.clone()],
            ..self.clone()
        };
        modules
            .filter(|name| is_where_it_failed(name, stderr))
            .take(3)
            .map(check)
            .collect()
    }
}

/// Whether `stderr` puts the syntax error in this file. Python names the file last, and Node at the start of
/// a line.
fn is_where_it_failed(file: &str, stderr: &str) -> bool {
    if let Some((_, last_frame)) = stderr.rsplit_once("File \"") {
        return last_frame.starts_with(&format!("{file}\""));
    }
    let place = format!("{file}:");
    stderr
        .lines()
        .any(|line| line.trim_start_matches("file://").starts_with(&place))
}
