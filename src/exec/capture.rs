//! Drains a program's output in bounded memory, so that printing never blocks it.

use super::job::Output;
use super::laps::Stopwatch;
use super::platform;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;

/// The most output that is kept in memory. Longer output goes to a file.
const INLINE_BYTES: usize = 32 << 10;
const STDERR_HEAD: usize = 8 << 10;
const STDERR_TAIL: usize = 4 << 10;
/// After this many reads, output is left to accumulate between reads, because waking the helper for each line
/// costs the program CPU time.
const CHATTY_READS: u32 = 32;
const SMALL_READ_BYTES: usize = 4096;

/// A program's two output pipes, and what is kept of each.
pub struct Streams<'a> {
    pub stdout: Drain,
    pub stderr: Drain,
    pub kept_stdout: StdoutSink<'a>,
    pub kept_stderr: StderrSink,
    pub stopwatch: Option<Stopwatch<'a>>,
    reads: u32,
}

impl<'a> Streams<'a> {
    pub fn new(
        stdout: Drain,
        stderr: Drain,
        spill: &'a OsStr,
        stopwatch: Option<Stopwatch<'a>>,
    ) -> Self {
        Self {
            stopwatch,
            stdout,
            stderr,
            kept_stdout: StdoutSink::new(spill),
            kept_stderr: StderrSink::default(),
            reads: 0,
        }
    }

    /// Whether the program prints often and in small pieces, given the size of the last read.
    pub fn is_trickling(&self, last_read: usize) -> bool {
        self.reads > CHATTY_READS && (1..SMALL_READ_BYTES).contains(&last_read)
    }

    /// Reads once from each pipe into its sink, and returns the number of bytes read.
    pub fn drain(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reads = self.reads.saturating_add(1);
        if self.reads == CHATTY_READS {
            platform::enlarge_pipe(self.stdout.pipe.as_fd());
        }
        let printed = self.stdout.read(buffer)?;
        self.kept_stdout.push(printed)?;
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.look_through(printed);
        }
        let count = printed.len();
        let logged = self.stderr.read(buffer)?;
        self.kept_stderr.push(logged);
        Ok(count + logged.len())
    }
}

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
        let drain = Self {
            pipe,
            closed: false,
            total: 0,
        };
        Ok((drain, writer))
    }

    /// Reads what is waiting in the pipe, up to the buffer's size.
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

/// Keeps all output: in memory while it is short, and then in the file `spill`.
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
            let file = File::options()
                .write(true)
                .create_new(true)
                .mode(0o600)
                .open(self.spill)?;
            let file = self.file.insert(file);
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

/// Keeps the start and the end of standard error. Compilers and Java print what matters first, whereas Python
/// prints it last.
#[derive(Default)]
pub struct StderrSink {
    head: Vec<u8>,
    tail: Vec<u8>,
    cut: bool,
}

impl StderrSink {
    pub fn push(&mut self, chunk: &[u8]) {
        let room_in_head = STDERR_HEAD - self.head.len();
        let (first, rest) = chunk.split_at(chunk.len().min(room_in_head));
        self.head.extend(first);
        self.cut |= self.tail.len() + rest.len() > STDERR_TAIL;
        let newest = &rest[rest.len().saturating_sub(STDERR_TAIL)..];
        self.tail.extend(newest);
        let excess = self.tail.len().saturating_sub(STDERR_TAIL);
        self.tail.drain(..excess);
    }

    pub fn finish(self) -> Vec<u8> {
        let gap = if self.cut { "\n…\n" } else { "" };
        [&self.head, gap.as_bytes(), &self.tail].concat()
    }
}
