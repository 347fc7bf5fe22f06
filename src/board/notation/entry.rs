//! What a notation is given, and what it finds.

use crate::{Error, Position, Result, Square};

/// A line of the input, and its number from 1.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn fault(self, cause: impl Into<String>) -> Error {
        Error::syntax(self.number, cause)
    }
}

/// Queens, as they were written. Numbers may count from 0 or from 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Written {
    /// A whole board.
    Board(Position),
    /// The row of each column's queen.
    Rows(Vec<u32>),
    /// The row and the column of each queen.
    Pairs(Vec<[u32; 2]>),
    /// Squares such as `b6`.
    Chess(Vec<String>),
}

/// One position, and the line on which it starts.
#[derive(Clone, Debug)]
pub struct Entry {
    pub line: usize,
    pub written: Written,
}

/// One notation's reading of the whole input.
#[derive(Debug)]
pub struct Found {
    /// Its name, as in "read as …".
    pub notation: &'static str,
    /// There is at least one.
    pub entries: Vec<Entry>,
    /// The line that was taken for a title, if one was.
    pub title: Option<usize>,
}

pub type Attempt = Result<Found>;

impl Found {
    pub fn board(notation: &'static str, line: usize, position: Position) -> Found {
        Found {
            notation,
            entries: vec![Entry { line, written: Written::Board(position) }],
            title: None,
        }
    }

    pub fn agrees_with(&self, other: &Found) -> bool {
        let same = |(own, theirs): (&Entry, &Entry)| own.written == theirs.written;
        self.entries.len() == other.entries.len()
            && self.entries.iter().zip(&other.entries).all(same)
    }
}

/// The board with a queen in each of these rows, which count from `first`.
pub fn board_of_rows(rows: &[u32], first: u32) -> Result<Position> {
    let mut position = Position::new(rows.len())?;
    for (column, &row) in (1..).zip(rows) {
        position =
            position.with_queen(Square::new(row.saturating_add(1 - first) as usize, column))?;
    }
    Ok(position)
}
