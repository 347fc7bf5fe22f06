//! Transposes a block's counts, and adds each lane's to its cell's lines of the table.

use super::LaneCells;
use super::count::Counts;
use crate::engine::parity::kernel::Sheets;
use crate::engine::parity::kernel::leaf::record::LINE_CELLS;
use crate::engine::parity::kernel::leaf::spans::Spans;
use crate::engine::parity::kernel::table::{SLAB, byte_columns};
use crate::simd::{Bits, Isa, Line, Routine, Vector};

pub(super) struct Scatter<'a, 'b> {
    pub counts: &'a mut Counts,
    pub spans: &'a Spans,
    pub cells: &'a LaneCells,
    pub sheets: &'a mut Sheets<'b>,
}

impl Routine for Scatter<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Scatter { counts, spans, cells, sheets } = self;
        let twos = sheets.lines.chunks_mut(2 * sheets.held_cells);
        for ((counts, present), two) in counts.iter_mut().zip(spans.present).zip(twos) {
            if present == 0 {
                continue;
            }
            counts.keep_only(present);
            let (even, odd) = two.split_at_mut(sheets.held_cells);
            let (even, odd) = (even.as_mut_ptr(), (!odd.is_empty()).then_some(odd.as_mut_ptr()));
            for (matrix, cells) in counts.matrices.iter().zip(cells) {
                for (slab, cells) in cells.as_chunks().0.iter().enumerate() {
                    for first_cell in (0..LINE_CELLS).step_by(I::Vector::BYTES) {
                        let columns = byte_columns::<I::Vector>(&matrix[first_cell..], slab);
                        let to = Destination { even, odd, cells, first_cell };
                        // SAFETY: `flush` checked that each sheet has every cell of the list. A
                        // loop would keep the columns in memory.
                        unsafe {
                            to.add::<_, 0>(&columns);
                            to.add::<_, { SLAB / 2 }>(&columns);
                        }
                    }
                }
            }
        }
    }
}

/// Where the columns of a slab go.
#[derive(Clone, Copy)]
struct Destination<'a> {
    /// The sheet of the even bytes, and that of the odd ones. A batch may end with a lone sheet.
    even: *mut Line,
    odd: Option<*mut Line>,
    /// The held cell of each column.
    cells: &'a [u16; SLAB],
    /// The streamed cell of each column's first byte.
    first_cell: usize,
}

impl Destination<'_> {
    /// Adds half of the columns.
    ///
    /// # Safety
    /// The sheets must have the slab's cells.
    #[inline(always)]
    unsafe fn add<V: Vector, const FIRST: usize>(self, columns: &[V; SLAB]) {
        for (column, &cell) in columns[FIRST..][..SLAB / 2].iter().zip(&self.cells[FIRST..]) {
            let [even, odd] = column.widen_u8();
            // SAFETY: the caller vouches for the cell.
            unsafe {
                self.add_to(self.even.add(cell.into()), even);
                if let Some(sheet) = self.odd {
                    self.add_to(sheet.add(cell.into()), odd);
                }
            }
        }
    }

    /// # Safety
    /// The line must be in a sheet.
    #[inline(always)]
    unsafe fn add_to<V: Vector>(self, line: *mut Line, counts: V) {
        // SAFETY: half of the bytes, at twice the width, are as far into a line as the bytes were.
        unsafe {
            let entries = line.byte_add(self.first_cell);
            V::load(entries).saturating_add_u16(counts).store(entries);
        }
    }
}
