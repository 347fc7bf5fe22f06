//! Counts the disjoint pairs of each two cells, without naming any pair.
//!
//! Each byte of a block is a *lane*: eight held placements of one cell. ANDing the safe-square
//! vectors of a streamed placement's queens leaves a bit for each held placement that it fits, so
//! a count of bits by byte gives 64 cells' counts at once. Three things make that cheaper:
//!
//! - The ANDs of each two rows are tabled, which halves the loads.
//! - Seven placements of one streamed cell go through carry-save adders, and only the three
//!   resulting bit planes are counted. A CPU that counts bits in one step does without.
//! - A cell's placements are dealt to lanes along the [`Tree`], so a block's lanes share diagonals.
//!
//! # Lane widths
//!
//! A byte holds at most 7 × 8 = 56 before it is widened to 16 bits. From there on sums saturate.

use std::ops::Range;

use super::quarter::{MAX_SIDE, Quarter};
use super::table::{self, STRIP, Table};
use super::tree::{self, BLOCK, Block, Divisible, FILLER, Meeting, Record, Slice, Tree};
use crate::engine::Stop;
use crate::simd::{Backend, Bits, Isa, Kernel, Line, Vector, prefetch};

/// The most queens in a streamed placement. The colour with fewer queens never has more.
pub(super) const MAX_ROWS: usize = 2 * MAX_PAIRS;
const MAX_PAIRS: usize = 4;

const LANE: usize = 8;
const LANES: usize = BLOCK / LANE;
/// The streamed placements that are added up in one go.
const CHUNK: usize = 7;

/// The most bytes that building and keeping the list takes for a cell: two copies, and bookkeeping.
pub(super) fn bytes(placements: u32) -> u64 {
    u64::from(placements).next_multiple_of(LANE as u64) * 20
}

/// Consecutive lanes of one cell.
#[derive(Clone, Copy)]
pub(super) struct Run {
    start: u32,
    lanes: u32,
    row: u32,
}

impl Run {
    fn places(self) -> Range<usize> {
        self.start as usize * LANE..(self.start + self.lanes) as usize * LANE
    }
}

/// Held placements, ready to be tallied.
pub(super) struct Lanes {
    pub tree: Tree,
    blocks: Vec<Block>,
    /// The table row of each lane of each block: the even lanes, then the odd ones.
    rows: Vec<[u32; LANES]>,
}

/// Gathers held cells.
pub(super) struct Builder {
    placements: Vec<u64>,
    runs: Vec<Run>,
    /// A child of the tree has at least this many blocks.
    least_blocks: usize,
    lanes: Lanes,
}

impl Builder {
    pub fn new(cell_sizes: impl Iterator<Item = u32>, least_blocks: usize) -> Builder {
        let lanes: usize = cell_sizes.map(|size| (size as usize).div_ceil(LANE)).sum();
        let blocks = lanes.div_ceil(LANES);
        let built = Lanes {
            tree: Tree::default(),
            blocks: Vec::with_capacity(blocks),
            rows: Vec::with_capacity(blocks),
        };
        Builder {
            placements: Vec::with_capacity(lanes * LANE),
            runs: Vec::new(),
            least_blocks,
            lanes: built,
        }
    }

    /// Adds the cell that belongs to a table row. `list` appends its placements.
    pub fn cell(&mut self, row: usize, list: impl FnOnce(&mut Vec<u64>)) {
        let start = self.placements.len() / LANE;
        list(&mut self.placements);
        let end = self.placements.len().div_ceil(LANE);
        self.placements.resize(end * LANE, FILLER);
        if end > start {
            self.runs.push(Run {
                start: start as u32,
                lanes: (end - start) as u32,
                row: row as u32,
            });
        }
    }

    pub fn finish(mut self, streamed: &Quarter, backend: Backend, stop: &Stop) -> Lanes {
        let mut runs = std::mem::take(&mut self.runs);
        runs.sort_unstable_by_key(|run| run.row);
        self.lanes.tree = Tree::grow(&mut self, runs, streamed, stop);
        backend.run(Slice(&mut self.lanes.blocks));
        self.lanes
    }
}

