//! Plans the folder that each run of a program starts in: its author's files, where they left them.
//!
//! Small data files are copied, so that a program can change them. Everything else is a link into
//! the build folder, which costs the same however large the file is, and can only be read.

use super::recipe::Recipe;
use crate::exec::Seed;
use crate::languages::SUPPORT_FOLDER;
use crate::model::MIB;
use crate::model::names::{extension_of, file_name_of, folder_of, folders_down_to, path_from};
use crate::source::text_of;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::path::Path;

const SMALL_FILE_BYTES: u64 = 256 << 10;
const SMALL_FILES_BYTES: u64 = MIB;
/// The budget for copying data files that the program's code names, since it may be about to write them.
const NAMED_FILES_BYTES: u64 = 16 * MIB;
/// Past this many entries, nothing more is copied and a whole folder is one link.
const PLENTY_OF_ENTRIES: usize = 128;

#[derive(Default)]
pub struct WorkingFolder {
    /// Where the program starts: empty, or a folder that ends in `/`.
    pub start: String,
    /// The files, links and folders to create. A folder comes before what it holds.
    pub seeds: Vec<Seed>,
    /// The likes of `input.txt`, which a contest program reads in place of standard input if it can.
    pub trial_inputs: Vec<String>,
    /// All of the author's files that are not code, by their paths from the start.
    pub data_files: HashSet<String>,
}

struct Planner<'a> {
    recipe: &'a Recipe,
    build: &'a Path,
    /// The files that the problem's own build has made. They can be run only in place, not from a copy.
    built: HashSet<String>,
    /// The names in each folder. Those of folders end in `/`, and the top one is empty.
    children: BTreeMap<&'a str, BTreeSet<&'a str>>,
    /// The folders that hold data or an empty folder, at any depth, which a program may write to.
    writable: BTreeSet<&'a str>,
    small_bytes: u64,
    named_bytes: u64,
    code: OnceCell<Vec<Vec<u8>>>,
    seeds: Vec<Seed>,
}

impl WorkingFolder {
    /// Plans the working folder. `build` is where the recipe's files are laid out.
    pub fn plan(recipe: &Recipe, build: &Path) -> Self {
        let (mut files, mut folders) = recipe.authors_files();
        let mut built = HashSet::new();
        let has_own_commands = recipe.language.own_commands.is_some();
        if has_own_commands {
            let handed_in: HashSet<String> = files.into_iter().collect();
            (files, folders) = entries_of(build);
            built.extend(
                files
                    .iter()
                    .filter(|name| !handed_in.contains(*name))
                    .cloned(),
            );
        }
        if files.is_empty() {
            return Self::default();
        }
        let mut planner = Planner {
            recipe,
            build,
            built,
            children: BTreeMap::new(),
            writable: BTreeSet::new(),
            small_bytes: 0,
            named_bytes: 0,
            code: OnceCell::new(),
            seeds: Vec::new(),
        };
        for name in files.iter().chain(&folders) {
            planner.index(name);
        }
        let unused_folders = folders
            .iter()
            .filter(|folder| !planner.children.contains_key(folder.as_str()));
        let data = files.iter().filter(|name| !planner.is_code(name));
        planner.writable = data
            .chain(unused_folders)
            .flat_map(|name| folders_down_to(name))
            .collect();

        let start = if has_own_commands {
            &recipe.project
        } else {
            folder_of(&recipe.entry)
        };
        planner.fill(start);
        planner.offer_outer_entries(start);
        Self {
            start: start.into(),
            trial_inputs: planner
                .seeds
                .iter()
                .filter_map(|seed| trial_input(seed, start))
                .collect(),
            data_files: files
                .iter()
                .filter(|name| !planner.is_code(name))
                .map(|name| path_from(start, name).into())
                .collect(),
            seeds: planner.seeds,
        }
    }
}

/// The files in a build folder, and its folders with a `/` at their end, without our own.
fn entries_of(build: &Path) -> (Vec<String>, Vec<String>) {
    let tree = walkdir::WalkDir::new(build).min_depth(1).into_iter();
    let entries = tree
        .filter_entry(|entry| entry.file_name() != SUPPORT_FOLDER)
        .flatten();
    let mut files = Vec::new();
    let mut folders = Vec::new();
    for entry in entries {
        let name = entry.relative_path().to_string_lossy();
        if entry.file_type().is_dir() {
            folders.push(format!("{name}/"));
        } else {
            files.push(name.into());
        }
    }
    (files, folders)
}

