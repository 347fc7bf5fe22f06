//! What a streamed placement carries down the tree.
//!
//! | word | holds, from the lowest bit up |
//! |---|---|
//! | 0 | the central diagonals; with nine queens, the last one's column; the cell |
//! | 1 | the columns of the first eight queens, four bits each |
//! | 2 | with ten queens or more, the columns of the others |
//!
//! A cell is numbered by its [byte in the sums](super::sums::byte_of).

use crate::engine::parity::kernel::batch::{Batch, Leaf};
use crate::engine::parity::kernel::{MAX_BATCH_SHEETS, Placements, SHEET};
use crate::simd::Vector;

/// The most queens in a streamed placement. No class that can hold a solution has more.
pub const MAX_QUEENS: usize = 14;
/// The most cells in a batch.
pub const MAX_CELLS: usize = MAX_BATCH_SHEETS * SHEET;
pub const CELL_SHIFT: u32 = u32::BITS - MAX_CELLS.ilog2();
const NINTH_SHIFT: u32 = CELL_SHIFT - 4;

const _: () = assert!(MAX_CELLS.is_power_of_two());

pub const fn words(queens: usize) -> usize {
    if queens <= 9 { 2 } else { 3 }
}

/// How many of the central diagonals a record has room for.
pub const fn central(queens: usize) -> usize {
    (if queens == 9 { NINTH_SHIFT } else { CELL_SHIFT }) as usize
}

pub fn push(batch: &mut Batch, queens: usize, cell: usize, placements: Placements) {
    assert!(cell < MAX_CELLS);
    let (mut shared, central) = ((cell as u32) << CELL_SHIFT, (1 << central(queens)) - 1);
    let [tags, first] = if words(queens) == 2 {
        shared |= placements.later_columns << NINTH_SHIFT;
        batch.extend(placements.len())
    } else {
        let [tags, first, others] = batch.extend(placements.len());
        others.fill(placements.later_columns);
        [tags, first]
    };
    tags.iter_mut()
        .zip(placements.central)
        .for_each(|(tag, diagonals)| *tag = diagonals & central | shared);
    first.copy_from_slice(placements.columns);
}

/// The placements at a leaf, which have at most `QUEENS` queens.
#[derive(Clone, Copy)]
pub struct Records<'a, const QUEENS: usize> {
    words: [&'a [u32]; 3],
    length: usize,
}

impl<'a, const QUEENS: usize> Records<'a, QUEENS> {
    #[inline(always)]
    pub fn new(leaf: &Leaf<'a>) -> Self {
        Records { words: leaf.words, length: leaf.length }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.length
    }

    #[inline(always)]
    pub fn cell(self, index: usize) -> usize {
        (self.words[0][index] >> CELL_SHIFT) as usize
    }

    /// A bit for each placement of a vector's worth that is in another cell than the next one.
    #[inline(always)]
    pub fn changes_of_cell<V: Vector>(self, index: usize) -> u32 {
        let tags = self.words[0][index..][..=V::LANES].as_ptr();
        // SAFETY: the slice is a vector and one lane long.
        let (these, next) = unsafe { (V::load(tags), V::load(tags.add(1))) };
        these.xor(next).and(V::splat(!0 << CELL_SHIFT)).nonzero_u32()
    }

    /// The columns of one placement's queens.
    #[inline(always)]
    pub fn columns_of(self, index: usize) -> u64 {
        let others = match QUEENS {
            ..=8 => 0,
            9 => self.words[0][index] >> NINTH_SHIFT & 15,
            _ => self.words[2][index],
        };
        u64::from(self.words[1][index]) | u64::from(others) << 32
    }

    /// For a vector's worth of placements: the columns of the first eight queens, and of the others.
    #[inline(always)]
    pub fn columns<V: Vector>(self, index: usize) -> [V; 2] {
        let word = |word: usize| self.words[word][index..][..V::LANES].as_ptr();
        // SAFETY: each slice is a vector long.
        unsafe {
            let others = match QUEENS {
                ..=8 => V::splat(0),
                9 => V::load(word(0)).shr(NINTH_SHIFT).and(V::splat(15)),
                _ => V::load(word(2)),
            };
            [V::load(word(1)), others]
        }
    }
}
