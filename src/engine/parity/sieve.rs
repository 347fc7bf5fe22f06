//! Picks out the disjoint pairs one by one, and adds up the other colour's count for each.
//!
//! Held placements need not stay with their cells here, so the [`Tree`] goes down to single blocks
//! and leaves only a few tests in a thousand. Each pair then costs a look-up, so this pays where
//! pairs are rare: for a colour with clearly more than half of the queens.
//!
//! # Widths
//!
//! A block of 2^9 placements and a batch of 2^20 look up entries below 2^16, so their sum is below
//! 2^45. Blocks are added in a `u128`.

use std::ops::Range;

use super::quarter::{MAX_SIDE, Quarter};
use super::table::Table;
use super::tree::{
    self, BLOCK, Block, Divisible, FILLER, Meeting, Record, Slice, Tree, read_whole,
};
use crate::engine::Stop;
use crate::simd::{BIT_OF_CODE, Backend, Bits, Isa, Kernel, Line, MAX_LANES, Vector, prefetch};

/// The most queens in a streamed placement. No class that can hold a solution has more.
pub(super) const MAX_ROWS: usize = 14;

/// Streamed placements are tested this many at a time, and their pairs then looked up. What they
/// find shares the L1 cache with the safe squares; 64 to 256 are close.
const ROUND: usize = 64;
/// The 32-bit words of a line.
const WORDS: usize = BLOCK / 32;
/// Below this yield, in words with partners for each test, a branch on it is well predicted.
const BRANCH_BELOW: f32 = 0.125;
/// Below this yield it pays to screen first, if so many placements share the cost of the screens.
const SCREEN_BELOW: f32 = 0.1;
const SCREEN_FROM: usize = 96;
/// Each screen tables this many of the central diagonals. Five of six bits take 20 KiB.
const SCREEN_BITS: usize = 6;
const SCREENS: usize = 32 / SCREEN_BITS;

/// The most bytes that the list takes for a cell: diagonals, a table place, and the tree.
pub(super) fn bytes(placements: u32) -> u64 {
    u64::from(placements) * 21 / 2
}

/// Held placements, ready to be sieved.
pub(super) struct Leaves {
    pub tree: Tree,
    blocks: Vec<Block>,
    /// For each placement, by its 32-bit word of a line and then its [`Vector::bit_code`], the place of its cell among the table's
    /// entries for one streamed cell. There are at most `BAND` × `SPAN` = 2^14 of those.
    places: Vec<u16>,
}

/// Gathers held placements, and sorts them where they lie.
pub(super) struct Builder {
    blocks: Vec<Block>,
    places: Vec<u16>,
}

impl Builder {
    pub fn new(cell_sizes: impl Iterator<Item = u32>) -> Builder {
        let blocks = cell_sizes.map(|size| size as usize).sum::<usize>().div_ceil(BLOCK);
        Builder { blocks: Vec::with_capacity(blocks), places: Vec::with_capacity(blocks * BLOCK) }
    }

    pub fn extend(&mut self, place: usize, placements: impl ExactSizeIterator<Item = u64>) {
        let start = self.places.len();
        self.places.resize(start + placements.len(), place as u16);
        while self.blocks.len() * BLOCK < self.places.len() {
            self.blocks.push([Line([FILLER; 8]); 64]);
        }
        let words: &mut [u64] = bytemuck::cast_slice_mut(&mut self.blocks);
        words[start..].iter_mut().zip(placements).for_each(|(word, diagonals)| *word = diagonals);
    }

    pub fn finish(mut self, streamed: &Quarter, backend: Backend, stop: &Stop) -> Leaves {
        let all = 0..self.blocks.len();
        self.places.resize(all.end * BLOCK, 0);
        let tree = Tree::grow(&mut self, all, streamed, stop);
        let blocks = self.blocks.chunks_mut(1).zip(self.places.as_chunks_mut::<BLOCK>().0);
        for (block, places) in blocks.take_while(|_| !stop.is_set()) {
            backend.run(Slice(block));
            let bit = |slot: usize| slot / 32 * 32 + usize::from(BIT_OF_CODE[slot % 32]);
            *places = std::array::from_fn(|slot| places[bit(slot) % 64 * 8 + bit(slot) / 64]);
        }
        Leaves { tree, blocks: self.blocks, places: self.places }
    }
}

