//! The marks that stand for squares, and how rows of them make a board.

use super::lines::{Line, misfit};
use crate::{Error, MAX_DRAWN_SIZE, Position, Result, Square};

/// What parts a spreadsheet's cells.
pub const DELIMITERS: [char; 3] = [',', ';', '\t'];
pub const BARS: [char; 4] = ['|', '│', '┃', '║'];

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Open,
    Blocked,
    Queen,
    BlockedQueen,
    /// Nothing between two delimiters or bars.
    Empty,
}

/// The cells of one row, and its line.
#[derive(Clone)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<Cell>,
}

pub fn is_padding(mark: char) -> bool {
    // Quotes come from CSV, and the variation selectors from pasted chess symbols.
    (mark.is_whitespace() && mark != '\t') || matches!(mark, '"' | '\u{fe0e}' | '\u{fe0f}')
}

pub fn parts_cells(mark: char) -> bool {
    DELIMITERS.contains(&mark) || BARS.contains(&mark)
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_padding)
}

/// Some text without the padding and the empty cells of a spreadsheet around it.
pub fn trimmed(text: &str) -> &str {
    text.trim_matches(|mark| is_padding(mark) || DELIMITERS.contains(&mark))
}

pub const fn of_mark(mark: char) -> Option<Cell> {
    match mark {
        '.' | '_' | '-' | '0' | '·' => Some(Cell::Open),
        '*' | '#' | 'x' | 'X' => Some(Cell::Blocked),
        'Q' | 'q' | '1' | '♛' | '♕' => Some(Cell::Queen),
        '!' => Some(Cell::BlockedQueen),
        _ => None,
    }
}

/// A cell that takes a whole word, as in a matrix that a program printed.
pub fn of_word(word: &str) -> Option<Cell> {
    match word {
        "0.0" | "False" | "false" | "FALSE" => Some(Cell::Open),
        "1.0" | "True" | "true" | "TRUE" => Some(Cell::Queen),
        _ => None,
    }
}

impl Row {
    /// A line of marks, which may touch or be separated.
    pub fn read(line: Line) -> Result<Row> {
        let mut cells = Vec::new();
        for field in line.text.split(parts_cells) {
            if is_blank(field) {
                cells.push(Cell::Empty);
            }
            for word in field.split(is_padding) {
                match of_word(word) {
                    Some(cell) => cells.push(cell),
                    None => {
                        for mark in word.chars() {
                            cells.push(of_mark(mark).ok_or_else(|| unknown(mark, line))?);
                        }
                    }
                }
            }
        }
        Ok(Row { line: line.number, cells })
    }
}

fn unknown(mark: char, line: Line) -> Error {
    if !line.text.contains(|other: char| of_mark(other).is_some() && !other.is_ascii_digit()) {
        return misfit(line.number);
    }
    line.fault(format!(
        "unknown character {mark:?}; use `.` for open, `*` for blocked and `Q` for a queen"
    ))
}

/// Adds what a cell holds. Cells must come by row, and then by column.
pub fn put(position: &mut Position, square: Square, cell: Cell) {
    if matches!(cell, Cell::Queen | Cell::BlockedQueen) {
        position.queens.push(square);
    }
    if matches!(cell, Cell::Blocked | Cell::BlockedQueen) {
        position.blocked.push(square);
    }
}

/// A board from all of these rows, which must be square.
pub fn square(rows: &[Row]) -> Result<Position> {
    let Some(first) = rows.first() else { return Err(misfit(1)) };
    let size = first.cells.len();
    if size > MAX_DRAWN_SIZE {
        let cause = format!("this row has {size} cells, and the limit is {MAX_DRAWN_SIZE}");
        return Err(Error::syntax(first.line, cause));
    }
    if let Some(Row { line, cells }) = rows.iter().find(|row| row.cells.len() != size) {
        let (cells, first) = (cells.len(), first.line);
        let cause = format!("this row has {cells} cells, but the one on line {first} has {size}");
        return Err(Error::syntax(*line, cause));
    }
    if rows.len() != size {
        let cause = format!("the board is {size} wide and {} high; it must be square", rows.len());
        return Err(Error::syntax(rows[size.min(rows.len() - 1)].line, cause));
    }
    let mut position = Position::new(size)?;
    for (row, Row { cells, .. }) in (1..).zip(rows) {
        for (column, &cell) in (1..).zip(cells) {
            put(&mut position, Square::new(row, column), cell);
        }
    }
    Ok(position)
}
