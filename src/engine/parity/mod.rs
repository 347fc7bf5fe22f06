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
//! Each colour splits again, into its squares on even rows and those on odd rows. These four
//! *quarters* are boards of about N/2 × N/2. Two quarters of one colour share no row and no column,
//! only diagonals. So `dark(R, C)` is a number of pairs: one placement from each dark quarter, on
//! the rows and columns that R and C give it, with no diagonal in common. The placements of one
//! quarter on one row set and one column set are a *cell*. [`plain`] is this sum and nothing more.
//!
//! # Why it is fast
//!
//! - [`partition`] drops seven eighths of the sum by symmetry, and cuts the rest into units.
//! - [`lists`] makes a cell's placements by joining half-placements.
//! - The even-row quarters are *held*: listed once, sliced so that one AND tests 512 placements,
//!   and shared by all threads. The odd-row quarters are *streamed* past them.
//! - [`tree`] groups held placements that share diagonals, so most streamed ones skip most groups.
//! - [`tally`] counts the pairs of two cells without naming any. [`sieve`] picks pairs out one by
//!   one, with [`pairs`], which is cheaper where they are rare.
//!   [`model`] chooses between them.
//! - [`tile`] runs the two colours over a cache-sized part of the sum, and multiplies them.
//! - [`schedule`] keeps the held lists under the memory cap, and hands out the jobs.

mod lists;
mod model;
mod pairs;
mod partition;
mod plain;
mod quarter;
mod schedule;
mod sieve;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod tile;
mod tree;

pub use model::{PairKernel, Tuning};
use oorandom::Rand64;

use super::{Crew, Memory, Stratum, Work};
use crate::Result;
use crate::board::Grid;
use crate::simd::Backend;
use model::Model;
use partition::Partition;

pub(crate) struct Parity {
    partition: Partition,
    /// One for each class of the partition.
    models: Vec<Model>,
    backend: Backend,
    tuning: Tuning,
}

impl Parity {
    pub fn new(grid: &Grid, backend: Backend, tuning: Tuning) -> Parity {
        let partition = Partition::new(grid);
        let models = partition.classes.iter().map(|class| Model::sample(class, &tuning)).collect();
        Parity { partition, models, backend, tuning }
    }
}

impl Work for Parity {
    fn strata(&self) -> Vec<Stratum> {
        let models = self.models.iter().enumerate();
        models.map(|(class, model)| self.partition.stratum(class, model.seconds_per_term)).collect()
    }

    fn memory(&self, threads: usize) -> Memory {
        schedule::memory(self, threads)
    }

    fn count(&self, crew: &dyn Crew, memory: u64) -> Result<()> {
        schedule::count(self, crew, memory)
    }

    fn probe(&self, unit: usize, random: &mut Rand64, memory: u64) -> f64 {
        schedule::probe(self, unit, random, memory)
    }
}
