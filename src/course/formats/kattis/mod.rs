//! Kattis and ICPC problem packages: legacy, 2025-09 and its drafts, with DOMjudge's additions.

mod data;
mod limits;
mod scoring;

use super::format::Format;
use crate::course::config::NonNegative;
use crate::course::loader::{Loader, Purpose};
use crate::course::solutions::{self, Dialect};
use crate::files::listing::{code_of, entries, includes};
use crate::files::yaml::{Mapping, checked, find, is_true, read_yaml, strings, text};
use crate::model::{
    Check, Code, Comparison, Context, Problem, Protocol, Result, Validator, bail, text,
};
use std::path::{Path, PathBuf};

pub const FORMAT: Format = Format {
    recognises: is_package,
    marker_files: &MARKER_FILES,
    load,
    cases_folder: "data",
    answer_extension: "ans",
    case_groups: &["sample", "secret"],
};

const MARKER_FILES: [&str; 2] = ["problem.yaml", "domjudge-problem.ini"];

/// A slip in one of these could change verdicts.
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

/// What problem.yaml says of the kind of problem, in either version's words.
struct Kind {
    dialect: Dialect,
    is_final_2025: bool,
    scored: bool,
    interactive: bool,
    multi_pass: bool,
    custom_validator: bool,
}

impl Kind {
    fn of(yaml: &Mapping, folder: &Path) -> Result<Self> {
        let version = find(yaml, "problem_format_version").map_or("legacy".into(), text);
        let dialect = match version.trim_end_matches("-draft") {
            "legacy" | "legacy-icpc" => Dialect::Legacy,
            "2023-07" | "2025-09" => Dialect::Modern,
            _ => {
                bail!(
                    Course,
                    "`problem_format_version: {version}` is not supported, only legacy, 2023-07 and 2025-09"
                )
            }
        };
        let words = [strings(yaml.get("type")), strings(yaml.get("validation"))].concat();
        if let Some(word) = words.iter().find(|word| {
            ![
                "pass-fail",
                "scoring",
                "interactive",
                "multi-pass",
                "default",
                "custom",
                "score",
            ]
            .contains(&word.as_str())
        }) {
            bail!(Course, "`{word}` problems are not supported");
        }
        if ["grading.objective", "scoring.objective"]
            .iter()
            .any(|key| find(yaml, key).is_some_and(|objective| objective == "min"))
        {
            bail!(
                Course,
                "`objective: min` is not supported: a higher score is always better here"
            );
        }
        if folder.join("static_validator").exists() {
            bail!(Course, "static_validator is not supported");
        }
        let has = |word: &str| words.iter().any(|given| given == word);
        let (interactive, multi_pass) = (has("interactive"), has("multi-pass"));
        let by_presence = dialect == Dialect::Modern
            && !has("default")
            && ["output_validator", "output_validators"]
                .iter()
                .any(|name| folder.join(name).is_dir());
        let custom_validator = has("custom") || interactive || multi_pass || by_presence;
        Ok(Self {
            dialect,
            is_final_2025: version == "2025-09",
            scored: has("scoring"),
            interactive,
            multi_pass,
            custom_validator,
        })
    }
}

/// Before `validation` and `validator_flags`, one key held the words of both.
fn with_oldest_keys_renamed(mut yaml: Mapping) -> Mapping {
    let is_kind =
        |word: &String| ["default", "custom", "interactive", "score"].contains(&word.as_str());
    let (kinds, flags): (Vec<_>, Vec<_>) = strings(yaml.remove("validator").as_ref())
        .into_iter()
        .partition(is_kind);
    for (key, words) in [("validation", kinds), ("validator_flags", flags)]
        .into_iter()
        .filter(|(_, words)| !words.is_empty())
    {
        yaml.entry(key).or_insert(words.into());
    }
    yaml
}

