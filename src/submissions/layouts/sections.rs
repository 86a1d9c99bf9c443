//! A folder for each section of the course, with its authors or its own site download inside.

use super::reading::{Asked, Fit, Layout, LoneFiles, Reading, Survey, is_container};
use super::{attempts, plain, site};
use crate::files::archive::{Budget, bare_name, is_archive};
use crate::files::copies::{first_name, is_test_or_old_folder, names_a_piece_of_work};
use crate::files::listing::Listing;
use crate::languages::is_called_main;
use crate::model::{Blame, Context, Note, Result, bail};
use crate::sites::SITES;
use regex_lite::Regex;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub const LAYOUT: Layout = Layout {
    name: "sections",
    read,
};

static SECTION_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)^(?:sections?|sec|class|period|tutorial|recitation|cohort)(?:[-_ .]+\w+|\d\w*|[a-z])?$";
    Regex::new(pattern).expect("the pattern is fixed")
});

/// The evidence on whether one top-level folder is a section.
#[derive(Default)]
struct Signs {
    is_called_a_section: bool,
    is_a_site_download: bool,
    /// Whether work lies directly in it, as in an author's folder.
    holds_work: bool,
    /// The entries that could be people.
    people: Vec<String>,
    /// Whether two of those hold the same problem, or files of the same name.
    has_rivals: bool,
}

fn read(listing: &Listing, survey: &Survey, asked: Asked) -> Result<Reading> {
    let mut reading = Reading::default();
    let mut all_signs = Vec::new();
    let names_a_section = listing.iter().any(|(name, _)| SECTION_NAME.is_match(name));
    for (name, path) in listing {
        let folder = match asked {
            _ if path.is_dir() => path.clone(),
            Asked::Yes if is_archive(path) => unpacked(name, path, survey)?,
            _ => {
                // A file beside the section folders is still read as an author.
                let beside = plain::read(&[(name.clone(), path.clone())], survey, asked)?;
                all_signs.extend(beside.members.iter().map(|_| Signs {
                    holds_work: true,
                    ..Signs::default()
                }));
                absorb(&mut reading, beside, "");
                continue;
            }
        };
        let inside = if asked == Asked::Yes {
            survey.entries(&folder)?
        } else {
            survey.peek(&folder)
        };
        let mut signs = signs_of(name, &inside, survey, asked);
        // One author's folder at the top rules this layout out, so the rest need not be read.
        if asked == Asked::No && signs.holds_work && !names_a_section {
            return Ok(Reading::default());
        }
        let section = if signs.holds_work {
            plain::read(&[(name.clone(), path.clone())], survey, asked)?
        } else {
            read_section(&inside, survey, &mut signs)?
        };
        absorb(
            &mut reading,
            section,
            if signs.holds_work { "" } else { name },
        );
        all_signs.push(signs);
    }
    reading.fit = fit_of(&all_signs);
    Ok(reading)
}

fn unpacked(name: &str, path: &Path, survey: &Survey) -> Result<PathBuf> {
    let unpacked = survey
        .unpacker
        .unpack(path, &mut Budget::for_teacher(), Blame::Submission)
        .context(name)?;
    if let Some(reason) = unpacked.damaged.values().next() {
        bail!(Submission, "{name} is damaged: {reason}");
    }
    let wrapper = unpacked.folder.join(bare_name(name));
    Ok(
        if wrapper.is_dir() && survey.peek(&unpacked.folder).len() == 1 {
            wrapper
        } else {
            unpacked.folder
        },
    )
}

fn read_section(inside: &Listing, survey: &Survey, signs: &mut Signs) -> Result<Reading> {
    for site in SITES {
        let reading = site::read(site, inside, survey)?;
        if reading.fit == Fit::Clear {
            signs.is_a_site_download = true;
            return Ok(reading);
        }
    }
    let by_attempt = (attempts::LAYOUT.read)(inside, survey, Asked::No)?;
    if by_attempt.fit == Fit::Clear {
        Ok(by_attempt)
    } else {
        plain::read(inside, survey, Asked::No)
    }
}

/// Merges a section's reading into the whole. Authors of the same name in two sections stay separate, unless
/// a site's id shows that they are one person.
fn absorb(reading: &mut Reading, section: Reading, section_name: &str) {
    let inside = |name: &str| {
        if section_name.is_empty() {
            name.into()
        } else {
            format!("{section_name}/{name}")
        }
    };
    for mut member in section.members {
        if member.id.is_none() {
            member.origin = inside(&member.origin);
        }
        reading.add(member);
    }
    reading
        .notes
        .extend(section.notes.into_iter().map(|note| Note {
            text: inside(&note.text),
            ..note
        }));
}

fn signs_of(name: &str, inside: &Listing, survey: &Survey, asked: Asked) -> Signs {
    let mut signs = Signs {
        is_called_a_section: SECTION_NAME.is_match(name),
        ..Signs::default()
    };
    if SITES
        .iter()
        .any(|site| site::read(site, inside, survey).is_ok_and(|reading| reading.fit == Fit::Clear))
    {
        return signs;
    }
    let files_may_be_people = (signs.is_called_a_section || asked == Asked::Yes)
        && survey.lone_files() == LoneFiles::AreAuthors;
    let mut owners: HashMap<String, String> = HashMap::new();
    for (name, path) in inside {
        let could_be_a_person =
            files_may_be_people && !is_called_main(name) && survey.names.named(name).is_none();
        if survey.is_work(name, path) && !(could_be_a_person && survey.is_source(name, path)) {
            signs.holds_work = true;
            return signs;
        }
        let holds_code = is_container(name, path) || survey.is_source(name, path);
        if !holds_code || is_test_or_old_folder(name) || names_a_piece_of_work(name) {
            continue;
        }
        let person = first_name(if path.is_dir() { name } else { bare_name(name) });
        let works = if path.is_dir() {
            survey.works_in(path)
        } else {
            HashSet::from(["a file".into()])
        };
        for work in &works {
            signs.has_rivals |= *owners.entry(work.clone()).or_insert(person.clone()) != person;
        }
        if !works.is_empty() {
            signs.people.push(person);
        }
    }
    signs
}

fn fit_of(all: &[Signs]) -> Fit {
    let is_crowded = |signs: &Signs| signs.people.len() > 1;
    let is_named = |signs: &Signs| signs.is_called_a_section && !signs.holds_work;
    // An author's name may look like a section's, but their folder does not then hold several people.
    let is_sure =
        |signs: &Signs| signs.is_a_site_download || (is_named(signs) && is_crowded(signs));
    // In ada/part1, ada/part2, bo/part1 and bo/part2, the inner names repeat. People's names do not.
    let people: Vec<&String> = all.iter().flat_map(|signs| &signs.people).collect();
    let names_repeat = 3 * people.iter().collect::<HashSet<_>>().len() <= 2 * people.len();
    if all.is_empty() {
        Fit::No
    } else if all.iter().any(is_sure) || all.iter().all(is_named) {
        Fit::Clear
    } else if names_repeat || all.iter().any(|signs| signs.holds_work) {
        Fit::No
    } else if all.iter().all(|signs| signs.has_rivals) {
        Fit::Clear
    } else if all.iter().any(|signs| signs.has_rivals) {
        Fit::Possible
    } else {
        Fit::No
    }
}
