//! Reads any number of would-be solutions, in any notation, and checks each.
//!
//! An input of up to [`CHUNK`] bytes is read whole. A longer one is cut into chunks between its
//! positions, or, if it has a list of rows on each line, is left to [`row_lines`].

mod judge;
mod row_lines;

use std::io::{BufRead, BufReader, Read};
use std::str::FromStr;

use encoding_rs_io::DecodeReaderBytesBuilder;
use judge::Judge;
use row_lines::RowLines;

use super::entry::{Attempt, Found, Line, Written};
use super::{filled_lines, lists, pictures, settle, without_colours};
use crate::{Error, MAX_SIZE, Result, Solution, text};

const CHUNK: usize = if cfg!(test) { 1 << 10 } else { 256 << 10 };
/// The most that is held at once, where no place to cut is found.
const LONGEST_CHUNK: usize = 64 << 20;

/// A solution that [`check`] has read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Checked<'a> {
    /// The row of each column's queen, from 1, however they were written.
    pub rows: &'a [u32],
    /// The line on which it starts.
    pub line: usize,
}

/// Reads would-be solutions of any size, and gives each that is right to `each`, which may refuse it.
///
/// They may be lists of rows that count from 0 or from 1, digits that are run together, pairs, chess
/// squares, or boards as [`Position::read`](crate::Position::read) takes them. The first that is
/// wrong ends it with [`Error::WrongAnswer`], and text that is none of those with [`Error::Syntax`].
/// A stream of lines takes linear time and little memory.
///
/// ```
/// let mut all = Vec::new();
/// queens::check("[[1, 3, 0, 2], [2, 0, 3, 1]]".as_bytes(), |solution| {
///     all.push(solution.rows.to_vec());
///     Ok::<(), queens::Error>(())
/// })?;
/// assert_eq!(all, [[2, 4, 1, 3], [3, 1, 4, 2]]);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn check<E: From<Error>>(
    input: impl Read,
    mut each: impl FnMut(Checked) -> Result<(), E>,
) -> Result<(), E> {
    let mut input =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let mut pending = Vec::new();
    let mut is_whole = read_more(&mut input, &mut pending)?;
    let first_line =
        pending.trim_ascii_start().split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    if !is_whole
        && row_lines::is_one(
            &first_line.iter().copied().filter(|&byte| byte != 0).collect::<Vec<u8>>(),
        )
    {
        return check_row_lines(pending.chain(input), &mut each);
    }

    let (mut judge, mut line) = (Judge::default(), 1);
    loop {
        let end = if is_whole { pending.len() } else { place_to_cut(&pending) };
        let text = without_colours(&text::decode(&pending[..end]));
        let lines = filled_lines(&text, line);
        if lines.iter().any(super::cells::is_written) {
            for entry in positions(&lines)?.entries {
                let line = entry.line;
                each(Checked { rows: &judge.entry(entry)?, line })?;
            }
        }
        if is_whole {
            return Ok(());
        }
        line += text.lines().count();
        pending.drain(..end);
        if pending.len() > LONGEST_CHUNK {
            return Err(Error::syntax(
                line,
                "one list or board goes on past the limit of 64 MiB; put each solution on a line \
                 of its own",
            )
            .into());
        }
        is_whole = read_more(&mut input, &mut pending)?;
    }
}

fn unreadable(error: std::io::Error) -> Error {
    Error::Unreadable(format!("cannot be read: {error}"))
}

/// Reads a chunk, or as much again as is pending. Tells whether the input has ended.
fn read_more(input: &mut impl Read, pending: &mut Vec<u8>) -> Result<bool> {
    let wanted = CHUNK.max(pending.len());
    Ok(input.take(wanted as u64).read_to_end(pending).map_err(unreadable)? < wanted)
}

/// The end of the last line that surely ends a position, or 0. That is a blank line, or a line that
/// holds a position by itself, outside any brackets.
fn place_to_cut(bytes: &[u8]) -> usize {
    let (mut depth, mut end, mut ends) = (0i64, 0, Vec::new());
    for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
        let text = without_colours(&String::from_utf8_lossy(line));
        let was_outside = depth == 0;
        depth += text.matches(['[', '(', '{']).count() as i64
            - text.matches([']', ')', '}']).count() as i64;
        end += line.len();
        if was_outside && depth == 0 {
            ends.push((end, text));
        }
    }
    let is_position = |text: &str| {
        let Ok(found) = lists::attempt(&[Line { number: 1, text }]) else { return false };
        found.entries.iter().all(|entry| match &entry.written {
            Written::Rows(rows) => rows.len() > 3 && rows.iter().any(|&row| row > 1),
            Written::Pairs(pairs) => pairs.len() > 1,
            Written::Chess(squares) => squares.len() > 1,
            Written::Board(board) => board.size() > 1,
        })
    };
    ends.iter()
        .rev()
        .find(|(_, text)| text.trim().is_empty() || is_position(text))
        .map_or(0, |(end, _)| *end)
}

