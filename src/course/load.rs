//! Finds the problems under CASES, whatever their layout.

use super::case_names::{Side, classify, side_of_folder};
use super::config::{Config, repository_root};
use super::formats::native::{self, RESERVED_FOLDERS};
use super::formats::{self, format_of};
use super::loader::{Loader, Overrides, Purpose};
use crate::files::archive::{Unpacker, holds_file_named, is_archive};
use crate::files::listing::{entries, entries_where, name_of, subfolders};
use crate::languages::Languages;
use crate::model::names::stem_of;
use crate::model::{Blame, Case, Context, OrBlame, Problem, Result, bail, text};
use std::path::{Path, PathBuf};

/// How far down a contest folder's packages may lie: `contest/day1/problems/NAME`.
const CONTEST_DEPTH: usize = 3;

pub struct Request<'a> {
    pub cases: &'a Path,
    pub config: Option<&'a Path>,
    /// All of them if empty.
    pub problems: &'a [String],
    pub overrides: Overrides,
    pub purpose: Purpose,
}

pub struct Course {
    pub problems: Vec<Problem>,
    /// Each problem's folder, or its archive.
    pub folders: Vec<PathBuf>,
    /// With the problems that were not asked for.
    pub all_names: Vec<String>,
    pub languages: Languages,
    pub notes: Vec<String>,
    /// What no program may read.
    pub secrets: Vec<PathBuf>,
    /// The folders that never hold a student's work.
    pub teachers_paths: Vec<PathBuf>,
}

struct Found {
    name: String,
    path: PathBuf,
}

