//! Digests of content, for the cache and for telling whether shards belong together.

use crate::model::{Case, Context, Result};
use blake3::Hash;
use serde::Serialize;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub fn digest(value: &impl Serialize) -> Hash {
    blake3::hash(&postcard::to_stdvec(value).expect("plain data can be serialised"))
}

pub fn file_digest(path: &Path) -> Result<[u8; 32]> {
    File::open(path)
        .and_then(|file| blake3::Hasher::new().update_reader(file).map(|hasher| *hasher.finalize().as_bytes()))
        .reading(path)
}

pub struct CaseKey {
    pub digest: Hash,
    stamps: Vec<Option<[i64; 4]>>,
}

fn files_of(case: &Case) -> impl Iterator<Item = &Path> {
    std::iter::once(case.input.as_path()).chain(case.answer.as_deref())
}

fn stamps(case: &Case) -> Vec<Option<[i64; 4]>> {
    files_of(case)
        .map(|path| {
            fs::metadata(path).ok().map(|file| [file.ino() as i64, file.len() as i64, file.ctime(), file.ctime_nsec()])
        })
        .collect()
}

impl CaseKey {
    pub fn of(case: &Case) -> Result<Self> {
        // Spelled out, so that a new field must be given a place here.
        let Case { name: _, hidden: _, input: _, answer: _, options } = case;
        let stamps = stamps(case);
        Ok(Self { digest: digest(&(files_of(case).map(file_digest).collect::<Result<Vec<_>>>()?, options)), stamps })
    }

    /// A result must not be stored under this key if the case was edited while we ran.
    pub fn still_describes(&self, case: &Case) -> bool {
        self.stamps == stamps(case)
    }
}
