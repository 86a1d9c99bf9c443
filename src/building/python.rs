//! How Python starts: warm where it can, and so that an author's own modules win over standard ones that
//! this machine loads at start-up, and can be imported from the top of their project.

use super::recipe::Recipe;
use crate::exec::{Job, WarmStart};
use crate::files::write_with_parents;
use crate::languages::Language;
use crate::model::Result;
use crate::model::names::folder_of;
use std::path::{Path, PathBuf};

const PLAIN_FLAGS: [&str; 5] = ["-B", "-s", "-u", "-X", "utf8"];

/// Where the hook lies in a build folder. A program with no module of its own needs none.
fn hook_folder(recipe: &Recipe, build: &Path) -> Option<PathBuf> {
    let is_module = |name: &String| *name != recipe.entry && recipe.language.is_source(name);
    let mut files = recipe.files.keys().chain(recipe.surrounding_files());
    let is_needed = recipe.language.name == "python"
        && recipe.language.own_commands.is_none()
        && files.any(is_module);
    is_needed.then(|| {
        build
            .join(".startup")
            .join(folder_of(&recipe.entry).trim_end_matches('/'))
            .components()
            .collect()
    })
}

pub fn write_hook(recipe: &Recipe, build: &Path) -> Result<()> {
    let Some(folder) = hook_folder(recipe, build) else {
        return Ok(());
    };
    let hook = include_bytes!("sitecustomize.py");
    write_with_parents(&folder.join("sitecustomize.py"), hook)
}

/// The PYTHONPATH on which Python finds the hook, ahead of whatever path judge.toml gives it.
pub fn path_with_hook(recipe: &Recipe, build: &Path) -> Option<String> {
    let mut path = hook_folder(recipe, build)?.display().to_string();
    let mut settings = recipe.language.environment.iter();
    if let Some(given) = settings.find_map(|setting| setting.strip_prefix("PYTHONPATH=")) {
        path += &format!(":{given}");
    }
    Some(path)
}

/// `preload` is Python code for the warm parent to run. A job whose start could differ in any other
/// way, such as by a search path, starts cold.
pub fn warm_start(job: &Job, language: &Language, preload: &str) -> Option<WarmStart> {
    let flags = &language.flags.0;
    let is_usual = language.name == "python"
        && language.own_commands.is_none()
        && language.run.0[1..] == ["{flags}", "{main}"];
    // With -s, the parent loads nothing from its home folder, which holds a student's files.
    let has_plain_flags = flags.iter().any(|flag| flag == "-s")
        && flags
            .iter()
            .all(|flag| PLAIN_FLAGS.contains(&flag.as_str()));
    let has_search_path = job
        .environment
        .iter()
        .any(|variable| variable.as_encoded_bytes().starts_with(b"PYTHONPATH="));
    if !language.warm_start || !is_usual || !has_plain_flags || has_search_path {
        return None;
    }
    let interpreter_words = 1 + flags.len();
    let mut parent = job.command[..interpreter_words].to_vec();
    parent.extend(["-c", include_str!("warm_parent.py"), preload].map(Into::into));
    Some(WarmStart {
        parent,
        interpreter_words,
    })
}
