//! Tests the streamed placements at a leaf against a block.

use super::record::Records;
use super::tables::{PairTable, Tables};
use crate::simd::{Bits, Isa, Line, MAX_LANES};

/// The pairs of rows in a word of columns.
const IN_A_WORD: usize = 4;
/// Takes a line's number to its offset in bytes.
const LINE_SHIFT: u32 = size_of::<Line>().ilog2();

/// The placements at a leaf, which have at most `QUEENS` queens, and one of its blocks.
#[derive(Clone, Copy)]
pub struct Tests<'a, const QUEENS: usize> {
    pub records: Records<'a>,
    tables: &'a [PairTable],
}

impl<'a, const QUEENS: usize> Tests<'a, QUEENS> {
    #[inline]
    pub fn new(records: Records<'a>, tables: &'a Tables) -> Self {
        assert!(records.has_words_for(QUEENS));
        Tests { records, tables: &tables.by_pair()[..QUEENS.div_ceil(2)] }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.records.len()
    }

    /// The held placements that a streamed one fits.
    ///
    /// # Safety
    /// `index` must be below [`Tests::len`] + [`MAX_LANES`].
    #[inline(always)]
    pub unsafe fn partners<I: Isa>(self, index: usize) -> I::Wide {
        debug_assert!(index < self.len() + MAX_LANES);
        // SAFETY: the caller vouches for the index, and `new` checked the words.
        let columns = unsafe { self.records.columns::<QUEENS>(index) };
        let line = |pair: usize| {
            let byte = 8 * (pair % IN_A_WORD) as u32;
            let turned = columns[pair / IN_A_WORD].rotate_right(byte.wrapping_sub(LINE_SHIFT));
            let offset = (turned & 0xff << LINE_SHIFT) as usize;
            // SAFETY: `new` checked the tables, and each has more lines than a byte can number.
            unsafe { &*self.tables.get_unchecked(pair).as_ptr().byte_add(offset) }
        };
        let mut fits = line(0).get::<I>();
        for pair in 1..QUEENS.div_ceil(2) {
            fits = fits.and(line(pair).get::<I>());
        }
        fits
    }

    /// The partners of each of some consecutive placements.
    ///
    /// # Safety
    /// As for [`Tests::partners`], for the last of them.
    #[inline(always)]
    pub unsafe fn several<I: Isa, const COUNT: usize>(self, first: usize) -> [I::Wide; COUNT] {
        let mut several = [I::Wide::splat(0); COUNT];
        for (place, partners) in several.iter_mut().enumerate() {
            // SAFETY: the caller vouches for the index.
            *partners = unsafe { self.partners::<I>(first + place) };
        }
        several
    }
}
