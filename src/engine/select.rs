//! Names the engines, and sets up the right ones for a count.

use std::fmt;
use std::str::FromStr;

use super::backtrack::{Backtrack, Depth};
use super::parity::{self, Fans, Pairs};
use super::reason::reduced;
use super::symmetric::{Symmetric, Turn};
use super::{Costs, Partition, Tuning, Work};
use crate::board::{Grid, Orientation};
use crate::simd::Backend;
use crate::{Error, Puzzle, Result, Subset};

/// Below this many modelled seconds, a board is backtracked as it is, with no comparison.
const TOO_SHORT_TO_COMPARE: f64 = 2e-3;
/// Partition 3 is the default if it costs at most this share of the board as it is. The model is only
/// good to about 20%.
const RECAST_SHARE: f64 = 0.6;
/// A tight board that takes less than this is not worth even modelling `parity` for.
const PARITY_SET_UP_SECONDS: f64 = 0.05;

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
    /// The number of a partition as the caller gave it, or none for the board's usual one.
    pub partition: Option<u32>,
    /// For [`Partition::Recast`], or none for the cheapest.
    pub orientation: Option<Orientation>,
    pub depth: Depth,
    pub tuning: Tuning,
}

/// The engines of one count.
pub(crate) struct Selected {
    /// Never [`Engine::Auto`].
    pub engine: Engine,
    pub partition: Partition,
    /// How the board was turned, if it was recast.
    pub orientation: Option<Orientation>,
    pub works: Vec<Box<dyn Work>>,
    /// All their subtotals add up to the count times this.
    pub multiple: u128,
}

impl Selected {
    pub fn new(
        puzzle: &Puzzle,
        subset: Subset,
        settings: &Settings,
        backend: Backend,
    ) -> Result<Selected> {
        subset.check_suits(puzzle)?;
        let chooser = Chooser { grid: Grid::new(puzzle), settings, backend };
        match subset {
            Subset::All => chooser.all_solutions(),
            Subset::Unique => chooser.classes(&puzzle.symmetries()),
            Subset::HalfTurn => Ok(chooser.symmetric_solutions(Turn::Half)),
            Subset::QuarterTurn => Ok(chooser.symmetric_solutions(Turn::Quarter)),
        }
    }

    fn one(engine: Engine, partition: Partition, work: impl Work + 'static) -> Selected {
        let multiple = work.multiple();
        Selected { engine, partition, orientation: None, works: vec![Box::new(work)], multiple }
    }

    /// The modelled core-seconds.
    fn seconds(&self) -> f64 {
        let strata = self.works.iter().flat_map(|work| work.strata());
        strata.map(|stratum| stratum.seconds()).sum()
    }
}

/// A board, and all that decides how it is counted.
#[derive(Clone, Copy)]
struct Chooser<'a> {
    grid: Grid,
    settings: &'a Settings,
    backend: Backend,
}