impl Divisible for Builder {
    /// Numbers of blocks.
    type Part = Range<usize>;

    fn movable(&self, part: &Range<usize>) -> [u32; 32] {
        const SAMPLE: usize = 255;
        if part.len() < 2 {
            return [0; 32];
        }
        let words: &[u64] = bytemuck::cast_slice(&self.blocks[part.clone()]);
        tree::count_users(words.iter().copied().step_by(words.len() / SAMPLE).take(SAMPLE))
            .map(u32::from)
    }

    fn divide(&mut self, part: &mut Range<usize>, diagonal: usize) -> Option<Range<usize>> {
        let words: &mut [u64] = bytemuck::cast_slice_mut(&mut self.blocks[part.clone()]);
        let (places, mut users) = (&mut self.places[part.start * BLOCK..][..words.len()], 0);
        for next in 0..words.len() {
            let uses = words[next] >> diagonal & 1;
            words.swap(users, next);
            places.swap(users, next);
            users += uses as usize;
        }
        let child = part.start..part.start + users / BLOCK;
        part.start = child.end;
        (!child.is_empty()).then_some(child)
    }

    fn store(&mut self, part: Range<usize>) -> Range<usize> {
        part
    }
}

/// Turns a placement's columns into offsets in the rows of safe squares, in words, a byte each.
#[inline]
pub(super) fn encode(columns: u64) -> u128 {
    let spread = |nibbles: u32| {
        let halves = (u64::from(nibbles) | u64::from(nibbles) << 16) & 0x0000_ffff_0000_ffff;
        let bytes = (halves | halves << 8) & 0x00ff_00ff_00ff_00ff;
        u128::from(((bytes | bytes << 4) & 0x0f0f_0f0f_0f0f_0f0f) * 8)
    };
    spread(columns as u32) | spread((columns >> 32) as u32) << 64
}

/// What a round found, as parallel arrays with a vector's slack.
type Found = [u32; ROUND * WORDS + MAX_LANES];

/// A thread's memory for sieving.
pub(super) struct Scratch {
    safe: [[Line; MAX_SIDE]; MAX_ROWS],
    /// The held placements that each tested one fits, and its cell times 512.
    partners: [Line; ROUND],
    cells: [u32; ROUND],
    /// The words of `partners` that are not zero.
    words: Found,
    /// For each, the streamed cell times 512, plus the word's first bit in its line.
    origins: Found,
    /// Likewise, but for single partners.
    pairs: Found,
    /// For each set of a few diagonals, the held placements that avoid them.
    screens: [[Line; 1 << SCREEN_BITS]; SCREENS],
    /// The streamed placements that passed the screens.
    passed: Vec<u32>,
    /// The words with partners for each test, in the last few blocks.
    recent_yield: f32,
}

impl Scratch {
    pub fn new() -> Box<Scratch> {
        let (safe, partners) = ([[Line::ONES; _]; _], [Line::ZERO; _]);
        Box::new(Scratch {
            safe,
            partners,
            cells: [0; _],
            words: [0; _],
            origins: [0; _],
            pairs: [0; _],
            screens: [[Line::ONES; _]; _],
            passed: Vec::new(),
            recent_yield: 0.0,
        })
    }
}

/// Adds up the table's entry for each pair of some blocks and some streamed placements.
pub(super) struct Sieve<'a> {
    pub held: &'a Leaves,
    /// Its records are made by [`encode`], for the streamed quarter.
    pub meeting: Meeting<'a>,
    pub streamed: &'a Quarter,
    /// The streamed placements' rows: at most [`MAX_ROWS`].
    pub rows: &'a [usize],
    pub table: &'a Table,
    /// The table's entries for one streamed cell.
    pub cell_entries: usize,
    pub scratch: &'a mut Scratch,
}

