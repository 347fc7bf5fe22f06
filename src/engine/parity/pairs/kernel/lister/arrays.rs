//! Placements as arrays of words, and the step that joins one to a vector of others.

use std::ops::Range;

use crate::board::low_bits;
use crate::engine::parity::quarter::Quarter;
use crate::simd::{MAX_LANES, Vector};

/// Which of the words of some [`Queens`] are wanted, as a bit for each. Storing them is most of a join.
pub mod words {
    pub const NONE: u8 = 0;
    pub const DIAGONALS: u8 = 0b011;
    pub const CENTRAL_AND_COLUMNS: u8 = 0b101;
    pub const ALL: u8 = 0b111;
}

/// A few queens: their central diagonals, their outer ones, and their columns.
#[derive(Clone, Copy, Default)]
pub struct Queens(pub [u32; 3]);

impl Queens {
    /// `place` is the row's place in its word of columns.
    #[inline(always)]
    pub fn one(quarter: &Quarter, row: usize, place: usize, column: usize) -> Queens {
        let diagonals = quarter.attacks(row, column);
        Queens([diagonals as u32, (diagonals >> 32) as u32, (column as u32) << (4 * place)])
    }

    #[inline(always)]
    pub fn fits(self, other: Queens) -> bool {
        self.0[0] & other.0[0] | self.0[1] & other.0[1] == 0
    }

    #[inline(always)]
    pub fn with(self, other: Queens) -> Queens {
        Queens([0, 1, 2].map(|word| self.0[word] | other.0[word]))
    }
}

/// Room for some [`Queens`], as an array for each of their words. A vector's slack follows them.
#[derive(Default)]
pub struct Arrays(pub [Vec<u32>; 3]);

impl Arrays {
    pub fn make_room(&mut self, length: usize) {
        for array in self.0.iter_mut().filter(|array| array.len() < length + MAX_LANES) {
            *array = vec![0; length + MAX_LANES];
        }
    }

    #[inline(always)]
    pub fn reader(&self) -> Reader {
        Reader(self.0.each_ref().map(|array| array.as_ptr()))
    }

    /// Writes from the start on.
    #[inline(always)]
    pub fn writer(&mut self) -> Writer {
        let room = self.0[0].len();
        Writer { words: self.0.each_mut().map(|array| array.as_mut_ptr()), length: 0, room }
    }
}

/// Where some [`Arrays`] are, in a form that stays in registers.
#[derive(Clone, Copy)]
pub struct Reader([*const u32; 3]);

impl Reader {
    /// # Safety
    /// The arrays must have the index.
    #[inline(always)]
    pub unsafe fn get(self, index: usize) -> Queens {
        // SAFETY: the caller vouches for the index.
        Queens(self.0.map(|array| unsafe { *array.add(index) }))
    }
}

/// Likewise, with how far they have been filled.
pub struct Writer {
    words: [*mut u32; 3],
    pub length: usize,
    room: usize,
}

impl Writer {
    #[inline(always)]
    pub fn reader(&self) -> Reader {
        Reader(self.words.map(|array| array.cast_const()))
    }

    /// Adds each of some others that fits `first`, together with it. Only some [`words`] are stored.
    ///
    /// # Safety
    /// `places` must be within `from`, which may be these very arrays if they are before the end.
    /// There must be room for as many more.
    #[inline(always)]
    pub unsafe fn join<V: Vector, const WORDS: u8>(
        &mut self,
        first: Queens,
        from: Reader,
        places: Range<usize>,
    ) {
        debug_assert!(self.length + places.len() + MAX_LANES <= self.room);
        let first = [V::splat(first.0[0]), V::splat(first.0[1]), V::splat(first.0[2])];
        let (mut next, Reader(from)) = (places.start, from);
        // Even an empty range takes one step, which spares a branch that is hard to predict.
        loop {
            // SAFETY: the caller vouches for both arrays, and each has a vector's slack.
            unsafe {
                let others = [
                    V::load(from[0].add(next)),
                    V::load(from[1].add(next)),
                    V::load(from[2].add(next)),
                ];
                let clashes = others[0].and(first[0]).or(others[1].and(first[1])).nonzero_u32();
                let chosen = !clashes & low_bits((places.end - next).min(V::LANES));
                let packing = V::packing(chosen);
                for word in 0..3 {
                    if WORDS >> word & 1 == 1 {
                        let to = self.words[word].add(self.length);
                        others[word].or(first[word]).store_packed(packing, to);
                    }
                }
                self.length += chosen.count_ones() as usize;
            }
            next += V::LANES;
            if next >= places.end {
                break;
            }
        }
    }
}
