//! A diagram: a board with rules, bars between its cells, or labels of its ranks and files.
//!
//! ```text
//!     a   b
//!   +---+---+
//! 2 | Q |   |
//!   +---+---+
//! 1 |   | x |
//!   +---+---+
//! ```
//!
//! Whichever way the labels count, the rows stay as they are drawn.

use super::sheet;
use crate::board::notation::cells::{self, BARS, Row, is_blank};
use crate::board::notation::lines::Line;
use crate::board::notation::prose::header_width;
use crate::{Position, Result};

fn is_separator(mark: char) -> bool {
    cells::is_padding(mark) || cells::parts_cells(mark)
}

/// The fewest dashes in a cell, if a line has only those. It may be a rule, or a row of open squares.
fn dashes(line: &Line) -> Option<usize> {
    let has_only_dashes = line.text.chars().all(|mark| "-_:".contains(mark) || is_separator(mark));
    let fields = line.text.split(cells::parts_cells).filter(|field| !is_blank(field));
    fields.map(|field| field.matches(['-', '_']).count()).min().filter(|_| has_only_dashes)
}

/// Whether a line can only be a rule.
fn is_stroke(line: &Line) -> bool {
    let is_box_drawing = |mark| ('\u{2500}'..='\u{257f}').contains(&mark) && !BARS.contains(&mark);
    let is_stroke = |mark: char| "+=:".contains(mark) || is_box_drawing(mark);
    line.text.chars().all(|mark| is_stroke(mark) || "-_".contains(mark) || is_separator(mark))
        && line.text.contains(is_stroke)
}

/// The ways to take the rules out.
fn without_rules<'a>(lines: &[Line<'a>]) -> Vec<Vec<Line<'a>>> {
    let without = |is_rule: &dyn Fn(usize, &Line) -> bool| -> Vec<Line<'a>> {
        let kept =
            (0..).zip(lines).filter(|(place, line)| !is_stroke(line) && !is_rule(*place, line));
        kept.map(|(_, line)| *line).collect()
    };
    let has_bars = lines.iter().any(|line| line.text.contains(BARS));
    let is_markdown_rule = |line: &Line| line.text.contains('|') && dashes(line).is_some();
    let mut ways = Vec::new();
    // In Markdown the second line is a rule. A blank header above it may be no row.
    if let Some(rule) = lines.iter().take(2).rposition(is_markdown_rule) {
        ways.push(without(&|place, _| place == rule));
        if rule == 1 && lines[0].text.chars().all(is_separator) {
            ways.push(without(&|place, _| place <= rule));
            return ways;
        } else if header_width(lines[0].text).is_some() {
            return ways;
        }
    }
    let is_long = |line: &Line| dashes(line) > Some(1);
    let has_dashed_squares = lines
        .iter()
        .any(|line| line.text.contains(['-', '_']) && !is_long(line) && !is_stroke(line));
    if has_bars || !has_dashed_squares {
        ways.push(without(&|_, line| is_long(line)));
    }
    ways.push(without(&|_, _| false));
    ways.dedup_by(|a, b| a.iter().map(|line| line.number).eq(b.iter().map(|line| line.number)));
    ways
}

/// A row without its label at the start.
fn after_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let rest = text.trim_start_matches(is_separator).strip_prefix(label)?;
    let rest = rest.trim_start_matches(['"', ':']);
    let separator = rest.chars().next().filter(|&mark| is_separator(mark))?;
    Some(if BARS.contains(&separator) { rest } else { &rest[separator.len_utf8()..] })
}

/// A row without its label at the end.
fn before_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let rest = text.trim_end_matches(is_separator).strip_suffix(label)?.trim_end_matches('"');
    let separator = rest.chars().next_back().filter(|&mark| is_separator(mark))?;
    Some(if BARS.contains(&separator) { rest } else { &rest[..rest.len() - separator.len_utf8()] })
}

