//! The ANDs of each two rows of a block, so that a test is one load for each two queens.

use crate::board::{bits, low_bits};
use crate::engine::parity::pairs::kernel::block::{self, Ahead, Block};
use crate::engine::parity::quarter::MAX_SIDE;
use crate::engine::parity::quarter::Quarter;
use crate::platform::Pages;
use crate::simd::{Bits, Isa, Line, Routine};

/// The lines from one table to the next: one for each two columns, and a few so that the tables'
/// unused lines fall on different sets of the cache.
const STRIDE: usize = MAX_SIDE * MAX_SIDE + 5;

const _: () = assert!(MAX_SIDE == 16, "a column is four bits");

/// For two rows and each two columns, the held placements that leave both squares safe. A line is
/// numbered first column + 16 × second column.
pub type PairTable = [Line; STRIDE];

/// A table for each two rows.
#[derive(Default)]
pub struct Tables {
    lines: Pages<PairTable>,
    /// For each central diagonal, its square in each of the streamed rows, as a set of columns.
    crossings: [[u16; 16]; 32],
}

impl Tables {
    /// The tables that the tests of so many queens may read.
    fn count(queens: usize) -> usize {
        super::compiled_for(queens).div_ceil(2)
    }

    /// The bytes that [`Tables::start`] takes.
    pub fn bytes(queens: usize) -> u64 {
        (Tables::count(queens) * size_of::<PairTable>()) as u64
    }

    /// Gets ready for placements on these rows.
    pub fn start(&mut self, quarter: &Quarter, rows: &[usize]) {
        self.lines.make_room(Tables::count(rows.len()));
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

    #[inline]
    pub fn by_pair(&self) -> &[PairTable] {
        &self.lines
    }
}

/// Fills the lines that a placement on some rows can ask for, when it avoids some diagonals.
/// The next block is fetched meanwhile.
pub struct FillTables<'a> {
    pub tables: &'a mut Tables,
    pub block: &'a Block,
    pub quarter: &'a Quarter,
    pub rows: &'a [usize],
    pub avoided: u32,
}

impl Routine for FillTables<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let FillTables { tables, block, quarter, rows, avoided } = self;
        let mut ahead = Ahead::after(block, quarter);
        let mut live = [low_bits(quarter.width) as u16; 16];
        for diagonal in bits(avoided) {
            live.iter_mut()
                .zip(tables.crossings[diagonal])
                .for_each(|(live, square)| *live &= !square);
        }
        for (pair, (rows, table)) in rows.chunks(2).zip(&mut *tables.lines).enumerate() {
            let mut firsts = u32::from(live[2 * pair]);
            let &[first_row, second_row] = rows else {
                for first in bits(firsts) {
                    table[first].set::<I>(block::safe::<I>(block, quarter, rows[0], first));
                }
                break;
            };
            while firsts != 0 {
                // Four first columns at a time stay in registers. The last fills out its group.
                let last = 1 << firsts.ilog2();
                let mut group = [(0, I::Wide::splat(0)); 4];
                for (first, safe) in &mut group {
                    *first = (firsts | last).trailing_zeros() as usize % MAX_SIDE;
                    *safe = block::safe::<I>(block, quarter, first_row, *first);
                    firsts &= firsts.wrapping_sub(1);
                }
                for second in bits(live[2 * pair + 1].into()) {
                    ahead.fetch_some();
                    let also = block::safe::<I>(block, quarter, second_row, second);
                    let lines = &mut table[MAX_SIDE * (second % MAX_SIDE)..][..MAX_SIDE];
                    for (first, safe) in group {
                        lines[first].set::<I>(safe.and(also));
                    }
                }
            }
        }
    }
}
