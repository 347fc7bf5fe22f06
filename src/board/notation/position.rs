//! Reads one board, in any notation.

use std::str::FromStr;

use super::choose::{self, Meaning};
use super::found::{Wanted, Written};
use super::lines::Line;
use super::{cells, forms, prose};
use crate::text::{self, Skipped};
use crate::{Error, MAX_SIZE, Position, Puzzle, Result, Square};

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
    /// list of row strings, a matrix, JSON, a parameter file of CSPLib, or the rows of a whole
    /// solution. Anything ragged or ambiguous is an [`Error::Syntax`].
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
        Position::read_for_size(None, bytes)
    }

    /// [`Position::read`], where N may be known. That settles a file which could be read in two
    /// ways. One that can only be a board of another size is still read as that.
    pub fn read_for_size(size: Option<usize>, bytes: &[u8]) -> Result<Reading> {
        if let Some((position, text)) = plainly_drawn(bytes) {
            let note = note(&position, forms::DRAWN, &Skipped::default(), text);
            return Ok(Reading { position, note });
        }
        let wanted = Wanted { answers: false, size };
        let mut board = Board::default();
        let (notation, skipped) = choose::read::<Board>(bytes, wanted, &mut |line, written| {
            board.of(line, written, wanted).map(drop)
        })?;
        let position = board.0.ok_or_else(|| Error::syntax(1, "there is no board here"))?;
        let note = note(&position, notation, &skipped, &text::decode(bytes)?);
        Ok(Reading { position, note })
    }
}

/// The commonest file: a square of marks, with nothing to decode. With no digit in it, no other
/// notation need be tried.
fn plainly_drawn(bytes: &[u8]) -> Option<(Position, &str)> {
    let text = str::from_utf8(bytes)
        .ok()
        .filter(|text| text.contains('.') && !text.contains(['0', '1']))?;
    let lines: Vec<Line> =
        (1..).zip(text.lines()).map(|(number, text)| Line { number, text }).collect();
    Some((forms::plain(&lines)?, text))
}

#[derive(Default)]
struct Board(Option<Position>);

impl Meaning for Board {
    type Of = Position;

    fn of(&mut self, line: usize, written: Written, _: Wanted) -> Result<&Position> {
        Ok(self.0.insert(board_of(line, written)?))
    }
}

/// Some kinds of list say too little to be a board.
fn board_of(line: usize, written: Written) -> Result<Position> {
    let ambiguous =
        |cause: &str| Error::syntax(line, format!("this is ambiguous: {cause}; draw the board"));
    let rows = match written {
        Written::Board(position) => return Ok(position.clone()),
        Written::Rows(rows) => rows,
        Written::Pairs(_) | Written::Chess(_) => {
            return Err(ambiguous(
                "a list of squares gives no size, and could be queens or blocked squares",
            ));
        }
    };
    let first = u32::from(!rows.contains(&0));
    let mut sorted = rows.to_vec();
    sorted.sort_unstable();
    // A 0 or a repeat could also stand for a column with no queen.
    if !sorted.into_iter().eq(first..first + rows.len() as u32) {
        return Err(ambiguous("numbers are a board only if they name each row once"));
    }
    let queens =
        rows.iter().zip(1..).map(|(row, column)| Square::new((row + 1 - first) as usize, column));
    let board = Position::new(rows.len()).and_then(|board| board.with_squares(queens, []));
    board.map_err(|error| Error::syntax(line, error.to_string()))
}

fn note(position: &Position, notation: &str, skipped: &Skipped, text: &str) -> Option<String> {
    let size = position.size();
    let queens = position.queens().len();
    let blocked = position.blocked().len();
    let has = |mark: char| text.lines().any(|line| line.contains(mark) && !prose::is_text(line));
    // Each of these is a queen or an open square on some sites.
    let mut doubtful = vec!['*', '#', 'X'];
    doubtful.extend((queens == 0 && blocked == size).then_some('x'));
    doubtful.retain(|&mark| blocked > 0 && has(mark));
    let mut remarks = Vec::from_iter(skipped.note());
    remarks.extend(doubtful.iter().map(|mark| format!("`{mark}` is a blocked square.")));
    // Cells, labels and a matrix's digits each leave a choice to the reader.
    let is_plain = |line: &str| {
        prose::lone_number(line) == Some(size)
            || line.chars().all(|mark| mark == ' ' || cells::of_mark(mark).is_some())
    };
    let is_plain = text.lines().all(is_plain) && !(has('0') && has('1'));
    if notation == forms::DRAWN && is_plain && remarks.is_empty() {
        return None;
    }
    let queens = text::plural(queens, "queen");
    let blocked = text::plural(blocked, "blocked square");
    remarks.insert(0, format!("Read as {notation}: {size}×{size}, with {queens} and {blocked}."));
    Some(remarks.join(" "))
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
