//! The parts of a relative file name, which always has `/` between its folders.

pub fn file_name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folders before the file's name, with the last `/`.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name_of(path).len()]
}

pub fn stem_of(path: &str) -> &str {
    let name = file_name_of(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub fn extension_of(path: &str) -> &str {
    file_name_of(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

pub fn is_notebook(name: &str) -> bool {
    extension_of(name).eq_ignore_ascii_case("ipynb")
}

/// Returns each folder from the top (`""`) down to the name, including the name itself if it ends in `/`.
pub fn folders_down_to(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    std::iter::once("").chain(name.match_indices('/').map(|(slash, _)| &name[..=slash]))
}

/// How many parts two paths have in common, from their start.
pub fn shared_folders(a: &str, b: &str) -> usize {
    let parts = a.split('/').zip(b.split('/'));
    parts.take_while(|(a, b)| a == b).count()
}

/// Converts a file name to text. A byte that is not UTF-8 is written like `%F6`, so that two such
/// names stay different.
pub fn spelled_out(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            text += &format!("%{byte:02X}");
        }
    }
    text
}

/// The two names with a `/` between them. Either may be empty.
pub fn joined(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
        .trim_matches('/')
        .into()
}

/// Returns a unit test's name without its parameters: `test_add` for `test_add[1-2-3]`.
pub fn without_values(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

/// The part of `name` that follows the folders which it shares with `other`.
pub fn path_from<'n>(other: &str, name: &'n str) -> &'n str {
    let shared = folders_down_to(name).rfind(|folder| other.starts_with(folder));
    &name[shared.map_or(0, str::len)..]
}
