//! Runs one kernel alone, on random cells of a large board: for tests and benchmarks.

use oorandom::Rand64;

use super::held::{self, Cells, Held, in_turn};
use super::nest::{Streamed, with_scratch};
use super::setup::Setup;
use crate::board::Grid;
use crate::engine::Stop;
use crate::engine::parity::Tuning;
use crate::engine::parity::pairs::kernel::{KERNELS, Kernel, MAX_BATCH_SHEETS};
use crate::engine::parity::plain;
use crate::engine::parity::quarter::Layout;
use crate::simd::Backend;
use crate::{Puzzle, Result, Simd};

/// The dark squares of a plain board, with some random cells held.
pub struct LoneKernel {
    layout: Layout,
    kernel: &'static dyn Kernel,
    queens: usize,
    backend: Backend,
    tuning: Tuning,
    stop: Stop,
    held: Option<Held>,
}

/// Different random sets of `members` lines, as many as are asked for and can be found.
fn sets(lines: usize, members: usize, count: usize, random: &mut Rand64) -> Vec<u32> {
    let mut all: Vec<u32> = crate::engine::parity::words::subsets(lines, members).collect();
    (0..count.min(all.len()))
        .map(|_| all.swap_remove(random.rand_range(0..all.len() as u64) as usize))
        .collect()
}

impl LoneKernel {
    /// The names of the kernels that take a colour with this many queens.
    pub fn kernels(queens: usize) -> impl Iterator<Item = &'static str> {
        KERNELS.into_iter().filter(move |kernel| kernel.takes(queens / 2)).map(Kernel::name)
    }

    /// Holds some row sets by some column sets, for a colour with this many queens.
    pub fn new(
        kernel: &str,
        simd: Simd,
        size: usize,
        queens: usize,
        held: [usize; 2],
    ) -> Result<LoneKernel> {
        Ok(LoneKernel::on(
            kernel,
            Backend::new(simd)?,
            &Grid::new(&Puzzle::new(size)?),
            queens,
            held,
        ))
    }

    pub(in crate::engine::parity) fn on(
        kernel: &str,
        backend: Backend,
        grid: &Grid,
        queens: usize,
        held: [usize; 2],
    ) -> LoneKernel {
        let mut lone = LoneKernel {
            layout: Layout::new(grid, 0, 0),
            kernel: KERNELS
                .into_iter()
                .find(|each| each.name() == kernel)
                .expect("`kernels` names it"),
            queens: queens / 2,
            backend,
            tuning: Tuning::default(),
            stop: Stop::default(),
            held: None,
        };
        let (setup, mut random) = (lone.setup(), Rand64::new(0));
        let [rows, columns] =
            held.map(|count| sets(setup.layout.held.width, queens.div_ceil(2), count, &mut random));
        let mut placements = 0;
        for &rows in &rows {
            held::count_placements(&setup, rows, columns.iter().copied(), |_, size| {
                placements += size
            });
        }
        let cells =
            Cells { wanted: vec![true; rows.len() * columns.len()], rows, columns, placements };
        lone.held = Some(cells.pack(&setup, &in_turn));
        lone
    }

    fn setup(&self) -> Setup<'_> {
        let LoneKernel { layout, kernel, queens, backend, tuning, stop, .. } = self;
        let (batch, batch_sheets) = (tuning.batch, MAX_BATCH_SHEETS);
        Setup {
            layout,
            kernel: *kernel,
            queens: *queens,
            batch,
            batch_sheets,
            tuning,
            backend: *backend,
            stop,
        }
    }

    fn held(&self) -> &Held {
        self.held.as_ref().expect("`on` built it")
    }

    fn streamed(&self, seed: u64, cells: usize) -> Streamed {
        let (mut random, lines) = (Rand64::new(u128::from(seed) + 1), self.layout.streamed.width);
        let rows = sets(lines, self.queens, 1, &mut random)[0];
        Streamed {
            rows,
            columns: sets(lines, self.queens, cells, &mut random).into_iter().map(Some).collect(),
        }
    }

    /// Streams some random cells past the held ones, and gives the counts of the pairs of cells
    /// that are asked for.
    pub fn run(&self, seed: u64, cells: usize, wanted: &[[usize; 2]]) -> Vec<u64> {
        let (held, streamed) = (self.held(), self.streamed(seed, cells));
        with_scratch(self.setup().lines_for(held.cells.len(), cells), |scratch, mut memory| {
            let table = self.setup().fill(held, &streamed, scratch, &mut memory);
            wanted.iter().map(|&[held, streamed]| table.count(held, streamed)).collect()
        })
    }

    /// The same counts by the plain method.
    pub fn expected(&self, seed: u64, cells: usize, wanted: &[[usize; 2]]) -> Vec<u64> {
        let (Cells { rows, columns, .. }, streamed) =
            (&self.held().cells, self.streamed(seed, cells));
        let ways = |&[held, cell]: &[usize; 2]| {
            let streamed_columns = streamed.columns[cell].expect("no cell is left out");
            let columns_of = [columns[held % columns.len()], streamed_columns];
            plain::ways(&self.layout, [rows[held / columns.len()], streamed.rows], columns_of)
        };
        wanted.iter().map(ways).collect()
    }
}
