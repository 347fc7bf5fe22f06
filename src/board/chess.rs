//! Boards as chess players write them: a FEN line, or a diagram with its ranks and files labelled.

use super::MAX_SIZE;
use super::drawing::NumberedLine;
use crate::{Error, Result};

/// The column of a file, from 1: `a` to `z`, and then `aa` on, as in a spreadsheet.
pub fn file_number(letters: &str) -> Option<usize> {
    let digit = |number: usize, letter: u8| {
        letter.is_ascii_alphabetic().then(|| 26 * number + usize::from(letter & 31))
    };
    (1..=2).contains(&letters.len()).then(|| letters.bytes().try_fold(0, digit))?
}

/// The rows of a line that has ranks with slashes between them, drawn cell by cell. Any fields after
/// the ranks are left out.
pub(super) fn fen_rows((number, line): NumberedLine) -> Option<Result<Vec<String>>> {
    let ranks = line
        .trim_matches(|character: char| character.is_whitespace() || "\",;".contains(character));
    let ranks = ranks.split_whitespace().next().filter(|ranks| ranks.contains('/'))?;
    let row = |(rank, text): (usize, &str)| {
        let (mut row, mut rest) = (String::new(), text);
        while let Some(piece) = rest.chars().next() {
            let (digits, after) = rest
                .split_at(rest.find(|digit: char| !digit.is_ascii_digit()).unwrap_or(rest.len()));
            match (digits.parse::<usize>(), piece) {
                (Ok(open @ ..=MAX_SIZE), _) => (row, rest) = (row + &".".repeat(open), after),
                (_, 'Q' | 'q' | 'x' | 'X' | '*') => (row, rest) = (row + &rest[..1], &rest[1..]),
                _ => {
                    return Err(Error::syntax(
                        number,
                        format!(
                            "rank {} of this FEN has {text:?}; use numbers up to {MAX_SIZE}, `Q` and `x` for blocked",
                            ranks.split('/').count() - rank
                        ),
                    ));
                }
            }
        }
        let size = ranks.split('/').count();
        if row.len() != size {
            let cause = format!(
                "rank {} of this FEN has {} squares, but there are {size} ranks",
                size - rank,
                row.len()
            );
            return Err(Error::syntax(number, cause));
        }
        Ok(row)
    };
    Some(ranks.split('/').enumerate().map(row).collect())
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || ",;\"|".contains(character)
}

/// Whether a line is the files from `a` on, or a rule such as `+---+`.
fn is_margin(line: &str) -> bool {
    let words: Vec<&str> = line.split(is_separator).filter(|word| !word.is_empty()).collect();
    let is_files = |files: &[&str]| {
        files.len() > 1 && (1..).zip(files).all(|(column, file)| file_number(file) == Some(column))
    };
    let touching = |word: &&str| is_files(&word.split_inclusive(|_| true).collect::<Vec<_>>());
    is_files(&words)
        || (words.len() == 1 && words.iter().all(touching))
        || (line.contains('+') && words.concat().chars().all(|rule| "+-".contains(rule)))
}

/// A row without its label at the start, at the end or at both.
fn without_label<'a>(row: &'a str, label: &str) -> Option<&'a str> {
    let is_padding = |character: char| character == ' ' || character == '"';
    let (row, mut found) = (row.trim_matches(is_padding), false);
    let mut take = |inner: Option<&'a str>, outer: &'a str| {
        found |= inner.is_some();
        inner.unwrap_or(outer)
    };
    let after = row.strip_prefix(label).map(|rest| rest.trim_start_matches('"'));
    let row = take(after.and_then(|rest| rest.strip_prefix(is_separator)), row);
    let before = row
        .strip_suffix(label)
        .map(|rest| rest.trim_end_matches('"'))
        .and_then(|rest| rest.strip_suffix(is_separator));
    let row = take(before, row);
    found.then_some(row)
}

/// The ways to read a diagram without its labels and rules, if it has any. Ranks may count down, as
/// in chess, or up, as in a spreadsheet; the rows stay as they are drawn.
pub(super) fn unlabelled(lines: &[NumberedLine]) -> Vec<Vec<(usize, String)>> {
    let rows: Vec<NumberedLine> =
        lines.iter().copied().filter(|(_, line)| !is_margin(line)).collect();
    let plain = |row: &str| row.replace('|', " ");
    let labelled = |label: &dyn Fn(usize) -> usize, is_left_only: bool| -> Option<Vec<_>> {
        let row = |(index, &(number, row)): (usize, &NumberedLine)| {
            // A mark after the row keeps a last cell of `1` from being taken for the label 1.
            let marked = if is_left_only { format!("{row}\u{a0}") } else { row.to_owned() };
            Some((number, plain(without_label(&marked, &label(index).to_string())?)))
        };
        rows.iter().enumerate().map(row).collect()
    };
    let (down, up) = (|index| rows.len() - index, |index| index + 1);
    let mut readings: Vec<_> = [true, false]
        .into_iter()
        .flat_map(|left| [labelled(&down, left), labelled(&up, left)])
        .flatten()
        .collect();
    if rows.len() < lines.len() || rows.iter().any(|(_, row)| row.contains('|')) {
        readings.push(rows.iter().map(|&(number, row)| (number, plain(row))).collect());
    }
    readings.retain(|_| rows.len() > 1);
    readings
}
