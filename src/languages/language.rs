//! The table of languages, and telling a file's language.

use super::scan::{mentions, without_comments};
use crate::model::names::{extension_of, stem_of};
use crate::model::{Result, bail};
use regex_lite::Regex;
use serde::{Deserialize, Deserializer, Serialize, de};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// Source files of languages that are not built in, so as to tell them from litter.
const OTHER_SOURCES: &[&str] = &[
    "adb", "awk", "bash", "cob", "cs", "d", "dart", "erl", "ex", "f90", "f95", "fs", "go", "hs",
    "jl", "kt", "lisp", "lua", "m", "ml", "nim", "p", "pas", "php", "pl", "plg", "py2", "r", "rb",
    "rkt", "scala", "scm", "sh", "swift", "ts", "vb", "zig",
];

/// A command or flags: a list, or a string that is split as a shell would, with nothing expanded.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Words(pub Vec<String>);

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a string or a list of strings")]
        enum Written {
            Line(String),
            List(Vec<String>),
        }
        match Written::deserialize(deserializer)? {
            Written::List(words) => Ok(Self(words)),
            Written::Line(line) => shlex::split(&line)
                .map(Self)
                .ok_or(de::Error::custom("a quotation mark is not closed")),
        }
    }
}

/// Declares [`Language`], and [`LanguageSettings`] with the same keys all optional.
macro_rules! language_keys {
    ($($(#[$doc:meta])* $key:ident: $kind:ty,)*) => {
        #[derive(Clone, Debug, Default, Serialize)]
        pub struct Language {
            pub name: String,
            $($(#[$doc])* pub $key: $kind,)*
        }

        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct LanguageSettings {
            $($key: Option<$kind>,)*
        }

        impl Language {
            fn apply(&mut self, settings: LanguageSettings) {
                $(if let Some(value) = settings.$key {
                    self.$key = value;
                })*
            }
        }
    };
}

language_keys! {
    title: String,
    /// Its other names in packages.
    aliases: Vec<String>,
    extensions: Vec<String>,
    /// Files that belong to a program without being compiled themselves.
    headers: Vec<String>,
    compile: Words,
    flags: Words,
    run: Words,
    time_factor: f64,
    /// MiB on top of the limit, for the runtime itself.
    memory_overhead: u32,
    allow_processes: bool,
    environment: Vec<String>,
    /// More paths that the toolchain needs to read.
    read: Vec<String>,
    /// Matches a file that has a main function.
    main_pattern: String,
    /// Arguments that make a version manager's shim print the real program or its prefix.
    locate: Words,
    version: Words,
    /// Whether its compiler stops at a stray byte, even in a comment.
    needs_utf8: bool,
    /// Given to the compiler unless the problem uses named files.
    streams_flag: String,
    static_flag: String,
    /// The number of cases from which quicker starts repay the slower link.
    static_from: usize,
    /// A header that is worth precompiling.
    precompile: String,
    /// A program that copies its input, to prove the toolchain.
    echo: String,
}

impl Language {
    fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            title: name.into(),
            time_factor: 1.0,
            version: Words(vec!["--version".into()]),
            ..Self::default()
        }
    }

    /// A validator that brings its own `build` or `run` script.
    pub(super) fn scripted(has_build: bool) -> Self {
        // Through a shell, which also runs a script that has no `#!` line.
        let words = |script: &str| {
            Words(
                ["/bin/sh", "-c", r#"exec "$0" "$@""#, script]
                    .map(String::from)
                    .into(),
            )
        };
        Self {
            compile: if has_build {
                words("{dir}/build")
            } else {
                Words::default()
            },
            run: words("{dir}/run"),
            ..Self::named("script")
        }
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
            || self
                .aliases
                .iter()
                .any(|alias| alias.eq_ignore_ascii_case(name))
    }

    pub fn is_header(&self, file: &str) -> bool {
        self.headers
            .iter()
            .any(|header| header.eq_ignore_ascii_case(extension_of(file)))
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        self.compile
            .0
            .iter()
            .chain(&self.run.0)
            .any(|word| word.contains(placeholder))
    }

    /// Never true for a language whose programs simply start at the top.
    pub fn has_main(&self, text: &[u8]) -> bool {
        !self.main_pattern.is_empty()
            && Regex::new(&self.main_pattern)
                .is_ok_and(|pattern| pattern.is_match(&without_comments(text)))
    }

    /// Of a program's sources, those where it may start. More than one is a doubt.
    pub fn entry_candidates<'a>(&self, sources: &[(&'a str, &[u8])]) -> Vec<&'a str> {
        let mut candidates = sources.to_vec();
        let is_imported = |name: &str| {
            sources
                .iter()
                .any(|(other, text)| *other != name && mentions(text, stem_of(name)))
        };
        type Test<'t> = &'t dyn Fn(&str, &[u8]) -> bool;
        let tests: [Test; 3] = [
            &|_, text| self.has_main(text),
            &|name, _| is_called_main(name),
            &|name, _| !is_imported(name),
        ];
        for test in tests {
            if candidates.len() > 1 {
                let passing: Vec<_> = candidates
                    .iter()
                    .copied()
                    .filter(|(name, text)| test(name, text))
                    .collect();
                candidates = if passing.is_empty() {
                    candidates
                } else {
                    passing
                };
            }
        }
        candidates.into_iter().map(|(name, _)| name).collect()
    }
}

