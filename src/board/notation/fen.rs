//! One line of FEN, such as `1Q2/4/4/3x`. It may have a title, and FEN's other fields.

use super::cells::{self, Cell, Row, is_written};
use super::drawn::with_heading;
use super::entry::{Attempt, Line};
use crate::{MAX_POSITION_SIZE, Position, Result};

pub fn attempts(lines: &[Line]) -> Vec<Attempt> {
    let written: Vec<Line> = lines.iter().copied().filter(is_written).collect();
    if written.len() > 2 {
        return Vec::new();
    }
    with_heading("FEN", &written, &|lines| match *lines {
        [line] => Vec::from_iter(board(line)),
        _ => Vec::new(),
    })
}

/// The board, if the line has ranks with slashes between them.
fn board(line: Line) -> Option<Result<Position>> {
    let text = line.text.trim_matches(|mark: char| mark.is_whitespace() || "\",;".contains(mark));
    let mut fields = text.split_whitespace();
    let ranks: Vec<&str> = fields.next().filter(|ranks| ranks.contains('/'))?.split('/').collect();
    if fields.any(|field| field.contains('/')) {
        return Some(Err(line.fault("this line has more than one FEN")));
    }
    let size = ranks.len();
    let read = |(text, rank): (&&str, usize)| match cells_of(text) {
        Some(cells) if cells.len() == size => Ok(Row { line: line.number, cells }),
        Some(cells) => Err(line.fault(format!(
            "rank {rank} of this FEN has {} squares, but there are {size} ranks",
            cells.len()
        ))),
        None => Err(line.fault(format!(
            "rank {rank} of this FEN has {}; use numbers, `Q`, and `x` for blocked",
            crate::text::quoted(text)
        ))),
    };
    let rows: Result<Vec<Row>> = ranks.iter().zip((1..=size).rev()).map(read).collect();
    Some(rows.and_then(|rows| cells::square(&rows)))
}

fn cells_of(mut rank: &str) -> Option<Vec<Cell>> {
    let mut cells = Vec::new();
    while let Some(piece) = rank.chars().next() {
        let digits = rank.find(|digit: char| !digit.is_ascii_digit()).unwrap_or(rank.len());
        match piece {
            '0'..='9' => {
                let open: usize = rank[..digits].parse().ok()?;
                let length =
                    cells.len().checked_add(open).filter(|&length| length <= MAX_POSITION_SIZE)?;
                cells.resize(length, Cell::Open);
            }
            'Q' | 'q' => cells.push(Cell::Queen),
            'x' | 'X' | '*' => cells.push(Cell::Blocked),
            _ => return None,
        }
        rank = &rank[digits.max(1)..];
    }
    Some(cells)
}
