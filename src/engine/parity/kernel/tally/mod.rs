//! The tally: a kernel for small cells, which keeps each cell's placements together.
//!
//! Each byte of a block is a *lane*: eight held placements of one cell. ANDing the safe-square
//! vectors of a streamed placement's queens leaves a bit for each held placement that it fits, so
//! a count of bits by byte gives 64 cells' counts at once. Three things make that cheaper:
//!
//! - The ANDs of each two rows are tabled, which halves the loads.
//! - Seven placements of one streamed cell go through carry-save adders, and only the three
//!   resulting bit planes are counted. A CPU that counts bits in one step does without.
//! - A cell's placements are dealt to lanes along a tree ([`pack`]), so a block's lanes share diagonals.
//!
//! # Lane widths
//!
//! A byte holds at most 7 × 8 = 56 before it is widened to 16 bits. From there on sums saturate.

mod pack;

use super::batch::{Batch, Leaf};
use super::block::{self, BLOCK, Block};
use super::tree::Step;
use super::{
    BestCells, Kernel, List, Listed, Load, MAX_CELL_MULTIPLE, Placements, SHEET, Sheets, Spread,
    Target, columns,
};
use crate::engine::Costs;
use crate::engine::parity::sum::MAX_SIDE;
use crate::platform::Pages;
use crate::simd::{Bits, Isa, Line, Routine, Vector, prefetch};

const MAX_PAIRS: usize = 4;

/// A sheet of more lines than this is unlikely to be in the L2 cache.
const FAR_SHEET: usize = 2048;

/// The cells in a list and in a batch. Its tree gains little from more, and its table stays small.
const BEST_CELLS: BestCells = BestCells { list: 4096, batch: 256 };
const LANE: usize = 8;
const LANES: usize = BLOCK / LANE;
/// The streamed placements that are added up in one go.
const CHUNK: usize = 7;

const _: () = assert!(MAX_CELL_MULTIPLE.is_multiple_of(LANE));

pub struct Tally;

impl Kernel for Tally {
    fn name(&self) -> &'static str {
        "tally"
    }

    fn takes(&self, queens: usize) -> bool {
        queens <= 2 * MAX_PAIRS
    }

    fn cell_multiple(&self) -> usize {
        LANE
    }

    /// Two copies of the diagonals, each lane's cell, and the runs at each depth of the tree.
    fn list_bytes(&self, placements: u64, cells: u64) -> u64 {
        placements * 20 + cells * 2 * size_of::<super::Run>() as u64
    }

    fn scratch_bytes(&self, batch: usize) -> u64 {
        let each = size_of::<Record>() + 2 * (size_of::<Offsets>() + 1);
        Batch::bytes(2, batch) + (batch * each + PAIR_LINES * size_of::<Line>()) as u64
    }

    fn spare_lines(&self, _held_cells: usize, _streamed_cells: usize) -> usize {
        0
    }

    fn best_cells(&self, _load: &Load, _costs: &Costs) -> BestCells {
        BEST_CELLS
    }

    fn nanoseconds(&self, load: &Load, costs: &Costs) -> f64 {
        /// The least share of the tests that the tree leaves.
        const LEAST_TESTED: f64 = 0.3;
        // A cell that has placements wastes half a lane on its last one.
        let lanes = load.held_cell / LANE as f64 + load.held_cell.min(1.0) * 0.5;
        let share_tested = (costs.tally_tree_from / load.held_cell).sqrt().clamp(LEAST_TESTED, 1.0);
        let tests = load.streamed_cell * share_tested
            + costs.tally_padding_tests * load.streamed_cell.min(1.0);
        let each_test = match load.streamed_queens {
            ..=5 => costs.tally_test_5,
            6 => costs.tally_test_6,
            _ => costs.tally_test_8,
        };
        lanes / LANES as f64 * (tests * each_test + costs.tally_flush)
    }

    fn pack(&self, listed: Listed, target: &Target, _spread: Spread) -> Box<dyn List> {
        Box::new(pack::pack(listed, target))
    }
}

/// Held placements, ready to be tallied.
struct Lanes {
    tree: Vec<Step>,
    blocks: Pages<Block>,
    /// The cell of each lane of each block: the even lanes, then the odd ones.
    cells: Vec<[u32; LANES]>,
    /// The held cells that those numbers reach.
    held_cells: usize,
    /// The columns of the streamed quarter.
    width: usize,
}

/// Where the tabled ANDs of a placement's pairs of rows are, in words, 16 bits each. Zero finds no partners.
type Offsets = u64;

/// The lines that offsets can reach: one of zeros, then for each two rows one for each two columns.
const PAIR_LINES: usize = 1 + MAX_PAIRS * MAX_SIDE * MAX_SIDE;

/// A streamed placement. The batch takes its number down the tree.
#[derive(Clone, Copy)]
struct Record {
    offsets: Offsets,
    cell: u16,
}

