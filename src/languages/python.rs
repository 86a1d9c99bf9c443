//! Lets an author's own Python modules win over standard ones that this machine loads at start-up,
//! as they do on a machine that loads none, and be imported from the top of their project.

use super::recipe::Recipe;
use crate::files::write_with_parents;
use crate::model::Result;
use crate::model::names::folder_of;
use std::path::{Path, PathBuf};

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
