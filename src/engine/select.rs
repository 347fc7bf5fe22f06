//! Names the engines, and sets up the right ones for a count.

use std::fmt;
use std::str::FromStr;

use super::backtrack::{Backtrack, Depth};
use super::parity::Parity;
use super::symmetric::{Symmetric, Turn};
use super::{Stratum, Tuning, Work};
use crate::board::Grid;
use crate::simd::Backend;
use crate::{Error, Puzzle, Result, Subset};

/// Below this many modelled seconds, `auto` takes the backtracker without sizing up the other.
const TOO_SHORT_TO_COMPARE: f64 = 2e-3;

/// A method of counting. The engines share no search code, so each checks the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Whichever should be faster for the board.
    #[default]
    Auto,
    /// Visits every solution. Best for small and for heavily constrained boards.
    Backtrack,
    /// Multiplies dark-square by light-square placements. Best for large boards.
    Parity,
}

impl Engine {
    /// Each engine and its name, in files and on the command line.
    #[doc(hidden)]
    pub const NAMES: &[(Engine, &str)] =
        &[(Engine::Auto, "auto"), (Engine::Backtrack, "backtrack"), (Engine::Parity, "parity")];
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(crate::names::name_of(Engine::NAMES, *self))
    }
}

/// Reads an engine's name, as it is displayed.
impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Engine> {
        crate::names::parse(Engine::NAMES, name)
    }
}

/// How a count is to be done. None of it changes the count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub engine: Engine,
    /// The version of the units, or none for the board's usual one.
    pub partition: Option<u32>,
    pub depth: Option<usize>,
    pub tuning: Tuning,
}

impl Settings {
    /// The latest version of the units.
    pub const LAST_PARTITION: u32 = 2;

    /// The same units by another path, with other lists, trees and batches.
    pub fn by_another_path(self) -> Settings {
        Settings { tuning: Tuning { list_cells: 5000, batch: 700_000, ..self.tuning }, ..self }
    }
}

/// The engines of one count.
pub(crate) struct Selected {
    /// Never [`Engine::Auto`].
    pub engine: Engine,
    pub partition: u32,
    pub works: Vec<Box<dyn Work>>,
    /// All their subtotals add up to the count times this.
    pub multiple: u128,
}

impl Selected {
    /// `recorded` asks for the units as checkpoints know them, whatever depth is set.
    pub fn new(
        puzzle: &Puzzle,
        subset: Subset,
        settings: &Settings,
        backend: Backend,
        recorded: bool,
    ) -> Result<Selected> {
        if subset != Subset::All && !puzzle.is_plain() {
            return Err(Error::NeedsPlainBoard);
        }
        let size = puzzle.size();
        let symmetric =
            |turn, weight| -> Box<dyn Work> { Box::new(Symmetric::new(size, turn, weight)) };
        let (engine, partition, work) = match subset {
            Subset::All | Subset::Unique => {
                choose(&Grid::new(puzzle), settings, backend, recorded)?
            }
            Subset::HalfTurn => (Engine::Backtrack, 1, symmetric(Turn::Half, 1)),
            Subset::QuarterTurn => (Engine::Backtrack, 1, symmetric(Turn::Quarter, 1)),
        };
        let mut multiple = work.multiple();
        let mut works = vec![work];
        if subset == Subset::Unique && size >= 2 {
            // Burnside's lemma. From 2 × 2 up no solution is its own reflection.
            works.extend([symmetric(Turn::Half, multiple), symmetric(Turn::Quarter, 2 * multiple)]);
            multiple *= 8;
        }
        Ok(Selected { engine, partition, works, multiple })
    }
}

/// The engine and the partition for a board. `auto` compares the two models, which are not timed,
/// so every machine makes the same choice.
fn choose(
    grid: &Grid,
    settings: &Settings,
    backend: Backend,
    recorded: bool,
) -> Result<(Engine, u32, Box<dyn Work>)> {
    let depth = match settings.depth {
        None => Depth::Auto,
        Some(depth) if recorded => Depth::AtLeast(depth),
        Some(depth) => Depth::Exactly(depth),
    };
    let backtrack = || -> (_, _, Box<dyn Work>) {
        (Engine::Backtrack, 1, Box::new(Backtrack::new(grid, backend, depth)))
    };
    let parity = || -> (_, _, Box<dyn Work>) {
        let partition = settings.partition.unwrap_or_else(|| Parity::usual_partition(grid));
        (
            Engine::Parity,
            partition,
            Box::new(Parity::new(grid, partition, backend, settings.tuning)),
        )
    };
    Ok(match (settings.engine, settings.partition) {
        (Engine::Auto | Engine::Parity, Some(2)) if Parity::can_slide(grid) => parity(),
        (_, Some(partition @ (0 | 2..))) => return Err(Error::NoSuchPartition(partition)),
        (Engine::Backtrack, _) => backtrack(),
        (Engine::Parity, _) => parity(),
        (Engine::Auto, _) => {
            let visiting = Backtrack::modelled_seconds(grid);
            let multiplying = (visiting >= TOO_SHORT_TO_COMPARE).then(parity);
            multiplying
                .filter(|(_, _, work)| {
                    work.strata().iter().map(Stratum::seconds).sum::<f64>() < visiting
                })
                .unwrap_or_else(backtrack)
        }
    })
}

/// The columns that the backtracker would expand into jobs for this many threads.
pub fn job_depth(puzzle: &Puzzle, threads: usize) -> usize {
    Backtrack::new(&Grid::new(puzzle), Backend::PORTABLE, Depth::Auto).job_depth(threads)
}
