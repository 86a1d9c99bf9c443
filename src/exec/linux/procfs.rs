//! Reads facts about single processes, mostly from /proc. Any process may vanish at any moment.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

// The fields of /proc/PID/stat, numbered as in proc_pid_stat(5).
const STATE: usize = 3;
const PARENT: usize = 4;
const CHILDREN_USER_TICKS: usize = 16;
const CHILDREN_SYSTEM_TICKS: usize = 17;
const THREADS: usize = 20;

/// The fields of /proc/PID/stat that matter here.
pub struct Stat {
    state: u8,
    parent: i32,
    pub children_cpu: Duration,
    pub threads: usize,
}

impl Stat {
    pub fn read(folder: &Path) -> Option<Self> {
        let bytes = fs::read(folder.join("stat")).ok()?;
        // Skip the command name, which is in brackets: the program chooses it, so it can hold anything.
        let name_end = memchr::memrchr(b')', &bytes)?;
        let text = str::from_utf8(&bytes[name_end + 1..]).ok()?;
        let fields: Vec<&str> = text.split_ascii_whitespace().collect();
        let field = |number: usize| fields.get(number - STATE)?.parse::<u64>().ok();
        let children_ticks = field(CHILDREN_USER_TICKS)? + field(CHILDREN_SYSTEM_TICKS)?;
        Some(Self {
            state: *fields.first()?.as_bytes().first()?,
            parent: field(PARENT)? as i32,
            children_cpu: Duration::from_millis(
                children_ticks * 1000 / rustix::param::clock_ticks_per_second(),
            ),
            threads: field(THREADS)? as usize,
        })
    }

    pub fn is_zombie(&self) -> bool {
        self.state == b'Z'
    }

    /// Whether it is running, or waiting for a processor or the disk.
    pub fn wants_to_run(&self) -> bool {
        matches!(self.state, b'R' | b'D')
    }
}

pub struct Thread {
    pub folder: PathBuf,
    pub stat: Stat,
}

impl Thread {
    /// The threads of the process with this /proc folder.
    pub fn all_of(process: &Path) -> impl Iterator<Item = Self> + use<> {
        let tasks = process.join("task");
        numbered_entries(&tasks).filter_map(move |id| {
            let folder = tasks.join(id.to_string());
            let stat = Stat::read(&folder)?;
            Some(Self { folder, stat })
        })
    }
}

pub fn process_ids() -> impl Iterator<Item = i32> {
    numbered_entries("/proc".as_ref())
}

pub fn numbered_entries(folder: &Path) -> impl Iterator<Item = i32> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

pub fn process_folder(pid: i32) -> PathBuf {
    format!("/proc/{pid}").into()
}

/// Reads the size in a `Name: 123 kB` line of the file, and returns it in bytes.
pub fn size_field(file: &Path, name: &str) -> Option<u64> {
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let kib: u64 = text.lines().find_map(|line| {
        let value = line.strip_prefix(name)?.split_whitespace().next()?;
        value.parse().ok()
    })?;
    Some(kib * 1024)
}

/// Returns the resident memory, in bytes, of the process that has this thread's /proc folder.
pub fn resident(thread: &Path) -> Option<u64> {
    let statm = fs::read_to_string(thread.join("statm")).ok()?;
    let pages: u64 = statm.split(' ').nth(1)?.parse().ok()?;
    Some(pages * rustix::param::page_size() as u64)
}

pub fn cpu_time(pid: i32) -> Duration {
    let mut clock = 0;
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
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
    process_ids()
        .filter(|&pid| Stat::read(&process_folder(pid)).is_some_and(|stat| stat.parent == helper))
        .collect()
}

/// The addresses in a line of /proc/PID/maps.
pub fn address_range(line: &str) -> Option<Range<usize>> {
    let (start, end) = line.split(' ').next()?.split_once('-')?;
    let start = usize::from_str_radix(start, 16).ok()?;
    let end = usize::from_str_radix(end, 16).ok()?;
    Some(start..end)
}

/// A line of /proc/PID/maps.
pub struct MemoryRegion {
    pub inode: u64,
    pub size: u64,
}

impl MemoryRegion {
    pub fn parse(line: &str) -> Option<Self> {
        const INODE_COLUMN: usize = 4;
        let addresses = address_range(line)?;
        let inode = line.split_ascii_whitespace().nth(INODE_COLUMN)?;
        Some(Self {
            inode: inode.parse().ok()?,
            size: addresses.len() as u64,
        })
    }
}
