//! The terms of a file. Where they are in doubt, the message names the flag that settles it.

use std::path::Path;

use clap::ValueEnum;
use queens::text::{Skipped, decode, quoted};

use super::cell::{self, is_missing, is_word, sequences_in};
use super::likeness::{Known, Verdict};
use super::reading::{self, Reading};
use super::table::{self, Cut, Row};
use crate::cli::counting::oeis::Args;
use crate::cli::counting::oeis::sequence::Sequence;
use crate::cli::shared::failure::{Failure, Outcome};
use crate::cli::shared::terminal::Terminal;
use crate::cli::shared::{format, io};

pub struct Term {
    pub index: usize,
    /// Digits with no leading zero. They stay text because a later term may be of any length.
    pub value: String,
    /// Its line, and its column if several are checked.
    pub place: String,
}

/// What a file has of one sequence.
pub struct Part {
    pub sequence: Sequence,
    /// In rising order. An index may come again, with another value.
    pub terms: Vec<Term>,
    /// The indices that have no value.
    pub missing: Vec<usize>,
}

/// A column of terms, from 0, and its sequence.
type Column = (usize, Sequence);

/// There is at least one part. The first is of the sequence that is expected, if any is.
pub fn read(path: &Path, args: &Args, terminal: &Terminal) -> Outcome<Vec<Part>> {
    io::read(path, 1, |bytes| {
        let (text, mut skipped) = (decode(bytes)?, Skipped::default());
        let mut lines = table::lines(&text, &mut skipped);
        let offset = table::take_entry(&mut lines);
        let first = args.from.or(offset);
        let is_data = |(_, text): &&table::Line| text.contains(char::is_numeric) && !is_word(text);
        let all_lines: Vec<&str> = text.lines().collect();
        let preamble =
            &all_lines[..lines.iter().find(is_data).map_or(all_lines.len(), |(line, _)| *line)];
        let named = args.sequence.map_or_else(|| named_by(path, preamble), |it| Ok(Some(it)))?;
        let known = Known::all(named.unwrap_or(Sequence::A000170));

        let reading = reading::best(&lines, first, &known)
            .ok_or_else(|| Failure::at_line(1, "there are no terms here"))?;
        match (reading.index_column, first) {
            (Some(_), Some(_)) => Err("this has indices of its own; leave --from out"),
            (None, None) if reading.bits() == 0.0 => Err(NO_INDICES),
            (Some(_), None) if reading.columns.is_empty() && args.column.is_none() => {
                Err(NO_INDICES)
            }
            _ => Ok(()),
        }
        .map_err(Failure::input)?;
        let headings = headings(&reading);
        let columns = columns_of_terms(&reading, args, named, headings.is_some())?;
        for other in
            reading.others.iter().filter(|other| Some(other.line) != headings.map(|it| it.line))
        {
            check_is_no_term(other, &reading, &columns)?;
            skipped.line(other.line, all_lines[other.line - 1]);
        }
        let parts = parts(&reading, &columns, headings, &known)?;
        skipped.note().inspect(|note| terminal.note(note));
        tell_columns(&reading, &columns, headings, terminal);
        Ok(parts)
    })
}

const NO_INDICES: &str = "this list has no indices, and does not open as a sequence does; give its first index with --from";

/// The sequence in a file's name, or else the first above its rows.
fn named_by(path: &Path, preamble: &[&str]) -> Outcome<Option<Sequence>> {
    let in_name = sequences_in(&path.file_name().unwrap_or_default().to_string_lossy());
    let in_header = sequences_in(&preamble.join("\n"));
    let Some(number) = in_name.first().or(in_header.first()) else { return Ok(None) };
    if !in_header.is_empty() && !in_header.contains(number) {
        return Err(Failure::input(format!(
            "its name says {number}, but its header says {}; give the sequence",
            in_header[0]
        )));
    }
    Sequence::from_str(number, false).map(Some).map_err(|_| {
        Failure::input(format!(
            "it names {number}, which is not a sequence of `queens oeis --help`; give the sequence"
        ))
    })
}

