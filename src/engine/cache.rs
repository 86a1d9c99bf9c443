//! Builds and results, stored under a digest of everything that they depend on. Every record
//! carries a checksum, and anything unreadable or unwritable is simply a miss.

use crate::building::is_as_handed_in;
use crate::exec::make_traversable;
use crate::files::{WholeFile, first_bytes, write_with_parents};
use crate::model::{CaseResult, MIB, OrBlame, Rejection, Result};
use blake3::Hash;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

const DEFAULT_MEBIBYTES: u64 = 1024;
/// The size of the largest build that is cached. A build is held in memory while it is read or written.
const LARGEST_BUILD: u64 = 16 * MIB;

pub struct Cache {
    /// Our own folder inside the one that the user named, which may hold other things.
    folder: PathBuf,
    has_grown: AtomicBool,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum StoredBuild {
    Files(Vec<(String, Vec<u8>)>),
    Rejected(Rejection),
}

/// A file in the cache. The least recently used sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CacheFile {
    last_used: SystemTime,
    size: u64,
    path: PathBuf,
}

impl CacheFile {
    fn of_entry(entry: fs::DirEntry) -> Option<Self> {
        let metadata = entry.metadata().ok()?;
        Some(Self {
            last_used: metadata.modified().ok()?,
            size: metadata.len(),
            path: entry.path(),
        })
    }
}

/// The checksum of a record. It covers the key too, so a record is valid only under its own key.
fn checksum(key: &Hash, body: &[u8]) -> Hash {
    blake3::keyed_hash(key.as_bytes(), body)
}

/// Parses a line of a [`ResultLog`]: a checksum in hex, then a case's key and its result in JSON.
fn parse_record(key: &Hash, line: &[u8]) -> Option<(String, CaseResult)> {
    let (stored_checksum, body) = line.split_at_checked(2 * blake3::OUT_LEN)?;
    if checksum(key, body) != Hash::from_hex(stored_checksum).ok()? {
        return None;
    }
    serde_json::from_slice(body).ok()
}

impl Cache {
    /// The cache's folder, whether or not the cache is in use.
    pub fn location() -> Option<PathBuf> {
        let parent = match std::env::var_os("JUDGE_CACHE_DIR") {
            Some(folder) if !folder.is_empty() => PathBuf::from(folder),
            _ => dirs::cache_dir()?.join("judge"),
        };
        Some(parent.join("entries"))
    }

    pub fn open() -> Option<Self> {
        let folder = Self::location()?;
        fs::DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)
            .ok()?;
        Some(Self {
            folder,
            has_grown: AtomicBool::new(false),
        })
    }

    fn path(&self, key: &Hash, kind: &str) -> PathBuf {
        self.folder.join(format!("{}.{kind}", key.to_hex()))
    }

    /// Reads a file, and marks it as used.
    fn read(path: &Path) -> Option<Vec<u8>> {
        let file = File::open(path).ok()?;
        _ = file.set_modified(SystemTime::now());
        first_bytes(file, u64::MAX).ok()
    }

    pub fn has_build(&self, key: &Hash) -> bool {
        self.path(key, "build").exists()
    }

    /// A build, or whatever else was kept under this key.
    pub fn value<T: serde::de::DeserializeOwned>(&self, key: &Hash) -> Option<T> {
        let bytes = Self::read(&self.path(key, "build"))?;
        let (stored_checksum, body) = bytes.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        if checksum(key, body) != *stored_checksum {
            return None;
        }
        postcard::from_bytes(body).ok()
    }

    pub fn keep_value(&self, key: &Hash, value: &impl Serialize) {
        let Ok(body) = postcard::to_stdvec(value) else {
            return;
        };
        let checksum = checksum(key, &body);
        _ = WholeFile::at(&self.path(key, "build")).write(|file| {
            file.write_all(checksum.as_bytes())?;
            file.write_all(&body)
        });
        self.has_grown.store(true, Ordering::Relaxed);
    }

    pub fn results(&self, key: &Hash) -> ResultLog<'_> {
        let path = self.path(key, "results");
        let bytes = Self::read(&path).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        let known = lines.filter_map(|line| parse_record(key, line)).collect();
        ResultLog {
            cache: self,
            key: *key,
            path,
            known,
            kept: Mutex::default(),
            file: OnceLock::new(),
        }
    }

    /// The cache's files, the least recently used first.
    fn files(&self) -> Vec<CacheFile> {
        let Ok(entries) = fs::read_dir(&self.folder) else {
            return Vec::new();
        };
        let mut files: Vec<_> = entries.flatten().filter_map(CacheFile::of_entry).collect();
        files.sort();
        files
    }

    pub fn size(&self) -> u64 {
        self.files().iter().map(|file| file.size).sum()
    }

    pub fn size_limit() -> u64 {
        std::env::var("JUDGE_CACHE_MIB")
            .ok()
            .and_then(|text| text.parse().ok())
            .unwrap_or(DEFAULT_MEBIBYTES)
            .saturating_mul(MIB)
    }

    /// Removes the longest unused files until the cache is within its limit.
    pub fn trim(&self) {
        if !self.has_grown.load(Ordering::Relaxed) {
            return;
        }
        let mut excess = self.size().saturating_sub(Self::size_limit());
        for file in self.files() {
            if excess > 0 && fs::remove_file(file.path).is_ok() {
                excess = excess.saturating_sub(file.size);
            }
        }
    }

    pub fn clear(&self) -> Result<()> {
        fs::remove_dir_all(&self.folder).writing(&self.folder)
    }
}

