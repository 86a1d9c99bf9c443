//! Interprets a checker's or interactor's run according to its protocol. Anything that a protocol does not
//! define is the checker's fault, never the submission's.

use crate::exec::{Execution, Exit};
use crate::files::first_bytes;
use crate::judging::explain::examine_crash;
use crate::model::{
    Blame, Context, Credit, OrBlame, Protocol, Result, Validator, bail, error, text,
};
use std::fs::File;
use std::path::Path;

const MESSAGE_BYTES: u64 = 64 << 10;
const STDERR_LINES_SHOWN: usize = 8;
const TOKEN_CHARACTERS_SHOWN: usize = 40;

// The exit codes of each protocol.
const TESTLIB_OK: i32 = 0;
const TESTLIB_WRONG_ANSWER: i32 = 1;
const TESTLIB_PRESENTATION_ERROR: i32 = 2;
const TESTLIB_FAIL: i32 = 3;
const TESTLIB_DIRT: i32 = 4;
const TESTLIB_POINTS: i32 = 7;
const TESTLIB_UNEXPECTED_EOF: i32 = 8;
/// How testlib starts the line that holds its verdict.
const TESTLIB_VERDICTS: [&str; 7] = [
    "ok ",
    "wrong answer",
    "wrong output format",
    "unexpected eof",
    "FAIL",
    "points ",
    "partially correct (",
];
const KATTIS_ACCEPTED: i32 = 42;
const KATTIS_REJECTED: i32 = 43;

/// A checker's or interactor's decision on one output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ruling {
    pub accepted: bool,
    pub credit: Option<Credit>,
    pub message: String,
    /// The part of the message that a Kattis validator means for the team rather than for judges.
    pub for_team: Option<String>,
}

impl Ruling {
    /// Makes a ruling from a share of the credit, from 0 to 1. A share below 1 is a wrong answer, but it
    /// earns that share.
    fn of_share(share: f64, message: String) -> Result<Self> {
        check_share(share)?;
        Ok(Self {
            accepted: share == 1.0,
            credit: (share > 0.0 && share < 1.0).then_some(Credit::Share(share)),
            message,
            for_team: None,
        })
    }
}

fn check_share(share: f64) -> Result<()> {
    if !(0.0..=1.0).contains(&share) {
        bail!(
            Course,
            "it gave {share} of the case's worth, which is not between 0 and 1"
        );
    }
    Ok(())
}

/// Reads the ruling from a validator's run. `folder` is the feedback folder, and `stderr` the run's error
/// output with relative file names.
pub fn interpret(
    validator: &Validator,
    run: &Execution,
    stderr: &str,
    folder: &Path,
) -> Result<Ruling> {
    let ruling = match (run.breach, run.exit, validator.protocol) {
        (None, Exit::Code(code), Protocol::Testlib) => testlib(code, stderr, validator.max_points),
        (None, Exit::Code(code), Protocol::Kattis) => kattis(code, folder),
        (None, Exit::Code(0), Protocol::Cms) => {
            let stdout = run
                .stdout
                .first(MESSAGE_BYTES)
                .or_blame(Blame::Machine, "cannot read its output")?;
            cms(&stdout, stderr)
        }
        _ => Err(error!(Course, "it {}", run.ending())),
    };
    ruling.map_err(|error| {
        if stderr.trim().is_empty() {
            error
        } else {
            error.followed_by(text::tail(stderr.as_bytes(), STDERR_LINES_SHOWN))
        }
    })
}

/// The number that `text` starts with. `what` names it in the error.
fn number(text: &str, what: &str) -> Result<f64> {
    let first_word = text.split_whitespace().next();
    match first_word.and_then(|word| word.parse::<f64>().ok()) {
        Some(value) if value.is_finite() => Ok(value),
        _ => bail!(
            Course,
            "{what} is not a number: `{}`",
            text::clip(&text::visible(text.trim()), TOKEN_CHARACTERS_SHOWN)
        ),
    }
}

/// Whether to trust a "partially correct" line. A partial result exits with its percentage, which may also be
/// an ordinary testlib exit code. In that case the line must come first and give the same number.
fn is_partial_result(code: i32, percent: Option<&f64>, stderr: &str) -> bool {
    let has_plain_meaning =
        (TESTLIB_OK..=TESTLIB_DIRT).contains(&code) || code == TESTLIB_UNEXPECTED_EOF;
    !has_plain_meaning
        || (stderr.starts_with("partially correct (") && percent == Some(&f64::from(code)))
}