/// The line just above the rows, if it names their indices or has several cells of its own.
fn headings(reading: &Reading) -> Option<&Row> {
    let above = reading.others.iter().rfind(|other| other.line < reading.rows[0].1.line)?;
    let corner = above.cell(reading.index_column?);
    let is_blank_corner = corner.is_empty() && above.cells.len() > 2;
    let has_words = above.cells.iter().all(|cell| cell::value(cell).is_none());
    (above.cells.len() > 1 && (is_word(corner) || is_blank_corner || has_words)).then_some(above)
}

fn columns_of_terms(
    reading: &Reading,
    args: &Args,
    named: Option<Sequence>,
    has_headings: bool,
) -> Outcome<Vec<Column>> {
    let expected = named.unwrap_or(Sequence::A000170);
    let mut numeric = reading.columns.clone();
    if let Some(column) = args.column.map(|column| column - 1) {
        let is_there = reading.rows.iter().any(|(_, row)| column < row.cells.len());
        if !is_there || Some(column) == reading.index_column {
            return Err(Failure::input(format!(
                "there is no column {} beside the indices",
                column + 1
            )));
        }
        let like = numeric.iter().find(|(at, it)| *at == column && it.verdict == Verdict::Terms);
        return Ok(vec![(
            column,
            args.sequence.or(like.map(|(_, it)| it.sequence)).unwrap_or(expected),
        )]);
    }
    if let [(column, likeness)] = numeric[..] {
        // Two or three values say little, but then a bare file can mean nothing else.
        let is_bare = !has_headings && likeness.compared < 3;
        return match likeness.verdict {
            _ if args.sequence.is_some() => Ok(vec![(column, expected)]),
            _ if named.is_some_and(|named| named != likeness.sequence) => {
                Err(Failure::input(format!(
                    "it names {expected}, but its values are like {}; give the sequence",
                    likeness.sequence
                )))
            }
            Verdict::Unlike if named.is_none() && !is_bare => Err(Failure::input(format!(
                "column {} is like no sequence; give the sequence, or --column, to check it",
                column + 1
            ))),
            _ => Ok(vec![(column, likeness.sequence)]),
        };
    }
    let numbers = |columns: &[(usize, _)]| {
        format::ranges(&columns.iter().map(|(column, _)| column + 1).collect::<Vec<_>>())
    };
    let all = numbers(&numeric);
    numeric.retain(|(_, it)| {
        it.verdict > Verdict::Unlike && args.sequence.is_none_or(|given| given == it.sequence)
    });
    if numeric.is_empty() || numeric.iter().any(|(_, it)| it.verdict == Verdict::Doubtful) {
        let which = if numeric.is_empty() { all } else { numbers(&numeric) };
        return Err(Failure::input(format!(
            "it is not clear which columns have terms; pick one of {which} with --column"
        )));
    }
    numeric.sort_by_key(|(_, it)| it.sequence != expected);
    Ok(numeric.into_iter().map(|(column, it)| (column, it.sequence)).collect())
}

/// Refuses a line that has no index, if it could be a term with a slip in it.
fn check_is_no_term(other: &Row, reading: &Reading, columns: &[Column]) -> Outcome {
    let Some(index_column) = reading.index_column else { return Ok(()) };
    let ((_, first), (last_index, last)) =
        (&reading.rows[0], &reading.rows[reading.rows.len() - 1]);
    let has_a_term = columns.iter().any(|&(column, _)| cell::value(other.cell(column)).is_some());
    let words = other.cells.iter().flat_map(|cell| cell.split([' ', '(', ')', '=', ':', ',']));
    let numbers: Vec<String> = words.filter_map(cell::value).collect();
    let is_like_a_row = if other.line < first.line {
        false
    } else if other.line < last.line {
        numbers.len() > 1
    } else {
        numbers.len() > 1 && numbers[0].parse().ok() == last_index.checked_add(1)
    };
    let is_among_rows = (first.line..last.line).contains(&other.line);
    let is_footer =
        is_word(other.cell(index_column)) || (is_word(other.cell(0)) && !is_word(last.cell(0)));
    let has_no_word = !other.cells.iter().any(|cell| is_word(cell)) && !numbers.is_empty();
    if is_like_a_row || has_no_word || (has_a_term && (is_among_rows || !is_footer)) {
        let cause = format!(
            "expected an index and a value, such as `8 92`, but the index is {}",
            quoted(other.cell(index_column))
        );
        return Err(Failure::at_line(other.line, cause));
    }
    Ok(())
}

