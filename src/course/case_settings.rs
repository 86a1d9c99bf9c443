//! One case's own settings: `NAME.case.toml`, with the folders `NAME.files` and `NAME.expected`.

use super::config::{NonNegative, Seconds, StatusSetting, explain};
use super::given_files::{self, GivenForm};
use super::loader::Loader;
use super::request::Overrides;
use crate::files::read_settings;
use crate::model::{Case, ExitStatus, Mode, Result, Rules, bail};
use serde::Deserialize;
use std::path::{Path, PathBuf};

pub const SETTINGS_ENDING: &str = ".case.toml";
pub const GIVEN_ENDING: &str = ".files";
pub const EXPECTED_ENDING: &str = ".expected";
/// The input of a case that has no input file.
pub const NO_INPUT: &str = "/dev/null";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CaseSettings {
    args: Vec<String>,
    exit_status: Option<StatusSetting>,
    stderr: Option<String>,
    compare: Option<Mode>,
    points: Option<NonNegative>,
    title: Option<String>,
    advice: Option<String>,
    hidden: Option<bool>,
    time_limit: Option<Seconds>,
}

/// The path of a case's settings file, with `ending` in place of `.case.toml`.
pub fn beside(settings: &Path, ending: &str) -> PathBuf {
    let name = settings.file_name().unwrap_or_default().to_string_lossy();
    settings.with_file_name(format!(
        "{}{ending}",
        name.trim_end_matches(SETTINGS_ENDING)
    ))
}

fn read(path: &Path) -> Result<CaseSettings> {
    let text = read_settings(path)?;
    toml::from_str(&text).map_err(|error| explain(&error, &text, path))
}

/// Whether the file asks for an exit status, an error message or written files.
pub fn checks_effects(path: &Path) -> Result<bool> {
    let own = read(path)?;
    Ok(own.exit_status.is_some() || own.stderr.is_some() || beside(path, EXPECTED_ENDING).is_dir())
}

/// Applies the file over what judge.toml has given the case. Returns whether it checks anything.
pub fn apply(loader: &mut Loader, case: &mut Case, rules: &Rules, path: &Path) -> Result<bool> {
    let own = read(path)?;
    if own.args.iter().any(|argument| argument.contains('\0')) {
        bail!(
            Course,
            "{}: an argument cannot hold a NUL character",
            path.display()
        );
    }
    case.title = own.title;
    case.advice = own.advice;
    case.points = own.points.map(NonNegative::points);
    case.hidden = own.hidden.unwrap_or(case.hidden);

    let options = &mut case.options;
    options.arguments = own.args;
    options.stderr = own.stderr.filter(|text| !text.trim().is_empty());
    let status = own.exit_status.map(|status| status.0);
    options.exit_status = status.or(options.exit_status);
    if let Some(seconds) = own
        .time_limit
        .filter(|_| loader.overrides.time_limit.is_none())
    {
        options.seconds = Some(seconds.0);
    }
    let comparison = &mut options.comparison;
    comparison.mode = own.compare.unwrap_or(comparison.mode);
    comparison.tolerance = comparison
        .tolerance
        .filter(|_| comparison.mode != Mode::Exact);

    let given = beside(path, GIVEN_ENDING);
    let expected = beside(path, EXPECTED_ENDING);
    let answer_form = if comparison.keeps_bytes() {
        GivenForm::AsSaved
    } else {
        GivenForm::Cleaned
    };
    options.files = given_files::inside(&given, GivenForm::of(rules, Some(comparison.mode)))?;
    let folders = given_files::folders_inside(&given);
    options.files.extend(folders.map(|name| (name, Vec::new())));
    options.expected_files = given_files::inside(&expected, answer_form)?;
    if expected.is_symlink() {
        loader.teachers_paths.push(expected);
    }

    let checks_effects = matches!(status, Some(ExitStatus::Exactly(_)))
        || options.stderr.is_some()
        || !options.expected_files.is_empty();
    let has_interactor = rules.check.interactor.is_some();
    options.ignores_output = case.answer.is_none() && checks_effects && !has_interactor;
    Ok(case.answer.is_some() || checks_effects || has_interactor)
}

/// Applies a file that is named for a unit test. Those of one name with several parameters share
/// its points.
pub fn apply_to_tests(tests: &mut [&mut Case], path: &Path, overrides: Overrides) -> Result<()> {
    let own = read(path)?;
    if !own.args.is_empty() || own.compare.is_some() || own.exit_status.is_some() {
        bail!(
            Course,
            "{}: a test takes only `points`, `title`, `advice`, `hidden` and `time_limit`",
            path.display()
        );
    }
    let points = own.points.map(|points| points.points().share(tests.len()));
    let time_limit = own.time_limit.filter(|_| overrides.time_limit.is_none());
    for test in tests {
        test.title.clone_from(&own.title);
        test.advice.clone_from(&own.advice);
        test.points.clone_from(&points);
        test.hidden = own.hidden.unwrap_or(test.hidden);
        test.options.seconds = time_limit.map(|seconds| seconds.0);
    }
    Ok(())
}
