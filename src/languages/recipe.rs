//! Settles what is to be compiled: the language, the files as they will lie, and where it starts.

use super::java;
use super::language::{Language, Languages, is_called_main};
use super::scan::mentions;
use crate::files::{decoded, first_bytes};
use crate::model::names::{extension_of, file_name_of, folder_of, stem_of};
use crate::model::{Code, Error, Rejection, Rules, error};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A Python file declares its encoding in its first two lines, so this much is searched for it.
const ENCODING_DECLARATION_BYTES: usize = 200;

/// Everything that decides what a build produces, apart from the toolchain.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Recipe {
    pub language: Arc<Language>,
    pub(super) files: BTreeMap<String, Vec<u8>>,
    /// The files that the compiler is given.
    pub(super) sources: Vec<String>,
    pub(super) entry: String,
    /// Included files that are not code, which the program finds in its working folder.
    pub(super) data: Vec<String>,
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
        let language = language_of(code, languages)?;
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
        let include = rules
            .include
            .iter()
            .find(|(name, _)| language.is_called(name))
            .map(|(_, code)| code)
            .or(rules.include.get("default"));
        if let Some(include) = include {
            recipe.overlay(
                &include.clone().with_constants(&rules.constants),
                rules,
                problem,
                &is_own,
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
        let is_code = is_source || self.language.is_header(name);
        let mut text = if is_code {
            first_bytes(decoded(text), u64::MAX).unwrap_or_default()
        } else {
            text.to_vec()
        };
        let mut staged = name.to_string();
        if is_source {
            // A comment saved in an old code page should not fail the build, so stray bytes are
            // replaced. A Python file that declares such an encoding is right as it is.
            if self.language.needs_utf8 && !declares_legacy_encoding(&text) {
                text = String::from_utf8_lossy(&text).into_owned().into();
            }
            staged = self.source_name(name, &text);
            if !self.sources.contains(&staged) {
                self.sources.push(staged.clone());
            }
        }
        self.files.insert(staged.clone(), text);
        staged
    }

    /// The name with an extension that the language knows and, for Java, its public class as stem.
    fn source_name(&self, name: &str, text: &[u8]) -> String {
        let required = if self.language.uses("{class}") {
            java::required_stem(text)
        } else {
            None
        };
        let stem = required.as_deref().unwrap_or(stem_of(name));
        let extensions = &self.language.extensions;
        let known = |extension: &str| extensions.iter().find(|known| *known == extension);
        let extension = known(extension_of(name))
            .or(known(&extension_of(name).to_lowercase()))
            .unwrap_or(&extensions[0]);
        format!("{}{stem}.{extension}", folder_of(name))
    }

    /// A scratch test or an old attempt beside the program would fail the link.
    fn drop_rival_mains(&mut self) {
        if self.sources.len() > 1
            && !self.language.uses("{class}")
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
    fn overlay(
        &mut self,
        include: &Code,
        rules: &Rules,
        problem: &str,
        is_own: &dyn Fn(&str) -> bool,
    ) {
        let mentioned = |stem: &str| {
            include
                .files
                .iter()
                .find(|(name, text)| is_own(name) && mentions(text, stem))
                .map(|(name, _)| name)
        };
        let mut importer = None;
        if !rules.include_overwrites {
            // The driver cannot know what students call their file, so it takes the name that the driver uses.
            let clashes = include.files.contains_key(&self.entry);
            let wanted = ["solution", problem]
                .into_iter()
                .find(|stem| mentioned(stem).is_some())
                .filter(|_| !self.language.uses("{class}"));
            importer = wanted.and_then(mentioned);
            for (index, stem) in wanted
                .into_iter()
                .chain(
                    [problem]
                        .into_iter()
                        .filter(|stem| mentioned(stem).is_some()),
                )
                .chain(clashes.then_some("solution"))
                .enumerate()
            {
                self.alias_entry(&format!("{stem}.{}", extension_of(&self.entry)), index == 0);
            }
        }
        let mut drivers = Vec::new();
        for (name, text) in &include.files {
            let staged = self.stage(name, text, is_own(name));
            if is_own(name) && (is_called_main(name) || self.language.has_main(text)) {
                drivers.insert(0, staged);
            } else if importer == Some(name) && self.language.main_pattern.is_empty() {
                drivers.push(staged);
            } else if !is_own(name) && !self.language.is_header(name) {
                self.data.push(staged);
            }
        }
        if let Some(driver) = drivers.into_iter().next() {
            self.entry = driver;
        }
    }

    /// Gives the entry file a second name, or with `rename` a new one.
    fn alias_entry(&mut self, name: &str, rename: bool) {
        if self.files.contains_key(name) || self.language.uses("{class}") {
            return;
        }
        self.files
            .insert(name.into(), self.files[&self.entry].clone());
        if rename {
            self.files.remove(&self.entry);
            self.sources
                .iter_mut()
                .filter(|source| **source == self.entry)
                .for_each(|source| *source = name.into());
            self.entry = name.into();
        }
    }

    /// Flags that let a header be found in any of the program's folders, after the system's.
    pub(super) fn header_folder_flags(&self) -> Vec<String> {
        let headers = self
            .files
            .keys()
            .filter(|name| self.language.is_header(name));
        let folders: BTreeSet<&str> = headers
            .map(|name| name.rsplit_once('/').map_or("", |(folder, _)| folder))
            .collect();
        folders
            .into_iter()
            .map(|folder| format!("-idirafter./{folder}"))
            .collect()
    }

    /// The language's tiny program that copies its input, which proves that the toolchain works.
    pub fn echo(language: &Arc<Language>) -> Option<Self> {
        if language.echo.is_empty() {
            return None;
        }
        let stem = if language.uses("{class}") {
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

/// Whether it starts with a line such as `# coding: latin-1`.
fn declares_legacy_encoding(text: &[u8]) -> bool {
    let start = &text[..text.len().min(ENCODING_DECLARATION_BYTES)];
    let start = String::from_utf8_lossy(start).to_lowercase();
    (start.contains("coding:") || start.contains("coding=")) && !start.contains("utf")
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
