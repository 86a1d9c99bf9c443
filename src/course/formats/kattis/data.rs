//! Reads the cases under a package's `data/`, in lexicographic order, with their settings.

use super::kind::ProblemKind;
use crate::files::listing::{MAX_DEPTH, Visits, code_of, entries, files_below};
use crate::files::read_settings;
use crate::files::yaml::{Mapping, is_true, parse_yaml, read_yaml, strings};
use crate::model::{Blame, Case, CaseOptions, OrBlame, Problem, Result, Source, bail};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

/// The names that a folder's settings file may have, the newer one first.
const SETTINGS_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];

/// Whether every input needs a `.ans` file.
#[derive(Clone, Copy, PartialEq)]
pub enum Answers {
    Required,
    Optional,
}

/// A folder under `data/`, with its settings, cases and subfolders.
pub struct DataFolder {
    /// Relative to `data/`.
    pub name: String,
    /// The keys of its settings file.
    pub own: Mapping,
    pub has_settings_file: bool,
    /// Its own keys merged with those of the folders above, which they override.
    pub inherited: Mapping,
    pub items: Vec<Item>,
}

pub enum Item {
    /// An index into the problem's cases.
    Case(usize),
    Folder(DataFolder),
}

impl DataFolder {
    pub fn folders(&self) -> impl Iterator<Item = &Self> {
        self.items.iter().filter_map(|item| match item {
            Item::Folder(folder) => Some(folder),
            Item::Case(_) => None,
        })
    }

    /// Every case below this folder.
    pub fn cases(&self) -> Vec<usize> {
        let below = |item: &Item| match item {
            Item::Case(index) => vec![*index],
            Item::Folder(folder) => folder.cases(),
        };
        self.items.iter().flat_map(below).collect()
    }

    /// Whether this folder or one below it passes the test.
    pub fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.folders().any(|folder| folder.any(test))
    }
}

/// Walks a package's `data/` and adds its cases to the problem.
pub struct DataReader<'a> {
    problem: &'a mut Problem,
    validator_flags: &'a [String],
    answers: Answers,
    kind: &'a ProblemKind,
    /// The folders being read, to notice a link that leads back up.
    trail: Vec<PathBuf>,
    visits: Visits,
    /// The entries that were skipped because their names are not valid.
    pub ignored: Vec<String>,
}

