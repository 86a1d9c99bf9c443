//! What the runners of one command share: the isolation level and the temporary folders.

use super::helper::JANITOR_ARGUMENT;
use super::isolation::Isolation;
use super::platform;
use super::scratch::Folder;
use crate::model::{Blame, OrBlame, Result};
use std::io::{self, PipeWriter};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

/// The isolation level and temporary folders that all runners share. The folders go when it is dropped.
pub struct Sandbox {
    pub(super) isolation: Isolation,
    /// The group that a root judge's programs run in.
    pub(super) spare_group: Option<u32>,
    /// Paths that no program may read.
    pub(super) protected: Vec<PathBuf>,
    pub(super) executable: PathBuf,
    pub(super) on_disk: Folder,
    in_memory: Option<Folder>,
    /// A pipe to the janitor process, which removes the folders once every copy of this end has closed.
    pub(super) lifeline: PipeWriter,
    janitor: Child,
}

impl Sandbox {
    /// Creates a sandbox that applies limits only, until [`Sandbox::isolate`] is called.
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
        let mut folders = vec![on_disk.path()];
        if let Some(folder) = &in_memory {
            folders.push(folder.path());
        }
        // `None` sorts first, so the minimum is `Some` only if every folder could be given to a spare group.
        let claims = folders
            .iter()
            .map(|folder| platform::claim_spare_group(folder));
        let spare_group = claims.min().flatten();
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
        // The janitor is not needed, as each `Folder` removes itself when dropped.
        _ = self.janitor.kill();
        _ = self.janitor.wait();
    }
}
