//! Adds a block's pairs to the sums where they are few, by picking them out one by one.
//!
//! Each test only stores its verdict. The verdicts are then scanned a vector at a time, and the
//! tests that found something are done again, for their lines of partners.
//!
//! A line is 512 bits with only a few set. Its 32-bit words that are not zero go into one queue.
//! A pass over that queue moves the lowest bit of every word to a second queue, of pairs. Both are
//! left to fill, from block to block, before they are worked off: long loops mispredict less, and
//! keep more of the sums' cache misses in flight.

use super::sums::Sums;
use crate::engine::parity::pairs::kernel::BLOCK;
use crate::engine::parity::pairs::kernel::leaf::partners::Tests;
use crate::engine::parity::pairs::kernel::leaf::record::CELL_SHIFT;
use crate::simd::{Bits, Isa, Line, MAX_LANES, Routine, Vector};

/// The tests whose verdicts are scanned at a time.
const WINDOW: usize = 512;
/// The 32-bit words of a line.
const WORDS: usize = BLOCK / 32;
/// The queues are worked off from these lengths on. They share the L1 cache with the tests.
const ENOUGH_WORDS: usize = 128;
const ENOUGH_PAIRS: usize = 256;
const MOST_WORDS: usize = ENOUGH_WORDS + WORDS;
const MOST_PAIRS: usize = ENOUGH_PAIRS + MOST_WORDS;
/// The consecutive blocks whose placements a pair can name.
const REACH: usize = (1 << CELL_SHIFT) / BLOCK;

/// Pairs on their way to the sums. Each array has a vector's slack.
pub struct Queues {
    /// Whether each test of a window found something.
    verdicts: [u16; WINDOW + 2 * MAX_LANES],
    /// The numbers of those that did.
    hits: [u32; WINDOW + MAX_LANES],
    words: [u32; MOST_WORDS + MAX_LANES],
    /// For each word, the pair that its bit 0 stands for.
    origins: [u32; MOST_WORDS + MAX_LANES],
    /// A streamed cell, as in a record, and the number of a held placement from `first_block` on.
    pairs: [u32; MOST_PAIRS + MAX_LANES],
    /// The places of the last pairs, which are on their way to the cache.
    places: [u32; MOST_PAIRS],
    lengths: Lengths,
    first_block: usize,
}

#[derive(Clone, Copy, Default)]
struct Lengths {
    words: usize,
    pairs: usize,
    places: usize,
}

impl Queues {
    pub fn new() -> Queues {
        let lengths = Lengths::default();
        Queues {
            verdicts: [0; _],
            hits: [0; _],
            words: [0; _],
            origins: [0; _],
            pairs: [0; _],
            places: [0; _],
            lengths,
            first_block: 0,
        }
    }
}

/// The queues, and where their pairs go.
pub struct RarePairs<'a, 'b> {
    pub queues: &'a mut Queues,
    /// The cell of each held placement of the list.
    pub cells: &'a [[u16; BLOCK]],
    pub sums: &'a mut Sums<'b>,
}

/// Empties the queues, as must be done at the end of each batch.
impl Routine for RarePairs<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(mut self) {
        self.drain::<I::Vector>();
        self.queues.first_block = 0;
    }
}

/// Queues the pairs of a block. Blocks come in rising order.
pub struct Pick<'a, 'b, const QUEENS: usize> {
    pub pairs: RarePairs<'a, 'b>,
    pub tests: Tests<'a, QUEENS>,
    pub block: usize,
}

impl<const QUEENS: usize> Routine for Pick<'_, '_, QUEENS> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(mut self) {
        self.pairs.add::<I, QUEENS>(self.tests, self.block);
    }
}

impl RarePairs<'_, '_> {
    #[inline(always)]
    fn add<I: Isa, const QUEENS: usize>(&mut self, tests: Tests<QUEENS>, block: usize) {
        if block - self.queues.first_block >= REACH {
            self.drain::<I::Vector>();
            self.queues.first_block = block;
        }
        let first = ((block - self.queues.first_block) * BLOCK) as u32;
        for base in (0..tests.len()).step_by(WINDOW) {
            let count = WINDOW.min(tests.len() - base);
            let Queues { verdicts, hits, .. } = &mut *self.queues;
            for (four, verdicts) in
                verdicts[..count.next_multiple_of(4)].as_chunks_mut::<4>().0.iter_mut().enumerate()
            {
                for (place, verdict) in verdicts.iter_mut().enumerate() {
                    // SAFETY: the index is at most three past a placement.
                    *verdict = unsafe { tests.partners::<I>(base + 4 * four + place) }.verdict();
                }
            }
            let (found, mut words) =
                (number_the_hits::<I::Vector>(verdicts, count, hits), self.queues.lengths.words);
            for hit in 0..found {
                let (index, mut line) = (base + self.queues.hits[hit] as usize, Line::ZERO);
                // SAFETY: a hit is one of the tests.
                line.set::<I>(unsafe { tests.partners::<I>(index) });
                let origin = (tests.records.cell(index) as u32) << CELL_SHIFT | first;
                words = self.queue_words::<I::Vector>(&line, origin, words);
                while words >= ENOUGH_WORDS {
                    words = self.take_lowest::<I::Vector>(words);
                }
            }
            self.queues.lengths.words = words;
        }
    }