/// Whether the 2025-09 format allows this file name. It says to ignore files with any other.
pub fn is_valid_name(name: &str) -> bool {
    !name.starts_with(['-', '.'])
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

impl<'a> DataReader<'a> {
    pub fn new(
        problem: &'a mut Problem,
        validator_flags: &'a [String],
        answers: Answers,
        kind: &'a ProblemKind,
    ) -> Self {
        Self {
            problem,
            validator_flags,
            answers,
            kind,
            trail: Vec::new(),
            visits: Visits::default(),
            ignored: Vec::new(),
        }
    }

    /// Adds the cases to the problem, and returns the tree of folders that they lie in.
    pub fn read(&mut self, data: &Path) -> Result<DataFolder> {
        if !data.is_dir() {
            bail!(
                Course,
                "{} does not exist: a package needs NAME.in and NAME.ans under data/secret",
                data.display()
            );
        }
        self.folder(data, String::new(), &Mapping::new())
    }

    /// A case that has no input yet, with the settings that it will have.
    pub fn new_case(&self, data: &Path, name: String) -> Result<Case> {
        let input = data.join(format!("{name}.in"));
        let mut folders: Vec<&Path> = input
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(data))
            .collect();
        folders.reverse();
        let mut inherited = Mapping::new();
        for file in folders.into_iter().filter_map(settings_file_in) {
            inherited.extend(self.settings(&file)?);
        }
        let own = self.settings(&input.with_extension("yaml"))?;
        Ok(Case {
            name,
            options: self.options(&input, &own, &inherited)?,
            ..Case::default()
        })
    }

    /// Reads a settings file, with each `{{constant}}` filled in.
    fn settings(&self, path: &Path) -> Result<Mapping> {
        let constants = &self.problem.rules.constants;
        if constants.is_empty() || !path.exists() {
            return read_yaml(path);
        }
        let mut text = read_settings(path)?;
        for (name, value) in constants {
            text = text.replace(&["{{", name, "}}"].concat(), value);
        }
        parse_yaml(&text).reading(Blame::Course, path)
    }

    fn folder(&mut self, path: &Path, name: String, above: &Mapping) -> Result<DataFolder> {
        self.enter(path)?;
        let file = settings_file_in(path);
        let own = match &file {
            Some(file) => self.settings(file)?,
            None => Mapping::new(),
        };
        let mut inherited = above.clone();
        inherited.extend(own.clone());
        let items = self.items(path, &name, &inherited)?;
        self.trail.pop();
        Ok(DataFolder {
            name,
            own,
            has_settings_file: file.is_some(),
            inherited,
            items,
        })
    }

    fn enter(&mut self, path: &Path) -> Result<()> {
        let real = path.canonicalize().reading(Blame::Course, path)?;
        if self.trail.contains(&real) || self.trail.len() > MAX_DEPTH {
            bail!(
                Course,
                "{} leads back to a folder above it, or lies more than {MAX_DEPTH} folders deep",
                path.display()
            );
        }
        self.trail.push(real);
        self.visits.enter(path)
    }

    fn items(
        &mut self,
        folder: &Path,
        folder_name: &str,
        inherited: &Mapping,
    ) -> Result<Vec<Item>> {
        let mut listing = entries(folder)?;
        listing.retain(|(entry, _)| is_test_data(folder_name, entry));
        let is_invalid =
            |(entry, _): &mut (String, PathBuf)| self.kind.is_final_2025 && !is_valid_name(entry);
        let invalid: Vec<_> = listing.extract_if(.., is_invalid).collect();
        self.ignored.extend(
            invalid
                .iter()
                .map(|(entry, _)| name_inside(folder_name, entry)),
        );
        listing.sort_by(|(a, _), (b, _)| a.trim_end_matches(".in").cmp(b.trim_end_matches(".in")));
        let mut items = Vec::new();
        for (entry, path) in listing {
            if let Some(stem) = entry.strip_suffix(".in")
                && !path.is_dir()
            {
                let case = self.case(name_inside(folder_name, stem), &path, inherited)?;
                items.push(Item::Case(self.problem.cases.len()));
                self.problem.cases.push(case);
            } else if path.is_dir() && !entry.ends_with(".files") {
                let inner = self.folder(&path, name_inside(folder_name, &entry), inherited)?;
                if !inner.items.is_empty() {
                    items.push(Item::Folder(inner));
                }
            } else if entry.ends_with(".ans") && folder_name != "sample" && !has_input(&path) {
                bail!(
                    Course,
                    "{} has no input: add the .in file beside it, or remove it",
                    path.display()
                );
            }
        }
        Ok(items)
    }

    fn case(&self, name: String, input: &Path, inherited: &Mapping) -> Result<Case> {
        let answer = input.with_extension("ans");
        let has_answer = answer.exists();
        if !has_answer && self.answers == Answers::Required {
            bail!(
                Course,
                "{} has no answer: add {}",
                input.display(),
                answer.display()
            );
        }
        let own = self.settings(&input.with_extension("yaml"))?;
        let options = self.options(input, &own, inherited)?;
        let full_feedback = own.get("full_feedback").or(inherited.get("full_feedback"));
        let hidden = !full_feedback.map_or(name.starts_with("sample/"), is_true);
        let answer = if has_answer {
            Some(resolved(&answer)?)
        } else {
            None
        };
        Ok(Case {
            name,
            input: resolved(input)?,
            answer,
            hidden,
            options,
            ..Case::default()
        })
    }

    fn options(&self, input: &Path, own: &Mapping, inherited: &Mapping) -> Result<CaseOptions> {
        let arguments = own.get("args").or(inherited.get("args"));
        let mut validator_arguments =
            validator_arguments_in(own).or(validator_arguments_in(inherited));
        if let Some(choice) = validator_arguments.and_then(Value::as_object) {
            if self.problem.rules.check.checkers.len() > 1 {
                bail!(
                    Course,
                    "{}: choosing one of several validators by `name` is not supported",
                    input.display()
                );
            }
            validator_arguments = choice.get("flags");
        }
        Ok(CaseOptions {
            arguments: strings(arguments),
            validator_arguments: [self.validator_flags, &strings(validator_arguments)].concat(),
            files: case_files(&input.with_extension("files"))?,
            ..CaseOptions::default()
        })
    }
}

fn settings_file_in(folder: &Path) -> Option<PathBuf> {
    SETTINGS_FILES
        .iter()
        .map(|file| folder.join(file))
        .find(|file| file.exists())
}

/// Whether an entry of this folder is test data. Directly in `data/`, only `sample` and `secret` are.
fn is_test_data(folder_name: &str, entry: &str) -> bool {
    if folder_name.is_empty() {
        entry == "sample" || entry == "secret"
    } else {
        !entry.starts_with('-')
    }
}

fn name_inside(folder_name: &str, entry: &str) -> String {
    if folder_name.is_empty() {
        entry.into()
    } else {
        format!("{folder_name}/{entry}")
    }
}

/// Whether the answer has a `.in` file beside it. A broken link counts, since reading the case reports it.
fn has_input(answer: &Path) -> bool {
    answer.with_extension("in").symlink_metadata().is_ok()
}

fn validator_arguments_in(settings: &Mapping) -> Option<&Value> {
    settings
        .get("output_validator_args")
        .or(settings.get("output_validator_flags"))
}

/// Reads a case's `NAME.files` folder, whose files are put in the program's working folder.
fn case_files(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    if !folder.is_dir() {
        return Ok(BTreeMap::new());
    }
    let source = Source {
        files: files_below(folder, &[])?,
        shown_as: folder.display().to_string(),
        ..Source::default()
    };
    Ok(code_of(&source)?.files)
}

/// Checks that a file can be read, and follows links, so that a case which several groups share
/// can be run once.
fn resolved(path: &Path) -> Result<PathBuf> {
    File::open(path).reading(Blame::Course, path)?;
    path.canonicalize().reading(Blame::Course, path)
}