fn load(loader: &mut Loader, name: &str, folder: &Path) -> Result<Problem> {
    let yaml_path = folder.join("problem.yaml");
    let yaml = with_oldest_keys_renamed(read_yaml(&yaml_path)?);
    let may_matter = |key: &&String| {
        text::nearest(key, DECISIVE_KEYS).is_some() && !DECISIVE_KEYS.contains(&key.as_str())
    };
    let unknown = yaml.keys().filter(may_matter);
    loader.notes.extend(unknown.map(|key| {
        format!(
            "{}: `{key}` is no key of the format, and is ignored",
            yaml_path.display()
        )
    }));
    let kind = Kind::of(&yaml, folder).context(yaml_path.display())?;
    // The top-level defaults of judge.toml are not for a package, which has its own.
    let settings = loader.own_settings(name);
    let mut problem = Problem {
        name: name.into(),
        ..Problem::default()
    };
    limits::apply(
        &mut problem,
        &yaml,
        folder,
        kind.dialect,
        loader.config.top.time_limit,
    )?;

    let rules = &mut problem.rules;
    (rules.include, rules.include_overwrites) = (includes(folder)?, true);
    // Other judges let a submission fork, and some packages' drivers do.
    rules.allow_processes = true;
    rules.forbid_writing = kind.is_final_2025
        && find(&yaml, "allow_file_writing").is_none_or(|allowed| !is_true(allowed));
    rules.stderr_counts_as_output = kind.is_final_2025;
    rules.languages = Some(strings(yaml.get("languages")))
        .filter(|languages| !languages.is_empty() && languages != &["all"]);
    for (constant, value) in find(&yaml, "constants")
        .and_then(|constants| constants.as_object())
        .into_iter()
        .flatten()
    {
        match value.as_object() {
            Some(forms) => {
                rules.constants.extend(
                    forms
                        .iter()
                        .map(|(form, value)| (format!("{constant}.{form}"), text(value))),
                );
                rules.constants.extend(
                    forms
                        .get("value")
                        .map(|value| (constant.clone(), text(value))),
                );
            }
            None => rules.constants.extend([
                (constant.clone(), text(value)),
                (format!("{constant}.value"), text(value)),
            ]),
        }
    }
    if kind.custom_validator {
        let has_replacement = settings.checker.is_some()
            || settings.interactor.is_some()
            || settings.compare.is_some();
        rules.check = validators(loader, &yaml, folder, &kind, has_replacement)?;
    }

    let is_compared = rules.check.only_compares();
    let tree = data::read(
        &folder.join("data"),
        &mut problem,
        &strings(yaml.get("validator_flags")),
        kind.interactive || loader.purpose == Purpose::Writing,
    )?;
    if problem.cases.is_empty() {
        bail!(
            Course,
            "{} holds no cases: a package needs NAME.in and NAME.ans under data/secret",
            folder.display()
        );
    }
    for case in &mut problem.cases {
        case.hidden = loader.is_for_students() && case.name.starts_with("secret/");
        case.options.comparison = match Comparison::kattis(&case.options.validator_arguments) {
            Err(fault) if is_compared && !kind.custom_validator => {
                bail!(Course, "{}, case {}: {fault}", folder.display(), case.name)
            }
            comparison => comparison.unwrap_or(Comparison {
                ignore_case: true,
                ..Comparison::default()
            }),
        };
    }
    problem.scoring =
        scoring::of(&tree, &kind, &settings).context(folder.join("data").display())?;
    if scoring::needs_grader(&problem.scoring) {
        let Some(grader) = programs_in(loader, &folder.join("graders"))?
            .into_iter()
            .next()
        else {
            bail!(
                Course,
                "{} says `grading: custom`, but graders/ holds no program",
                folder.display()
            )
        };
        problem.grader = Some(grader);
    }
    loader.configure(&mut problem, &settings)?;
    problem.solutions = solutions::load(loader, folder, &problem, kind.dialect)?;
    Ok(problem)
}

fn validators(
    loader: &mut Loader,
    yaml: &Mapping,
    folder: &Path,
    kind: &Kind,
    has_replacement: bool,
) -> Result<Check> {
    let mut single = folder.join("output_validator");
    if let [(_, inner)] = &entries(&single).unwrap_or_default()[..]
        && inner.is_dir()
    {
        single = inner.clone();
    }
    let mut programs = if is_program(loader, &single) {
        vec![code_of(&loader.tool_source(&single, None)?)?]
    } else {
        Vec::new()
    };
    if programs.is_empty() {
        programs = programs_in(loader, &folder.join("output_validators"))?;
    }
    let passes = checked::<NonNegative>(yaml, "limits.validation_passes")?
        .map_or(2, |passes| passes.0 as u32);
    let passes = if kind.multi_pass { passes } else { 1 };
    let mut validators: Vec<_> = programs
        .into_iter()
        .map(|code| Validator {
            code,
            protocol: Protocol::Kattis,
            max_points: 1.0,
            passes,
        })
        .collect();
    let needs_exactly_one = kind.interactive || kind.multi_pass;
    match validators.len() {
        0 if has_replacement => Ok(Check::default()),
        // The package's own solutions can show whether the default will do. A student's grade cannot rest on that.
        0 if !needs_exactly_one && !loader.is_for_students() => {
            loader.notes.push(format!(
                "{} asks for a custom validator but has none; the default validator is used",
                folder.display()
            ));
            Ok(Check::default())
        }
        0 => bail!(
            Course,
            "{} asks for a custom validator but has none: add it, or put `validation: default` in problem.yaml",
            folder.display()
        ),
        1 if kind.interactive => Ok(Check {
            interactor: validators.pop(),
            ..Check::default()
        }),
        2.. if needs_exactly_one => {
            bail!(
                Course,
                "{} has several output validators, but this kind of problem needs exactly one",
                folder.display()
            )
        }
        _ => Ok(Check {
            checkers: validators,
            ..Check::default()
        }),
    }
}

/// Templates, headers and binaries lie among the programs of real packages.
fn is_program(loader: &Loader, path: &Path) -> bool {
    let is_runnable =
        |name: &String| name == "run" || name == "build" || loader.languages.is_source(name);
    crate::files::listing::source_at(path).is_ok_and(|source| source.files.keys().any(is_runnable))
}

fn programs_in(loader: &Loader, folder: &Path) -> Result<Vec<Code>> {
    let is_scripted = ["run", "build"]
        .iter()
        .any(|script| folder.join(script).is_file());
    let paths: Vec<PathBuf> = if is_scripted {
        vec![folder.into()]
    } else {
        entries(folder)
            .unwrap_or_default()
            .into_iter()
            .map(|(_, path)| path)
            .collect()
    };
    paths
        .iter()
        .filter(|path| is_program(loader, path))
        .map(|path| code_of(&loader.tool_source(path, None)?))
        .collect()
}
