//! Lists of squares: pairs of numbers, or the names that chess gives them.

use super::rows::Numbers;
use crate::board::notation::found::{Found, Written};
use crate::board::notation::lines::{Input, misfit};
use crate::board::notation::lists::{self, Lists};
use crate::board::square::chess_square;
use crate::{MAX_POSITION_SIZE, Result};

#[derive(Default)]
struct Pairs {
    numbers: Numbers,
    pairs: usize,
    /// The line on which the first pair stands, and whether that is bare.
    start: Option<(usize, bool)>,
}

impl Lists for Pairs {
    fn word(&mut self, word: &str) -> bool {
        self.numbers.all.len() < 2 * self.pairs + 2 && self.numbers.push(word)
    }

    fn end_list(&mut self, line: usize, is_bare: bool, _found: &mut Found) -> Result<()> {
        self.numbers.check_limit(line)?;
        self.start.get_or_insert((line, is_bare));
        self.pairs += 1;
        if self.numbers.all.len() == 2 * self.pairs { Ok(()) } else { Err(misfit(line)) }
    }

    fn end_group(&mut self, found: &mut Found) -> Result<()> {
        let Pairs { numbers, pairs, start } = std::mem::take(self);
        match start {
            None => Ok(()),
            // Bare lines of zeros and ones are a drawn board.
            Some((line, true)) if pairs > 1 && numbers.are_bits() => Err(misfit(line)),
            Some((line, _)) => found.position(line, Written::Pairs(numbers.all.as_chunks().0)),
        }
    }
}

pub fn pairs(input: &mut Input, found: &mut Found) -> Result<()> {
    lists::read(input, found, Pairs::default())
}

#[derive(Default)]
struct Chess {
    squares: Vec<String>,
    /// How many of them stood alone, each on its line or in its brackets.
    alone: usize,
    start: Option<usize>,
}

impl Lists for Chess {
    fn word(&mut self, word: &str) -> bool {
        let fits = chess_square(word).is_some() && self.squares.len() < MAX_POSITION_SIZE;
        self.squares.extend(fits.then(|| word.into()));
        fits
    }

    fn end_list(&mut self, line: usize, _is_bare: bool, found: &mut Found) -> Result<()> {
        self.start.get_or_insert(line);
        match (self.squares.len() - self.alone, self.alone) {
            (1, _) => self.alone += 1,
            (2.., 0) => self.end_group(found)?,
            _ => return Err(misfit(line)),
        }
        Ok(())
    }

    fn end_group(&mut self, found: &mut Found) -> Result<()> {
        let Chess { squares, start, .. } = std::mem::take(self);
        start.map_or(Ok(()), |line| found.position(line, Written::Chess(&squares)))
    }
}

pub fn chess(input: &mut Input, found: &mut Found) -> Result<()> {
    lists::read(input, found, Chess::default())
}
