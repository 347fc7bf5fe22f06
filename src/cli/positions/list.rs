//! `queens list`.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use queens::{Position, Solution};

use super::lines::{DrawnLines, RowPrinter};
use super::list_meter::ListMeter;
use super::picture::{Look, Scene, rows_of};
use super::svg;
use crate::cli::shared::args::{self, ThreadArgs};
use crate::cli::shared::board::{self, BoardArgs};
use crate::cli::shared::failure::{Failure, Outcome};
use crate::cli::shared::io;
use crate::cli::shared::terminal::Terminal;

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
    let position = Position::from(puzzle.clone());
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
        return io::write(|out| svg::boards(out, position.size(), &sheet));
    }
    let marked = std::io::stdout().is_terminal().then_some(&position);
    let lines = RowPrinter::new(args.format == Format::Jsonl);
    let mut printer = Printer {
        format: args.format,
        lines,
        drawn: DrawnLines::default(),
        marked,
        look: Look::of_stdout(terminal),
    };
    let limit = args.limit.unwrap_or(usize::MAX);
    let mut meter = ListMeter::new(&counter, &puzzle, limit, terminal);
    let mut flushed: Option<Instant> = None;
    io::write(|out| {
        for number in 0..limit {
            let Some(solution) = solutions.next() else { break };
            printer.write(out, number, &solution)?;
            let may_wait = solutions.size_hint().0 == 0;
            if may_wait && flushed.is_none_or(|flushed| flushed.elapsed() >= FLUSH_EVERY) {
                out.flush()?;
                flushed = Some(Instant::now());
                meter.show(number + 1, || printer.length(&solution));
            }
        }
        Ok(())
    })
}

/// Writes solutions as text.
struct Printer<'a> {
    format: Format,
    lines: RowPrinter,
    drawn: DrawnLines,
    /// The board, if its given and blocked squares are to show.
    marked: Option<&'a Position>,
    look: Look,
}

impl Printer<'_> {
    #[inline]
    fn write(
        &mut self,
        out: &mut impl Write,
        number: usize,
        solution: &Solution,
    ) -> std::io::Result<()> {
        if let Format::Rows | Format::Jsonl = self.format {
            return self.lines.write(out, solution.rows());
        }
        let draw = if self.format == Format::Board { Scene::board } else { Scene::matrix };
        out.write_all(if number == 0 { b"" } else { b"\n" })?;
        self.drawn.write(out, solution.rows(), |text| {
            draw(&Scene::of_solution(&rows_of(solution), self.marked), text, self.look)
        })
    }

    /// The bytes that each solution takes.
    fn length(&mut self, solution: &Solution) -> usize {
        let mut text = Vec::new();
        _ = self.write(&mut text, 1, solution);
        text.len()
    }
}