fn trial_input(seed: &Seed, start: &str) -> Option<String> {
    let (Seed::Copy { name, .. } | Seed::Link { name, .. }) = seed else {
        return None;
    };
    let name = name
        .strip_prefix(start)
        .filter(|name| !name.contains('/'))?;
    let lower_case = name.to_lowercase();
    let mut words = lower_case.split(|character: char| !character.is_alphabetic());
    let is_input = words.any(|word| ["in", "inp", "input"].contains(&word));
    (is_input && ["", "txt", "in", "inp"].contains(&extension_of(&lower_case))).then(|| name.into())
}

impl<'a> Planner<'a> {
    fn index(&mut self, mut name: &'a str) {
        while !name.is_empty() {
            let parent = folder_of(name.trim_end_matches('/'));
            if !self.children.entry(parent).or_default().insert(name) {
                return;
            }
            name = parent;
        }
    }

    fn is_code(&self, name: &str) -> bool {
        self.built.contains(name)
            || self.recipe.language.is_source(name)
            || (self.recipe.language.links_sources() && self.recipe.language.is_header(name))
    }

    /// Adds a seed for each file and folder. The folders nearest to `start` get their copies first.
    fn fill(&mut self, start: &'a str) {
        let on_the_way: Vec<&str> = folders_down_to(start).collect();
        self.seeds
            .extend(on_the_way[1..].iter().map(|folder| Seed::Folder {
                name: folder.to_string(),
            }));
        let mut pending: VecDeque<&str> = on_the_way.iter().rev().copied().collect();
        while let Some(folder) = pending.pop_front() {
            for name in self.children.get(folder).cloned().unwrap_or_default() {
                if on_the_way.contains(&name) {
                    continue;
                }
                let seed = self.seed_for(name);
                if matches!(seed, Seed::Folder { .. }) {
                    pending.push_back(name);
                }
                self.seeds.push(seed);
            }
        }
    }

    fn seed_for(&mut self, name: &str) -> Seed {
        let has_room = self.seeds.len() < PLENTY_OF_ENTRIES;
        let is_folder = name.ends_with('/');
        let size = self.children.get(name).map_or(0, BTreeSet::len);
        if is_folder && has_room && size < PLENTY_OF_ENTRIES && self.writable.contains(name) {
            return Seed::Folder { name: name.into() };
        }
        let name = name.trim_end_matches('/').to_string();
        let original = self.build.join(&name);
        if !is_folder && !self.is_code(&name) && self.takes_a_copy(&name, has_room) {
            return Seed::Copy { name, original };
        }
        Seed::Link {
            name,
            target: original,
        }
    }

    fn takes_a_copy(&mut self, name: &str, has_room: bool) -> bool {
        let Ok(size) = self.build.join(name).metadata().map(|file| file.len()) else {
            return false;
        };
        if has_room && size <= SMALL_FILE_BYTES && self.small_bytes + size <= SMALL_FILES_BYTES {
            self.small_bytes += size;
            return true;
        }
        let quoted = ['"', '\''].map(|quote| format!("{}{quote}", file_name_of(name)));
        let names_it = |text: &Vec<u8>| {
            quoted
                .iter()
                .any(|quoted| memchr::memmem::find(text, quoted.as_bytes()).is_some())
        };
        let is_taken =
            self.named_bytes + size <= NAMED_FILES_BYTES && self.code_texts().iter().any(names_it);
        if is_taken {
            self.named_bytes += size;
        }
        is_taken
    }

    /// The text of the program's code, read on first use. Only a data file that does not fit among the small
    /// copies makes that necessary.
    fn code_texts(&self) -> &[Vec<u8>] {
        self.code.get_or_init(|| {
            let names = self
                .children
                .values()
                .flatten()
                .filter(|name| self.is_code(name));
            names
                .map(|name| text_of(&self.build.join(name)))
                .chain(self.recipe.files.values().cloned())
                .collect()
        })
    }

    /// Links the data in outer folders into the start folder, where the name is free. An editor runs
    /// `src/main.py` from the project's folder, so the program may expect to find it.
    fn offer_outer_entries(&mut self, start: &'a str) {
        let own_name = |name: &'a str| file_name_of(name.trim_end_matches('/'));
        let mut taken = BTreeSet::new();
        for folder in folders_down_to(start).rev() {
            for &name in self.children.get(folder).into_iter().flatten() {
                if taken.insert(own_name(name)) && folder != start && !self.is_code(name) {
                    let link = format!("{start}{}", own_name(name));
                    self.seeds.push(Seed::Link {
                        name: link,
                        target: name.trim_end_matches('/').into(),
                    });
                }
            }
        }
    }
}
