//! Refuses answers that no right program could match, or that every program would.

use crate::files::{first_bytes, is_binary, open_data};
use crate::model::answer::{MAX_LOOSE_BYTES, fault_in};
use crate::model::{
    Blame, Case, Comparison, MIB, Mode, OrBlame, Problem, Result, Rules, bail, text,
};
use std::io::{self, Read};
use std::path::PathBuf;

/// Makes each case whose answer is not text compare byte for byte. Packages are left alone, as their format
/// fixes the comparison.
pub fn compare_binary_as_bytes(problem: &mut Problem) {
    if problem.rules.is_package {
        return;
    }
    let cleans_input = problem.rules.clean_input;
    for case in &mut problem.cases {
        let comparison = &mut case.options.comparison;
        if !comparison.keeps_bytes() && case.answer.as_deref().is_some_and(is_binary) {
            *comparison = Comparison::native(Mode::Exact, None);
            case.options.cleans_input = cleans_input.is_none() && !is_binary(&case.input);
        }
    }
}

pub fn check(problem: &Problem) -> Result<()> {
    check_answers_fit(problem)?;
    let mut loose_cases = problem
        .cases
        .iter()
        .filter(|case| case.options.comparison.mode.is_loose());
    loose_cases.try_for_each(|case| check_loose_answers(case, problem))
}

fn check_loose_answers(case: &Case, problem: &Problem) -> Result<()> {
    let fault_in =
        |answer: &[u8]| fault_in(&String::from_utf8_lossy(answer), &case.options.comparison);
    let check = &problem.rules.check;
    let is_compared = check.checkers.is_empty()
        && check.builtin.is_none()
        && (check.interactor.is_none() || check.compares_transcript);
    if let Some(path) = case.answer.as_ref().filter(|_| is_compared) {
        let answer = first_bytes(open_data(path, false)?, MAX_LOOSE_BYTES + 1)
            .reading(Blame::Course, path)?;
        if let Some(fault) = fault_in(&answer) {
            bail!(Course, "{}{fault}", path.display());
        }
    }
    for (name, content) in &case.options.expected_files {
        if let Some(fault) = fault_in(content).filter(|_| text::is_text(content)) {
            bail!(
                Course,
                "{}/{}.expected/{name}{fault}",
                problem.name,
                case.name
            );
        }
    }
    Ok(())
}

/// Checks that no answer exceeds the output limit, as a program that printed it would get OLE. Problems with
/// a checker or interactor are skipped, as their answer files need not be outputs at all.
fn check_answers_fit(problem: &Problem) -> Result<()> {
    let Rules { check, limits, .. } = &problem.rules;
    if check.interactor.is_some() || !check.checkers.is_empty() {
        return Ok(());
    }
    for case in &problem.cases {
        let is_large = |answer: &&PathBuf| {
            answer
                .metadata()
                .is_ok_and(|file| file.len() > limits.output)
        };
        let Some(answer) = case.answer.as_ref().filter(is_large) else {
            continue;
        };
        let mut text =
            open_data(answer, case.options.comparison.keeps_bytes())?.take(limits.output + 2);
        // The final line break may be one that we added.
        if io::copy(&mut text, &mut io::sink()).reading(Blame::Course, answer)? > limits.output + 1
        {
            bail!(
                Course,
                "{} is larger than the {} MiB that a program may print; raise `output_limit` under [problems.{}] in judge.toml",
                answer.display(),
                (limits.output as f64 / MIB as f64 * 1000.0).round() / 1000.0,
                problem.name
            );
        }
    }
    Ok(())
}
