//! Checks what a case asks for besides the output: the exit status, the error output, and files.

use super::compare::{Mismatch, compare};
use crate::exec::{Execution, Exit, Job, make_traversable};
use crate::model::{
    Blame, CaseOptions, CaseResult, Comparison, Evidence, ExitStatus, Mode, OrBlame, Result,
    Verdict, text,
};
use std::fs::File;
use std::path::PathBuf;

/// The first thing that is not as the case wants it, after a run that ended by itself.
pub fn first_fault(
    options: &CaseOptions,
    run: &Execution,
    job: &Job,
    evidence: &mut Evidence,
) -> Result<Option<CaseResult>> {
    let wrong = |message: String| Ok(Some(CaseResult::new(Verdict::Wa, message)));
    if let Some(ExitStatus::Exactly(status)) = options.exit_status
        && run.exit != Exit::Code(status.into())
    {
        return wrong(format!(
            "expected exit status {status}, but it {}",
            run.ending()
        ));
    }
    if let Some(wanted) = &options.stderr {
        let has_it =
            |said: &[u8]| holds(&String::from_utf8_lossy(said), wanted, &options.comparison);
        if !has_it(&run.stderr) {
            let was_printed = run.stdout.first(4096).is_ok_and(|printed| has_it(&printed));
            let instead = if was_printed {
                ", but it is on standard output"
            } else {
                ""
            };
            return wrong(format!(
                "expected `{}` on standard error{instead}",
                text::visible(wanted)
            ));
        }
    }
    for (name, expected) in &options.expected_files {
        let Some(path) = written_file(name, job)? else {
            return wrong(format!("the program did not write {name}"));
        };
        if let Some(mismatch) = difference(expected, path, &options.comparison)? {
            evidence.difference = Some(mismatch.difference);
            return wrong(format!("{name}, {}", mismatch.message));
        }
    }
    Ok(None)
}

fn holds(text: &str, wanted: &str, comparison: &Comparison) -> bool {
    text.contains(wanted)
        || (comparison.ignore_case && text.to_lowercase().contains(&wanted.to_lowercase()))
}

/// Compares a written file with the expected one. A file that is not text must match byte for byte.
fn difference(
    mut expected: &[u8],
    written: PathBuf,
    comparison: &Comparison,
) -> Result<Option<Mismatch>> {
    let exact = Comparison::native(Mode::Exact, None);
    let comparison = if text::is_text(expected) {
        comparison
    } else {
        &exact
    };
    let mut file = File::open(&written).reading(Blame::Machine, &written)?;
    compare(&mut expected, &mut file, comparison).reading(Blame::Machine, &written)
}

/// The file of this name that the program left, ready to be read.
pub fn written_file(name: &str, job: &Job) -> Result<Option<PathBuf>> {
    let path = job.start_folder().join(name);
    // A program can put one of the links that it was given in the place of a file or folder.
    let is_own_file = path
        .canonicalize()
        .is_ok_and(|real| real == path && real.is_file());
    if !is_own_file {
        return Ok(None);
    }
    make_traversable(&path, 0o600).reading(Blame::Machine, &path)?;
    Ok(Some(path))
}
