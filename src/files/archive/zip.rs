//! Reads the entries of a zip file.

use super::extraction::{Content, Entry, Extraction};
use crate::files::read::first_bytes;
use crate::model::names::file_name_of;
use crate::model::{Blame, OrBlame, Result};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use zip::ZipArchive;

const LONGEST_LINK: u64 = 4096;

/// Whether the zip file has an entry, in any folder, with one of these file names.
pub fn holds_file_named(path: &Path, names: &[&str]) -> Result<bool> {
    let file = File::open(path).or_blame(Blame::Course, "it cannot be opened")?;
    let archive = ZipArchive::new(BufReader::new(file))
        .or_blame(Blame::Course, "it is not a readable zip file")?;
    Ok(archive
        .file_names()
        .flatten()
        .any(|name| names.contains(&file_name_of(&name))))
}

pub fn read(path: &Path, extraction: &mut Extraction) -> Result<()> {
    let file = File::open(path).map_err(|cause| extraction.fault("it cannot be opened", cause))?;
    let archive = ZipArchive::new(BufReader::new(file));
    let mut archive =
        archive.map_err(|cause| extraction.fault("it is not a readable zip file", cause))?;
    for index in 0..archive.len() {
        let damaged = |cause| extraction.fault("it is damaged", cause);
        let header = archive.by_index_data(index).map_err(damaged)?;
        let is_link = header.is_symlink();
        let entry = Entry {
            // Windows PowerShell writes backslashes.
            name: header.name().map_err(damaged)?.replace('\\', "/"),
            is_garbled: str::from_utf8(header.name_raw()).is_err(),
            declared_size: header.size(),
        };
        if extraction.skips(&entry) {
            continue;
        }
        let mut opened = archive.by_index(index);
        let content = match &mut opened {
            _ if entry.name.ends_with('/') => Content::Folder,
            Err(cause) => Content::Unreadable(cause.to_string()),
            Ok(reader) if is_link => {
                let leads_to = first_bytes(reader, LONGEST_LINK).unwrap_or_default();
                Content::Link(String::from_utf8_lossy(&leads_to).as_ref().into())
            }
            Ok(reader) => Content::File(reader),
        };
        extraction.add(&entry, content)?;
    }
    Ok(())
}
