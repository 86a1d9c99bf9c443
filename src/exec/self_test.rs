//! Chooses a sandbox's isolation level, and proves that it works by running a program under it.

use super::isolation::Isolation;
use super::job::{Job, Quota};
use super::platform;
use super::runner::Runner;
use super::sandbox::Sandbox;
use crate::model::{Context, MIB, OrBlame, Result, bail, error};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

impl Sandbox {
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
        let outcome = self.self_test();
        if outcome.is_err() {
            self.isolation = Isolation::None;
        }
        outcome
    }

    /// Tests the sandbox with a shell, which must start and must fail to read a file that it was not given.
    fn self_test(&self) -> Result<()> {
        let folder = self.folder()?;
        let canary = folder.path().join("canary");
        // Landlock must hide even a file that anyone may read. A spare user is stopped by the mode.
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
}
