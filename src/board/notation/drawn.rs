//! A drawn board: a row of marks on each line. A title and a size may come first.

use super::cells::{self, DELIMITERS, Row, is_padding, is_written};
use super::entry::{Attempt, Found, Line};
use crate::{MAX_POSITION_SIZE, Position, Result};

pub const NOTATION: &str = "a drawn board";

/// The number, if a line holds one and nothing else.
fn size_in(line: Line) -> Option<usize> {
    let digits = line
        .text
        .trim_matches(|character| is_padding(character) || DELIMITERS.contains(&character));
    let is_number = !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(usize::MAX))
}

/// The first line that is written on, and the lines after it, if there are some.
fn split_first<'a, 'b>(lines: &'b [Line<'a>]) -> Option<(Line<'a>, &'b [Line<'a>])> {
    let start = lines.iter().position(is_written)?;
    (start + 1 < lines.len()).then(|| (lines[start], &lines[start + 1..]))
}

/// Whether a line could be a title. One that could be a row, has no letter or has a list of
/// numbers in square brackets is data.
fn is_title(line: Line) -> bool {
    let is_numeric = |character: char| {
        character.is_ascii_digit() || is_padding(character) || DELIMITERS.contains(&character)
    };
    let is_list = |inside: &str| {
        let (items, _) = inside.split_once(']').unwrap_or_default();
        items.contains(',') && items.chars().all(is_numeric)
    };
    Row::read(line).is_err()
        && !line.text.split('[').skip(1).any(is_list)
        && line.text.contains(char::is_alphabetic)
        && !line.text.contains(['|', '│'])
}

/// A way to read a board from its lines. It gives each of its results.
pub type Body<'a> = &'a dyn Fn(&[Line]) -> Vec<Result<Position>>;

/// The attempts at a board, and at one after a size line. Whichever is likelier to be meant comes
/// first, so that its fault is the one reported.
fn with_size(notation: &'static str, lines: &[Line], body: Body) -> Vec<Attempt> {
    let found = |lines: &[Line], position| Found::board(notation, lines[0].number, position);
    let mut attempts: Vec<Attempt> =
        body(lines).into_iter().map(|board| Ok(found(lines, board?))).collect();
    let Some((first, rest)) = split_first(lines) else { return attempts };
    let Some(size) = size_in(first) else { return attempts };
    // A row of zeros and ones is a number too.
    let could_be_a_row = Row::read(first).is_ok();
    let is_likely =
        !could_be_a_row || (size <= MAX_POSITION_SIZE && rest.len() > first.text.trim().len());
    let sized = body(rest).into_iter().map(|board| match board? {
        position if position.size() == size => Ok(found(rest, position)),
        other => Err(first.fault(format!(
            "the size line says {size}, but the board below it is {0}×{0}",
            other.size()
        ))),
    });
    let place = if is_likely { 0 } else { attempts.len() };
    attempts.splice(place..place, sized);
    attempts
}

/// The attempts at a board, with or without a title and a size line before it.
pub fn with_heading(notation: &'static str, lines: &[Line], body: Body) -> Vec<Attempt> {
    let mut attempts = with_size(notation, lines, body);
    let Some((first, rest)) = split_first(lines).filter(|&(first, _)| is_title(first)) else {
        return attempts;
    };
    let titled = with_size(notation, rest, body)
        .into_iter()
        .map(|attempt| Ok(Found { title: Some(first.number), ..attempt? }));
    // A first row with a strange mark in it is as wide as the next, or has few strange letters.
    let marks = |line: Line| line.text.chars().filter(|&mark| !is_padding(mark)).count();
    let strange_letters =
        first.text.chars().filter(|&mark| mark.is_alphabetic() && cells::cell(mark).is_none());
    let is_likely = strange_letters.count() >= 2
        && (marks(first) != marks(rest[0]) || marks(first) != rest.len() + 1);
    let place = if is_likely { 0 } else { attempts.len() };
    attempts.splice(place..place, titled);
    attempts
}

pub fn attempts(lines: &[Line]) -> Vec<Attempt> {
    if lines.is_empty() {
        return Vec::new();
    }
    with_heading(NOTATION, lines, &|lines| vec![cells::board(lines)])
}
