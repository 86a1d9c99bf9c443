//! Digests of content, for the cache and for telling whether shards belong together.

use super::plan::{Role, Subject, Task};
use crate::building::Recipe;
use crate::model::names::file_name_of;
use crate::model::{Blame, Case, OrBlame, Result, Tree, TreeDigest};
use blake3::Hash;
use serde::Serialize;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const FINGERPRINT_DIGITS: usize = 11;

pub fn digest(value: &impl Serialize) -> Hash {
    blake3::hash(&postcard::to_stdvec(value).expect("plain data can be serialised"))
}

/// The digest of a file's content. `owner` is blamed if the file cannot be read.
pub fn file_digest(path: &Path, owner: Blame) -> Result<[u8; 32]> {
    let file = File::open(path).reading(owner, path)?;
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(file).reading(owner, path)?;
    Ok(hasher.finalize().into())
}

/// What a case's result is stored under.
pub struct CaseKey {
    pub digest: Hash,
    stamps: Vec<Option<Stamp>>,
}

/// File metadata that changes whenever the file is written to or replaced.
#[derive(PartialEq, Serialize)]
struct Stamp {
    inode: u64,
    length: u64,
    changed_at: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        Some(Self {
            inode: file.ino(),
            length: file.len(),
            changed_at: (file.ctime(), file.ctime_nsec()),
        })
    }
}

fn files_of(case: &Case) -> impl Iterator<Item = &Path> {
    std::iter::once(case.input.as_path()).chain(case.answer.as_deref())
}

impl CaseKey {
    pub fn of(case: &Case) -> Result<Self> {
        // Every field is named, so that a new one must be given a place here.
        let Case {
            name: _,
            hidden: _,
            input: _,
            answer: _,
            title: _,
            advice: _,
            points: _,
            options,
        } = case;
        let stamps = files_of(case).map(Stamp::of).collect();
        let files: Vec<_> = files_of(case)
            .map(|path| file_digest(path, Blame::Course))
            .collect::<Result<_>>()?;
        Ok(Self {
            digest: digest(&(files, options)),
            stamps,
        })
    }

    /// Whether the case's files are unchanged since this key was made. If not, no result may be stored under
    /// it.
    pub fn still_describes(&self, case: &Case) -> bool {
        self.stamps == files_of(case).map(Stamp::of).collect::<Vec<_>>()
    }
}

/// The digest of an author's tree, which covers every file that a program in it could read.
pub fn tree_digest(tree: &Tree) -> Result<TreeDigest> {
    let compute = || {
        let stamps = tree_stamps(tree);
        let mut files = Vec::new();
        for (name, path) in &tree.files {
            files.push((name, file_digest(path, Blame::Submission)?));
        }
        Ok(TreeDigest {
            content: digest(&(files, &tree.folders)).into(),
            stamps,
        })
    };
    tree.digest.get_or_init(compute).clone()
}

pub fn tree_stamps(tree: &Tree) -> [u8; 32] {
    digest(
        &tree
            .files
            .values()
            .map(|path| Stamp::of(path))
            .collect::<Vec<_>>(),
    )
    .into()
}

/// The digest of a recipe and of all its author's files.
pub fn recipe_digest(recipe: &Recipe) -> Result<Hash> {
    let tree = recipe
        .surroundings
        .as_ref()
        .map(|surroundings| tree_digest(&surroundings.tree))
        .transpose()?;
    Ok(digest(&(recipe, tree.map(|tree| tree.content))))
}

/// A short digest of what a marker would read: the program's files, or else all of its author's.
pub fn work_fingerprint(task: &Task) -> Option<String> {
    let files: Vec<(&String, &PathBuf)> = match (task.subject, task.role) {
        (Subject::Source(source), _) => source
            .listed_files()
            .into_iter()
            .map(|(name, _, path)| (name, path))
            .collect(),
        (_, Role::Student(author)) => author.files.iter().collect(),
        _ => return None,
    };
    let content = |(name, path): (&String, &PathBuf)| {
        (
            file_name_of(name).to_string(),
            file_digest(path, Blame::Submission).ok(),
        )
    };
    let contents: BTreeSet<_> = files.into_iter().map(content).collect();
    // The letter keeps a spreadsheet from taking it for a number.
    Some(format!(
        "w{}",
        &digest(&contents).to_hex()[..FINGERPRINT_DIGITS]
    ))
}
