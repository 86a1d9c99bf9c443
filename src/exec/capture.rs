//! Drains a program's output in bounded memory, so that printing never blocks it.

use super::Output;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::fs::OpenOptionsExt;

/// Longer output goes to a file.
const INLINE_BYTES: usize = 32 << 10;
const STDERR_HEAD: usize = 8 << 10;
const STDERR_TAIL: usize = 4 << 10;

/// The read end of a pipe, which never blocks.
pub struct Drain {
    pub pipe: PipeReader,
    pub closed: bool,
    pub total: u64,
}

impl Drain {
    pub fn new() -> io::Result<(Self, PipeWriter)> {
        let (pipe, writer) = io::pipe()?;
        rustix::fs::fcntl_setfl(&pipe, rustix::fs::OFlags::NONBLOCK)?;
        Ok((
            Self {
                pipe,
                closed: false,
                total: 0,
            },
            writer,
        ))
    }

    /// What is in the pipe now, up to the buffer's size.
    pub fn read<'a>(&mut self, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
        let count = match self.pipe.read(buffer) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                ) =>
            {
                return Ok(&[]);
            }
            result => result?,
        };
        self.closed = count == 0;
        self.total += count as u64;
        Ok(&buffer[..count])
    }
}

pub struct StdoutSink<'a> {
    bytes: Vec<u8>,
    file: Option<File>,
    spill: &'a OsStr,
}

impl<'a> StdoutSink<'a> {
    pub fn new(spill: &'a OsStr) -> Self {
        Self {
            bytes: Vec::new(),
            file: None,
            spill,
        }
    }

    pub fn push(&mut self, chunk: &[u8]) -> io::Result<()> {
        if self.file.is_none() && self.bytes.len() + chunk.len() > INLINE_BYTES {
            // A new file, since ext4 flushes one that is truncated and rewritten.
            _ = std::fs::remove_file(self.spill);
            let file = self.file.insert(
                File::options()
                    .write(true)
                    .create_new(true)
                    .mode(0o600)
                    .open(self.spill)?,
            );
            file.write_all(&self.bytes)?;
        }
        match &mut self.file {
            Some(file) => file.write_all(chunk),
            None => self.bytes.write_all(chunk),
        }
    }

    pub fn finish(self) -> Output {
        if self.file.is_some() {
            Output::File(self.spill.into())
        } else {
            Output::Bytes(self.bytes)
        }
    }
}

/// Compilers and Java say what matters first, Python says it last: keep both ends.
#[derive(Default)]
pub struct StderrSink {
    head: Vec<u8>,
    tail: Vec<u8>,
    cut: bool,
}

impl StderrSink {
    pub fn push(&mut self, chunk: &[u8]) {
        let (first, rest) = chunk.split_at(chunk.len().min(STDERR_HEAD - self.head.len()));
        self.head.extend(first);
        self.cut |= self.tail.len() + rest.len() > STDERR_TAIL;
        self.tail
            .extend(&rest[rest.len().saturating_sub(STDERR_TAIL)..]);
        self.tail
            .drain(..self.tail.len().saturating_sub(STDERR_TAIL));
    }

    pub fn finish(self) -> Vec<u8> {
        [
            &self.head,
            if self.cut { "\n…\n" } else { "" }.as_bytes(),
            &self.tail,
        ]
        .concat()
    }
}
