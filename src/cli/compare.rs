//! `judge compare`, which compares an output with an answer and shows the first difference.

use super::console;
use crate::course::NonNegative;
use crate::files::{is_binary, open_answer};
use crate::gradebook::Gate;
use crate::judging::compare;
use crate::model::{Blame, Comparison, Mode, OrBlame, Result, bail, error};
use crate::report::terminal;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct CompareArguments {
    /// The expected output
    answer: PathBuf,
    /// What the program printed; `-` is standard input
    output: PathBuf,
    /// The error allowed in decimals: absolute or relative, whichever is kinder
    #[arg(long, value_name = "E")]
    tolerance: Option<NonNegative>,
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// Let capital and small letters pass for each other
    #[arg(long)]
    ignore_case: bool,
    /// Compare as the Kattis default validator does, with these flags ("" for none)
    #[arg(
        long,
        value_name = "FLAGS",
        num_args = 0..=1,
        default_missing_value = "",
        conflicts_with_all = ["tolerance", "mode", "ignore_case"]
    )]
    kattis: Option<String>,
}

impl CompareArguments {
    fn comparison(&self) -> Result<Comparison> {
        if let Some(flags) = &self.kattis {
            let flags: Vec<String> = flags.split_whitespace().map(String::from).collect();
            return Comparison::kattis(&flags).or_blame(Blame::CommandLine, "--kattis");
        }
        if self.mode == Mode::Exact && self.tolerance.is_some() {
            bail!(
                CommandLine,
                "--mode exact compares bytes, so it can have no --tolerance"
            );
        }
        let tolerance = self.tolerance.map(|bound| bound.0);
        Ok(Comparison::native(self.mode, tolerance).ignoring_case(self.ignore_case))
    }
}

pub fn run(arguments: &CompareArguments) -> Result<Gate> {
    let mut comparison = arguments.comparison()?;
    if arguments.kattis.is_none() && arguments.answer.is_file() && is_binary(&arguments.answer) {
        comparison = Comparison::native(Mode::Exact, None);
    }
    let path = &arguments.output;
    // This answer is named on the command line, so no course is to blame for it.
    let mut answer = open_answer(&arguments.answer, comparison.keeps_bytes())
        .map_err(|cause| error!(CommandLine, "{cause}"))?;
    let mut output: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin().lock())
    } else {
        Box::new(File::open(path).reading(Blame::CommandLine, path)?)
    };
    let mismatch = compare(&mut answer, &mut output, &comparison).or_blame(
        Blame::CommandLine,
        format_args!(
            "cannot compare {} with {}",
            arguments.answer.display(),
            path.display()
        ),
    )?;
    let Some(mismatch) = mismatch else {
        return Ok(Gate::Passed);
    };
    console::print(|out| terminal::write_difference(&mismatch.message, &mismatch.difference, out))?;
    Ok(Gate::Failed)
}
