//! Adds up tests by carry-save adders, which give each held placement a count in bit planes.

use super::partners::Tests;
use crate::simd::{Bits, Isa};

/// The tests that are added in one go.
pub const CHUNK: usize = 4;

/// The two lowest planes of the counts.
pub struct Adder<I: Isa> {
    pub ones: I::Wide,
    pub twos: I::Wide,
}

impl<I: Isa> Adder<I> {
    /// Starts on `length` tests from `index` on, by adding those that do not fill a chunk. It moves
    /// `index` past them.
    ///
    /// # Safety
    /// The tests must be in the leaf.
    #[inline(always)]
    pub unsafe fn start<const QUEENS: usize>(
        tests: Tests<QUEENS>,
        index: &mut usize,
        length: usize,
    ) -> Self {
        let mut adder = Self { ones: I::Wide::splat(0), twos: I::Wide::splat(0) };
        if length & 1 != 0 {
            // SAFETY: the caller vouches for it.
            adder.ones = unsafe { tests.partners::<I>(*index) };
            *index += 1;
        }
        if length & 2 != 0 {
            // SAFETY: the caller vouches for them.
            let [first, second] = unsafe { tests.several::<I, 2>(*index) };
            (adder.ones, adder.twos) = adder.ones.add_bits(first, second);
            *index += 2;
        }
        adder
    }

    /// Gives the carries, which are worth 4.
    #[inline(always)]
    pub fn add(&mut self, tests: [I::Wide; CHUNK]) -> I::Wide {
        let (ones, first) = self.ones.add_bits(tests[0], tests[1]);
        let (ones, second) = ones.add_bits(tests[2], tests[3]);
        let (twos, fours) = self.twos.add_bits(first, second);
        (self.ones, self.twos) = (ones, twos);
        fours
    }
}
