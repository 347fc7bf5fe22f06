//! Counts a colour by testing the pairs of its two quarters' placements: partitions 1 to 3.
//!
//! `README.md`, beside this file, has the method and its words. Each layer imports only those above it.
//!
//! | layer | its job |
//! |---|---|
//! | [`sum`] | The mathematics: the partitions and their weights. |
//! | [`kernel`] | Counting the pairs of many cells at once, into a table. |
//! | [`blocking`] | The loop nest, and fitting it to the memory, the caches and the threads. |

mod blocking;
mod kernel;
mod sum;
#[cfg(test)]
mod tests;

use blocking::Multiplier;
pub use blocking::lone_kernel::LoneKernel;
use blocking::model::Model;
use oorandom::Rand64;
use sum::{Panel, Tiling};

use super::Tuning;
use crate::board::Grid;
use crate::engine::{Allowance, Crew, DarkQueens, Memory, Stratum, Term, Work};
use crate::simd::Backend;

pub(crate) struct Pairs {
    tiling: Tiling,
    /// One for each class of the partition.
    models: Vec<Model>,
    backend: Backend,
    tuning: Tuning,
}

impl Pairs {
    /// Whether a board has partition 2.
    pub fn can_slide(grid: &Grid) -> bool {
        grid.size > 0 && grid.size.is_multiple_of(2) && grid.is_plain()
    }

    /// In the units of partition 1.
    pub fn direct(grid: &Grid, backend: Backend, tuning: Tuning) -> Pairs {
        Pairs::of(sum::terms::tiling(grid), backend, tuning)
    }

    /// In those of partition 2, for a board that [`Pairs::can_slide`].
    pub fn sliding(grid: &Grid, backend: Backend, tuning: Tuning) -> Pairs {
        Pairs::of(sum::shapes::tiling(grid), backend, tuning)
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

    fn of<C: Multiplier + 'static>(
        (tiling, classes): (Tiling, Vec<C>),
        backend: Backend,
        tuning: Tuning,
    ) -> Pairs {
        let model = |(number, class)| Model::new(Box::new(class), &tiling, number, &tuning);
        let models = classes.into_iter().enumerate().map(model).collect();
        Pairs { tiling, models, backend, tuning }
    }
}

impl Work for Pairs {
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
