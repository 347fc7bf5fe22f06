//! `queens check`.

use std::io::{BufRead, BufReader};

use encoding_rs_io::DecodeReaderBytesBuilder;
use queens::{Error, internal};

use super::failure::{Failure, Outcome, UNFINISHED};
use super::solve::MAX_ROWS;
use super::{format, io};

#[derive(clap::Args)]
pub struct Args {
    /// The row of the queen in each column, such as 2 4 1 3 [default: each line of stdin]
    #[arg(value_name = "ROW", allow_negative_numbers = true)]
    rows: Vec<String>,
}

/// Reads solutions a byte at a time, since one line may be most of a gigabyte.
#[derive(Default)]
struct Checker {
    rows: Vec<u32>,
    number: Option<u32>,
    /// The lines that have ended, and those of them that were solutions.
    lines: usize,
    solutions: usize,
    last_size: usize,
    is_after_return: bool,
}

impl Checker {
    #[inline]
    fn take(&mut self, byte: u8) -> Outcome {
        match byte {
            b'0'..=b'9' => {
                let tens = self.number.unwrap_or(0).saturating_mul(10);
                self.number = Some(tens.saturating_add((byte - b'0').into()));
            }
            0 => return Ok(()),
            b'\n' if self.is_after_return => {}
            b'\n' | b'\r' => self.end_line()?,
            b' ' | b'\t' | b',' | b';' | b'"' | b'[' | b']' | b'(' | b')' | 0x1a => {
                self.end_number()?
            }
            // The two bytes of a no-break space.
            0xc2 | 0xa0 => self.end_number()?,
            _ => {
                return Err(Failure::input(format!(
                    "expected rows such as `2 4 1 3`, but found `{}`",
                    byte.escape_ascii()
                )));
            }
        }
        self.is_after_return = byte == b'\r';
        Ok(())
    }

    #[inline]
    fn end_number(&mut self) -> Outcome {
        self.rows.extend(self.number.take());
        if self.rows.len() > MAX_ROWS {
            return Err(Failure::input(format!(
                "this is past the limit of {} queens",
                format::grouped(MAX_ROWS as u128)
            )));
        }
        Ok(())
    }

    fn end_line(&mut self) -> Outcome {
        self.end_number()?;
        if !self.rows.is_empty() {
            internal::check_rows(self.rows.iter().map(|&row| row as usize)).map_err(|error| {
                match error {
                    Error::OffBoard(square, size) => Failure::input(format!(
                        "column {} has row {}, but {} need rows from 1 to {size}",
                        square.column,
                        square.row,
                        format::plural(size, "queen")
                    )),
                    other => other.into(),
                }
            })?;
            (self.solutions, self.last_size) = (self.solutions + 1, self.rows.len());
        }
        self.rows.clear();
        self.lines += 1;
        Ok(())
    }

    fn take_stdin(&mut self) -> Outcome {
        let decoded = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(std::io::stdin().lock());
        let mut input = BufReader::with_capacity(64 << 10, decoded);
        loop {
            let bytes = input
                .fill_buf()
                .map_err(|error| Failure::input(format!("cannot be read: {error}")))?;
            if bytes.is_empty() {
                return self.end_line();
            }
            bytes.iter().try_for_each(|&byte| self.take(byte))?;
            let length = bytes.len();
            input.consume(length);
        }
    }
}

pub fn run(args: Args) -> Outcome {
    let mut checker = Checker::default();
    if args.rows.is_empty() {
        checker
            .take_stdin()
            .map_err(|failure| failure.in_file(&format!("stdin: line {}", checker.lines + 1)))?;
    } else {
        args.rows.join(" ").bytes().chain([b'\n']).try_for_each(|byte| checker.take(byte))?;
    }
    match checker.solutions {
        0 => Err(Failure::new(UNFINISHED, "there are no rows here, so nothing was checked")),
        1 => io::write_line(format_args!("This is a solution for N = {}.", checker.last_size)),
        solutions => io::write_line(format_args!("All {solutions} lines are solutions.")),
    }
}
