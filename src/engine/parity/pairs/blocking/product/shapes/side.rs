//! One colour's line sets in a job, and its tables.

use std::ops::Range;

use crate::engine::parity::pairs::blocking::nest::{NestScratch, Pairing, Streamed};
use crate::engine::parity::pairs::kernel::{SHEET, Table};
use crate::engine::parity::pairs::sum::shapes::Shapes;
use crate::engine::parity::pairs::sum::{Axes, Axis, Lines};
use crate::simd::Line;

/// The line sets of an axis, and where each is among them.
pub struct AxisSets {
    sets: Vec<u32>,
    /// By a set over 2. Sets have equally many members, so no two differ in their lowest bit alone.
    places: Vec<u16>,
}

/// In [`AxisSets::places`], a set that the axis does not have.
const ABSENT: u16 = u16::MAX;

impl AxisSets {
    fn new(width: usize, lines: Vec<Lines>) -> AxisSets {
        assert!(lines.len() < usize::from(ABSENT));
        let sets: Vec<u32> = lines.iter().map(|lines| lines.set).collect();
        let mut places = vec![ABSENT; 1 << (width - 1)];
        for (place, &set) in sets.iter().enumerate() {
            places[set as usize / 2] = place as u16;
        }
        AxisSets { sets, places }
    }

    pub fn len(&self) -> usize {
        self.sets.len()
    }

    #[inline]
    pub fn find(&self, set: u32) -> usize {
        let place = usize::from(self.places[set as usize / 2]);
        assert!(self.sets.get(place) == Some(&set), "a shape is missing from its axis");
        place
    }
}

/// The layout whose held rows and held columns have these parities.
pub fn layout(row_parity: usize, column_parity: usize) -> usize {
    2 * row_parity + column_parity
}

/// The tables of one streamed row set: one for each parity of the held columns.
pub type TablePair<'a> = [Table<'a>; 2];

/// One colour's line sets in a job. Row sets are by the parity of the held rows, and column sets by
/// that of the held columns.
pub struct Side<'a> {
    class: &'a Shapes,
    job: &'a Pairing<'a>,
    colour: usize,
    pub held_rows: [AxisSets; 2],
    pub streamed_rows: [AxisSets; 2],
    pub held_columns: [AxisSets; 2],
    pub streamed_columns: [AxisSets; 2],
}

impl<'a> Side<'a> {
    pub fn new(class: &'a Shapes, colour: usize, job: &'a Pairing) -> Side<'a> {
        let sets = |layout, axis, places: &Range<usize>| {
            AxisSets::new(class.words.width, class.lines(colour, layout, axis, places.clone()))
        };
        let rows = |axis, places| [0, 1].map(|parity| sets(layout(parity, 0), axis, places));
        let columns = |axis, places| [0, 1].map(|parity| sets(layout(0, parity), axis, places));
        let streamed_place = job.rows..job.rows + 1;
        Side {
            class,
            job,
            colour,
            held_rows: rows(Axis::HeldRows, &job.tile.band),
            streamed_rows: rows(Axis::StreamedRows, &streamed_place),
            held_columns: columns(Axis::HeldColumns, &job.tile.columns[colour]),
            streamed_columns: columns(Axis::StreamedColumns, &job.tile.columns[1 - colour]),
        }
    }

    /// Fills the tables of one of the streamed row sets, taking their lines from `memory`.
    pub fn fill<'m>(
        &self,
        row_parity: usize,
        set: usize,
        scratch: &mut NestScratch,
        memory: &mut &'m mut [Line],
    ) -> TablePair<'m> {
        let Side { class, job, colour, .. } = *self;
        let rows = self.streamed_rows[row_parity].sets[set];
        [0, 1].map(|column_parity| {
            let layout = layout(row_parity, column_parity);
            let (setup, held) = &job.lists[colour][layout];
            let streamed = Streamed::new(class, colour, layout, &job.tile, job.rows, rows);
            setup.fill(held, &streamed, scratch, memory)
        })
    }

    /// The lines that one row shape has in the table of one column parity.
    pub fn row_lines(&self, parity: usize) -> usize {
        Table::lines_for(self.held_columns[parity].len(), self.streamed_columns[parity].len())
    }

    /// The place of a held and a streamed column set in a [`ShapeRow`](super::multiply::ShapeRow). That has
    /// the lines of parity 0 and then those of parity 1, each sheet by sheet.
    pub fn place(&self, parity: usize, held: usize, streamed: usize) -> u32 {
        let (sheet, lane) = (streamed / SHEET, streamed % SHEET);
        let line = parity * self.row_lines(0) + sheet * self.held_columns[parity].len() + held;
        (line * SHEET + lane) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "missing from its axis")]
    fn a_set_that_is_not_listed_is_never_taken_for_another() {
        let sets = AxisSets::new(4, [0b0011, 0b0101].map(|set| Lines { set, place: 0 }).into());
        assert_eq!(sets.find(0b0101), 1);
        sets.find(0b1001);
    }
}
