//! The flags that every command that runs programs shares.

use crate::authoring::Target;
use crate::course::{Mebibytes, NonNegative, Overrides, Seconds};
use crate::engine::RunSettings;
use std::path::PathBuf;

// The problem that a command adds cases to. A doc comment here would replace the command's help.
#[derive(clap::Args)]
pub struct OneProblem {
    problem: String,
    /// The folder of problems
    #[arg(long, value_name = "DIR", default_value = "cases/")]
    cases: PathBuf,
}

impl OneProblem {
    pub fn target(&self, flags: &RunFlags) -> Target {
        Target {
            cases: self.cases.clone(),
            problem: self.problem.clone(),
            settings: flags.settings(),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// How many programs run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The settings [default: the nearest judge.toml in CASES or above it, within its repository]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// CPU time for each case, in place of judge.toml's
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<Seconds>,
    /// Memory for each case, in place of judge.toml's
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<Mebibytes>,
    /// The error allowed in decimals; a problem that judge.toml lists without one stays exact
    #[arg(long, value_name = "E")]
    tolerance: Option<NonNegative>,
    /// Reuse no earlier run or build, and store none
    #[arg(long)]
    no_cache: bool,
    /// Limits only: for trusted code, or a system that cannot isolate
    #[arg(long)]
    no_sandbox: bool,
}

impl RunFlags {
    pub fn settings(&self) -> RunSettings {
        RunSettings {
            jobs: self.jobs.map(usize::from),
            config: self.config.clone(),
            overrides: Overrides {
                time_limit: self.time_limit,
                memory_limit: self.memory_limit,
                tolerance: self.tolerance,
            },
            no_cache: self.no_cache,
            no_sandbox: self.no_sandbox,
        }
    }
}
