//! Loads the course that a request names: its settings, its languages and each of its problems.

use super::config::{Config, repository_root};
use super::configure::configure;
use super::find::{Found, find_problems, unpack};
use super::formats::format_of;
use super::loader::Loader;
use super::problem_names::{self, NAMES_SHOWN};
use super::request::Request;
use crate::files::archive::{Unpacker, is_archive};
use crate::languages::Languages;
use crate::model::{Case, Context, Error, Problem, Result, bail, text};
use std::path::{Path, PathBuf};

pub struct Course {
    pub problems: Vec<Problem>,
    /// Each problem's folder, or its archive.
    pub folders: Vec<PathBuf>,
    /// Every problem's name, even of those that were not asked for.
    pub all_names: Vec<String>,
    pub languages: Languages,
    pub notes: Vec<String>,
    /// What no program may read.
    pub secrets: Vec<PathBuf>,
    /// The folders that never hold a student's work.
    pub teachers_paths: Vec<PathBuf>,
}

pub fn load_course(request: &Request, unpacker: &Unpacker) -> Result<Course> {
    check_cases_path(request.cases)?;
    let config = Config::load(request.config, request.cases)?;
    let languages = languages_of(&config)?;
    let layout = find_problems(request, &config, unpacker)?;
    let name_notes = problem_names::check(&layout, request, &config)?;

    let mut wanted = layout.problems;
    let all_names = wanted.iter().map(|found| found.name.clone()).collect();
    wanted.retain(|found| request.wants(&found.name));
    let mut loader = Loader {
        config: &config,
        languages: &languages,
        overrides: request.overrides,
        purpose: request.purpose,
        notes: [layout.notes, name_notes].concat(),
        teachers_paths: vec![request.cases.into()],
    };
    let problems = load_problems(&wanted, &mut loader, unpacker)?;

    let teachers_paths = loader
        .teachers_paths
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    let mut secrets = loader.teachers_paths;
    secrets.extend(config.path.clone());
    secrets.extend(repository_root(request.cases));
    Ok(Course {
        problems,
        folders: wanted.into_iter().map(|found| found.path).collect(),
        all_names,
        notes: loader.notes,
        languages,
        secrets,
        teachers_paths,
    })
}

fn check_cases_path(cases: &Path) -> Result<()> {
    if !cases.exists() {
        bail!(
            CommandLine,
            "{} does not exist: give the folder that holds the cases, or start one with \
             `judge init DIR`",
            cases.display()
        );
    }
    if !cases.is_dir() && !is_archive(cases) {
        bail!(
            CommandLine,
            "{} is not a folder of cases or a zipped package; a submission goes after -s",
            cases.display()
        );
    }
    Ok(())
}

/// Goes on after a faulty problem, so that one error can name every fault.
fn load_problems(
    wanted: &[Found],
    loader: &mut Loader,
    unpacker: &Unpacker,
) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    let mut faults = Vec::new();
    for found in wanted {
        match load_problem(found, loader, unpacker) {
            Ok(problem) => problems.push(problem),
            Err(fault) => faults.push(fault),
        }
    }
    let Some(error) = faults.into_iter().reduce(Error::followed_by) else {
        return Ok(problems);
    };
    if problems.is_empty() {
        return Err(error);
    }
    let sound: Vec<&String> = problems.iter().map(|problem| &problem.name).collect();
    let sound = text::some_of(&sound, NAMES_SHOWN);
    Err(error.followed_by(format_args!("-p can still pick from: {sound}")))
}

fn load_problem(found: &Found, loader: &mut Loader, unpacker: &Unpacker) -> Result<Problem> {
    let folder = if found.path.is_file() {
        unpack(&found.path, unpacker)?
    } else {
        found.path.clone()
    };
    let format = format_of(&folder);
    let mut problem = (format.load)(loader, &found.name, &folder)?;
    if problem.cases.is_empty() {
        // New cases copy their options from the first, so a blank case stands in to carry them.
        problem.cases.push(Case::default());
        let settings = loader.settings_with_defaults(&found.name);
        configure(loader, &mut problem, &settings)?;
    }
    loader.teachers_paths.push(found.path.clone());
    // A link may lead anywhere, and answers must be out of reach there too.
    for case in &problem.cases {
        if let Some(answer) = &case.answer
            && answer.is_symlink()
        {
            loader.teachers_paths.push(answer.clone());
        }
    }
    Ok(problem)
}

fn languages_of(config: &Config) -> Result<Languages> {
    let folder = std::path::absolute(config.folder().join(".")).unwrap_or_default();
    Languages::new(config.top.languages.clone(), &folder).context(config.name())
}

/// The languages of the given judge.toml, or of the one nearest to the current folder.
pub fn load_languages(config: Option<&Path>) -> Result<Languages> {
    languages_of(&Config::load(config, ".".as_ref())?)
}
