//! Distinguishes a wrapper folder, which zipping leaves around a class, from the folder of its only author.

use super::reading::{Asked, Fit, LoneFiles, Survey, is_container};
use super::{attempts, by_problem, sections, site};
use crate::files::copies::{is_test_or_old, is_test_or_old_folder, names_a_piece_of_work};
use crate::files::listing::Listing;
use crate::languages::is_called_main;
use crate::model::Result;
use crate::model::names::stem_of;
use crate::source::{mentions, text_of};
use std::path::PathBuf;

/// So many entries, none of them named for a problem, are taken for a class and not for one author's files.
const CROWD: usize = 8;

/// Returns the entries inside the wrapper folder, or `None` if the listing is not a wrapper around a class.
pub fn inside(listing: &Listing, survey: &Survey) -> Result<Option<Vec<(String, PathBuf)>>> {
    let mut candidates = listing
        .iter()
        .filter(|(name, path)| is_container(name, path) || survey.is_source(name, path));
    let (Some((name, only)), None) = (candidates.next(), candidates.next()) else {
        return Ok(None);
    };
    if !only.is_dir()
        || only.is_symlink()
        || name == "source"
        || !site::fitting(listing, survey)?.is_empty()
    {
        return Ok(None);
    }
    let inner = survey.entries(only)?;
    if site::fitting(&inner, survey)?
        .iter()
        .any(|(_, reading)| reading.fit == Fit::Clear)
    {
        return Ok(Some(inner));
    }
    // With several problems, a folder that is named for one says what the files inside it solve.
    if survey.course.problems.len() > 1 && survey.names.named(name).is_some() {
        let by_section = (sections::LAYOUT.read)(&inner, survey, Asked::No)?;
        return Ok((by_section.fit == Fit::Clear).then_some(inner));
    }
    // A class of one looks alike, but that author's folder holds work rather than people.
    let holds_work = inner.iter().any(|(name, path)| survey.is_work(name, path));
    let holds_people = inner.iter().any(|(name, path)| is_container(name, path))
        && !holds_work
        && !attempts::holds_one_authors_attempts(&inner, survey);
    let by_problem = (by_problem::LAYOUT.read)(&inner, survey, Asked::No)?;
    let holds_problems = by_problem.fit == Fit::Clear && by_problem.members.len() > 1;
    let is_class = holds_people || holds_problems || holds_people_among_loose_files(&inner, survey);
    Ok(is_class.then_some(inner))
}

/// Whether a folder is a class despite holding loose source files, such as the teacher's solution or work
/// that was handed in without a folder.
fn holds_people_among_loose_files(inner: &Listing, survey: &Survey) -> bool {
    let could_be_a_person = |(name, path): &&(String, PathBuf)| {
        is_container(name, path)
            && !survey.is_work(name, path)
            && !is_test_or_old_folder(name)
            && !names_a_piece_of_work(name)
    };
    let mut containers: Vec<_> = inner.iter().filter(could_be_a_person).collect();
    containers.retain(|(_, path)| path.is_file() || !survey.works_in(path).is_empty());
    if attempts::holds_one_authors_attempts(inner, survey) {
        return false;
    }
    if survey.has_rivals(containers.iter().map(|(_, path)| path.as_path())) {
        return true;
    }
    let is_ones_own =
        |name: &str| name == "src" || is_called_main(name) || survey.names.within(name).is_some();
    if inner.iter().any(|(name, _)| is_ones_own(name)) {
        return false;
    }
    let is_loose =
        |(name, path): &&(String, PathBuf)| survey.is_source(name, path) && !is_test_or_old(name);
    let loose: Vec<_> = inner.iter().filter(is_loose).collect();
    let mut people = containers.len();
    if survey.lone_files() == LoneFiles::AreAuthors {
        people += loose
            .iter()
            .filter(|(name, _)| !names_a_piece_of_work(stem_of(name)))
            .count();
    }
    let uses_a_neighbour = |(name, path): &&(String, PathBuf)| {
        let text = text_of(path);
        let mut neighbours = loose
            .iter()
            .chain(&containers)
            .filter(|(other, _)| other != name);
        neighbours.any(|(other, _)| mentions(&text, stem_of(other)))
    };
    people >= CROWD || (people > 1 && !loose.iter().any(uses_a_neighbour))
}
