//! Kattis and ICPC problem packages: legacy, 2025-09 and its drafts, with DOMjudge's additions.
//! It only reads them: their programs are run, and time limits derived, elsewhere.

mod data;
mod kind;
mod limits;
mod programs;
mod scoring;

use super::format::ProblemFormat;
use crate::course::configure::configure;
use crate::course::loader::Loader;
use crate::course::request::Purpose;
use crate::course::solutions;
use crate::files::listing::includes;
use crate::files::yaml::{Mapping, find, is_true, read_yaml, strings, text};
use crate::model::{Comparison, Context, Problem, Result, Rules, Solution, bail, text};
use data::{Answers, DataReader, is_valid_name};
use kind::ProblemKind;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;

pub const FORMAT: ProblemFormat = ProblemFormat {
    recognises: is_package,
    marker_files: &MARKER_FILES,
    load,
    cases_folder: "data",
    answer_extension: "ans",
    case_groups: &["sample", "secret"],
};

const MARKER_FILES: [&str; 2] = ["problem.yaml", "domjudge-problem.ini"];

/// The keys in which a typo could change verdicts. An unknown key that is close to one of them gets a note.
const DECISIVE_KEYS: [&str; 6] = [
    "type",
    "limits",
    "validation",
    "validator_flags",
    "constants",
    "allow_file_writing",
];

fn is_package(folder: &Path) -> bool {
    folder.join("data/secret").is_dir()
        || MARKER_FILES
            .iter()
            .any(|marker| folder.join(marker).is_file())
}

fn load(loader: &mut Loader, name: &str, folder: &Path) -> Result<Problem> {
    let yaml_path = folder.join("problem.yaml");
    let yaml = with_oldest_keys_renamed(read_yaml(&yaml_path)?);
    note_mistyped_keys(loader, &yaml, &yaml_path);
    let kind = ProblemKind::of(&yaml, folder).context(yaml_path.display())?;
    // The top-level defaults of judge.toml are not for a package, which has its own.
    let settings = loader.own_settings(name);
    let mut problem = Problem {
        name: name.into(),
        ..Problem::default()
    };
    let fallback_time = loader.config.top.time_limit;
    limits::apply(&mut problem, &yaml, folder, kind.dialect, fallback_time)?;
    apply_rules(&mut problem.rules, &yaml, folder, &kind)?;
    if kind.custom_validator {
        problem.rules.check = programs::custom_check(loader, &yaml, folder, &kind, &settings)?;
    }

    let data_folder = folder.join("data");
    let validator_flags = strings(yaml.get("validator_flags"));
    let answers = if kind.interactive || loader.purpose == Purpose::Writing {
        Answers::Optional
    } else {
        Answers::Required
    };
    let mut reader = DataReader::new(&mut problem, &validator_flags, answers, &kind);
    let tree = reader.read(&data_folder)?;
    let new_case = loader
        .new_case
        .map(|typed| reader.new_case(&data_folder, FORMAT.new_case_name(typed)))
        .transpose()?;
    let mut ignored = reader.ignored;
    if problem.cases.is_empty() {
        bail!(
            Course,
            "{} holds no cases: a package needs NAME.in and NAME.ans under data/secret",
            folder.display()
        );
    }
    problem.cases.extend(new_case);
    for case in &mut problem.cases {
        case.hidden &= loader.is_for_students();
    }
    set_comparisons(&mut problem, folder, &kind)?;

    problem.scoring = scoring::of(&tree, &kind, &settings).context(data_folder.display())?;
    problem.verdict_groups = scoring::verdict_groups(&tree, &kind)?;
    if scoring::needs_grader(&problem.scoring) {
        problem.grader = Some(programs::grader(loader, folder)?);
    }
    configure(loader, &mut problem, &settings)?;
    problem.solutions = solutions::load(loader, folder, &problem, kind.dialect)?;
    let is_invalid = |solution: &mut Solution| {
        kind.is_final_2025 && !solution.label.split('/').all(is_valid_name)
    };
    ignored.extend(
        problem
            .solutions
            .extract_if(.., is_invalid)
            .map(|solution| solution.label),
    );
    if !ignored.is_empty() {
        loader.notes.push(format!(
            "{name}: ignored, as the format allows no such name: {}",
            text::some_of(&ignored, 6)
        ));
    }
    Ok(problem)
}

/// Splits `validator`, a key of the oldest packages, into `validation` and `validator_flags`.
fn with_oldest_keys_renamed(mut yaml: Mapping) -> Mapping {
    const KINDS: [&str; 4] = ["default", "custom", "interactive", "score"];
    let words = strings(yaml.remove("validator").as_ref());
    let (kinds, flags): (Vec<_>, Vec<_>) = words
        .into_iter()
        .partition(|word| KINDS.contains(&word.as_str()));
    if !kinds.is_empty() {
        yaml.entry("validation").or_insert(kinds.into());
    }
    if !flags.is_empty() {
        yaml.entry("validator_flags").or_insert(flags.into());
    }
    yaml
}

fn note_mistyped_keys(loader: &mut Loader, yaml: &Mapping, path: &Path) {
    for key in yaml.keys() {
        if text::nearest(key, DECISIVE_KEYS).is_some() && !DECISIVE_KEYS.contains(&key.as_str()) {
            loader.notes.push(format!(
                "{}: `{key}` is no key of the format, and is ignored",
                path.display()
            ));
        }
    }
}

/// Sets how a submission is built, and what it may do.
fn apply_rules(rules: &mut Rules, yaml: &Mapping, folder: &Path, kind: &ProblemKind) -> Result<()> {
    rules.include = includes(folder)?;
    rules.is_package = true;
    rules.include_overwrites = true;
    // Other judges let a submission fork, and some packages' drivers do.
    rules.allow_processes = true;
    let allows_writing = find(yaml, "allow_file_writing").is_some_and(is_true);
    rules.forbid_writing = kind.is_final_2025 && !allows_writing;
    rules.stderr_counts_as_output = kind.is_final_2025;
    let languages = strings(yaml.get("languages"));
    if !languages.is_empty() && languages != ["all"] {
        rules.languages = Some(languages);
    }
    rules.constants = constants(yaml);
    Ok(())
}

/// Reads the package's constants. Each is one value, or a mapping of its forms. `NAME` and `NAME.value` mean
/// the same.
fn constants(yaml: &Mapping) -> BTreeMap<String, String> {
    let mut constants = BTreeMap::new();
    let Some(given) = find(yaml, "constants").and_then(Value::as_object) else {
        return constants;
    };
    for (name, value) in given {
        let Some(forms) = value.as_object() else {
            constants.insert(name.clone(), text(value));
            constants.insert(format!("{name}.value"), text(value));
            continue;
        };
        for (form, value) in forms {
            constants.insert(format!("{name}.{form}"), text(value));
        }
        if let Some(value) = forms.get("value") {
            constants.insert(name.clone(), text(value));
        }
    }
    constants
}

/// Reads each case's validator arguments as the flags of the default validator.
fn set_comparisons(problem: &mut Problem, folder: &Path, kind: &ProblemKind) -> Result<()> {
    for case in &mut problem.cases {
        case.options.comparison = match Comparison::kattis(&case.options.validator_arguments) {
            Ok(comparison) => comparison,
            // A custom validator may take any arguments.
            Err(_) if kind.custom_validator => Comparison {
                ignore_case: true,
                ..Comparison::default()
            },
            Err(fault) => bail!(Course, "{}, case {}: {fault}", folder.display(), case.name),
        };
    }
    Ok(())
}