impl Kernel for Sieve<'_> {
    type Output = u128;

    #[inline(always)]
    fn run<I: Isa>(mut self) -> u128 {
        match self.rows.len() {
            ..=5 => self.sieve::<I, 5>(),
            6 => self.sieve::<I, 6>(),
            7 => self.sieve::<I, 7>(),
            8 => self.sieve::<I, 8>(),
            9 => self.sieve::<I, 9>(),
            10 => self.sieve::<I, 10>(),
            _ => self.sieve::<I, MAX_ROWS>(),
        }
    }
}

impl Sieve<'_> {
    #[inline(always)]
    fn sieve<I: Isa, const ROWS: usize>(&mut self) -> u128 {
        // A row that the placements lack reads as column 0.
        self.scratch.safe[self.rows.len()..ROWS].iter_mut().for_each(|row| row[0] = Line::ONES);
        let Meeting { records, numbers, .. } = self.meeting;
        let (mut total, mut passed) = (0, std::mem::take(&mut self.scratch.passed));
        for number in self.meeting.blocks.clone() {
            let (block, places) =
                (&self.held.blocks[number], &self.held.places.as_chunks().0[number]);
            let screen = self.scratch.recent_yield < SCREEN_BELOW && numbers.len() >= SCREEN_FROM;
            let chosen = if screen { self.screen::<I>(block, &mut passed) } else { numbers };
            tree::fetch(self.held.blocks.get(number + 1), self.streamed);
            if !chosen.is_empty() {
                places.iter().step_by(32).for_each(|place| prefetch(place));
                for (&row, safe) in self.rows.iter().zip(&mut self.scratch.safe) {
                    tree::safe_squares::<I>(block, self.streamed, row, safe);
                }
            }
            let (branch, mut sum, mut found) =
                (!screen && self.scratch.recent_yield < BRANCH_BELOW, 0, 0);
            for (index, round) in chosen.chunks(ROUND).enumerate() {
                let next_round = chosen.iter().skip((index + 1) * ROUND).take(ROUND);
                next_round
                    .for_each(|&later| prefetch(records.as_ptr().wrapping_add(later as usize)));
                let tested = if branch {
                    self.test::<I, ROWS, true>(round)
                } else {
                    self.test::<I, ROWS, false>(round)
                };
                let words = self.gather::<I::Vector>(tested);
                sum += self.look_up::<I::Vector>(words, places);
                found += words;
            }
            self.scratch.recent_yield +=
                (found as f32 / numbers.len() as f32 - self.scratch.recent_yield) / 2.0;
            total += u128::from(sum);
        }
        self.scratch.passed = passed;
        total
    }

    /// Keeps the streamed placements that fit something in the block on the central diagonals
    /// alone. That takes half the loads of a full test, and no record.
    #[inline(always)]
    fn screen<'p, I: Isa>(&mut self, block: &Block, passed: &'p mut Vec<u32>) -> &'p [u32] {
        let Meeting { numbers, central, .. } = self.meeting;
        let screens = &mut self.scratch.screens;
        for (screen, diagonals) in screens.iter_mut().zip(block.chunks_exact(SCREEN_BITS)) {
            for (bit, diagonal) in diagonals.iter().enumerate() {
                let ((without, with), avoids) =
                    (screen.split_at_mut(1 << bit), diagonal.get::<I>());
                for (with, without) in with.iter_mut().zip(without) {
                    with.set::<I>(without.get::<I>().and(avoids));
                }
            }
        }
        passed.resize(passed.len().max(numbers.len()), 0);
        let mut count = 0;
        for (&number, &diagonals) in numbers.iter().zip(central) {
            let mut fits = Line::ONES.get::<I>();
            for (index, screen) in screens.iter().enumerate() {
                fits = fits.and(
                    screen[(diagonals as usize >> (index * SCREEN_BITS)) % screen.len()].get::<I>(),
                );
            }
            passed[count] = number;
            count += usize::from(fits.any());
        }
        &passed[..count]
    }

    /// Tests streamed placements against the block, and gives the number of results. With `BRANCH`,
    /// those with no partners are left out.
    #[inline(always)]
    fn test<I: Isa, const ROWS: usize, const BRANCH: bool>(&mut self, round: &[u32]) -> usize {
        let Scratch { safe, partners, cells, .. } = &mut *self.scratch;
        let (records, mut count) = (self.meeting.records, 0);
        for &number in round {
            let record = &records[number as usize];
            let mut fits = Line::ONES.get::<I>();
            let offsets = read_whole(&record.0);
            for (index, row) in safe[..ROWS].iter().enumerate() {
                let offset = (offsets >> (8 * index)) as u8;
                // SAFETY: `encode` gives the offset of one of the row's 16 lines.
                fits = fits
                    .and(unsafe { I::Block::load(row.as_ptr().cast::<u64>().add(offset.into())) });
            }
            let any = fits.any();
            if !BRANCH || any {
                partners[count % ROUND].set::<I>(fits);
                cells[count % ROUND] = u32::from(Record(offsets).cell()) * BLOCK as u32;
                count += usize::from(any);
            }
        }
        count
    }

    /// Packs the words that have partners, and gives their number. This is a loop of its own
    /// because its chain of latencies would stall the tests.
    #[inline(always)]
    fn gather<V: Vector>(&mut self, tested: usize) -> usize {
        let Scratch { partners, cells, words, origins, .. } = &mut *self.scratch;
        let mut count = 0;
        for (line, &cell) in partners[..tested].iter().zip(&*cells) {
            for part in (0..WORDS).step_by(V::LANES) {
                // SAFETY: `part` is in the line. The arrays hold a whole round and one more vector.
                unsafe {
                    let found = V::load(line.0.as_ptr().cast::<u32>().add(part));
                    let chosen = found.nonzero_u32();
                    let (packing, origin) =
                        (V::packing(chosen), V::splat(cell).or(V::splat(32 * part as u32)));
                    found.store_packed(packing, words.as_mut_ptr().add(count));
                    origin
                        .or(V::chosen_lanes(packing).shl(5))
                        .store(origins.as_mut_ptr().add(count));
                    count += chosen.count_ones() as usize;
                }
            }
        }
        count
    }

    /// Takes the lowest partner from every word, again and again until none is left.
    #[inline(always)]
    fn look_up<V: Vector>(&mut self, mut count: usize, places: &[u16; BLOCK]) -> u64 {
        let Scratch { words, origins, pairs, .. } = &mut *self.scratch;
        let (table, cell_entries, mut sum) = (self.table.entries(), self.cell_entries, 0);
        while count > 0 {
            words[count..count + MAX_LANES].fill(0);
            let (mut next, mut kept) = (0, 0);
            while next < count {
                // SAFETY: a vector after `count` was checked above, and `kept` is at most `next`.
                unsafe {
                    let (word, origin) =
                        (V::load(words.as_ptr().add(next)), V::load(origins.as_ptr().add(next)));
                    let lowest = word.lowest_bit();
                    origin.or(lowest.bit_code()).store(pairs.as_mut_ptr().add(next));
                    let chosen = word.xor(lowest).nonzero_u32();
                    word.xor(lowest).store_packed(V::packing(chosen), words.as_mut_ptr().add(kept));
                    origin.store_packed(V::packing(chosen), origins.as_mut_ptr().add(kept));
                    kept += chosen.count_ones() as usize;
                }
                next += V::LANES;
            }
            for &pair in &pairs[..count] {
                let (cell, bit) = (pair as usize / BLOCK, pair as usize % BLOCK);
                sum += u64::from(table[cell * cell_entries + usize::from(places[bit])]);
            }
            count = kept;
        }
        sum
    }
}
