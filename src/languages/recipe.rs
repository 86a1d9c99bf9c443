//! Settles what is to be compiled: the language, the files as they will lie, and where it starts.

use super::driver::{Driver, SOLUTION};
use super::java;
use super::language::{Language, Languages, is_called_main};
use super::staging::{header_text, source_name, source_text};
use crate::files::copies::is_aside;
use crate::model::names::{extension_of, file_name_of, folder_of, stem_of};
use crate::model::{Code, Error, Rejection, Rules, Surroundings, error};
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Everything that decides what a build produces, apart from the toolchain.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Recipe {
    pub language: Arc<Language>,
    pub(super) files: BTreeMap<String, Vec<u8>>,
    /// The files that the compiler is given.
    pub(super) sources: Vec<String>,
    pub(super) entry: String,
    /// The author's own name for the file where their code starts.
    pub(super) handed_entry: String,
    /// The teacher's files among `files`.
    pub(super) included: Vec<String>,
    /// Those of them that are not code, which the program finds in its working folder.
    pub(super) data: Vec<String>,
    pub surroundings: Option<Surroundings>,
    pub(super) flags: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Unbuildable {
    /// The table has no such language, which is no fault of the author's.
    NoLanguage(Error),
    Rejected(Rejection),
}

fn rejected(message: impl Into<String>) -> Unbuildable {
    Unbuildable::Rejected(Rejection::lasting(message))
}

impl Recipe {
    /// A checker, interactor, grader or generator.
    pub fn for_tool(
        code: &Code,
        rules: &Rules,
        languages: &Languages,
    ) -> Result<Self, Unbuildable> {
        let code = code.clone().with_constants(&rules.constants);
        let has = |name: &str| code.files.contains_key(name);
        if has("build") || has("run") {
            return Ok(Self {
                language: Arc::new(Language::scripted(has("build"))),
                files: code.files,
                entry: "run".into(),
                ..Self::default()
            });
        }
        Self::new(&code, &Rules::default(), "", languages)
    }

    /// A solution to the problem with these rules and this name.
    pub fn new(
        code: &Code,
        rules: &Rules,
        problem: &str,
        languages: &Languages,
    ) -> Result<Self, Unbuildable> {
        let mut language = language_of(code, languages)?;
        if rules.is_package {
            language = languages.in_packages(language);
        }
        check_language_allowed(language, rules)?;
        check_size(code, rules)?;
        let is_own = |name: &str| {
            code.entry.as_deref() == Some(name)
                || languages
                    .of_file(name)
                    .is_some_and(|found| found.name == language.name)
        };
        let mut recipe = Self {
            language: language.clone(),
            handed_entry: code.entry.clone().unwrap_or_default(),
            surroundings: code.surroundings.clone(),
            ..Self::default()
        };
        // Contest code often redirects its streams to the author's own files unless this flag is set.
        if !language.streams_flag.is_empty()
            && rules.input_file.is_none()
            && rules.output_file.is_none()
        {
            recipe.flags.push(language.streams_flag.clone());
        }
        for (name, text) in &code.files {
            let staged = recipe.stage(name, text, is_own(name));
            // A Java entry point is given as a class.
            if code.entry.as_ref().is_some_and(|entry| {
                entry == name || (is_own(name) && entry.rsplit('.').next() == Some(stem_of(name)))
            }) {
                recipe.entry = staged;
            }
        }
        if recipe.entry.is_empty() {
            recipe.entry = recipe.likeliest_entry()?;
        }
        recipe.drop_rival_mains();
        if let Some(include) = language.included(rules) {
            recipe.overlay(
                &include.clone().with_constants(&rules.constants),
                rules,
                problem,
            );
        }
        recipe.drop_textually_included();
        Ok(recipe)
    }

    /// The source to start from, when the submission names none.
    fn likeliest_entry(&self) -> Result<String, Unbuildable> {
        let sources: Vec<(&str, &[u8])> = self
            .sources
            .iter()
            .map(|name| (name.as_str(), self.files[name].as_slice()))
            .collect();
        match self.language.entry_candidates(&sources).first() {
            Some(name) => Ok(name.to_string()),
            None => Err(rejected(format!(
                "there is no {} source file",
                self.language.title
            ))),
        }
    }

    /// Adds a file under a name that its compiler accepts, and returns that name.
    fn stage(&mut self, name: &str, text: &[u8], is_source: bool) -> String {
        if !is_source {
            let text = if self.language.is_header(name) {
                header_text(text)
            } else {
                text.to_vec()
            };
            self.files.insert(name.into(), text);
            return name.into();
        }
        let text = source_text(text, &self.language);
        let staged = source_name(name, &text, &self.language);
        if !self.sources.contains(&staged) {
            self.sources.push(staged.clone());
        }
        self.files.insert(staged.clone(), text);
        staged
    }

    /// A scratch test or an old attempt beside the program would fail the link.
    fn drop_rival_mains(&mut self) {
        if self.sources.len() > 1
            && !self.language.starts_from_a_class()
            && self.language.has_main(&self.files[&self.entry])
        {
            self.sources
                .retain(|name| *name == self.entry || !self.language.has_main(&self.files[name]));
        }
    }

    /// `#include "other.c"` has compiled that file already.
    fn drop_textually_included(&mut self) {
        let includes = |text: &[u8], name: &str| {
            let quoted = format!("{}\"", file_name_of(name));
            let names_it = |line: &str| {
                line.contains(&format!("\"{quoted}")) || line.contains(&format!("/{quoted}"))
            };
            String::from_utf8_lossy(text).lines().any(|line| {
                line.trim_start().starts_with('#') && line.contains("include") && names_it(line)
            })
        };
        if self.sources.len() > 1 {
            self.sources.retain(|name| {
                !self
                    .files
                    .iter()
                    .any(|(other, text)| other != name && includes(text, name))
            });
        }
    }

    /// Lays the teacher's files over the submission. A driver among them becomes the entry.
    fn overlay(&mut self, include: &Code, rules: &Rules, problem: &str) {
        let language = self.language.clone();
        let driver = Driver::of(include, &language, rules, problem);
        // Among a student's folders, they go beside the file that they are meant for.
        let folder = if self.surroundings.is_some() {
            folder_of(&self.entry).to_string()
        } else {
            String::new()
        };
        let package =
            java::package_of(&self.files[&self.entry]).filter(|_| language.starts_from_a_class());

        // The driver cannot know what students call their file, so that takes the name that it uses.
        let mut stems = driver.names_used.clone();
        let clashes = include
            .files
            .keys()
            .any(|name| format!("{folder}{name}") == self.entry);
        if clashes && !rules.include_overwrites && !language.starts_from_a_class() {
            stems.push(SOLUTION);
        }
        let extension = extension_of(&self.entry).to_string();
        self.rename_entry(
            &stems
                .iter()
                .map(|stem| format!("{folder}{stem}.{extension}"))
                .collect::<Vec<_>>(),
        );

        for (name, text) in &include.files {
            let is_source = language.is_source(name);
            let text = match &package {
                Some(package) if is_source => java::into_package(&header_text(text), package),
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

    /// The entry file is compiled under the first of these names, and can be found under the others.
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
            }
        }
    }

    pub(super) fn surrounding_files(&self) -> impl Iterator<Item = &String> {
        self.surroundings
            .iter()
            .flat_map(|surroundings| surroundings.tree.files.keys())
    }

    /// The files, and the folders with a `/` at their end, that each run finds around it. A program
    /// that consists of nothing but its code needs none.
    pub(super) fn authors_files(&self) -> (Vec<String>, Vec<String>) {
        if let Some(Surroundings { tree, .. }) = &self.surroundings {
            let folders = tree.folders.iter().map(|folder| format!("{folder}/"));
            return (tree.files.keys().cloned().collect(), folders.collect());
        }
        let own: Vec<String> = self
            .files
            .keys()
            .filter(|name| !self.included.contains(name))
            .cloned()
            .collect();
        let has_data = own
            .iter()
            .any(|name| !self.language.is_source(name) && !self.language.is_header(name));
        (if has_data { own } else { Vec::new() }, Vec::new())
    }

    /// Where the teacher's data files lie in the build folder.
    pub(super) fn included_folder(&self) -> &str {
        if self.surroundings.is_some() {
            folder_of(&self.handed_entry)
        } else {
            ""
        }
    }

    /// Flags that let a header be found in any of the author's folders, after the system's. The
    /// nearest come first.
    pub(super) fn header_folder_flags(&self) -> Vec<String> {
        let mut headers: Vec<&String> = self.files.keys().chain(self.surrounding_files()).collect();
        headers.retain(|name| self.language.is_header(name));
        let shared_folders = |name: &str| {
            name.split('/')
                .zip(self.entry.split('/'))
                .take_while(|(a, b)| a == b)
                .count()
        };
        headers.sort_by_key(|name| {
            (
                is_aside(name),
                std::cmp::Reverse(shared_folders(name)),
                folder_of(name),
            )
        });
        let mut flags: Vec<String> = headers
            .iter()
            .map(|name| format!("-idirafter./{}", folder_of(name)))
            .collect();
        flags.dedup();
        flags
    }

    /// Python and JavaScript meet a syntax error in a module only when they import it. For each of the
    /// author's modules that such a crash names, this gives the recipe that checks it.
    pub fn for_modules_named_in(&self, stderr: &str) -> Vec<Self> {
        let is_syntax_error = ["SyntaxError", "IndentationError", "TabError"]
            .iter()
            .any(|error| stderr.contains(error));
        if !is_syntax_error || self.language.links_sources() || self.language.compile.0.is_empty() {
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

    /// The language's tiny program that copies its input, which proves that the toolchain works.
    pub fn echo(language: &Arc<Language>) -> Option<Self> {
        if language.echo.is_empty() {
            return None;
        }
        let stem = if language.starts_from_a_class() {
            "Main"
        } else {
            "main"
        };
        let entry = format!("{stem}.{}", language.extensions.first()?);
        let files = BTreeMap::from([(entry.clone(), language.echo.clone().into_bytes())]);
        Some(Self {
            language: language.clone(),
            files,
            sources: vec![entry.clone()],
            entry,
            ..Self::default()
        })
    }
}

/// Python names the file of a syntax error last, and Node at the start of a line.
fn is_where_it_failed(file: &str, stderr: &str) -> bool {
    if let Some((_, last_frame)) = stderr.rsplit_once("File \"") {
        return last_frame.starts_with(&format!("{file}\""));
    }
    let place = format!("{file}:");
    stderr
        .lines()
        .any(|line| line.trim_start_matches("file://").starts_with(&place))
}

fn check_language_allowed(language: &Language, rules: &Rules) -> Result<(), Unbuildable> {
    let Some(allowed) = &rules.languages else {
        return Ok(());
    };
    if allowed.iter().any(|name| language.is_called(name)) {
        return Ok(());
    }
    Err(rejected(format!(
        "this problem does not allow {}, only {}",
        language.title,
        allowed.join(", ")
    )))
}

fn check_size(code: &Code, rules: &Rules) -> Result<(), Unbuildable> {
    let Some(limit) = rules.limits.code else {
        return Ok(());
    };
    let size: u64 = code.files.values().map(|text| text.len() as u64).sum();
    if size <= limit {
        return Ok(());
    }
    Err(rejected(format!(
        "the source is larger than this problem's limit of {} KiB",
        limit / 1024
    )))
}

/// The language that the code names, or else that of its entry file, or else that of all its sources.
fn language_of<'a>(
    code: &Code,
    languages: &'a Languages,
) -> Result<&'a Arc<Language>, Unbuildable> {
    let unknown = |what: String| {
        Unbuildable::NoLanguage(error!(
            Course,
            "no language is set up for {what}; add one under [languages] in judge.toml"
        ))
    };
    if let Some(name) = &code.language {
        return languages
            .called(name)
            .ok_or_else(|| unknown(format!("`{name}`")));
    }
    let sources: Vec<&String> = code
        .files
        .keys()
        .filter(|name| languages.is_source(name))
        .collect();
    let entry = code
        .entry
        .as_ref()
        .filter(|entry| code.files.contains_key(*entry))
        .or(sources.iter().copied().find(|name| is_called_main(name)));
    let deciding = entry.map_or(sources, |entry| vec![entry]);
    let mut found: Vec<_> = deciding
        .iter()
        .filter_map(|name| languages.of_file(name))
        .collect();
    found.sort_by_key(|language| &language.name);
    found.dedup_by_key(|language| &language.name);
    match (&found[..], deciding.first()) {
        ([language], _) => Ok(language),
        ([], Some(name)) => Err(unknown(format!(".{} files", extension_of(name)))),
        ([], None) => Err(rejected("there is no source file")),
        ([first, second, ..], _) => Err(rejected(format!(
            "the files mix {} and {}; call the one to run `main`",
            first.title, second.title
        ))),
    }
}
