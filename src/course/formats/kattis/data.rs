//! The cases under a package's `data/`, in lexicographic order, with the settings of their folders.

use crate::files::listing::{MAX_DEPTH, code_of, entries, files_below};
use crate::files::yaml::{Mapping, parse_yaml, read_yaml, strings};
use crate::model::{Blame, Case, CaseOptions, OrBlame, Problem, Result, Source, bail};
use serde_json::Value;
use std::path::{Path, PathBuf};

pub struct DataFolder {
    /// Relative to `data/`.
    pub name: String,
    pub own: Mapping,
    pub has_settings_file: bool,
    /// Its own keys over those of the folders above.
    pub inherited: Mapping,
    pub items: Vec<Item>,
}

pub enum Item {
    Case(usize),
    Folder(DataFolder),
}

impl DataFolder {
    pub fn folders(&self) -> impl Iterator<Item = &Self> {
        self.items.iter().filter_map(|item| {
            if let Item::Folder(folder) = item {
                Some(folder)
            } else {
                None
            }
        })
    }

    pub fn cases(&self) -> Vec<usize> {
        let below = |item: &Item| match item {
            Item::Case(index) => vec![*index],
            Item::Folder(folder) => folder.cases(),
        };
        self.items.iter().flat_map(below).collect()
    }

    pub fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.folders().any(|folder| folder.any(test))
    }
}

struct Reader<'a> {
    problem: &'a mut Problem,
    validator_flags: &'a [String],
    answers_are_optional: bool,
    /// The folders being read, to notice a link that leads back up.
    trail: Vec<PathBuf>,
}

pub fn read(
    data: &Path,
    problem: &mut Problem,
    validator_flags: &[String],
    answers_are_optional: bool,
) -> Result<DataFolder> {
    if !data.is_dir() {
        bail!(
            Course,
            "{} does not exist: a package needs NAME.in and NAME.ans under data/secret",
            data.display()
        );
    }
    Reader {
        problem,
        validator_flags,
        answers_are_optional,
        trail: Vec::new(),
    }
    .folder(data, String::new(), &Mapping::new())
}

impl Reader<'_> {
    fn settings(&self, path: &Path) -> Result<Mapping> {
        if self.problem.rules.constants.is_empty() || !path.exists() {
            return read_yaml(path);
        }
        let fill = |text: String, (name, value): (&String, &String)| {
            text.replace(&format!("{{{{{name}}}}}"), value)
        };
        let text = self
            .problem
            .rules
            .constants
            .iter()
            .fold(crate::files::read_settings(path)?, fill);
        parse_yaml(&text).reading(Blame::Course, path)
    }

    fn folder(&mut self, path: &Path, name: String, above: &Mapping) -> Result<DataFolder> {
        let real = path.canonicalize().reading(Blame::Course, path)?;
        if self.trail.contains(&real) || self.trail.len() > MAX_DEPTH {
            bail!(
                Course,
                "{} leads back to a folder above it, or lies more than {MAX_DEPTH} folders deep",
                path.display()
            );
        }
        self.trail.push(real);
        let file = ["test_group.yaml", "testdata.yaml"]
            .map(|file| path.join(file))
            .into_iter()
            .find(|file| file.exists());
        let own = file
            .as_ref()
            .map(|file| self.settings(file))
            .transpose()?
            .unwrap_or_default();
        let inherited: Mapping = above.clone().into_iter().chain(own.clone()).collect();
        let mut listing = entries(path)?;
        listing.retain(|(entry, _)| {
            !entry.starts_with('-') && (!name.is_empty() || entry == "sample" || entry == "secret")
        });
        listing.sort_by(|a, b| a.0.trim_end_matches(".in").cmp(b.0.trim_end_matches(".in")));
        let mut items = Vec::new();
        for (entry, entry_path) in listing {
            let inside = |entry: &str| {
                if name.is_empty() {
                    entry.into()
                } else {
                    format!("{name}/{entry}")
                }
            };
            if let Some(stem) = entry.strip_suffix(".in").filter(|_| !entry_path.is_dir()) {
                let case = self.case(inside(stem), entry_path, &inherited)?;
                items.push(Item::Case(self.problem.cases.len()));
                self.problem.cases.push(case);
            } else if entry_path.is_dir() && !entry.ends_with(".files") {
                let folder = self.folder(&entry_path, inside(&entry), &inherited)?;
                items.extend((!folder.items.is_empty()).then_some(Item::Folder(folder)));
            } else if entry.ends_with(".ans")
                && name != "sample"
                && entry_path.with_extension("in").symlink_metadata().is_err()
            {
                bail!(
                    Course,
                    "{} has no input: add the .in file beside it, or remove it",
                    entry_path.display()
                );
            }
        }
        self.trail.pop();
        Ok(DataFolder {
            name,
            own,
            has_settings_file: file.is_some(),
            inherited,
            items,
        })
    }

    fn case(&self, name: String, input: PathBuf, inherited: &Mapping) -> Result<Case> {
        let beside = |extension: &str| input.with_extension(extension);
        if !beside("ans").exists() && !self.answers_are_optional {
            bail!(
                Course,
                "{} has no answer: add {}",
                input.display(),
                beside("ans").display()
            );
        }
        let own = self.settings(&beside("yaml"))?;
        let setting = |keys: &[&str]| -> Option<&Value> {
            [&own, inherited]
                .into_iter()
                .find_map(|settings| keys.iter().find_map(|key| settings.get(*key)))
        };
        let mut validator_arguments = setting(&["output_validator_args", "output_validator_flags"]);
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
        let mut options = CaseOptions {
            arguments: strings(setting(&["args"])),
            validator_arguments: [self.validator_flags, &strings(validator_arguments)].concat(),
            ..CaseOptions::default()
        };
        if beside("files").is_dir() {
            options.files = code_of(&Source {
                files: files_below(&beside("files"), &[])?,
                shown_as: beside("files").display().to_string(),
                ..Source::default()
            })?
            .files;
        }
        // Links are resolved, so that a case which several groups share can be run once.
        let resolved = |path: &Path| {
            std::fs::File::open(path)
                .and_then(|_| path.canonicalize())
                .reading(Blame::Course, path)
        };
        let answer = beside("ans")
            .exists()
            .then(|| resolved(&beside("ans")))
            .transpose()?;
        Ok(Case {
            name,
            input: resolved(&input)?,
            answer,
            hidden: false,
            options,
        })
    }
}
