//! Tests a streamed placement against a block, with one load for each two of its rows.

use super::record::{MAX_QUEENS, Records};
use crate::board::{bits, low_bits};
use crate::engine::parity::kernel::block::{self, Block};
use crate::engine::parity::sum::{MAX_SIDE, Quarter};
use crate::simd::{Bits, Isa, Line, MAX_LANES, Vector};

/// The lines from one table to the next: one for each two columns, and a few so that the tables'
/// unused lines fall on different sets of the cache.
const STRIDE: usize = MAX_SIDE * MAX_SIDE + 5;

const _: () = assert!(MAX_SIDE == 16, "a column is four bits");

/// For each two rows and each two columns, the held placements that leave both squares safe.
pub struct Tables {
    /// A table's line is numbered first column + 16 × second column.
    lines: [[Line; STRIDE]; MAX_QUEENS / 2],
    /// For each central diagonal, its square in each of the streamed rows, as a set of columns.
    crossings: [[u16; 16]; 32],
}

impl Tables {
    pub fn new() -> Tables {
        Tables { lines: [[Line::ZERO; _]; _], crossings: [[0; _]; _] }
    }

    /// Gets ready for placements on these rows, of which there are at least two.
    pub fn start(&mut self, quarter: &Quarter, rows: &[usize]) {
        self.crossings = [[0; _]; _];
        for (place, &row) in rows.iter().enumerate() {
            for column in 0..quarter.width {
                bits(quarter.attacks(row, column) as u32)
                    .for_each(|diagonal| self.crossings[diagonal][place] |= 1 << column);
            }
        }
        // Rows that the placements lack read as column 0.
        self.lines[rows.len().div_ceil(2)..].iter_mut().for_each(|table| table[0] = Line::ONES);
    }

    /// Fills the lines that a placement can ask for, when it avoids some diagonals.
    #[inline(always)]
    pub fn fill<I: Isa>(&mut self, block: &Block, quarter: &Quarter, rows: &[usize], avoided: u32) {
        let mut live = [low_bits(quarter.width) as u16; 16];
        for diagonal in bits(avoided) {
            live.iter_mut()
                .zip(self.crossings[diagonal])
                .for_each(|(live, square)| *live &= !square);
        }
        for (pair, (rows, table)) in rows.chunks(2).zip(&mut self.lines).enumerate() {
            let mut firsts = u32::from(live[2 * pair]);
            let &[first_row, second_row] = rows else {
                for first in bits(firsts) {
                    table[first].set::<I>(block::safe::<I>(block, quarter, rows[0], first));
                }
                break;
            };
            // Four first columns at a time stay in registers. The last fills out its group.
            while firsts != 0 {
                let last = 1 << firsts.ilog2();
                let mut group = [(0, I::Wide::splat(0)); 4];
                for (first, safe) in &mut group {
                    *first = (firsts | last).trailing_zeros() as usize % MAX_SIDE;
                    *safe = block::safe::<I>(block, quarter, first_row, *first);
                    firsts &= firsts.wrapping_sub(1);
                }
                for second in bits(live[2 * pair + 1].into()) {
                    let also = block::safe::<I>(block, quarter, second_row, second);
                    let lines = &mut table[MAX_SIDE * (second % MAX_SIDE)..][..MAX_SIDE];
                    for (first, safe) in group {
                        lines[first].set::<I>(safe.and(also));
                    }
                }
            }
        }
        // No placement has two queens in column 0, so that line can stand for no placement.
        self.lines[0][0] = Line::ZERO;
    }
}

/// The placements that are decoded at a time. They share the L1 cache with the tables.
pub const WINDOW: usize = 512;

/// Where some consecutive placements find their lines, in bytes from the start of each table. The
/// tests are short of instruction slots, so this is worked out a vector at a time.
#[repr(align(64))]
pub struct Window {
    /// Array 2w + h has pairs 4w + h and 4w + h + 2. Whatever it holds is the start of a line.
    offsets: [[[u16; 2]; WINDOW + MAX_LANES]; 4],
}

impl Window {
    pub fn new() -> Window {
        Window { offsets: [[[0; 2]; _]; _] }
    }

    /// Decodes the placements from `start` on, as many as fit. Gives their number.
    #[inline(always)]
    pub fn decode<V: Vector, const QUEENS: usize>(
        &mut self,
        records: Records<QUEENS>,
        start: usize,
    ) -> usize {
        let count = (records.len() - start).min(WINDOW);
        let bytes = V::splat(0x00ff_00ff << size_of::<Line>().ilog2());
        let mut index = 0;
        while index < count {
            let [first, others] = records.columns::<V>(start + index);
            let decoded = [first.shl(6), first.shr(2), others.shl(6), others.shr(2)];
            let arrays = if QUEENS <= 10 { QUEENS.div_ceil(2).div_ceil(2) } else { 4 };
            for (array, decoded) in self.offsets[..arrays].iter_mut().zip(decoded) {
                // SAFETY: the slice is a vector long.
                unsafe { decoded.and(bytes).store(array[index..][..V::LANES].as_mut_ptr()) };
            }
            index += V::LANES;
        }
        count
    }
}

impl Tables {
    /// The held placements that a streamed one of a window fits.
    ///
    /// # Safety
    /// `index` must be below [`WINDOW`] + [`MAX_LANES`].
    #[inline(always)]
    pub unsafe fn partners<I: Isa, const QUEENS: usize>(
        &self,
        window: &Window,
        index: usize,
    ) -> I::Wide {
        // SAFETY: the caller vouches for the index.
        unsafe { self.partners_if::<I, QUEENS>(window, index, !0) }
    }

    /// The same if `wanted` is all ones, and none if it is zero.
    ///
    /// # Safety
    /// As for [`Tables::partners`], and `wanted` must be one of those two.
    #[inline(always)]
    pub unsafe fn partners_if<I: Isa, const QUEENS: usize>(
        &self,
        window: &Window,
        index: usize,
        wanted: u16,
    ) -> I::Wide {
        debug_assert!(index < WINDOW + MAX_LANES);
        let line = |pair: usize| {
            // SAFETY: the caller vouches for the index, and every offset is that of a line.
            unsafe {
                let offset =
                    window.offsets[pair / 4 * 2 + pair % 2].get_unchecked(index)[pair / 2 % 2];
                let offset = if pair == 0 { offset & wanted } else { offset };
                &*self.lines[pair].as_ptr().byte_add(offset.into())
            }
        };
        let mut fits = line(0).get::<I>();
        for pair in 1..QUEENS.div_ceil(2) {
            fits = fits.and(line(pair).get::<I>());
        }
        fits
    }

    /// A placement's partners, found slowly and with no window.
    #[inline(always)]
    pub fn partners_of<I: Isa, const QUEENS: usize>(&self, columns: u64) -> I::Wide {
        let mut fits = Line::ONES.get::<I>();
        for (table, columns) in self.lines[..QUEENS.div_ceil(2)].iter().zip(columns.to_le_bytes()) {
            fits = fits.and(table[usize::from(columns)].get::<I>());
        }
        fits
    }
}
