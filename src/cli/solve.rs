//! `queens solve`.

use std::io::{IsTerminal, Write};

use clap::ValueEnum;
use queens::{Counter, MAX_SIZE, Puzzle};

use super::board::BoardArgs;
use super::failure::{Failure, Outcome, UNFINISHED};
use super::terminal::Terminal;
use super::{draw, format, io};

const MAX_DRAWN: usize = 1000;
pub const MAX_ROWS: usize = 100_000_000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Board,
    Matrix,
    Rows,
    Svg,
}

#[derive(clap::Args)]
#[command(mut_arg("size", |size| size.help(
    "The board's size. Up to 32 the solution is the lexicographically first. \
     A plain board may go to 1,000, or to 100,000,000 as `rows`"
)))]
pub struct Args {
    #[command(flatten)]
    board: BoardArgs,
    /// The output's form
    #[arg(long, default_value = "board")]
    format: Format,
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let none = || Failure::new(UNFINISHED, "this board has no solution");
    match args.board.size {
        Some(size) if size > MAX_SIZE && args.board.squares.is_empty() => {
            if size > MAX_ROWS || (size > MAX_DRAWN && args.format != Format::Rows) {
                let [drawn, rows] =
                    [MAX_DRAWN, MAX_ROWS].map(|limit| format::grouped(limit as u128));
                return Err(Failure::input(format!(
                    "N = {size} is past the limit: {drawn} for a drawn board, and {rows} with --format rows"
                )));
            }
            print(queens::construct(size).ok_or_else(none)?, None, args.format, terminal)
        }
        _ => {
            let puzzle = args.board.puzzle(terminal)?;
            let first = Counter::new().solve(&puzzle)?.ok_or_else(none)?;
            print(first.rows().iter().map(|&row| row.into()), Some(&puzzle), args.format, terminal)
        }
    }
}

fn print(
    rows: impl Iterator<Item = usize>,
    puzzle: Option<&Puzzle>,
    format: Format,
    terminal: &Terminal,
) -> Outcome {
    let marked = puzzle.filter(|_| std::io::stdout().is_terminal());
    io::write(|out| match format {
        Format::Board => {
            draw::board(out, &rows.collect::<Vec<_>>(), marked, terminal.colours_stdout())
        }
        Format::Matrix => {
            draw::matrix(out, &rows.collect::<Vec<_>>(), marked, terminal.colours_stdout())
        }
        Format::Svg => {
            let rows: Vec<usize> = rows.collect();
            draw::svg(out, rows.len(), &[rows], puzzle)
        }
        Format::Rows => {
            for (column, row) in rows.enumerate() {
                out.write_all(if column == 0 { b"" } else { b" " })?;
                write!(out, "{row}")?;
            }
            writeln!(out)
        }
    })
}
