//! `queens list`.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::ValueEnum;

use super::args::{self, ThreadArgs};
use super::board::{self, BoardArgs};
use super::failure::{Failure, Outcome};
use super::io;
use super::lines::Lines;
use super::picture::{self, Scene, rows_of};
use super::terminal::Terminal;

/// Solutions that trickle in are passed on at least this often, rather than kept for a full buffer.
const FLUSH_EVERY: Duration = Duration::from_millis(20);

/// The most boards on a sheet.
const MAX_SHEET: usize = 1000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Rows,
    Board,
    Matrix,
    Jsonl,
    /// A sheet of up to 1,000 boards
    Svg,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    board: BoardArgs,
    /// List only the least solution of each class under the board's rotations and reflections
    #[arg(long)]
    unique: bool,
    /// Stop after this many
    #[arg(long, value_name = "K", value_parser = args::whole_number, allow_negative_numbers = true)]
    limit: Option<usize>,
    /// The output's form
    #[arg(long, default_value = "rows")]
    format: Format,
    #[command(flatten)]
    threads: ThreadArgs,
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let counter = args.threads.counter().subset(board::subset(args.unique));
    let puzzle = args.board.puzzle(terminal)?;
    let mut solutions = counter.solutions(&puzzle)?;
    io::end_with_the_reader();
    let position = queens::Position::from(puzzle);
    if args.format == Format::Svg {
        let sheet: Vec<_> = solutions
            .take(args.limit.unwrap_or(usize::MAX).min(MAX_SHEET + 1))
            .map(|solution| Scene::of_solution(&rows_of(&solution), Some(&position)))
            .collect();
        if sheet.len() > MAX_SHEET {
            return Err(Failure::input(
                "a sheet is limited to 1,000 boards; use --limit, --unique or --queen",
            ));
        }
        return io::write(|out| picture::svg(out, position.size(), &sheet));
    }
    let marked = std::io::stdout().is_terminal().then_some(&position);
    let lines = Lines::new(args.format == Format::Jsonl);
    let mut flushed: Option<Instant> = None;
    io::write(|out| {
        for number in 0..args.limit.unwrap_or(usize::MAX) {
            let Some(solution) = solutions.next() else { break };
            if let Format::Rows | Format::Jsonl = args.format {
                lines.write(out, solution.rows())?;
            } else {
                let draw = if args.format == Format::Board { Scene::board } else { Scene::matrix };
                out.write_all(if number == 0 { b"" } else { b"\n" })?;
                draw(
                    &Scene::of_solution(&rows_of(&solution), marked),
                    out,
                    terminal.colours_stdout(),
                )?;
            }
            if solutions.size_hint().0 == 0
                && flushed.is_none_or(|flushed| flushed.elapsed() >= FLUSH_EVERY)
            {
                out.flush()?;
                flushed = Some(Instant::now());
            }
        }
        Ok(())
    })
}
