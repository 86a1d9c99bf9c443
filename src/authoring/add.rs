//! Adds cases, with the answers that the problem's reference solver gives.

use super::new_case::{NewCase, unanswered_inputs};
use super::reference::Reference;
use super::target::Target;
use crate::builtin::whole_input;
use crate::course::Course;
use crate::engine::{Programs, Session};
use crate::files::{cleaned, open_data, write_new};
use crate::model::{Context, Result, Solver, bail};
use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

/// Saves a case of this name. The input is asked for only once the name and the solver are known to
/// be sound, so that nobody types it in vain.
pub fn add_case<R: Read>(
    target: &Target,
    name: &str,
    open_input: impl FnOnce() -> Result<R>,
) -> Result<NewCase> {
    let (session, course) = target.load(Some(name))?;
    let new_case = NewCase::named(name, &course.problems[0], &course.folders[0])?;
    with_reference(session, &course, |reference| {
        reference.take_options_of(&new_case.name);
        let typed = open_input()?;
        let input = if reference.keeps_bytes() {
            whole_input(typed)?
        } else {
            whole_input(cleaned(typed))?
        };
        if input.is_empty() {
            bail!(
                CommandLine,
                "standard input is empty: pipe the case's input in, or make an empty .in file and give --missing"
            );
        }
        let answer = reference.answer(&input)?.context("nothing was saved")?;
        new_case.save(&input, &answer)
    })?;
    Ok(new_case)
}

/// Writes an answer for every input that has none, calls `on_written` with each new file, and returns how
/// many there were. An input that the solver refuses does not stop the others.
pub fn answer_missing(target: &Target, on_written: &dyn Fn(&Path) -> Result<()>) -> Result<usize> {
    let (session, course) = target.load(None)?;
    with_reference(session, &course, |reference| {
        let mut unanswered = unanswered_inputs(&course.folders[0])?;
        let cases = course.problems[0].cases.iter();
        let need_none: HashSet<&str> = cases
            .filter(|case| case.options.ignores_output)
            .map(|case| case.name.as_str())
            .collect();
        unanswered.retain(|case| !need_none.contains(case.name.as_str()));
        let mut refusals = Vec::new();
        for case in &unanswered {
            reference.take_options_of(&case.name);
            let input = whole_input(open_data(&case.input, reference.keeps_bytes())?)?;
            match reference.answer(&input)? {
                Ok(answer) => {
                    write_new(&case.answer, &answer)?;
                    on_written(&case.answer)?;
                }
                Err(refusal) => {
                    refusals.push(format!("{} has no answer: {refusal}", case.input.display()))
                }
            }
        }
        if !refusals.is_empty() {
            bail!(Course, "{}", refusals.join("\n"));
        }
        Ok(unanswered.len())
    })
}

fn with_reference<T>(
    mut session: Session,
    course: &Course,
    work: impl FnOnce(&mut Reference) -> Result<T>,
) -> Result<T> {
    let problem = &course.problems[0];
    let programs = match problem.solver {
        Some(Solver::Builtin(_)) => Programs::OnlyBuiltin,
        _ => Programs::Any,
    };
    session.isolate(course, &[], programs)?;
    let executor = session.executor(&course.languages)?;
    work(&mut Reference::new(&executor, problem)?)
}
