//! Runs a student's tests on the solver and on each planted bug. The tests can read only the compiled code
//! of those programs, and nothing that the tests print gets back to the student.

use super::keys::digest;
use super::prepared::PreparedProblem;
use super::tester::Tester;
use crate::building::Recipe;
use crate::frameworks::TestProgram;
use crate::judging::{Aim, TestResults};
use crate::model::{
    Case, CaseOptions, CaseResult, Cause, ListedTest, MOST_TESTS, Result, TestSuite, Verdict, bail,
};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

#[derive(Serialize, Deserialize)]
pub enum Hunt {
    /// The tests could not run. The reason is safe to show, as it quotes nothing from the solver.
    CannotRun(String),
    Ran {
        /// The names of the tests that fail on the solver.
        dropped: Vec<String>,
        /// For each bug, whether one of the other tests fails on it.
        caught: Vec<bool>,
    },
}

pub fn hunt(
    prepared: &PreparedProblem,
    suite: TestSuite,
    solver: &Recipe,
    bugs: &[Recipe],
) -> Result<Hunt> {
    let executor = prepared.executor;
    let mut rules = prepared.rules.clone();
    // Tests open their data from the working folder, or from beside themselves.
    for (name, data) in suite
        .files
        .iter()
        .filter(|(name, _)| !executor.languages.is_code(name))
    {
        rules
            .files
            .entry(name.clone())
            .or_insert_with(|| data.clone());
    }
    rules.tests = Some(suite);
    let tester_of = |recipe: &Recipe| Tester::new(executor, &rules, &recipe.without_source());
    let on_solver = tester_of(solver)?;
    let on_bugs: Vec<Tester> = bugs.iter().map(tester_of).collect::<Result<_>>()?;
    let Some(cache) = &executor.cache else {
        return Ok(run(&on_solver, &on_bugs)?.0);
    };
    let builds = bugs
        .iter()
        .chain([solver])
        .map(|recipe| Ok(*executor.build_key(recipe, &rules.limits)?.as_bytes()));
    let key = digest(&(
        "hunt",
        builds.collect::<Result<Vec<_>>>()?,
        on_solver.installed.digest,
        &rules,
    ));
    if let Some(known) = cache.value(&key) {
        return Ok(known);
    }
    let (found, is_lasting) = run(&on_solver, &on_bugs)?;
    if is_lasting {
        cache.keep_value(&key, &found);
    }
    Ok(found)
}

/// Runs the tests on the solver and the bugs. Also returns whether the result may be cached.
fn run(on_solver: &Tester, on_bugs: &[Tester]) -> Result<(Hunt, bool)> {
    let solver = match on_solver.link()? {
        Ok(tested) => tested,
        Err(_) => return Ok((
            Hunt::CannotRun(
                "it does not compile, as when it uses a name that the assignment does not ask for"
                    .into(),
            ),
            true,
        )),
    };
    let mut first = on_solver.run_linked(&solver, &[], Aim::ListAll)?;
    let mut seen: HashSet<String> = first.skipped.iter().cloned().collect();
    first.listed.retain(|test| seen.insert(test.id.clone()));
    if first.listed.is_empty() || first.listed.len() > MOST_TESTS {
        return Ok((Hunt::CannotRun(why_none_ran(&first)), false));
    }
    let mut kept = passing(&Vec::from_iter(&first.listed), &first);
    let mut is_lasting = first.results.values().all(super::tries::is_lasting);
    // A test must also pass without the dropped ones, and not by chance. So they run until all pass.
    while !kept.is_empty() {
        let again = run_these(on_solver, &solver, &kept, Aim::Grade)?;
        let still_passing = passing(&kept, &again);
        if still_passing.len() == kept.len() {
            break;
        }
        (kept, is_lasting) = (still_passing, false);
    }
    let mut caught = Vec::new();
    for on_bug in on_bugs {
        caught.push(!kept.is_empty() && is_caught(on_bug, &kept)?);
    }
    let kept_ids: HashSet<&String> = kept.iter().map(|test| &test.id).collect();
    let dropped = first
        .listed
        .iter()
        .filter(|test| !kept_ids.contains(&test.id));
    Ok((
        Hunt::Ran {
            dropped: dropped.map(|test| test.name.clone()).collect(),
            caught,
        },
        is_lasting,
    ))
}

fn passing<'t>(tests: &[&'t ListedTest], found: &TestResults) -> Vec<&'t ListedTest> {
    let passes = |test: &&ListedTest| {
        found
            .results
            .get(&test.id)
            .is_some_and(|result| result.verdict == Verdict::Ac)
    };
    tests.iter().copied().filter(passes).collect()
}

fn run_these(
    tester: &Tester,
    tested: &TestProgram,
    tests: &[&ListedTest],
    aim: Aim,
) -> Result<TestResults> {
    let case_of = |test: &&ListedTest| Case {
        options: CaseOptions {
            test: Some(test.id.clone()),
            ..CaseOptions::default()
        },
        ..Case::default()
    };
    tester.run_linked(tested, &Vec::from_iter(tests.iter().map(case_of)), aim)
}

/// Whether the tests catch this bug: a test must fail on it twice, or time out on it once.
fn is_caught(on_bug: &Tester, tests: &[&ListedTest]) -> Result<bool> {
    let tested = match on_bug.link()? {
        Ok(tested) => tested,
        Err(rejection) => bail!(
            Course,
            "tests that compile with the solver do not with a bug: {}",
            rejection.message
        ),
    };
    let failures_of = || -> Result<Vec<(String, CaseResult)>> {
        let results = run_these(on_bug, &tested, tests, Aim::FindAFailure)?
            .results
            .into_iter();
        Ok(results
            .filter(|(_, result)| result.verdict != Verdict::Ac)
            .collect())
    };
    let first = failures_of()?;
    if first.is_empty()
        || first
            .iter()
            .any(|(_, result)| result.verdict == Verdict::Tle)
    {
        return Ok(!first.is_empty());
    }
    let failed_before: HashSet<&String> = first.iter().map(|(id, _)| id).collect();
    Ok(failures_of()?
        .iter()
        .any(|(id, _)| failed_before.contains(id)))
}

/// Tells the student why no test ran. It quotes only well-known exception names, since a message or a name
/// that the tests define could leak the solver's code.
fn why_none_ran(found: &TestResults) -> String {
    let known = [
        "SyntaxError",
        "IndentationError",
        "ImportError",
        "ModuleNotFoundError",
        "NameError",
        "AttributeError",
        "TypeError",
    ];
    match found.obstacles.first().map(|obstacle| &obstacle.cause) {
        _ if !found.listed.is_empty() => format!("it has more than {MOST_TESTS} tests"),
        Some(Some(Cause::Exception { name })) if known.contains(&name.as_str()) => {
            format!("it stops with {name} before its first test")
        }
        Some(_) => "it stops before its first test".into(),
        None => "no test in it runs".into(),
    }
}
