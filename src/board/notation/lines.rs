//! The lines of the input. Its start is kept, so that every notation can try it.

use std::io::Read;

use crate::text::Decoder;
use crate::{Error, Result};

/// A line of the input, or a part of one, and its number from 1.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn fault(self, cause: impl Into<String>) -> Error {
        Error::syntax(self.number, cause)
    }
}

/// A notation's word that a line is none of its own. It is a fault with no cause.
pub fn misfit(line: usize) -> Error {
    Error::syntax(line, "")
}

/// How far a reading got. Of two that fail on one line, the one that knows why got further.
pub fn reach(fault: &Error) -> (usize, bool) {
    match fault {
        Error::Syntax { line, cause } => (*line, !cause.is_empty()),
        _ => (usize::MAX, true),
    }
}

pub struct Input<'a> {
    decoder: Decoder<'a>,
    /// The lines in hand, each with its newline.
    text: String,
    /// Where each starts, and where the last ends.
    starts: Vec<usize>,
    /// The number of lines before those.
    dropped: usize,
    /// Which of those is the next.
    place: usize,
    has_ended: bool,
    /// In a trial, a look past the lines in hand is [`Error::Cancelled`].
    is_trial: bool,
}

impl<'a> Input<'a> {
    /// Takes about so many lines or bytes in hand.
    pub fn new(source: impl Read + 'a, lines: usize, bytes: usize) -> Result<Input<'a>> {
        let mut input = Input {
            decoder: Decoder::new(source),
            text: String::new(),
            starts: vec![0],
            dropped: 0,
            place: 0,
            has_ended: false,
            is_trial: true,
        };
        while !input.has_ended && input.starts.len() <= lines && input.text.len() < bytes {
            input.take_more()?;
        }
        Ok(input)
    }

    /// Goes back to the first line. That can be done after any trial.
    pub fn restart(&mut self, is_trial: bool) {
        (self.place, self.is_trial) = (0, is_trial);
    }

    /// Drops the lines that have been read, and takes more in hand.
    #[cold]
    fn take_more(&mut self) -> Result<()> {
        let read = self.starts[self.place];
        self.text.drain(..read);
        self.starts.drain(..self.place);
        self.starts.iter_mut().for_each(|start| *start -= read);
        self.dropped += std::mem::take(&mut self.place);

        let (more, kept) = (self.decoder.next_lines()?, self.text.len());
        self.has_ended = more.is_empty();
        self.starts.extend(more.match_indices('\n').map(|(newline, _)| kept + newline + 1));
        if kept == 0 {
            self.text = more
        } else {
            self.text += &more
        }
        Ok(())
    }

    /// Whether there is a line so far ahead of the next.
    #[inline]
    pub fn has(&mut self, ahead: usize) -> Result<bool> {
        while self.place + ahead + 1 >= self.starts.len() {
            match (self.has_ended, self.is_trial) {
                (true, _) => return Ok(false),
                (false, true) => return Err(Error::Cancelled),
                (false, false) => self.take_more()?,
            }
        }
        Ok(true)
    }

    /// A line that [`Input::has`] found.
    #[inline]
    pub fn line(&self, ahead: usize) -> Line<'_> {
        let place = self.place + ahead;
        let text = &self.text[self.starts[place]..self.starts[place + 1] - 1];
        Line { number: self.dropped + place + 1, text }
    }

    pub fn advance(&mut self, lines: usize) {
        self.place += lines;
    }

    /// Gives each of the remaining lines to `take`.
    #[inline]
    pub fn each_line(&mut self, mut take: impl FnMut(Line) -> Result<()>) -> Result<()> {
        while self.has(0)? {
            take(self.line(0))?;
            self.advance(1);
        }
        Ok(())
    }
}
