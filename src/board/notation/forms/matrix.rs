//! Whole boards as lists: a list of cells for each row, or a string for each.

use crate::board::notation::cells::{self, Cell, Row};
use crate::board::notation::found::{Found, Written};
use crate::board::notation::lines::{Input, Line, misfit};
use crate::board::notation::lists::{self, Lists};
use crate::{MAX_DRAWN_SIZE, Result};

#[derive(Default)]
struct Matrix {
    cells: Vec<Cell>,
    rows: Vec<Row>,
}

impl Lists for Matrix {
    fn word(&mut self, word: &str) -> bool {
        let cell = match word.trim() {
            "" | "0." => Some(Cell::Open),
            "1." => Some(Cell::Queen),
            word => word.parse().map_or(cells::of_word(word), cells::of_mark),
        };
        self.cells.extend(cell);
        cell.is_some() && self.cells.len() <= MAX_DRAWN_SIZE + 1
    }

    fn end_list(&mut self, line: usize, is_bare: bool, found: &mut Found) -> Result<()> {
        if is_bare || self.cells.len() < 2 {
            return Err(misfit(line));
        }
        self.rows.push(Row { line, cells: std::mem::take(&mut self.cells) });
        // Matrices may follow each other with no gap.
        if self.rows.len() == self.rows[0].cells.len() { self.end_group(found) } else { Ok(()) }
    }

    fn end_group(&mut self, found: &mut Found) -> Result<()> {
        match &std::mem::take(&mut self.rows)[..] {
            [] => Ok(()),
            rows => found.position(rows[0].line, Written::Board(&cells::square(rows)?)),
        }
    }
}

pub fn of_cells(input: &mut Input, found: &mut Found) -> Result<()> {
    lists::read(input, found, Matrix::default())
}

struct Strings(Vec<Row>);

impl Lists for Strings {
    fn word(&mut self, text: &str) -> bool {
        let Ok(row) = Row::read(Line { number: 0, text }) else { return false };
        self.0.push(row);
        // `[0]` is a list of rows.
        text != "0" && self.0.len() <= MAX_DRAWN_SIZE + 1
    }

    fn end_list(&mut self, line: usize, is_bare: bool, found: &mut Found) -> Result<()> {
        let mut rows = std::mem::take(&mut self.0);
        rows.iter_mut().for_each(|row| row.line = line);
        match cells::square(&rows) {
            // A bare line is more often one row of a drawn board.
            board if is_bare && (board.is_err() || rows.len() == 1) => Err(misfit(line)),
            board => found.position(line, Written::Board(&board?)),
        }
    }
}

pub fn of_strings(input: &mut Input, found: &mut Found) -> Result<()> {
    lists::read(input, found, Strings(Vec::new()))
}
