//! The flags that several commands share, and the parsers of their values.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use queens::{Counter, Engine, MAX_SIZE, MAX_THREADS, Puzzle, Simd, Square, Subset};
use serde::Serialize;

use super::failure::{Failure, Outcome};
use super::io;
use super::terminal::Terminal;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct BoardArgs {
    /// The board's size, from 0 to 32; it may be left out with --board
    #[arg(value_name = "N", value_parser = whole_number, allow_negative_numbers = true, required_unless_present = "board")]
    pub size: Option<usize>,
    /// This square holds a queen: 3,2 from the top left, or b6 as in chess. Repeatable
    #[arg(long, value_name = "SQUARE", value_parser = place, help_heading = "Board")]
    queen: Vec<Place>,
    /// This square holds no queen, but attacks pass through it. Repeatable
    #[arg(long, value_name = "SQUARE", value_parser = place, help_heading = "Board")]
    block: Vec<Place>,
    /// A drawn board, with `.` open, `*` blocked and `Q` a queen, or a FEN line; `-` is stdin
    #[arg(long, value_name = "FILE", help_heading = "Board")]
    board: Option<PathBuf>,
}

impl BoardArgs {
    pub fn has_flags(&self) -> bool {
        !self.queen.is_empty() || !self.block.is_empty() || self.board.is_some()
    }

    pub fn subset(&self, unique: bool) -> Outcome<Subset> {
        match unique {
            true if self.has_flags() => {
                Err(Failure::input("--unique cannot be used with --queen, --block or --board"))
            }
            true => Ok(Subset::Unique),
            false => Ok(Subset::All),
        }
    }

    /// The puzzle, with a note if its given squares plainly leave no solution.
    pub fn puzzle(&self, terminal: &Terminal) -> Outcome<Puzzle> {
        let mut puzzle = match &self.board {
            None => Puzzle::new(self.size.unwrap_or_default())?,
            Some(path) => {
                io::read(path, 1, |bytes| match (Puzzle::from_drawing(bytes)?, self.size) {
                    (drawn, Some(size)) if size != drawn.size() => Err(Failure::input(format!(
                        "the board is {0}×{0}, but N is {size}; leave N out",
                        drawn.size()
                    ))),
                    (drawn, _) => Ok(drawn),
                })?
            }
        };
        let size = puzzle.size();
        puzzle = self
            .queen
            .iter()
            .try_fold(puzzle, |puzzle, place| Outcome::Ok(puzzle.with_queen(place.on(size)?)?))?;
        puzzle = self
            .block
            .iter()
            .try_fold(puzzle, |puzzle, place| Outcome::Ok(puzzle.with_block(place.on(size)?)?))?;
        if let Some((a, b)) = puzzle.attacking_pair() {
            terminal.note(&format!(
                "The queens on {a} and {b} attack each other, so there is no solution."
            ));
        } else if let Some(square) =
            puzzle.queens().iter().find(|square| puzzle.blocked().contains(square))
        {
            terminal.note(&format!(
                "Square {square} is both given and blocked, so there is no solution."
            ));
        }
        Ok(puzzle)
    }
}

/// A square as it was typed. A rank counts from the bottom, so it needs the board's size.
#[derive(Clone)]
enum Place {
    Square(Square),
    Chess { text: String, column: usize, rank: usize },
}

impl Place {
    fn on(&self, size: usize) -> Outcome<Square> {
        match *self {
            Place::Square(square) => Ok(square),
            Place::Chess { column, rank, .. } if column <= size && (1..=size).contains(&rank) => {
                Ok(Square::new(size + 1 - rank, column))
            }
            Place::Chess { ref text, .. } => Err(Failure::input(format!(
                "square {text} is off the {size}×{size} board; a1 is the bottom left"
            ))),
        }
    }
}

fn place(text: &str) -> Result<Place, String> {
    let text = text.trim();
    let (file, rank) = text.split_at(text.find(|digit: char| digit.is_ascii_digit()).unwrap_or(0));
    let chess = || {
        Some(Place::Chess {
            text: text.into(),
            column: queens::internal::file_number(file)?,
            rank: rank.parse().ok()?,
        })
    };
    text.parse()
        .ok()
        .map(Place::Square)
        .or_else(chess)
        .ok_or("expected ROW,COLUMN such as 3,2, or a chess square such as b6".into())
}

/// A puzzle in JSON. Squares are `[row, column]`.
#[derive(Serialize)]
pub struct BoardJson {
    n: usize,
    unique: bool,
    queens: Vec<[usize; 2]>,
    blocked: Vec<[usize; 2]>,
}

impl BoardJson {
    pub fn new(puzzle: &Puzzle, subset: Subset) -> BoardJson {
        let pairs =
            |squares: &[Square]| squares.iter().map(|square| [square.row, square.column]).collect();
        BoardJson {
            n: puzzle.size(),
            unique: subset == Subset::Unique,
            queens: pairs(puzzle.queens()),
            blocked: pairs(puzzle.blocked()),
        }
    }
}

#[derive(clap::Args)]
pub struct ThreadArgs {
    /// Worker threads [default: the CPUs allowed]
    #[arg(long, short, value_name = "T", value_parser = thread_count, allow_negative_numbers = true, help_heading = "Run")]
    threads: Option<usize>,
}