impl Chooser<'_> {
    fn all_solutions(&self) -> Result<Selected> {
        let asked = self.settings.partition.map(Partition::from_number).transpose()?;
        match asked {
            Some(Partition::Direct) => Ok(self.best_engine(Partition::Direct)),
            Some(Partition::Sliding) => {
                self.only_parity(Partition::Sliding, Pairs::can_slide(&self.grid))
            }
            Some(Partition::Fans) => self.only_parity(Partition::Fans, Fans::suits(&self.grid)),
            Some(Partition::Recast) => {
                Ok(self.recast(Recast::of(&self.grid, self.settings.orientation)))
            }
            None => Ok(match Recast::if_worthwhile(&self.grid) {
                Some(recast) => self.recast(recast),
                None => self.best_engine(parity::usual_partition(&self.grid)),
            }),
        }
    }

    /// Counts classes by Burnside's lemma: the mean, over the symmetries, of the solutions that each
    /// leaves the same. From 2 × 2 up no solution is its own reflection.
    fn classes(&self, symmetries: &[Orientation]) -> Result<Selected> {
        let mut selected = self.all_solutions()?;
        if self.grid.size < 2 {
            return Ok(selected);
        }
        let weight = selected.multiple;
        if symmetries.contains(&Orientation::HALF_TURN) {
            selected.works.push(Box::new(self.symmetric(Turn::Half, weight)));
        }
        // The quarter turns to the left and to the right leave the same solutions.
        if symmetries.contains(&Orientation::QUARTER_TURN) {
            selected.works.push(Box::new(self.symmetric(Turn::Quarter, 2 * weight)));
        }
        selected.multiple *= symmetries.len() as u128;
        Ok(selected)
    }

    fn symmetric(&self, turn: Turn, weight: u128) -> Symmetric {
        let Tuning { costs, is_second_pass, .. } = &self.settings.tuning;
        let search = |grid| Symmetric::new(grid, turn, weight, self.backend, costs);
        let upside_down = self.grid.oriented(Orientation::UPSIDE_DOWN);
        search(&self.grid).by_way_of(is_second_pass.then(|| search(&upside_down)))
    }

    fn symmetric_solutions(&self, turn: Turn) -> Selected {
        Selected::one(Engine::Backtrack, Partition::Direct, self.symmetric(turn, 1))
    }

    /// A partition that only `parity` has, and only on some boards.
    fn only_parity(&self, partition: Partition, suits_the_board: bool) -> Result<Selected> {
        if self.settings.engine == Engine::Backtrack || !suits_the_board {
            return Err(Error::NoSuchPartition(partition.number()));
        }
        Ok(self.parity(partition))
    }

    fn recast(&self, Recast { grid, orientation, .. }: Recast) -> Selected {
        let direct = Chooser { grid, ..*self }.best_engine(Partition::Direct);
        Selected { partition: Partition::Recast, orientation: Some(orientation), ..direct }
    }

    /// The engine that was asked for, or else the faster by their models. `partition` is the one
    /// that `parity` would take.
    fn best_engine(&self, partition: Partition) -> Selected {
        match self.settings.engine {
            Engine::Backtrack => return self.backtrack(),
            Engine::Parity => return self.parity(partition),
            Engine::Auto => {}
        }
        let mut backtracking = Backtrack::seconds_to_compare(&self.grid);
        if backtracking < TOO_SHORT_TO_COMPARE {
            return self.backtrack();
        }
        if !self.grid.is_plain() {
            let work = self.backtracker();
            match work.tight_seconds() {
                Some(seconds) if seconds < PARITY_SET_UP_SECONDS => {
                    return Selected::one(Engine::Backtrack, Partition::Direct, work);
                }
                Some(seconds) => backtracking = seconds,
                None => {}
            }
        }
        // Both passes must choose alike, so the first one's model decides.
        let tuning = Tuning { is_second_pass: false, ..self.settings.tuning };
        let first = Chooser { settings: &Settings { tuning, ..*self.settings }, ..*self };
        match first.parity(partition) {
            parity if parity.seconds() >= backtracking => self.backtrack(),
            _ if self.settings.tuning.is_second_pass => self.parity(partition),
            parity => parity,
        }
    }

    fn backtracker(&self) -> Backtrack {
        let Settings { depth, tuning, .. } = self.settings;
        Backtrack::new(&self.grid, self.backend, *depth, &tuning.costs)
            .upside_down(tuning.is_second_pass)
    }

    fn backtrack(&self) -> Selected {
        Selected::one(Engine::Backtrack, Partition::Direct, self.backtracker())
    }

    fn parity(&self, partition: Partition) -> Selected {
        let Chooser { grid, backend, settings: &Settings { tuning, .. } } = *self;
        // The second pass by pairs has other lists, and so other trees, and other batches.
        let by_pairs = match tuning.is_second_pass {
            true => Tuning { list_cells: 5000, batch: 700_000, ..tuning },
            false => tuning,
        };
        match partition {
            // A board that is to be recast has been already.
            Partition::Direct | Partition::Recast => {
                Selected::one(Engine::Parity, partition, Pairs::direct(&grid, backend, by_pairs))
            }
            Partition::Sliding => {
                Selected::one(Engine::Parity, partition, Pairs::sliding(&grid, backend, by_pairs))
            }
            Partition::Fans => {
                Selected::one(Engine::Parity, partition, Fans::new(grid.size, backend, tuning))
            }
        }
    }
}

/// A board with its useless squares closed, and then turned.
struct Recast {
    grid: Grid,
    orientation: Orientation,
    /// The modelled time to backtrack it.
    seconds: f64,
}

impl Recast {
    /// In the given orientation, or else in the one that is cheapest to search.
    fn of(grid: &Grid, orientation: Option<Orientation>) -> Recast {
        let reduced = reduced(grid);
        let turned = |orientation| {
            let grid = reduced.oriented(orientation);
            Recast { grid, orientation, seconds: Backtrack::seconds_to_compare(&grid) }
        };
        if let Some(orientation) = orientation {
            return turned(orientation);
        }
        // Turning the board upside down changes no cost, so four orientations stand for all eight.
        let upright = Orientation::all().filter(|orientation| !orientation.reverses_rows());
        let cheapest = upright.map(turned).min_by(|a, b| a.seconds.total_cmp(&b.seconds));
        cheapest.expect("four orientations are upright")
    }

    /// The cheapest recast of a board, if that saves much.
    fn if_worthwhile(grid: &Grid) -> Option<Recast> {
        if grid.is_plain() {
            return None;
        }
        let as_given = Backtrack::seconds_to_compare(grid);
        if as_given < TOO_SHORT_TO_COMPARE {
            return None;
        }
        let recast = Recast::of(grid, None);
        (recast.seconds < RECAST_SHARE * as_given).then_some(recast)
    }
}

/// The count of the solutions that a half turn leaves the same, plus twice those for a quarter turn.
/// On a board with all eight symmetries, that and the whole count add up to a multiple of 8.
pub(crate) fn half_and_quarter_turns(grid: &Grid, backend: Backend, costs: &Costs) -> Selected {
    let mut selected = Selected::one(
        Engine::Backtrack,
        Partition::Direct,
        Symmetric::new(grid, Turn::Half, 1, backend, costs),
    );
    selected.works.push(Box::new(Symmetric::new(grid, Turn::Quarter, 2, backend, costs)));
    selected
}

/// The columns that the backtracker would best expand into jobs for this many threads, if its units
/// could be as short.
pub fn job_depth(puzzle: &Puzzle, threads: usize) -> usize {
    let work =
        Backtrack::new(&Grid::new(puzzle), Backend::PORTABLE, Depth::Exactly(0), &Costs::FITTED);
    work.best_depth(threads)
}
