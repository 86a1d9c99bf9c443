//! Grades tasks, each into its line of the report: a verdict, a score, and what may be shown.

use super::options::{Options, Progress};
use super::plan::{Role, Subject, Task};
use super::prepared::{Origin, PreparedProblem, Unjudged};
use super::score;
use super::task::TaskRun;
use crate::languages::Shortcuts;
use crate::model::{CaseResult, Outcome, Result, Standing, Verdict};
use rayon::prelude::*;

/// So many failures keep their evidence, besides the smallest, as a whole class must fit in memory.
const FAILURES_WITH_EVIDENCE: usize = 10;
/// A precompiled header costs about three compiles, and saves three quarters of each later one.
const COMPILES_WORTH_PRECOMPILING: usize = 4;

/// Grades the tasks in parallel. Each task's `problem` is an index into `problems`.
pub fn grade_all(
    problems: &[PreparedProblem],
    tasks: &[Task],
    options: &Options,
    progress: &dyn Progress,
) -> Vec<Outcome> {
    let case_count = |task: &Task| problems[task.problem].problem.cases.len();
    progress.add_work(tasks.iter().map(case_count).sum());
    let precompile = is_worth_precompiling(problems, tasks);
    let grade_one = |task: &Task| {
        let shortcuts = Shortcuts {
            runs: case_count(task),
            precompile,
        };
        grade(&problems[task.problem], task, shortcuts, options, progress)
    };
    tasks.par_iter().with_max_len(1).map(grade_one).collect()
}

fn is_worth_precompiling(problems: &[PreparedProblem], tasks: &[Task]) -> bool {
    let would_use_header = |task: &&Task| {
        let prepared = &problems[task.problem];
        let Ok(Origin::Recipe(recipe)) = prepared.origin(task) else {
            return false;
        };
        recipe.starts_with_common_header()
            && !prepared
                .executor
                .has_cached_build(&recipe, &prepared.rules.limits)
    };
    // With a worker for each compile, none would wait long enough to gain.
    let enough = COMPILES_WORTH_PRECOMPILING.max(2 * rayon::current_num_threads());
    tasks.len() >= enough
        && tasks
            .iter()
            .filter(would_use_header)
            .nth(enough - 1)
            .is_some()
}

fn grade(
    prepared: &PreparedProblem,
    task: &Task,
    shortcuts: Shortcuts,
    options: &Options,
    progress: &dyn Progress,
) -> Outcome {
    let mut outcome = blank_outcome(prepared, task);
    let run = TaskRun::new(prepared, task, options, progress);
    let judged = prepared.origin(task).and_then(|origin| {
        outcome.language = origin.recipe().map(|recipe| recipe.language.name.clone());
        run.results(&origin, shortcuts)
    });
    run.finish();
    match judged {
        Ok(cases) => {
            outcome.cases = cases;
            let first_failure = outcome.failures().next().map(|case| case.verdict);
            outcome.verdict = first_failure.unwrap_or(Verdict::Ac);
        }
        Err(unjudged) => record_unjudged(&mut outcome, unjudged),
    }
    if let Err(error) = record_score(&mut outcome, prepared, task.role, options) {
        record_unjudged(&mut outcome, Unjudged::Fault(error));
    }
    keep_what_may_be_shown(&mut outcome, options);
    outcome
}

fn blank_outcome(prepared: &PreparedProblem, task: &Task) -> Outcome {
    let mut outcome = Outcome {
        author: task.role.label().into(),
        problem: prepared.problem.name.clone(),
        max_score: prepared.max_score.to_f64(),
        exact_max_score: prepared.max_score.clone(),
        ..Outcome::default()
    };
    match task.role {
        Role::Student(author) => {
            outcome.id = author.id.clone();
            outcome.late = author.late;
        }
        Role::Solution(solution) => outcome.expected = Some(solution.expectation.summary.clone()),
        Role::Reference => {}
    }
    if let Subject::Source(source) = task.subject {
        outcome.source = Some(source.shown_as.clone());
        outcome.several_files = source.files.len() > 1;
    }
    outcome
}

fn record_unjudged(outcome: &mut Outcome, unjudged: Unjudged) {
    (outcome.verdict, outcome.message) = match unjudged {
        Unjudged::Missing => (Verdict::Miss, String::new()),
        Unjudged::Rejected(rejection) => (Verdict::Ce, rejection.message),
        Unjudged::Skipped(error) => (Verdict::Skip, error.to_string()),
        Unjudged::Fault(error) => (Verdict::Je, error.to_string()),
    };
}

/// Gives the score and, for one of the teacher's solutions, says whether it did as expected.
fn record_score(
    outcome: &mut Outcome,
    prepared: &PreparedProblem,
    role: Role,
    options: &Options,
) -> Result<()> {
    if outcome.verdict == Verdict::Skip {
        return Ok(());
    }
    let expectation = match role {
        Role::Solution(solution) => Some(&solution.expectation),
        // The cases after a failure were not run, so any score would be too low.
        Role::Student(_) | Role::Reference if options.fail_fast => return Ok(()),
        Role::Student(_) | Role::Reference => None,
    };
    outcome.as_expected = expectation.map(|_| false);
    if outcome.has_judge_error() {
        return Ok(());
    }
    let grader = |arguments: &[String], input: &[u8]| prepared.ask_grader(arguments, input);
    let grades = if outcome.cases.is_empty() {
        Default::default()
    } else {
        score::grades(&prepared.problem.scoring, &outcome.cases, &grader)?
    };
    let whole = grades.get("").map(|grade| grade.score.clone());
    outcome.set_score(Some(whole.unwrap_or_default()));
    let standing = Standing {
        cases: &outcome.cases,
        verdict: outcome.verdict,
        grades: &grades,
        max_score: &prepared.max_score,
    };
    outcome.as_expected = expectation.map(|expectation| expectation.is_met(&standing));
    Ok(())
}

fn keep_what_may_be_shown(outcome: &mut Outcome, options: &Options) {
    if !options.show_hidden {
        outcome
            .cases
            .iter_mut()
            .filter(|case| case.hidden)
            .for_each(CaseResult::withhold);
    }
    let smallest = outcome.smallest_failure().map(|case| case.name.clone());
    let with_evidence = outcome
        .cases
        .iter_mut()
        .filter(|case| case.evidence.is_some());
    for case in with_evidence.skip(FAILURES_WITH_EVIDENCE) {
        if smallest.as_ref() != Some(&case.name) {
            case.evidence = None;
        }
    }
}
