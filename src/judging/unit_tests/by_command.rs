//! Runs the tests with the teacher's own command, and reads the JUnit XML or TAP that it writes.

use super::failure::result_of;
use super::records::{FailureKind, TestFailure};
use super::trial::{START_SECONDS, TestResults, Trial};
use super::{junit_xml, tap};
use crate::exec::{Execution, Runner};
use crate::files::first_bytes;
use crate::judging::limits::{Timing, out_of_cpu_time};
use crate::model::{CaseResult, ListedTest, MIB, Result, TestCommands, Verdict, text};
use std::fs;
use std::time::Duration;

const MAX_REPORT_BYTES: u64 = 16 * MIB;
/// An id is a suite and a name, with this between them.
const SEPARATOR: char = '\n';

pub fn run(trial: &Trial, commands: &TestCommands, runner: &mut Runner) -> Result<TestResults> {
    let mut found = TestResults::default();
    // Without a build of its own, the command may have to compile.
    let start = if commands.build.is_some() {
        START_SECONDS
    } else {
        START_SECONDS + trial.rules.limits.compile_seconds / 3.0
    };
    let sum: f64 = trial.wanted.iter().map(|wanted| wanted.seconds).sum();
    let together = match &commands.one {
        _ if trial.wanted.is_empty() => trial.rules.limits.compile_seconds,
        Some(_) => 0.0,
        None => sum,
    };
    // The command for all the tests would run the hidden ones too.
    let ending = if trial.is_visible_only {
        CaseResult::default()
    } else {
        run_line(
            trial,
            &commands.all,
            trial.longest_timing(start + together),
            runner,
            &mut found,
        )?
    };
    for wanted in trial.wanted {
        if found.results.contains_key(wanted.id) {
            continue;
        }
        let mut own_ending = ending.clone();
        if let Some(one) = &commands.one {
            let (suite, name) = wanted.id.split_once(SEPARATOR).unwrap_or_default();
            let quoted = |word| shlex::try_quote(word).unwrap_or_default();
            let line = one
                .replace("{suite}", &quoted(suite))
                .replace("{test}", &quoted(name));
            let timing = if commands.build.is_some() {
                trial.timing_of(wanted.id)
            } else {
                trial.longest_timing(start)
            };
            // The other tests are in its report too, as skipped.
            let mut alone = TestResults::default();
            own_ending = run_line(trial, &line, timing, runner, &mut alone)?;
            found.doubtful |= alone.doubtful;
            own_ending = alone.results.remove(wanted.id).unwrap_or(own_ending);
        }
        found.results.insert(wanted.id.into(), own_ending);
    }
    if found.listed.is_empty() {
        found.obstacles.push(ending);
    }
    Ok(found)
}

/// Adds the tests that the line reports. Returns the result for one that it does not.
fn run_line(
    trial: &Trial,
    line: &str,
    timing: Timing,
    runner: &mut Runner,
    found: &mut TestResults,
) -> Result<CaseResult> {
    let mut job = trial
        .tested
        .prepare(runner, trial.rules, timing.seconds_until_killed())?;
    let report = job
        .start_folder()
        .join(format!("report-{:x}.xml", fastrand::u128(..)));
    job.command.push(
        line.replace(
            "{report}",
            &shlex::try_quote(&report.to_string_lossy()).unwrap_or_default(),
        )
        .into(),
    );
    (job.processes, job.builds, job.arranges_files) = (true, true, true);
    job.quota.wall = timing.wall_limit();
    if trial
        .tested
        .suite
        .commands
        .as_ref()
        .is_some_and(|commands| commands.build.is_none())
    {
        job.quota.memory = job.quota.memory.max(trial.rules.limits.compile_memory);
    }
    let run = runner.run(&job, &mut std::io::empty())?;
    found.doubtful |= timing.is_doubtful(&run);
    // The judge must not follow a link that the program has put in the report's place.
    let is_plain = fs::symlink_metadata(&report).is_ok_and(|file| file.is_file());
    let written =
        is_plain.then(|| first_bytes(fs::File::open(&report).ok()?, MAX_REPORT_BYTES).ok());
    let text = String::from_utf8_lossy(&written.flatten().unwrap_or_default()).into_owned();
    let build = trial
        .tested
        .program
        .build_folder()
        .map(|folder| format!("{}/", folder.display()));
    let text = text.replace(&build.unwrap_or_default(), "");
    let tests = if text.contains("<testsuite") {
        junit_xml::read(&text)
    } else {
        tap::read(&text)
    };
    // A file that cannot be loaded is reported as a failing test of its own.
    let is_unknown = |test: &&super::records::Reported| {
        !trial
            .wanted
            .iter()
            .any(|wanted| wanted.id.ends_with(&format!("{SEPARATOR}{}", test.name)))
    };
    let was_not_loaded = tests
        .iter()
        .filter(is_unknown)
        .any(|test| test.failure.is_some());
    for test in tests {
        let id = format!("{}{SEPARATOR}{}", test.suite, test.name);
        let name = if test.suite.is_empty() {
            test.name
        } else {
            format!("{}/{}", test.suite, test.name)
        };
        let own_timing = trial.timing_of(&id);
        let time = Duration::try_from_secs_f64(test.seconds)
            .unwrap_or_default()
            .min(run.cpu);
        let own_run = Execution {
            cpu: time,
            wall: time,
            ..run.clone()
        };
        let kind = if test.is_skipped {
            FailureKind::Skipped
        } else {
            FailureKind::Wrong
        };
        let mut result = match test.failure.or(test.is_skipped.then(String::new)) {
            _ if own_timing.is_over(&own_run) => out_of_cpu_time(&own_timing),
            Some(message) => result_of(
                &TestFailure {
                    kind,
                    message,
                    ..TestFailure::default()
                },
                b"",
                trial.tested,
            ),
            None => CaseResult::accepted(),
        };
        found.doubtful |= result.verdict == Verdict::Tle;
        found.skipped.extend(test.is_skipped.then(|| id.clone()));
        trial.record_use(&mut result, &own_run, own_timing);
        found.listed.push(ListedTest {
            id: id.clone(),
            name,
            ..ListedTest::default()
        });
        // Of two tests with one name, a failure counts.
        if found
            .results
            .get(&id)
            .is_none_or(|known| known.verdict == Verdict::Ac)
        {
            found.results.insert(id, result);
        }
    }
    let mut ending = trial.death(&run, &job, &timing, "the test reported no result")?;
    if was_not_loaded && trial.tested.suite.hidden.is_empty() {
        let comments: Vec<&str> = text
            .lines()
            .filter_map(|line| line.strip_prefix("# "))
            .collect();
        ending.evidence.get_or_insert_default().output =
            text::head(comments.join("\n").as_bytes(), 8);
    }
    trial.record_use(&mut ending, &run, timing);
    Ok(ending)
}