pub(super) fn is_called_main(file: &str) -> bool {
    stem_of(file).trim_matches('_').eq_ignore_ascii_case("main")
}

/// Those of judge.toml come first, so that they win an extension.
#[derive(Clone, Debug)]
pub struct Languages(Vec<Arc<Language>>);

impl Languages {
    /// The built-in table with these changes. Commands with a relative path start from `base`.
    pub fn new(mut changes: BTreeMap<String, LanguageSettings>, base: &Path) -> Result<Self> {
        let built_in: BTreeMap<String, LanguageSettings> =
            toml::from_str(include_str!("languages.toml")).expect("the built-in table is valid");
        let mut languages = Vec::new();
        for (name, settings) in built_in {
            let mut language = Language::named(&name);
            language.apply(settings);
            let tools = |language: &Language| {
                [
                    language.compile.0.first().cloned(),
                    language.run.0.first().cloned(),
                ]
            };
            let (built_in_tools, changed): (_, Vec<_>) = (
                tools(&language),
                changes
                    .extract_if(.., |name, _| language.is_called(name))
                    .collect(),
            );
            for (_, settings) in changed {
                let own_locate = settings.locate.is_some();
                language.apply(settings);
                // Another tool need not understand the old one's arguments.
                if !own_locate && tools(&language) != built_in_tools && language.name != "python" {
                    language.locate = Words::default();
                }
            }
            languages.push(language);
        }
        for (name, settings) in changes {
            languages.insert(0, Language::named(&name));
            languages[0].apply(settings);
        }
        languages
            .into_iter()
            .map(|language| checked(language, base).map(Arc::new))
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn all(&self) -> &[Arc<Language>] {
        &self.0
    }

    pub fn called(&self, name: &str) -> Option<&Arc<Language>> {
        self.0.iter().find(|language| language.is_called(name))
    }

    /// `.C` is C++, but otherwise letter case does not matter.
    pub fn of_file(&self, file: &str) -> Option<&Arc<Language>> {
        let with = |extension: &str| {
            self.0
                .iter()
                .find(|language| language.extensions.iter().any(|known| known == extension))
        };
        with(extension_of(file)).or_else(|| with(&extension_of(file).to_lowercase()))
    }

    /// Whether it is source code, even of a language that is not in the table.
    pub fn is_source(&self, file: &str) -> bool {
        self.of_file(file).is_some()
            || OTHER_SOURCES.contains(&extension_of(file).to_lowercase().as_str())
    }
}

fn checked(mut language: Language, base: &Path) -> Result<Language> {
    const PLACEHOLDERS: [&str; 7] = [
        "{flags}",
        "{sources}",
        "{main}",
        "{binary}",
        "{dir}",
        "{class}",
        "{memory}",
    ];
    let name = language.name.clone();
    if language.extensions.is_empty() || language.run.0.is_empty() {
        bail!(
            Course,
            "[languages.{name}] is not built in (c, cpp, java, javascript, python, rust), so it needs `extensions` and `run`"
        );
    }
    if !(language.time_factor > 0.0 && language.time_factor <= 100.0) {
        bail!(
            Course,
            "`time_factor` of [languages.{name}] must be above 0 and at most 100"
        );
    }
    if let Err(error) = Regex::new(&language.main_pattern) {
        bail!(
            Course,
            "`main_pattern` of [languages.{name}] is not a regular expression: {error}"
        );
    }
    for word in language.compile.0.iter().chain(&language.run.0) {
        let is_placeholder = word
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'))
            .is_some_and(|inner| inner.chars().all(char::is_alphabetic));
        if is_placeholder && !PLACEHOLDERS.contains(&word.as_str()) {
            bail!(
                Course,
                "[languages.{name}] uses {word}, which is not one of {}",
                PLACEHOLDERS.join(" ")
            );
        }
    }
    language
        .extensions
        .iter_mut()
        .for_each(|extension| *extension = extension.trim_start_matches('.').into());
    let tools = [&mut language.compile, &mut language.run]
        .into_iter()
        .filter_map(|command| command.0.first_mut());
    for path in tools
        .filter(|tool| tool.contains('/') && !tool.starts_with('{'))
        .chain(&mut language.read)
    {
        *path = base.join(&*path).to_string_lossy().into();
    }
    Ok(language)
}