pub fn load_course(request: &Request, unpacker: &Unpacker) -> Result<Course> {
    let cases = request.cases;
    if !cases.exists() {
        bail!(
            Course,
            "{} does not exist: give the folder that holds the cases, or start one with `judge init DIR`",
            cases.display()
        );
    }
    if !cases.is_dir() && !is_archive(cases) {
        bail!(
            Course,
            "{} is not a folder of cases or a zipped package; a submission goes after -s",
            cases.display()
        );
    }
    let config = Config::load(request.config, cases)?;
    let languages = languages_of(&config)?;
    let mut loader = Loader {
        config: &config,
        languages: &languages,
        overrides: request.overrides,
        purpose: request.purpose,
        notes: Vec::new(),
        secrets: vec![cases.into()],
    };
    let root = if cases.is_dir() {
        cases.into()
    } else {
        unwrapped(unpacker.unpack_package(cases)?)?
    };
    let root_name = if cases.is_dir() {
        name_of(cases)
    } else {
        stem_of(&name_of(cases)).into()
    };
    let found = find_problems(&root, &root_name, &mut loader, request)?;
    let all_names: Vec<String> = found.iter().map(|found| found.name.clone()).collect();
    check_names(&found, request, &mut loader, root == found[0].path)?;

    let is_asked = |name: &str| {
        request
            .problems
            .iter()
            .any(|asked| asked.trim_end_matches('/') == name)
    };
    let (mut problems, mut folders, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for found in found
        .into_iter()
        .filter(|found| request.problems.is_empty() || is_asked(&found.name))
    {
        match load_problem(&found, &mut loader, unpacker) {
            Ok(problem) => problems.push(problem),
            Err(fault) => faults.push(fault.to_string()),
        }
        folders.push(found.path);
    }
    if !faults.is_empty() {
        let sound: Vec<&str> = problems
            .iter()
            .map(|problem| problem.name.as_str())
            .collect();
        faults.extend(
            (!sound.is_empty())
                .then(|| format!("-p can still pick from: {}", text::some_of(&sound, 20))),
        );
        bail!(Course, "{}", faults.join("\n"));
    }
    let Loader {
        notes,
        secrets: teachers_paths,
        ..
    } = loader;
    let secrets = teachers_paths
        .iter()
        .cloned()
        .chain(config.path.clone())
        .chain(repository_root(cases))
        .collect();
    let teachers_paths = teachers_paths
        .iter()
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    Ok(Course {
        problems,
        folders,
        all_names,
        languages,
        notes,
        secrets,
        teachers_paths,
    })
}

fn load_problem(
    Found { name, path }: &Found,
    loader: &mut Loader,
    unpacker: &Unpacker,
) -> Result<Problem> {
    let folder = if path.is_file() {
        unwrapped(unpacker.unpack_package(path)?)?
    } else {
        path.clone()
    };
    let mut problem = (format_of(&folder).load)(loader, name, &folder)?;
    if problem.cases.is_empty() {
        // New cases copy their options from the first.
        problem.cases.push(Case::default());
        loader.configure(
            &mut problem,
            &loader.own_settings(name).over(&loader.config.top),
        )?;
    }
    loader.secrets.push(path.clone());
    // A link may lead anywhere, and answers must be out of reach there too.
    loader.secrets.extend(
        problem
            .cases
            .iter()
            .filter_map(|case| case.answer.clone())
            .filter(|answer| answer.is_symlink()),
    );
    Ok(problem)
}

fn languages_of(config: &Config) -> Result<Languages> {
    let folder = std::path::absolute(config.folder().join(".")).unwrap_or_default();
    Languages::new(config.top.languages.clone(), &folder).context(config.name())
}

/// Those of the given judge.toml, or of the one nearest to the current folder.
pub fn load_languages(config: Option<&Path>) -> Result<Languages> {
    languages_of(&Config::load(config, ".".as_ref())?)
}

/// Inside the single folder that zipping a folder leaves around everything.
fn unwrapped(folder: PathBuf) -> Result<PathBuf> {
    Ok(match &entries(&folder)?[..] {
        [(_, inner)] if inner.is_dir() && !formats::is_package(&folder) => inner.clone(),
        _ => folder,
    })
}

fn find_problems(
    root: &Path,
    root_name: &str,
    loader: &mut Loader,
    request: &Request,
) -> Result<Vec<Found>> {
    let itself = || {
        vec![Found {
            name: root_name.into(),
            path: root.into(),
        }]
    };
    if formats::is_package(root) {
        return Ok(itself());
    }
    let inner = subfolders(root)?;
    let lists_inner = inner.iter().any(|(name, _)| loader.config.lists(name));
    if loader.config.lists(root_name) && !lists_inner {
        return Ok(itself());
    }
    let mut found = packages_in(root, CONTEST_DEPTH)?;
    let is_contest = !found.is_empty();
    // A contest's tools have templates such as contest.yaml.in.
    let is_case_file = |name: &str| {
        name != "a.out"
            && classify(name).is_some_and(|(_, side)| side == Side::Answer || !is_contest)
    };
    let files = entries_where(root, |entry| {
        is_case_file(&entry.file_name().to_string_lossy())
    })?;
    let own_case = inner
        .iter()
        .find(|(name, _)| side_of_folder(name).is_some())
        .or(files.iter().find(|(_, path)| !path.is_dir()));
    let mut empty = Vec::new();
    for (name, path) in inner.iter().filter(|(name, _)| {
        side_of_folder(name).is_none() && !RESERVED_FOLDERS.contains(&name.as_str())
    }) {
        if found.iter().any(|package| package.path.starts_with(path)) {
            continue;
        }
        // Beside packages lie tools and statements, with the odd sample input.
        let is_case = |pair: &native::Pair| {
            !is_contest || !(pair.inputs.is_empty() || pair.answers.is_empty())
        };
        if loader.config.lists(name) || native::pairs(path)?.iter().any(|(_, pair)| is_case(pair)) {
            found.push(Found {
                name: name.clone(),
                path: path.clone(),
            });
        } else if !is_contest {
            empty.push(format!(
                "{} holds no cases, and is not graded",
                path.display()
            ));
        }
    }
    // A problem that judge.toml has only just named gets its folder with its first case.
    let is_new = |name: &&String| {
        request.purpose == Purpose::Writing
            && loader.config.lists(name)
            && found.iter().all(|found| found.name != **name)
    };
    let new: Vec<&String> = request.problems.iter().filter(is_new).collect();
    found.extend(new.into_iter().map(|name| Found {
        name: name.clone(),
        path: root.join(name),
    }));
    found.sort_by(|a, b| crate::files::listing::natural_order(&a.name, &b.name));
    let lies_among_problems = root.canonicalize().is_ok_and(|root| {
        root.parent()
            .is_some_and(|parent| parent.ends_with("cases"))
    });
    match (own_case, found.first()) {
        (Some(_), None) => Ok(itself()),
        (Some(_), Some(_)) if lies_among_problems && !lists_inner && !is_contest => Ok(itself()),
        (Some((_, stray)), Some(problem)) => bail!(
            Course,
            "{} can be read two ways: as one problem, since it holds {}, or as several, since it holds {}. Move that stray case into a problem's folder, or name the one problem in judge.toml as [problems.{root_name}]",
            root.display(),
            stray.display(),
            problem.path.display()
        ),
        (None, None) => {
            bail!(
                Course,
                "{} holds no cases: add PROBLEM/NAME.in and PROBLEM/NAME.out to it",
                root.display()
            )
        }
        (None, Some(_)) => {
            loader.notes.extend(
                empty
                    .into_iter()
                    .filter(|_| request.purpose != Purpose::Writing),
            );
            Ok(found)
        }
    }
}

fn packages_in(folder: &Path, depth: usize) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for (name, path) in subfolders(folder)? {
        if formats::is_package(&path) {
            found.push(Found { name, path });
        } else if depth > 1 && !RESERVED_FOLDERS.contains(&name.as_str()) {
            found.extend(packages_in(&path, depth - 1)?);
        }
    }
    let archives = if depth == CONTEST_DEPTH {
        entries_where(folder, |entry| is_archive(&entry.path()))?
    } else {
        Vec::new()
    };
    for (name, path) in archives {
        if !path.with_extension("").is_dir()
            && holds_file_named(&path, &formats::marker_files()).reading(Blame::Course, &path)?
        {
            found.push(Found {
                name: stem_of(&name).into(),
                path,
            });
        }
    }
    Ok(found)
}

