//! The placements of a few rows, by column set.

use std::ops::Range;

use super::arrays::{Arrays, Queens, words};
use crate::board::bits;
use crate::engine::parity::quarter::MAX_SIDE;
use crate::engine::parity::quarter::Quarter;
use crate::engine::parity::words::subsets;
use crate::simd::Vector;

/// The most rows in a half, which bounds its memory.
pub const MAX_HALF: usize = 4;

/// The ways to put queens on `rows` rows, each in another of `width` columns.
pub const fn arrangements(width: usize, rows: usize) -> usize {
    if rows == 0 { 1 } else { width * arrangements(width.saturating_sub(1), rows - 1) }
}

/// Where a column set's placements start, and how many there are. At most 47,297 placements of 0 to
/// 4 queens fit on 16 columns, so a `u16` indexes them.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
pub struct Cell([u16; 2]);

impl Cell {
    #[inline(always)]
    pub fn places(self) -> Range<usize> {
        let [start, count] = self.0.map(usize::from);
        start..start + count
    }
}

#[derive(Default)]
pub struct Half {
    pub placements: Arrays,
    /// By column set. Only the sets with a column for each row have a meaning.
    pub cells: Vec<Cell>,
}

impl Half {
    /// The most bytes that it holds for a quarter of this width.
    pub fn most_bytes(width: usize) -> usize {
        Half::most_placements(width, MAX_HALF) * size_of::<Queens>() + (size_of::<Cell>() << width)
    }

    fn most_placements(width: usize, rows: usize) -> usize {
        (0..=rows).map(|rows| arrangements(width, rows)).sum()
    }

    /// Lists `rows[places]`, one row at a time.
    #[inline(always)]
    pub fn list<V: Vector>(&mut self, quarter: &Quarter, rows: &[usize], places: Range<usize>) {
        self.placements.make_room(Half::most_placements(quarter.width, places.len()));
        self.cells.resize(1 << quarter.width, Cell::default());
        // With no rows there is one placement, of no queens.
        self.placements.0.iter_mut().for_each(|array| array[0] = 0);
        let (mut listed, cells) = (self.placements.writer(), &mut self.cells[..]);
        (listed.length, cells[0]) = (1, Cell([0, 1]));

        for (queens, place) in (1..).zip(places) {
            let (row, mut on_column) = (rows[place], [Queens::default(); MAX_SIDE]);
            for column in bits(quarter.open[row]) {
                on_column[column] = Queens::one(quarter, row, place, column);
            }
            for columns in subsets(quarter.width, queens) {
                let start = listed.length;
                for column in bits(columns & quarter.open[row]) {
                    let earlier = cells[columns as usize ^ 1 << column].places();
                    // SAFETY: there is room for every arrangement, and `earlier` was listed before.
                    unsafe {
                        listed.join::<V, { words::ALL }>(
                            on_column[column],
                            listed.reader(),
                            earlier,
                        )
                    };
                }
                cells[columns as usize] = Cell([start as u16, (listed.length - start) as u16]);
            }
        }
    }
}
