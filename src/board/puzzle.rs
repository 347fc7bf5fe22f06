//! What a user asks about: a board, and which of its solutions.

use std::fmt;

use super::{MAX_SIZE, Orientation, Position, Square};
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
pub struct Puzzle(Position);

impl Puzzle {
    /// An empty board. Fails above [`MAX_SIZE`].
    pub fn new(size: usize) -> Result<Puzzle> {
        if size > MAX_SIZE {
            return Err(Error::SizeTooLarge(size));
        }
        Position::new(size).map(Puzzle)
    }

    /// Requires a queen on `square`. Fails if it is off the board.
    pub fn with_queen(self, square: Square) -> Result<Puzzle> {
        self.0.with_queen(square).map(Puzzle)
    }

    /// Forbids a queen on `square`. Attacks still pass through it. Fails if it is off the board.
    pub fn with_block(self, square: Square) -> Result<Puzzle> {
        self.0.with_block(square).map(Puzzle)
    }

    /// N: the number of rows, of columns and of queens.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// The given queens, sorted.
    pub fn queens(&self) -> &[Square] {
        &self.0.queens
    }

    /// The blocked squares, sorted.
    pub fn blocked(&self) -> &[Square] {
        &self.0.blocked
    }

    /// Whether there are no given queens and no blocked squares.
    pub fn is_plain(&self) -> bool {
        self.0.queens.is_empty() && self.0.blocked.is_empty()
    }

    /// The puzzle, rotated or reflected.
    pub(crate) fn oriented(&self, orientation: Orientation) -> Puzzle {
        let images = |squares: &[Square]| {
            let mut images: Vec<Square> =
                squares.iter().map(|&square| orientation.image(self.0.size, square)).collect();
            images.sort_unstable();
            images
        };
        Puzzle(Position {
            size: self.0.size,
            queens: images(&self.0.queens),
            blocked: images(&self.0.blocked),
        })
    }

    /// The rotations and reflections that leave the puzzle as it is.
    pub(crate) fn symmetries(&self) -> Vec<Orientation> {
        Orientation::all().filter(|&orientation| self.oriented(orientation) == *self).collect()
    }

    /// The first two given queens that attack each other, which leave no solution.
    pub fn attacking_pair(&self) -> Option<(Square, Square)> {
        self.0.attacking_pair()
    }
}

/// The board as a [`Position`] displays it. It reads back with [`str::parse`].
impl fmt::Display for Puzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Fails above [`MAX_SIZE`].
impl TryFrom<Position> for Puzzle {
    type Error = Error;

    fn try_from(position: Position) -> Result<Puzzle> {
        if position.size > MAX_SIZE {
            Err(Error::SizeTooLarge(position.size))
        } else {
            Ok(Puzzle(position))
        }
    }
}

impl From<Puzzle> for Position {
    fn from(puzzle: Puzzle) -> Position {
        puzzle.0
    }
}

/// Which solutions to count. [`Subset::HalfTurn`] and [`Subset::QuarterTurn`] need a plain board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subset {
    /// Every solution: OEIS A000170.
    #[default]
    All,
    /// One of each class under those rotations and reflections that leave the board as it is. For
    /// plain boards that is A002562.
    Unique,
    /// Those that a half turn leaves the same: A032522.
    HalfTurn,
    /// Those that a quarter turn leaves the same: A033148.
    QuarterTurn,
}

impl Subset {
    pub(crate) fn check_suits(self, puzzle: &Puzzle) -> Result<()> {
        match self {
            Subset::HalfTurn | Subset::QuarterTurn if !puzzle.is_plain() => {
                Err(Error::NeedsPlainBoard)
            }
            _ => Ok(()),
        }
    }
}