fn check_names(
    found: &[Found],
    request: &Request,
    loader: &mut Loader,
    is_single: bool,
) -> Result<()> {
    let names = || found.iter().map(|found| found.name.as_str());
    if let Some([first, second]) = found
        .array_windows()
        .find(|[first, second]| first.name == second.name)
    {
        bail!(
            Course,
            "{} and {} are two problems of one name: rename one, or grade them apart",
            first.path.display(),
            second.path.display()
        );
    }
    if let Some(asked) = request
        .problems
        .iter()
        .find(|asked| !names().any(|name| name == asked.trim_end_matches('/')))
    {
        let advice = text::nearest(asked, names()).map_or(
            format!(
                "there are {}",
                text::some_of(&names().collect::<Vec<_>>(), 20)
            ),
            |name| format!("did you mean `{name}`?"),
        );
        bail!(
            Course,
            "{} has no problem `{asked}`; {advice}",
            request.cases.display()
        );
    }
    let config = loader.config;
    let has_folder = |listed: &str| {
        names().any(|name| name == listed)
            || (is_single && request.cases.join("..").join(listed).is_dir())
    };
    for listed in config
        .top
        .problems
        .keys()
        .filter(|listed| !has_folder(listed))
    {
        // A slip of the pen would silently drop that problem's tolerance or checker. `hw1` beside `hw2` is none.
        let letters = |name: &str| {
            name.chars()
                .filter(|character| !character.is_ascii_digit())
                .collect::<String>()
        };
        let is_slip = |name: &&str| {
            name.eq_ignore_ascii_case(listed)
                || (name.len() > 3
                    && letters(name) != letters(listed)
                    && strsim::damerau_levenshtein(name, listed) == 1)
        };
        if let Some(meant) = names().filter(|name| !config.lists(name)).find(is_slip) {
            bail!(
                Course,
                "{} has [problems.{listed}], but the folder is called {meant}; rename one of them",
                config.name()
            );
        }
        if !is_single && names().any(|name| config.lists(name)) {
            loader.notes.push(format!(
                "{} has [problems.{listed}], but {} has no such folder",
                config.name(),
                request.cases.display()
            ));
        }
    }
    Ok(())
}