impl Divisible for Builder {
    type Part = Vec<Run>;

    fn movable(&self, runs: &Vec<Run>) -> [u32; 32] {
        /// Cells to look at. More choose better diagonals, and take longer.
        const SAMPLE: usize = 64;
        let mut lanes = [0; 32];
        for run in runs.iter().step_by((runs.len() / SAMPLE) | 1) {
            let users = tree::count_users(self.placements[run.places()].iter().copied().take(255));
            lanes
                .iter_mut()
                .zip(users)
                .for_each(|(lanes, users)| *lanes += u32::from(users) / LANE as u32);
        }
        lanes
    }

    fn divide(&mut self, runs: &mut Vec<Run>, diagonal: usize) -> Option<Vec<Run>> {
        let mut movable = Vec::with_capacity(runs.len());
        for run in runs.iter() {
            let (cell, mut users) = (&mut self.placements[run.places()], 0);
            for place in 0..cell.len() {
                let uses = cell[place] >> diagonal & 1;
                cell.swap(users, place);
                users += uses as usize;
            }
            movable.push((users / LANE) as u32);
        }
        let mut wanted = movable.iter().sum::<u32>() / LANES as u32 * LANES as u32;
        if (wanted as usize) < self.least_blocks * LANES {
            return None;
        }
        let mut child = Vec::new();
        for (run, movable) in runs.iter_mut().zip(movable) {
            let lanes = movable.min(wanted);
            if lanes > 0 {
                child.push(Run { lanes, ..*run });
                (run.start, run.lanes, wanted) =
                    (run.start + lanes, run.lanes - lanes, wanted - lanes);
            }
        }
        runs.retain(|run| run.lanes > 0);
        Some(child)
    }

    fn store(&mut self, runs: Vec<Run>) -> Range<usize> {
        let Lanes { blocks, rows, .. } = &mut self.lanes;
        let first = blocks.len();
        let lanes = runs.iter().flat_map(|run| {
            self.placements[run.places()].chunks_exact(LANE).map(|lane| (lane, run.row))
        });
        for (number, (placements, row)) in lanes.enumerate() {
            let (block, lane) = (first + number / LANES, number % LANES);
            if lane == 0 {
                blocks.push([Line([FILLER; 8]); 64]);
                rows.push([0; LANES]);
            }
            rows[block][lane / 2 + lane % 2 * LANES / 2] = row;
            for (line, &diagonals) in blocks[block][lane % 8 * LANE..].iter_mut().zip(placements) {
                line.0[lane / 8] = diagonals;
            }
        }
        first..blocks.len()
    }
}

/// Where the tabled ANDs of a placement's pairs of rows are, in words, 16 bits each. Zero finds no partners.
type Offsets = u64;

/// Turns a placement's columns into the [`Offsets`] that its record holds.
#[inline]
pub(super) fn encode(columns: u64, width: usize) -> u128 {
    // In each 16 bits, one pair's columns: first + width × second, and then the pair's place.
    let spread = (columns & 0xffff | columns << 16 & 0xffff << 32) & 0x0000_ffff_0000_ffff;
    let spread = (spread | spread << 8) & 0x00ff_00ff_00ff_00ff;
    let (nibbles, width) = (0x000f_000f_000f_000f, width as u64);
    let lines = (spread & nibbles)
        + (spread >> 4 & nibbles) * width
        + 0x0003_0002_0001_0000 * width * width;
    u128::from((lines + 0x0001_0001_0001_0001) * 8)
}

/// A thread's memory for tallying.
pub(super) struct Scratch {
    /// A line of zeros, then for each pair of rows the AND for each two columns.
    pairs: Vec<Line>,
    /// Streamed placements, padded so that each chunk is of one cell.
    chunks: Vec<Offsets>,
    chunk_cells: Vec<u16>,
}

impl Scratch {
    pub const BYTES_PER_PLACEMENT: usize = 2 * (size_of::<Offsets>() + 1);

