//! The flags that describe a board, and a board in JSON.

use std::path::PathBuf;

use queens::{MAX_POSITION_SIZE, MAX_SIZE, Position, Puzzle, Square, Subset};
use serde::Serialize;

use super::args::whole_number;
use super::failure::{Failure, Outcome};
use super::io;
use super::terminal::Terminal;

/// Enough for the largest board, in colour.
const MOST_MEBIBYTES: u64 = 64;

/// What is on a board.
#[derive(clap::Args)]
pub struct SquareArgs {
    /// This square holds a queen: 3,2 from the top left, or b6 as in chess. Repeatable
    #[arg(long, value_name = "SQUARE", value_parser = square, help_heading = "Board")]
    queen: Vec<String>,
    /// This square holds no queen, but attacks pass through it. Repeatable
    #[arg(long, value_name = "SQUARE", value_parser = square, help_heading = "Board")]
    block: Vec<String>,
    /// A board: drawn with `.` open, `*` blocked and `Q` a queen, or as FEN or lists; `-` is stdin
    #[arg(long, value_name = "FILE", help_heading = "Board")]
    pub board: Option<PathBuf>,
}

/// A rank counts from the bottom, so a square stays text until the board's size is known.
fn square(text: &str) -> Result<String, &'static str> {
    let is_chess = text.trim().starts_with(char::is_alphabetic)
        && text.trim().ends_with(|digit: char| digit.is_ascii_digit());
    if is_chess || text.parse::<Square>().is_ok() {
        Ok(text.into())
    } else {
        Err("expected ROW,COLUMN such as 3,2, or a chess square such as b6")
    }
}

impl SquareArgs {
    pub fn is_empty(&self) -> bool {
        self.queen.is_empty() && self.block.is_empty() && self.board.is_none()
    }

    /// The board in the file, if one was named. `size` is N, if that was given too.
    pub fn read(
        &self,
        size: Option<usize>,
        limit: usize,
        terminal: &Terminal,
    ) -> Outcome<Option<Position>> {
        let Some(path) = &self.board else { return Ok(None) };
        let mebibytes = if limit > MAX_SIZE { MOST_MEBIBYTES } else { 1 };
        let reading = io::read(path, mebibytes, |bytes| {
            let reading = Position::read_for_size(size, bytes)?;
            let fault = match (reading.position.size(), size) {
                (drawn, _) if drawn > limit => {
                    format!("the board is {drawn}×{drawn}, and the limit is {limit}")
                }
                (drawn, Some(size)) if drawn != size => {
                    format!("the board is {drawn}×{drawn}, but N is {size}; leave N out")
                }
                _ => return Ok(reading),
            };
            Err(Failure::input(fault))
        })?;
        if let Some(note) = &reading.note {
            terminal.note(note);
        }
        Ok(Some(reading.position))
    }

    /// The squares of `--queen` and of `--block`, on a board of this size.
    pub fn squares(&self, size: usize) -> Outcome<[Vec<Square>; 2]> {
        let on_board = |texts: &[String]| {
            texts.iter().map(|text| Square::on_board(text, size)).collect::<Result<Vec<_>, _>>()
        };
        Ok([on_board(&self.queen)?, on_board(&self.block)?])
    }
}

#[derive(clap::Args)]
pub struct BoardArgs {
    /// The board's size, from 0 to 32; it may be left out with --board
    #[arg(value_name = "N", value_parser = whole_number, allow_negative_numbers = true, required_unless_present = "board")]
    pub size: Option<usize>,
    #[command(flatten)]
    pub squares: SquareArgs,
}

impl BoardArgs {
    /// A board that may be too large to count on.
    pub fn position(&self, terminal: &Terminal) -> Outcome<Position> {
        self.up_to(MAX_POSITION_SIZE, terminal)
    }

    /// The puzzle, with a note if its given squares plainly leave no solution.
    pub fn puzzle(&self, terminal: &Terminal) -> Outcome<Puzzle> {
        // This refuses a size that is too large in terms of the right limit.
        Puzzle::new(self.size.unwrap_or(0))?;
        let position = self.up_to(MAX_SIZE, terminal)?;
        note_any_clash(&position, terminal);
        Ok(Puzzle::try_from(position)?)
    }

    fn up_to(&self, limit: usize, terminal: &Terminal) -> Outcome<Position> {
        let position = match self.squares.read(self.size, limit, terminal)? {
            Some(drawn) => drawn,
            None => Position::new(self.size.unwrap_or(0))?,
        };
        let [queens, blocked] = self.squares.squares(position.size())?;
        Ok(position.with_squares(queens, blocked)?)
    }
}

/// Says so if the given squares plainly leave no solution.
pub fn note_any_clash(position: &Position, terminal: &Terminal) {
    let is_blocked = |square: &&Square| position.blocked().binary_search(square).is_ok();
    if let Some((a, b)) = position.attacking_pair() {
        terminal.note(&format!(
            "The queens on {a} and {b} attack each other, so there is no solution."
        ));
    } else if let Some(square) = position.queens().iter().find(is_blocked) {
        terminal
            .note(&format!("Square {square} is both given and blocked, so there is no solution."));
    }
}

/// What `--unique` asks for.
pub fn subset(is_unique: bool) -> Subset {
    if is_unique { Subset::Unique } else { Subset::All }
}

/// Squares in JSON: `[row, column]`.
pub fn pairs(squares: &[Square]) -> Vec<[usize; 2]> {
    squares.iter().map(|square| [square.row, square.column]).collect()
}

/// A puzzle in JSON.
#[derive(Serialize)]
pub struct BoardJson {
    n: usize,
    unique: bool,
    queens: Vec<[usize; 2]>,
    blocked: Vec<[usize; 2]>,
}

impl BoardJson {
    pub fn new(puzzle: &Puzzle, subset: Subset) -> BoardJson {
        BoardJson {
            n: puzzle.size(),
            unique: subset == Subset::Unique,
            queens: pairs(puzzle.queens()),
            blocked: pairs(puzzle.blocked()),
        }
    }
}
