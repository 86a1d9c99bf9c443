//! The programs under a problem's `submissions/`, and the verdicts that they must earn.

use super::loader::Loader;
use crate::files::first_bytes;
use crate::files::listing::{entries, source_at, subfolders};
use crate::files::yaml::{Mapping, is_true, number, read_yaml, strings};
use crate::model::Verdict::{self, Ac, Ce, Mle, Ole, Re, Tle, Wa};
use crate::model::{
    Blame, Constraint, Context, Expectation, OrBlame, Problem, Result, Solution, Source, bail,
};
use serde_json::Value;
use std::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Native,
    Legacy,
    /// 2025-09 and its drafts.
    Modern,
}

pub fn load(
    loader: &mut Loader,
    problem_folder: &Path,
    problem: &Problem,
    dialect: Dialect,
) -> Result<Vec<Solution>> {
    let root = problem_folder.join("submissions");
    if !root.is_dir() {
        return Ok(Vec::new());
    }
    let rules_path = root.join("submissions.yaml");
    let rules = read_yaml(&rules_path)?;
    let mut solutions = Vec::new();
    for (folder, folder_path) in subfolders(&root)? {
        for (name, path) in entries(&folder_path)?
            .into_iter()
            .filter(|(name, path)| !name.starts_with('-') && path.exists())
        {
            let mut source = source_at(&path)?;
            let Some(start) = start_of_sources(&source, loader) else {
                continue;
            };
            if start
                .lines()
                .next()
                .is_some_and(|line| line.starts_with("#!") && line.contains("python2"))
            {
                source.language = Some("python2".into());
            }
            let expectation = of_folder(&folder, dialect)
                .or_else(|| of_tag(&start))
                .unwrap_or_default();
            let mut solution = Solution {
                label: format!("{folder}/{name}"),
                source,
                expectation,
                sets_time_limit: false,
            };
            let use_for_time_limit =
                apply_rules(&mut solution, &rules, problem).context(rules_path.display())?;
            let expectation = &mut solution.expectation;
            if expectation.constraints.is_empty()
                && expectation.overall.is_empty()
                && !expectation.partial
            {
                loader.notes.extend((!loader.is_for_students()).then(|| {
                    format!(
                        "{}: {} has no expected verdict, and is not run",
                        problem.name, solution.label
                    )
                }));
                continue;
            }
            expectation.four_verdicts = dialect != Dialect::Native;
            let never_slow = expectation.constraints.iter().any(|rule| {
                rule.scope.is_none()
                    && rule
                        .permitted
                        .as_ref()
                        .is_some_and(|permitted| !permitted.contains(&Tle))
            });
            solution.sets_time_limit =
                use_for_time_limit.unwrap_or(if dialect == Dialect::Modern {
                    never_slow
                } else {
                    folder == "accepted"
                });
            solutions.push(solution);
        }
    }
    Ok(solutions)
}

/// The first lines of its source files; nothing if it has none, as a stray binary or note has not.
fn start_of_sources(source: &Source, loader: &Loader) -> Option<String> {
    let sources = source
        .files
        .iter()
        .filter(|(name, _)| loader.languages.is_source(name));
    let start = |(_, path)| {
        std::fs::File::open(path)
            .and_then(|file| first_bytes(file, 16 << 10))
            .unwrap_or_default()
    };
    sources
        .map(start)
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .reduce(|all, next| all + "\n" + &next)
}

fn summary(verdicts: &[Verdict]) -> String {
    verdicts
        .iter()
        .map(|verdict| verdict.code())
        .collect::<Vec<_>>()
        .join(" or ")
}

fn of_folder(folder: &str, dialect: Dialect) -> Option<Expectation> {
    const ANY: &[Verdict] = &[Ac, Wa, Tle, Mle, Ole, Re];
    let is_modern = dialect == Dialect::Modern;
    let (required, also_permitted): (&[Verdict], &[Verdict]) = match folder {
        "accepted" => (&[Ac], &[]),
        "wrong_answer" => (&[Wa], &[Ac]),
        "time_limit_exceeded" => (
            &[Tle],
            if dialect == Dialect::Legacy {
                &[Ac, Wa]
            } else {
                &[Ac]
            },
        ),
        "run_time_error" => (
            &[Re],
            if dialect == Dialect::Legacy {
                ANY
            } else {
                &[Ac]
            },
        ),
        "rejected" => (&ANY[1..], &[Ac]),
        "brute_force" => (&[Tle, Re], &[Ac]),
        "partially_accepted" => {
            return Some(Expectation {
                summary: "partial".into(),
                partial: true,
                ..Expectation::default()
            });
        }
        "memory_limit_exceeded" if dialect == Dialect::Native => (&[Mle], &[Ac]),
        "output_limit_exceeded" if dialect == Dialect::Native => (&[Ole], &[Ac]),
        "compile_error" if dialect == Dialect::Native => (&[Ce], &[]),
        _ => return None,
    };
    Some(Expectation {
        summary: if folder == "rejected" {
            "not AC".into()
        } else {
            summary(required)
        },
        constraints: vec![Constraint {
            permitted: Some([required, also_permitted].concat()),
            required: Some(required.into()),
            ..Constraint::default()
        }],
        // Before 2025-09, the first failure is what counts.
        overall: if is_modern {
            Vec::new()
        } else {
            required.into()
        },
        ..Expectation::default()
    })
}

