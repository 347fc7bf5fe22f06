//! The parity engine: it counts solutions without visiting them.
//!
//! # Why the count is right
//!
//! Call a square dark when row + column is even. A diagonal keeps its colour, so a dark queen and
//! a light queen can clash only on a row or a column. Fix the rows R and the columns C that hold
//! the dark queens. The light queens must take all the others, and beyond that the two colours do
//! not affect each other. So
//!
//! ```text
//! Q(N) = sum over R, C of  dark(R, C) × light(not R, not C)
//! ```
//!
//! Each colour splits again, into its squares on even rows and those on odd rows. Two such quarters
//! share no row and no column, only diagonals. So `dark(R, C)` is a number of pairs: one placement
//! from each dark quarter, with no diagonal in common. [`sum::plain`] is this and nothing more.
//!
//! # Layers
//!
//! Each imports only those above it. `docs/parity.md` ends with a glossary of their words.
//!
//! | layer | its job |
//! |---|---|
//! | [`sum`] | The mathematics: quarters, placements, the two partitions and their weights. |
//! | [`kernel`] | Counting the pairs of many cells at once, into a table. |
//! | [`blocking`] | The loop nest, and fitting it to the memory, the caches and the threads. |
//!
//! [`fans`] is another way to count the same terms, for large plain boards. It shares no code with these.

mod blocking;
mod fans;
mod kernel;
mod sum;
#[cfg(test)]
mod tests;

pub use blocking::lone_kernel::LoneKernel;
pub use blocking::tuning::Tuning;
pub(crate) use fans::Fans;
use oorandom::Rand64;

use super::{Allowance, Crew, DarkQueens, Memory, Partition, Stratum, Term, Work};
use crate::board::Grid;
use crate::simd::Backend;
use blocking::Product;
use blocking::model::Model;
use sum::{Panel, Tiling};

/// Partition 2 is the default for even plain boards from this size on, where it is the faster.
const SLIDE_FROM: usize = 22;
/// Partition 4 is the default for all plain boards from this size on, where it is no slower with AVX2.
const FANS_FROM: usize = 27;

pub(crate) struct Parity {
    tiling: Tiling,
    /// One for each class of the partition.
    models: Vec<Model>,
    backend: Backend,
    tuning: Tuning,
}

impl Parity {
    /// Whether a board has partition 2.
    pub fn can_slide(grid: &Grid) -> bool {
        grid.size > 0 && grid.size.is_multiple_of(2) && grid.is_plain()
    }

    /// The partition that a board takes by default.
    pub fn usual_partition(grid: &Grid) -> Partition {
        if Fans::suits(grid) && grid.size >= FANS_FROM {
            Partition::Fans
        } else if Parity::can_slide(grid) && grid.size >= SLIDE_FROM {
            Partition::Sliding
        } else {
            Partition::Direct
        }
    }

    /// In the units of partition 1.
    pub fn direct(grid: &Grid, backend: Backend, tuning: Tuning) -> Parity {
        Parity::of(sum::terms::tiling(grid), backend, tuning)
    }

    /// In those of partition 2, for a board that [`Parity::can_slide`].
    pub fn sliding(grid: &Grid, backend: Backend, tuning: Tuning) -> Parity {
        Parity::of(sum::shapes::tiling(grid), backend, tuning)
    }

    /// The modelled core-seconds of the whole count.
    fn seconds(&self) -> f64 {
        self.models.iter().map(|model| model.size * model.seconds_per_size).sum()
    }

    /// The panel that a unit is counted in, when all the units around it are wanted too.
    fn panel_around(&self, unit: usize) -> Panel {
        let defined = self.tiling.panel_of(unit);
        let flip = self.models[defined.tile.class].flip;
        let all_units = defined.units.clone().collect();
        let mut panels = defined.into_counted(all_units, flip, self.tiling.grain).into_iter();
        panels.find(|(_, units)| units.contains(&unit)).expect("a unit is in its own panel").0
    }

    fn of<C: Product + 'static>(
        (tiling, classes): (Tiling, Vec<C>),
        backend: Backend,
        tuning: Tuning,
    ) -> Parity {
        let model = |(number, class)| Model::new(Box::new(class), &tiling, number, &tuning);
        let models = classes.into_iter().enumerate().map(model).collect();
        Parity { tiling, models, backend, tuning }
    }
}

impl Work for Parity {
    fn strata(&self) -> Vec<Stratum> {
        let stratum = |(number, Model { class, seconds_per_size, .. }): (usize, &Model)| Stratum {
            dark_queens: Some(DarkQueens {
                queens: class.dark_queens(),
                is_mirrored: class.is_mirrored(),
            }),
            ..self.tiling.stratum(number, *seconds_per_size)
        };
        self.models.iter().enumerate().map(stratum).collect()
    }

    fn multiple(&self) -> u128 {
        self.tiling.multiple
    }

    fn memory(&self, threads: usize) -> Memory {
        blocking::budget::memory(self, threads)
    }

    fn count(&self, crew: &dyn Crew, memory: u64) {
        blocking::schedule::count(self, crew, memory)
    }

    fn time_part(&self, unit: usize, random: &mut Rand64, allowance: Allowance) -> f64 {
        blocking::timing::time_part(self, unit, random, allowance)
    }

    fn is_quick_to_time(&self) -> bool {
        false
    }

    #[cfg(test)]
    fn describe(&self, write: &mut dyn FnMut(u64)) {
        tests::describe(self, write)
    }

    fn sample_terms(
        &self,
        unit: usize,
        random: &mut Rand64,
        memory: u64,
    ) -> Option<(Vec<Term>, u128)> {
        Some(blocking::spot_check::terms(self, unit, random, memory))
    }
}
