//! Reads the entries of a tar file, compressed with gzip or not.

use super::extraction::{Content, Entry, Extraction};
use crate::model::names::spelled_out;
use crate::model::{MIB, Result};
use flate2::bufread::MultiGzDecoder;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use tar::EntryType;

/// The most bytes that an entry's header may take. The tar crate holds an entry's long name and attributes in
/// memory, however large they claim to be.
const HEADER_BYTES: u64 = MIB;
/// The most that skipped entries may total, as they still have to be read past. Each counts as at
/// least 4 KiB.
const MAX_SKIPPED_BYTES: u64 = 4096 * MIB;
const GZIP_START: [u8; 2] = [0x1f, 0x8b];

/// A reader that fails once it has read more than the current entry and the next one's header can take.
struct Bounded<'a> {
    source: Box<dyn Read>,
    allowance: &'a Cell<u64>,
}

impl Read for Bounded<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance
            .set(left.ok_or(io::Error::other("a header is longer than 1 MiB"))?);
        Ok(count)
    }
}

/// Opens a tar file, decompressing it if it starts like gzip. The name is ignored, because browsers and `tar
/// -cf` both leave files with misleading names.
fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let mut file = BufReader::new(File::open(path)?);
    let is_compressed = file.fill_buf()?.starts_with(&GZIP_START);
    Ok(if is_compressed {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    })
}

pub fn read(path: &Path, extraction: &mut Extraction) -> Result<()> {
    const UNREADABLE: &str = "it is not a readable tar file";
    let source = open(path).map_err(|cause| extraction.fault("it cannot be opened", cause))?;
    let allowance = Cell::new(HEADER_BYTES);
    let mut archive = tar::Archive::new(Bounded {
        source,
        allowance: &allowance,
    });
    let mut skipped = 0u64;
    for item in archive
        .entries()
        .map_err(|cause| extraction.fault(UNREADABLE, cause))?
    {
        let mut item = item.map_err(|cause| extraction.fault(UNREADABLE, cause))?;
        allowance.set(item.size().saturating_add(HEADER_BYTES));
        let entry = Entry {
            name: spelled_out(&item.path_bytes()),
            is_garbled: str::from_utf8(&item.path_bytes()).is_err(),
            declared_size: item.size(),
        };
        let link_name = spelled_out(&item.link_name_bytes().unwrap_or_default());
        let content = match item.header().entry_type() {
            _ if extraction.skips(&entry) => None,
            EntryType::Directory => Some(Content::Folder),
            EntryType::Symlink => Some(Content::Link(link_name.into())),
            EntryType::Link => Some(Content::SameAs(link_name)),
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                Some(Content::File(&mut item))
            }
            // Skip devices, pipes, and the header that `git archive` writes: they hold no submitted files.
            _ => None,
        };
        match content {
            Some(content) => extraction.add(&entry, content)?,
            None => skipped = skipped.saturating_add(entry.declared_size.max(4096)),
        }
        if skipped > MAX_SKIPPED_BYTES {
            return Err(extraction.fault(UNREADABLE, "it holds more than 4 GiB of hidden files"));
        }
    }
    // Read to the end: a complete tar file has a second empty block, and gzip's checksum comes last.
    match io::copy(
        &mut archive.into_inner().source.take(HEADER_BYTES),
        &mut io::sink(),
    ) {
        Ok(0) => Err(extraction.fault(UNREADABLE, "it is cut short")),
        Ok(_) => Ok(()),
        Err(cause) => Err(extraction.fault(UNREADABLE, cause)),
    }
}
