//! Where the files of a case that is being added belong, in the format of its problem.

use crate::course::{NO_INPUT, RESERVED_FOLDERS, classify, format_of, pairs};
use crate::files::listing::is_litter;
use crate::files::write_new;
use crate::model::{Problem, Result, bail};
use std::fmt;
use std::path::{Path, PathBuf};

/// The name and file paths of a case that is being added.
pub struct NewCase {
    pub(super) name: String,
    pub(super) input: PathBuf,
    pub(super) answer: PathBuf,
}

fn cases_folder(problem_folder: &Path) -> Result<PathBuf> {
    if problem_folder.is_file() {
        bail!(
            CommandLine,
            "{} is an archive: unpack it to add cases",
            problem_folder.display()
        );
    }
    Ok(problem_folder.join(format_of(problem_folder).cases_folder))
}

/// Whether a case saved under this name would be loaded again under the same name.
fn is_usable_name(name: &str) -> bool {
    let is_plain = name
        .split('/')
        .all(|part| !part.is_empty() && !is_litter(part))
        && !name.contains(char::is_control);
    let is_reserved = name
        .split_once('/')
        .is_some_and(|(first, _)| RESERVED_FOLDERS.contains(&first));
    let is_found_again = classify(&format!("{name}.in")).is_some_and(|(found, _)| found == name);
    is_plain && !is_reserved && is_found_again
}

/// Each `.in` file that has no answer yet, with the place where that answer belongs.
pub fn unanswered_inputs(problem_folder: &Path) -> Result<Vec<NewCase>> {
    let answer_extension = format_of(problem_folder).answer_extension;
    let mut unanswered = Vec::new();
    for (name, pair) in pairs(&cases_folder(problem_folder)?)? {
        if !pair.answers.is_empty() || !format_of(problem_folder).has_place_for(&name) {
            continue;
        }
        if let Some(answer) = pair
            .answer_beside_settings()
            .filter(|_| pair.inputs.is_empty())
        {
            unanswered.push(NewCase {
                name: name.clone(),
                input: NO_INPUT.into(),
                answer,
            });
        }
        for input in pair.inputs {
            if input
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("in"))
            {
                unanswered.push(NewCase {
                    name: name.clone(),
                    answer: input.with_extension(answer_extension),
                    input,
                });
            }
        }
    }
    Ok(unanswered)
}

impl NewCase {
    /// Chooses the paths for a new case. Fails if the name is taken, or would not load again as that name.
    pub(super) fn named(name: &str, problem: &Problem, problem_folder: &Path) -> Result<Self> {
        let folder = cases_folder(problem_folder)?;
        let format = format_of(problem_folder);
        let name = name.strip_suffix(".in").unwrap_or(name);
        if !is_usable_name(name) {
            bail!(
                CommandLine,
                "`{name}` cannot name a case: give NAME or GROUP/NAME, with no leading dot and no reserved folder"
            );
        }
        let name = format.new_case_name(name);
        if pairs(&folder)?.iter().any(|(taken, _)| *taken == name) {
            bail!(
                CommandLine,
                "{} already has a case called {name}: choose another name, or remove its files",
                problem.name
            );
        }
        Ok(Self {
            input: folder.join(format!("{name}.in")),
            answer: folder.join(format!("{name}.{}", format.answer_extension)),
            name,
        })
    }

    /// Writes both files or neither.
    pub fn save(&self, input: &[u8], answer: &[u8]) -> Result<()> {
        write_new(&self.input, input)?;
        write_new(&self.answer, answer).inspect_err(|_| _ = std::fs::remove_file(&self.input))
    }
}

impl fmt::Display for NewCase {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{} and {}",
            self.input.display(),
            self.answer.display()
        )
    }
}
