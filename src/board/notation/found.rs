//! Takes what a notation finds: positions, and the text and lone numbers between them.

use super::doubt::Doubts;
use super::lines::Line;
use super::{cells, prose};
use crate::text::{Skipped, plural};
use crate::{Error, Position, Result};

/// What the input is meant to hold.
#[derive(Clone, Copy)]
pub struct Wanted {
    /// Any number of answers, or else one board.
    pub answers: bool,
    /// N, if the user gave it.
    pub size: Option<usize>,
}

/// Queens, as they were written. Numbers may count from 0 or from 1.
#[derive(Clone, Copy, Hash)]
pub enum Written<'a> {
    /// A whole board.
    Board(&'a Position),
    /// The row of each column's queen.
    Rows(&'a [u32]),
    /// The row and the column of each queen.
    Pairs(&'a [[u32; 2]]),
    /// Squares such as `b6`.
    Chess(&'a [String]),
}

impl Written<'_> {
    pub fn size(self) -> usize {
        match self {
            Written::Board(position) => position.size(),
            Written::Rows(rows) => rows.len(),
            Written::Pairs(pairs) => pairs.len(),
            Written::Chess(squares) => squares.len(),
        }
    }
}

/// Takes each position, with the line on which it starts. An error ends the reading.
pub type Each<'a> = &'a mut dyn FnMut(usize, Written) -> Result<()>;

pub struct Found<'a> {
    pub wanted: Wanted,
    each: Each<'a>,
    /// The positions so far.
    pub count: usize,
    /// The line and the size of the last that was offered.
    pub last: Option<(usize, usize)>,
    /// A lone number that nothing has explained yet, and its line.
    number: Option<(usize, usize)>,
    /// One that stood first, and must be the number of answers.
    promised: Option<(usize, usize)>,
    pub skipped: Skipped,
    doubts: Doubts,
}

impl<'a> Found<'a> {
    pub fn new(wanted: Wanted, each: Each<'a>) -> Found<'a> {
        let (skipped, doubts) = Default::default();
        Found { wanted, each, count: 0, last: None, number: None, promised: None, skipped, doubts }
    }

    /// Skips a line if it is text, and tells whether it is.
    #[inline]
    pub fn skips_text(&mut self, line: Line) -> bool {
        let is_text = prose::is_text(line.text);
        if is_text {
            self.skipped.line(line.number, line.text);
            self.doubts.weigh(line);
        }
        is_text
    }

    /// Skips a line if it is text, a rule, or has nothing on it. Tells whether it does.
    #[inline]
    pub fn skips(&mut self, line: Line) -> bool {
        if prose::is_rule(line.text) {
            self.doubts.first.get_or_insert(line.number);
            return true;
        }
        cells::trimmed(line.text).is_empty() || self.skips_text(line)
    }

    /// A lone number must be the next position's size or its place, or else the count of them all.
    pub fn number(&mut self, line: usize, number: usize) -> Result<()> {
        match self.number.replace((line, number)) {
            Some((earlier, _)) => Err(super::lines::misfit(earlier)),
            None => Ok(()),
        }
    }

    #[inline]
    pub fn position(&mut self, line: usize, written: Written) -> Result<()> {
        let (size, answers) = (written.size(), self.wanted.answers);
        self.last = Some((line, size));
        match self.number.take().filter(|&(_, number)| number != size) {
            None => {}
            Some((_, place)) if answers && (self.count..=self.count + 1).contains(&place) => {}
            first if answers && self.count == 0 => self.promised = first,
            Some((line, number)) => {
                let cause =
                    format!("the size line says {number}, but the board below it is {size}×{size}");
                return Err(Error::syntax(line, cause));
            }
        }
        if answers {
            self.doubts.rule_out(size)?;
        } else if self.count > 0 {
            return Err(Error::syntax(line, "this is a second position; give one"));
        }
        (self.each)(line, written)?;
        self.count += 1;
        Ok(())
    }

    /// Fails if what stands around the positions does not agree with them.
    pub fn finish(&mut self) -> Result<()> {
        for (line, number) in self.promised.into_iter().chain(self.number) {
            if !self.wanted.answers {
                return Err(super::lines::misfit(line));
            } else if number != self.count {
                let answers = plural(self.count, "answer");
                let cause = format!("{number} is no answer, and no count of the {answers} here");
                return Err(Error::syntax(line, cause));
            }
        }
        if !self.wanted.answers {
            return self.last.map(drop).ok_or_else(|| Error::syntax(1, "there is no board here"));
        }
        let size = self.wanted.size.or(self.last.map(|(_, size)| size));
        size.map_or(Ok(()), |size| self.doubts.rule_out(size))?;
        if self.count == 0 && self.number.is_none() { self.doubts.rule_out_any() } else { Ok(()) }
    }
}
