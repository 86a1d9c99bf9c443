//! Measures a running program and its descendants through /proc.

use super::{Guard, identity};
use crate::exec::watch::{Hidden, Sample};
use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub struct Meter {
    pid: i32,
    /// Whether there can be other processes.
    family: bool,
    user: Option<(u32, u32)>,
    /// The most that each process was seen to use, in case nobody ever waits for it.
    own_cpu: HashMap<i32, Duration>,
    /// The /proc folder of a live thread of each process, as of the last sample.
    live: Vec<PathBuf>,
}

/// The fields of /proc/PID/stat that matter here.
struct Stat {
    state: u8,
    parent: i32,
    children_cpu: Duration,
    threads: usize,
}

impl Stat {
    fn read(folder: &Path) -> Option<Self> {
        let bytes = fs::read(folder.join("stat")).ok()?;
        // The name before the bracket is the program's to choose, and can hold anything.
        let text = str::from_utf8(&bytes[memchr::memrchr(b')', &bytes)? + 1..]).ok()?;
        let fields: Vec<&str> = text.split_ascii_whitespace().collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            state: *fields.first()?.as_bytes().first()?,
            parent: field(4)? as i32,
            children_cpu: Duration::from_millis(
                (field(16)? + field(17)?) * 1000 / rustix::param::clock_ticks_per_second(),
            ),
            threads: field(20)? as usize,
        })
    }

    fn wants_to_run(&self) -> bool {
        matches!(self.state, b'R' | b'D')
    }
}

fn numbered_entries(folder: &Path) -> impl Iterator<Item = i32> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn process_folder(pid: i32) -> PathBuf {
    format!("/proc/{pid}").into()
}

/// A `Name: 123 kB` line, in bytes.
fn size_field(file: &Path, name: &str) -> Option<u64> {
    let bytes = fs::read(file).ok()?;
    let kib: u64 = String::from_utf8_lossy(&bytes).lines().find_map(|line| {
        line.strip_prefix(name)?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    })?;
    Some(kib * 1024)
}

fn resident(thread: &Path) -> Option<u64> {
    let pages: u64 = fs::read_to_string(thread.join("statm"))
        .ok()?
        .split(' ')
        .nth(1)?
        .parse()
        .ok()?;
    Some(pages * rustix::param::page_size() as u64)
}

fn cpu_time(pid: i32) -> Duration {
    let (mut clock, mut time) = (
        0,
        libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        },
    );
    // SAFETY: both calls write only to the live locals that they are given.
    let known = unsafe {
        libc::clock_getcpuclockid(pid, &raw mut clock) == 0
            && libc::clock_gettime(clock, &raw mut time) == 0
    };
    if known {
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    } else {
        Duration::ZERO
    }
}

/// The orphans that the helper has inherited.
pub fn adopted_children() -> Vec<i32> {
    let helper = std::process::id().cast_signed();
    numbered_entries("/proc".as_ref())
        .filter(|&pid| Stat::read(&process_folder(pid)).is_some_and(|stat| stat.parent == helper))
        .collect()
}

impl Meter {
    pub fn new(pid: i32, family: bool, guard: Option<&Guard>) -> Self {
        Self {
            pid,
            family,
            user: guard.and_then(Guard::user),
            own_cpu: HashMap::new(),
            live: Vec::new(),
        }
    }

    fn members(&self) -> Vec<i32> {
        // SAFETY: a system call on a plain integer.
        let in_group = |&pid: &i32| pid == self.pid || unsafe { libc::getpgid(pid) } == self.pid;
        let mut members = if self.family {
            numbered_entries("/proc".as_ref())
                .filter(in_group)
                .collect()
        } else {
            vec![self.pid]
        };
        // Parents first, even after ids wrap: a child reaped in between is then missed, not counted twice.
        members.sort_by_key(|pid| (*pid < self.pid, *pid));
        members
    }

