//! Applies a package's submissions.yaml, whose keys are patterns of solutions, to one solution.

use super::expected::verdict_named;
use crate::files::yaml::{Mapping, is_true, number, strings};
use crate::model::{
    Blame, Case, Constraint, Expectation, OrBlame, Result, Scope, Solution, Verdict, bail,
};
use serde_json::Value;
use std::ops::RangeInclusive;
use std::path::Path;

/// The keys of a rule. Any other key is a pattern of cases, with a rule of its own under it.
const KEYS: [&str; 9] = [
    "language",
    "entrypoint",
    "authors",
    "model_solution",
    "permitted",
    "required",
    "score",
    "message",
    "use_for_time_limit",
];

/// Applies every matching rule to the solution. Returns the last `use_for_time_limit` among them, if any.
pub fn apply(solution: &mut Solution, rules: &Mapping, cases: &[Case]) -> Result<Option<bool>> {
    let mut use_for_time_limit = None;
    for (pattern, rule) in rules {
        let Some(rule) = rule.as_object() else {
            continue;
        };
        let matches = matcher(pattern)?;
        if !matches(&solution.label) {
            continue;
        }
        if let Some(language) = string_at(rule, "language") {
            solution.source.language = Some(language);
        }
        if let Some(entry) = string_at(rule, "entrypoint") {
            solution.source.entry = Some(entry);
        }
        if let Some(value) = rule.get("use_for_time_limit") {
            use_for_time_limit = Some(is_true(value) || value == "lower");
        }

        let mut added = Vec::new();
        if let Some(mut constraint) = constraint_of(rule)? {
            // A bare folder name replaces that folder's defaults; anything else adds to them.
            let names_folder = solution.label.split('/').next() == Some(pattern);
            if names_folder && let Some(default) = solution.expectation.constraints.first_mut() {
                move_verdicts(&mut constraint, default);
            }
            added.push(constraint);
        }
        added.extend(scoped_constraints(rule, cases)?);
        add_constraints(&mut solution.expectation, added);
    }
    Ok(use_for_time_limit)
}

/// A test of whether the pattern matches a path or a folder above it.
fn matcher(pattern: &str) -> Result<impl Fn(&str) -> bool + use<>> {
    let glob = globset::GlobBuilder::new(pattern.trim_end_matches('/'))
        .literal_separator(true)
        .build()
        .or_blame(Blame::Course, "a pattern is not valid")?
        .compile_matcher();
    Ok(move |path: &str| {
        Path::new(path)
            .ancestors()
            .any(|part| !part.as_os_str().is_empty() && glob.is_match(part))
    })
}

fn move_verdicts(from: &mut Constraint, to: &mut Constraint) {
    if from.permitted.is_some() {
        to.permitted = from.permitted.take();
    }
    if from.required.is_some() {
        to.required = from.required.take();
    }
}

/// The constraints that a rule puts on only some of the cases.
fn scoped_constraints(rule: &Mapping, cases: &[Case]) -> Result<Vec<Constraint>> {
    let mut constraints = Vec::new();
    for (pattern, inner_rule) in rule {
        if KEYS.contains(&pattern.as_str()) {
            continue;
        }
        let Some(inner_rule) = inner_rule.as_object() else {
            continue;
        };
        let matches = matcher(pattern)?;
        if let Some(mut constraint) = constraint_of(inner_rule)? {
            let covered = (0..cases.len()).filter(|&index| matches(&cases[index].name));
            constraint.scope = Some(Scope {
                name: pattern.clone(),
                cases: covered.collect(),
            });
            constraints.push(constraint);
        }
    }
    Ok(constraints)
}

fn add_constraints(expectation: &mut Expectation, added: Vec<Constraint>) {
    if added.is_empty() {
        return;
    }
    expectation.overall.clear();
    expectation.constraints.extend(added);
    expectation.summary = if expectation.summary.is_empty() {
        "by rules".into()
    } else {
        expectation.summary.replace(", by rules", "") + ", by rules"
    };
}

/// What a rule demands, if it demands anything.
fn constraint_of(rule: &Mapping) -> Result<Option<Constraint>> {
    let permitted = verdicts_at(rule, "permitted")?;
    let required = verdicts_at(rule, "required")?;
    let score = rule.get("score").and_then(score_range);
    let message = string_at(rule, "message");
    if permitted.is_none() && required.is_none() && score.is_none() && message.is_none() {
        return Ok(None);
    }
    Ok(Some(Constraint {
        scope: None,
        permitted,
        required,
        score,
        message,
    }))
}

fn verdicts_at(rule: &Mapping, key: &str) -> Result<Option<Vec<Verdict>>> {
    if !rule.contains_key(key) {
        return Ok(None);
    }
    let mut verdicts = Vec::new();
    for name in strings(rule.get(key)) {
        let Some(verdict) = verdict_named(&name) else {
            bail!(Course, "`{name}` is not one of AC, WA, TLE and RTE");
        };
        verdicts.push(verdict);
    }
    Ok(Some(verdicts))
}

/// A score is written as `[low, high]`, or as one number.
fn score_range(score: &Value) -> Option<RangeInclusive<f64>> {
    if let Some([low, high]) = score.as_array().map(Vec::as_slice) {
        return Some(number(low)?..=number(high)?);
    }
    let exact = number(score)?;
    Some(exact..=exact)
}

fn string_at(rule: &Mapping, key: &str) -> Option<String> {
    rule.get(key)?.as_str().map(String::from)
}
