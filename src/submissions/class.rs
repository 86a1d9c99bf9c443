//! Who handed in what: `-s` paths, and class folders and downloads.

use super::handin::{Handin, is_foreign_archive};
use super::matching::assign;
use super::problem_names::{problem_named, problem_within};
use crate::course::Course;
use crate::files::archive::{Budget, FOREIGN_NAMES, Unpacked, Unpacker, is_archive};
use crate::files::listing::{entries, name_of, natural_order, source_at};
use crate::model::names::stem_of;
use crate::model::{Author, Blame, OrBlame, Result, Work, bail, text};
use crate::sites;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// Returns the authors, and notes on files that belong to none of them.
pub fn load_authors(
    submissions: &[PathBuf],
    class: Option<&Path>,
    course: &Course,
    unpacker: &Unpacker,
) -> Result<(Vec<Author>, Vec<String>)> {
    let (mut authors, mut notes) = (Vec::new(), Vec::new());
    for path in submissions.iter().map(PathBuf::as_path).chain(class) {
        if !path.exists() {
            bail!(
                Submission,
                "{} does not exist: give the path of a submission or a class",
                path.display()
            );
        }
    }
    for path in submissions {
        // A student's checkout must not be able to point at the teacher's files.
        let link: PathBuf = path.components().collect();
        if link.is_symlink()
            && !link
                .canonicalize()
                .reading(Blame::Submission, path)?
                .starts_with(
                    link.with_file_name(".")
                        .canonicalize()
                        .reading(Blame::Submission, path)?,
                )
        {
            bail!(
                Submission,
                "{} is a link that leads out of its folder; if that is meant, give the real path",
                path.display()
            );
        }
        let author = if path.is_dir() || is_archive(path) {
            let name = name_of(path);
            let mut handin = Handin::new(
                if path.is_dir() { &name } else { stem_of(&name) },
                path,
                unpacker,
                &course.teachers_paths,
            );
            handin.add("", path, &[]);
            assign(handin, course, path.is_dir().then_some(path))
        } else {
            lone_file(path, course)?
        };
        authors.push((author, path.display().to_string()));
    }
    if let Some(path) = class {
        let mut members = class_members(path, course, unpacker, &mut notes)?;
        if members.is_empty() {
            bail!(
                Submission,
                "{} holds no authors: it needs a folder for each, or a course site's file names",
                path.display()
            );
        }
        members.sort_by(|a, b| {
            natural_order(&a.0.label, &b.0.label).then_with(|| a.0.id.cmp(&b.0.id))
        });
        authors.extend(members);
    }
    Ok((with_distinct_labels(authors), notes))
}

fn lone_file(path: &Path, course: &Course) -> Result<Author> {
    let label = path.display().to_string();
    if course.languages.of_file(&name_of(path)).is_none() {
        let known: Vec<&str> = course
            .languages
            .all()
            .iter()
            .map(|language| language.extensions[0].as_str())
            .collect();
        bail!(
            Submission,
            "{label} is in no language that is set up ({}); add its language under [languages] in judge.toml",
            known.join(", ")
        );
    }
    let graded: Vec<String> = course
        .problems
        .iter()
        .map(|problem| problem.name.clone())
        .collect();
    let (name, folder) = (name_of(path), name_of(&path.with_file_name(".")));
    let named = problem_named(&name, &graded)
        .or(problem_named(&folder, &graded))
        .or(problem_within(&name, &graded));
    let Some(problem) = named.or(graded
        .first()
        .filter(|_| graded.len() == 1)
        .map(String::as_str))
    else {
        bail!(
            Submission,
            "{label} is named for none of the problems ({}): rename it, or say which with -p",
            text::some_of(&graded, 10)
        );
    };
    Ok(Author {
        label,
        work: BTreeMap::from([(problem.into(), Work::Handed(source_at(path)?))]),
        ..Author::default()
    })
}

