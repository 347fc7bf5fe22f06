//! A batch's pairs, added up in bytes on their way to the table.
//!
//! Each held placement adds to its own cell's lines, in no order, so the kernel waits on the cache
//! for them. With a byte for each count there are half as many lines as in the table, and they are
//! the same ones for every batch.
//!
//! # Widths
//!
//! A byte is below [`FULL`] between additions, and an addition brings at most `FULL`. A line with a
//! full byte is *spilled*: all its counts move to the table, whose entries saturate.

use crate::engine::parity::kernel::{SHEET, Sheets};
use crate::simd::{Bits, Isa, Line, Routine, prefetch_far};

/// The streamed cells in a line: those of two sheets.
pub const LINE_CELLS: usize = 2 * SHEET;
/// A byte's top bit.
pub const FULL: u8 = 128;
/// The spilled lines that may wait for their part of the table to reach the cache.
const MOST_WAITING: usize = 32;

/// A streamed cell's byte, among those of one held cell. The cells of a line's two sheets
/// alternate, so that widening the line gives a line of each sheet.
pub fn byte_of(cell: usize) -> usize {
    let (line, sheet, place) = (cell / LINE_CELLS, cell / SHEET % 2, cell % SHEET);
    line * LINE_CELLS + 2 * place + sheet
}

/// A byte for each held cell and each streamed cell of a batch. A byte's number is its *place*.
pub struct Sums<'a> {
    /// One held cell's lines after another's.
    lines: &'a mut [Line],
    /// The lines of each held cell.
    width: usize,
    sheets: &'a mut [Line],
    held_cells: usize,
    spills: [Spill; MOST_WAITING],
    waiting: usize,
}

#[derive(Clone, Copy)]
struct Spill {
    counts: Line,
    /// The table's line for the even bytes. That for the odd ones is a sheet later.
    to: usize,
}

impl<'a> Sums<'a> {
    /// Zeros, in the spare lines.
    pub fn new(Sheets { lines: sheets, held_cells, spare }: Sheets<'a>) -> Sums<'a> {
        let width = (sheets.len() / held_cells).div_ceil(2);
        let lines = &mut spare[..held_cells * width];
        lines.fill(Line::ZERO);
        let spills = [Spill { counts: Line::ZERO, to: 0 }; _];
        Sums { lines, width, sheets, held_cells, spills, waiting: 0 }
    }

    /// Place 0. Whoever adds through this must then call [`Sums::spill_if_full`] for a full byte.
    #[inline(always)]
    pub fn start(&mut self) -> *mut u8 {
        self.lines.as_mut_ptr().cast()
    }

    /// The places from one held cell to the next.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.width * LINE_CELLS
    }

    /// Adds the same amount, at most [`FULL`], at each of some places.
    #[inline(always)]
    pub fn add(&mut self, places: &[u32], amount: u8) {
        let mut bytes: &mut [u8] = bytemuck::cast_slice_mut(self.lines);
        for &place in places {
            let byte = &mut bytes[place as usize];
            *byte += amount;
            if *byte >= FULL {
                self.spill_if_full(place as usize);
                bytes = bytemuck::cast_slice_mut(self.lines);
            }
        }
    }

    /// Spills the line of a place, if any of its bytes is full.
    #[cold]
    #[inline(never)]
    pub fn spill_if_full(&mut self, place: usize) {
        let number = place / LINE_CELLS;
        let any = self.lines[number].0.iter().fold(0, |any, word| any | word);
        if any & u64::from_ne_bytes([FULL; 8]) == 0 {
            return;
        }
        if self.waiting == MOST_WAITING {
            self.add_spills();
        }
        let (held, line) = (number / self.width, number % self.width);
        let to = 2 * line * self.held_cells + held;
        prefetch_far(self.sheets.as_ptr().wrapping_add(to));
        prefetch_far(self.sheets.as_ptr().wrapping_add(to + self.held_cells));
        let counts = std::mem::replace(&mut self.lines[number], Line::ZERO);
        self.spills[self.waiting] = Spill { counts, to };
        self.waiting += 1;
    }

    fn add_spills(&mut self) {
        for &Spill { counts, to } in &self.spills[..std::mem::take(&mut self.waiting)] {
            let pairs: [u16; SHEET] = bytemuck::cast(counts);
            // A batch may end with a lone sheet. No cell then has the odd bytes.
            let lines = self.sheets[to..].iter_mut().step_by(self.held_cells);
            for (line, shift) in lines.zip([0, 8]) {
                let entries: &mut [u16; SHEET] = bytemuck::cast_mut(line);
                for (entry, pair) in entries.iter_mut().zip(pairs) {
                    *entry = entry.saturating_add(pair >> shift & 0xff);
                }
            }
        }
    }
}

/// Moves every count to the table, as must be done at the end of each batch.
impl Routine for Sums<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(mut self) {
        self.add_spills();
        for (number, sheet) in self.sheets.chunks_exact_mut(self.held_cells).enumerate() {
            for (entries, lines) in sheet.iter_mut().zip(self.lines.chunks_exact(self.width)) {
                let [even, odd] = lines[number / 2].get::<I>().widen_u8();
                let counts = if number % 2 == 0 { even } else { odd };
                entries.set::<I>(entries.get::<I>().saturating_add_u16(counts));
            }
        }
    }
}
