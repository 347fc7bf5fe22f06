//! The ways to share a cell's columns between the two halves of its rows.

use super::MAX_JOINED;
use crate::board::bits;
use crate::engine::parity::words::subsets;

/// The ways to share eight columns between the halves, rounded up to whole vectors.
const MAX_SHARES: usize = 80;

pub struct Shares {
    pub count: usize,
    /// For each of a cell's columns in order, and each way: all ones if the first half has it.
    in_first: [[u16; MAX_SHARES]; MAX_JOINED],
}

impl Default for Shares {
    fn default() -> Shares {
        Shares { count: 0, in_first: [[0; _]; _] }
    }
}

impl Shares {
    /// For cells of so many columns, of which the first half takes `first`.
    pub fn set(&mut self, columns: usize, first: usize) {
        self.count = 0;
        for ranks in subsets(columns, first) {
            for (rank, masks) in self.in_first.iter_mut().enumerate() {
                masks[self.count] = if ranks >> rank & 1 == 1 { !0 } else { 0 };
            }
            self.count += 1;
        }
    }

    /// The first half's columns, in each way.
    #[inline(always)]
    pub fn of(&self, columns: u32) -> [u16; MAX_SHARES] {
        let mut sets = [0; MAX_SHARES];
        for (column, masks) in bits(columns).zip(&self.in_first) {
            sets.iter_mut().zip(masks).for_each(|(set, mask)| *set |= mask & 1 << column);
        }
        sets
    }
}
