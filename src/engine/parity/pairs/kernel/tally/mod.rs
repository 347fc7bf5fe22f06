//! The tally: a kernel for small cells, which keeps each cell's placements together.
//!
//! Each nibble of a block is a *lane*: four held placements of one cell. A test leaves a bit for
//! each held placement that fits, so a count of bits by nibble gives 128 cells' counts at once.
//!
//! 1. A cell's placements are dealt to lanes along a tree ([`pack`]), so a block's lanes share diagonals.
//! 2. The tests of each streamed cell are added up, to a byte for each lane ([`count`]).
//! 3. Those bytes are transposed, and added to the lines of each lane's cell ([`scatter`]).

mod count;
mod pack;
mod scatter;

use super::block::{BLOCK, Block};
use super::leaf::Leaf;
use super::tree::Step;
use super::{
    BestCells, Kernel, List, Listed, Load, MAX_BATCH_SHEETS, MAX_CELL_MULTIPLE, Placements, SHEET,
    Sheets, Spread, Target,
};
use crate::engine::Costs;
use crate::platform::Pages;
use crate::simd::Backend;
use count::{BlockCounts, CountNibbles};
use scatter::Scatter;

const MAX_QUEENS: usize = 8;
/// The cells in a list and in a batch. Its tree gains little from more, and its table stays small.
const BEST_CELLS: BestCells = BestCells { list: 4096, batch: 256 };
const LANE: usize = 4;
const LANES: usize = BLOCK / LANE;
/// The lanes in a byte, and the bytes in a line.
const HALVES: usize = 2;
const BYTES: usize = LANES / HALVES;

const _: () = assert!(MAX_CELL_MULTIPLE.is_multiple_of(LANE));

/// The cell of each lane of a block: the low nibbles byte by byte, and then the high ones.
type LaneCells = [[u16; BYTES]; HALVES];

pub struct Tally;

impl Kernel for Tally {
    fn name(&self) -> &'static str {
        "tally"
    }

    fn takes(&self, queens: usize) -> bool {
        queens <= MAX_QUEENS
    }

    fn cell_multiple(&self) -> usize {
        LANE
    }

    /// Two copies of the diagonals, each lane's cell, and the runs at each depth of the tree.
    fn list_bytes(&self, placements: u64, cells: u64) -> u64 {
        placements * 20 + cells * 2 * size_of::<super::Segment>() as u64
    }

    fn scratch_bytes(&self, _batch: usize) -> u64 {
        0
    }

    fn spare_lines(&self, _held_cells: usize, streamed_cells: usize) -> usize {
        BlockCounts::lines(streamed_cells.div_ceil(SHEET).min(MAX_BATCH_SHEETS))
    }

    fn best_cells(&self, _load: &Load, _costs: &Costs) -> BestCells {
        BEST_CELLS
    }

    fn nanoseconds(&self, load: &Load, costs: &Costs) -> f64 {
        /// The least share of the tests that the tree leaves.
        const LEAST_TESTED: f64 = 0.2;
        // A cell that has placements wastes about half a lane on its last one.
        let lanes = load.held_cell / LANE as f64 + load.held_cell.min(1.0) * 0.5;
        let share_tested = (costs.tally_tree_from / load.held_cell).sqrt().clamp(LEAST_TESTED, 1.0);
        let each_test = match load.streamed_queens {
            ..=4 => costs.tally_test_4,
            5 | 6 => costs.tally_test_6,
            _ => costs.tally_test_8,
        };
        let testing = load.streamed_cell * share_tested * each_test;
        let tabling = costs.tally_block / load.batch_cells;
        lanes / LANES as f64 * (testing + tabling + costs.tally_scatter)
    }

    fn pack(&self, listed: Listed, target: &Target, _spread: Spread) -> Box<dyn List> {
        Box::new(pack::pack(listed, target))
    }
}

/// Held placements, ready to be tallied.
struct Lanes {
    tree: Vec<Step>,
    blocks: Pages<Block>,
    cells: Vec<LaneCells>,
    /// The held cells that those numbers reach.
    held_cells: usize,
    /// The queens in a streamed placement.
    queens: usize,
}

impl List for Lanes {
    fn open(&self, scratch: &mut super::Scratch, capacity: usize) {
        scratch.leaf.open(self.queens, capacity);
    }

    fn push(&self, scratch: &mut super::Scratch, cell: usize, placements: Placements) {
        scratch.leaf.push(self.queens, cell, placements);
    }

    fn flush(
        &self,
        scratch: &mut super::Scratch,
        target: &Target,
        rows: &[usize],
        mut sheets: Sheets,
    ) {
        assert!(rows.len() == self.queens && sheets.held_cells >= self.held_cells);
        let counts = &mut BlockCounts::new(&mut sheets);
        let backend = target.backend;
        scratch.leaf.walk(&self.tree, target, rows, |leaf| {
            let visit = TallyVisit { list: self, leaf, backend, sheets: &mut sheets, counts };
            match rows.len() {
                ..=4 => visit.run::<4>(),
                5 | 6 => visit.run::<6>(),
                _ => visit.run::<MAX_QUEENS>(),
            }
        });
    }
}

/// Adds the pairs of one leaf to the table.
struct TallyVisit<'a, 'b, 'c> {
    list: &'a Lanes,
    leaf: Leaf<'c>,
    backend: Backend,
    sheets: &'a mut Sheets<'b>,
    counts: &'a mut BlockCounts<'b>,
}

impl TallyVisit<'_, '_, '_> {
    /// Placements have at most `QUEENS` queens.
    fn run<const QUEENS: usize>(self) {
        let TallyVisit { list, mut leaf, backend, sheets, counts } = self;
        for number in leaf.blocks.clone() {
            leaf.take_block(&list.blocks[number]);
            let ((tests, spans), cells) = (leaf.tests_by_cell::<QUEENS>(), &list.cells[number]);
            backend.run(CountNibbles { tests, spans, counts, cells, sheets });
            // SAFETY: `flush` checked that each sheet has every cell of the list.
            backend.run(unsafe { Scatter::new(counts, spans, cells, sheets) });
        }
    }
}
