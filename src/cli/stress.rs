//! `judge stress`.

use super::console::{self, Bar, print_line};
use super::run_flags::{OneProblem, RunFlags};
use crate::authoring::stress::{Counterexample, StressBudget, StressResult, StressTest};
use crate::course::Seconds;
use crate::gradebook::Gate;
use crate::model::text::{counted, head};
use crate::model::{CaseResult, Result, Verdict};
use crate::report::terminal;
use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_TIME: Duration = Duration::from_secs(10);
const INPUT_LINES_SHOWN: usize = 60;

#[derive(clap::Args)]
pub struct StressArguments {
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

pub fn run(arguments: &StressArguments) -> Result<Gate> {
    let seed = arguments
        .seed
        .unwrap_or_else(|| fastrand::u64(..1_000_000_000));
    let time = match (arguments.seconds, arguments.count) {
        (Some(seconds), _) => Some(Duration::from_secs_f64(seconds.0)),
        (None, Some(_)) => None,
        (None, None) => Some(DEFAULT_TIME),
    };
    let test = StressTest {
        target: arguments.target.target(&arguments.run),
        submission: arguments.submission.clone(),
        seed,
        max_size: arguments.max_size,
        budget: StressBudget {
            time,
            count: arguments.count,
        },
        save_as: arguments.save.clone(),
    };
    // The bar must be gone before the result is printed.
    let result = test.run(&Bar::new("{pos} inputs tried, {elapsed}"))?;
    match result {
        StressResult::NoFailure { inputs, time } => {
            let inputs = counted(inputs as usize, "input");
            print_line(format!(
                "No failure in {inputs} ({:.1} s) with --seed {seed}.",
                time.as_secs_f64()
            ))?;
            return Ok(Gate::Passed);
        }
        StressResult::DoesNotCompile { source, rejection } => {
            let result = CaseResult::new(Verdict::Ce, rejection.message);
            console::print(|out| {
                terminal::write_case(&result, &format!("{source} does not compile"), out)
            })?;
        }
        StressResult::Failure {
            mut finding,
            new_case,
        } => {
            show(&mut finding, seed)?;
            if let Some(new_case) = new_case {
                new_case.save(&finding.input, &finding.answer)?;
                print_line(format!("wrote {new_case}"))?;
            }
        }
    }
    Ok(Gate::Failed)
}

fn show(finding: &mut Counterexample, seed: u64) -> Result<()> {
    if let Some(evidence) = &mut finding.result.evidence {
        evidence.input = head(&finding.input, INPUT_LINES_SHOWN);
    }
    let mut title = format!(
        "{} on input {} of --seed {seed}",
        finding.result.verdict.meaning(),
        finding.index + 1
    );
    if !finding.is_fully_shrunk {
        title += ", shrunk until time ran out";
    } else if finding.input.len() < finding.first_length {
        title += &format!(
            ", shrunk from {} to {}",
            finding.first_length,
            counted(finding.input.len(), "byte")
        );
    }
    console::print(|out| terminal::write_case(&finding.result, &title, out))
}
