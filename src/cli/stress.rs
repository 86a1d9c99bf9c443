//! `judge stress`.

use super::console::{self, Bar, print_line};
use super::session::{OneProblem, RunFlags, Session};
use crate::load::{NewCase, Seconds, code_of, load_authors};
use crate::model::text::{counted, head};
use crate::model::{CaseResult, Gate, Result, Verdict, Work, bail};
use crate::program::Built;
use crate::report::terminal;
use crate::stress::{Budget, Finding, Reference, Search};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const DEFAULT_SECONDS: f64 = 10.0;
const INPUT_LINES_SHOWN: usize = 60;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: OneProblem,
    /// The program to test: a source file, folder or zip
    #[arg(short, long, value_name = "FILE")]
    submission: PathBuf,
    /// Fixes the sequence of inputs [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Add the failing input as a case of this name
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// Stop looking after this long [default: 10, unless --count is given]
    #[arg(long, value_name = "SECONDS")]
    seconds: Option<Seconds>,
    /// Stop looking after this many inputs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// The largest size that the generator is asked for
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000_000))]
    max_size: u32,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(arguments: &Arguments) -> Result<Gate> {
    let mut session = Session::new(&arguments.run)?;
    let course = session.load_for_writing(&arguments.target)?;
    let (problem, submission) = (&course.problems[0], std::slice::from_ref(&arguments.submission));
    let new_case = arguments.save.as_ref().map(|name| NewCase::named(name, problem, &course.folders[0])).transpose()?;
    let (authors, _) = load_authors(submission, None, &course, &session.unpacker())?;
    let source = match authors[0].work.get(&problem.name) {
        Some(Work::Handed(source)) => source,
        Some(Work::Unclear(reason)) => bail!("{}: {reason}", arguments.submission.display()),
        _ => bail!("{} holds no solution to {}", arguments.submission.display(), problem.name),
    };
    session.isolate(&course, submission, false)?;
    let workshop = session.workshop(&course.languages)?;
    let reference = Reference::new(&workshop, problem)?;
    let program = match workshop.solution(&code_of(source)?, problem)? {
        Built::Program(program) => program,
        Built::Rejected { message, .. } => {
            let title = format!("{} does not compile", source.shown_as);
            return console::print(|out| terminal::write_case(&CaseResult::new(Verdict::Ce, message), &title, out))
                .map(|()| Gate::Failed);
        }
    };

    let seed = arguments.seed.unwrap_or_else(|| fastrand::u64(..1_000_000_000));
    let seconds = arguments.seconds.map(|seconds| seconds.0).or(arguments.count.is_none().then_some(DEFAULT_SECONDS));
    let budget = Budget { time: seconds.map(Duration::from_secs_f64), count: arguments.count };
    let started = Instant::now();
    let (tried, finding) = Search::new(&reference, &program, seed, arguments.max_size)?
        .run(budget, &Bar::new("{pos} inputs tried, {elapsed}"))?;
    let Some(mut finding) = finding else {
        let summary = format!(
            "No failure in {} ({:.1} s) with --seed {seed}.",
            counted(tried as usize, "input"),
            started.elapsed().as_secs_f64()
        );
        return print_line(summary).map(|()| Gate::Passed);
    };
    show(&mut finding, seed)?;
    if let Some(new_case) = new_case {
        new_case.save(&finding.input, &finding.answer)?;
        print_line(format!("wrote {new_case}"))?;
    }
    Ok(Gate::Failed)
}

fn show(finding: &mut Finding, seed: u64) -> Result<()> {
    if let Some(evidence) = &mut finding.result.evidence {
        evidence.input = head(&finding.input, INPUT_LINES_SHOWN);
    }
    let shrinking = match (finding.is_fully_shrunk, finding.input.len() < finding.first_length) {
        (false, _) => ", shrunk until time ran out".into(),
        (true, true) => format!(", shrunk from {} to {}", finding.first_length, counted(finding.input.len(), "byte")),
        (true, false) => String::new(),
    };
    let title =
        format!("{} on input {} of --seed {seed}{shrinking}", finding.result.verdict.meaning(), finding.index + 1);
    console::print(|out| terminal::write_case(&finding.result, &title, out))
}
