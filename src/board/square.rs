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

    /// Reads a square of a board of this size: `ROW,COLUMN`, or a chess square. Ranks count from the
    /// bottom, and the files after `z` are `aa`, `ab` and so on.
    ///
    /// ```
    /// use queens::Square;
    ///
    /// assert_eq!(Square::on_board("b6", 8)?, Square::on_board("3,2", 8)?);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn on_board(text: &str, size: usize) -> Result<Square> {
        let (text, lines) = (text.trim(), 1..=size);
        if let Ok(square @ Square { row, column }) = text.parse() {
            let is_on = lines.contains(&row) && lines.contains(&column);
            return if is_on { Ok(square) } else { Err(Error::OffBoard(square, size)) };
        }
        match chess_square(text) {
            Some((file, rank)) if lines.contains(&file) && lines.contains(&rank) => {
                Ok(Square::new(size + 1 - rank, file))
            }
            Some(_) => Err(Error::Unreadable(format!(
                "square {text} is off the {size}×{size} board; a1 is the bottom left"
            ))),
            None => Err(Error::Unreadable(
                "expected ROW,COLUMN such as 3,2, or a chess square such as b6".into(),
            )),
        }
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

/// The column of a file, from 1: `a` to `z`, and then `aa` on, as in a spreadsheet.
pub(super) fn file_number(letters: &str) -> Option<usize> {
    let is_file = (1..=3).contains(&letters.len())
        && letters.bytes().all(|letter| letter.is_ascii_alphabetic());
    is_file
        .then(|| letters.bytes().fold(0, |number, letter| 26 * number + usize::from(letter & 31)))
}

/// The file and the rank of a square such as `b6`.
pub(super) fn chess_square(text: &str) -> Option<(usize, usize)> {
    let (file, rank) = text.split_at(text.find(|digit: char| digit.is_ascii_digit())?);
    Some((file_number(file)?, rank.parse().ok()?))
}

/// A square of a board of this size, as in chess.
pub(super) fn chess_name(size: usize, square: Square) -> String {
    let (mut name, mut file) = ((size + 1 - square.row).to_string(), square.column);
    while file > 0 {
        name.insert(0, char::from(b'a' + ((file - 1) % 26) as u8));
        file = (file - 1) / 26;
    }
    name
}
