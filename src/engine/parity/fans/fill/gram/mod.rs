//! Counts the last two queens of a last list without placing them.
//!
//! Each square on a tip's row and a free column gets a string of bits: the placements that leave it
//! safe. The count of a tip on two free columns is then the number of bits that the two squares'
//! strings share, for the two ways to pair those rows with those columns.
//!
//! | module | how the strings lie in vectors |
//! |---|---|
//! | [`by_tips`] | A lane for each tip, with 32 placements. It needs [`Popcount`](crate::simd::Popcount). |
//! | [`by_squares`] | A whole vector for each square. [`slice`](mod@slice) makes those. |
//!
//! # Widths
//!
//! An entry of the table gains at most two for each placement of its last lists. The longest list of
//! each part of a fill is added up, to show that no entry can pass 32 bits.

mod by_squares;
mod by_tips;
mod slice;

use by_squares::BySquares;
use by_tips::ByTips;

use super::sieve::FILLER;
use super::turns::{ColumnPair, Turn};
use super::{Counts, Fill};
use crate::engine::parity::quarter::MAX_SIDE;
use crate::simd::{Backend, PARCEL};

/// The most last lists that one column set has.
const MOST_LISTS: usize = MAX_SIDE * (MAX_SIDE - 1) / 2;

pub struct Gram<'a> {
    pub backend: Backend,
    lanes: Lanes,
    /// The longest last list of the present part, and that of each earlier part, added up.
    longest: usize,
    earlier: usize,
    table: &'a mut [Counts],
}

enum Lanes {
    BySquares(BySquares),
    ByTips(ByTips),
}

struct LastList<'a> {
    /// The positions that its column set leaves free, and the pairs of those that are wanted.
    free: u32,
    pairs: &'a [ColumnPair],
    /// So many placements, fillers to the end of their parcel, and room for a step of more.
    length: usize,
    placements: &'a mut [u64],
}

impl<'a> LastList<'a> {
    /// Fills it out to whole steps of so many placements, and cuts it evenly into batches of those.
    #[inline(always)]
    fn batches(self, step: usize, most_steps: usize) -> impl Iterator<Item = &'a [u64]> {
        let steps = self.length.div_ceil(step);
        let placements = &mut self.placements[..steps * step];
        if step > PARCEL {
            placements[self.length..].fill(FILLER);
        }
        let batch =
            if steps <= most_steps { steps } else { steps.div_ceil(steps.div_ceil(most_steps)) };
        placements.chunks(batch * step)
    }
}

impl<'a> Gram<'a> {
    pub fn new(fill: &Fill<'a>, backend: Backend, table: &'a mut [Counts]) -> Gram<'a> {
        let lanes = if backend.has_popcount() {
            Lanes::ByTips(ByTips::new(fill, backend))
        } else {
            Lanes::BySquares(BySquares::new(fill, backend))
        };
        Gram { backend, lanes, longest: 0, earlier: 0, table }
    }

    /// Gets ready for other held placements, whose lists add to the same entries.
    pub fn start_part(&mut self) {
        self.earlier += std::mem::take(&mut self.longest);
    }

    /// Adds the counts of a set's last list to the table. The list is as in a [`LastList`].
    #[inline(always)]
    pub fn count(&mut self, Turn { free, pairs, .. }: Turn, placements: &mut [u64], length: usize) {
        self.longest = self.longest.max(length);
        assert!(
            2 * MOST_LISTS * (self.earlier + self.longest) <= u32::MAX as usize,
            "a fill's lists are impossibly long"
        );
        if length == 0 || pairs.is_empty() {
            return;
        }
        let list = LastList { free, pairs, length, placements };
        match &mut self.lanes {
            Lanes::BySquares(lanes) => lanes.count(list, self.table),
            Lanes::ByTips(lanes) => lanes.count(list, self.table),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::super::sets::Sets;
    use super::super::{Columns, Turns};
    use super::*;

    /// Gives it a longest list of each of these lengths, in one part after another.
    fn count_parts(lengths: &[usize]) {
        let columns = Columns::new(0, Sets::new(2, 2, 2), []);
        let turns = Turns::new(&columns);
        let fill = Fill {
            held_rows: &[],
            held_columns: &[],
            stem: &[],
            tips: &[[0, 2]],
            columns: &columns,
            turns: &turns,
        };
        let mut gram = Gram::new(&fill, Backend::PORTABLE, &mut []);
        for &length in lengths {
            gram.start_part();
            gram.count(Turn { set: 0, free: 0, pairs: &[] }, &mut [], length);
        }
    }

    #[test]
    fn lists_that_could_take_an_entry_past_32_bits_stop_the_run() {
        let most = u32::MAX as usize / (2 * MOST_LISTS);
        count_parts(&[most - 5, 5]);
        assert!(std::panic::catch_unwind(|| count_parts(&[most - 5, 6])).is_err());
    }
}
