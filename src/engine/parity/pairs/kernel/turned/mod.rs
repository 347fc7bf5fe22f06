//! The turned kernel: a tree down to single blocks, and no pair ever named.
//!
//! 1. The held placements of thousands of cells go into one tree, each with its cell's number
//!    ([`pack`]). The tree leaves a few tests in a hundred, or in a thousand.
//! 2. A few tests tell how many pairs a block will find. Where they are many, they are added up in
//!    bit planes, cell by cell, and the planes are *turned* into a line for each held
//!    placement ([`dense`]). Where they are few, they are picked out one by one ([`rare`]).
//! 3. Either way they are added to bytes, which go to the table at the end of the batch ([`sums`]).

mod dense;
mod nibbles;
mod pack;
mod rare;
mod sums;

use super::block::{BLOCK, Block};
use super::leaf::Leaf;
use super::leaf::record::{self, MAX_QUEENS};
use super::tree::Step;
use super::{
    BestCells, Kernel, List, Listed, Load, Placements, SHEET, Segment, Sheets, Spread, Target,
};
use crate::engine::Costs;
use crate::platform::Pages;
use crate::simd::{Backend, prefetch};
use nibbles::Nibbles;
use rare::PairsAbout;
use sums::{LINE_CELLS, Sums};

/// Turning a line's cells costs as much as picking out this many pairs. From 200 to 400 is close.
const PAIRS_PER_LINE: usize = 300;
/// The cells in a list. Each doubling saves a quarter of the tests, and doubles the sums that a
/// batch adds to, which then fall out of the cache. From 2^14 to 2^16 is close.
const LIST_CELLS: usize = 1 << 15;
/// A batch should bring this many placements to each leaf, to repay its tables of ANDs and the
/// fetching of its blocks. More take more of the cache. From 3,000 to 6,000 is close.
const LEAF_TESTS: usize = 4000;
/// But its sums should stay within this many bytes, and so in the L3 cache. From 4 to 6 MiB is close.
const SUMS_BYTES: usize = 5 << 20;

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
        placements * 41 / 4 + cells * 2 * size_of::<Segment>() as u64
    }

    fn scratch_bytes(&self, batch: usize) -> u64 {
        dense::Carries::bytes(batch) + size_of::<Waiting>() as u64
    }

    fn spare_lines(&self, held_cells: usize, streamed_cells: usize) -> usize {
        (held_cells + Nibbles::LINES) * streamed_cells.min(record::MAX_CELLS).div_ceil(LINE_CELLS)
    }

    fn best_cells(&self, load: &Load, costs: &Costs) -> BestCells {
        let in_one_list = Load { held_cells: load.held_cells.min(LIST_CELLS as f64), ..*load };
        let at_a_leaf = load.streamed_cell * share_tested(&in_one_list, costs);
        let in_the_cache = SUMS_BYTES as f64 / in_one_list.held_cells;
        let batch = (LEAF_TESTS as f64 / at_a_leaf).min(in_the_cache) as usize;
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
pub struct TurnedScratch(Option<Box<Waiting>>);

/// What pairs wait in, on their way to the sums.
struct Waiting {
    carries: dense::Carries,
    queues: rare::Queues,
}

impl List for Leaves {
    fn open(&self, scratch: &mut super::Scratch, capacity: usize) {
        scratch.leaf.open(self.queens, capacity);
        let new = || {
            Box::new(Waiting { carries: dense::Carries::default(), queues: rare::Queues::new() })
        };
        scratch.turned.0.get_or_insert_with(new).carries.make_room(capacity);
    }

    fn push(&self, scratch: &mut super::Scratch, cell: usize, placements: Placements) {
        scratch.leaf.push(self.queens, sums::byte_of(cell), placements);
    }

    fn flush(
        &self,
        scratch: &mut super::Scratch,
        target: &Target,
        rows: &[usize],
        mut sheets: Sheets,
    ) {
        assert!(rows.len() == self.queens && sheets.held_cells >= self.held_cells);
        let work = scratch.turned.0.as_mut().expect("a batch is opened before it is flushed");
        let backend = target.backend;
        let nibbles = Nibbles::in_spare(&mut sheets);
        let mut sums = Sums::new(sheets, backend);
        scratch.leaf.walk(&self.tree, target, rows, |leaf| {
            let visit = TurnedVisit { list: self, leaf, backend, sums: &mut sums, nibbles, work };
            match super::leaf::compiled_for(rows.len()) {
                6 => visit.run::<6>(),
                8 => visit.run::<8>(),
                9 => visit.run::<9>(),
                10 => visit.run::<10>(),
                _ => visit.run::<MAX_QUEENS>(),
            }
        });
        backend.run(rare::RarePairs {
            queues: &mut work.queues,
            cells: &self.cells,
            sums: &mut sums,
        });
        backend.run(sums);
    }
}

/// Adds the pairs of one leaf to the sums.
struct TurnedVisit<'a, 'b, 'c> {
    list: &'a Leaves,
    leaf: Leaf<'c>,
    backend: Backend,
    sums: &'a mut Sums<'b>,
    nibbles: &'a mut [Nibbles],
    work: &'a mut Waiting,
}

impl TurnedVisit<'_, '_, '_> {
    /// Placements have at most `QUEENS` queens. Each step is a routine of its own, which leaves its
    /// loops the most registers.
    fn run<const QUEENS: usize>(self) {
        let TurnedVisit {
            list,
            mut leaf,
            backend,
            sums,
            nibbles,
            work: Waiting { carries, queues },
        } = self;
        let line_of = |index| leaf.records.cell(index) / LINE_CELLS;
        let lines = line_of(leaf.records.len() - 1) + 1 - line_of(0);
        for number in leaf.blocks.clone() {
            leaf.take_block(&list.blocks[number]);
            if let Some(cells) = list.cells.get(number + 1) {
                cells.as_chunks::<SHEET>().0.iter().for_each(|line| prefetch(line));
            }
            let tests = leaf.tests::<QUEENS>();
            if backend.run(PairsAbout(tests)) < lines * PAIRS_PER_LINE {
                let pairs = rare::RarePairs { queues, cells: &list.cells, sums };
                backend.run(rare::Pick { pairs, tests, block: number });
                continue;
            }
            let (tests, spans) = leaf.tests_by_cell::<QUEENS>();
            backend.run(dense::CountDense::new(tests, spans, nibbles, carries));
            // SAFETY: `flush` checked that the sums have every cell of the list.
            backend.run(unsafe {
                dense::Turning::new(nibbles, carries, spans, &list.cells[number], sums)
            });
        }
    }
}