fn check_row_lines<E: From<Error>>(
    input: impl Read,
    each: &mut impl FnMut(Checked) -> Result<(), E>,
) -> Result<(), E> {
    let mut input = BufReader::with_capacity(64 << 10, input.chain(&b"\n"[..]));
    let (mut lines, mut judge) = (RowLines::new(), Judge::default());
    loop {
        let bytes = input.fill_buf().map_err(unreadable)?;
        if bytes.is_empty() {
            return Ok(());
        }
        for &byte in bytes {
            if !lines.take(byte)? {
                continue;
            }
            if !lines.rows.is_empty() {
                judge.rows(&mut lines.rows, lines.line)?;
                each(Checked { rows: &lines.rows, line: lines.line })?;
            }
            lines.next_line();
        }
        let length = bytes.len();
        input.consume(length);
    }
}

/// The positions in some lines: lists, one picture, or a picture in each paragraph.
fn positions(lines: &[Line]) -> Result<Found> {
    let listed = lists::attempt(lines);
    // A lone `0` or `1` is a row, though it is also a mark.
    let is_numbers = lines.iter().all(|line| ["0", "1"].contains(&line.text.trim()));
    if is_numbers {
        return listed;
    }
    let mut attempts = pictures(lines);
    if !attempts.iter().any(Result::is_ok) {
        attempts.insert(0, several_pictures(lines));
    }
    // Rows of zeros and ones that make a square are a picture, whatever else they could be.
    let is_picture = attempts.iter().any(Result::is_ok);
    let is_in_brackets = lines[0].text.contains(['[', '(', '{']);
    let has_marks =
        lines.iter().any(|line| line.text.contains(['.', '|', '/', 'Q', '♛', '♕', '_']));
    match listed {
        Ok(_) if is_picture && !is_in_brackets => {}
        Ok(_) if has_marks && !is_in_brackets => attempts.push(listed),
        Err(_) if has_marks && !is_in_brackets => {}
        _ => attempts.insert(0, listed),
    }
    settle(attempts)
}

fn several_pictures(lines: &[Line]) -> Attempt {
    let mut entries = Vec::new();
    for paragraph in lines.chunk_by(|a, b| a.number + 1 == b.number) {
        // Each line of FEN is a picture.
        let is_fen = paragraph.iter().all(|line| line.text.contains('/'));
        for picture in paragraph.chunks(if is_fen { 1 } else { paragraph.len() }) {
            entries.extend(settle(pictures(picture))?.entries);
        }
    }
    Ok(Found { notation: "several drawn boards", entries, title: None })
}

/// Reads one solution in any notation that [`check`] takes. No text at all is the solution of N = 0.
///
/// ```
/// use queens::Solution;
///
/// assert_eq!("b4 d3 a2 c1".parse::<Solution>()?, "3 1 4 2".parse()?);
/// assert!("1 2 3 4".parse::<Solution>().is_err());
/// # Ok::<(), queens::Error>(())
/// ```
impl FromStr for Solution {
    type Err = Error;

    fn from_str(text: &str) -> Result<Solution> {
        let mut found = None;
        check(text.as_bytes(), |Checked { rows, line }| {
            if rows.len() > MAX_SIZE {
                return Err(Error::SizeTooLarge(rows.len()));
            }
            let solution = Solution::new(&rows.iter().map(|&row| row as u8).collect::<Vec<u8>>())?;
            match found.replace(solution) {
                Some(_) => Err(Error::syntax(line, "this is a second solution; give one")),
                None => Ok(()),
            }
        })?;
        Ok(found.unwrap_or(Solution::EMPTY))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Counter, Puzzle};

    #[test]
    fn a_long_stream_in_any_notation_gives_every_solution_with_its_line() {
        let solutions = Counter::new().list(&Puzzle::new(9).unwrap()).unwrap();
        let drawn = |rows: &[u8]| {
            super::super::entry::board_of_rows(
                &rows.iter().map(|&row| row.into()).collect::<Vec<_>>(),
                1,
            )
            .unwrap()
        };
        let pairs = |rows: &[u8]| {
            rows.iter()
                .zip(1..)
                .collect::<Vec<_>>()
                .iter()
                .map(|pair| format!("{pair:?}"))
                .collect::<Vec<_>>()
        };
        let forms: [&dyn Fn(&Solution) -> String; 7] = [
            &|solution| format!("{solution}\r\n"),
            &|solution| format!("{solution}\n").replace(' ', ""),
            &|solution| format!("q = {solution:?};\n----------\n"),
            &|solution| pairs(solution.rows()).join(" ") + "\n",
            &|solution| pairs(solution.rows()).join("\n") + "\n\n",
            &|solution| format!("{}\n\n", drawn(solution.rows())),
            &|solution| {
                format!("{}\n\n", drawn(solution.rows())).replace('.', "0").replace('Q', "1")
            },
        ];
        for form in forms {
            let (text, height) = (
                solutions.iter().map(form).collect::<String>(),
                form(&solutions[0]).lines().count(),
            );
            let mut read = 0;
            let outcome = check(text.as_bytes(), |Checked { rows, line }| {
                assert!(
                    rows.iter().copied().eq(solutions[read].rows().iter().map(|&row| row.into()))
                );
                assert_eq!(line, 1 + read * height);
                read += 1;
                Ok::<(), Error>(())
            });
            assert!(outcome.is_ok() && read == 352, "{}: {outcome:?}", form(&solutions[0]));
        }
    }
}