impl StoredBuild {
    /// Reads a build folder for the cache. Returns `None` if it is too large to keep, or cannot be read.
    pub fn of_folder(folder: &Path) -> Option<Self> {
        let mut files = Vec::new();
        let mut room = LARGEST_BUILD;
        for entry in walkdir::WalkDir::new(folder) {
            let entry = entry.ok()?;
            let file = fs::symlink_metadata(entry.path()).ok()?;
            if file.is_file() && !is_as_handed_in(&file) {
                room = room.checked_sub(file.len())?;
                files.push((
                    entry.relative_path().to_str()?.into(),
                    fs::read(entry.path()).ok()?,
                ));
            }
        }
        Some(Self::Files(files))
    }

    pub fn unpack(files: &[(String, Vec<u8>)], folder: &Path) -> Result<()> {
        for (name, bytes) in files {
            write_with_parents(&folder.join(name), bytes)?;
        }
        make_traversable(folder, 0o755).writing(folder)
    }
}

/// One program's results on one problem. Each is appended as it comes, so an interrupted run
/// resumes, and two judges can share the file.
pub struct ResultLog<'a> {
    cache: &'a Cache,
    key: Hash,
    path: PathBuf,
    known: HashMap<String, CaseResult>,
    /// The cases whose results this run has added.
    kept: Mutex<HashSet<Hash>>,
    file: OnceLock<Option<File>>,
}

impl ResultLog<'_> {
    pub fn get(&self, case: &Hash) -> Option<CaseResult> {
        let mut result = self.known.get(case.to_hex().as_str())?.clone();
        result.cached = true;
        Some(result)
    }

    /// Replaces a case's result, if it has one here. A later record counts over an earlier one.
    pub fn amend(&self, case: &Hash, result: &CaseResult) {
        let was_kept = self.kept.lock().is_ok_and(|kept| kept.contains(case));
        if was_kept || self.known.contains_key(case.to_hex().as_str()) {
            self.keep(case, result);
        }
    }

    pub fn forget_all(&self) {
        _ = fs::remove_file(&self.path);
    }

    pub fn keep(&self, case: &Hash, result: &CaseResult) {
        if let Ok(mut kept) = self.kept.lock() {
            kept.insert(*case);
        }
        let Ok(body) = serde_json::to_string(&(case.to_hex().as_str(), result)) else {
            return;
        };
        // The line break comes first, so that a record cut off by a kill cannot spoil the next.
        let line = format!("\n{}{body}", checksum(&self.key, body.as_bytes()).to_hex());
        let open = || File::options().create(true).append(true).open(&self.path);
        if let Some(mut file) = self.file.get_or_init(|| open().ok()).as_ref() {
            _ = file.write_all(line.as_bytes());
            self.cache.has_grown.store(true, Ordering::Relaxed);
        }
    }
}
