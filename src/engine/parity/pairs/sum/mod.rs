//! The mathematics: which terms are counted, with what weights, and in which unit.
//!
//! All of this follows from the board alone, and checkpoints rely on it. A change to what a unit
//! means is a new partition version: see `docs/checkpoint-format.md`.

mod flip;
mod pattern;
pub mod shapes;
pub mod terms;
mod tiling;

use std::ops::Range;

pub use flip::Flip;
use oorandom::Rand64;
pub use tiling::{Panel, Places, Tile, Tiling, pieces};

use crate::engine::Term;
use crate::engine::parity::quarter::Layout;
use crate::engine::parity::words::lines_of;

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
pub trait Axes: Send + Sync {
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

    /// The most held cells that one place of the band and one of the columns give to a colour.
    fn most_held_cells(&self, colour: usize, layout: usize) -> usize {
        self.most_lines(colour, layout, Axis::HeldRows)
            * self.most_lines(colour, layout, Axis::HeldColumns)
    }

    /// For one place of a tile's band, and each of its held column places: whether any term that
    /// uses those cells can be other than zero.
    fn wanted_held(&self, colour: usize, tile: &Tile, rows: usize) -> Vec<bool>;

    /// Likewise for one streamed row place, and each of the tile's streamed column places.
    fn wanted_streamed(&self, colour: usize, tile: &Tile, rows: usize) -> Vec<bool>;

    /// A few random terms of a tile with one streamed row place. All have the same columns.
    fn some_terms(&self, tile: &Tile, rows: usize, random: &mut Rand64) -> Vec<Chosen>;
}

/// A term, and where it is in its class.
pub struct Chosen {
    pub term: Term,
    /// Its place in the band, and on each colour's held columns.
    pub band: usize,
    pub columns: [usize; 2],
    /// In partition 2, which of the patterns at those places it is: of rows, and of columns.
    pub patterns: [Pattern; 2],
}

/// The lines of one direction, as the parity of some and a word for those, and a word for the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    pub parity: usize,
    pub words: [u32; 2],
}

impl Pattern {
    /// The same lines, with bit i for line i.
    fn lines(self) -> u32 {
        lines_of(self.words[0], self.parity) | lines_of(self.words[1], 1 - self.parity)
    }
}

/// The most terms that [`Axes::some_terms`] gives. A plain search of one may take a second.
const SOME_TERMS: usize = 6;

/// A random member of a range that is not empty.
pub fn within(range: &Range<usize>, random: &mut Rand64) -> usize {
    range.start + random.rand_range(0..range.len() as u64) as usize
}

/// 2 for a term that stands for its image too, 1 for a tie, and 0 for the image.
fn precedence(kept: u32, other: u32) -> u16 {
    u16::from(kept > other) + u16::from(kept >= other)
}