impl ThreadArgs {
    pub fn counter(&self) -> Counter {
        self.threads.map_or_else(Counter::new, |threads| Counter::new().threads(threads))
    }
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    threads: ThreadArgs,
    /// The method; `auto` takes the faster one for the board
    #[arg(long, value_parser = engine(), default_value = "auto", help_heading = "Run")]
    pub engine: Engine,
    /// How the work is cut into units; 2 is for even plain boards, and 3 turns a board first [default: the fastest]
    #[arg(long, value_name = "P", value_parser = clap::value_parser!(u32).range(1..=3), help_heading = "Run")]
    pub partition: Option<u32>,
    /// The vector instructions
    #[arg(long, value_parser = simd(), default_value = "auto", help_heading = "Run")]
    simd: Simd,
    /// The columns that `backtrack` expands into subproblems
    #[arg(long, value_name = "D", value_parser = whole_number, allow_negative_numbers = true, help_heading = "Run")]
    depth: Option<usize>,
    /// A cap on peak memory, such as 512M or 4G [default: fits the machine and its cgroup]
    #[arg(long, value_name = "SIZE", value_parser = byte_size, help_heading = "Run")]
    memory: Option<u64>,
}

impl RunArgs {
    pub fn counter(&self) -> Counter {
        let counter = self.threads.counter().engine(self.engine).simd(self.simd);
        let counter = self.depth.into_iter().fold(counter, Counter::depth);
        let counter = self.partition.into_iter().fold(counter, Counter::partition);
        self.memory.into_iter().fold(counter, Counter::memory)
    }
}

/// A parser for the values that the library names.
fn one_of<T: Copy + Send + Sync + FromStr<Err = queens::Error>>(
    names: &'static [(T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().map(|&(_, name)| name)).try_map(|name| name.parse::<T>())
}

pub fn engine() -> impl TypedValueParser<Value = Engine> {
    one_of(Engine::NAMES)
}

pub fn simd() -> impl TypedValueParser<Value = Simd> {
    one_of(Simd::NAMES)
}

/// A seed that differs from run to run. It is short enough to type, and exact in any JSON reader.
pub fn fresh_seed() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(()) >> 32
}

pub fn whole_number(text: &str) -> Result<usize, String> {
    text.parse().map_err(|error: std::num::ParseIntError| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "this is past the limit".into(),
        _ => "expected a whole number, 0 or more".into(),
    })
}

pub fn above_zero(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|&number| number > 0)
        .ok_or("expected a whole number, 1 or more".into())
}

pub fn board_size(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|&size| size <= MAX_SIZE)
        .ok_or(format!("expected a size from 0 to {MAX_SIZE}"))
}

pub fn thread_count(text: &str) -> Result<usize, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|threads| (1..=MAX_THREADS).contains(threads))
        .ok_or(format!("expected 1 to {MAX_THREADS} threads"))
}

/// Every unit is a power of 1024, however it is spelled, as in Slurm and `ulimit`.
fn byte_size(text: &str) -> Result<u64, String> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .map_err(|_| "expected a size such as 512M, 4G or 1.5GiB".into())
}

/// A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let parsed = bare.or_else(|| slurm_time(text)).or_else(|| humantime::parse_duration(text).ok());
    parsed
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a time above zero, such as 90s, 45m, 12h, 4:00:00 or 2-00:00:00".into())
}

/// `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`, as `sbatch --time` reads them.
fn slurm_time(text: &str) -> Option<Duration> {
    let numbers: Vec<u32> = text
        .replacen('-', ":", 1)
        .split(':')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    let units: &[u64] =
        match (text.find(['-', ':']).map(|place| &text[place..=place]), numbers.len()) {
            (Some("-"), 2..=4) => &[86_400, 3600, 60, 1],
            _ if text.contains('-') => return None,
            (_, 3) => &[3600, 60, 1],
            (_, 2) => &[60, 1],
            _ => return None,
        };
    Some(Duration::from_secs(
        numbers.into_iter().zip(units).map(|(number, unit)| u64::from(number) * unit).sum(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_powers_of_1024() {
        let sizes =
            ["512M", "4G", "4GiB", "1.5gb", "2 k", "100"].map(|text| byte_size(text).unwrap());
        assert_eq!(sizes, [512 << 20, 4 << 30, 4 << 30, 3 << 29, 2048, 100]);
        assert!(["", "G", "-1G", "4X", "nan"].iter().all(|text| byte_size(text).is_err()));
    }

    #[test]
    fn durations_take_units() {
        assert_eq!(
            ["90s", "45m", "12h", "7"].map(|text| duration(text).unwrap().as_secs()),
            [90, 2700, 43_200, 7]
        );
        assert_eq!(
            ["30:05", "4:00:00", "2-00:00:00", "1-2", "1-2:03"]
                .map(|text| duration(text).unwrap().as_secs()),
            [1805, 14_400, 172_800, 93_600, 93_780]
        );
        assert!(
            ["0", "0s", "-5", "soon", "inf", "0:00", "1:2-3", "1:2:3:4", "1-2-3", "4:"]
                .iter()
                .all(|text| duration(text).is_err())
        );
    }
}
