//! What every step of the loop nest needs to know.

use crate::engine::Stop;
use crate::engine::parity::Tuning;
use crate::engine::parity::pairs::kernel::{Kernel, Table, Target};
use crate::engine::parity::quarter::Layout;
use crate::simd::Backend;

/// How one colour is counted in one layout.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub layout: &'a Layout,
    pub kernel: &'static dyn Kernel,
    /// The queens in a streamed placement.
    pub queens: usize,
    /// The most placements and sheets in a batch.
    pub batch: usize,
    pub batch_sheets: usize,
    pub tuning: &'a Tuning,
    pub backend: Backend,
    pub stop: &'a Stop,
}

impl Setup<'_> {
    pub fn target(&self) -> Target<'_> {
        Target {
            quarter: &self.layout.streamed,
            queens: self.queens,
            backend: self.backend,
            stop: self.stop,
        }
    }

    /// The sheets in each batch, for a table with this many. Batches are as even as may be, but
    /// for a kernel's sake their sheets come in twos.
    pub fn sheets_per_batch(&self, sheets: usize) -> usize {
        let twos = sheets.div_ceil(2).max(1);
        let batches = twos.div_ceil(self.batch_sheets.div_ceil(2));
        2 * twos.div_ceil(batches)
    }

    /// The lines that filling one table takes.
    pub fn lines_for(&self, held_cells: usize, streamed_cells: usize) -> usize {
        Table::lines_for(held_cells, streamed_cells)
            + self.kernel.spare_lines(held_cells, streamed_cells)
    }
}
