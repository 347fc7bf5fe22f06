//! The turned kernel: a tree down to single blocks, and no pair ever named.
//!
//! 1. The held placements of thousands of cells go into one tree, each with its cell's number
//!    ([`pack`]). The tree leaves a few tests in a hundred, or in a thousand.
//! 2. A streamed placement carries its columns and its cell down the tree ([`record`]), so a leaf
//!    reads nothing from afar.
//! 3. At a leaf, the ANDs of each two rows are tabled ([`partners`]). A test of one streamed
//!    placement against 512 held ones is then four or five loads.
//! 4. A few tests tell how many pairs a block will find. Where they are many, they are added up in
//!    bit planes, which are then *turned* into a line for each held placement ([`dense`]). Where they
//!    are few, they are picked out one by one ([`rare`]).
//! 5. Either way they are added to bytes, which go to the table at the end of the batch ([`sums`]).

mod dense;
mod nibbles;
mod pack;
mod partners;
mod rare;
mod record;
mod sums;

use super::batch::{Batch, Leaf};
use super::block::{self, BLOCK, Block};
use super::tree::Step;
use super::{
    BestCells, Kernel, List, Listed, Load, Placements, Run, SHEET, Sheets, Spread, Target,
};
use crate::engine::Costs;
use crate::platform::Pages;
use crate::simd::{Bits, Isa, Routine, prefetch_far};
use partners::{Tables, Window};
use record::{MAX_QUEENS, Records};
use sums::{LINE_CELLS, Sums};

/// The tests that tell how many pairs a block will find. From 16 to 64 is close.
const SAMPLE: usize = 32;
/// Turning a line's cells costs as much as picking out this many pairs. From 300 to 600 is close.
const PAIRS_PER_LINE: usize = 400;
/// The cells in a list. Each doubling saves a quarter of the tests, and doubles the sums that a
/// batch adds to, which then fall out of the cache. From 2^14 to 2^16 is close.
const LIST_CELLS: usize = 1 << 15;
/// A batch should bring this many placements to each leaf, to repay its tables of ANDs and the
/// fetching of its blocks. More take more of the cache. From 3,000 to 6,000 is close.
const LEAF_TESTS: usize = 4000;

pub struct Turned;

impl Kernel for Turned {
    fn name(&self) -> &'static str {
        "turned"
    }

    fn takes(&self, queens: usize) -> bool {
        (2..=MAX_QUEENS).contains(&queens)
    }

    fn cell_multiple(&self) -> usize {
        1
    }

    /// The diagonals, the cell's number, and the tree with room to grow.
    fn list_bytes(&self, placements: u64, cells: u64) -> u64 {
        placements * 41 / 4 + cells * 2 * size_of::<Run>() as u64
    }

    fn scratch_bytes(&self, batch: usize) -> u64 {
        Batch::bytes(3, batch) + size_of::<Work>() as u64
    }

    fn spare_lines(&self, held_cells: usize, streamed_cells: usize) -> usize {
        held_cells * streamed_cells.min(record::MAX_CELLS).div_ceil(LINE_CELLS)
    }

    fn best_cells(&self, load: &Load, costs: &Costs) -> BestCells {
        let in_one_list = Load { held_cells: load.held_cells.min(LIST_CELLS as f64), ..*load };
        let at_a_leaf = load.streamed_cell * share_tested(&in_one_list, costs);
        let batch = (LEAF_TESTS as f64 / at_a_leaf) as usize;
        BestCells { list: LIST_CELLS, batch: batch.clamp(2 * LINE_CELLS, record::MAX_CELLS) }
    }

    fn nanoseconds(&self, load: &Load, costs: &Costs) -> f64 {
        let blocks = load.held_cell / BLOCK as f64;
        let testing = costs.turned_test * load.streamed_cell * share_tested(load, costs);
        let tabling = costs.turned_block / load.batch_cells;
        let turning =
            costs.turned_line * load.held_cell / LINE_CELLS as f64 + costs.turned_planes * blocks;
        let picking = costs.turned_pair * load.pairs;
        costs.turned_entry + blocks * (testing + tabling) + turning.min(picking)
    }

    fn pack(&self, listed: Listed, target: &Target, spread: Spread) -> Box<dyn List> {
        Box::new(pack::pack(listed, target, spread))
    }
}

/// The share of tests that a tree leaves.
fn share_tested(load: &Load, costs: &Costs) -> f64 {
    /// No tree does better than this, however full the colour is.
    const STEEPEST: f64 = 0.7;
    let blocks = load.held_cell * load.held_cells / BLOCK as f64;
    let exponent = (costs.tree_slope * load.fullness - costs.tree_offset).clamp(0.0, STEEPEST);
    blocks.max(1.0).powf(-exponent)
}

