//! Squares, puzzles and solutions. Nothing here searches.

mod grid;
mod notation;
mod position;
mod puzzle;
pub(crate) mod solution;
mod square;
mod symmetry;

pub(crate) use grid::{Grid, bits, low_bits};
pub use notation::answers::{Checked, check, check_and_tell, check_for_size};
pub use notation::position::Reading;
pub use position::{MAX_DRAWN_SIZE, MAX_POSITION_SIZE, Position};
pub use puzzle::{Puzzle, Subset};
pub use solution::Solution;
pub use square::Square;
pub(crate) use symmetry::Orientation;

/// The largest board that can be counted or listed: a column's rows fit one `u32`.
pub const MAX_SIZE: usize = 32;