/// The ways to take labels off all the rows: from the left, the right or both, counting down or up,
/// from 1 or from 0.
fn without_labels<'a>(rows: &[Line<'a>]) -> Vec<Vec<Line<'a>>> {
    let size = rows.len();
    let numberings: [&dyn Fn(usize) -> usize; 4] =
        [&|row| size - row, &|row| row + 1, &|row| size - 1 - row, &|row| row];
    let mut ways = Vec::new();
    for number in numberings {
        let strip = |rows: &[Line<'a>],
                     take: fn(&'a str, &str) -> Option<&'a str>|
         -> Option<Vec<Line<'a>>> {
            let bare = |(row, line): (usize, &Line<'a>)| {
                Some(Line { text: take(line.text, &number(row).to_string())?, ..*line })
            };
            rows.iter().enumerate().map(bare).collect()
        };
        let left = strip(rows, after_label);
        let both = left.as_ref().and_then(|left| strip(left, before_label));
        ways.extend([both, left, strip(rows, before_label)].into_iter().flatten());
    }
    ways
}

/// The ways to read the bars at the ends of all the rows: as a frame, or as beside blank cells.
fn without_frames<'a>(rows: Vec<Line<'a>>) -> Vec<Vec<Line<'a>>> {
    let mut inner = rows.clone();
    let sides: [fn(&str) -> Option<&str>; 2] =
        [|text| text.trim_start().strip_prefix(BARS), |text| text.trim_end().strip_suffix(BARS)];
    for strip in sides {
        let stripped = inner.iter().map(|row| Some(Line { text: strip(row.text)?, ..*row }));
        inner = stripped.collect::<Option<_>>().unwrap_or(inner);
    }
    // A blank cell takes some room.
    let could_be_open = rows.iter().all(|row| !row.text.starts_with(BARS));
    if could_be_open && inner[0].text != rows[0].text { vec![inner, rows] } else { vec![inner] }
}

/// Every way to read some lines as a board, and the fault of each way that fails. A sheet with more
/// empty cells than its board needs is cut to `size`, if that is known.
pub fn boards(lines: &[Line], size: Option<usize>, is_answer: bool) -> Vec<Result<Position>> {
    let mut boards = Vec::new();
    for mut rows in without_rules(lines) {
        // Files are labelled only above the rows and below them.
        let mut files = Vec::new();
        let is_written = |line: &Line| !cells::trimmed(line.text).is_empty();
        let last = rows.iter().rposition(is_written);
        if let Some((place, width)) = last.and_then(|at| Some((at, header_width(rows[at].text)?))) {
            files.push((rows[place], width));
            rows.truncate(place);
        }
        let first = rows.iter().position(is_written);
        if let Some((place, width)) = first.and_then(|at| Some((at, header_width(rows[at].text)?)))
        {
            files.push((rows[place], width));
            rows.drain(..=place);
        }
        if rows.is_empty() {
            continue;
        }
        let written: Vec<Line> = rows.iter().copied().filter(is_written).collect();
        let mut ways = if written.len() > 1 { without_labels(&written) } else { Vec::new() };
        ways.push(rows);
        for rows in ways.into_iter().flat_map(without_frames) {
            let rows: Result<Vec<Row>> = rows.into_iter().map(Row::read).collect();
            match rows {
                Ok(rows) => boards.extend(
                    sheet::boards(rows, size, is_answer)
                        .into_iter()
                        .map(|board| board.and_then(|board| check_files(board, &files))),
                ),
                Err(fault) => boards.push(Err(fault)),
            }
        }
    }
    boards
}

fn check_files(board: Position, files: &[(Line, usize)]) -> Result<Position> {
    let size = board.size();
    match files.iter().find(|(_, width)| *width != size) {
        Some((line, width)) => {
            Err(line.fault(format!("this labels {width} files, but the board is {size}×{size}")))
        }
        None => Ok(board),
    }
}
