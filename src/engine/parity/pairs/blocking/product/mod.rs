//! Multiplies the two colours' tables, in the way that a partition groups its terms.

mod shapes;
mod terms;

use super::nest::{NestScratch, Pairing};
use crate::engine::Costs;
use crate::engine::parity::pairs::sum::Axes;
use crate::simd::Line;

/// The lengths of a job's band and of each colour's piece of columns.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub band: usize,
    pub columns: [usize; 2],
}

/// A class whose jobs can be summed.
pub trait Multiplier: Axes {
    /// The most lines that the tables of a job take.
    fn table_lines(&self, extent: Extent) -> usize;

    /// The most bytes that it takes besides.
    fn extra_bytes(&self, extent: Extent) -> u64;

    /// The modelled time of clearing and multiplying the tables, for each place of a tile.
    fn nanoseconds(&self, costs: &Costs) -> f64;

    /// The class as [`Panel::flipped`](crate::engine::parity::pairs::sum::Panel::flipped) sees it, if it can be flipped.
    fn flipped(&self) -> Option<Box<dyn Multiplier>> {
        None
    }

    /// Fills a job's tables, and gives the weighted sum of the terms at each place of its band.
    /// Those are meaningless once the stop flag is set.
    fn sums(&self, job: &Pairing, scratch: &mut NestScratch, memory: &mut [Line]) -> Vec<u128>;
}
