//! The backtracker: queens go in column by column, and every solution is visited.
//!
//! A unit is one way to fill the first two to four columns. On a mirror-symmetric board the first
//! queen off the centre row keeps to the top half, and counts twice. A job is a unit or, when those
//! are too few or too long, a longer prefix. Idle threads steal them, and [`kernel`] counts the
//! completions of each. A [`tight`] board has the same units, and another search.

mod kernel;
mod listing;
mod narrowest;
mod prefix;
mod scout;
#[cfg(test)]
mod tests;
mod tight;

use std::sync::Arc;

pub(super) use kernel::{HalfTurn, count_half_turns};
pub(crate) use listing::Listing;
use oorandom::Rand64;
use prefix::Prefix;
use tight::Tight;

use super::{Allowance, Costs, Crew, Family, Memory, Stop, Stratum, Subtotal, Work, pick, scatter};
use crate::board::{Grid, Orientation};
use crate::platform::CpuTimer;
use crate::simd::Backend;

/// With this many jobs each, threads end within about 1% of each other.
const JOBS_PER_THREAD: f64 = 64.0;
/// The mean job takes between these times, so that it repays its set-up and progress still shows.
const JOB_SECONDS: [f64; 2] = [100e-6, 1.0];
/// How long a sampled part of a unit should take.
const PART_SECONDS: f64 = 2e-3;

/// A shorter search by columns is not compared with the other search, which takes time to model.
const TIGHT_FROM_SECONDS: f64 = 0.01;

/// How many columns become jobs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Depth {
    /// As many as the threads need.
    #[default]
    Auto,
    /// This many. If that is shorter than a unit, the units are shortened too.
    Exactly(usize),
    /// This many, but the units stay as checkpoints know them.
    AtLeast(usize),
}

impl Depth {
    /// The same jobs as nearly as may be, with the units as checkpoints know them.
    pub fn keeping_units(self) -> Depth {
        match self {
            Depth::Exactly(depth) => Depth::AtLeast(depth),
            other => other,
        }
    }
}

pub(crate) struct Backtrack {
    grid: Grid,
    backend: Backend,
    depth: Depth,
    units: Vec<Prefix>,
    /// The estimated number of nodes at each depth.
    census: Vec<f64>,
    seconds_per_node: f64,
    /// The other search, where it is the quicker.
    tight: Option<Tight>,
    /// The board upside down, on which a second pass completes each prefix.
    upside_down: Option<Grid>,
}

impl Backtrack {
    pub fn new(grid: &Grid, backend: Backend, depth: Depth, costs: &Costs) -> Backtrack {
        let most = if let Depth::Exactly(depth) = depth { depth } else { grid.size };
        let census = Prefix::root(grid, true).census(grid, kernel::LOOK_AHEAD);
        let seconds_per_node = costs.backtrack_node * 1e-9;
        let units = units(grid, most);
        let mut work = Backtrack {
            grid: *grid,
            backend,
            depth,
            units,
            census,
            seconds_per_node,
            tight: None,
            upside_down: None,
        };
        if matches!(depth, Depth::Auto) && !grid.is_plain() && work.seconds() >= TIGHT_FROM_SECONDS
        {
            work.tight = Tight::if_quicker(work.seconds(), grid, work.unit_depth(), backend, costs);
        }
        work
    }

    /// Whether to search the board upside down. The units stay the same.
    pub fn upside_down(mut self, is_upside_down: bool) -> Backtrack {
        self.upside_down = is_upside_down.then(|| self.grid.oriented(Orientation::UPSIDE_DOWN));
        self.tight.iter_mut().for_each(|tight| tight.is_upside_down = is_upside_down);
        self
    }

    /// The modelled core-seconds, if it takes the board for a tight one.
    pub fn tight_seconds(&self) -> Option<f64> {
        self.tight.as_ref().map(|tight| tight.seconds)
    }

    fn unit_depth(&self) -> usize {
        self.units.first().map_or(self.grid.size, Prefix::depth)
    }

    /// The modelled core-seconds by which boards and engines are compared. It makes no units.
    pub fn seconds_to_compare(grid: &Grid) -> f64 {
        let census = Prefix::root(grid, true).census(grid, kernel::LOOK_AHEAD);
        census.iter().sum::<f64>() * Costs::FITTED.backtrack_node * 1e-9
    }

    fn seconds(&self) -> f64 {
        self.census.iter().sum::<f64>() * self.seconds_per_node
    }

    /// The first depth with about this many prefixes, or else the one with the most.
    fn depth_with(&self, prefixes: f64) -> usize {
        let wanted = prefixes.min(self.census.iter().copied().fold(0.0, f64::max));
        let depth = self.census.iter().position(|&count| count >= wanted).unwrap_or(0);
        depth.max(self.units.first().map_or(0, Prefix::depth))
    }

