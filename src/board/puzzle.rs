//! What a user asks about: a board, and which of its solutions.

use super::{MAX_SIZE, Orientation, Square};
use crate::{Error, Result};

/// An N × N board, with any given queens and blocked squares.
///
/// ```
/// use queens::{Puzzle, Square};
///
/// let puzzle = Puzzle::new(8)?.with_queen(Square::new(1, 1))?;
/// assert_eq!(queens::Counter::new().count(&puzzle)?.total, 4);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    size: usize,
    queens: Vec<Square>,
    blocked: Vec<Square>,
}

impl Puzzle {
    /// An empty board. Fails above [`MAX_SIZE`].
    pub fn new(size: usize) -> Result<Puzzle> {
        if size > MAX_SIZE {
            return Err(Error::SizeTooLarge(size));
        }
        Ok(Puzzle { size, queens: Vec::new(), blocked: Vec::new() })
    }

    /// Requires a queen on `square`. Fails if it is off the board.
    pub fn with_queen(mut self, square: Square) -> Result<Puzzle> {
        insert(&mut self.queens, square, self.size)?;
        Ok(self)
    }

    /// Forbids a queen on `square`. Attacks still pass through it. Fails if it is off the board.
    pub fn with_block(mut self, square: Square) -> Result<Puzzle> {
        insert(&mut self.blocked, square, self.size)?;
        Ok(self)
    }

    /// N: the number of rows, of columns and of queens.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The given queens, sorted.
    pub fn queens(&self) -> &[Square] {
        &self.queens
    }

    /// The blocked squares, sorted.
    pub fn blocked(&self) -> &[Square] {
        &self.blocked
    }

    /// Whether there are no given queens and no blocked squares.
    pub fn is_plain(&self) -> bool {
        self.queens.is_empty() && self.blocked.is_empty()
    }

    /// The puzzle, rotated or reflected.
    pub(crate) fn oriented(&self, orientation: Orientation) -> Puzzle {
        let images = |squares: &[Square]| {
            let mut images: Vec<Square> =
                squares.iter().map(|&square| orientation.image(self.size, square)).collect();
            images.sort_unstable();
            images
        };
        Puzzle { size: self.size, queens: images(&self.queens), blocked: images(&self.blocked) }
    }

    /// The rotations and reflections that leave the puzzle as it is.
    pub(crate) fn symmetries(&self) -> Vec<Orientation> {
        Orientation::all().filter(|&orientation| self.oriented(orientation) == *self).collect()
    }

    /// The first two given queens that attack each other, which leave no solution.
    pub fn attacking_pair(&self) -> Option<(Square, Square)> {
        self.queens.iter().find_map(|&a| Some((a, *self.queens.iter().find(|b| b.attacks(a))?)))
    }
}

fn insert(sorted: &mut Vec<Square>, square: Square, size: usize) -> Result<()> {
    if !(1..=size).contains(&square.row) || !(1..=size).contains(&square.column) {
        return Err(Error::OffBoard(square, size));
    }
    if let Err(place) = sorted.binary_search(&square) {
        sorted.insert(place, square);
    }
    Ok(())
}

/// Which solutions to count. All but [`Subset::All`] need a plain board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subset {
    /// Every solution: OEIS A000170.
    #[default]
    All,
    /// One of each class under rotation and reflection: A002562.
    Unique,
    /// Those that a half turn leaves the same: A032522.
    HalfTurn,
    /// Those that a quarter turn leaves the same: A033148.
    QuarterTurn,
}