/// Each offset is of one of the [`PAIR_LINES`], whatever the columns.
#[inline]
fn encode(columns: u64, width: usize) -> Offsets {
    // In each 16 bits, one pair's columns: first + width × second, and then the pair's place.
    let spread = (columns & 0xffff | columns << 16 & 0xffff << 32) & 0x0000_ffff_0000_ffff;
    let spread = (spread | spread << 8) & 0x00ff_00ff_00ff_00ff;
    let (nibbles, width) = (0x000f_000f_000f_000f, width as u64);
    let lines = (spread & nibbles)
        + (spread >> 4 & nibbles) * width
        + 0x0003_0002_0001_0000 * width * width;
    (lines + 0x0001_0001_0001_0001) * 8
}

#[derive(Default)]
pub struct Scratch {
    batch: Batch,
    records: Vec<Record>,
    work: Work,
}

/// What a leaf works in.
#[derive(Default)]
struct Work {
    /// The [`PAIR_LINES`].
    pairs: Vec<Line>,
    /// Streamed placements, padded so that each chunk is of one cell.
    chunks: Vec<Offsets>,
    chunk_cells: Vec<u16>,
}

impl List for Lanes {
    fn open(&self, scratch: &mut super::Scratch, capacity: usize) {
        let Scratch { batch, records, .. } = &mut scratch.tally;
        batch.open(2, capacity);
        records.clear();
        records.reserve_exact(capacity);
    }

    fn push(&self, scratch: &mut super::Scratch, cell: usize, placements: Placements) {
        let Scratch { batch, records, .. } = &mut scratch.tally;
        assert!(self.width <= MAX_SIDE);
        let (first, width) = (batch.len() as u32, self.width);
        let [central, numbers] = batch.extend(placements.len());
        central.copy_from_slice(placements.central);
        numbers.iter_mut().zip(first..).for_each(|(slot, number)| *slot = number);
        let record =
            |&columns: &u32| Record { offsets: encode(columns.into(), width), cell: cell as u16 };
        records.extend(placements.columns.iter().map(record));
    }

    fn flush(
        &self,
        scratch: &mut super::Scratch,
        target: &Target,
        rows: &[usize],
        mut sheets: Sheets,
    ) {
        let Scratch { batch, records, work } = &mut scratch.tally;
        assert!(sheets.held_cells >= self.held_cells);
        work.pairs.resize(PAIR_LINES, Line::ZERO);
        batch.walk(&self.tree, target, |leaf| {
            let sheets = &mut sheets;
            target.backend.run(Visit { list: self, leaf, records, target, rows, sheets, work })
        });
        records.clear();
    }
}

impl Work {
    /// Lays out the chosen records, which are sorted by cell, in chunks.
    #[inline(always)]
    fn chunk(&mut self, records: &[Record], chosen: &[u32]) {
        let cell = |index: usize| usize::from(records[chosen[index] as usize].cell);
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
            place = std::hint::select_unpredictable(record.cell == previous, place, end);
            count += usize::from(place == end);
            chunks[place] = record.offsets;
            cells[count - 1] = record.cell;
            (place, previous) = (place + 1, record.cell);
        }
        self.chunk_cells.truncate(count);
    }
}

/// Adds the pairs of one leaf to the table.
struct Visit<'a, 'b> {
    list: &'a Lanes,
    leaf: Leaf<'a>,
    records: &'a [Record],
    target: &'a Target<'a>,
    rows: &'a [usize],
    sheets: &'a mut Sheets<'b>,
    work: &'a mut Work,
}

impl Routine for Visit<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(mut self) {
        self.work.chunk(self.records, &self.leaf.words[1][..self.leaf.length]);
        for block in self.leaf.blocks.clone() {
            self.table_pairs::<I>(&self.list.blocks[block]);
            block::fetch(self.list.blocks.get(block + 1), self.target.quarter);
            match self.rows.len().div_ceil(2) {
                1 => self.count::<I, 1>(block),
                2 => self.count::<I, 2>(block),
                3 => self.count::<I, 3>(block),
                _ => self.count::<I, MAX_PAIRS>(block),
            }
        }
    }
}

impl Visit<'_, '_> {
    #[inline(always)]
    fn table_pairs<I: Isa>(&mut self, block: &Block) {
        let (quarter, width) = (self.target.quarter, self.list.width);
        let mut first = [Line::ZERO; MAX_SIDE];
        for (rows, pairs) in
            self.rows.chunks(2).zip(self.work.pairs[1..].chunks_exact_mut(width * width))
        {
            for (column, line) in first[..width].iter_mut().enumerate() {
                line.set::<I>(block::safe::<I>(block, quarter, rows[0], column));
            }
            let Some(&row) = rows.get(1) else {
                return pairs[..width].copy_from_slice(&first[..width]);
            };
            for (column, pairs) in pairs.chunks_exact_mut(width).enumerate() {
                let second = block::safe::<I>(block, quarter, row, column);
                for (pair, first) in pairs.iter_mut().zip(&first) {
                    pair.set::<I>(first.get::<I>().and(second));
                }
            }
        }
    }

