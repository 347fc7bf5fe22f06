//! Names the engines, and sets up the right ones for a count.

use std::fmt;
use std::str::FromStr;

use super::backtrack::{Backtrack, Depth};
use super::parity::Parity;
use super::reason::reduced;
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
    /// For partition 3: that of [`Grid::oriented`], or none for the cheapest.
    pub orientation: Option<u8>,
    pub depth: Option<usize>,
    pub tuning: Tuning,
}

impl Settings {
    /// The latest version of the units.
    pub const LAST_PARTITION: u32 = 3;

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
    /// Only partition 3 has one.
    pub orientation: Option<u8>,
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
        let mut orientation = None;
        let (engine, partition, work) = match subset {
            Subset::All | Subset::Unique => {
                let grid = Grid::new(puzzle);
                match recast(&grid, settings) {
                    None => choose(&grid, settings, backend, recorded)?,
                    Some((grid, turned)) => {
                        let (engine, _, work) = choose(
                            &grid,
                            &Settings { partition: Some(1), ..*settings },
                            backend,
                            recorded,
                        )?;
                        orientation = Some(turned);
                        (engine, 3, work)
                    }
                }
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
        Ok(Selected { engine, partition, orientation, works, multiple })
    }
}

/// For partition 3: the board with its useless squares closed, in the orientation that is cheapest to
/// search. Unless that is asked for, it is taken only where it saves much.
fn recast(grid: &Grid, settings: &Settings) -> Option<(Grid, u8)> {
    /// The most that it may cost, against the board as it is. The model is only good to about 20%.
    const WORTH: f64 = 0.6;
    let is_asked = settings.partition == Some(3);
    let as_given = (settings.partition.is_none() && !grid.is_plain())
        .then(|| Backtrack::modelled_seconds(grid));
    if !is_asked && as_given.is_none_or(|seconds| seconds < TOO_SHORT_TO_COMPARE) {
        return None;
    }
    let reduced = reduced(grid);
    // Turning the board upside down changes no cost, so four orientations stand for all eight.
    let orientations =
        settings.orientation.map_or(vec![0, 2, 4, 6], |orientation| vec![orientation]);
    let costs = orientations
        .into_iter()
        .map(|turned| (Backtrack::modelled_seconds(&reduced.oriented(turned)), turned));
    let (seconds, turned) = costs.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (is_asked || as_given.is_some_and(|as_given| seconds < WORTH * as_given))
        .then(|| (reduced.oriented(turned), turned))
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
