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
