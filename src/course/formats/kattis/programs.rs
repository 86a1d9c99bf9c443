//! Finds a package's own programs: its output validators and its grader.

use super::kind::ProblemKind;
use crate::course::config::{NonNegative, Settings};
use crate::course::loader::Loader;
use crate::files::listing::{code_of, entries, source_at};
use crate::files::yaml::{Mapping, checked};
use crate::model::{Check, Code, Protocol, Result, Validator, bail};
use std::path::{Path, PathBuf};

/// A folder that holds one of these scripts is one program, in whatever language.
const SCRIPTS: [&str; 2] = ["run", "build"];

/// The most passes of a multi-pass problem that does not state them.
const DEFAULT_PASSES: u32 = 2;

/// Returns the checkers or the interactor of a package that asks for a custom validator.
pub fn custom_check(
    loader: &mut Loader,
    yaml: &Mapping,
    folder: &Path,
    kind: &ProblemKind,
    settings: &Settings,
) -> Result<Check> {
    let programs = validator_programs(loader, folder)?;
    let passes = match checked(yaml, "limits.validation_passes")? {
        _ if !kind.multi_pass => 1,
        Some(NonNegative(passes)) => passes as u32,
        None => DEFAULT_PASSES,
    };
    let mut validators: Vec<_> = programs
        .into_iter()
        .map(|code| Validator {
            code,
            protocol: Protocol::Kattis,
            max_points: 1.0,
            passes,
        })
        .collect();
    let has_replacement =
        settings.checker.is_some() || settings.interactor.is_some() || settings.compare.is_some();
    let needs_exactly_one = kind.interactive || kind.multi_pass;
    match validators.len() {
        0 if has_replacement => Ok(Check::default()),
        // The default validator may do for trying the package's own solutions, but not for grading students.
        0 if !needs_exactly_one && !loader.is_for_students() => {
            loader.notes.push(format!(
                "{} asks for a custom validator but has none; the default validator is used",
                folder.display()
            ));
            Ok(Check::default())
        }
        0 => bail!(
            Course,
            "{} asks for a custom validator but has none: add it, or put `validation: default` \
             in problem.yaml",
            folder.display()
        ),
        1 if kind.interactive => Ok(Check {
            interactor: validators.pop(),
            ..Check::default()
        }),
        2.. if needs_exactly_one => {
            bail!(
                Course,
                "{} has several output validators, but this kind of problem needs exactly one",
                folder.display()
            )
        }
        _ => Ok(Check {
            checkers: validators,
            ..Check::default()
        }),
    }
}

/// Reads the package's custom grader: the first program in `graders/`.
pub fn grader(loader: &Loader, folder: &Path) -> Result<Code> {
    let graders = programs_in(loader, &folder.join("graders"))?;
    let Some(grader) = graders.into_iter().next() else {
        bail!(
            Course,
            "{} says `grading: custom`, but graders/ holds no program",
            folder.display()
        );
    };
    Ok(grader)
}

/// The one program in `output_validator`, or else all those in `output_validators`.
fn validator_programs(loader: &Loader, folder: &Path) -> Result<Vec<Code>> {
    let mut single = folder.join("output_validator");
    // The program may lie one folder further down.
    if let [(_, inner)] = &entries(&single).unwrap_or_default()[..]
        && inner.is_dir()
    {
        single = inner.clone();
    }
    if is_program(loader, &single) {
        return Ok(vec![read_program(loader, &single)?]);
    }
    programs_in(loader, &folder.join("output_validators"))
}

fn programs_in(loader: &Loader, folder: &Path) -> Result<Vec<Code>> {
    let is_scripted = SCRIPTS.iter().any(|script| folder.join(script).is_file());
    let paths: Vec<PathBuf> = if is_scripted {
        vec![folder.into()]
    } else {
        let listing = entries(folder).unwrap_or_default();
        listing.into_iter().map(|(_, path)| path).collect()
    };
    paths
        .iter()
        .filter(|path| is_program(loader, path))
        .map(|path| read_program(loader, path))
        .collect()
}

/// Whether the path holds a source file or a script. Real packages keep templates, headers and binaries among
/// their programs.
fn is_program(loader: &Loader, path: &Path) -> bool {
    let is_runnable =
        |name: &String| SCRIPTS.contains(&name.as_str()) || loader.languages.is_source(name);
    source_at(path).is_ok_and(|source| source.files.keys().any(is_runnable))
}

fn read_program(loader: &Loader, path: &Path) -> Result<Code> {
    code_of(&loader.tool_source(path, None)?)
}