    pub fn new() -> Scratch {
        let pairs = vec![Line::ZERO; 1 + MAX_PAIRS * MAX_SIDE * MAX_SIDE];
        Scratch { pairs, chunks: Vec::new(), chunk_cells: Vec::new() }
    }

    /// Lays out the chosen records, which are sorted by cell, in chunks.
    #[inline(always)]
    fn chunk(&mut self, records: &[Record], chosen: &[u32]) {
        let cell = |index: usize| usize::from(records[chosen[index] as usize].cell());
        let most = chosen.len() / CHUNK + cell(chosen.len() - 1) - cell(0) + 1;
        self.chunks.clear();
        self.chunks.resize(most * CHUNK, 0);
        self.chunk_cells.resize(most, 0);
        let (chunks, cells) = (&mut self.chunks[..], &mut self.chunk_cells[..]);
        let (mut place, mut count, mut previous) = (0, 0, 0);
        for (index, &number) in chosen.iter().enumerate() {
            prefetch(
                records
                    .as_ptr()
                    .wrapping_add(chosen.get(index + 32).map_or(0, |&later| later as usize)),
            );
            let record = records[number as usize];
            let end = count * CHUNK;
            place = std::hint::select_unpredictable(record.cell() == previous, place, end);
            count += usize::from(place == end);
            chunks[place] = record.0 as Offsets;
            cells[count - 1] = record.cell();
            (place, previous) = (place + 1, record.cell());
        }
        self.chunk_cells.truncate(count);
    }
}

/// Adds the pairs of some blocks and some streamed placements to a table.
pub(super) struct Tally<'a> {
    pub held: &'a Lanes,
    /// Its records are made by [`encode`], for the streamed quarter.
    pub meeting: Meeting<'a>,
    pub streamed: &'a Quarter,
    /// The streamed placements' rows: from 1 to [`MAX_ROWS`].
    pub rows: &'a [usize],
    pub table: &'a mut Table,
    pub scratch: &'a mut Scratch,
}

impl Kernel for Tally<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(mut self) {
        self.scratch.chunk(self.meeting.records, self.meeting.numbers);
        for block in self.meeting.blocks.clone() {
            self.table_pairs::<I>(&self.held.blocks[block]);
            tree::fetch(self.held.blocks.get(block + 1), self.streamed);
            match self.rows.len().div_ceil(2) {
                1 => self.count::<I, 1>(block),
                2 => self.count::<I, 2>(block),
                3 => self.count::<I, 3>(block),
                _ => self.count::<I, MAX_PAIRS>(block),
            }
        }
    }
}

impl Tally<'_> {
    #[inline(always)]
    fn table_pairs<I: Isa>(&mut self, block: &Block) {
        let width = self.streamed.width;
        let (mut first, mut second) = ([Line::ZERO; MAX_SIDE], [Line::ZERO; MAX_SIDE]);
        for (rows, pairs) in
            self.rows.chunks(2).zip(self.scratch.pairs[1..].chunks_exact_mut(width * width))
        {
            tree::safe_squares::<I>(block, self.streamed, rows[0], &mut first);
            let Some(&row) = rows.get(1) else {
                return pairs[..width].copy_from_slice(&first[..width]);
            };
            tree::safe_squares::<I>(block, self.streamed, row, &mut second);
            for (pairs, second) in pairs.chunks_exact_mut(width).zip(&second) {
                let second = second.get::<I>();
                for (pair, first) in pairs.iter_mut().zip(&first) {
                    pair.set::<I>(first.get::<I>().and(second));
                }
            }
        }
    }

    #[inline(always)]
    fn count<I: Isa, const PAIRS: usize>(&mut self, block: usize) {
        let Scratch { pairs, chunks, chunk_cells } = &*self.scratch;
        let (pairs, rows) = (&pairs[..], &self.held.rows[block]);
        let (mut chunks, mut cells) = (chunks.as_chunks::<CHUNK>().0, &chunk_cells[..]);
        while let Some(&first) = cells.first() {
            let start = usize::from(first) / STRIP * STRIP;
            let stride = self.table.stride();
            let entries = &mut self.table.entries_mut()[start..];
            rows.iter()
                .for_each(|&row| prefetch(entries.as_ptr().wrapping_add(row as usize * stride)));

            // For each streamed cell of the strip, a 16-bit sum for each lane.
            let mut sums = [[Line::ZERO; 2]; STRIP];
            let mut taken = 0;
            for (chunk, &cell) in chunks.iter().zip(cells) {
                let Some(sums) = sums.get_mut(usize::from(cell).wrapping_sub(start)) else { break };
                let counts = count_chunk::<I::Block, PAIRS>(pairs, chunk).widen_u8();
                for (sum, count) in sums.iter_mut().zip(counts) {
                    sum.set::<I>(sum.get::<I>().saturating_add_u16(count));
                }
                taken += 1;
            }
            (chunks, cells) = (&chunks[taken..], &cells[taken..]);
            scatter::<I::Vector>(bytemuck::cast_slice(&sums), rows, entries, stride);
        }
    }
}

