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

use super::pairs::{Queues, ROUND};
use super::quarter::{MAX_SIDE, Quarter};
use super::table::Table;
use super::tree::{
    self, BLOCK, Block, Divisible, FILLER, Meeting, Record, Slice, Tree, read_whole,
};
use crate::engine::Stop;
use crate::simd::{BIT_OF_CODE, Backend, Bits, Isa, Kernel, Line, prefetch};

/// The most queens in a streamed placement. No class that can hold a solution has more.
pub(super) const MAX_ROWS: usize = 14;

/// Below this yield, in pairs for each test, a branch on it is well predicted.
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
    /// For each placement, by its 32-bit word of a line and then its bit code, the place of its cell among the table's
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

/// A thread's memory for sieving.
pub(super) struct Scratch {
    safe: [[Line; MAX_SIDE]; MAX_ROWS],
    /// The held placements that each tested one fits.
    partners: [Line; ROUND],
    queues: Queues,
    /// For each set of a few diagonals, the held placements that avoid them.
    screens: [[Line; 1 << SCREEN_BITS]; SCREENS],
    /// The streamed placements that passed the screens.
    passed: Vec<u32>,
    /// The pairs for each test, in the last few blocks.
    recent_yield: f32,
}

impl Scratch {
    pub fn new() -> Box<Scratch> {
        Box::new(Scratch {
            safe: [[Line::ONES; _]; _],
            partners: [Line::ZERO; _],
            queues: Queues::new(),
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
            let branch = !screen && self.scratch.recent_yield < BRANCH_BELOW;
            let mut pairs = self.scratch.queues.open(self.table.entries(), places);
            for (index, round) in chosen.chunks(ROUND).enumerate() {
                let next_round = chosen.iter().skip((index + 1) * ROUND).take(ROUND);
                next_round
                    .for_each(|&later| prefetch(records.as_ptr().wrapping_add(later as usize)));
                let (safe, partners) = (&self.scratch.safe, &mut self.scratch.partners);
                let mut paired = if branch {
                    test::<I, ROWS, true>(records, round, safe, partners)
                } else {
                    test::<I, ROWS, false>(records, round, safe, partners)
                };
                // A loop of its own, because its chain of latencies would stall the tests.
                while paired != 0 {
                    let index = paired.trailing_zeros() as usize;
                    let cell = usize::from(records[round[index] as usize].cell());
                    pairs.add::<I::Vector>(&partners[index], cell * self.cell_entries);
                    paired &= paired - 1;
                }
                pairs.end_round::<I::Vector>();
            }
            let (sum, found) = pairs.finish::<I::Vector>();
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
            let line = |screen: usize| {
                &screens[screen]
                    [(diagonals as usize >> (screen * SCREEN_BITS)) % (1 << SCREEN_BITS)]
            };
            let mut fits = line(0).get::<I>();
            for screen in 1..SCREENS {
                fits = fits.and(line(screen).get::<I>());
            }
            passed[count] = number;
            count += usize::from(fits.any());
        }
        &passed[..count]
    }
}

/// Tests a round of streamed placements against a block, and gives a bit for each that has partners.
/// With `BRANCH`, only those are written to `partners`.
#[inline(always)]
fn test<I: Isa, const ROWS: usize, const BRANCH: bool>(
    records: &[Record],
    round: &[u32],
    safe: &[[Line; MAX_SIDE]; MAX_ROWS],
    partners: &mut [Line; ROUND],
) -> u64 {
    let mut paired = 0;
    for (&number, partners) in round.iter().zip(partners) {
        let halves: &[u64; 2] = bytemuck::cast_ref(&records[number as usize].0);
        let offsets = [read_whole(&halves[0]), if ROWS > 8 { read_whole(&halves[1]) } else { 0 }];
        let line = |row: usize| {
            let offset = (offsets[row / 8] >> (8 * (row % 8))) as u8;
            safe[row].as_ptr().cast::<u64>().wrapping_add(offset.into())
        };
        // SAFETY: `encode` gives the offset of one of each row's 16 lines.
        let fits = unsafe {
            let mut fits = I::Block::load(line(0));
            for row in 1..ROWS {
                fits = fits.and(I::Block::load(line(row)));
            }
            fits
        };
        let any = fits.any();
        if !BRANCH || any {
            partners.set::<I>(fits);
        }
        paired = 2 * paired + u64::from(any);
    }
    paired.reverse_bits() >> (u64::BITS as usize - round.len())
}
