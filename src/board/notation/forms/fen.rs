//! A line of FEN, such as `1Q2/4/4/3x`. It may have FEN's other fields.

use crate::board::notation::cells::{self, Cell, Row};
use crate::board::notation::found::{Found, Written};
use crate::board::notation::lines::{Input, Line, misfit};
use crate::board::notation::prose::{lone_number, without_label};
use crate::{MAX_DRAWN_SIZE, Position, Result};

pub fn read(input: &mut Input, found: &mut Found) -> Result<()> {
    input.each_line(|line| {
        if found.skips(line) {
            return Ok(());
        }
        if let Some(number) = lone_number(line.text) {
            return found.number(line.number, number);
        }
        let board = board(Line { text: cells::trimmed(without_label(line.text)), ..line })?;
        found.position(line.number, Written::Board(&board))
    })
}

fn board(line: Line) -> Result<Position> {
    let mut fields = line.text.split_whitespace();
    let ranks: Vec<&str> =
        fields.next().unwrap_or_default().splitn(MAX_DRAWN_SIZE + 1, '/').collect();
    // `n/a` is no FEN with a slip in it.
    if ranks.len() < 2
        || ranks.iter().all(|rank| cells_of(rank).is_none_or(|it| it.len() != ranks.len()))
    {
        return Err(misfit(line.number));
    }
    if fields.any(|field| field.contains('/')) {
        return Err(line.fault("this line has more than one FEN"));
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
    cells::square(&rows?)
}

fn cells_of(mut rank: &str) -> Option<Vec<Cell>> {
    let mut cells = Vec::new();
    while let Some(piece) = rank.chars().next() {
        let digits = rank.find(|digit: char| !digit.is_ascii_digit()).unwrap_or(rank.len());
        match piece {
            '0'..='9' => {
                let open: usize = rank[..digits].parse().ok()?;
                let length =
                    cells.len().checked_add(open).filter(|&length| length <= MAX_DRAWN_SIZE)?;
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
