//! `queens check`.

mod all;
mod repeats;
mod source;

use std::path::Path;

use all::Answers;
use queens::{Checked, Error, MAX_POSITION_SIZE, MAX_SIZE, Position, Puzzle, Square};
use repeats::Repeats;
use serde::Serialize;
use serde_json::json;
use source::Source;

use crate::cli::shared::args::TextOrJson;
use crate::cli::shared::board::{self, SquareArgs};
use crate::cli::shared::failure::{CHECK_FAILED, Failure, Outcome};
use crate::cli::shared::terminal::Terminal;
use crate::cli::shared::{format, io};

#[derive(clap::Args)]
#[command(
    override_usage = "queens check [OPTIONS] <ROW>...\n       queens check [OPTIONS] [N] [FILE]"
)]
pub struct Args {
    /// A solution, such as 2 4 1 3 or b4 d3 a2 c1; or the board's size, a file of answers, or both [default: the answers on stdin]
    #[arg(value_name = "ROW", allow_negative_numbers = true)]
    rows: Vec<String>,
    /// The answers must be all the solutions, each once
    #[arg(long)]
    all: bool,
    /// With --all: one solution of each class under the board's rotations and reflections
    #[arg(long, requires = "all")]
    unique: bool,
    /// The output's form
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    puzzle: SquareArgs,
}

#[derive(Serialize)]
struct Json {
    valid: bool,
    solutions: usize,
    /// The board's size, if all have the same.
    n: Option<usize>,
    /// The solutions that repeat an earlier one, if all could be compared.
    repeats: Option<usize>,
    /// Whether they are all the solutions, if that was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    complete: Option<bool>,
}

/// The puzzle that the solutions must be of.
struct Demands<'a> {
    flags: &'a SquareArgs,
    board: Option<Position>,
    /// Any will do, if there is none.
    size: Option<usize>,
    /// The queens and the blocked squares of the flags, on a board of the last size that was met.
    squares: Option<(usize, [Vec<Square>; 2])>,
}

impl Demands<'_> {
    /// The puzzle for a board of this size, which all answers must have from now on.
    fn settle(&mut self, size: usize) -> Outcome<Puzzle> {
        if size > MAX_SIZE {
            return Err(Failure::input(format!(
                "N = {size} is past the limit of {MAX_SIZE} for --all"
            )));
        }
        self.size = Some(size);
        let board = self.board.clone().map_or_else(|| Position::new(size), Ok)?;
        let [queens, blocked] = self.flags.squares(size)?;
        Ok(board.with_squares(queens, blocked)?.try_into()?)
    }

    /// What keeps a solution from being one of this puzzle.
    fn fault(&mut self, rows: &[u32]) -> Outcome<Option<String>> {
        let size = rows.len();
        if let Some(wanted) = self.size.filter(|&wanted| wanted != size) {
            return Ok(Some(format!(
                "this is a solution for N = {size}, but the board is {wanted}×{wanted}"
            )));
        }
        let (_, [given, blocked]) = match &mut self.squares {
            Some(known) if known.0 == size => known,
            other => other.insert((size, self.flags.squares(size)?)),
        };
        let has_queen = |square: &&Square| rows[square.column - 1] as usize == square.row;
        let mut given = given.iter().chain(self.board.iter().flat_map(Position::queens));
        if let Some(square) = given.find(|square| !has_queen(square)) {
            return Ok(Some(format!(
                "this is a solution, but not of this puzzle: it has no queen on the given square \
                 {square}"
            )));
        }
        let mut blocked = blocked.iter().chain(self.board.iter().flat_map(Position::blocked));
        Ok(blocked.find(has_queen).map(|square| {
            format!(
                "this is a solution, but not of this puzzle: it has a queen on the blocked square \
                 {square}"
            )
        }))
    }
}

/// What is known of the solutions that have been read.
struct Seen {
    solutions: usize,
    /// That of the first.
    size: Option<usize>,
    /// The first solution of another size: its line, and its size.
    other_size: Option<(usize, usize)>,
    last_line: usize,
    is_one_a_line: bool,
    repeats: Repeats,
}

impl Seen {
    fn new() -> Seen {
        Seen {
            solutions: 0,
            size: None,
            other_size: None,
            last_line: 0,
            is_one_a_line: true,
            repeats: Repeats::new(),
        }
    }

