//! The table of ready linters.

use crate::languages::Words;
use crate::model::{Result, bail, text};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// One linter of linters.toml, which says what the keys mean.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinterEntry {
    pub extensions: Vec<String>,
    pub command: Words,
    pub with_config: Words,
    pub without_config: Words,
    pub also_needs: Option<String>,
    pub silencers: Option<String>,
    pub unreadable: Option<String>,
    pub crash: Option<String>,
    pub batches: bool,
    pub path_settings: Vec<String>,
    pub files: BTreeMap<String, String>,
}

pub static READY: LazyLock<BTreeMap<String, LinterEntry>> = LazyLock::new(|| {
    toml::from_str(include_str!("linters.toml")).expect("the built-in table is valid")
});

pub fn ready_linters() -> impl Iterator<Item = &'static str> {
    READY.keys().map(String::as_str)
}

pub fn check_linter_name(name: &str) -> Result<()> {
    if READY.contains_key(name) {
        return Ok(());
    }
    let advice = match text::nearest(name, ready_linters()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!(
            "there are {}, and `linter_command` runs any other",
            Vec::from_iter(ready_linters()).join(", ")
        ),
    };
    bail!(Course, "there is no linter `{name}`; {advice}")
}

/// The entry for a teacher's own command. That may be any linter, so it gets the silencers of them all.
pub fn entry_of_command(command: &[String]) -> LinterEntry {
    let silencers = READY.values().filter_map(|entry| entry.silencers.as_ref());
    let mut silencers: Vec<String> = silencers.map(|pattern| format!("(?:{pattern})")).collect();
    silencers
        .push(r"\btype: *ignore|\bnosec|\bnolint|cppcheck-suppress|shellcheck +disable".into());
    LinterEntry {
        command: Words(command.into()),
        silencers: Some(silencers.join("|")),
        ..LinterEntry::default()
    }
}
