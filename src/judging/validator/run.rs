//! Hands a case to an outside checker or interactor, in the form that its protocol asks for.

use super::protocol::{Ruling, interpret};
use crate::building::Program;
use crate::exec::{Execution, Folder, Job, Runner, Sandbox, make_traversable};
use crate::model::{Blame, Context, Limits, MIB, OrBlame, Protocol, Result, Validator};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

/// A validator may write this much, however little the problem lets a submission print.
const LEAST_OUTPUT_LIMIT: u64 = 64 * MIB;
/// The file that a testlib interactor writes for the checker.
const TRANSCRIPT: &str = "transcript";

/// A file of the current case that is stored for a validator to read.
#[derive(Clone, Copy)]
pub enum CaseFile {
    Input,
    Answer,
    Output,
}

/// Runs the teacher's programs apart from the submission, with a folder for the case's files.
pub struct ValidatorRunner<'a> {
    pub(super) runner: Runner<'a>,
    files: Folder,
}

impl<'a> ValidatorRunner<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Result<Self> {
        Ok(Self {
            runner: Runner::new(sandbox)?,
            files: sandbox.folder()?,
        })
    }

    pub fn store(&self, file: CaseFile, content: &mut dyn Read) -> Result<()> {
        let path = self.path(file);
        _ = fs::remove_file(&path);
        let mut stored = File::create(&path).writing(&path)?;
        io::copy(content, &mut stored).writing(&path)?;
        make_traversable(&path, 0o644).writing(&path)
    }

    pub fn open(&self, file: CaseFile) -> Result<File> {
        let path = self.path(file);
        File::open(&path).reading(Blame::Machine, &path)
    }

    fn path(&self, file: CaseFile) -> PathBuf {
        self.files.path().join(match file {
            CaseFile::Input => "input",
            CaseFile::Answer => "answer",
            CaseFile::Output => "output",
        })
    }
}

/// One validator, set up for one case. Its feedback folder lasts for all the passes.
pub struct ValidatorRun<'r> {
    pub(super) job: Job,
    validator: &'r Validator,
    program: &'r Program,
    feedback_folder: PathBuf,
}

impl<'r> ValidatorRun<'r> {
    /// Prepares the validator's job. `partner_wall` is the submission's wall limit, for an interactor.
    pub fn new(
        host: &mut ValidatorRunner,
        validator: &'r Validator,
        program: &'r Program,
        limits: &Limits,
        arguments: &[String],
        partner_wall: Option<Duration>,
    ) -> Result<Self> {
        let folder = host.runner.scratch()?.to_path_buf();
        let [input, answer, output] =
            [CaseFile::Input, CaseFile::Answer, CaseFile::Output].map(|file| host.path(file));
        let files = match (validator.protocol, partner_wall) {
            // Kattis asks for a slash at the end of the feedback folder.
            (Protocol::Kattis, _) => [input, answer, folder.join("")],
            (Protocol::Testlib, None) => [input, output, answer],
            (Protocol::Testlib, Some(_)) => [input, folder.join(TRANSCRIPT), answer],
            (Protocol::Cms, _) => [input, answer, output],
        };
        let output_limit = limits.output.max(LEAST_OUTPUT_LIMIT);
        let mut job = program.job(
            &folder,
            limits.checker_seconds,
            limits.checker_memory,
            output_limit,
        );
        job.command.extend(files.map(Into::into));
        job.command.extend(arguments.iter().map(Into::into));
        job.granted.push(host.files.path().into());
        job.processes = true;
        job.quota.wall = job.quota.cpu + Duration::from_secs(1);
        if let Some(wall) = partner_wall {
            // An interactor must outlast the submission, which a busy machine may delay by this much.
            job.quota.wall += wall * 10 + Duration::from_secs(10);
            job.converses = true;
        }
        Ok(Self {
            job,
            validator,
            program,
            feedback_folder: folder,
        })
    }

    pub fn protocol(&self) -> Protocol {
        self.validator.protocol
    }

    /// Judges the output that is stored with the host.
    pub fn check(&self, host: &mut ValidatorRunner) -> Result<Ruling> {
        let mut stdin: Box<dyn Read> = match self.validator.protocol {
            Protocol::Kattis => Box::new(host.open(CaseFile::Output)?),
            Protocol::Testlib | Protocol::Cms => Box::new(io::empty()),
        };
        let run = host.runner.run(&self.job, &mut stdin)?;
        self.ruling(&run)
    }

    pub(super) fn ruling(&self, run: &Execution) -> Result<Ruling> {
        let title = if self.job.converses {
            "interactor"
        } else {
            "checker"
        };
        let stderr = self.program.stderr_of(run);
        interpret(self.validator, run, &stderr, &self.feedback_folder)
            .context(format_args!("the {title} failed"))
    }

    /// What a testlib interactor wrote for the checker; empty if it wrote nothing.
    pub fn transcript(&self) -> Box<dyn Read> {
        match File::open(self.feedback_folder.join(TRANSCRIPT)) {
            Ok(file) => Box::new(file),
            Err(_) => Box::new(io::empty()),
        }
    }

    /// Returns whether the validator asked for another pass, and if so stores that pass's input
    /// with the host.
    pub fn take_next_pass(&self, host: &ValidatorRunner) -> Result<bool> {
        let path = self.feedback_folder.join("nextpass.in");
        let Ok(mut file) = File::open(&path) else {
            return Ok(false);
        };
        host.store(CaseFile::Input, &mut file)?;
        fs::remove_file(&path).writing(&path)?;
        Ok(true)
    }
}
