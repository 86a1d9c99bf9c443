//! Writes the part of a course that students get. It copies only what it knows to be meant for them.

mod problem;
mod settings;

use crate::course::{Course, Purpose};
use crate::engine::{Programs, RunSettings, Session, add_all_tests};
use crate::files::{read_settings, write_new};
use crate::model::{Blame, OrBlame, Result, bail};
use problem::Handout;
use std::collections::BTreeMap;
use std::path::Path;

type Files = BTreeMap<String, Vec<u8>>;

/// Returns how many files it wrote, and a line for each thing that it left out. If one of the files
/// exists already, none is written.
pub fn export(cases: &Path, settings: RunSettings, target: &Path) -> Result<(usize, Vec<String>)> {
    let mut session = Session::new(settings)?;
    let mut course = session.load(cases, &[], Purpose::Students)?;
    if !course.awaited_tests.is_empty() {
        session.isolate(&course, &[], Programs::Any)?;
        add_all_tests(
            &session.executor(&course.languages)?,
            &mut course.problems,
            &course.awaited_tests,
        )?;
    }
    let (files, left_out) = gather(&course)?;
    if let Some(taken) = files
        .keys()
        .map(|name| target.join(name))
        .find(|path| path.symlink_metadata().is_ok())
    {
        bail!(
            CommandLine,
            "{} already exists, so nothing was written: choose another folder",
            taken.display()
        );
    }
    for (name, bytes) in &files {
        write_new(&target.join(name), bytes)?;
    }
    Ok((files.len(), left_out))
}

fn gather(course: &Course) -> Result<(Files, Vec<String>)> {
    let original: toml::Table = match &course.config_path {
        Some(path) => read_settings(path)?.parse().reading(Blame::Course, path)?,
        None => toml::Table::new(),
    };
    let (mut files, mut left_out) = (BTreeMap::new(), Vec::new());
    let mut tables = toml::Table::new();
    for (problem, folder) in course.problems.iter().zip(&course.folders) {
        if problem.rules.is_package || folder.is_file() {
            left_out.push(format!(
                "{}: all of it, as it is a contest package",
                problem.name
            ));
        } else if problem.cases.iter().all(|case| case.hidden) {
            left_out.push(format!(
                "{}: all of it, as every case is hidden",
                problem.name
            ));
        } else {
            let handout = Handout::of(problem, folder, settings::for_students(&original, problem))?;
            files.extend(handout.files);
            left_out.extend(
                handout
                    .left_out
                    .iter()
                    .map(|what| format!("{}: {what}", problem.name)),
            );
            tables.insert(problem.name.clone(), handout.settings.into());
        }
    }
    if tables.is_empty() {
        bail!(
            Course,
            "there is no visible case or test to export:\n{}",
            left_out.join("\n")
        );
    }
    let mut config = toml::Table::new();
    config.extend(
        original
            .get("languages")
            .map(|languages| ("languages".into(), languages.clone())),
    );
    config.insert("problems".into(), tables.into());
    let heading = "# Check your work with: judge cases/ -s YOUR_FILE_OR_FOLDER\n# The course may have more cases, so your grade may differ.\n\n";
    files.insert("judge.toml".into(), format!("{heading}{config}").into());
    Ok((files, left_out))
}
