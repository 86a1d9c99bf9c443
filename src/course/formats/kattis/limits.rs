//! A package's limits: stated in problem.yaml or DOMjudge's files, or left to be derived.

use crate::course::config::{Mebibytes, NonNegative, Seconds};
use crate::course::dialect::Dialect;
use crate::files::read_settings;
use crate::files::yaml::{Mapping, checked, strings};
use crate::model::{Blame, Context, Limits, MIB, OrBlame, Problem, Result, TimeDerivation, bail};
use std::path::Path;

const DOMJUDGE_INI: &str = "domjudge-problem.ini";
const DOMJUDGE_TIME_LIMIT: &str = ".timelimit";

/// The time limit under which solutions run while the real limit is being derived.
const SECONDS_WHILE_DERIVING: f64 = 60.0;

/// A time limit that one of the package's files states.
struct StatedLimit {
    path: String,
    seconds: f64,
}

/// A time limit as one of DOMjudge's files writes it.
struct WrittenLimit {
    file: &'static str,
    text: String,
}

/// Sets the problem's limits from the package. `fallback` is the time limit to use if none is stated and no
/// solution can be run.
pub fn apply(
    problem: &mut Problem,
    yaml: &Mapping,
    folder: &Path,
    dialect: Dialect,
    fallback: Option<Seconds>,
) -> Result<()> {
    let yaml_path = folder.join("problem.yaml").display().to_string();
    problem.rules.limits = limits_in(yaml).context(&yaml_path)?;
    let derivation = derivation_in(yaml, dialect, fallback).context(&yaml_path)?;

    let mut stated = Vec::new();
    if let Some(Seconds(seconds)) = checked(yaml, "limits.time_limit").context(&yaml_path)? {
        stated.push(StatedLimit {
            path: yaml_path,
            seconds,
        });
    }
    for written in domjudge_time_limits(folder, yaml)? {
        let path = folder.join(written.file).display().to_string();
        let parsed = written.text.parse();
        let Seconds(seconds) =
            parsed.or_blame(Blame::Course, format_args!("the time limit in {path}"))?;
        stated.push(StatedLimit { path, seconds });
    }
    match agreed_seconds(&stated)? {
        Some(seconds) => problem.rules.limits.seconds = seconds,
        None => problem.derived_time_limit = Some(derivation),
    }
    Ok(())
}

fn agreed_seconds(stated: &[StatedLimit]) -> Result<Option<f64>> {
    let Some((first, others)) = stated.split_first() else {
        return Ok(None);
    };
    if let Some(other) = others.iter().find(|other| other.seconds != first.seconds) {
        bail!(
            Course,
            "{} gives a time limit of {} s, but {} gives {} s; make them agree",
            first.path,
            first.seconds,
            other.path,
            other.seconds
        );
    }
    Ok(Some(first.seconds))
}

fn limits_in(yaml: &Mapping) -> Result<Limits> {
    Ok(Limits {
        seconds: SECONDS_WHILE_DERIVING,
        memory: mebibytes(yaml, "limits.memory")?.unwrap_or(2048 * MIB),
        output: mebibytes(yaml, "limits.output")?.unwrap_or(8 * MIB),
        code: kibibytes(yaml, "limits.code")?,
        compile_seconds: positive(yaml, "limits.compilation_time")?.unwrap_or(60.0),
        compile_memory: mebibytes(yaml, "limits.compilation_memory")?.unwrap_or(2048 * MIB),
        checker_seconds: positive(yaml, "limits.validation_time")?.unwrap_or(60.0),
        checker_memory: mebibytes(yaml, "limits.validation_memory")?.unwrap_or(2048 * MIB),
    })
}

fn derivation_in(
    yaml: &Mapping,
    dialect: Dialect,
    fallback: Option<Seconds>,
) -> Result<TimeDerivation> {
    let default_multiplier = if dialect == Dialect::Legacy { 5.0 } else { 2.0 };
    let legacy_multiplier = positive(yaml, "limits.time_multiplier")?;
    let multiplier = positive(yaml, "limits.time_multipliers.ac_to_time_limit")?;
    Ok(TimeDerivation {
        multiplier: multiplier
            .or(legacy_multiplier)
            .unwrap_or(default_multiplier),
        resolution: positive(yaml, "limits.time_resolution")?.unwrap_or(1.0),
        fallback: fallback.map(|seconds| seconds.0),
    })
}

/// A size that is written in MiB, as bytes.
fn mebibytes(yaml: &Mapping, key: &str) -> Result<Option<u64>> {
    Ok(checked(yaml, key)?.map(Mebibytes::bytes))
}

/// A size that is written in KiB, as bytes.
fn kibibytes(yaml: &Mapping, key: &str) -> Result<Option<u64>> {
    Ok(checked(yaml, key)?.map(|NonNegative(size)| (size * 1024.0) as u64))
}

/// A time or a multiplier. Both are held to the bounds of [`Seconds`].
fn positive(yaml: &Mapping, key: &str) -> Result<Option<f64>> {
    Ok(checked(yaml, key)?.map(|Seconds(value)| value))
}

/// Reads the time limits in DOMjudge's files. Fails on an unsupported key of its ini file that would change
/// verdicts if it were ignored.
fn domjudge_time_limits(folder: &Path, yaml: &Mapping) -> Result<Vec<WrittenLimit>> {
    let has_validator = strings(yaml.get("validation")).contains(&"custom".into())
        || folder.join("output_validator").is_dir();
    let validator_flags = strings(yaml.get("validator_flags"));
    let mut limits = Vec::new();
    let text = read_if_present(&folder.join(DOMJUDGE_TIME_LIMIT))?;
    if !text.trim().is_empty() {
        limits.push(WrittenLimit {
            file: DOMJUDGE_TIME_LIMIT,
            text: text.trim().into(),
        });
    }
    let ini_path = folder.join(DOMJUDGE_INI);
    let ini = read_if_present(&ini_path)?;
    for (key, value) in ini.lines().filter_map(ini_entry) {
        match key {
            "timelimit" => limits.push(WrittenLimit {
                file: DOMJUDGE_INI,
                text: value.into(),
            }),
            "special_run" | "special_compare" if !has_validator => bail!(
                Course,
                "{}: `{key}` names a program on a DOMjudge server, which is not supported; put it \
                 in output_validators/",
                ini_path.display()
            ),
            "special_compare_args" if value.split_whitespace().ne(&validator_flags) => bail!(
                Course,
                "{}: `{key}` is not supported; put those flags in problem.yaml, as \
                 `validator_flags`",
                ini_path.display()
            ),
            _ => {}
        }
    }
    Ok(limits)
}

/// The key and value of a line, without its comment and quotes. An empty value counts as none.
fn ini_entry(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once('=')?;
    let before_comment = rest.split([';', '#']).next()?;
    let value = before_comment.trim().trim_matches(['"', '\'']);
    (!value.is_empty()).then_some((key.trim(), value))
}

fn read_if_present(path: &Path) -> Result<String> {
    if path.is_file() {
        read_settings(path)
    } else {
        Ok(String::new())
    }
}
