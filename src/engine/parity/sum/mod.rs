//! The mathematics: which terms are counted, with what weights, and in which unit.
//!
//! All of this follows from the board alone, and checkpoints rely on it. A change to what a unit
//! means is a new partition version: see `docs/checkpoint-format.md`.

pub mod necklace;
mod partition;
pub mod plain;
mod quarter;
pub mod shapes;
pub mod terms;

use std::ops::Range;

pub use partition::{Panel, Partition, Tile, even_pieces, pieces};
pub use quarter::{Layout, MAX_SIDE, Quarter};

/// One of a class's four axes, as one colour sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    HeldRows,
    StreamedRows,
    /// These are the other colour's streamed columns.
    HeldColumns,
    StreamedColumns,
}

/// A line set, and the place on its axis that it comes from.
#[derive(Clone, Copy, Debug)]
pub struct Lines {
    pub set: u32,
    pub place: usize,
}

/// The terms with one number of dark queens, as the loop nest sees them: a box with four axes.
/// Each place on an axis stands for one line set, or for the rotations of one.
pub trait Class: Send + Sync {
    /// The dark queens in its solutions.
    fn dark_queens(&self) -> usize;

    /// Whether it also stands for the solutions with that many light queens, which are as many.
    fn is_mirrored(&self) -> bool;

    /// The ways in which a colour's quarters lie on the board.
    fn layouts(&self, colour: usize) -> &[Layout];

    /// The line sets that some places on an axis give to a colour, in order.
    fn lines(&self, colour: usize, layout: usize, axis: Axis, places: Range<usize>) -> Vec<Lines>;

    /// The most line sets that one place gives to a colour on an axis.
    fn most_lines(&self, colour: usize, layout: usize, axis: Axis) -> usize;

    /// For one place of a tile's band, and each of its held column places: whether any term that
    /// uses those cells can be other than zero.
    fn wanted_held(&self, colour: usize, tile: &Tile, rows: usize) -> Vec<bool>;

    /// Likewise for one streamed row place, and each of the tile's streamed column places.
    fn wanted_streamed(&self, colour: usize, tile: &Tile, rows: usize) -> Vec<bool>;
}

/// 2 for a term that stands for its image too, 1 for a tie, and 0 for the image.
fn precedence(kept: u32, other: u32) -> u16 {
    u16::from(kept > other) + u16::from(kept >= other)
}
