//! The Landlock allow-list: what a program may read, run and write.

use crate::exec::job::Job;
use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr,
    Scope,
};
use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The system paths that every program may read and run. /usr/src, /opt and most of /etc are left out,
/// because courses and secrets live there.
const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib32",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib32",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/include",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/libexec",
    "/nix/store",
    "/gnu/store",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/localtime",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/openssl.cnf",
    "/etc/crypto-policies",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
];

/// Name prefixes of further readable entries in /etc, where Debian and Fedora keep part of these runtimes
/// under a versioned name.
const RUNTIME_SETTINGS: &[&str] = &["java", "python", "pypy"];

/// The version of Landlock in force, or 0. JUDGE_LANDLOCK_ABI lowers it, to try an older kernel's rules.
pub fn landlock_abi() -> i32 {
    const ASK_VERSION: usize = 1;
    // SAFETY: with this flag the kernel reads nothing through the null pointer.
    let answer = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0usize,
            0usize,
            ASK_VERSION,
        )
    };
    let abi = answer.max(0) as i32;
    let cap = std::env::var("JUDGE_LANDLOCK_ABI")
        .ok()
        .and_then(|text| text.parse::<i32>().ok());
    abi.min(cap.unwrap_or(abi).max(1))
}

/// From this version on, Landlock keeps signals inside the sandbox.
pub const SCOPES_SIGNALS: i32 = 6;

/// Builds each job's Landlock ruleset from the system paths and the job's own, less the protected paths.
pub struct FileRules {
    abi: ABI,
    protected: Vec<PathBuf>,
    system: Vec<PathBuf>,
}

impl FileRules {
    pub fn new(protected: &[OsString]) -> Self {
        let abi = ABI::from(landlock_abi().min(SCOPES_SIGNALS));
        let mut rules = Self {
            abi,
            protected: protected.iter().map(Into::into).collect(),
            system: Vec::new(),
        };
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten();
        let settings = settings.filter(|entry| {
            RUNTIME_SETTINGS
                .iter()
                .any(|name| entry.file_name().to_string_lossy().starts_with(name))
        });
        let roots = SYSTEM
            .iter()
            .map(PathBuf::from)
            .chain(settings.map(|entry| entry.path()));
        rules.system = rules.without_protected(roots);
        rules
    }

    /// Returns paths that cover `roots` except for the protected paths. Landlock can only allow, so a folder
    /// that holds a protected path is replaced by its other entries.
    fn without_protected(&self, roots: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
        let mut pending: Vec<PathBuf> = roots.filter_map(|root| root.canonicalize().ok()).collect();
        pending.sort();
        pending.dedup();
        let mut allowed = Vec::new();
        while let Some(path) = pending.pop() {
            let holds_protected = self
                .protected
                .iter()
                .any(|protected| protected.starts_with(&path));
            if !holds_protected {
                allowed.push(path);
            } else if !self.protected.contains(&path) {
                // Landlock checks a link's target, so the link itself needs no rule.
                let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                for entry in entries {
                    if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                        pending.push(entry.path());
                    }
                }
            }
        }
        allowed
    }

    pub fn ruleset(&self, job: &Job) -> io::Result<OwnedFd> {
        let known = AccessFs::from_all(self.abi);
        let read = AccessFs::from_read(self.abi);
        let mut in_folder = AccessFs::ReadFile | AccessFs::ReadDir;
        if !job.read_only {
            in_folder |=
                AccessFs::WriteFile | AccessFs::Truncate | AccessFs::MakeReg | AccessFs::MakeDir;
            in_folder |= AccessFs::RemoveFile | AccessFs::RemoveDir | AccessFs::Refer;
        }
        if job.builds {
            in_folder |= AccessFs::Execute;
        }
        if job.arranges_files {
            in_folder |= AccessFs::MakeSym;
        }
        let mut ruleset = Ruleset::default()
            .handle_access(known)
            .map_err(io::Error::other)?;
        if self.abi >= ABI::V6 {
            ruleset = ruleset
                .scope(Scope::from_all(self.abi))
                .map_err(io::Error::other)?;
        }
        let mut ruleset = ruleset.create().map_err(io::Error::other)?;
        let mut allow = |path: &Path, rights: BitFlags<AccessFs>| -> io::Result<()> {
            let Ok(opened) = PathFd::new(path) else {
                return Ok(());
            };
            // The crate drops folder rights from the rule for a file.
            (&mut ruleset)
                .add_rule(PathBeneath::new(opened, rights & known))
                .map(drop)
                .map_err(io::Error::other)
        };
        let toolchain = self.without_protected(job.toolchain.iter().map(Into::into));
        for path in self.system.iter().chain(&toolchain) {
            allow(path, read)?;
        }
        for path in &job.granted {
            allow(path.as_ref(), read)?;
        }
        allow(
            "/dev/null".as_ref(),
            AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate,
        )?;
        allow(job.folder.as_ref(), in_folder)?;
        Option::from(ruleset).ok_or(io::Error::other("Landlock made no ruleset"))
    }
}
