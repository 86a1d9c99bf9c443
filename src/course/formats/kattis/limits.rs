//! A package's limits: stated in problem.yaml or DOMjudge's files, or left to be derived.

use crate::course::config::{Mebibytes, NonNegative, Seconds};
use crate::course::solutions::Dialect;
use crate::files::read_settings;
use crate::files::yaml::{Mapping, checked, strings};
use crate::model::{Blame, Context, Limits, MIB, OrBlame, Problem, Result, TimeDerivation, bail};
use std::path::Path;

pub fn apply(
    problem: &mut Problem,
    yaml: &Mapping,
    folder: &Path,
    dialect: Dialect,
    fallback: Option<Seconds>,
) -> Result<()> {
    let in_yaml = || folder.join("problem.yaml").display().to_string();
    let (limits, derivation) = read(yaml, dialect, fallback).context(in_yaml())?;
    problem.rules.limits = limits;
    let mut stated: Vec<(String, f64)> = checked::<Seconds>(yaml, "limits.time_limit")
        .context(in_yaml())?
        .map(|limit| (in_yaml(), limit.0))
        .into_iter()
        .collect();
    for (file, text) in domjudge_time_limits(folder, yaml)? {
        let path = folder.join(file).display().to_string();
        stated.push((
            path.clone(),
            text.parse::<Seconds>()
                .or_blame(Blame::Course, format_args!("the time limit in {path}"))?
                .0,
        ));
    }
    match &stated[..] {
        [] => problem.derived_time_limit = Some(derivation),
        [(first, seconds), others @ ..] => {
            if let Some((second, other)) = others.iter().find(|(_, other)| other != seconds) {
                bail!(
                    Course,
                    "{first} gives a time limit of {seconds} s, but {second} gives {other} s; make them agree"
                );
            }
            problem.rules.limits.seconds = *seconds;
        }
    }
    Ok(())
}

fn read(
    yaml: &Mapping,
    dialect: Dialect,
    fallback: Option<Seconds>,
) -> Result<(Limits, TimeDerivation)> {
    let size = |key: &str, default: u64| {
        Ok(checked::<Mebibytes>(yaml, &format!("limits.{key}"))?
            .map_or(default * MIB, Mebibytes::bytes))
    };
    let time =
        |key: &str, default: f64| {
            Ok(checked::<Seconds>(yaml, &format!("limits.{key}"))?
                .map_or(default, |seconds| seconds.0))
        };
    let limits = Limits {
        // What the solutions get while the real limit is being derived.
        seconds: 60.0,
        memory: size("memory", 2048)?,
        output: size("output", 8)?,
        code: checked::<NonNegative>(yaml, "limits.code")?
            .map(|kibibytes| (kibibytes.0 * 1024.0) as u64),
        compile_seconds: time("compilation_time", 60.0)?,
        compile_memory: size("compilation_memory", 2048)?,
        checker_seconds: time("validation_time", 60.0)?,
        checker_memory: size("validation_memory", 2048)?,
    };
    let multiplier = time(
        "time_multipliers.ac_to_time_limit",
        time(
            "time_multiplier",
            if dialect == Dialect::Legacy { 5.0 } else { 2.0 },
        )?,
    )?;
    Ok((
        limits,
        TimeDerivation {
            multiplier,
            resolution: time("time_resolution", 1.0)?,
            fallback: fallback.map(|seconds| seconds.0),
        },
    ))
}

fn domjudge_time_limits(folder: &Path, yaml: &Mapping) -> Result<Vec<(&'static str, String)>> {
    const INI: &str = "domjudge-problem.ini";
    let read = |name: &str| {
        if folder.join(name).is_file() {
            read_settings(&folder.join(name))
        } else {
            Ok(String::new())
        }
    };
    let has_validator = strings(yaml.get("validation")).contains(&"custom".into())
        || folder.join("output_validator").is_dir();
    let mut limits = vec![(".timelimit", read(".timelimit")?.trim().to_string())];
    for (key, value) in read(INI)?.lines().filter_map(|line| line.split_once('=')) {
        let (key, value) = (
            key.trim(),
            value
                .split([';', '#'])
                .next()
                .unwrap_or(value)
                .trim()
                .trim_matches(['"', '\'']),
        );
        match key {
            "timelimit" => limits.push((INI, value.into())),
            "special_run" | "special_compare" if !value.is_empty() && !has_validator => bail!(
                Course,
                "{}: `{key}` names a program on a DOMjudge server, which is not supported; put it in output_validators/",
                folder.join(INI).display()
            ),
            "special_compare_args"
                if strings(Some(&value.into())) != strings(yaml.get("validator_flags"))
                    && !value.is_empty() =>
            {
                bail!(
                    Course,
                    "{}: `{key}` is not supported; put those flags in problem.yaml, as `validator_flags`",
                    folder.join(INI).display()
                )
            }
            _ => {}
        }
    }
    limits.retain(|(_, text)| !text.is_empty());
    Ok(limits)
}
