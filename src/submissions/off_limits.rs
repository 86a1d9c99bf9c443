//! What never counts as an author's own, even where it lies in their folder: the course, copies of
//! its cases, other authors' work, and the judge's own output.

use crate::course::{Course, classify};
use crate::files::cleaned;
use crate::files::listing::{download_entries, name_of};
use crate::languages::{Languages, is_called_main};
use crate::model::names::stem_of;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Recognises the paths and copied files that must not be taken for an author's work.
pub struct OffLimits<'a> {
    /// Real paths, with links resolved.
    paths: HashSet<PathBuf>,
    /// The cases' inputs and answers, by file name.
    case_files: HashMap<String, Vec<&'a Path>>,
    /// The digests of those files' texts, computed when an author first has a file that may be a copy.
    case_digests: OnceLock<HashSet<blake3::Hash>>,
    languages: &'a Languages,
    problems: HashSet<&'a str>,
    /// What a copy of the course's folder of problems would be called.
    cases_names: [String; 2],
}

impl<'a> OffLimits<'a> {
    /// Collects the course's paths, and `others`, which are further paths to keep out and need not exist.
    pub fn new(course: &'a Course, others: impl Iterator<Item = PathBuf>) -> Self {
        let mut paths: HashSet<PathBuf> = course.teachers_paths.iter().cloned().collect();
        paths.extend(others.filter_map(|path| path.canonicalize().ok()));
        let mut case_files: HashMap<String, Vec<&Path>> = HashMap::new();
        for case in course.problems.iter().flat_map(|problem| &problem.cases) {
            for path in [&case.input].into_iter().chain(&case.answer) {
                case_files.entry(name_of(path)).or_default().push(path);
            }
        }
        let own_name = course.teachers_paths.first().map(|cases| name_of(cases));
        Self {
            paths,
            case_files,
            case_digests: OnceLock::new(),
            languages: &course.languages,
            problems: course.all_names.iter().map(String::as_str).collect(),
            cases_names: ["cases".into(), own_name.unwrap_or_default()],
        }
    }

    /// Whether this exact path, with links resolved, is off limits.
    pub fn holds(&self, real_path: &Path) -> bool {
        self.paths.contains(real_path)
    }

    /// Whether the path lies in something off limits, below the author's own folder `root`.
    pub fn covers(&self, real_path: &Path, root: &Path) -> bool {
        real_path
            .ancestors()
            .take_while(|above| *above != root)
            .any(|above| self.holds(above))
    }

    /// Whether this is a copy of the course's folder of problems, as in a repository made from the
    /// teacher's. It may hold answers, hidden cases and the teacher's solutions.
    pub fn is_copy_of_cases(&self, folder: &Path) -> bool {
        if !self.cases_names.contains(&name_of(folder)) {
            return false;
        }
        let holds_cases = |problem: &Path| {
            let entries = download_entries(problem).unwrap_or_default();
            let is_sign = |name: &str| {
                self.case_files.contains_key(name)
                    || ["submissions", "problem.yaml"].contains(&name)
            };
            entries.iter().any(|(name, _)| is_sign(name)) || name_of(folder) == "cases"
        };
        let entries = download_entries(folder).unwrap_or_default();
        entries.iter().any(|(name, path)| {
            self.problems.contains(name.as_str()) && path.is_dir() && holds_cases(path)
        })
    }

    /// Lists the programs in a copy of the folder of problems that look like solutions, such as `sum/sum.py`.
    pub fn programs_in(&self, copy: &Path) -> Vec<String> {
        let mut programs = Vec::new();
        for (problem, folder) in download_entries(copy).unwrap_or_default() {
            for (name, _) in download_entries(&folder).unwrap_or_default() {
                let is_named =
                    stem_of(&name).eq_ignore_ascii_case(&problem) || is_called_main(&name);
                if is_named && self.languages.is_source(&name) {
                    programs.push(format!("{problem}/{name}"));
                }
            }
        }
        programs
    }

    /// Whether the file is a copy of a case's input or answer. It must be named like one, and either have the
    /// same text as one, or the same file name and parent folder name.
    pub fn is_copy_of_a_case_file(&self, file: &Path) -> bool {
        let name = name_of(file);
        let namesakes = self.case_files.get(&name);
        if namesakes.is_none() && classify(&name).is_none() {
            return false;
        }
        let folder_name = |path: &Path| path.parent().map(name_of);
        if namesakes
            .into_iter()
            .flatten()
            .any(|original| folder_name(original) == folder_name(file))
        {
            return true;
        }
        let digests = self.case_digests.get_or_init(|| {
            self.case_files
                .values()
                .flatten()
                .filter_map(|path| text_digest(path))
                .collect()
        });
        text_digest(file).is_some_and(|digest| digests.contains(&digest))
    }
}

/// Returns a digest of the file's cleaned text, which does not depend on its line ends.
fn text_digest(path: &Path) -> Option<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    hasher
        .update_reader(cleaned(fs::File::open(path).ok()?))
        .ok()?;
    Some(hasher.finalize())
}

pub fn have_same_bytes(a: &Path, b: &Path) -> bool {
    let length = |path: &Path| fs::metadata(path).ok().map(|file| file.len());
    let digest = |path: &Path| {
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(fs::File::open(path).ok()?).ok()?;
        Some(hasher.finalize())
    };
    length(a) == length(b) && digest(a).is_some_and(|first| Some(first) == digest(b))
}
