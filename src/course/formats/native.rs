//! Loads a plain folder of input and answer files.

use super::format::ProblemFormat;
use super::luogu;
use super::pairing::{Pair, sort_files};
use crate::course::case_names::resembles_case;
use crate::course::case_settings::{self, NO_INPUT};
use crate::course::config::Settings;
use crate::course::configure::configure;
use crate::course::dialect::Dialect;
use crate::course::loader::{AwaitedTests, Loader};
use crate::course::request::Purpose;
use crate::course::test_files::has_tests;
use crate::course::{groups, solutions};
use crate::files::listing::includes;
use crate::model::{Blame, Case, Context, Group, OrBlame, Problem, Result, bail, text};
use std::fs::File;
use std::path::{Path, PathBuf};

pub const FORMAT: ProblemFormat = ProblemFormat {
    recognises: Path::is_dir,
    marker_files: &[],
    load,
    cases_folder: "",
    answer_extension: "out",
    case_groups: &[],
};

const FAULTS_SHOWN: usize = 10;
const MISNAMED_FILES_SHOWN: usize = 6;

/// What to make of an input that has no answer.
#[derive(Clone, Copy, PartialEq)]
enum Unanswered {
    /// Its answer is still to come, or an interactor can do without one.
    Keep,
    Refuse,
}

fn load(loader: &mut Loader, name: &str, folder: &Path) -> Result<Problem> {
    // While cases are being added, the problem may still lack answers, or any case at all.
    let being_written = loader.purpose == Purpose::Writing;
    let settings = loader.settings_with_defaults(name);
    let unanswered = if being_written || settings.interactor.is_some() {
        Unanswered::Keep
    } else {
        Unanswered::Refuse
    };
    let has_tests = has_tests(&settings);
    let mut files = sort_files(folder)?;
    let test_settings = if has_tests {
        take_test_settings(&mut files.pairs)?
    } else {
        Vec::new()
    };
    note_misnamed_files(loader, name, files.others);
    let own_settings: Vec<Option<PathBuf>> = files
        .pairs
        .iter()
        .map(|(_, pair)| pair.settings.clone())
        .collect();
    let mut problem = Problem {
        name: name.into(),
        cases: cases_of(files.pairs, name, unanswered)?,
        ..Problem::default()
    };
    if problem.cases.is_empty() && !being_written && !has_tests && settings.parts.is_empty() {
        bail!(
            Course,
            "{} holds no cases: add NAME.in and NAME.out to it",
            folder.display()
        );
    }
    for path in problem.cases.iter().flat_map(Case::paths) {
        File::open(path).reading(Blame::Course, path)?;
    }

    let luogu_scoring = luogu::apply(&folder.join("config.yml"), &mut problem.cases)?;
    if being_written && (loader.new_case.is_some() || problem.cases.is_empty()) {
        let name = FORMAT.new_case_name(loader.new_case.unwrap_or_default());
        problem.cases.push(Case {
            name,
            ..Case::default()
        });
    }
    problem.rules.check = luogu::check_in(folder, loader, &settings)?;
    problem.rules.include = includes(folder)?;
    note_unused_include(loader, &problem);
    configure(loader, &mut problem, &settings)?;
    apply_own_settings(loader, &mut problem, &own_settings)?;
    let place = format!("{}, problem {name}", loader.config.name());
    if has_tests {
        loader.awaited_tests.push(AwaitedTests {
            problem: name.into(),
            settings,
            hidden: loader.hidden_patterns(&problem)?,
            case_files: test_settings,
            overrides: loader.overrides,
            place,
        });
    } else if problem.cases.is_empty() && !being_written {
        if loader
            .own_settings(name)
            .points
            .is_some_and(|points| points.0 > 0.0)
        {
            bail!(
                Course,
                "{place}: it has no cases to earn its `points`; each part has its own"
            );
        }
    } else if !being_written {
        problem.scoring = scoring(&settings, &problem.cases, luogu_scoring).context(place)?;
    }
    problem.solutions = solutions::load(loader, folder, &problem, Dialect::Native)?;
    Ok(problem)
}

