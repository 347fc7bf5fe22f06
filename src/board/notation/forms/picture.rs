//! Boards that have a row on each line.

use super::diagram;
use crate::board::notation::cells::{self, Row};
use crate::board::notation::found::{Found, Wanted, Written};
use crate::board::notation::lines::{Input, Line, misfit, reach};
use crate::board::notation::prose;
use crate::{MAX_DRAWN_SIZE, Position, Result, Square};

/// The largest picture, with a rule and blank lines for each row.
pub const MOST_LINES: usize = 4 * MAX_DRAWN_SIZE + 16;
/// No row of a picture takes more bytes.
const LONGEST_ROW: usize = 16 * MAX_DRAWN_SIZE;

/// What ends one picture, besides text.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    BlankLine,
    /// That, a rule, or a spreadsheet's empty row.
    Stroke,
    /// Its being as high as its first row is wide.
    Height,
    Nothing,
}

impl Cut {
    fn is_gap(self, line: Line) -> bool {
        let is_stroke = || cells::trimmed(line.text).is_empty() || prose::is_rule(line.text);
        cells::is_blank(line.text) || (self == Cut::Stroke && is_stroke())
    }

    /// The number of lines of the picture that starts at the next.
    fn length(self, input: &mut Input) -> Result<usize> {
        let mut rows_left = usize::MAX;
        let mut length = 0;
        while length < MOST_LINES && rows_left > 0 && input.has(length)? {
            let line = input.line(length);
            if line.text.len() > LONGEST_ROW {
                return Err(
                    line.fault(format!("this row is past the limit of {MAX_DRAWN_SIZE} cells"))
                );
            }
            let is_gap = self.is_gap(line);
            if (is_gap && matches!(self, Cut::BlankLine | Cut::Stroke)) || prose::is_text(line.text)
            {
                break;
            }
            if self == Cut::Height && length == 0 && !line.text.contains(cells::BARS) {
                rows_left = Row::read(line).map_or(1, |row| row.cells.len());
            }
            rows_left -= usize::from(!is_gap);
            length += 1;
        }
        Ok(length)
    }
}

pub fn read(input: &mut Input, found: &mut Found, cut: Cut) -> Result<()> {
    // One board is all that there is between its titles.
    if !found.wanted.answers && cut != Cut::Nothing {
        return Err(misfit(0));
    }
    while input.has(0)? {
        if cut.is_gap(input.line(0)) || found.skips_text(input.line(0)) {
            input.advance(1);
            continue;
        }
        let length = cut.length(input)?;
        let is_everything = input.line(0).number == 1 && !input.has(length)?;
        let mut lines = Vec::with_capacity(length);
        lines.extend((0..length).map(|ahead| input.line(ahead)).filter(|line| !cut.is_gap(*line)));
        // A spreadsheet's empty rows, and a rule beside a title, are no picture.
        let is_bare = match lines[..] {
            [only] if prose::is_rule(only.text) => true,
            _ => lines.iter().all(|line| cells::trimmed(line.text).is_empty()),
        };
        if !is_bare || is_everything {
            take(&lines, found)?;
        }
        input.advance(length);
    }
    Ok(())
}

/// A square of marks and spaces alone. Most pictures are that, and it can be read in no other way.
pub fn plain(lines: &[Line]) -> Option<Position> {
    let mut position = Position::new(lines.len()).ok().filter(|_| lines.len() <= MAX_DRAWN_SIZE)?;
    position.queens.reserve(lines.len());
    for (row, line) in (1..).zip(lines) {
        let mut column = 0;
        for mark in line.text.chars() {
            column += usize::from(mark != ' ');
            if !matches!(mark, ' ' | '.' | '0') {
                let cell = cells::of_mark(mark)?;
                cells::put(&mut position, Square::new(row, column), cell);
            }
        }
        (column == lines.len()).then_some(())?;
    }
    Some(position)
}

/// A board, and the lone numbers that were taken off above and below it.
type Candidate = (Position, [Option<(usize, usize)>; 2]);

/// Gives one picture, with any size above it or count below it.
fn take(lines: &[Line], found: &mut Found) -> Result<()> {
    if let [only] = lines
        && let Some(number) = lone_number(only).filter(|&number| found.wanted.answers || number > 1)
    {
        return found.number(only.number, number);
    }
    let (board, [above, below]) = match plain(lines) {
        Some(board) => (board, [None; 2]),
        None => only_candidate(lines, found.wanted)?,
    };
    above.map_or(Ok(()), |(line, number)| found.number(line, number))?;
    found.position(lines[usize::from(above.is_some())].number, Written::Board(&board))?;
    below.map_or(Ok(()), |(line, number)| found.number(line, number))
}

/// A 0 or a 1 among empty cells is a mark.
fn lone_number(line: &Line) -> Option<usize> {
    let has_cells = line.text.trim_end_matches(' ').contains(cells::DELIMITERS);
    prose::lone_number(line.text).filter(|&number| number > 1 || !has_cells)
}

fn only_candidate(lines: &[Line], wanted: Wanted) -> Result<Candidate> {
    let numbered = |line: &Line| Some((line.number, lone_number(line)?));
    let first = lines.iter().position(|line| !cells::trimmed(line.text).is_empty()).unwrap_or(0);
    let above = numbered(&lines[first]);
    let below = numbered(&lines[lines.len() - 1]).filter(|_| wanted.answers);
    let mut ends = vec![[None, None]];
    ends.extend(above.map(|_| [above, None]));
    ends.extend(below.map(|_| [None, below]));
    ends.extend(above.and(below).map(|_| [above, below]));

    let (mut candidates, mut fault): (Vec<Candidate>, _) = (Vec::new(), misfit(lines[0].number));
    for numbers @ [above, below] in ends {
        let inner = above.map_or(0, |_| first + 1)..lines.len() - usize::from(below.is_some());
        let size = wanted.size.or(above.map(|(_, size)| size).filter(|&size| size > 1));
        let cut_to =
            |size| diagram::boards(lines.get(inner.clone()).unwrap_or(&[]), size, wanted.answers);
        let mut boards = cut_to(None);
        if size.is_some() && boards.iter().flatten().all(|board| Some(board.size()) != size) {
            boards = cut_to(size);
        }
        for board in boards {
            match board {
                Ok(board) => candidates.push((board, numbers)),
                Err(other) if reach(&other) > reach(&fault) => fault = other,
                Err(_) => {}
            }
        }
    }
    let has_the_size = |(board, _): &Candidate| Some(board.size()) == wanted.size;
    if candidates.iter().any(has_the_size) {
        candidates.retain(has_the_size);
    }
    let first = candidates.first().ok_or(fault)?;
    let Some((other, _)) = candidates.iter().find(|(other, _)| *other != first.0) else {
        return Ok(candidates.swap_remove(0));
    };
    let cause = match [first.0.size(), other.size()] {
        [a, b] if a == b => {
            format!("two different boards of {a}×{a}; mark the open squares with `.`")
        }
        [a, b] => format!("a board of {a}×{a}, or one of {b}×{b}; give N"),
    };
    Err(lines[lines.len() - 1].fault(format!("what ends here is ambiguous: it could be {cause}")))
}