fn verdict_named(name: &str) -> Option<Verdict> {
    Some(
        match name.trim().to_uppercase().replace('_', "-").as_str() {
            "AC" | "CORRECT" | "ACCEPTED" => Ac,
            "WA" | "WRONG-ANSWER" | "NO-OUTPUT" => Wa,
            "TLE" | "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => Tle,
            "RTE" | "RE" | "RUN-ERROR" | "RUN-TIME-ERROR" => Re,
            "MLE" => Mle,
            "OLE" | "OUTPUT-LIMIT" => Ole,
            "COMPILER-ERROR" => Ce,
            _ => return None,
        },
    )
}

/// DOMjudge's comment.
fn of_tag(text: &str) -> Option<Expectation> {
    let listed = text.split_once("@EXPECTED_RESULTS@:")?.1.lines().next()?;
    let overall: Vec<Verdict> = listed.split([',', ' ']).filter_map(verdict_named).collect();
    Some(Expectation {
        summary: summary(&overall),
        overall,
        ..Expectation::default()
    })
}

/// Whether the pattern matches the path or a folder above it.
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

/// Applies submissions.yaml, and returns its word on whether the solution sets the time limit.
fn apply_rules(
    solution: &mut Solution,
    rules: &Mapping,
    problem: &Problem,
) -> Result<Option<bool>> {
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
    let mut use_for_time_limit = None;
    for (pattern, rule) in rules
        .iter()
        .filter_map(|(pattern, rule)| Some((pattern, rule.as_object()?)))
    {
        if !matcher(pattern)?(&solution.label) {
            continue;
        }
        let text = |key: &str| rule.get(key).and_then(Value::as_str).map(String::from);
        solution.source.language = text("language").or(solution.source.language.take());
        solution.source.entry = text("entrypoint").or(solution.source.entry.take());
        use_for_time_limit = rule
            .get("use_for_time_limit")
            .map(|value| is_true(value) || value == "lower")
            .or(use_for_time_limit);
        let expectation = &mut solution.expectation;
        let mut added: Vec<Constraint> = constraint(rule)?.into_iter().collect();
        // A bare folder name replaces that folder's defaults; anything else adds to them.
        if let (Some(new), Some(default)) = (added.first_mut(), expectation.constraints.first_mut())
            && solution.label.split('/').next() == Some(pattern)
        {
            default.permitted = new.permitted.take().or(default.permitted.take());
            default.required = new.required.take().or(default.required.take());
        }
        for (cases, rule) in rule
            .iter()
            .filter(|(key, _)| !KEYS.contains(&key.as_str()))
            .filter_map(|(key, rule)| Some((key, rule.as_object()?)))
        {
            let matches = matcher(cases)?;
            let covered = (0..problem.cases.len())
                .filter(|&index| matches(&problem.cases[index].name))
                .collect();
            added.extend(constraint(rule)?.map(|constraint| Constraint {
                scope: Some((cases.clone(), covered)),
                ..constraint
            }));
        }
        if !added.is_empty() {
            expectation.overall.clear();
            expectation.constraints.extend(added);
            expectation.summary = if expectation.summary.is_empty() {
                "by rules".into()
            } else {
                expectation.summary.replace(", by rules", "") + ", by rules"
            };
        }
    }
    Ok(use_for_time_limit)
}

fn constraint(rule: &Mapping) -> Result<Option<Constraint>> {
    let verdicts = |key: &str| -> Result<Option<Vec<Verdict>>> {
        let named = |name: &String| {
            verdict_named(name).map_or_else(
                || bail!(Course, "`{name}` is not one of AC, WA, TLE and RTE"),
                Ok,
            )
        };
        rule.get(key)
            .map(|value| strings(Some(value)).iter().map(named).collect())
            .transpose()
    };
    let score = rule
        .get("score")
        .and_then(|score| match score.as_array().map(Vec::as_slice) {
            Some([low, high]) => number(low).zip(number(high)),
            _ => number(score).zip(number(score)),
        });
    let (permitted, required, message) = (
        verdicts("permitted")?,
        verdicts("required")?,
        rule.get("message")
            .and_then(Value::as_str)
            .map(String::from),
    );
    let says_anything =
        permitted.is_some() || required.is_some() || score.is_some() || message.is_some();
    Ok(says_anything.then_some(Constraint {
        scope: None,
        permitted,
        required,
        score,
        message,
    }))
}
