//! The kernels, which count the disjoint pairs of many cells at once.
//!
//! A [`Kernel`] packs held placements into a [`List`] of its own design. Streamed placements are
//! pushed to a list, which keeps them in a batch, in its own form, and a flush adds the batch's
//! pairs to a [`Table`]. Nothing outside this module knows a list or its records. The steps that
//! kernels share are in [`leaf`].
//!
//! To add a kernel, implement the two traits and name it in [`KERNELS`]. The tests and benchmarks
//! then run it, and the model takes it wherever its [`Kernel::nanoseconds`] are the least.

mod batch;
mod block;
mod leaf;
mod lister;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod tree;
mod turned;

use std::ops::Range;

pub use block::{BLOCK, Block, FILLER};
pub use lister::{Lister, Placements};
pub use table::{Excess, SHEET, Sheets, Table, columns};

use crate::engine::parity::quarter::Quarter;
use crate::engine::{Costs, Job, Stop};
use crate::platform::Pages;
use crate::simd::Backend;

/// Every kernel.
pub const KERNELS: [&dyn Kernel; 2] = [&tally::Tally, &turned::Turned];

/// The most held cells in a list, so that a cell's number fits 16 bits.
pub const MAX_HELD_CELLS: usize = 1 << 16;
/// The most sheets that one batch may add to.
pub const MAX_BATCH_SHEETS: usize = 16;
/// Each held cell is filled out to a multiple of this many placements, for some kernel's sake.
pub const MAX_CELL_MULTIPLE: usize = 8;

/// One way to count pairs.
pub trait Kernel: Sync {
    fn name(&self) -> &'static str;

    /// Whether it takes streamed placements of this many queens.
    fn takes(&self, queens: usize) -> bool;

    /// [`Listed`] cells are filled out to a multiple of this, which divides [`MAX_CELL_MULTIPLE`].
    fn cell_multiple(&self) -> usize;

    /// The most bytes that packing and keeping a list take, the [`Listed`] placements included.
    fn list_bytes(&self, placements: u64, cells: u64) -> u64;

    /// The most bytes that its part of a [`Scratch`] holds, for batches of this many placements.
    fn scratch_bytes(&self, batch: usize) -> u64;

    /// The [`Sheets::spare`] lines that it needs, for a table of so many cells.
    fn spare_lines(&self, held_cells: usize, streamed_cells: usize) -> usize;

    /// The cells that it would like in a list, and in a batch. Only the cells' sizes are looked at.
    fn best_cells(&self, load: &Load, costs: &Costs) -> BestCells;

    /// The modelled time for one table entry. It follows from the load alone, never from a clock.
    fn nanoseconds(&self, load: &Load, costs: &Costs) -> f64;

    /// The list is unfinished if the stop flag is set meanwhile, and a flush then does nothing.
    fn pack(&self, listed: Listed, target: &Target, spread: Spread) -> Box<dyn List>;
}

/// Held placements, as some kernel packed them.
pub trait List: Send + Sync {
    /// Starts an empty batch, with room for `capacity` placements.
    fn open(&self, scratch: &mut Scratch, capacity: usize);

    /// Adds placements to the batch. Cells are numbered from the start of the batch's first sheet,
    /// and come in rising order.
    fn push(&self, scratch: &mut Scratch, cell: usize, placements: Placements);

    /// Adds the batch's pairs to the table, saturating, and empties the batch. `rows` are the rows
    /// of its placements.
    fn flush(&self, scratch: &mut Scratch, target: &Target, rows: &[usize], sheets: Sheets);
}

/// What a list will meet, and how to run.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The quarter of the streamed placements.
    pub quarter: &'a Quarter,
    /// The queens in each of them.
    pub queens: usize,
    pub backend: Backend,
    pub stop: &'a Stop,
}

/// Runs some jobs, on many threads or on this one, and returns when they have ended or on a stop.
pub type Spread<'a> = &'a dyn Fn(Vec<Job>);

/// Held placements before packing.
pub struct Listed {
    /// The diagonals of each placement, as words. [`FILLER`] fills out cells and the last block.
    pub blocks: Pages<Block>,
    /// They cover the placements, in any order. A cell may have several.
    pub runs: Vec<Segment>,
}

impl Listed {
    /// The lines that a sheet must have. Fillers count as of cell 0.
    fn held_cells(&self) -> usize {
        self.runs.iter().map(|run| run.cell + 1).fold(1, usize::max)
    }
}

/// Consecutive placements of one cell.
pub struct Segment {
    pub places: Range<usize>,
    pub cell: usize,
}

/// The cells that a kernel would like.
#[derive(Clone, Copy)]
pub struct BestCells {
    pub list: usize,
    pub batch: usize,
}

/// What a kernel is up against, on average.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The placements in a held cell, and in a streamed one.
    pub held_cell: f64,
    pub streamed_cell: f64,
    /// The queens in a streamed placement.
    pub streamed_queens: usize,
    /// The colour's share of all the queens.
    pub fullness: f64,
    /// The disjoint pairs of two cells.
    pub pairs: f64,
    /// The cells in the list, and in a batch.
    pub held_cells: f64,
    pub batch_cells: f64,
}

/// A thread's memory for the kernels, kept from job to job.
#[derive(Default)]
pub struct Scratch {
    leaf: leaf::LeafScratch,
    turned: turned::TurnedScratch,
}

impl Scratch {
    /// The most bytes that it holds besides each [`Kernel::scratch_bytes`].
    pub fn shared_bytes(queens: usize, batch: usize) -> u64 {
        leaf::LeafScratch::bytes(queens, batch)
    }
}
