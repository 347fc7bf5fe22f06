//! A place on the board.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A square. Rows and columns count from 1, with 1,1 at the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// The row, from 1 at the top.
    pub row: usize,
    /// The column, from 1 at the left.
    pub column: usize,
}

impl Square {
    /// The square in this row and column.
    pub const fn new(row: usize, column: usize) -> Square {
        Square { row, column }
    }

    /// Whether the two are different squares on one row, column or diagonal.
    ///
    /// ```
    /// use queens::Square;
    ///
    /// assert!(Square::new(1, 2).attacks(Square::new(3, 4)));
    /// ```
    #[inline]
    pub fn attacks(self, other: Square) -> bool {
        let (down, across) = (self.row.abs_diff(other.row), self.column.abs_diff(other.column));
        self != other && (down == 0 || across == 0 || down == across)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.row, self.column)
    }
}

/// Reads `ROW,COLUMN`, such as `3,2`.
impl FromStr for Square {
    type Err = Error;

    fn from_str(text: &str) -> Result<Square> {
        let parsed = text.split_once(',').and_then(|(row, column)| {
            Some(Square::new(row.trim().parse().ok()?, column.trim().parse().ok()?))
        });
        parsed.ok_or_else(|| Error::Unreadable("expected ROW,COLUMN, such as 3,2".into()))
    }
}
