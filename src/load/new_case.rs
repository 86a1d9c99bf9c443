//! Where a case that is being added belongs.

use super::case_names::classify;
use super::kattis::is_package;
use super::native::{RESERVED_FOLDERS, pairs};
use super::tree::is_litter;
use crate::files::write_new;
use crate::model::{Problem, Result, bail};
use std::fmt;
use std::path::{Path, PathBuf};

pub struct NewCase {
    input: PathBuf,
    answer: PathBuf,
}

/// The folder of a problem's cases, and the extension of their answers.
fn layout(problem: &Path) -> Result<(PathBuf, &'static str)> {
    if problem.is_file() {
        bail!("{} is an archive: unpack it to add cases", problem.display());
    }
    Ok(if is_package(problem) { (problem.join("data"), "ans") } else { (problem.into(), "out") })
}

/// Each `.in` file that has no answer yet, and where that answer belongs.
pub fn unanswered_inputs(problem: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let (folder, extension) = layout(problem)?;
    let is_case = |name: &str| !is_package(problem) || name.starts_with("sample/") || name.starts_with("secret/");
    let inputs = pairs(&folder)?
        .into_iter()
        .filter(|(name, pair)| pair.answers.is_empty() && is_case(name))
        .flat_map(|(_, pair)| pair.inputs);
    let inputs = inputs.filter(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("in")));
    Ok(inputs.map(|input| (input.clone(), input.with_extension(extension))).collect())
}

impl NewCase {
    /// Refuses a name that is taken, or that would not be found again.
    pub fn named(name: &str, problem: &Problem, problem_folder: &Path) -> Result<Self> {
        let (folder, extension) = layout(problem_folder)?;
        let name = name.strip_suffix(".in").unwrap_or(name);
        let is_plain =
            name.split('/').all(|part| !part.is_empty() && !is_litter(part)) && !name.contains(char::is_control);
        let is_reserved = name.split_once('/').is_some_and(|(first, _)| RESERVED_FOLDERS.contains(&first));
        if !is_plain || is_reserved || classify(&format!("{name}.in")).is_none_or(|(found, _)| found != name) {
            bail!("`{name}` cannot name a case: give NAME or GROUP/NAME, with no leading dot and no reserved folder");
        }
        let needs_group = is_package(problem_folder) && !name.starts_with("sample/") && !name.starts_with("secret/");
        let name = if needs_group { format!("secret/{name}") } else { name.into() };
        if pairs(&folder)?.iter().any(|(taken, _)| *taken == name) {
            bail!("{} already has a case called {name}: choose another name, or remove its files", problem.name);
        }
        Ok(Self { input: folder.join(format!("{name}.in")), answer: folder.join(format!("{name}.{extension}")) })
    }

    /// Both files or neither.
    pub fn save(&self, input: &[u8], answer: &[u8]) -> Result<()> {
        write_new(&self.input, input)?;
        write_new(&self.answer, answer).inspect_err(|_| _ = std::fs::remove_file(&self.input))
    }
}

impl fmt::Display for NewCase {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} and {}", self.input.display(), self.answer.display())
    }
}
