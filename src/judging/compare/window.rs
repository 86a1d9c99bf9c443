//! A bounded view of a stream, with `REACH` bytes to either side of the position.

use std::io::{self, Read};

pub struct Window<'a, const REACH: usize> {
    reader: &'a mut dyn Read,
    buffer: Vec<u8>,
    end: usize,
    pub position: usize,
    pub at_end: bool,
    /// The line breaks in what was dropped, and the bytes dropped since the last of them.
    dropped_lines: u64,
    dropped_columns: u64,
}

impl<'a, const REACH: usize> Window<'a, REACH> {
    pub fn new(reader: &'a mut dyn Read) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            end: 0,
            position: 0,
            at_end: false,
            dropped_lines: 0,
            dropped_columns: 0,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.end]
    }

    /// From this position on, too little is in view and the window must be filled.
    pub fn horizon(&self) -> usize {
        if self.at_end {
            usize::MAX
        } else {
            self.end.saturating_sub(REACH + 1)
        }
    }

    pub fn fill(&mut self) -> io::Result<()> {
        if self.position < self.horizon() {
            return Ok(());
        }
        let dropped = self.position.saturating_sub(REACH + 1);
        (self.dropped_lines, self.dropped_columns) = self.place(dropped, <[u8]>::len);
        self.buffer.copy_within(dropped..self.end, 0);
        self.position -= dropped;
        self.end -= dropped;
        // Most outputs are tiny, so the buffer earns its size.
        self.buffer
            .resize((2 * self.buffer.len()).clamp(4 * REACH, 32 * REACH), 0);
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

    /// The line and column of an offset, both from 0.
    pub fn place(&self, offset: usize, width: fn(&[u8]) -> usize) -> (u64, u64) {
        let before = &self.buffer[..offset];
        let line = self.dropped_lines + memchr::memchr_iter(b'\n', before).count() as u64;
        match memchr::memrchr(b'\n', before) {
            Some(last) => (line, width(&before[last + 1..]) as u64),
            None => (line, self.dropped_columns + width(before) as u64),
        }
    }
}
