//! Reading files as people save them: in any common encoding, and with any line ends.

use crate::model::names::is_notebook;
use crate::model::{Blame, Code, MIB, OrBlame, Result, Source, bail};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

/// The most that a settings file may hold.
const MAX_SETTINGS_BYTES: u64 = 4 * MIB;
/// The most that one program's files may hold together.
pub const MAX_CODE_BYTES: u64 = 16 * MIB;
const MAX_NOTEBOOK_BYTES: u64 = 256 * MIB;
/// How much of a file is read to detect its line ends.
const START_BYTES: u64 = 8192;

/// Turns UTF-16 into UTF-8 and drops a byte-order mark. Without a mark, bytes pass through.
pub fn decoded(reader: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader)
}

/// Test data as a program should see it: decoded, with LF line ends and a final one.
pub fn cleaned(reader: impl Read) -> impl Read {
    unix_lines(reader, b"\n")
}

/// Like [`cleaned`], but adds no line break to a last line that lacks one.
pub fn unterminated(reader: impl Read) -> impl Read {
    unix_lines(reader, b"")
}

/// Opens a case's input or answer, [`cleaned`] unless `keep_bytes` is set.
pub fn open_data(path: &Path, keep_bytes: bool) -> Result<Box<dyn Read>> {
    let file = File::open(path).reading(Blame::Course, path)?;
    Ok(if keep_bytes {
        Box::new(file)
    } else {
        Box::new(cleaned(file))
    })
}

/// Whether an answer is no text in any encoding that we read, as it has a zero byte near its start.
pub fn is_binary(path: &Path) -> bool {
    let start = File::open(path).and_then(|file| first_bytes(decoded(file), START_BYTES));
    start.is_ok_and(|start| start.contains(&0))
}

/// Opens an answer for comparison. CR LF is not converted, as comparison treats the CR as white space.
pub fn open_answer(path: &Path, keep_bytes: bool) -> Result<Box<dyn Read>> {
    let file = File::open(path).reading(Blame::Course, path)?;
    if keep_bytes {
        return Ok(Box::new(file));
    }
    let (lines_end_in_returns, text) = look_at_line_ends(decoded(file));
    Ok(if lines_end_in_returns {
        Box::new(cleaned(text))
    } else {
        Box::new(text)
    })
}

/// Returns whether CR alone ends the lines, as old Mac programs save them, and a reader of the whole text.
fn look_at_line_ends(mut text: impl Read) -> (bool, impl Read) {
    let mut start = Vec::with_capacity(START_BYTES as usize);
    // A file that cannot be read fails again on the next read, which reports it.
    _ = text.by_ref().take(START_BYTES).read_to_end(&mut start);
    let only_returns = start.contains(&b'\r') && !start.contains(&b'\n');
    (only_returns, io::Cursor::new(start).chain(text))
}

/// Turns CR LF into LF, and ends the last line. A CR inside a line is kept, if lines end in LF.
struct UnixLines<R> {
    source: BufReader<R>,
    /// A CR was read, and the next byte decides whether it ends a line.
    held_return: bool,
    /// The last byte passed on was not an LF.
    line_is_open: bool,
    /// What a CR with no LF after it becomes.
    lone_return: &'static [u8],
    /// What a last line without a line break gets.
    last_line_end: &'static [u8],
}

fn unix_lines(reader: impl Read, last_line_end: &'static [u8]) -> impl Read {
    let (lines_end_in_returns, text) = look_at_line_ends(decoded(reader));
    UnixLines {
        source: BufReader::new(text),
        lone_return: if lines_end_in_returns { b"\n" } else { b"\r" },
        held_return: false,
        line_is_open: false,
        last_line_end,
    }
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written < target.len() {
            let available = self.source.fill_buf()?;
            let held_return = std::mem::take(&mut self.held_return);
            // Each step passes on `bytes`, and takes `used` bytes from the source.
            let (bytes, used): (&[u8], usize) = match available {
                // The source ended in the middle of a line.
                [] if held_return => (b"\n", 0),
                [] if self.line_is_open && !self.last_line_end.is_empty() => {
                    (self.last_line_end, 0)
                }
                [] => break,
                [first, ..] if held_return && *first != b'\n' => (self.lone_return, 0),
                [b'\r', ..] => {
                    self.held_return = true;
                    (b"", 1)
                }
                _ => {
                    let fitting = &available[..available.len().min(target.len() - written)];
                    let run = memchr::memchr(b'\r', fitting).unwrap_or(fitting.len());
                    (&fitting[..run], run)
                }
            };
            target[written..][..bytes.len()].copy_from_slice(bytes);
            written += bytes.len();
            if let Some(&last) = bytes.last() {
                self.line_is_open = last != b'\n';
            }
            self.source.consume(used);
        }
        Ok(written)
    }
}

/// Reads at most `count` bytes.
pub fn first_bytes(reader: impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a settings file. Bytes that are not UTF-8, as in an old editor's comments, are replaced.
pub fn read_settings(path: &Path) -> Result<String> {
    let file = open_data(path, false)?;
    // One byte past the limit shows that the file is too large.
    let bytes = first_bytes(file, MAX_SETTINGS_BYTES + 1).reading(Blame::Course, path)?;
    if bytes.len() as u64 > MAX_SETTINGS_BYTES {
        bail!(
            Course,
            "{} is larger than the {} MiB that a settings file may be",
            path.display(),
            MAX_SETTINGS_BYTES / MIB
        );
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// Reads a program's files, or returns `None` if together they are larger than [`MAX_CODE_BYTES`].
pub fn read_code(source: &Source) -> Result<Option<Code>> {
    let mut code = Code {
        entry: source.entry.clone(),
        language: source.language.clone(),
        surroundings: source.surroundings.clone(),
        ..Code::default()
    };
    // A notebook gets a higher limit, as its pictures are embedded in it.
    let mut room = if source.entry.as_deref().is_some_and(is_notebook) {
        MAX_NOTEBOOK_BYTES
    } else {
        MAX_CODE_BYTES
    };
    for (name, path) in &source.files {
        let bytes = File::open(path)
            .and_then(|file| first_bytes(file, room + 1))
            .reading(Blame::Course, path)?;
        let Some(left) = room.checked_sub(bytes.len() as u64) else {
            return Ok(None);
        };
        room = left;
        code.files.insert(name.clone(), bytes);
    }
    Ok(Some(code))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(bytes: &[u8]) -> Vec<u8> {
        first_bytes(cleaned(bytes), u64::MAX).unwrap()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_bytes() {
        let utf16 = |encode: fn(u16) -> [u8; 2]| {
            "\u{feff}1 é\r\n2"
                .encode_utf16()
                .flat_map(encode)
                .collect::<Vec<u8>>()
        };
        for saved in [
            "1 é\n2\n".into(),
            "1 é\r\n2\r\n".into(),
            "1 é\r2\r".into(),
            "\u{feff}1 é\n2".into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ] {
            assert_eq!(clean(&saved), "1 é\n2\n".as_bytes());
        }
    }

    #[test]
    fn other_bytes_pass_through() {
        assert_eq!(clean(b"\xb9\xfd\r\r\0\n"), b"\xb9\xfd\r\r\0\n");
        assert_eq!(clean(b""), b"");
    }

    #[test]
    fn line_ends_are_found_across_buffers() {
        assert_eq!(
            clean(&b"ab\r\n\r\nc".repeat(9000)),
            [b"ab\n\nc".repeat(9000), b"\n".to_vec()].concat()
        );
    }
}
