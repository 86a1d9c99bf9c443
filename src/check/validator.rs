//! Hands a case to an outside checker or interactor.

use super::protocol::{Ruling, interpret};
use crate::exec::{Execution, Folder, Job, Runner, Sandbox, make_traversable};
use crate::model::{Context, Error, Limits, MIB, Protocol, Result, Validator};
use crate::program::Program;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

/// Where the teacher's programs run, apart from the submission: a runner, and a folder for the
/// case's files.
pub struct Bench<'a> {
    pub runner: Runner<'a>,
    data: Folder,
}

impl<'a> Bench<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Result<Self> {
        Ok(Self { runner: Runner::new(sandbox)?, data: sandbox.folder()? })
    }

    /// Stores the case's `input`, `answer` or `output`.
    pub fn store(&self, name: &str, content: &mut dyn Read) -> Result<PathBuf> {
        let path = self.path(name);
        _ = fs::remove_file(&path);
        File::create(&path)
            .and_then(|mut file| io::copy(content, &mut file))
            .and_then(|_| make_traversable(&path, 0o644))
            .writing(&path)?;
        Ok(path)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.data.path().join(name)
    }
}

/// One validator at work on one case. Its feedback folder lasts for all the passes.
pub struct ValidatorRun<'r> {
    pub(super) job: Job,
    validator: &'r Validator,
    program: &'r Program,
    folder: PathBuf,
    role: &'static str,
}

impl<'r> ValidatorRun<'r> {
    /// `partner_wall` is the wall limit of the submission, if the validator is to talk to it.
    pub fn new(
        bench: &mut Bench,
        validator: &'r Validator,
        program: &'r Program,
        limits: &Limits,
        arguments: &[String],
        partner_wall: Option<Duration>,
    ) -> Result<Self> {
        let folder = bench.runner.scratch()?.to_path_buf();
        let mut job = program.job(&folder, limits.checker_seconds, limits.checker_memory, limits.output.max(64 * MIB));
        let [input, answer, output] = ["input", "answer", "output"].map(|name| bench.path(name));
        let files = match (validator.protocol, partner_wall) {
            (Protocol::Kattis, _) => [input, answer, folder.join("")],
            (Protocol::Testlib, None) => [input, output, answer],
            (Protocol::Testlib, Some(_)) => [input, folder.join("transcript"), answer],
            (Protocol::Cms, _) => [input, answer, output],
        };
        job.command.extend(files.map(Into::into).into_iter().chain(arguments.iter().map(Into::into)));
        job.granted.push(bench.data.path().into());
        job.processes = true;
        job.quota.wall = job.quota.cpu + Duration::from_secs(1);
        if let Some(wall) = partner_wall {
            // It waits on the submission, which is watched for both of them.
            job.quota.wall += wall * 10 + Duration::from_secs(10);
            job.converses = true;
        }
        Ok(Self {
            job,
            validator,
            program,
            folder,
            role: if partner_wall.is_some() { "interactor" } else { "checker" },
        })
    }

    /// Judges the `output` stored on the bench.
    pub fn check(&self, bench: &mut Bench) -> Result<Ruling> {
        let path = bench.path("output");
        let mut stdin: Box<dyn Read> = if self.validator.protocol == Protocol::Kattis {
            Box::new(File::open(&path).reading(&path)?)
        } else {
            Box::new(io::empty())
        };
        let run = bench.runner.run(&self.job, &mut stdin)?;
        self.ruling(&run)
    }

    pub fn ruling(&self, run: &Execution) -> Result<Ruling> {
        let ruling = interpret(self.validator, run, &self.program.stderr_of(run), &self.folder);
        ruling.map_err(|error| Error(format!("the {} failed: {error}", self.role)))
    }

    /// What a testlib interactor wrote for the checker.
    pub fn transcript(&self) -> Box<dyn Read> {
        File::open(self.folder.join("transcript")).map_or(Box::new(io::empty()), |file| Box::new(file) as Box<dyn Read>)
    }

    /// Makes the next pass's input the bench's `input`, if the validator asked for one.
    pub fn take_next_pass(&self, bench: &Bench) -> Result<bool> {
        let path = self.folder.join("nextpass.in");
        let Ok(mut file) = File::open(&path) else { return Ok(false) };
        bench.store("input", &mut file)?;
        fs::remove_file(&path).writing(&path).map(|()| true)
    }
}
