//! Reads a drawn board. `docs/boards.md` gives the forms.

use super::{MAX_SIZE, Puzzle, Square, chess};
use crate::text;
use crate::{Error, Result};

/// A line that is not blank, and its number from 1.
pub type NumberedLine<'a> = (usize, &'a str);

/// Between two of these, nothing is an open cell, as in a spreadsheet's export.
const DELIMITERS: [char; 3] = [',', ';', '\t'];

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Open,
    Blocked,
    Queen,
    /// Nothing between two delimiters.
    Empty,
}

impl Puzzle {
    /// Reads a drawn board from the bytes of a file.
    ///
    /// `.`, `_`, `-` and `0` are open; `*`, `#`, `x` and `X` are blocked; `Q`, `q`, `1`, `♛` and `♕`
    /// are queens. Cells may touch or be separated. A title line, a size line, blank lines, CRLF,
    /// a byte order mark and UTF-16 change nothing, and nor do labels of ranks and files. A FEN
    /// line will do too. Anything ragged or ambiguous is an [`Error::Syntax`].
    ///
    /// ```
    /// use queens::{Puzzle, Square};
    ///
    /// let puzzle = Puzzle::from_drawing(b". * . .\nQ . . .\n. . . .\n. . . .\n")?;
    /// assert_eq!(puzzle.blocked(), [Square::new(1, 2)]);
    /// assert_eq!(puzzle.queens(), [Square::new(2, 1)]);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn from_drawing(bytes: &[u8]) -> Result<Puzzle> {
        let text = without_colours(&text::decode(bytes));
        let lines: Vec<NumberedLine> =
            (1..).zip(text.lines()).filter(|(_, line)| !is_blank(line)).collect();
        let error = match titled_board(&lines) {
            Ok(puzzle) => return Ok(puzzle),
            Err(error) => error,
        };
        let written: Vec<NumberedLine> =
            lines.iter().copied().filter(|(_, line)| has_cells(line)).collect();
        if let [.., last] = written[..]
            && let Some(rows) = chess::fen_rows(last).filter(|_| written.len() <= 2)
        {
            return board(&rows?.iter().map(|row| (last.0, &**row)).collect::<Vec<_>>());
        }
        // The first line may be a title.
        let readings = [&written[..], written.get(1..).unwrap_or_default()]
            .into_iter()
            .flat_map(chess::unlabelled);
        let mut boards = readings.map(|rows| {
            board(&rows.iter().map(|(number, row)| (*number, &**row)).collect::<Vec<_>>())
        });
        let first = boards.next().unwrap_or(Err(error));
        first.or_else(|error| boards.find(Result::is_ok).unwrap_or(Err(error)))
    }
}

/// A board, after a title or not.
fn titled_board(lines: &[NumberedLine]) -> Result<Puzzle> {
    let whole = match sized_board(lines) {
        Ok(puzzle) => return Ok(puzzle),
        Err(error) => error,
    };
    // A first line that could be a row or a size is never taken for a title.
    let start = lines.iter().position(|(_, line)| has_cells(line)).unwrap_or(0);
    match &lines[start..] {
        [first, rest @ ..]
            if !rest.is_empty() && cells(*first).is_err() && size_line(first.1).is_none() =>
        {
            sized_board(rest).map_err(|error| {
                let is_known = |character| {
                    cell(character).is_some()
                        || is_padding(character)
                        || DELIMITERS.contains(&character)
                };
                let mended: String = first
                    .1
                    .chars()
                    .map(|character| if is_known(character) { character } else { '.' })
                    .collect();
                let letters = first
                    .1
                    .chars()
                    .filter(|&letter| letter.is_alphabetic() && !is_known(letter))
                    .count();
                // If only its strange characters keep it from being the first row, they are the fault.
                let is_row = board(&[&[(first.0, &*mended)], rest].concat()).is_ok();
                if letters >= 2 && !is_row { error } else { whole }
            })
        }
        _ => Err(whole),
    }
}

fn is_padding(character: char) -> bool {
    // Quotes come from CSV, and the variation selectors from pasted chess symbols.
    (character.is_whitespace() && character != '\t')
        || matches!(character, '"' | '\u{fe0e}' | '\u{fe0f}')
}

fn is_blank(line: &str) -> bool {
    line.chars().all(is_padding)
}

fn has_cells(line: &str) -> bool {
    !line.split(DELIMITERS).all(is_blank)
}

/// Removes the escape sequences with which a terminal board is coloured.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |plain, piece| {
        match piece
            .trim_start_matches(|code: char| code.is_ascii_digit() || code == ';')
            .strip_prefix('m')
        {
            Some(rest) => plain + rest,
            None => plain + "\u{1b}[" + piece,
        }
    })
}

fn cell(character: char) -> Option<Cell> {
    match character {
        '.' | '_' | '-' | '0' => Some(Cell::Open),
        '*' | '#' | 'x' | 'X' => Some(Cell::Blocked),
        'Q' | 'q' | '1' | '♛' | '♕' => Some(Cell::Queen),
        _ => None,
    }
}

fn cells((number, line): NumberedLine) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    for field in line.split(DELIMITERS) {
        cells.extend(is_blank(field).then_some(Cell::Empty));
        for character in field.chars().filter(|&character| !is_padding(character)) {
            let unknown = || {
                format!(
                    "unknown character {character:?}; use `.` for open, `*` for blocked and `Q` for a queen"
                )
            };
            cells.push(cell(character).ok_or_else(|| Error::syntax(number, unknown()))?);
        }
    }
    Ok(cells)
}

