//! Reading files as people save them, and writing files whole or not at all.

use crate::model::{Code, Context, MIB, Result, Source, bail};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The most that a settings file may hold.
const MAX_SETTINGS_BYTES: u64 = 4 * MIB;
/// The most that one program's files may hold together.
pub const MAX_CODE_BYTES: u64 = 16 * MIB;

/// Turns UTF-16 into UTF-8 and drops a byte-order mark. Without a mark, bytes pass through.
pub fn decoded(reader: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}

/// Test data as a program should see it: decoded, with LF line ends and a final one.
pub fn cleaned(reader: impl Read) -> impl Read {
    UnixLines { source: BufReader::new(decoded(reader)), held_return: false, line_is_open: false }
}

/// A case's input or answer, cleaned unless its bytes are to be kept.
pub fn open_data(path: &Path, keep_bytes: bool) -> Result<Box<dyn Read>> {
    let file = File::open(path).reading(path)?;
    Ok(if keep_bytes { Box::new(file) } else { Box::new(cleaned(file)) })
}

/// An answer to compare with. Line ends are white space there, so it need only be decoded.
pub fn open_answer(path: &Path, keep_bytes: bool) -> Result<Box<dyn Read>> {
    let file = File::open(path).reading(path)?;
    Ok(if keep_bytes { Box::new(file) } else { Box::new(decoded(file)) })
}

struct UnixLines<R> {
    source: BufReader<R>,
    /// A CR was read, and the next byte decides whether it ends a line.
    held_return: bool,
    line_is_open: bool,
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written < target.len() {
            let available = self.source.fill_buf()?;
            let held_return = std::mem::take(&mut self.held_return);
            let (bytes, used): (&[u8], usize) = match available {
                [] if self.line_is_open || held_return => (b"\n", 0),
                [] => break,
                [first, ..] if held_return && *first != b'\n' => (b"\r", 0),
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
            self.line_is_open = bytes.last().map_or(self.line_is_open, |&last| last != b'\n');
            self.source.consume(used);
        }
        Ok(written)
    }
}

/// Up to `count` bytes.
pub fn first_bytes(reader: impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A settings file. Bytes that are not UTF-8, as in an old editor's comments, are replaced.
pub fn read_settings(path: &Path) -> Result<String> {
    let bytes = first_bytes(open_data(path, false)?, MAX_SETTINGS_BYTES + 1).reading(path)?;
    if bytes.len() as u64 > MAX_SETTINGS_BYTES {
        bail!("{} is larger than the {} MiB that a settings file may be", path.display(), MAX_SETTINGS_BYTES / MIB);
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// A program's files; nothing if they are larger than [`MAX_CODE_BYTES`].
pub fn read_code(source: &Source) -> Result<Option<Code>> {
    let mut code = Code { entry: source.entry.clone(), language: source.language.clone(), ..Code::default() };
    let mut room = MAX_CODE_BYTES;
    for (name, path) in &source.files {
        let bytes = File::open(path).and_then(|file| first_bytes(file, room + 1)).reading(path)?;
        let Some(left) = room.checked_sub(bytes.len() as u64) else { return Ok(None) };
        room = left;
        code.files.insert(name.clone(), bytes);
    }
    Ok(Some(code))
}

pub fn write_with_parents(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes)).writing(path)
}

/// Writes a whole file, and never over another.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(folder_of(path)).writing(path)?;
    let mut draft = draft_beside(path)?;
    draft.write_all(bytes).writing(path)?;
    draft.persist_noclobber(path).map(drop).writing(path)
}

/// A hidden file, with the permissions of the one that it will replace.
fn draft_beside(path: &Path) -> Result<tempfile::NamedTempFile> {
    let permissions = fs::metadata(path).map_or(fs::Permissions::from_mode(0o666), |old| old.permissions());
    tempfile::Builder::new().permissions(permissions).tempfile_in(folder_of(path)).writing(path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file that appears only once it is complete. Devices and pipes are written directly.
#[derive(PartialEq)]
pub struct WholeFile(PathBuf);

impl WholeFile {
    /// Fails now if writing would fail later.
    pub fn reserve(path: &Path) -> Result<Self> {
        if path.is_dir() {
            bail!("cannot write {}: it is a folder; give the name of a file", path.display());
        }
        if !folder_of(path).is_dir() {
            bail!(
                "cannot write {}: the folder {} does not exist; create it first",
                path.display(),
                folder_of(path).display()
            );
        }
        let file = Self::at(path);
        if !file.is_stream() {
            tempfile::tempfile_in(folder_of(&file.0)).writing(path)?;
        }
        Ok(file)
    }

    pub fn at(path: &Path) -> Self {
        // Through a link, not over it.
        let resolved =
            path.canonicalize().ok().or_else(|| Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?)));
        Self(resolved.filter(|_| !path.starts_with("/dev")).unwrap_or(path.into()))
    }

    fn is_stream(&self) -> bool {
        self.0.starts_with("/dev/fd")
            || self.0.parent() == Some("/dev".as_ref())
            || fs::metadata(&self.0).is_ok_and(|metadata| !metadata.is_file())
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let buffered = |file: &File| {
            let mut writer = BufWriter::new(file);
            fill(&mut writer).and_then(|()| writer.flush())
        };
        if self.is_stream() {
            return File::options().append(true).open(&self.0).and_then(|file| buffered(&file)).writing(&self.0);
        }

        let draft = draft_beside(&self.0)?;
        buffered(draft.as_file()).writing(&self.0)?;
        draft.persist(&self.0).map(drop).writing(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(bytes: &[u8]) -> Vec<u8> {
        first_bytes(cleaned(bytes), u64::MAX).unwrap()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_bytes() {
        let utf16 =
            |encode: fn(u16) -> [u8; 2]| "\u{feff}1 é\r\n2".encode_utf16().flat_map(encode).collect::<Vec<u8>>();
        for saved in [
            "1 é\n2\n".into(),
            "1 é\r\n2\r\n".into(),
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
        assert_eq!(clean(&b"ab\r\n\r\nc".repeat(9000)), [b"ab\n\nc".repeat(9000), b"\n".to_vec()].concat());
    }
}
