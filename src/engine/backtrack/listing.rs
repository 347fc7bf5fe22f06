//! Cuts the list of solutions into consecutive jobs, each of which sorts its own.

use super::SECONDS_PER_NODE;
use super::kernel::{self, LOOK_AHEAD, MAX_LISTED_COLUMNS};
use super::prefix::Prefix;
use crate::board::{Grid, bits};
use crate::engine::Stop;
use crate::simd::Backend;
use crate::{Solution, Subset};

/// The mean job takes at most about this long. That bounds both the wait for the first solution
/// and the solutions that a job holds, which come at some tens of thousands to the millisecond.
const JOB_SECONDS: f64 = 1e-3;
const MOST_PREFIXES: f64 = 4096.0;
/// A job is given out after this many steps even if it is empty, so that the reader can stop.
const MOST_STEPS: usize = 1 << 15;

/// The jobs, lazily and in order.
pub(crate) struct Listing {
    grid: Grid,
    subset: Subset,
    depth: usize,
    prefixes_per_job: usize,
    stack: Vec<(Prefix, Solution)>,
}

pub(crate) struct ListJob {
    grid: Grid,
    subset: Subset,
    prefixes: Vec<(Prefix, Solution)>,
}

impl Listing {
    /// [`Subset::Unique`] lists the least solution of each symmetry class. Mirror halving keeps
    /// the lesser of each two, so it loses none of those.
    pub fn new(grid: &Grid, subset: Subset) -> Listing {
        let root = Prefix::root(grid, subset == Subset::Unique);
        let census = root.census(grid, LOOK_AHEAD);
        let seconds_each = |depth: usize| {
            census[depth..].iter().sum::<f64>() * SECONDS_PER_NODE / census[depth].max(1.0)
        };
        let mut depths = grid.size.saturating_sub(MAX_LISTED_COLUMNS)..grid.size;
        let depth = depths.find(|&depth| seconds_each(depth) <= JOB_SECONDS).unwrap_or(grid.size);
        let prefixes_per_job =
            (JOB_SECONDS / seconds_each(depth)).clamp(1.0, MOST_PREFIXES) as usize;
        Listing {
            grid: *grid,
            subset,
            depth,
            prefixes_per_job,
            stack: vec![(root, Solution::EMPTY)],
        }
    }

    /// Whether every job has been given out.
    pub fn is_spent(&self) -> bool {
        self.stack.is_empty()
    }
}

impl Iterator for Listing {
    type Item = ListJob;

    fn next(&mut self) -> Option<ListJob> {
        let (grid, mut prefixes) = (&self.grid, Vec::new());
        for _ in 0..MOST_STEPS {
            let Some((prefix, rows)) = self.stack.pop() else { break };
            if prefix.depth() == self.depth {
                prefixes.push((prefix, rows));
                if prefixes.len() == self.prefixes_per_job {
                    break;
                }
                continue;
            }
            let start = self.stack.len();
            for row in bits(prefix.choices(grid)) {
                let (child, mut rows) = (prefix.child(grid, row), rows);
                if child.is_alive(grid, grid.size) {
                    rows.extend(&[row as u8 + 1]);
                    self.stack.push((child, rows));
                }
            }
            self.stack[start..].reverse();
        }
        (!prefixes.is_empty() || !self.is_spent()).then_some(ListJob {
            grid: *grid,
            subset: self.subset,
            prefixes,
        })
    }
}

impl ListJob {
    /// The job's solutions in order. Some may be missing once `stop` is set.
    pub fn run(&self, backend: Backend, stop: &Stop) -> Vec<Solution> {
        let (mut solutions, mut endings) = (Vec::new(), Vec::new());
        for &(prefix, rows) in &self.prefixes {
            kernel::list(backend, &self.grid, prefix, stop, &mut endings);
            endings.sort_unstable();
            let start = solutions.len();
            solutions.resize(start + endings.len(), rows);
            for (solution, ending) in solutions[start..].iter_mut().zip(endings.drain(..)) {
                solution.extend(&ending.rows()[..self.grid.size - prefix.depth()]);
            }
        }
        solutions.retain(|solution| solution.is_in(self.subset));
        solutions
    }
}
