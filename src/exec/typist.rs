//! Gives a program its input as a person would: a line each time that it waits for one.

use super::job::{Piece, Waits};
use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::time::Duration;

/// The most pieces that are typed one at a time. The rest of a longer input is given at once.
const MAX_PIECES: usize = 10_000;
/// The bounds of the polling interval. They affect how soon a wait is noticed, never whether it is.
const SHORTEST_PAUSE: Duration = Duration::from_micros(40);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

/// Feeds a program's standard input through a pipe, one line or word at a time.
pub struct Typist {
    input: BufReader<File>,
    piece: Piece,
    /// The write end of the program's standard input, or `None` once it is closed at the end of the input.
    pipe: Option<PipeWriter>,
    /// The pipe's inode, which distinguishes it from the program's other open files.
    pub inode: u64,
    /// Whether the pipe had no room for all of the current piece.
    is_mid_piece: bool,
    pause: Duration,
    pub waits: Waits,
}

impl Typist {
    /// Returns the typist, and the read end of its pipe for use as the program's standard input.
    pub fn new(input: &OwnedFd, piece: Piece) -> io::Result<(Self, PipeReader)> {
        let (reader, writer) = io::pipe()?;
        rustix::fs::fcntl_setfl(&writer, rustix::fs::OFlags::NONBLOCK)?;
        let typist = Self {
            input: BufReader::new(input.try_clone()?.into()),
            inode: rustix::fs::fstat(&writer)?.st_ino,
            piece,
            pipe: Some(writer),
            is_mid_piece: false,
            pause: SHORTEST_PAUSE,
            waits: Waits::default(),
        };
        Ok((typist, reader))
    }

    /// Returns how long to pause before checking the program again, or `None` once all input is typed.
    pub fn next_pause(&mut self) -> Option<Duration> {
        let pause = self.pause;
        self.pause = LONGEST_PAUSE.min(pause + pause / 2);
        self.pipe.as_ref().map(|_| pause)
    }

    /// Returns whether the program has read all that was typed, so that the next piece is due as soon as it
    /// is seen waiting. If a piece is only partly written, writes more of it and returns `false`.
    pub fn is_held_up(&mut self) -> io::Result<bool> {
        let Some(pipe) = &self.pipe else {
            return Ok(false);
        };
        if self.is_mid_piece {
            self.type_on()?;
            return Ok(false);
        }
        Ok(rustix::io::ioctl_fionread(pipe)? == 0)
    }

    /// Types the next piece for a waiting program, and records how many bytes it had `printed` by then.
    pub fn type_a_piece(&mut self, printed: u64) -> io::Result<()> {
        self.waits.printed.push(printed);
        self.waits.met_the_end = self.input.fill_buf()?.is_empty();
        self.is_mid_piece = true;
        self.type_on()
    }

    fn type_on(&mut self) -> io::Result<()> {
        let is_piecemeal = self.waits.printed.len() < MAX_PIECES;
        while self.is_mid_piece
            && let Some(pipe) = &mut self.pipe
        {
            let available = self.input.fill_buf()?;
            if available.is_empty() {
                self.pipe = None;
                break;
            }
            let piece_end = match self.piece {
                _ if !is_piecemeal => None,
                Piece::Line => memchr::memchr(b'\n', available),
                Piece::Word => memchr::memchr2(b'\n', b' ', available),
            };
            let piece = &available[..piece_end.map_or(available.len(), |end| end + 1)];
            let written = match pipe.write(piece) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                written => written?,
            };
            self.is_mid_piece = piece_end.is_none() || written < piece.len();
            self.input.consume(written);
            self.pause = SHORTEST_PAUSE;
        }
        Ok(())
    }
}