    /// Adds a line's words that are not zero to a queue of this length, and gives its new length.
    #[inline(always)]
    fn queue_words<V: Vector>(&mut self, partners: &Line, origin: u32, mut length: usize) -> usize {
        assert!(length < ENOUGH_WORDS);
        let Queues { words, origins, .. } = self.queues;
        for part in (0..WORDS).step_by(V::LANES) {
            // SAFETY: `part` is in the line, and there is room for a line and one more vector.
            unsafe {
                let found = V::load(partners.0.as_ptr().cast::<u32>().add(part));
                let chosen = found.nonzero_u32();
                let (packing, origin) = (V::packing(chosen), V::splat(origin | (32 * part as u32)));
                found.store_packed(packing, words.as_mut_ptr().add(length));
                origin.or(V::chosen_lanes(packing).shl(5)).store(origins.as_mut_ptr().add(length));
                length += chosen.count_ones() as usize;
            }
        }
        length
    }

    /// Moves the lowest partner of each of this many words to the pairs. Gives the number of words
    /// that have another.
    #[inline(always)]
    fn take_lowest<V: Vector>(&mut self, length: usize) -> usize {
        let Queues { words, origins, pairs, lengths, .. } = self.queues;
        words[length..][..MAX_LANES].fill(0);
        let pairs = &mut pairs[lengths.pairs..][..length + MAX_LANES];
        let (mut next, mut kept) = (0, 0);
        while next < length {
            // SAFETY: room for a vector after the words was checked above, and `kept` is at most `next`.
            unsafe {
                let word = V::load(words.as_ptr().add(next));
                let origin = V::load(origins.as_ptr().add(next));
                let lowest = word.lowest_bit();
                origin.or(lowest.bit_number()).store(pairs.as_mut_ptr().add(next));
                let chosen = word.xor(lowest).nonzero_u32();
                word.xor(lowest).store_packed(V::packing(chosen), words.as_mut_ptr().add(kept));
                origin.store_packed(V::packing(chosen), origins.as_mut_ptr().add(kept));
                kept += chosen.count_ones() as usize;
            }
            next += V::LANES;
        }
        lengths.pairs += length;
        if lengths.pairs >= ENOUGH_PAIRS {
            self.count();
        }
        kept
    }

    /// Adds one at each queued place, and then turns the queued pairs into places.
    #[inline(always)]
    fn count(&mut self) {
        let Queues { pairs, places, lengths, first_block, .. } = self.queues;
        self.sums.add(&places[..lengths.places], 1);
        let (cells, map) = (self.cells[*first_block..].as_flattened(), self.sums.map());
        for (&pair, place) in pairs[..lengths.pairs].iter().zip(places) {
            *place = map.place(cells[pair as usize % (REACH * BLOCK)], pair >> CELL_SHIFT);
            map.fetch(*place);
        }
        lengths.places = std::mem::take(&mut lengths.pairs);
    }

    #[inline(always)]
    fn drain<V: Vector>(&mut self) {
        while self.queues.lengths.words > 0 {
            self.queues.lengths.words = self.take_lowest::<V>(self.queues.lengths.words);
        }
        self.count();
        self.count();
    }
}

/// Lists the numbers of those of the first `count` verdicts that are not zero. Gives how many.
#[inline(always)]
fn number_the_hits<V: Vector>(
    verdicts: &mut [u16; WINDOW + 2 * MAX_LANES],
    count: usize,
    hits: &mut [u32; WINDOW + MAX_LANES],
) -> usize {
    verdicts[count..][..2 * MAX_LANES].fill(0);
    let (mut index, mut found) = (0, 0);
    while index < count {
        // SAFETY: there is a vector's room after `count`.
        let two = unsafe { V::load(verdicts.as_ptr().add(index)) };
        for (odd, half) in [two.shl(16), two.shr(16)].into_iter().enumerate() {
            let chosen = half.nonzero_u32();
            let numbers =
                V::chosen_lanes(V::packing(chosen)).shl(1).or(V::splat((index + odd) as u32));
            // SAFETY: there are no more hits than verdicts, and then a vector's room.
            unsafe { numbers.store(hits.as_mut_ptr().add(found)) };
            found += chosen.count_ones() as usize;
        }
        index += 2 * V::LANES;
    }
    found
}

/// About how many pairs some tests will find, from a few that are spread over the leaf.
pub struct PairsAbout<'a, const QUEENS: usize>(pub Tests<'a, QUEENS>);

impl<const QUEENS: usize> Routine for PairsAbout<'_, QUEENS> {
    type Output = usize;

    #[inline(always)]
    fn run<I: Isa>(self) -> usize {
        /// The tests that are tried. From 16 to 64 is close.
        const SAMPLE: usize = 32;
        let stride = (self.0.len() / SAMPLE).max(16);
        let (mut words, mut index) = (0, stride / 2);
        while index < self.0.len() {
            // SAFETY: the index is below the length.
            words += unsafe { self.0.partners::<I>(index) }.nonzero_u32().count_ones() as usize;
            index += stride;
        }
        words * stride
    }
}