struct Leaves {
    tree: Vec<Step>,
    blocks: Pages<Block>,
    /// The cell of the placement at each bit of each block.
    cells: Pages<[u16; BLOCK]>,
    /// The held cells that those numbers reach.
    held_cells: usize,
    /// The queens in a streamed placement.
    queens: usize,
}

#[derive(Default)]
pub struct Scratch {
    batch: Batch,
    work: Option<Box<Work>>,
}

/// What a leaf works in.
struct Work {
    tables: Tables,
    window: Window,
    ends: dense::Ends,
    counts: dense::Counts,
    queues: rare::Queues,
}

impl List for Leaves {
    fn open(&self, scratch: &mut super::Scratch, capacity: usize) {
        scratch.turned.batch.open(record::words(self.queens), capacity);
    }

    fn push(&self, scratch: &mut super::Scratch, cell: usize, placements: Placements) {
        record::push(&mut scratch.turned.batch, self.queens, sums::byte_of(cell), placements);
    }

    fn flush(&self, scratch: &mut super::Scratch, target: &Target, rows: &[usize], sheets: Sheets) {
        assert!(rows.len() == self.queens && sheets.held_cells >= self.held_cells);
        let Scratch { batch, work } = &mut scratch.turned;
        let work = work.get_or_insert_with(|| {
            Box::new(Work {
                tables: Tables::new(),
                window: Window::new(),
                ends: dense::Ends::new(),
                counts: dense::Counts::new(),
                queues: rare::Queues::new(),
            })
        });
        work.tables.start(target.quarter, rows);
        let mut sums = Sums::new(sheets);
        batch.walk(&self.tree, target, |leaf| {
            target.backend.run(Visit { list: self, leaf, target, rows, sums: &mut sums, work })
        });
        target.backend.run(rare::Pairs {
            queues: &mut work.queues,
            cells: &self.cells,
            sums: &mut sums,
        });
        target.backend.run(sums);
    }
}

/// Adds the pairs of one leaf to the sums.
struct Visit<'a, 'b> {
    list: &'a Leaves,
    leaf: Leaf<'a>,
    target: &'a Target<'a>,
    rows: &'a [usize],
    sums: &'a mut Sums<'b>,
    work: &'a mut Work,
}

impl Routine for Visit<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        match self.rows.len() {
            ..=6 => self.visit::<I, 6>(),
            7 | 8 => self.visit::<I, 8>(),
            9 => self.visit::<I, 9>(),
            10 => self.visit::<I, 10>(),
            _ => self.visit::<I, MAX_QUEENS>(),
        }
    }
}

impl Visit<'_, '_> {
    /// Placements have at most `QUEENS` queens.
    #[inline(always)]
    fn visit<I: Isa, const QUEENS: usize>(self) {
        let Visit { list, leaf, target, rows, sums, work } = self;
        let Work { tables, window, ends, counts, queues } = work;
        let records = Records::<QUEENS>::new(&leaf);
        let lines = records.cell(leaf.length - 1) / LINE_CELLS + 1;
        assert!(lines * LINE_CELLS <= sums.stride(), "a streamed cell is past its batch's sheets");
        let touched = lines - records.cell(0) / LINE_CELLS;
        let mut found_ends = false;
        for number in leaf.blocks.clone() {
            tables.fill::<I>(&list.blocks[number], target.quarter, rows, leaf.avoided);
            block::fetch(list.blocks.get(number + 1), target.quarter);
            if let Some(cells) = list.cells.get(number + 1) {
                cells.as_chunks::<SHEET>().0.iter().for_each(|line| prefetch_far(line));
            }

            let tests = Tests { tables, window, records, cells: &list.cells[number] };
            if tests.pairs_about::<I>() < touched * PAIRS_PER_LINE {
                rare::Pairs { queues, cells: &list.cells, sums }.add::<I, QUEENS>(tests, number);
                continue;
            }
            if !std::mem::replace(&mut found_ends, true) {
                ends.find::<I::Vector, QUEENS>(records);
            }
            // SAFETY: `flush` checked the held cells, and the streamed ones were checked above.
            unsafe { dense::add::<I, QUEENS>(tests, ends, sums, counts) };
        }
    }
}

/// The placements at a leaf, and one of its blocks.
struct Tests<'a, const QUEENS: usize> {
    records: Records<'a, QUEENS>,
    tables: &'a Tables,
    window: &'a mut Window,
    /// The cell of each held placement.
    cells: &'a [u16; BLOCK],
}

impl<const QUEENS: usize> Tests<'_, QUEENS> {
    /// About how many pairs they will find, from a few that are spread over the leaf.
    #[inline(always)]
    fn pairs_about<I: Isa>(&self) -> usize {
        let stride = (self.records.len() / SAMPLE).max(16);
        let (mut words, mut index) = (0, stride / 2);
        while index < self.records.len() {
            let found = self.tables.partners_of::<I, QUEENS>(self.records.columns_of(index));
            words += found.nonzero_u32().count_ones() as usize;
            index += stride;
        }
        words * stride
    }
}