fn parts(
    reading: &Reading,
    columns: &[Column],
    headings: Option<&Row>,
    known: &[Known],
) -> Outcome<Vec<Part>> {
    let mut parts: Vec<Part> = Vec::new();
    for &(column, sequence) in columns {
        let at = parts.iter().position(|part| part.sequence == sequence).unwrap_or_else(|| {
            parts.push(Part { sequence, terms: Vec::new(), missing: Vec::new() });
            parts.len() - 1
        });
        let known = known.iter().find(|known| known.sequence == sequence);
        for (number, &(index, ref row)) in reading.rows.iter().enumerate() {
            let (cell, fault) = (row.cell(column), |cause| Err(Failure::at_line(row.line, cause)));
            let next = match reading.rows.get(number + 1) {
                Some((_, next)) if reading.index_column.is_none() => next.cell(0),
                _ => row.cell(column + 1),
            };
            let is_right_with_next =
                known.and_then(|known| known.term(index)).is_some_and(|term| {
                    next.len() == 3
                        && !cell.is_empty()
                        && term.to_string().starts_with(&format!("{cell}{next}"))
                });
            let is_too_wide = matches!(reading.cut, Cut::At(_))
                && headings.is_some_and(|it| row.cells.len() > it.cells.len() && next.len() == 3)
                && cell::digits(next).is_some();
            let place = match columns.len() {
                1 => format!("line {}", row.line),
                _ => format!("line {}, column {}", row.line, column + 1),
            };
            match cell::value(cell) {
                _ if row.is_unclear => {
                    return fault(
                        "this row has fewer cells than others, and does not show which are missing"
                            .into(),
                    );
                }
                _ if is_right_with_next || is_too_wide => {
                    return fault(
                        "this has more cells than it should; take the marks between thousands out"
                            .into(),
                    );
                }
                // A table may start at N = 0 for the sake of another column.
                _ if index < sequence.first() && columns.len() > 1 => {}
                _ if index < sequence.first() => {
                    return fault(format!("{sequence} starts at index {}", sequence.first()));
                }
                Some(value) => parts[at].terms.push(Term { index, value, place }),
                None if is_missing(cell) => parts[at].missing.push(index),
                None => return fault(format!("expected a whole number, not {}", quoted(cell))),
            }
        }
    }
    for Part { terms, missing, .. } in &mut parts {
        terms.sort_by(|a, b| (a.index, &a.value).cmp(&(b.index, &b.value)));
        terms.dedup_by(|a, b| a.index == b.index && a.value == b.value);
        missing.sort_unstable();
        missing.dedup();
    }
    Ok(parts)
}

fn tell_columns(
    reading: &Reading,
    columns: &[Column],
    headings: Option<&Row>,
    terminal: &Terminal,
) {
    let Some(index_column) = reading.index_column.filter(|_| reading.columns.len() > 1) else {
        return;
    };
    let width = reading.rows[0].1.cells.len();
    // In aligned columns, a heading of two words is two cells.
    let headings =
        headings.filter(|it| matches!(reading.cut, Cut::At(_)) || it.cells.len() == width);
    let name = |column: usize| match headings.map_or("", |it| it.cell(column)) {
        "" => format!("column {}", column + 1),
        heading => format!("column {}, {},", column + 1, quoted(heading)),
    };
    let checked: Vec<String> = columns
        .iter()
        .map(|&(column, sequence)| format!("{} as {sequence}", name(column)))
        .collect();
    terminal.note(&format!(
        "The indices are column {}. Checked: {}.",
        index_column + 1,
        checked.join("; ")
    ));
    let others = reading.columns.iter().map(|&(column, _)| column);
    let others = others.filter(|other| columns.iter().all(|(column, _)| column != other));
    let others: Vec<usize> = others.map(|column| column + 1).collect();
    if !others.is_empty() {
        terminal.note(&format!(
            "Columns that are not checked: {}. --column picks one.",
            format::ranges(&others)
        ));
    }
}
