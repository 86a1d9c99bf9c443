//! A bounded view of a stream, with `REACH` bytes to either side of the position.

use std::io::{self, Read};

/// A line and a column, both from 0.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub line: u64,
    pub column: u64,
}

pub struct Window<'a, const REACH: usize> {
    reader: &'a mut dyn Read,
    buffer: Vec<u8>,
    /// How much of the buffer is filled.
    end: usize,
    /// How far into the buffer the comparison has come.
    pub position: usize,
    /// Whether the stream has nothing more to read.
    pub at_end: bool,
    /// Where the buffer starts in the stream, with the column counted in bytes.
    start: Position,
}

impl<'a, const REACH: usize> Window<'a, REACH> {
    pub fn new(reader: &'a mut dyn Read) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            end: 0,
            position: 0,
            at_end: false,
            start: Position::default(),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.end]
    }

    /// Returns the position at which too few bytes lie ahead, so that the window must be refilled.
    pub fn horizon(&self) -> usize {
        if self.at_end {
            usize::MAX
        } else {
            self.end.saturating_sub(REACH + 1)
        }
    }

    /// Once the position has reached the horizon, drops what is out of reach and reads on.
    pub fn fill(&mut self) -> io::Result<()> {
        if self.position < self.horizon() {
            return Ok(());
        }
        let dropped = self.position.saturating_sub(REACH + 1);
        self.start = self.place(dropped, <[u8]>::len);
        self.buffer.copy_within(dropped..self.end, 0);
        self.position -= dropped;
        self.end -= dropped;
        // Most outputs are tiny, so the buffer starts small and doubles with each fill.
        let size = (2 * self.buffer.len()).clamp(4 * REACH, 32 * REACH);
        self.buffer.resize(size, 0);
        while self.position >= self.horizon() {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.at_end = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Returns the line and column in the stream of a buffer offset. `width` counts the columns in
    /// some bytes.
    pub fn place(&self, offset: usize, width: fn(&[u8]) -> usize) -> Position {
        let before = &self.buffer[..offset];
        let line = self.start.line + memchr::memchr_iter(b'\n', before).count() as u64;
        let column = match memchr::memrchr(b'\n', before) {
            Some(last) => width(&before[last + 1..]) as u64,
            None => self.start.column + width(before) as u64,
        };
        Position { line, column }
    }
}
