//! What no export may hold, whichever problem's checker, tests or data would bring it along.

use super::visible_tests::tests_of;
use crate::files::listing::name_of;
use crate::files::read_settings;
use crate::model::names::file_name_of;
use crate::model::{PartMethod, Problem, Result, Solver, bail};
use std::collections::{HashMap, HashSet};
use std::path::Path;

#[derive(Default)]
pub struct Secrets<'a> {
    /// What each piece of code is, by the digest of its lines.
    code: HashMap<blake3::Hash, String>,
    /// By file name, as a short answer may well be in a file that is no secret.
    hidden_data: HashMap<String, Vec<&'a Path>>,
}

fn digest(bytes: &[u8]) -> Option<blake3::Hash> {
    let text = String::from_utf8_lossy(bytes);
    let lines: Vec<&str> = text.trim().lines().collect();
    (!lines.is_empty()).then(|| blake3::hash(lines.join("\n").as_bytes()))
}

fn digest_of_file(path: &Path) -> Option<blake3::Hash> {
    digest(read_settings(path).ok()?.as_bytes())
}

impl<'a> Secrets<'a> {
    pub fn of(problems: &'a [Problem]) -> Self {
        let mut secrets = Self::default();
        for problem in problems {
            secrets.add_programs(problem);
            secrets.add_hidden(problem);
        }
        secrets
    }

    fn add_code(&mut self, digest: Option<blake3::Hash>, what: String) {
        self.code.extend(digest.map(|digest| (digest, what)));
    }

    /// Of a program that starts in one file, the headers beside it may be the students' too.
    fn add_programs(&mut self, problem: &Problem) {
        let is_the_work = |entry: &Option<String>, name: &String| {
            entry.as_ref().is_none_or(|entry| entry == name)
        };
        let mut sources: Vec<_> = problem
            .solutions
            .iter()
            .map(|solution| &solution.source)
            .collect();
        if let Some(Solver::Source(solver)) = &problem.solver {
            sources.push(solver);
        }
        for part in &problem.parts {
            if let PartMethod::StudentTests { bugs, .. } = &part.method {
                sources.extend(bugs.iter().map(|bug| &bug.source));
            }
        }
        for source in sources {
            for (_, path) in source
                .files
                .iter()
                .filter(|(name, _)| is_the_work(&source.entry, name))
            {
                self.add_code(
                    digest_of_file(path),
                    format!("the solution {}", path.display()),
                );
            }
        }
        if let Some(generator) = &problem.generator {
            for (_, code) in generator
                .files
                .iter()
                .filter(|(name, _)| is_the_work(&generator.entry, name))
            {
                self.add_code(digest(code), format!("the generator of {}", problem.name));
            }
        }
    }

    fn add_hidden(&mut self, problem: &'a Problem) {
        for case in problem.cases.iter().filter(|case| case.hidden) {
            for path in case.paths() {
                self.hidden_data
                    .entry(name_of(path))
                    .or_default()
                    .push(path);
            }
        }
        let Some(suite) = &problem.rules.tests else {
            return;
        };
        let hidden = tests_of(problem).filter(|(case, _)| case.hidden);
        let files: HashSet<&String> = hidden.map(|(_, test)| &test.file).collect();
        for file in files {
            let code = suite.files.get(file).and_then(|code| digest(code));
            self.add_code(
                code,
                format!("a file with hidden tests of {}", problem.name),
            );
        }
    }

    /// `name` is the file's path in the export.
    pub fn refuse(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let Some(digest) = digest(bytes) else {
            return Ok(());
        };
        let mut namesakes = self
            .hidden_data
            .get(file_name_of(name))
            .into_iter()
            .flatten();
        let data = namesakes.find(|path| digest_of_file(path) == Some(digest));
        let data = data.map(|path| format!("the hidden {}", path.display()));
        if let Some(what) = self.code.get(&digest).or(data.as_ref()) {
            bail!(
                Course,
                "nothing was written, as students would need {name}, which is {what}"
            );
        }
        Ok(())
    }
}
