//! What a streamed placement carries down the tree.
//!
//! | word | holds, from the lowest bit up |
//! |---|---|
//! | 0 | the central diagonals; with nine queens, the last one's column; the cell |
//! | 1 | the columns of the first eight queens, four bits each |
//! | 2 | with ten queens or more, the columns of the others |
//!
//! A kernel may number the cells of each two sheets in any order.

use crate::engine::parity::pairs::kernel::batch::{Batch, Reached, SLACK};
use crate::engine::parity::pairs::kernel::{MAX_BATCH_SHEETS, Placements, SHEET};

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

/// The placements at a leaf. Each word's array goes on for [`SLACK`] past them.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    words: [&'a [u32]; 3],
    length: usize,
}

impl<'a> Records<'a> {
    pub fn new(leaf: &Reached<'a>) -> Self {
        Records { words: leaf.words, length: leaf.length }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.length
    }

    /// Whether they have every word of placements with this many queens.
    #[inline]
    pub fn has_words_for(self, queens: usize) -> bool {
        self.words[..words(queens)].iter().all(|array| array.len() >= self.length + SLACK)
    }

    /// The first word of each.
    #[inline(always)]
    pub fn tags(self) -> &'a [u32] {
        self.words[0]
    }

    #[inline(always)]
    pub fn cell(self, index: usize) -> usize {
        (self.words[0][index] >> CELL_SHIFT) as usize
    }

    /// The columns of a placement's first eight queens and of the others, when it has at most `QUEENS`.
    ///
    /// # Safety
    /// They must [have those words](Records::has_words_for), and `index` must be in them.
    #[inline(always)]
    pub unsafe fn columns<const QUEENS: usize>(self, index: usize) -> [u32; 2] {
        // SAFETY: the caller vouches for the word and the index. The volatile read keeps the
        // compiler from loading each byte apart: loads are scarce.
        let word = |word: usize| unsafe { self.words[word].as_ptr().add(index).read_volatile() };
        match QUEENS {
            ..=8 => [word(1), 0],
            9 => [word(1), word(0) >> NINTH_SHIFT & 15],
            _ => [word(1), word(2)],
        }
    }
}