fn testlib(code: i32, stderr: &str, max_points: f64) -> Result<Ruling> {
    let message = stderr.trim().to_string();
    // Use only the first verdict line: later ones may quote the output, which the submission controls.
    let verdict_line = stderr
        .lines()
        .find(|line| TESTLIB_VERDICTS.iter().any(|start| line.starts_with(start)));
    let after = |prefix: &str| verdict_line?.strip_prefix(prefix);
    if let Some(rest) = after("partially correct (") {
        let in_brackets = rest.split(')').next().unwrap_or(rest);
        let percent = number(in_brackets, "its percentage");
        if is_partial_result(code, percent.as_ref().ok(), stderr) {
            return Ruling::of_share(percent? / 100.0, message);
        }
    }
    let is_verdict = ["wrong answer", "wrong output format"]
        .iter()
        .any(|start| stderr.starts_with(start));
    match code {
        TESTLIB_OK => Ruling::of_share(1.0, message),
        // An uncaught Python, Java or Node exception exits with 1 too.
        TESTLIB_WRONG_ANSWER
            if !is_verdict
                && let Some(exception) = examine_crash(Exit::Code(code), stderr).exception =>
        {
            bail!(Course, "it crashed with {exception}")
        }
        TESTLIB_WRONG_ANSWER
        | TESTLIB_PRESENTATION_ERROR
        | TESTLIB_DIRT
        | TESTLIB_UNEXPECTED_EOF => Ruling::of_share(0.0, message),
        TESTLIB_FAIL => bail!(Course, "it reported a fault in itself or in the test data"),
        TESTLIB_POINTS => {
            let points = number(after("points ").unwrap_or_default(), "its `points`")?;
            Ruling::of_share(points / max_points, message)
                .context("set `max_points` beside its `source` to what it scores out of")
        }
        _ => bail!(
            Course,
            "it exited with status {code}, which means nothing in the testlib protocol"
        ),
    }
}

fn kattis(code: i32, folder: &Path) -> Result<Ruling> {
    let read = |name: &str| {
        let bytes = File::open(folder.join(name))
            .and_then(|file| first_bytes(file, MESSAGE_BYTES))
            .ok()?;
        Some(String::from_utf8_lossy(&bytes).trim().to_string()).filter(|text| !text.is_empty())
    };
    let message = ["teammessage.txt", "judgemessage.txt", "judgeerror.txt"]
        .into_iter()
        .filter_map(read)
        .collect::<Vec<_>>()
        .join("\n");
    let accepted = match code {
        KATTIS_ACCEPTED => true,
        KATTIS_REJECTED => false,
        _ => {
            let fault = error!(
                Course,
                "it exited with status {code}, where the Kattis protocol needs 42 or 43"
            );
            return Err(if message.is_empty() {
                fault
            } else {
                fault.followed_by(message)
            });
        }
    };
    if !accepted && folder.join("nextpass.in").exists() {
        bail!(Course, "it asked for another pass, but rejected this one");
    }
    let credit = match (read("score.txt"), read("score_multiplier.txt")) {
        _ if !accepted => None,
        (None, None) => None,
        (Some(_), Some(_)) => bail!(Course, "it wrote both score.txt and score_multiplier.txt"),
        (Some(score), None) => Some(Credit::Points(number(&score, "score.txt")?)),
        (None, Some(share)) => {
            let share = number(&share, "score_multiplier.txt")?;
            check_share(share)?;
            Some(Credit::Share(share))
        }
    };
    let for_team = Some(read("teammessage.txt").unwrap_or_default());
    Ok(Ruling {
        accepted,
        credit,
        message,
        for_team,
    })
}

fn cms(stdout: &[u8], stderr: &str) -> Result<Ruling> {
    let message = match stderr.lines().next().unwrap_or_default().trim() {
        "translate:success" => "output is correct",
        "translate:wrong" => "output is not correct",
        "translate:partial" => "output is partially correct",
        own => own,
    };
    let share = number(&String::from_utf8_lossy(stdout), "its outcome")?;
    Ruling::of_share(share, message.into())
}
