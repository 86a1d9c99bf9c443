//! Measures a running program and its descendants through /proc.

use super::guard::Guard;
use super::identity::{self, SpareUser};
use super::procfs::{self, MemoryRegion, Stat, Thread};
use super::waiting;
use crate::exec::usage::{Hidden, Sample};
use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How many deleted files that are mapped but not open use up the disk quota. The true size of such a file
/// cannot be seen, so each is charged at least this fraction of the quota.
const MAPPED_FILES_PER_QUOTA: u64 = 4;

/// Sizes in bytes by inode, so that a file that is seen twice counts once.
type Sizes = HashMap<u64, u64>;

/// Samples the CPU time, memory and storage of one running program.
pub struct Meter {
    pid: i32,
    /// Whether the program may start other processes.
    family: bool,
    user: Option<SpareUser>,
    /// The highest CPU time seen for each process, which still counts if nobody ever waits for the process.
    own_cpu: HashMap<i32, Duration>,
    /// The /proc folder of a live thread of each process, as of the last sample.
    live: Vec<PathBuf>,
    can_see_waits: bool,
}

impl Meter {
    pub fn new(pid: i32, family: bool, guard: Option<&Guard>) -> Self {
        Self {
            pid,
            family,
            user: guard.and_then(Guard::user),
            own_cpu: HashMap::new(),
            live: Vec::new(),
            can_see_waits: false,
        }
    }

    fn members(&self) -> Vec<i32> {
        // SAFETY: a system call on a plain integer.
        let in_group = |&pid: &i32| pid == self.pid || unsafe { libc::getpgid(pid) } == self.pid;
        let mut members = if self.family {
            procfs::process_ids().filter(in_group).collect()
        } else {
            vec![self.pid]
        };
        // Parents first, even after ids wrap: a child reaped in between is then missed, not counted twice.
        members.sort_by_key(|pid| (*pid < self.pid, *pid));
        members
    }

    /// What the program uses now, or `None` if none of its processes can be seen.
    pub fn sample(&mut self, memory_limit: u64) -> Option<Sample> {
        let mut sample = Sample::default();
        self.live.clear();
        for pid in self.members() {
            let folder = procfs::process_folder(pid);
            let Some(stat) = Stat::read(&folder) else {
                continue;
            };
            let own = procfs::cpu_time(pid);
            let most = self.own_cpu.entry(pid).or_default();
            *most = own.max(*most);
            sample.cpu += own + stat.children_cpu;
            sample.threads += stat.threads;
            sample.wants_to_run = sample.wants_to_run || any_thread_wants_to_run(&folder, &stat);
            if let Some(thread) = live_thread(folder, &stat) {
                self.live.push(thread);
            }
        }
        sample.cpu = sample.cpu.max(self.own_cpu.values().sum());
        sample.processes = self.live.len();
        sample.memory = self
            .live
            .iter()
            .filter_map(|thread| procfs::resident(thread))
            .sum();
        if sample.processes > 1 && sample.memory > memory_limit {
            // Forked processes share pages, which should count once. Finding that out is slow.
            sample.memory = identity::looking_as(self.user, || self.proportional_memory());
        }
        (sample.threads > 0).then_some(sample)
    }

    /// The resident size, with each shared page divided among the processes that share it.
    fn proportional_memory(&self) -> u64 {
        let mut total = 0;
        for thread in &self.live {
            let share = procfs::size_field(&thread.join("smaps_rollup"), "Pss:");
            total += share.or_else(|| procfs::resident(thread)).unwrap_or(0);
        }
        total
    }

    /// Measures the storage that is otherwise missed: files that are deleted but still open or mapped, and
    /// shared memory, which stays allocated when its pages leave the resident set.
    pub fn hidden(&self, folder: &Path, file_limit: u64) -> Hidden {
        let mut storage = HiddenStorage::default();
        identity::looking_as(self.user, || {
            for thread in &self.live {
                storage.add_open_files(thread, folder);
                storage.add_mappings(thread, folder, file_limit);
            }
        });
        let total = |sizes: Sizes| sizes.into_values().fold(0, u64::saturating_add);
        Hidden {
            disk: total(storage.files),
            memory: total(storage.shared_memory),
        }
    }

    /// Whether the program is blocked until something comes through the pipe with this inode.
    pub fn waits_for(&mut self, pipe: u64) -> bool {
        let members = self.members();
        let waits = identity::looking_as(self.user, || waiting::waits_for(&members, pipe));
        self.can_see_waits |= waits.is_some();
        waits == Some(true)
    }

    /// Whether `waits_for` has ever seen a thread's system call. Some kernels and security settings hide it.
    pub fn can_see_waits(&self) -> bool {
        self.can_see_waits
    }

    /// How many times the program has called `read` and its like.
    pub fn reads(&self) -> u64 {
        let counts = identity::looking_as(self.user, || {
            fs::read_to_string(procfs::process_folder(self.pid).join("io"))
        });
        let reads = |counts: String| {
            counts
                .lines()
                .find_map(|line| line.strip_prefix("syscr: ")?.parse().ok())
        };
        counts.ok().and_then(reads).unwrap_or(0)
    }

    /// The size of the main thread's stack.
    pub fn stack(&self) -> u64 {
        let status = procfs::process_folder(self.pid).join("status");
        procfs::size_field(&status, "VmStk:").unwrap_or(0)
    }
}

fn any_thread_wants_to_run(process: &Path, stat: &Stat) -> bool {
    if stat.wants_to_run() {
        return true;
    }
    stat.threads > 1 && Thread::all_of(process).any(|thread| thread.stat.wants_to_run())
}

/// Returns the /proc folder of a live thread of the process. Once the main thread has exited, only the others
/// show the process's memory.
fn live_thread(process: PathBuf, stat: &Stat) -> Option<PathBuf> {
    if !stat.is_zombie() {
        return Some(process);
    }
    let thread = Thread::all_of(&process).find(|thread| !thread.stat.is_zombie())?;
    Some(thread.folder)
}

#[derive(Default)]
struct HiddenStorage {
    files: Sizes,
    shared_memory: Sizes,
}

impl HiddenStorage {
    /// Adds the deleted files of the working folder that the thread holds open.
    fn add_open_files(&mut self, thread: &Path, folder: &Path) {
        let Ok(descriptors) = fs::read_dir(thread.join("fd")) else {
            return;
        };
        for descriptor in descriptors.flatten() {
            let link = descriptor.path();
            let Ok(file) = fs::metadata(&link) else {
                continue;
            };
            let is_nameless = file.is_file() && file.nlink() == 0;
            // Standard input is nameless too, but not in the working folder.
            if is_nameless && fs::read_link(&link).is_ok_and(|target| target.starts_with(folder)) {
                self.files.insert(file.ino(), file.len());
            }
        }
    }

    /// Adds the deleted files of the working folder and the shared memory that the thread has mapped.
    fn add_mappings(&mut self, thread: &Path, folder: &Path, file_limit: u64) {
        let folder_name = folder.to_string_lossy();
        let maps = fs::read(thread.join("maps")).unwrap_or_default();
        for line in String::from_utf8_lossy(&maps).lines() {
            if !line.ends_with(" (deleted)") {
                continue;
            }
            let Some(MemoryRegion { inode, size }) = MemoryRegion::parse(line) else {
                continue;
            };
            if line.contains(&*folder_name) {
                let charge = size.max(file_limit / MAPPED_FILES_PER_QUOTA);
                self.files.entry(inode).or_insert(charge);
            } else if line.ends_with("/dev/zero (deleted)") {
                self.shared_memory.insert(inode, size);
            }
        }
    }
}
