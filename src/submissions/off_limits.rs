//! What never counts as an author's own, even where it lies in their folder: the course, copies of
//! its cases, other authors' work, and the judge's own output.

use crate::course::Course;
use crate::files::listing::{download_entries, name_of};
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

pub struct OffLimits<'a> {
    /// Real paths, with links resolved.
    paths: HashSet<PathBuf>,
    /// The cases' inputs and answers, by file name.
    case_files: HashMap<String, Vec<&'a Path>>,
    problems: HashSet<&'a str>,
    /// What a copy of the course's folder of problems would be called.
    cases_names: [String; 2],
}

impl<'a> OffLimits<'a> {
    /// `others` are the further paths to keep out. They need not exist.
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
            problems: course.all_names.iter().map(String::as_str).collect(),
            cases_names: ["cases".into(), own_name.unwrap_or_default()],
        }
    }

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

    /// Whether the file has the name of a case's file, and also its content or its folder's name.
    pub fn is_copy_of_a_case_file(&self, file: &Path) -> bool {
        let Some(namesakes) = self.case_files.get(&name_of(file)) else {
            return false;
        };
        let folder_name = |path: &Path| path.parent().map(name_of);
        namesakes.iter().any(|original| {
            folder_name(original) == folder_name(file) || have_same_bytes(original, file)
        })
    }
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
