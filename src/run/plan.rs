//! A count as one run of numbered units, whichever engines they come from.

use std::ops::Range;

use super::Counter;
use crate::board::Grid;
use crate::engine::backtrack::{Backtrack, Depth};
use crate::engine::parity::Parity;
use crate::engine::symmetric::{Symmetric, Turn};
use crate::engine::{Memory, Stratum, Work};
use crate::simd::Backend;
use crate::{Engine, Error, Puzzle, Result, Subset};

/// Below this many modelled seconds, `auto` takes the backtracker without sizing up the other.
const TOO_SHORT_TO_COMPARE: f64 = 2e-3;

/// One engine's share of the units.
pub(super) struct Part {
    pub first: usize,
    pub work: Box<dyn Work>,
}

pub(super) struct Plan {
    /// Never [`Engine::Auto`].
    pub engine: Engine,
    pub backend: Backend,
    pub parts: Vec<Part>,
    /// Those of all the parts, with the units numbered straight through.
    pub strata: Vec<Stratum>,
    pub units: usize,
    /// The end of each group of units, and the modelled seconds of each unit in it.
    costs: Vec<(usize, f64)>,
    /// The subtotals add up to the count times this.
    multiple: u128,
}

impl Plan {
    /// `recorded` asks for the units as checkpoints know them, whatever depth is set.
    pub fn new(counter: &Counter, puzzle: &Puzzle, recorded: bool) -> Result<Plan> {
        if counter.subset != Subset::All && !puzzle.is_plain() {
            return Err(Error::NeedsPlainBoard);
        }
        let (size, backend) = (puzzle.size(), Backend::new(counter.simd)?);
        let symmetric =
            |turn, weight| -> Box<dyn Work> { Box::new(Symmetric::new(size, turn, weight)) };
        let (engine, work) = match counter.subset {
            Subset::All | Subset::Unique => choose(counter, &Grid::new(puzzle), backend, recorded),
            Subset::HalfTurn => (Engine::Backtrack, symmetric(Turn::Half, 1)),
            Subset::QuarterTurn => (Engine::Backtrack, symmetric(Turn::Quarter, 1)),
        };
        let (mut works, mut multiple) = (vec![work], 1);
        if counter.subset == Subset::Unique && size >= 2 {
            // Burnside's lemma. From 2 × 2 up no solution is its own reflection.
            works.extend([symmetric(Turn::Half, 1), symmetric(Turn::Quarter, 2)]);
            multiple = 8;
        }

        let mut plan = Plan {
            engine,
            backend,
            parts: Vec::new(),
            strata: Vec::new(),
            units: 0,
            costs: Vec::new(),
            multiple,
        };
        for work in works {
            let first = plan.units;
            for mut stratum in work.strata().into_iter().filter(|stratum| stratum.size() > 0) {
                // A model that saw no work still leaves each unit a share of the progress.
                stratum.seconds_per_size = stratum.seconds_per_size.max(1e-12);
                for group in &mut stratum.groups {
                    group.units = first + group.units.start..first + group.units.end;
                    plan.units = group.units.end;
                    plan.costs.push((plan.units, group.size as f64 * stratum.seconds_per_size));
                }
                plan.strata.push(stratum);
            }
            plan.parts.push(Part { first, work });
        }
        Ok(plan)
    }

    /// The modelled core-seconds of a unit.
    pub fn seconds(&self, unit: usize) -> f64 {
        self.costs[self.costs.partition_point(|&(end, _)| end <= unit)].1
    }

    /// The modelled core-seconds of some units, which `count` tells the number of in each range.
    pub fn seconds_of(&self, count: impl Fn(Range<usize>) -> usize) -> f64 {
        let starts = [0].into_iter().chain(self.costs.iter().map(|&(end, _)| end));
        starts
            .zip(&self.costs)
            .map(|(start, &(end, seconds))| count(start..end) as f64 * seconds)
            .sum()
    }

    /// The needs of the whole process.
    pub fn memory(&self, threads: usize) -> Memory {
        // The program, each thread's stack and heap, and a few bits a unit to tell which are done.
        let fixed = (8 << 20)
            + (threads as u64) * (256 << 10)
            + (self.units / 2 + self.costs.len() * 128) as u64;
        self.parts.iter().map(|part| part.work.memory(threads)).fold(
            Memory { least: fixed, wanted: fixed },
            |sum, part| Memory { least: sum.least + part.least, wanted: sum.wanted + part.wanted },
        )
    }

    /// The count, from the sum of every unit's subtotal.
    pub fn total(&self, sum: u128) -> Result<u128> {
        if !sum.is_multiple_of(self.multiple) {
            return Err(Error::Inconsistent(format!(
                "the subtotals add up to {sum}, which should be a multiple of {}; some unit was miscounted",
                self.multiple
            )));
        }
        Ok(sum / self.multiple)
    }
}

/// The engine for a board. `auto` compares the two models, which are not timed, so every machine
/// makes the same choice.
fn choose(
    counter: &Counter,
    grid: &Grid,
    backend: Backend,
    recorded: bool,
) -> (Engine, Box<dyn Work>) {
    let depth = match counter.depth {
        None => Depth::Auto,
        Some(depth) if recorded => Depth::AtLeast(depth),
        Some(depth) => Depth::Exactly(depth),
    };
    let backtrack = || -> (_, Box<dyn Work>) {
        (Engine::Backtrack, Box::new(Backtrack::new(grid, backend, depth)))
    };
    let parity = || -> (_, Box<dyn Work>) {
        (Engine::Parity, Box::new(Parity::new(grid, backend, counter.tuning)))
    };
    match counter.engine {
        Engine::Backtrack => backtrack(),
        Engine::Parity => parity(),
        Engine::Auto => {
            let visiting = Backtrack::modelled_seconds(grid);
            let multiplying = (visiting >= TOO_SHORT_TO_COMPARE).then(parity);
            multiplying
                .filter(|(_, work)| {
                    work.strata().iter().map(Stratum::seconds).sum::<f64>() < visiting
                })
                .unwrap_or_else(backtrack)
        }
    }
}