fn class_members(
    path: &Path,
    course: &Course,
    unpacker: &Unpacker,
    notes: &mut Vec<String>,
) -> Result<Vec<(Author, String)>> {
    let unpacked = match (path.is_dir(), is_archive(path)) {
        (true, _) => Unpacked {
            folder: path.into(),
            damaged: Vec::new(),
            links: Vec::new(),
            has_foreign_names: false,
        },
        (_, true) => unpacker
            .unpack(path, &mut Budget::for_teacher())
            .reading(Blame::Submission, path)?,
        _ => bail!(
            Submission,
            "{} is neither a folder nor a zip file; one source file goes after -s",
            path.display()
        ),
    };
    let root = class_root(unpacked.folder.clone(), course)?;
    let listing = entries(&root)?;
    let ownerless = unpacked
        .damaged
        .iter()
        .filter(|(file, _)| !listing.iter().any(|(_, entry)| file.starts_with(entry)));
    notes.extend(ownerless.map(|(_, reason)| format!("{}: {reason}", path.display())));
    if unpacked.has_foreign_names
        && course
            .problems
            .iter()
            .any(|problem| !problem.name.is_ascii())
    {
        // Work on those problems would look missing.
        bail!(Submission, "{} {FOREIGN_NAMES}", path.display());
    }
    notes.extend(
        unpacked
            .has_foreign_names
            .then(|| format!("{} {FOREIGN_NAMES}", path.display())),
    );

    let mut handins: BTreeMap<String, Handin> = BTreeMap::new();
    let site_names = sites::parse_all(&listing);
    let is_site_download = site_names.iter().any(Option::is_some);
    for ((name, entry), site_name) in listing.iter().zip(site_names) {
        let is_teachers = entry
            .canonicalize()
            .is_ok_and(|real| course.teachers_paths.contains(&real));
        let is_lone_solution =
            course.languages.is_source(name) && course.problems.len() == 1 && !is_site_download;
        let (key, label, inner) = match &site_name {
            _ if is_teachers => continue,
            _ if entry.is_symlink() && !entry.is_dir() => {
                notes.push(format!("{name} is a link, and is not followed"));
                continue;
            }
            Some(site) => (
                format!("/{}", site.key),
                site.author.as_str(),
                site.file.as_str(),
            ),
            None if entry.is_dir() => (name.clone(), name.as_str(), ""),
            None if is_archive(entry) => (name.clone(), stem_of(name), ""),
            None if is_lone_solution || is_foreign_archive(name) => (
                name.clone(),
                stem_of(name).trim_end_matches(".tar"),
                name.as_str(),
            ),
            None => {
                notes.push(format!("{name} belongs to no author, and is not graded"));
                continue;
            }
        };
        let handin = handins
            .entry(key)
            .or_insert_with(|| Handin::new(label, name.as_ref(), unpacker, &course.teachers_paths));
        if let Some(site) = &site_name {
            (handin.id, handin.late) = (Some(site.id.clone()), handin.late || site.late);
        }
        if site_name.as_ref().is_none_or(|site| !site.is_receipt) {
            handin.note_links(inner, entry, &unpacked.links);
            handin.add(inner, entry, &unpacked.damaged);
        }
    }
    let author = |handin: Handin| {
        let (origin, folder) = (handin.origin.clone(), root.join(&handin.origin));
        let shown_folder = (path.is_dir() && folder.is_dir()).then_some(folder.as_path());
        (assign(handin, course, shown_folder), origin)
    };
    Ok(handins.into_values().map(author).collect())
}

/// Inside Lemon's `source/`, and inside the folder that zipping leaves around a class.
fn class_root(folder: PathBuf, course: &Course) -> Result<PathBuf> {
    let listing = entries(&folder)?;
    let folders: Vec<&(String, PathBuf)> =
        listing.iter().filter(|(_, path)| path.is_dir()).collect();
    if folders.iter().any(|(name, _)| name == "source")
        && folders
            .iter()
            .all(|(name, _)| name == "source" || name == "data")
    {
        return Ok(folder.join("source"));
    }
    let [(_, only)] = folders[..] else {
        return Ok(folder);
    };
    if sites::parse_all(&listing).iter().any(Option::is_some)
        || listing
            .iter()
            .any(|(name, path)| is_archive(path) || course.languages.is_source(name))
    {
        return Ok(folder);
    }
    // A class of one looks alike, but that author's folder holds solutions rather than people.
    let inner = entries(only)?;
    let is_work = |(name, _): &(String, PathBuf)| {
        name == "src"
            || course.languages.is_source(name)
            || problem_named(name, &course.all_names).is_some()
    };
    let is_wrapper = sites::parse_all(&inner).iter().any(Option::is_some)
        || (inner
            .iter()
            .any(|(_, path)| path.is_dir() || is_archive(path))
            && !inner.iter().any(is_work));
    if is_wrapper {
        class_root(only.clone(), course)
    } else {
        Ok(folder)
    }
}

/// Namesakes get their id added, or else their path.
fn with_distinct_labels(mut authors: Vec<(Author, String)>) -> Vec<Author> {
    let marks: [fn(&Author, &str, usize) -> String; 2] = [
        |author, origin, _| author.id.clone().unwrap_or(origin.into()),
        |_, _, index| (index + 1).to_string(),
    ];
    for mark in marks {
        let mut counts: HashMap<String, usize> = HashMap::new();
        authors
            .iter()
            .for_each(|(author, _)| *counts.entry(author.label.clone()).or_default() += 1);
        for (index, (author, origin)) in authors
            .iter_mut()
            .enumerate()
            .filter(|(_, (author, _))| counts[&author.label] > 1)
        {
            author.label = format!("{} ({})", author.label, mark(author, origin, index));
        }
    }
    authors.into_iter().map(|(author, _)| author).collect()
}