/// The held placements that one streamed placement fits.
#[inline(always)]
fn partners<B: Bits, const PAIRS: usize>(pairs: &[Line], offsets: &Offsets) -> B {
    let (words, offsets) = (pairs.as_ptr().cast::<u64>(), tree::read_whole(offsets));
    // SAFETY: `encode` gives offsets of lines in the table, for any columns of the quarter.
    unsafe {
        let mut fits = B::load(words.add(usize::from(offsets as u16)));
        for pair in 1..PAIRS {
            fits = fits.and(B::load(words.add(usize::from((offsets >> (16 * pair)) as u16))));
        }
        fits
    }
}

/// Adds three bits in each position, giving the ones and the twos.
#[inline(always)]
fn add_bits<B: Bits>(a: B, b: B, c: B) -> (B, B) {
    let odd = a.xor(b);
    (odd.xor(c), a.and(b).or(odd.and(c)))
}

/// The pairs of a chunk with each lane, a byte each.
#[inline(always)]
fn count_chunk<B: Bits, const PAIRS: usize>(pairs: &[Line], chunk: &[Offsets; CHUNK]) -> B {
    let ones = partners::<B, PAIRS>(pairs, &chunk[0]);
    if B::COUNTS_IN_ONE_STEP {
        let mut counts = ones.count_ones_u8::<1>();
        for offsets in &chunk[1..] {
            counts = counts.add_u8(partners::<B, PAIRS>(pairs, offsets).count_ones_u8::<1>());
        }
        return counts;
    }
    let (ones, a) = add_bits(
        ones,
        partners::<B, PAIRS>(pairs, &chunk[1]),
        partners::<B, PAIRS>(pairs, &chunk[2]),
    );
    let (ones, b) = add_bits(
        ones,
        partners::<B, PAIRS>(pairs, &chunk[3]),
        partners::<B, PAIRS>(pairs, &chunk[4]),
    );
    let (ones, c) = add_bits(
        ones,
        partners::<B, PAIRS>(pairs, &chunk[5]),
        partners::<B, PAIRS>(pairs, &chunk[6]),
    );
    let (twos, fours) = add_bits(a, b, c);
    ones.count_ones_u8::<1>().add_u8(twos.count_ones_u8::<2>()).add_u8(fours.count_ones_u8::<4>())
}

/// Adds each lane's sums, a column of `sums`, to the start of its row of `entries`.
#[inline(always)]
fn scatter<V: Vector>(sums: &[u16], rows: &[u32; LANES], entries: &mut [u16], stride: usize) {
    assert!(
        rows.iter().fold(0, |last, &row| row.max(last)) as usize * stride + STRIP <= entries.len()
    );
    for (eight, rows) in rows.chunks_exact(8).enumerate() {
        for part in (0..STRIP).step_by(V::BYTES / 2) {
            let columns = table::columns::<V>(&sums[part * LANES + eight * 8..], LANES);
            for (&row, column) in rows.iter().zip(columns) {
                // SAFETY: a whole strip of the last row was checked above.
                unsafe {
                    let place = entries.as_mut_ptr().add(row as usize * stride + part);
                    V::load(place).saturating_add_u16(column).store(place);
                }
            }
        }
    }
}
