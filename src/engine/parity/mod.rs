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
//! from each dark quarter, with no diagonal in common. [`plain`] is this and nothing more.
//!
//! # Two methods
//!
//! [`pairs`] and [`fans`] each count a colour in their own way, and neither imports the other. They
//! share only what stands above them here. `docs/parity.md` explains the words that both use.
//!
//! | module | its job |
//! |---|---|
//! | [`words`] | Sets of lines, and their rotations. |
//! | [`quarter`], [`plain`] | A quarter's squares and cells, and the sum in its plain form. |
//! | [`tuning`] | The knobs that tests and benchmarks turn. |
//! | [`pairs`] | Partitions 1 to 3: it lists both quarters, and tests their pairs. |
//! | [`fans`] | Partition 4: it lists one quarter, and grows the other onto it. |

mod fans;
mod pairs;
mod plain;
mod quarter;
#[cfg(test)]
mod tests;
mod tuning;
mod words;

pub(crate) use fans::Fans;
pub use pairs::LoneKernel;
pub(crate) use pairs::Pairs;
pub use tuning::Tuning;

use super::Partition;
use crate::board::Grid;

/// Partition 2 is the default for even plain boards from this size on, where it is the faster.
const SLIDE_FROM: usize = 22;
/// Partition 4 is the default for all plain boards from this size on, where it is no slower with AVX2.
const FANS_FROM: usize = 27;

/// The partition that a board takes by default.
pub(crate) fn usual_partition(grid: &Grid) -> Partition {
    if Fans::suits(grid) && grid.size >= FANS_FROM {
        Partition::Fans
    } else if Pairs::can_slide(grid) && grid.size >= SLIDE_FROM {
        Partition::Sliding
    } else {
        Partition::Direct
    }
}