    pub fn sample(&mut self, memory_limit: u64) -> Option<Sample> {
        let mut sample = Sample::default();
        self.live.clear();
        for pid in self.members() {
            let folder = process_folder(pid);
            let Some(stat) = Stat::read(&folder) else {
                continue;
            };
            let own = cpu_time(pid);
            self.own_cpu
                .entry(pid)
                .and_modify(|most| *most = own.max(*most))
                .or_insert(own);
            sample.cpu += own + stat.children_cpu;
            sample.threads += stat.threads;
            let tasks = folder.join("task");
            let threads = || {
                numbered_entries(&tasks)
                    .map(|id| tasks.join(id.to_string()))
                    .filter_map(|thread| Some((Stat::read(&thread)?, thread)))
            };
            sample.wants_to_run = sample.wants_to_run
                || stat.wants_to_run()
                || (stat.threads > 1 && threads().any(|(stat, _)| stat.wants_to_run()));
            // Once the main thread has exited, only the others show the process's memory.
            self.live.extend(if stat.state == b'Z' {
                threads()
                    .find(|(stat, _)| stat.state != b'Z')
                    .map(|(_, thread)| thread)
            } else {
                Some(folder)
            });
        }
        sample.cpu = sample.cpu.max(self.own_cpu.values().sum());
        sample.processes = self.live.len();
        sample.memory = self.live.iter().filter_map(|thread| resident(thread)).sum();
        if sample.processes > 1 && sample.memory > memory_limit {
            // Forked processes share pages, which should count once. Finding that out is slow.
            let proportional = |thread: &PathBuf| {
                size_field(&thread.join("smaps_rollup"), "Pss:").or_else(|| resident(thread))
            };
            sample.memory = identity::looking_as(self.user, || {
                self.live.iter().filter_map(proportional).sum()
            });
        }
        (sample.threads > 0).then_some(sample)
    }

    /// Files that are deleted but still open or mapped, and shared memory, which stays allocated
    /// when its pages leave the resident set.
    pub fn hidden(&self, folder: &Path, file_limit: u64) -> Hidden {
        let (mut files, mut shared) = (HashMap::new(), HashMap::new());
        let folder_name = folder.to_string_lossy();
        identity::looking_as(self.user, || {
            for thread in &self.live {
                // Standard input is nameless too, but not in the working folder.
                for link in fs::read_dir(thread.join("fd"))
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path())
                {
                    if let Some(file) = fs::metadata(&link)
                        .ok()
                        .filter(|file| file.is_file() && file.nlink() == 0)
                        && fs::read_link(&link).is_ok_and(|target| target.starts_with(folder))
                    {
                        files.insert(file.ino(), file.len());
                    }
                }
                let maps = fs::read(thread.join("maps")).unwrap_or_default();
                for line in String::from_utf8_lossy(&maps)
                    .lines()
                    .filter(|line| line.ends_with(" (deleted)"))
                {
                    let Some((inode, size)) = mapping(line) else {
                        continue;
                    };
                    if line.contains(&*folder_name) {
                        // Its true size cannot be seen, so a few such files use up the quota.
                        files.entry(inode).or_insert(size.max(file_limit / 4));
                    } else if line.ends_with("/dev/zero (deleted)") {
                        shared.insert(inode, size);
                    }
                }
            }
        });
        let total = |sizes: HashMap<u64, u64>| sizes.into_values().fold(0, u64::saturating_add);
        Hidden {
            disk: total(files),
            memory: total(shared),
        }
    }

    pub fn stack(&self) -> u64 {
        size_field(&process_folder(self.pid).join("status"), "VmStk:").unwrap_or(0)
    }
}

/// The start and end in a line of /proc/PID/maps.
pub(super) fn address_range(line: &str) -> Option<(usize, usize)> {
    let (start, end) = line.split(' ').next()?.split_once('-')?;
    usize::from_str_radix(start, 16)
        .ok()
        .zip(usize::from_str_radix(end, 16).ok())
}

/// The inode and length in such a line.
fn mapping(line: &str) -> Option<(u64, u64)> {
    let (start, end) = address_range(line)?;
    Some((
        line.split_ascii_whitespace().nth(4)?.parse().ok()?,
        (end - start) as u64,
    ))
}
