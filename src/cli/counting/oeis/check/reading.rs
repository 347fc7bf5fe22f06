//! Lets the values show how a file is cut, where its indices are, and which columns are terms.

use super::cell::{self, is_word};
use super::likeness::{Known, Likeness, Verdict, likest};
use super::table::{CUTS, Cut, Line, Row};

/// Indices are looked for in so many columns from the left.
const MOST_INDEX_COLUMNS: usize = 16;

/// One way to read a file. Columns count from 0 here.
pub struct Reading {
    pub cut: Cut,
    /// A list has none.
    pub index_column: Option<usize>,
    /// The rows, each with its index.
    pub rows: Vec<(usize, Row)>,
    /// The lines that have no index.
    pub others: Vec<Row>,
    /// Each other column that has a whole number, and the sequence that it is most like.
    pub columns: Vec<(usize, Likeness)>,
}

impl Reading {
    fn new(
        cut: Cut,
        index_column: Option<usize>,
        indexed: Vec<(Option<usize>, Row)>,
        known: &[Known],
    ) -> Reading {
        let mut reading = Reading {
            cut,
            index_column,
            rows: Vec::new(),
            others: Vec::new(),
            columns: Vec::new(),
        };
        let mut values: Vec<Vec<(usize, Option<u128>)>> = Vec::new();
        for (index, row) in indexed {
            let Some(index) = index else {
                reading.others.push(row);
                continue;
            };
            values.resize_with(values.len().max(row.cells.len()), Vec::new);
            for (column, cell) in values.iter_mut().zip(&row.cells) {
                column.extend(cell::value(cell).map(|value| (index, value.parse().ok())));
            }
            reading.rows.push((index, row));
        }
        let filled =
            (0..).zip(&values).filter(|(at, it)| Some(*at) != index_column && !it.is_empty());
        reading.columns = filled.map(|(column, values)| (column, likest(known, values))).collect();
        reading
    }

    fn of_table(cut: Cut, rows: &[Row], column: usize, known: &[Known]) -> Reading {
        let index = |row: &Row| {
            // A title such as `8 queens` is one cell.
            let is_title = row.cells.len() == 1 && is_word(row.cell(0));
            cell::index(row.cell(column)).filter(|_| !is_title)
        };
        // Sentences are rows if they start as most do.
        let start =
            |row: &Row| Some(row.cell(0).to_owned()).filter(|it| !it.starts_with(char::is_numeric));
        let mut starts: Vec<_> =
            rows.iter().filter(|row| index(row).is_some()).map(start).collect();
        starts.sort_unstable();
        let usual = starts.chunk_by(PartialEq::eq).rev().max_by_key(|run| run.len());
        let is_usual = |row: &Row| {
            !matches!(cut, Cut::Words { .. }) || usual.is_some_and(|usual| usual[0] == start(row))
        };
        let indexed = rows.iter().map(|row| (index(row).filter(|_| is_usual(row)), row.clone()));
        Reading::new(cut, Some(column), indexed.collect(), known)
    }

    fn of_list(cut: Cut, rows: &[Row], first: usize, known: &[Known]) -> Reading {
        let mut indices = (0..).map(|place| first.saturating_add(place));
        let index = |row: &Row| (row.cells.len() == 1).then(|| indices.next()).flatten();
        let indexed = rows.iter().map(index).zip(rows.iter().cloned());
        Reading::new(cut, None, indexed.collect(), known)
    }

    /// The most that speaks for one of its columns.
    pub fn bits(&self) -> f64 {
        let like = self.columns.iter().filter(|(_, it)| it.verdict > Verdict::Unlike);
        like.map(|(_, it)| 1.0 + it.bits).fold(0.0, f64::max)
    }

    /// Where nothing agrees, the reading with the most rows is the best, and a list needs its start.
    fn rank(&self, first: Option<usize>) -> (f64, bool, usize) {
        let has_values =
            |row: &Row| self.columns.iter().any(|(at, _)| cell::value(row.cell(*at)).is_some());
        let rows = self.rows.iter().filter(|(_, row)| has_values(row)).count();
        (self.bits(), rows > 0 && self.index_column.is_none() == first.is_some(), rows)
    }
}

/// The best reading. `first` is the index at which a list starts, if that is known.
pub fn best(lines: &[Line], first: Option<usize>, known: &[Known]) -> Option<Reading> {
    let mut best: Option<Reading> = None;
    for cut in CUTS {
        let rows = cut.rows(lines);
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let places = match (cut, first) {
            (Cut::List { .. }, Some(first)) => vec![first],
            (Cut::List { .. }, None) => vec![0, 1],
            _ => (0..width.min(MOST_INDEX_COLUMNS)).collect(),
        };
        for place in places {
            let reading = match cut {
                Cut::List { .. } => Reading::of_list(cut, &rows, place, known),
                _ => Reading::of_table(cut, &rows, place, known),
            };
            if best.as_ref().is_none_or(|best| reading.rank(first) > best.rank(first)) {
                best = Some(reading);
            }
        }
    }
    best.filter(|reading| !reading.rows.is_empty())
}
