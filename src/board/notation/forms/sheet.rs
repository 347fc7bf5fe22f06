//! Finds the board in rows that have empty cells. Those are open squares, or a margin.

use std::ops::Range;

use crate::board::notation::cells::{self, Cell, Row};
use crate::{Position, Result};

/// The columns from a row's first mark to its last.
fn marked(row: &Row) -> Option<Range<usize>> {
    let is_mark = |&cell: &Cell| cell != Cell::Empty;
    Some(row.cells.iter().position(is_mark)?..row.cells.iter().rposition(is_mark)? + 1)
}

fn cut<'a>(rows: impl IntoIterator<Item = &'a Row>, columns: &Range<usize>) -> Result<Position> {
    let part = |Row { line, cells }: &Row| {
        let cells = cells.iter().copied().take(columns.end).skip(columns.start).collect();
        Row { line: *line, cells }
    };
    cells::square(&rows.into_iter().map(part).collect::<Vec<Row>>())
}

/// The first and the last place of a run of `size` lines that holds the marked ones.
fn extremes(marked: &Range<usize>, size: usize, lines: usize) -> Option<[Range<usize>; 2]> {
    let (first, last) =
        (marked.end.saturating_sub(size), marked.start.min(lines.checked_sub(size)?));
    (first <= last).then_some([first..first + size, last..last + size])
}

/// Every board that the rows could be, and the fault of each reading that fails.
pub fn boards(mut rows: Vec<Row>, size: Option<usize>, is_answer: bool) -> Vec<Result<Position>> {
    let Some(model) = rows.iter().find(|row| marked(row).is_some()) else {
        return vec![cells::square(&rows)];
    };
    // A line of delimiters alone is a row only if it is as wide as the others.
    let width = model.cells.len();
    rows.retain(|row| marked(row).is_some() || row.cells.len() == width);
    let written: Vec<&Row> = rows.iter().filter(|row| marked(row).is_some()).collect();
    let spans = written.iter().filter_map(|row| marked(row));
    let columns = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
    let top = rows.iter().take_while(|row| marked(row).is_none()).count();
    let ranks = top..rows.len() - rows.iter().rev().take_while(|row| marked(row).is_none()).count();

    // Where open squares have a mark of their own, an empty row or column is a margin.
    let inside = |row: &&Row| {
        row.cells.iter().copied().take(columns.end).skip(columns.start).collect::<Vec<_>>()
    };
    let inner: Vec<Cell> = written.iter().flat_map(inside).collect();
    let marks_open = inner.len() > 1 && inner.contains(&Cell::Open);
    if marks_open && !inner.contains(&Cell::Empty) {
        return vec![cut(written, &columns)];
    }
    let mut boards = vec![cells::square(&rows)];
    // An answer has a queen at each edge, so it too shows where it ends.
    let queens = inner.iter().filter(|&&cell| cell == Cell::Queen).count();
    if marks_open || (is_answer && boards[0].is_ok() && queens > 1 && queens == columns.len()) {
        boards.push(cut(&rows[ranks.clone()], &columns));
    }
    // A size settles it if there is just one place for such a board.
    let places = |size| extremes(&ranks, size, rows.len()).zip(extremes(&columns, size, width));
    if let Some((ranks, columns)) = size.and_then(places) {
        boards
            .extend(ranks.into_iter().zip(columns).map(|(ranks, files)| cut(&rows[ranks], &files)));
    }
    boards
}