/// Takes out the settings that are no case by themselves, and so must be meant for a unit test.
fn take_test_settings(pairs: &mut Vec<(String, Pair)>) -> Result<Vec<(String, PathBuf)>> {
    let mut taken = Vec::new();
    for (name, pair) in std::mem::take(pairs) {
        let has_files = !pair.inputs.is_empty() || !pair.answers.is_empty();
        match &pair.settings {
            Some(path) if !has_files && !case_settings::checks_effects(path)? => {
                taken.push((name, path.clone()))
            }
            _ => pairs.push((name, pair)),
        }
    }
    Ok(taken)
}

/// `paths` has an entry for each case.
fn apply_own_settings(
    loader: &mut Loader,
    problem: &mut Problem,
    paths: &[Option<PathBuf>],
) -> Result<()> {
    for (case, path) in problem.cases.iter_mut().zip(paths) {
        let Some(path) = path else { continue };
        let checks_something = case_settings::apply(loader, case, &problem.rules, path)?;
        if !checks_something && loader.purpose != Purpose::Writing {
            bail!(
                Course,
                "{} checks nothing: give it an answer in NAME.out, a number as `exit_status`, `stderr`, or files in NAME.expected/",
                path.display()
            );
        }
    }
    Ok(())
}

fn note_misnamed_files(loader: &mut Loader, problem: &str, mut files: Vec<String>) {
    files.retain(|file| resembles_case(file) && !loader.languages.is_source(file));
    if !files.is_empty() {
        loader.notes.push(format!(
            "{problem}: not run, as cases are called NAME.in and NAME.out: {}",
            text::some_of(&files, MISNAMED_FILES_SHOWN)
        ));
    }
}

fn note_unused_include(loader: &mut Loader, problem: &Problem) {
    let is_unknown = |name: &&String| *name != "default" && loader.languages.called(name).is_none();
    if let Some(unknown) = problem.rules.include.keys().find(is_unknown) {
        loader.notes.push(format!(
            "{}: include/{unknown} is named for no language, and is not used",
            problem.name
        ));
    }
}

/// Fails with a list of the pairs that are not one input and one answer.
fn cases_of(
    pairs: Vec<(String, Pair)>,
    problem: &str,
    unanswered: Unanswered,
) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    let mut faults = Vec::new();
    for (name, mut pair) in pairs {
        let has_settings = pair.settings.is_some();
        if has_settings && pair.inputs.is_empty() {
            pair.inputs.push(NO_INPUT.into());
        }
        match (&pair.inputs[..], &pair.answers[..]) {
            ([input], []) if unanswered == Unanswered::Refuse && !has_settings => {
                faults.push(missing_answer(input, problem))
            }
            ([input], [] | [_]) => cases.push(Case {
                name,
                input: input.clone(),
                answer: pair.answers.first().cloned(),
                ..Case::default()
            }),
            ([], [answer, ..]) => faults.push(format!(
                "{} has no input: add {name}.in beside it, or remove it",
                answer.display()
            )),
            ([first, second, ..], _) => faults.push(format!(
                "{} and {} are two inputs for one case: rename or remove one",
                first.display(),
                second.display()
            )),
            (_, answers) => {
                let paths: Vec<_> = answers.iter().map(|path| path.to_string_lossy()).collect();
                let paths = paths.join(" and ");
                faults.push(format!("{paths} are two answers for one input: remove one"));
            }
        }
    }
    if faults.is_empty() {
        return Ok(cases);
    }
    if faults.len() > FAULTS_SHOWN {
        let more = faults.len() - FAULTS_SHOWN;
        faults.truncate(FAULTS_SHOWN);
        faults.push(format!("and {more} more"));
    }
    bail!(Course, "{}", faults.join("\n"))
}

fn missing_answer(input: &Path, problem: &str) -> String {
    let expected = if input.extension().is_some_and(|extension| extension == "in") {
        input.with_extension("out").display().to_string()
    } else {
        "its answer file".into()
    };
    format!(
        "{} has no answer: add {expected}, or let the reference solver write it with \
         `judge add {problem} --missing`",
        input.display()
    )
}

/// Luogu's scoring holds only if judge.toml says nothing of scoring.
fn scoring(settings: &Settings, cases: &[Case], luogu_scoring: Option<Group>) -> Result<Group> {
    let is_configured = !settings.groups.is_empty()
        || settings.points.is_some()
        || settings.scoring.is_some()
        || cases.iter().any(|case| case.points.is_some());
    match luogu_scoring {
        Some(scoring) if !is_configured => Ok(scoring),
        _ => groups::scoring(settings, cases),
    }
}
