//! Transposes a block's counts, and adds each lane's to its cell's line of a sheet.
//!
//! The counts of two neighbouring lanes are transposed as one entry of 16 bits. Widening its bytes
//! then parts them.

use super::count::BlockCounts;
use super::{BYTES, LaneCells};
use crate::engine::parity::pairs::kernel::leaf::spans::Spans;
use crate::engine::parity::pairs::kernel::{SHEET, Sheets, columns};
use crate::simd::{Isa, Line, Routine, Vector};

/// The lanes that are transposed together.
const SLAB: usize = 16;

pub(super) struct Scatter<'a, 'b> {
    counts: &'a mut BlockCounts<'b>,
    spans: &'a Spans,
    cells: &'a LaneCells,
    sheets: &'a mut Sheets<'b>,
}

impl<'a, 'b> Scatter<'a, 'b> {
    /// # Safety
    /// Each sheet must have a line for each of `cells`.
    pub unsafe fn new(
        counts: &'a mut BlockCounts<'b>,
        spans: &'a Spans,
        cells: &'a LaneCells,
        sheets: &'a mut Sheets<'b>,
    ) -> Self {
        Scatter { counts, spans, cells, sheets }
    }
}

impl Routine for Scatter<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Scatter { counts, spans, cells, sheets } = self;
        let present: &[u32] = bytemuck::cast_slice(&spans.present);
        let sheets = sheets.lines.chunks_exact_mut(sheets.held_cells);
        for (number, (&present, sheet)) in present.iter().zip(sheets).enumerate() {
            if present == 0 {
                continue;
            }
            for (matrix, cells) in counts.keep_only(number, present).into_iter().zip(cells) {
                // SAFETY: the caller of `new` vouches for the cells.
                unsafe { scatter::<I::Vector>(bytemuck::cast_slice(matrix), cells, sheet) };
            }
        }
    }
}

/// Adds each column of bytes to its cell's line.
///
/// # Safety
/// `sheet` must have a line for each of `cells`.
#[inline(always)]
unsafe fn scatter<V: Vector>(matrix: &[u16], cells: &[u16; BYTES], sheet: &mut [Line]) {
    debug_assert!(cells.iter().all(|&cell| usize::from(cell) < sheet.len()));
    for (slab, cells) in cells.as_chunks::<SLAB>().0.iter().enumerate() {
        for first_cell in (0..SHEET).step_by(V::BYTES / 2) {
            let twos = columns::<V>(&matrix[(first_cell * BYTES + slab * SLAB) / 2..], BYTES / 2);
            for (two, cells) in twos.into_iter().zip(cells.as_chunks::<2>().0) {
                for (counts, &cell) in two.widen_u8().into_iter().zip(cells) {
                    // SAFETY: the caller vouches for the line, and a vector from `first_cell` is in it.
                    unsafe {
                        let entries =
                            sheet.as_mut_ptr().add(cell.into()).cast::<u16>().add(first_cell);
                        V::load(entries).saturating_add_u16(counts).store(entries);
                    }
                }
            }
        }
    }
}
