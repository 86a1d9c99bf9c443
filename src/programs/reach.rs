//! Follows a program's imports and calls through the files around it. This reads the text of the code
//! and runs no compiler, so it is a heuristic: each file that it reaches comes with how sure that is.

use crate::files::copies::{first_name, is_old_version, is_test};
use crate::languages::Language;
use crate::model::FileRole;
use crate::model::names::{
    file_name_of, folder_of, is_notebook, path_from, shared_folders, stem_of,
};
use crate::source::{mentions, notebook_program, text_of, words};
use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The stems of files that are imported by their folder's name.
const FOLDER_MODULES: [&str; 3] = ["__init__", "mod", "index"];

/// What one file's code refers to.
#[derive(Default)]
pub struct References {
    /// The text of its imports.
    imports: Vec<u8>,
    names_used: BTreeSet<String>,
    all_words: BTreeSet<String>,
    defined: BTreeSet<String>,
    has_main: bool,
}

/// Whose code refers to a file.
#[derive(Clone, Copy, PartialEq)]
enum User {
    Program(FileRole),
    /// Code from outside, such as the teacher's tests. It never leads to the author's own tests.
    Caller,
}

impl User {
    /// The surest role that a file can get from being referred to by this code.
    fn role(self) -> FileRole {
        match self {
            Self::Program(role) => role,
            Self::Caller => FileRole::Called,
        }
    }
}

impl References {
    pub fn of(text: &[u8], language: &Language) -> Self {
        let quirks = language.quirks();
        Self {
            imports: quirks.imports(text),
            names_used: quirks.names_used(text).into_iter().collect(),
            all_words: words(&String::from_utf8_lossy(text))
                .map(Into::into)
                .collect(),
            defined: quirks.global_names(text).into_iter().collect(),
            has_main: language.has_main(text),
        }
    }
}

/// Gives the code in the file of this name.
type ReadCode<'a> = Box<dyn Fn(&str) -> Vec<u8> + 'a>;

/// A set of files, indexed for the programs of one language. Each file is read at most once.
pub struct CodeIndex<'a> {
    pub language: &'a Language,
    pub names: Vec<&'a str>,
    read: ReadCode<'a>,
    /// The files, by the word that another file would name them by.
    by_word: HashMap<&'a str, Vec<&'a str>>,
    references: RefCell<HashMap<&'a str, Rc<References>>>,
    /// The sources that can be linked into a program, by each name that they define.
    definers: OnceCell<HashMap<String, Vec<&'a str>>>,
}

/// The files that a program refers to, directly or through others.
#[derive(Default)]
pub struct Reach<'a> {
    pub roles: BTreeMap<&'a str, FileRole>,
    /// Pairs of sources that define the same things, with the one that was taken first.
    pub twins: BTreeSet<(&'a str, &'a str)>,
}

/// The name of the folder that a file is directly in.
fn own_folder_of(name: &str) -> &str {
    file_name_of(folder_of(name).trim_end_matches('/'))
}

/// The path by which an import knows a file: without its extension, or else its folder's.
fn imported_as<'n>(name: &'n str, language: &Language) -> &'n str {
    let folder = folder_of(name);
    if FOLDER_MODULES.contains(&stem_of(name)) && !folder.is_empty() && !language.links_sources() {
        folder.trim_end_matches('/')
    } else {
        &name[..folder.len() + stem_of(name).len()]
    }
}

/// Whether an import gives this file's folder as well as its name.
fn spells_out(imports: &[u8], name: &str) -> bool {
    !folder_of(name).is_empty()
        && mentions(
            imports,
            &format!("{}/{}", own_folder_of(name), stem_of(name)),
        )
}

fn code_at(name: &str, path: &Path) -> Vec<u8> {
    if !is_notebook(name) {
        return text_of(path);
    }
    let json = std::fs::read(path).unwrap_or_default();
    notebook_program(name, &json)
        .map(|(code, _)| code)
        .unwrap_or_default()
}

impl<'a> CodeIndex<'a> {
    pub fn on_disk(files: &'a BTreeMap<String, PathBuf>, language: &'a Language) -> Self {
        Self::new(
            files.keys(),
            language,
            Box::new(|name| code_at(name, &files[name])),
        )
    }

    pub fn in_memory(files: &'a BTreeMap<String, Vec<u8>>, language: &'a Language) -> Self {
        Self::new(files.keys(), language, Box::new(|name| files[name].clone()))
    }