    #[inline(always)]
    fn count<I: Isa, const PAIRS: usize>(&mut self, block: usize) {
        let Work { pairs, chunks, chunk_cells } = &*self.work;
        let pairs = pairs.first_chunk().expect("`flush` made room");
        let (held, held_cells) = (&self.list.cells[block], self.sheets.held_cells);
        let (mut chunks, mut cells) = (chunks.as_chunks::<CHUNK>().0, &chunk_cells[..]);
        while let Some(&first) = cells.first() {
            let start = usize::from(first) / SHEET * SHEET;
            let sheet = &mut self.sheets.lines[start / SHEET * held_cells..][..held_cells];
            if held_cells > FAR_SHEET {
                held.iter().for_each(|&cell| prefetch(sheet.as_ptr().wrapping_add(cell as usize)));
            }

            // For each streamed cell of the sheet, a 16-bit sum for each lane.
            let mut sums = [[Line::ZERO; 2]; SHEET];
            let mut taken = 0;
            for (chunk, &cell) in chunks.iter().zip(cells) {
                let Some(sums) = sums.get_mut(usize::from(cell).wrapping_sub(start)) else { break };
                let counts = count_chunk::<I::Wide, PAIRS>(pairs, chunk).widen_u8();
                for (sum, count) in sums.iter_mut().zip(counts) {
                    sum.set::<I>(sum.get::<I>().saturating_add_u16(count));
                }
                taken += 1;
            }
            (chunks, cells) = (&chunks[taken..], &cells[taken..]);
            // SAFETY: `flush` checked that each sheet has a line for every cell of the list.
            unsafe { scatter::<I::Vector>(bytemuck::cast_slice(&sums), held, sheet) };
        }
    }
}

/// The held placements that one streamed placement fits.
#[inline(always)]
fn partners<B: Bits, const PAIRS: usize>(pairs: &[Line; PAIR_LINES], offsets: &Offsets) -> B {
    let words = pairs.as_ptr().cast::<u64>();
    // SAFETY: offsets are zero or come from `encode`, so each is of a line.
    unsafe {
        // The volatile read keeps the compiler from loading each offset apart: loads are scarce.
        let offsets = std::ptr::read_volatile(offsets);
        let mut fits = B::load(words.add(usize::from(offsets as u16)));
        for pair in 1..PAIRS {
            fits = fits.and(B::load(words.add(usize::from((offsets >> (16 * pair)) as u16))));
        }
        fits
    }
}

/// The pairs of a chunk with each lane, a byte each.
#[inline(always)]
fn count_chunk<B: Bits, const PAIRS: usize>(
    pairs: &[Line; PAIR_LINES],
    chunk: &[Offsets; CHUNK],
) -> B {
    let ones = partners::<B, PAIRS>(pairs, &chunk[0]);
    if B::COUNTS_IN_ONE_STEP {
        let mut counts = ones.count_ones_u8::<1>();
        for offsets in &chunk[1..] {
            counts = counts.add_u8(partners::<B, PAIRS>(pairs, offsets).count_ones_u8::<1>());
        }
        return counts;
    }
    let (ones, a) = ones
        .add_bits(partners::<B, PAIRS>(pairs, &chunk[1]), partners::<B, PAIRS>(pairs, &chunk[2]));
    let (ones, b) = ones
        .add_bits(partners::<B, PAIRS>(pairs, &chunk[3]), partners::<B, PAIRS>(pairs, &chunk[4]));
    let (ones, c) = ones
        .add_bits(partners::<B, PAIRS>(pairs, &chunk[5]), partners::<B, PAIRS>(pairs, &chunk[6]));
    let (twos, fours) = a.add_bits(b, c);
    ones.count_ones_u8::<1>().add_u8(twos.count_ones_u8::<2>()).add_u8(fours.count_ones_u8::<4>())
}

/// Adds each lane's sums, a column of `sums`, to its cell's line.
///
/// # Safety
/// `sheet` must have a line for each of `cells`.
#[inline(always)]
unsafe fn scatter<V: Vector>(sums: &[u16], cells: &[u32; LANES], sheet: &mut [Line]) {
    debug_assert!(cells.iter().all(|&cell| (cell as usize) < sheet.len()));
    for (eight, cells) in cells.chunks_exact(8).enumerate() {
        for part in (0..SHEET).step_by(V::BYTES / 2) {
            let turned = columns::<V>(&sums[part * LANES + eight * 8..], LANES);
            for (&cell, column) in cells.iter().zip(turned) {
                // SAFETY: the caller vouches for the cell's line, and `part` is in it.
                unsafe {
                    let place = sheet.as_mut_ptr().add(cell as usize).cast::<u16>().add(part);
                    V::load(place).saturating_add_u16(column).store(place);
                }
            }
        }
    }
}
