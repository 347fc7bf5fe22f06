//! Turns the lines of partners that the sieve finds into single pairs, and adds up the table's entry
//! for each.
//!
//! A line is 512 bits with only a few set. Its 32-bit words that are not zero go into one queue.
//! A pass over that queue moves the lowest bit of every word to a second queue, of pairs. Both are
//! left to fill before they are worked off: long loops mispredict less, and keep more of the
//! table's cache misses in flight.

use super::tree::BLOCK;
use crate::simd::{Line, MAX_LANES, Vector};

/// The most lines that are added in a round. There is a bit of a `u64` for each.
pub(super) const ROUND: usize = 64;
/// The 32-bit words of a line.
const WORDS: usize = BLOCK / 32;
/// The queues are worked off from these lengths on. They share the L1 cache with the safe squares.
const ENOUGH_WORDS: usize = 64;
const ENOUGH_PAIRS: usize = 512;
const MOST_WORDS: usize = ENOUGH_WORDS + ROUND * WORDS;

/// A thread's memory for [`Pairs`]. Each array has a vector's slack.
pub(super) struct Queues {
    words: [u32; MOST_WORDS + MAX_LANES],
    /// For each word, 512 times its streamed cell's place in the table, plus its first bit's place
    /// in the line. A table has at most 2^23 entries.
    origins: [u32; MOST_WORDS + MAX_LANES],
    /// Likewise, but for single partners.
    pairs: [u32; ENOUGH_PAIRS + MOST_WORDS + MAX_LANES],
}

impl Queues {
    pub fn new() -> Queues {
        Queues { words: [0; _], origins: [0; _], pairs: [0; _] }
    }

    /// Starts on a block. `places` has each held placement's place among a streamed cell's entries.
    #[inline(always)]
    pub fn open<'a>(&'a mut self, table: &'a [u16], places: &'a [u16; BLOCK]) -> Pairs<'a> {
        Pairs { queues: self, table, places, words: 0, pairs: 0, sum: 0, found: 0 }
    }
}

/// The pairs of one block.
pub(super) struct Pairs<'a> {
    queues: &'a mut Queues,
    table: &'a [u16],
    places: &'a [u16; BLOCK],
    /// The lengths of the two queues.
    words: usize,
    pairs: usize,
    sum: u64,
    found: usize,
}

impl Pairs<'_> {
    /// Adds the partners of a streamed placement, whose cell's entries start at `cell_start`.
    #[inline(always)]
    pub fn add<V: Vector>(&mut self, partners: &Line, cell_start: usize) {
        assert!(self.words + WORDS <= MOST_WORDS);
        let Queues { words, origins, .. } = self.queues;
        let cell = V::splat((cell_start * BLOCK) as u32);
        for part in (0..WORDS).step_by(V::LANES) {
            // SAFETY: `part` is in the line, and there is room for a line and one more vector.
            unsafe {
                let found = V::load(partners.0.as_ptr().cast::<u32>().add(part));
                let chosen = found.nonzero_u32();
                let (packing, origin) = (V::packing(chosen), cell.or(V::splat(32 * part as u32)));
                found.store_packed(packing, words.as_mut_ptr().add(self.words));
                let origin = origin.or(V::chosen_lanes(packing).shl(5));
                origin.store(origins.as_mut_ptr().add(self.words));
                self.words += chosen.count_ones() as usize;
            }
        }
    }

    /// Makes room for another [`ROUND`] lines.
    #[inline(always)]
    pub fn end_round<V: Vector>(&mut self) {
        while self.words >= ENOUGH_WORDS {
            self.take_lowest::<V>();
        }
    }

    /// The sum of the pairs' entries, and their number.
    #[inline(always)]
    pub fn finish<V: Vector>(mut self) -> (u64, usize) {
        while self.words > 0 {
            self.take_lowest::<V>();
        }
        self.look_up();
        (self.sum, self.found)
    }

    /// Moves the lowest partner of every word to the pairs, and drops the words that had no other.
    #[inline(always)]
    fn take_lowest<V: Vector>(&mut self) {
        let Queues { words, origins, pairs } = self.queues;
        words[self.words..][..MAX_LANES].fill(0);
        let pairs = &mut pairs[self.pairs..][..self.words + MAX_LANES];
        let (mut next, mut kept) = (0, 0);
        while next < self.words {
            // SAFETY: room for a vector after the words was checked above, and `kept` is at most `next`.
            unsafe {
                let word = V::load(words.as_ptr().add(next));
                let origin = V::load(origins.as_ptr().add(next));
                let lowest = word.lowest_bit();
                origin.or(lowest.bit_code()).store(pairs.as_mut_ptr().add(next));
                let chosen = word.xor(lowest).nonzero_u32();
                word.xor(lowest).store_packed(V::packing(chosen), words.as_mut_ptr().add(kept));
                origin.store_packed(V::packing(chosen), origins.as_mut_ptr().add(kept));
                kept += chosen.count_ones() as usize;
            }
            next += V::LANES;
        }
        (self.pairs, self.words) = (self.pairs + self.words, kept);
        if self.pairs >= ENOUGH_PAIRS {
            self.look_up();
        }
    }

    #[inline(always)]
    fn look_up(&mut self) {
        for &pair in &self.queues.pairs[..self.pairs] {
            let (cell_start, bit) = (pair as usize / BLOCK, pair as usize % BLOCK);
            self.sum += u64::from(self.table[cell_start + usize::from(self.places[bit])]);
        }
        self.found += std::mem::take(&mut self.pairs);
    }
}