/// The number, if a line holds one and nothing else.
pub fn size_line(line: &str) -> Option<usize> {
    let digits =
        line.trim_matches(|character| is_padding(character) || DELIMITERS.contains(&character));
    (!digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit()))
        .then(|| digits.parse().unwrap_or(usize::MAX))
}

/// A board, after a size line or not.
fn sized_board(lines: &[NumberedLine]) -> Result<Puzzle> {
    let whole = board(lines);
    let start = lines.iter().position(|(_, line)| has_cells(line)).unwrap_or(0);
    let (Err(whole_error), [first, rest @ ..]) = (&whole, &lines[start..]) else { return whole };
    let Some(size) = size_line(first.1).filter(|_| !rest.is_empty()) else { return whole };
    match board(rest) {
        Ok(puzzle) if puzzle.size() == size => Ok(puzzle),
        Ok(puzzle) => {
            let cause = format!(
                "the size line says {}, but the board below it is {1}×{1}",
                first.1.trim(),
                puzzle.size()
            );
            Err(Error::syntax(first.0, cause))
        }
        // A row of zeros and ones is a number too, but seldom one that could be a size.
        Err(error) if (2..=MAX_SIZE).contains(&size) && !first.1.trim().starts_with('0') => {
            Err(error)
        }
        Err(error)
            if matches!(whole_error, Error::Syntax { line, .. } if *line == first.0)
                && cells(*first).is_err() =>
        {
            Err(error)
        }
        Err(_) => whole,
    }
}

/// A board from its rows alone.
pub fn board(lines: &[NumberedLine]) -> Result<Puzzle> {
    let rows: Vec<(usize, Vec<Cell>)> =
        lines.iter().map(|&line| Ok((line.0, cells(line)?))).collect::<Result<_>>()?;
    square(&rows).or_else(|error| {
        // Where no cell is left empty within a row, delimiters at its ends can only be stray ones.
        let trimmed = rows.iter().filter_map(|(number, row)| {
            let written = |cell: &Cell| *cell != Cell::Empty;
            Some((
                *number,
                row[row.iter().position(written)?..=row.iter().rposition(written)?].to_vec(),
            ))
        });
        let trimmed: Vec<_> = trimmed.collect();
        let draws_open_cells = trimmed.iter().any(|(_, row)| row.contains(&Cell::Open));
        let unambiguous =
            draws_open_cells && trimmed.iter().all(|(_, row)| !row.contains(&Cell::Empty));
        let stray = unambiguous.then_some(trimmed).into_iter().chain(without_margins(&rows));
        stray.map(|rows| square(&rows)).find(Result::is_ok).unwrap_or(Err(error))
    })
}

/// A spreadsheet's rows without the empty columns at their ends, or the empty rows among them, if
/// that leaves a square in just one way.
fn without_margins(rows: &[(usize, Vec<Cell>)]) -> Option<Vec<(usize, Vec<Cell>)>> {
    let used =
        |row: &[Cell]| row.iter().rposition(|&cell| cell != Cell::Empty).map_or(0, |last| last + 1);
    let widest = rows.iter().map(|(_, row)| used(row)).max()?;
    let written: Vec<_> = rows.iter().filter(|(_, row)| used(row) > 0).collect();
    let width = written.iter().map(|(_, row)| row.len()).min()?;
    // The board's size is between the written rows and all the rows, and likewise for the columns.
    let (least, most) = (written.len().max(widest), rows.len().min(width));
    let kept = match least {
        _ if least != most => return None,
        size if size == written.len() => written,
        size if size == rows.len() => rows.iter().collect(),
        _ => return None,
    };
    kept.into_iter().map(|(number, row)| Some((*number, row.get(..least)?.to_vec()))).collect()
}

fn square(rows: &[(usize, Vec<Cell>)]) -> Result<Puzzle> {
    let is_written = |row: &[Cell]| row.iter().any(|&cell| cell != Cell::Empty);
    let Some((first, model)) = rows.iter().find(|(_, row)| is_written(row)).or(rows.first()) else {
        return Err(Error::syntax(1, "there is no board here"));
    };
    let size = model.len();
    let mut puzzle = Puzzle::new(size).map_err(|_| {
        Error::syntax(*first, format!("this row has {size} cells, and the limit is {MAX_SIZE}"))
    })?;
    // A line of delimiters alone is a row only when it has the board's width.
    let rows: Vec<_> =
        rows.iter().filter(|(_, row)| is_written(row) || row.len() == size).collect();
    if let Some((number, row)) = rows.iter().find(|(_, row)| row.len() != size) {
        return Err(Error::syntax(
            *number,
            format!("this row has {} cells, but the one on line {first} has {size}", row.len()),
        ));
    }
    if rows.len() != size {
        let cause = format!("the board is {size} wide and {} high; it must be square", rows.len());
        return Err(Error::syntax(rows[size.min(rows.len() - 1)].0, cause));
    }
    for (row, (_, cells)) in (1..).zip(rows) {
        for (column, cell) in (1..).zip(cells) {
            puzzle = match cell {
                Cell::Queen => puzzle.with_queen(Square::new(row, column))?,
                Cell::Blocked => puzzle.with_block(Square::new(row, column))?,
                Cell::Open | Cell::Empty => puzzle,
            };
        }
    }
    Ok(puzzle)
}
