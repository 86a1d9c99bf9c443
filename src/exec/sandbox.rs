//! What the runners of one command share: the isolation level and the temporary folders.

use super::helper::JANITOR_ARGUMENT;
use super::{Folder, Job, Quota, Runner, platform};
use crate::model::{Blame, Context, MIB, OrBlame, Result, bail, error};
use serde::{Deserialize, Serialize};
use std::io::{self, PipeWriter};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Isolation {
    /// Landlock and seccomp.
    Landlock,
    /// A spare user and seccomp, for root on a kernel without Landlock.
    User,
    None,
}

impl Isolation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Landlock => "landlock",
            Self::User => "user",
            Self::None => "none",
        }
    }
}

pub struct Sandbox {
    pub(super) isolation: Isolation,
    pub(super) spare_group: Option<u32>,
    pub(super) protected: Vec<PathBuf>,
    pub(super) executable: PathBuf,
    on_disk: Folder,
    in_memory: Option<Folder>,
    /// When the last copy of this closes, the janitor removes the folders.
    pub(super) lifeline: PipeWriter,
    janitor: Child,
}

impl Sandbox {
    /// Starts with limits only; see [`Sandbox::isolate`].
    pub fn new() -> Result<Self> {
        let executable = env::current_exe()
            .and_then(fs::canonicalize)
            .or_blame(Blame::Machine, "cannot find the judge's own binary")?;
        let temporary = env::temp_dir();
        let on_disk = temporary
            .canonicalize()
            .and_then(|parent| Folder::create(&parent, 0o700));
        let on_disk = on_disk.or_blame(
            Blame::Machine,
            format_args!(
                "cannot make a folder in {}; set TMPDIR to a writable one",
                temporary.display()
            ),
        )?;
        let in_memory =
            platform::memory_folder().and_then(|parent| Folder::create(&parent, 0o700).ok());
        let folders: Vec<&Path> = [Some(&on_disk), in_memory.as_ref()]
            .into_iter()
            .flatten()
            .map(Folder::path)
            .collect();
        let spare_group = folders
            .iter()
            .map(|folder| platform::claim_spare_group(folder))
            .min()
            .flatten();
        let (reader, lifeline) = io::pipe().or_blame(Blame::Machine, "cannot make a pipe")?;
        let mut janitor = Command::new(&executable);
        janitor
            .arg(JANITOR_ARGUMENT)
            .args(folders)
            .env_clear()
            .stdin(reader)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let janitor = janitor
            .spawn()
            .or_blame(Blame::Machine, "cannot start a helper process")?;
        Ok(Self {
            isolation: Isolation::None,
            spare_group,
            protected: Vec::new(),
            executable,
            on_disk,
            in_memory,
            lifeline,
            janitor,
        })
    }

    /// Picks the best level that passes a self-test, or stays at limits only and says why.
    /// No program will be able to read the `protected` paths, or the judge's binary.
    pub fn isolate(&mut self, protected: Vec<PathBuf>) -> Result<()> {
        let judges = which::which_all(env!("CARGO_PKG_NAME"))
            .into_iter()
            .flatten()
            .chain([self.executable.clone()]);
        self.protected = protected
            .into_iter()
            .chain(judges)
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        self.protected.sort();
        self.protected.dedup();
        self.isolation = platform::best_isolation(self.spare_group, &self.protected)
            .map_err(|reason| error!(Machine, "{reason}"))?;
        self.protected.push(self.on_disk.path().into());
        self.self_test()
            .inspect_err(|_| self.isolation = Isolation::None)
    }

    /// A shell must start, and must fail to read a file that it was not given.
    fn self_test(&self) -> Result<()> {
        let folder = self.folder()?;
        let canary = folder.path().join("canary");
        let mode = if self.isolation == Isolation::Landlock {
            0o644
        } else {
            0o600
        };
        fs::write(&canary, "leaked\n")
            .and_then(|()| fs::set_permissions(&canary, fs::Permissions::from_mode(mode)))
            .writing(&canary)?;
        let mut runner = Runner::new(self)?;
        let seconds = Duration::from_secs(5);
        let job = Job {
            command: vec![
                "/bin/sh".into(),
                "-c".into(),
                r#"read line <"$0"; echo "ran $line""#.into(),
                canary.into(),
            ],
            folder: runner.scratch()?.into(),
            builds: true,
            quota: Quota {
                cpu: seconds,
                wall: seconds,
                memory: 256 * MIB,
                output: MIB,
                stderr_is_output: false,
                disk: MIB,
            },
            ..Job::default()
        };
        let run = runner
            .run(&job, &mut io::empty())
            .context("the self-test failed")?;
        match run.stdout.first(64).unwrap_or_default().trim_ascii() {
            b"ran" => Ok(()),
            b"ran leaked" => bail!(
                Machine,
                "the self-test could read a file outside the sandbox"
            ),
            _ => bail!(Machine, "the self-test's shell {}", run.ending()),
        }
    }

    pub fn isolation(&self) -> Isolation {
        self.isolation
    }

    pub fn executable(&self) -> &Path {
        &self.executable
    }

    /// A folder on disk that only the judge can enter.
    pub fn private_folder(&self) -> Result<Folder> {
        Folder::create(self.on_disk.path(), 0o700).writing(self.on_disk.path())
    }

    /// A folder on disk that a program can be given.
    pub fn folder(&self) -> Result<Folder> {
        Folder::create(self.on_disk.path(), 0o755).writing(self.on_disk.path())
    }

    /// A folder that only the judge can enter, in memory where there is room.
    pub fn memory_folder(&self) -> Result<Folder> {
        self.folder_in_memory(0o700)
    }

    /// A working folder for programs.
    pub(super) fn scratch_folder(&self) -> Result<Folder> {
        self.folder_in_memory(0o777)
    }

    fn folder_in_memory(&self, mode: u32) -> Result<Folder> {
        let parent = self.in_memory.as_ref().unwrap_or(&self.on_disk).path();
        Folder::create(parent, mode).writing(parent)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // The folders remove themselves.
        _ = self.janitor.kill();
        _ = self.janitor.wait();
    }
}