    /// The depth of the jobs.
    pub fn job_depth(&self, threads: usize) -> usize {
        match self.depth {
            Depth::Exactly(depth) | Depth::AtLeast(depth) => depth.min(self.grid.size),
            Depth::Auto => self.best_depth(threads),
        }
    }

    /// The depth at which the jobs are enough for these threads, and neither too short nor too long.
    pub fn best_depth(&self, threads: usize) -> usize {
        let [most, fewest] = JOB_SECONDS.map(|seconds| self.seconds() / seconds);
        self.depth_with((JOBS_PER_THREAD * threads as f64).clamp(fewest, most))
    }

    /// Counts a prefix that is `share` of its unit, or splits it if it is shorter than `depth`.
    fn job<'a>(
        &'a self,
        (prefix, share): (Prefix, f64),
        depth: usize,
        subtotal: &Arc<Subtotal>,
        crew: &'a dyn Crew,
    ) -> Option<Family<'a>> {
        if prefix.depth() >= depth {
            let (grid, searched) = match &self.upside_down {
                Some(grid) => (grid, prefix.upside_down(grid.size)),
                None => (&self.grid, prefix),
            };
            let (completions, placed) = kernel::count(self.backend, grid, searched, crew.stop());
            crew.examine(placed);
            subtotal.add(prefix.weight() * u128::from(completions), share, crew);
            return None;
        }
        let children: Vec<Prefix> = prefix.children(&self.grid).collect();
        let (count, subtotal) = (children.len(), Arc::clone(subtotal));
        if count == 0 {
            subtotal.add(0, share, crew);
            return None;
        }
        subtotal.expect_more(count - 1);
        let job = move |child: usize| {
            self.job((children[child], share / count as f64), depth, &subtotal, crew)
        };
        Some(Family { count, job: Box::new(job) })
    }
}

/// The units, in lexicographic order, at most `most` columns deep. Checkpoints rely on this
/// definition: see `docs/checkpoint-format.md`.
fn units(grid: &Grid, most: usize) -> Vec<Prefix> {
    let usual = match grid.size {
        ..=12 => 2,
        13..=21 => 3,
        _ => 4,
    };
    let mut units = vec![Prefix::root(grid, true)];
    for depth in 0..most.min(grid.size) {
        if depth >= usual && (grid.size <= 16 || units.len() >= 1000) {
            break;
        }
        units = units.iter().flat_map(|prefix| prefix.children(grid)).collect();
    }
    units
}

/// The solutions of a small board and the queens placed to find them, with no units and no jobs.
pub(crate) fn count_at_once(grid: &Grid, backend: Backend) -> (u64, u64) {
    kernel::count(backend, grid, Prefix::root(grid, false), &Stop::default())
}

impl Work for Backtrack {
    fn strata(&self) -> Vec<Stratum> {
        vec![Stratum::uniform(self.units.len(), self.tight_seconds().unwrap_or(self.seconds()))]
    }

    fn memory(&self, threads: usize) -> Memory {
        let least = (self.units.capacity() * size_of::<Prefix>()) as u64
            + threads as u64 * kernel::SCRATCH_BYTES;
        Memory { least, wanted: least }
    }

    fn count(&self, crew: &dyn Crew, _memory: u64) {
        if let Some(tight) = &self.tight {
            return tight.count(crew);
        }
        let (depth, count) = (self.job_depth(crew.threads()), self.units.len());
        let order = scatter(count);
        let job = move |step| {
            let unit = Some(order(step)).filter(|&unit| crew.wants(unit))?;
            self.job((self.units[unit], 1.0), depth, &Arc::new(Subtotal::new(unit, 1)), crew)
        };
        crew.steal(Family { count, job: Box::new(job) });
    }

    #[cfg(test)]
    fn describe(&self, write: &mut dyn FnMut(u64)) {
        self.grid.columns.iter().for_each(|&open| write(open.into()));
        for unit in &self.units {
            [unit.open, unit.down, unit.up, unit.weight() as u32]
                .into_iter()
                .for_each(|mask| write(mask.into()));
        }
    }

    /// Knuth's estimate: a random descent, scaled by the choices that it passed.
    fn time_part(&self, unit: usize, random: &mut Rand64, _allowance: Allowance) -> f64 {
        if let Some(tight) = &self.tight {
            return tight.time_part(unit, random);
        }
        let (mut prefix, mut scale) = (self.units[unit], 1.0);
        for _ in prefix.depth()..self.depth_with(self.seconds() / (4.0 * PART_SECONDS)) {
            let children: Vec<Prefix> = prefix.children(&self.grid).collect();
            if children.is_empty() {
                return 0.0;
            }
            (prefix, scale) = (*pick(&children, random), scale * children.len() as f64);
        }
        let start = CpuTimer::of_thread();
        std::hint::black_box(kernel::count(self.backend, &self.grid, prefix, &Stop::default()));
        scale * start.seconds()
    }
}
