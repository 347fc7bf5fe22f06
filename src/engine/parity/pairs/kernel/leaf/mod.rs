//! Takes streamed placements down a tree, and tests them against the blocks at its leaves. The
//! kernels share these steps, and differ in how they add up the pairs.
//!
//! 1. A streamed placement carries its columns and its cell down the tree ([`record`]), so a leaf
//!    reads nothing from afar.
//! 2. At a leaf, the ANDs of each two rows are tabled ([`tables`]). A test of one streamed placement
//!    against 512 held ones is then a load for each two queens ([`partners`]).
//! 3. The tests are taken cell by cell ([`spans`]), and added up ([`adder`]).

pub mod adder;
pub mod partners;
pub mod record;
pub mod spans;
pub mod tables;

use super::Target;
use super::batch::Batch;
use super::block::Block;
use super::tree::{Step, Worth};
use partners::Tests;
use record::Records;
use spans::{Find, Spans};
use tables::{FillTables, Tables};

/// Tests are compiled for only some numbers of queens. This is the one that serves so many, and no
/// kernel takes a greater one.
pub fn compiled_for(queens: usize) -> usize {
    [6, 8, 9, 10].into_iter().find(|&compiled| compiled >= queens).unwrap_or(record::MAX_QUEENS)
}

/// The diagonals that a tree may split on: those that a record has room for.
pub fn worth(target: &Target) -> Worth {
    let mut worth = target.quarter.diagonal_lengths();
    worth[record::central(target.queens)..].fill(0);
    worth
}

/// A batch, and what a leaf works in.
#[derive(Default)]
pub struct LeafScratch {
    batch: Batch,
    work: Option<Box<LeafTables>>,
}

struct LeafTables {
    tables: Tables,
    spans: Spans,
}

impl LeafScratch {
    /// The most bytes that it holds, for batches of `capacity` placements of so many queens.
    pub fn bytes(queens: usize, capacity: usize) -> u64 {
        let batch = Batch::bytes(record::words(queens), capacity);
        batch + Tables::bytes(queens) + size_of::<LeafTables>() as u64
    }

    /// Starts an empty batch, with room for `capacity` placements of so many queens.
    pub fn open(&mut self, queens: usize, capacity: usize) {
        assert!(capacity <= spans::MOST_PLACEMENTS);
        self.batch.open(record::words(queens), capacity);
        self.work.get_or_insert_with(|| {
            Box::new(LeafTables { tables: Tables::default(), spans: Spans::new() })
        });
    }

    pub fn push(&mut self, queens: usize, cell: usize, placements: super::Placements) {
        record::push(&mut self.batch, queens, cell, placements);
    }

    /// Visits each leaf that some placement reaches, and empties the batch. `rows` are theirs.
    pub fn walk(
        &mut self,
        tree: &[Step],
        target: &Target,
        rows: &[usize],
        mut visit: impl FnMut(Leaf),
    ) {
        let work = self.work.as_mut().expect("a batch is opened before it is flushed");
        work.tables.start(target.quarter, rows);
        self.batch.walk(tree, target, |reached| {
            let records = Records::new(&reached);
            let (blocks, avoided) = (reached.blocks, reached.avoided);
            visit(Leaf { blocks, records, avoided, target, rows, work, has_spans: false });
        });
    }
}

/// Some blocks, and the streamed placements that may pair with something in them.
pub struct Leaf<'a> {
    pub blocks: std::ops::Range<usize>,
    pub records: Records<'a>,
    avoided: u32,
    target: &'a Target<'a>,
    rows: &'a [usize],
    work: &'a mut LeafTables,
    has_spans: bool,
}

impl Leaf<'_> {
    /// Gets ready to test against one of a list's blocks, and starts to fetch the next.
    pub fn take_block(&mut self, block: &Block) {
        let Leaf { avoided, target: &Target { quarter, backend, .. }, rows, .. } = *self;
        backend.run(FillTables { tables: &mut self.work.tables, block, quarter, rows, avoided });
    }

    /// The tests against that block, for placements of at most `QUEENS` queens.
    pub fn tests<const QUEENS: usize>(&self) -> Tests<'_, QUEENS> {
        Tests::new(self.records, &self.work.tables)
    }

    /// The same tests, and each cell's share of them. That is found when it is first wanted.
    pub fn tests_by_cell<const QUEENS: usize>(&mut self) -> (Tests<'_, QUEENS>, &Spans) {
        if !std::mem::replace(&mut self.has_spans, true) {
            self.target.backend.run(Find(self.records, &mut self.work.spans));
        }
        (self.tests(), &self.work.spans)
    }
}
