//! What every command that runs programs needs: a course, a sandbox and workers.

use crate::engine::{Cache, Workshop};
use crate::exec::{Folder, Sandbox};
use crate::load::{Course, Mebibytes, NonNegative, Overrides, Purpose, Request, Seconds, Unpacker, load_course};
use crate::model::{Result, bail};
use crate::program::Languages;
use std::path::{Path, PathBuf};

// The problem that a command adds cases to.
#[derive(clap::Args)]
pub struct OneProblem {
    problem: String,
    /// The folder of problems
    #[arg(long, value_name = "DIR", default_value = "cases/")]
    cases: PathBuf,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// How many programs run at once [default: the number of cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The settings [default: the nearest judge.toml in CASES or above it, within its repository]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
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
    /// Those that can change a verdict, as they would be typed.
    pub fn to_repeat(&self) -> Vec<String> {
        let numbers = [
            ("--time-limit", self.time_limit.map(|seconds| seconds.0)),
            ("--memory-limit", self.memory_limit.map(|size| size.0)),
            ("--tolerance", self.tolerance.map(|bound| bound.0)),
        ];
        let given = numbers.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?.to_string()]));
        given.chain(self.config.iter().map(|path| ["--config".into(), path.display().to_string()])).flatten().collect()
    }
}

pub struct Session<'a> {
    flags: &'a RunFlags,
    /// Where archives are unpacked.
    unpacked: Folder,
    sandbox: Sandbox,
    cache_is_safe: bool,
}

impl<'a> Session<'a> {
    pub fn new(flags: &'a RunFlags) -> Result<Self> {
        let sandbox = Sandbox::new()?;
        Ok(Self { flags, unpacked: sandbox.private_folder()?, sandbox, cache_is_safe: true })
    }

    pub fn unpacker(&self) -> Unpacker<'_> {
        Unpacker(self.unpacked.path())
    }

    pub fn load(&self, cases: &Path, problems: &[String], purpose: Purpose) -> Result<Course> {
        let RunFlags { time_limit, memory_limit, tolerance, .. } = *self.flags;
        let overrides = Overrides { time_limit, memory_limit, tolerance };
        load_course(
            &Request { cases, config: self.flags.config.as_deref(), problems, overrides, purpose },
            &self.unpacker(),
        )
    }

    pub fn load_for_writing(&self, target: &OneProblem) -> Result<Course> {
        self.load(&target.cases, std::slice::from_ref(&target.problem), Purpose::Writing)
    }

    /// Puts the course and the submissions out of every program's reach. Where that cannot be done,
    /// only built-in solvers may run.
    pub fn isolate(&mut self, course: &Course, submissions: &[PathBuf], only_builtins: bool) -> Result<()> {
        // A student who can commit files into the cache could commit verdicts.
        let lies_in = |cache: &Path, submission: &PathBuf| {
            let existing = std::path::absolute(cache)
                .ok()
                .and_then(|cache| cache.ancestors().find_map(|folder| folder.canonicalize().ok()));
            existing
                .zip(submission.canonicalize().ok())
                .is_some_and(|(cache, submission)| cache.starts_with(submission))
        };
        self.cache_is_safe =
            Cache::location().is_some_and(|cache| !submissions.iter().any(|submission| lies_in(&cache, submission)));
        if self.flags.no_sandbox {
            return Ok(());
        }
        let protected = course.secrets.iter().chain(submissions).cloned().chain(Cache::location()).collect();
        match self.sandbox.isolate(protected) {
            Err(reason) if !only_builtins => bail!(
                "programs cannot be isolated here: {reason}\nTo run code that you trust with limits only, give --no-sandbox"
            ),
            _ => Ok(()),
        }
    }

    pub fn workshop<'s>(&'s self, languages: &'s Languages) -> Result<Workshop<'s>> {
        let jobs =
            self.flags.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from);
        let cache = (self.cache_is_safe && !self.flags.no_cache).then(Cache::open).flatten();
        Workshop::new(&self.sandbox, languages, jobs, cache)
    }
}
