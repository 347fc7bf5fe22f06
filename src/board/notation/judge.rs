//! Decides whether some queens are a solution, and says what is wrong in their writer's own terms.

use super::choose::Meaning;
use super::found::{Wanted, Written};
use crate::board::solution::check_rows;
use crate::board::square::chess_name;
use crate::text::plural;
use crate::{Error, Position, Result, Square};

/// How a writer names squares.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// `row,column`, from 0 or from 1.
    Numbers {
        first: u32,
    },
    Chess {
        size: usize,
    },
}

impl Naming {
    fn square(self, Square { row, column }: Square) -> String {
        match self {
            Naming::Numbers { first: 0 } => format!("{},{}", row - 1, column - 1),
            Naming::Numbers { .. } => format!("{row},{column}"),
            Naming::Chess { size } => chess_name(size, Square::new(row, column)),
        }
    }

    fn attack(self, a: Square, b: Square) -> String {
        let counting =
            if self == (Naming::Numbers { first: 0 }) { ", counting from 0," } else { "" };
        format!(
            "the queens on {} and {}{counting} attack each other",
            self.square(a),
            self.square(b)
        )
    }
}

fn wrong(line: usize, cause: String) -> Error {
    Error::WrongAnswer { line, cause }
}

/// Judges the answers of one input. They all count from the same number, which the first that has
/// numbers decides: from 0 if it has a 0.
#[derive(Default)]
pub struct Judge {
    first: Option<u32>,
    /// Those of the last answer, from 1.
    rows: Vec<u32>,
}

impl Meaning for Judge {
    type Of = [u32];

    /// The rows of a right answer, from 1.
    fn of(&mut self, line: usize, written: Written, wanted: Wanted) -> Result<&[u32]> {
        let verdict = match written {
            Written::Rows(rows) => self.rows(rows, line),
            Written::Pairs(pairs) => self.pairs(pairs, line).map(|rows| self.rows = rows),
            Written::Board(position) => of_board(position, line).map(|rows| self.rows = rows),
            Written::Chess(names) => of_chess(names, line).map(|rows| self.rows = rows),
        };
        match (verdict, written.size(), wanted.size) {
            (Ok(()), ..) => Ok(&self.rows),
            // It may well have been misread.
            (Err(Error::WrongAnswer { .. }), size, Some(wanted)) if size != wanted => {
                Err(Error::syntax(
                    line,
                    format!("this reads as an answer for N = {size}, but N is {wanted}"),
                ))
            }
            (Err(fault), ..) => Err(fault),
        }
    }
}

impl Judge {
    fn rows(&mut self, rows: &[u32], line: usize) -> Result<()> {
        let first = *self.first.get_or_insert_with(|| u32::from(!rows.contains(&0)));
        self.rows.clear();
        self.rows.extend(rows.iter().map(|row| row.saturating_add(1 - first)));
        match check(&self.rows) {
            Err(Error::Attack(a, b)) => Err(wrong(line, Naming::Numbers { first }.attack(a, b))),
            Err(Error::OffBoard(Square { column, .. }, size)) => {
                let (row, queens) = (rows[column - 1], plural(size, "queen"));
                let [column, last] = [column, size].map(|line| line - 1 + first as usize);
                let cause = format!(
                    "column {column} has row {row}, but {queens} need rows from {first} to {last}"
                );
                Err(Error::syntax(line, cause))
            }
            other => other,
        }
    }

    fn pairs(&mut self, pairs: &[[u32; 2]], line: usize) -> Result<Vec<u32>> {
        let first =
            *self.first.get_or_insert_with(|| u32::from(!pairs.as_flattened().contains(&0)));
        let lines = first..first + pairs.len() as u32;
        for &[row, column] in pairs {
            if !lines.contains(&row) || !lines.contains(&column) {
                let cause = format!(
                    "({row}, {column}) is off the board of {}, whose lines are {first} to {}",
                    plural(pairs.len(), "queen"),
                    lines.end - 1
                );
                return Err(Error::syntax(line, cause));
            }
        }
        let from_one = |number: u32| (number + 1 - first) as usize;
        let queens =
            pairs.iter().map(|&[row, column]| Square::new(from_one(row), from_one(column)));
        of_squares(queens, Naming::Numbers { first }, line)
    }
}

fn check(rows: &[u32]) -> Result<()> {
    check_rows(rows.iter().map(|&row| row as usize))
}

fn of_chess(names: &[String], line: usize) -> Result<Vec<u32>> {
    let size = names.len();
    let queens: Result<Vec<Square>> =
        names.iter().map(|name| Square::on_board(name, size)).collect();
    let queens = queens.map_err(|error| Error::syntax(line, error.to_string()))?;
    of_squares(queens.into_iter(), Naming::Chess { size }, line)
}

fn of_board(position: &Position, line: usize) -> Result<Vec<u32>> {
    let (size, queens, blocked) = (position.size(), position.queens(), position.blocked());
    // Its writer may mark a queen in some other way.
    if queens.is_empty() && size > 0 {
        let cause =
            "this board has no queen; a queen is `Q`, and `*`, `#` and `x` are blocked squares";
        return Err(Error::syntax(line, cause));
    }
    if queens.len() != size {
        let queens = plural(queens.len(), "queen");
        return Err(wrong(line, format!("this {size}×{size} board has {queens}, not {size}")));
    }
    if let Some(square) = queens.iter().find(|square| blocked.binary_search(square).is_ok()) {
        return Err(wrong(line, format!("the queen on {square} is on a blocked square")));
    }
    of_squares(queens.iter().copied(), Naming::Numbers { first: 1 }, line)
}

/// The rows of as many queens as their board has columns.
fn of_squares(
    queens: impl ExactSizeIterator<Item = Square>,
    naming: Naming,
    line: usize,
) -> Result<Vec<u32>> {
    let mut rows = vec![0; queens.len()];
    for queen in queens {
        let other = Square::new(rows[queen.column - 1] as usize, queen.column);
        match other.row {
            0 => rows[queen.column - 1] = queen.row as u32,
            _ if other == queen => {
                return Err(wrong(line, format!("two queens are on {}", naming.square(queen))));
            }
            _ => return Err(wrong(line, naming.attack(other, queen))),
        }
    }
    match check(&rows) {
        Err(Error::Attack(a, b)) => Err(wrong(line, naming.attack(a, b))),
        other => other.map(|()| rows),
    }
}