    fn new(
        names: impl Iterator<Item = &'a String>,
        language: &'a Language,
        read: ReadCode<'a>,
    ) -> Self {
        let names: Vec<&str> = names.map(String::as_str).collect();
        let mut by_word: HashMap<&str, Vec<&str>> = HashMap::new();
        for &name in &names {
            let known_as = file_name_of(imported_as(name, language));
            // A name such as `my-list` is looked up by its first word, and then compared whole.
            let first_word = words(known_as).find(|word| !word.is_empty());
            by_word
                .entry(first_word.unwrap_or_default())
                .or_default()
                .push(name);
        }
        by_word.remove("");
        Self {
            language,
            names,
            read,
            by_word,
            references: RefCell::default(),
            definers: OnceCell::new(),
        }
    }

    pub fn is_code(&self, name: &str) -> bool {
        (self.language.is_source(name) && !is_notebook(name)) || self.language.is_header(name)
    }

    /// Whether the file is a later copy, such as `a (2).c`, whose first name is in the index too.
    pub fn is_a_copy(&self, name: &str) -> bool {
        let first = first_name(name);
        first != name && self.names.binary_search(&first.as_str()).is_ok()
    }

    /// Whether it is a source that can be compiled along with another's `main`. Any number of Java
    /// classes may have a main method.
    pub fn can_be_linked(&self, name: &'a str) -> bool {
        let language = self.language;
        language.links_sources()
            && language.is_source(name)
            && !self.is_a_copy(name)
            && (language.starts_from_a_class() || !self.references_of(name).has_main)
    }

    fn references_of(&self, name: &'a str) -> Rc<References> {
        let scan = || Rc::new(References::of(&(self.read)(name), self.language));
        self.references
            .borrow_mut()
            .entry(name)
            .or_insert_with(scan)
            .clone()
    }

    fn definers_of(&self, name: &str) -> &[&'a str] {
        let definers = self.definers.get_or_init(|| {
            let mut definers: HashMap<String, Vec<&str>> = HashMap::new();
            for &file in self.names.iter().filter(|file| self.can_be_linked(file)) {
                for defined in &self.references_of(file).defined {
                    definers.entry(defined.clone()).or_default().push(file);
                }
            }
            definers
        });
        definers.get(name).map_or(&[], Vec::as_slice)
    }

    /// Everything that `entry` leads to, and that `callers` lead to from outside, as tests do.
    pub fn reach(&self, entry: &'a str, callers: &[References]) -> Reach<'a> {
        let mut walk = Walk {
            index: self,
            entry,
            reach: Reach::default(),
            pending: BTreeSet::new(),
            defined: BTreeSet::new(),
        };
        walk.add(entry, FileRole::Entry);
        for caller in callers {
            walk.follow_names(caller, entry, User::Caller);
        }
        let mut unresolved: Vec<(Rc<References>, FileRole)> = Vec::new();
        let mut callers = callers.iter();
        // Every import is followed before any call, so that a call finds what is there already.
        loop {
            if let Some((role, name)) = walk.pending.pop_first() {
                let references = self.references_of(name);
                walk.follow_names(&references, name, User::Program(role));
                unresolved.push((references, role));
            } else if let Some((references, role)) = unresolved.pop() {
                walk.follow_calls(&references, User::Program(role));
            } else if let Some(caller) = callers.next() {
                walk.follow_calls(caller, User::Caller);
            } else {
                return walk.reach;
            }
        }
    }
}

struct Walk<'w, 'a> {
    index: &'w CodeIndex<'a>,
    entry: &'a str,
    reach: Reach<'a>,
    /// The files whose own references are still to be followed.
    pending: BTreeSet<(FileRole, &'a str)>,
    /// What the program's files define so far.
    defined: BTreeSet<String>,
}

impl<'a> Walk<'_, 'a> {
    fn add(&mut self, name: &'a str, role: FileRole) {
        if self
            .reach
            .roles
            .get(name)
            .is_some_and(|known| *known <= role)
        {
            return;
        }
        self.reach.roles.insert(name, role);
        if name == self.entry || self.index.is_code(name) {
            self.pending.insert((role, name));
            if role.is_used() {
                self.defined
                    .extend(self.index.references_of(name).defined.iter().cloned());
            }
        }
    }

    fn is_another_version_of_the_entry(&self, name: &str) -> bool {
        name != self.entry && first_name(name) == first_name(self.entry)
    }

