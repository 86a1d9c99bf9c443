//! `judge add`.

use super::console::print_line;
use super::session::{OneProblem, RunFlags, Session};
use super::solve::whole_input;
use crate::files::{cleaned, open_data, write_new};
use crate::load::{Course, NewCase, unanswered_inputs};
use crate::model::{Context, Gate, Result, Solver, bail};
use crate::stress::Reference;
use std::io::{self, IsTerminal};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: OneProblem,
    /// The new case's name, or GROUP/NAME
    #[arg(required_unless_present = "missing")]
    name: Option<String>,
    /// In place of a name: answer every .in file of the problem that has no answer yet
    #[arg(long, conflicts_with = "name")]
    missing: bool,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(arguments: &Arguments) -> Result<Gate> {
    let mut session = Session::new(&arguments.run)?;
    let course = session.load_for_writing(&arguments.target)?;
    let (problem, folder) = (&course.problems[0], &course.folders[0]);
    let new_case = arguments.name.as_ref().map(|name| NewCase::named(name, problem, folder)).transpose()?;
    session.isolate(&course, &[], matches!(problem.solver, Some(Solver::Builtin(_))))?;
    let workshop = session.workshop(&course.languages)?;
    let reference = Reference::new(&workshop, problem)?;
    let Some(new_case) = new_case else { return answer_missing(&course, &reference).map(|()| Gate::Passed) };

    if io::stdin().is_terminal() {
        print_line("Type the input, and end it with Ctrl-D.")?;
    }
    let input = if reference.keeps_bytes() {
        whole_input(io::stdin().lock())
    } else {
        whole_input(cleaned(io::stdin().lock()))
    }?;
    if input.is_empty() {
        bail!("standard input is empty: pipe the case's input in, or make an empty .in file and give --missing");
    }
    let answer = reference.answer(&input)?.context("nothing was saved")?;
    new_case.save(&input, &answer)?;
    print_line(format!("wrote {new_case}")).map(|()| Gate::Passed)
}

fn answer_missing(course: &Course, reference: &Reference) -> Result<()> {
    let (inputs, mut refusals) = (unanswered_inputs(&course.folders[0])?, Vec::new());
    for (input, answer_path) in &inputs {
        match reference.answer(&whole_input(open_data(input, reference.keeps_bytes())?)?)? {
            Ok(answer) => {
                write_new(answer_path, &answer).and_then(|()| print_line(format!("wrote {}", answer_path.display())))?
            }
            Err(refusal) => refusals.push(format!("{} has no answer: {refusal}", input.display())),
        }
    }
    if !refusals.is_empty() {
        bail!("{}", refusals.join("\n"));
    }
    if inputs.is_empty() { print_line("every .in file already has an answer") } else { Ok(()) }
}
