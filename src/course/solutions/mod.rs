//! Loads the programs under a problem's `submissions/`, with the verdicts that they must earn.
//! It does not run them, or decide whether they earned those verdicts.

mod expected;
mod rules;

use super::dialect::Dialect;
use super::loader::Loader;
use crate::files::first_bytes;
use crate::files::listing::{entries, source_at, subfolders};
use crate::files::yaml::read_yaml;
use crate::languages::Languages;
use crate::model::{Context, Problem, Result, Solution, Source};
use std::fs::File;
use std::path::Path;

/// How much of each source file is searched for a `#!` line and DOMjudge's comment.
const START_BYTES: u64 = 16 * 1024;

pub fn load(
    loader: &mut Loader,
    problem_folder: &Path,
    problem: &Problem,
    dialect: Dialect,
) -> Result<Vec<Solution>> {
    let root = problem_folder.join("submissions");
    if !root.is_dir() {
        return Ok(Vec::new());
    }
    let rules_path = root.join("submissions.yaml");
    let rules = read_yaml(&rules_path)?;
    let mut solutions = Vec::new();
    for (folder, folder_path) in subfolders(&root)? {
        for (name, path) in entries(&folder_path)? {
            if name.starts_with('-') || !path.exists() {
                continue;
            }
            let Some(mut solution) =
                read_solution(&folder, &name, &path, dialect, loader.languages)?
            else {
                continue;
            };
            let use_for_time_limit = rules::apply(&mut solution, &rules, &problem.cases)
                .context(rules_path.display())?;
            if !solution.expectation.demands_nothing() {
                solution.sets_time_limit =
                    use_for_time_limit.unwrap_or(sets_time_limit_by_default(&solution, dialect));
                solutions.push(solution);
            } else if !loader.is_for_students() {
                loader.notes.push(format!(
                    "{}: {} has no expected verdict, and is not run",
                    problem.name, solution.label
                ));
            }
        }
    }
    Ok(solutions)
}

/// Reads one solution. Returns `None` if the path holds no source file, as with a stray binary or a note.
fn read_solution(
    folder: &str,
    name: &str,
    path: &Path,
    dialect: Dialect,
    languages: &Languages,
) -> Result<Option<Solution>> {
    let mut source = source_at(path)?;
    let Some(start) = start_of_sources(&source, languages) else {
        return Ok(None);
    };
    let first_line = start.lines().next().unwrap_or_default();
    if first_line.starts_with("#!") && first_line.contains("python2") {
        source.language = Some("python2".into());
    }
    let mut expectation = expected::of_folder(folder, dialect)
        .or_else(|| expected::of_tag(&start))
        .unwrap_or_default();
    expectation.four_verdicts = dialect != Dialect::Native;
    Ok(Some(Solution {
        label: format!("{folder}/{name}"),
        source,
        expectation,
        sets_time_limit: false,
    }))
}

/// The first lines of every source file together, if there are any such files.
fn start_of_sources(source: &Source, languages: &Languages) -> Option<String> {
    let mut starts = Vec::new();
    for (name, path) in &source.files {
        if languages.is_source(name) {
            let bytes = File::open(path)
                .and_then(|file| first_bytes(file, START_BYTES))
                .unwrap_or_default();
            starts.push(String::from_utf8_lossy(&bytes).into_owned());
        }
    }
    if starts.is_empty() {
        return None;
    }
    Some(starts.join("\n"))
}

fn sets_time_limit_by_default(solution: &Solution, dialect: Dialect) -> bool {
    match dialect {
        Dialect::Native | Dialect::Legacy => solution.is_accepted(),
        Dialect::Modern => solution.expectation.forbids_timeouts(),
    }
}
