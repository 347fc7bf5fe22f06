//! A board of any size that can be drawn, with queens and blocked squares on it.

use std::fmt;

use super::Square;
use crate::{Error, Result};

/// The largest board that can be completed, or read as lists of squares.
pub const MAX_POSITION_SIZE: usize = 10_000;

/// The largest board that can be read from a picture, a matrix or FEN.
pub const MAX_DRAWN_SIZE: usize = 1000;

/// A board with queens and blocked squares, which may be too large to count on.
///
/// A [`Puzzle`](crate::Puzzle) is a position of at most [`MAX_SIZE`](crate::MAX_SIZE). Each converts
/// to the other.
///
/// ```
/// use queens::{Position, Square};
///
/// let position = Position::new(3)?.with_queen(Square::new(1, 2))?.with_block(Square::new(3, 3))?;
/// assert_eq!(position.to_string(), ". Q .\n. . .\n. . x");
/// assert_eq!(position.to_string().parse::<Position>()?, position);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub(super) size: usize,
    pub(super) queens: Vec<Square>,
    pub(super) blocked: Vec<Square>,
}

impl Position {
    /// An empty board. Fails above [`MAX_POSITION_SIZE`].
    pub fn new(size: usize) -> Result<Position> {
        if size > MAX_POSITION_SIZE {
            return Err(Error::PositionTooLarge(size));
        }
        Ok(Position { size, queens: Vec::new(), blocked: Vec::new() })
    }

    /// Puts a queen on `square`. Fails if it is off the board.
    pub fn with_queen(mut self, square: Square) -> Result<Position> {
        insert(&mut self.queens, square, self.size)?;
        Ok(self)
    }

    /// Forbids a queen on `square`. Attacks still pass through it. Fails if it is off the board.
    pub fn with_block(mut self, square: Square) -> Result<Position> {
        insert(&mut self.blocked, square, self.size)?;
        Ok(self)
    }

    /// Adds any number of queens and blocked squares, in any order. Fails if one is off the board.
    pub fn with_squares(
        mut self,
        queens: impl IntoIterator<Item = Square>,
        blocked: impl IntoIterator<Item = Square>,
    ) -> Result<Position> {
        self.queens.extend(queens);
        self.blocked.extend(blocked);
        for squares in [&mut self.queens, &mut self.blocked] {
            squares.iter().try_for_each(|&square| check_on_board(square, self.size))?;
            squares.sort_unstable();
            squares.dedup();
        }
        Ok(self)
    }

    /// N: the number of rows and of columns.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The queens, sorted.
    pub fn queens(&self) -> &[Square] {
        &self.queens
    }

    /// The blocked squares, sorted.
    pub fn blocked(&self) -> &[Square] {
        &self.blocked
    }

    /// The first two queens that attack each other, which leave no solution.
    pub fn attacking_pair(&self) -> Option<(Square, Square)> {
        let first = *self.attacked().first()?;
        Some((first, *self.queens.iter().find(|other| other.attacks(first))?))
    }

    /// The queens that some other attacks, sorted.
    pub fn attacked(&self) -> Vec<Square> {
        let size = self.size;
        // The rows come first, then the columns, and then the diagonals of each direction.
        let lines = |&Square { row, column }: &Square| {
            [row, size + column, 2 * size + row + column, 5 * size + row - column]
        };
        let mut queens_on = vec![0u32; 6 * size + 1];
        for line in self.queens.iter().flat_map(lines) {
            queens_on[line] += 1;
        }
        let is_attacked = |queen: &Square| lines(queen).iter().any(|&line| queens_on[line] > 1);
        self.queens.iter().copied().filter(is_attacked).collect()
    }
}

fn check_on_board(square: Square, size: usize) -> Result<()> {
    let is_on = (1..=size).contains(&square.row) && (1..=size).contains(&square.column);
    if is_on { Ok(()) } else { Err(Error::OffBoard(square, size)) }
}

fn insert(sorted: &mut Vec<Square>, square: Square, size: usize) -> Result<()> {
    check_on_board(square, size)?;
    if let Err(place) = sorted.binary_search(&square) {
        sorted.insert(place, square);
    }
    Ok(())
}

/// The board with `.` for an open square, `x` for a blocked one, `Q` for a queen, and `!` for a queen
/// on a blocked square. The board of size 0 is `[]`.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.size == 0 {
            return f.write_str("[]");
        }
        for row in 1..=self.size {
            for column in 1..=self.size {
                let has =
                    |squares: &[Square]| squares.binary_search(&Square::new(row, column)).is_ok();
                let mark = match (has(&self.queens), has(&self.blocked)) {
                    (false, false) => '.',
                    (false, true) => 'x',
                    (true, false) => 'Q',
                    (true, true) => '!',
                };
                let before = match (row, column) {
                    (1, 1) => "",
                    (_, 1) => "\n",
                    _ => " ",
                };
                write!(f, "{before}{mark}")?;
            }
        }
        Ok(())
    }
}