    /// Adds the files that the file `user` names. None gets a surer role than `user` has itself.
    fn follow_names(&mut self, references: &References, user: &str, whose: User) {
        let users_role = whose.role();
        let imports = &references.imports;
        let imported_words: BTreeSet<String> = words(&String::from_utf8_lossy(imports))
            .map(Into::into)
            .collect();
        for word in &references.all_words {
            let Some(namesakes) = self.index.by_word.get(word.as_str()) else {
                continue;
            };
            let has_one_beside = |name: &str| {
                namesakes.iter().any(|other| {
                    folder_of(other) == folder_of(user) && file_name_of(other) == file_name_of(name)
                })
            };
            let is_spelled_out = |name: &str| spells_out(imports, name);
            let has_one_spelled_out = namesakes.iter().any(|name| is_spelled_out(name));
            for &name in namesakes {
                let path = path_from(self.entry, name);
                let names_its_path = !folder_of(path).is_empty()
                    && words(folder_of(path))
                        .all(|word| word.is_empty() || imported_words.contains(word));
                let is_another_file = folder_of(name) != folder_of(user) && has_one_beside(name);
                let is_elsewhere = has_one_spelled_out
                    && !is_spelled_out(name)
                    && folder_of(name) != folder_of(user)
                    && namesakes.iter().any(|other| {
                        is_spelled_out(other) && file_name_of(other) == file_name_of(name)
                    });
                if self.is_another_version_of_the_entry(name)
                    || is_elsewhere
                    || (whose == User::Caller && is_test(path))
                    || ((is_another_file || is_old_version(path)) && !names_its_path)
                {
                    continue;
                }
                let is_whole_name = FOLDER_MODULES.contains(&stem_of(name))
                    || words(stem_of(name)).all(|word| references.all_words.contains(word));
                let role = match self.role_by_import(name, imports, imported_words.contains(word)) {
                    Some(FileRole::Included) if users_role.is_used() => FileRole::Included,
                    Some(role) => role.max(users_role),
                    // The compiler and the linker go by imports and calls, and never by a mere word.
                    None if self.index.language.links_sources() && self.index.is_code(name) => {
                        continue;
                    }
                    None if is_whole_name && !is_test(path) && !self.index.is_a_copy(name) => {
                        FileRole::Mentioned
                    }
                    None => continue,
                };
                self.add(name, role);
            }
        }
    }

    /// The role that these imports give a file, if they name it.
    fn role_by_import(
        &self,
        name: &'a str,
        imports: &[u8],
        has_its_first_word: bool,
    ) -> Option<FileRole> {
        let language = self.index.language;
        let is_named = has_its_first_word
            && language
                .quirks()
                .names_in_imports(imports, imported_as(name, language));
        if !is_named || !self.index.is_code(name) {
            return None;
        }
        if !language.links_sources() || language.is_header(name) {
            return Some(FileRole::Imported);
        }
        if mentions(imports, file_name_of(name)) {
            return Some(FileRole::Included);
        }
        // A header's source has its name, but so may the test of that source.
        let is_its_source =
            self.index.can_be_linked(name) && !is_test(folder_of(path_from(self.entry, name)));
        is_its_source.then_some(FileRole::Imported)
    }

    /// For each name that is used and not yet defined, adds the nearest source that defines it.
    fn follow_calls(&mut self, references: &References, whose: User) {
        for used in &references.names_used {
            if self.defined.contains(used) {
                continue;
            }
            let mut definers = self.index.definers_of(used).to_vec();
            definers.retain(|name| {
                !is_old_version(path_from(self.entry, name))
                    && !self.is_another_version_of_the_entry(name)
            });
            let is_a_test = |name: &str| is_test(path_from(self.entry, name));
            definers.retain(|name| whose != User::Caller || !is_a_test(name));
            // A package's name, as in `import b.Helper`, tells two classes of one name apart.
            let names_its_folder = |name: &str| references.all_words.contains(own_folder_of(name));
            let is_named_among = definers
                .iter()
                .all(|name| !folder_of(path_from(self.entry, name)).is_empty());
            definers.sort_by_key(|name| {
                (
                    is_a_test(name),
                    is_named_among && !names_its_folder(name),
                    Reverse(shared_folders(name, self.entry)),
                    file_name_of(name).len(),
                )
            });
            let Some((&chosen, others)) = definers.split_first() else {
                continue;
            };
            let is_a_twin = |other: &&&'a str| {
                !is_a_test(other)
                    && self.index.references_of(other).defined
                        == self.index.references_of(chosen).defined
                    && (self.index.read)(other) != (self.index.read)(chosen)
            };
            let twins: Vec<_> = others
                .iter()
                .filter(is_a_twin)
                .map(|&other| (chosen, other))
                .collect();
            self.reach.twins.extend(twins);
            self.add(chosen, FileRole::Called.max(whose.role()));
        }
    }
}
