//! `queens judge`. The whole input is checked before any of it is answered.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use queens::text::{decode, quoted};
use queens::{Counter, Error, MAX_SIZE, Puzzle, Square};

use crate::cli::shared::failure::{Failure, Outcome};
use crate::cli::shared::format;
use crate::cli::shared::io::{self, words};

#[derive(Clone, Copy, ValueEnum)]
enum Problem {
    /// 8 Queens Chess Problem: the solutions through a square
    Uva750,
    /// Another n-Queen Problem: counts on boards with holes
    Uva11195,
}

#[derive(clap::Args)]
pub struct Args {
    /// The problem
    #[arg(ignore_case = true)]
    problem: Problem,
    /// The judge's input; `-` is stdin
    #[arg(default_value = "-")]
    file: PathBuf,
}

pub fn run(args: Args) -> Outcome {
    const LIMIT_MIB: u64 = 64;
    const LARGEST_QUICK: usize = 13;
    match args.problem {
        Problem::Uva750 => {
            answer_750(&io::read(&args.file, LIMIT_MIB, |bytes| read_750(&decode(bytes)?))?)
        }
        Problem::Uva11195 => {
            // Read twice, because millions of parsed boards would take far more memory than their text.
            let text = io::read(&args.file, LIMIT_MIB, |bytes| {
                let text = decode(bytes)?;
                read_11195(&text, |_| Ok(())).map(|()| text.clone())
            })?;
            io::end_with_the_reader();
            let (mut case, mut answers) = (0, String::new());
            let flush = |answers: &mut String| {
                io::write(|out| out.write_all(std::mem::take(answers).as_bytes()))
            };
            read_11195(&text, |puzzle| {
                // No answer waits for a slow board.
                if puzzle.size() > LARGEST_QUICK || answers.len() > 4096 {
                    flush(&mut answers)?;
                }
                case += 1;
                answers += &format!("Case {case}: {}\n", Counter::new().count(&puzzle)?.total);
                Ok(())
            })?;
            flush(&mut answers)
        }
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines()).filter(|(_, line)| words(line).next().is_some())
}

/// The row and column of each case.
fn read_750(text: &str) -> Outcome<Vec<[u8; 2]>> {
    let Some((first_number, first)) = filled_lines(text).next() else {
        return Err(Failure::at_line(1, "the input is empty; expected the number of cases"));
    };
    let mut numbers = filled_lines(text).flat_map(|(line, text)| {
        words(text).map(move |word| match word.parse::<usize>() {
            Ok(number) => Ok((line, number)),
            Err(_) => Err(Failure::at_line(
                line,
                format!("expected a whole number, not {}", quoted(word)),
            )),
        })
    });
    let promised = if words(first).count() == 2 {
        None
    } else {
        numbers.next().transpose()?.map(|(_, cases)| cases)
    };
    let mut cases = Vec::new();
    while let Some((line, row)) = numbers.next().transpose()? {
        if promised == Some(cases.len()) {
            return Err(Failure::at_line(
                line,
                format!(
                    "this is past the {} that line {first_number} promises",
                    format::plural(cases.len(), "case")
                ),
            ));
        }
        let (line, column) = numbers
            .next()
            .ok_or_else(|| Failure::at_line(line, "the last case has a row but no column"))??;
        Puzzle::new(8)?
            .with_queen(Square::new(row, column))
            .map_err(|error| Failure::at_line(line, error))?;
        cases.push([row as u8, column as u8]);
    }
    match promised {
        Some(promised) if promised != cases.len() => Err(Failure::at_line(
            first_number,
            format!(
                "this promises {}, but the input holds {}",
                format::plural(promised, "case"),
                cases.len()
            ),
        )),
        _ => Ok(cases),
    }
}

fn answer_750(cases: &[[u8; 2]]) -> Outcome {
    let mut answers: [[Option<String>; 8]; 8] = Default::default();
    for &[row, column] in cases {
        let (row, column) = (usize::from(row), usize::from(column));
        if answers[row - 1][column - 1].is_none() {
            let solutions = Counter::new()
                .threads(1)
                .solutions(&Puzzle::new(8)?.with_queen(Square::new(row, column))?)?;
            answers[row - 1][column - 1] = Some(
                (1..)
                    .zip(solutions)
                    .map(|(number, solution)| format!("{number:2}      {solution}\n"))
                    .collect(),
            );
        }
    }
    io::write(|out| {
        cases.iter().enumerate().try_for_each(|(case, &[row, column])| {
            let answer = answers[usize::from(row) - 1][usize::from(column) - 1]
                .as_deref()
                .unwrap_or_default();
            write!(
                out,
                "{}SOLN       COLUMN\n #      1 2 3 4 5 6 7 8\n\n{answer}",
                if case == 0 { "" } else { "\n" }
            )
        })
    })
}

/// The number, if a line holds one and nothing else.
fn lone_number(line: &str) -> Option<usize> {
    let [digits] = words(line).collect::<Vec<_>>()[..] else { return None };
    digits.bytes().all(|digit| digit.is_ascii_digit()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// A board from all of these lines, each with its number.
fn board(rows: &[(usize, &str)]) -> Outcome<Puzzle> {
    let drawing: Vec<&str> = rows.iter().map(|&(_, row)| row).collect();
    match drawing.join("\n").parse::<Puzzle>() {
        Ok(puzzle) if puzzle.size() == rows.len() => Ok(puzzle),
        Ok(_) => Err(Failure::at_line(
            rows[0].0,
            format!("expected {0} rows of {0} squares", rows.len()),
        )),
        Err(Error::Syntax { line, cause, .. }) => Err(Failure::at_line(rows[line - 1].0, cause)),
        Err(other) => Err(other.into()),
    }
}

/// Gives each board to `take`. The closing `0` may be left out.
fn read_11195(text: &str, mut take: impl FnMut(Puzzle) -> Outcome) -> Outcome {
    let mut lines = filled_lines(text).peekable();
    lines
        .peek()
        .ok_or_else(|| Failure::at_line(1, "the input is empty; expected a board's size"))?;
    while let Some((number, line)) = lines.next() {
        let size = match lone_number(line) {
            None => {
                return Err(Failure::at_line(
                    number,
                    format!("expected a board's size, not {}", quoted(line)),
                ));
            }
            Some(0) => {
                return lines.next().map_or(Ok(()), |(after, _)| {
                    Err(Failure::at_line(after, "this comes after the closing 0"))
                });
            }
            Some(size @ ..=MAX_SIZE) => size,
            Some(_) => {
                return Err(Failure::at_line(
                    number,
                    format!("the size {} is past the limit of {MAX_SIZE}", quoted(line)),
                ));
            }
        };
        let rows: Vec<_> =
            std::iter::from_fn(|| lines.next_if(|(_, line)| lone_number(line).is_none()))
                .take(size)
                .collect();
        if rows.len() < size {
            return Err(Failure::at_line(
                number,
                format!("this says {size}, but only {} follow", format::plural(rows.len(), "row")),
            ));
        }
        take(board(&rows)?)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_bytes_give_cases_or_a_line_number(bytes in prop_oneof![any::<Vec<u8>>(), "[0-9.* \n\r,-]{0,40}".prop_map(String::into_bytes)]) {
            let text = decode(&bytes).unwrap_or_default();
            for failure in [read_750(&text).err(), read_11195(&text, |_| Ok(())).err()].into_iter().flatten() {
                prop_assert!(failure.code == 2 && failure.message.starts_with("line "), "{failure:?}");
            }
        }
    }
}
