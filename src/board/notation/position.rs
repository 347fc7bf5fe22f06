//! Reads one board, in any notation.

use std::str::FromStr;

use super::cells::{cell, is_written};
use super::entry::{Attempt, Entry, Found, Line, Written, board_of_rows};
use super::{drawn, filled_lines, lists, pictures, settle, without_colours};
use crate::{Error, MAX_SIZE, Position, Puzzle, Result, text};

/// A board that was read, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// The board.
    pub position: Position,
    /// A sentence that tells its writer how it was read, unless it was plainly drawn and none of its
    /// marks could be meant another way.
    pub note: Option<String>,
}

impl Position {
    /// Reads a board from the bytes of a file.
    ///
    /// `.`, `_`, `-` and `0` are open; `*`, `#`, `x` and `X` are blocked; `Q`, `q`, `1`, `♛` and `♕`
    /// are queens. The board may be drawn plainly, or with rules and labels. It may also be FEN, a
    /// list of row strings, a matrix, or the rows of a whole solution. Anything ragged or ambiguous
    /// is an [`Error::Syntax`].
    ///
    /// ```
    /// use queens::{Position, Square};
    ///
    /// let reading = Position::read(b"| Q |   |\n|   | x |\n")?;
    /// assert_eq!(reading.position.blocked(), [Square::new(2, 2)]);
    /// assert!(reading.note.unwrap().contains("2×2"));
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn read(bytes: &[u8]) -> Result<Reading> {
        let text = without_colours(&text::decode(bytes));
        let lines = filled_lines(&text, 1);
        let mut attempts = pictures(&lines);
        // Marks alone are always a picture, though zeros and ones could be other things.
        let is_drawn = |attempt: &Attempt| {
            attempt.as_ref().is_ok_and(|found| found.notation == drawn::NOTATION)
        };
        // A line of delimiters alone is an empty row of a spreadsheet, which lists would pass over.
        let is_in_brackets =
            lines.first().is_some_and(|line| line.text.trim_start().starts_with(['[', '(', '{']));
        let could_be_lists = is_in_brackets
            || lines.iter().all(is_written)
            || !text.contains(|mark| cell(mark).is_some() && !mark.is_ascii_digit());
        if could_be_lists && !attempts.iter().any(is_drawn) {
            let listed = lists::attempt(&lines);
            let is_meant = listed.as_ref().is_ok_and(|found| {
                !matches!(found.entries[0].written, Written::Board(_)) && found.entries.len() == 1
            }) || is_in_brackets;
            attempts.insert(if is_meant { 0 } else { attempts.len() }, listed.and_then(one_board));
        }
        let Found { notation, mut entries, title } = settle(attempts)?;
        let Some(Entry { written: Written::Board(position), .. }) = entries.pop() else {
            unreachable!("pictures and `one_board` give one board")
        };
        let note = note(&position, notation, title, &lines);
        Ok(Reading { position, note })
    }
}

/// Lists as one board. Some kinds of list say too little for that.
fn one_board(found: Found) -> Attempt {
    let Found { notation, mut entries, .. } = found;
    if let [_, second, ..] = &entries[..] {
        return Err(Error::syntax(
            second.line,
            format!("there are {} positions here; give one", entries.len()),
        ));
    }
    let Entry { line, written } = entries.remove(0);
    let position = match written {
        Written::Board(position) => position,
        Written::Rows(rows) => {
            let mut sorted = rows.clone();
            sorted.sort_unstable();
            let first = u32::from(!rows.contains(&0));
            // A 0 or a repeat could also stand for a column with no queen.
            if !sorted.into_iter().eq(first..first + rows.len() as u32) {
                let cause = "this is ambiguous: numbers are a board only if they name each row \
                             once; draw the board";
                return Err(Error::syntax(line, cause));
            }
            board_of_rows(&rows, first).map_err(|error| Error::syntax(line, error.to_string()))?
        }
        Written::Pairs(_) | Written::Chess(_) => {
            let cause = format!(
                "this is ambiguous: {notation} gives no size, and could be queens or blocked \
                 squares; draw the board"
            );
            return Err(Error::syntax(line, cause));
        }
    };
    Ok(Found::board(notation, line, position))
}

fn note(
    position: &Position,
    notation: &str,
    title: Option<usize>,
    lines: &[Line],
) -> Option<String> {
    let (size, queens, blocked) =
        (position.size(), position.queens().len(), position.blocked().len());
    let has = |mark: char| {
        lines.iter().any(|line| Some(line.number) != title && line.text.contains(mark))
    };
    // Each of these is a queen or an open square on some sites.
    let mut doubtful: Vec<char> = ['*', '#', 'X'].into_iter().filter(|&mark| has(mark)).collect();
    if queens == 0 && blocked == size && has('x') {
        doubtful.push('x');
    }
    let is_plain = notation == drawn::NOTATION && title.is_none() && doubtful.is_empty();
    if is_plain && !(has('0') && has('1')) {
        return None;
    }
    let mut note = format!(
        "Read as {notation}: {size}×{size}, with {} and {}.",
        text::plural(queens, "queen"),
        text::plural(blocked, "blocked square")
    );
    if let Some(line) = title {
        note += &format!(" Line {line} is its title.");
    }
    for mark in doubtful {
        note += &format!(" `{mark}` is a blocked square.");
    }
    Some(note)
}

impl Puzzle {
    /// Reads a board from the bytes of a file, as [`Position::read`] does.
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
        let position = Position::read(bytes)?.position;
        let size = position.size();
        let too_large = |_| {
            Error::syntax(1, format!("this board is {size}×{size}, and the limit is {MAX_SIZE}"))
        };
        Puzzle::try_from(position).map_err(too_large)
    }
}

/// Reads a board as [`Position::read`] does.
impl FromStr for Position {
    type Err = Error;

    fn from_str(text: &str) -> Result<Position> {
        Ok(Position::read(text.as_bytes())?.position)
    }
}

/// Reads a board as [`Position::read`] does.
///
/// ```
/// let puzzle: queens::Puzzle = "Q . .\n. . .\n. . x".parse()?;
/// assert_eq!(puzzle.to_string().parse::<queens::Puzzle>()?, puzzle);
/// # Ok::<(), queens::Error>(())
/// ```
impl FromStr for Puzzle {
    type Err = Error;

    fn from_str(text: &str) -> Result<Puzzle> {
        Puzzle::from_drawing(text.as_bytes())
    }
}