    fn add(&mut self, solution: Checked) {
        self.is_one_a_line &= solution.line == self.last_line + 1 || self.solutions == 0;
        self.last_line = solution.line;
        let size = solution.rows.len();
        if *self.size.get_or_insert(size) != size {
            self.other_size.get_or_insert((solution.line, size));
        }
        self.solutions += 1;
        self.repeats.add(solution);
    }

    fn report(&self, format: TextOrJson, terminal: &Terminal) -> Outcome {
        let solutions = self.solutions;
        if let (Some(first), Some((line, other))) = (self.size, self.other_size) {
            terminal.warn(&format!(
                "They are not all of one size: the first has N = {first}, and line {line} has N = {other}."
            ));
        }
        match (format, self.size.filter(|_| self.other_size.is_none())) {
            (TextOrJson::Json, n) => {
                let repeats = self.repeats.exact();
                io::write_json(&Json { valid: true, solutions, n, repeats, complete: None })?
            }
            (_, Some(size)) if solutions == 1 => {
                io::write_line(format_args!("This is a solution for N = {size}."))?
            }
            _ if self.is_one_a_line => {
                io::write_line(format_args!("All {solutions} lines are solutions."))?
            }
            _ => io::write_line(format_args!("All {solutions} positions are solutions."))?,
        }
        if let Some(note) = self.repeats.note() {
            terminal.note(&note);
        }
        Ok(())
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let (source, size) = Source::of(&args.rows, args.all)?;
    if matches!(source, Source::Stdin) && args.puzzle.board.as_deref() == Some(Path::new("-")) {
        return Err(Failure::input(
            "stdin cannot be both the board and the solutions; put one in a file",
        ));
    }
    let board = args.puzzle.read(size, MAX_POSITION_SIZE, terminal)?;
    let size = size.or(board.as_ref().map(Position::size));
    let mut demands = Demands { flags: &args.puzzle, board, size, squares: None };
    let subset = board::subset(args.unique);
    let mut answers = match size {
        Some(size) if args.all => Some(Answers::new(demands.settle(size)?, subset)),
        _ => None,
    };

    let mut seen = Seen::new();
    let outcome = queens::check_for_size(size, source.open()?, |solution| {
        if let Some(fault) = demands.fault(solution.rows)? {
            return Err(Failure::new(CHECK_FAILED, format!("line {}: {fault}", solution.line)));
        }
        if args.all && answers.is_none() {
            answers = Some(Answers::new(demands.settle(solution.rows.len())?, subset));
        }
        seen.add(solution);
        answers.as_mut().map_or(Ok(()), |answers| answers.add(solution))
    });
    let solutions = seen.solutions;
    let skipped = outcome.map_err(|failure: Failure| {
        let valid = (failure.code == CHECK_FAILED).then_some(false);
        source.locate(failure).with(json!({ "valid": valid, "solutions": solutions }))
    })?;
    if let Some(note) = skipped.note() {
        terminal.note(&note);
    }

    match answers {
        Some(answers) => {
            answers.judge().map_err(|failure| {
                let verdict = json!({ "valid": true, "complete": false, "solutions": solutions });
                source.locate(failure).with(verdict)
            })?;
            report_complete(&args, answers.puzzle.size(), solutions)
        }
        None if solutions == 0 => {
            Err(Error::NothingToCheck("there are no rows here".into()).into())
        }
        None => seen.report(args.format, terminal),
    }
}

fn report_complete(args: &Args, size: usize, solutions: usize) -> Outcome {
    if args.format == TextOrJson::Json {
        let n = Some(size);
        return io::write_json(&Json {
            valid: true,
            solutions,
            n,
            repeats: Some(0),
            complete: Some(true),
        });
    }
    let board = if args.puzzle.is_empty() { format!("N = {size}") } else { "this puzzle".into() };
    let how = if args.unique { ", up to rotation and reflection" } else { "" };
    let number = format::grouped(solutions as u128);
    io::write_line(match solutions {
        0 => format!("There is no answer here, and {board} has no solution."),
        1 => format!("This is the only solution for {board}{how}."),
        _ => format!("These are all {number} solutions for {board}{how}, each once."),
    })
}
