//! Cuts the list of solutions into consecutive jobs, each of which sorts its own.
//!
//! The columns before a job's are settled one after another, and a branch is entered only once the
//! [`scout`] has found a solution in it. So no time goes to a dead one, however large it is.

use super::kernel::{self, LOOK_AHEAD, MAX_LISTED_COLUMNS};
use super::narrowest::{Rows, Verdict};
use super::prefix::Prefix;
use super::scout::{Share, scout};
use crate::board::{Grid, Orientation, bits};
use crate::engine::reason::reduced;
use crate::engine::{Costs, Stop};
use crate::simd::Backend;
use crate::{CancelToken, Puzzle, Solution, Subset};

/// The mean job takes at most about this long. That bounds both the wait for the first solution
/// and the solutions that a job holds, which come at some tens of thousands to the millisecond.
const JOB_SECONDS: f64 = 1e-3;
const MOST_PREFIXES: f64 = 4096.0;
/// Smaller plain boards have only small dead branches, which jobs get through sooner than the scout.
const SCOUT_PLAIN_FROM: usize = if cfg!(test) { 8 } else { 30 };

/// The jobs, lazily and in order. Once the token is cancelled they may be empty, and never end.
pub(crate) struct Listing {
    grid: Grid,
    subset: Subset,
    symmetries: Vec<Orientation>,
    backend: Backend,
    cancel: CancelToken,
    depth: usize,
    is_scouted: bool,
    /// The prefixes in the next job, and the most in any. The first jobs are small, so that the
    /// first solution waits for no other.
    prefixes: usize,
    most_prefixes: usize,
    stack: Vec<Branch>,
}

struct Branch {
    prefix: Prefix,
    rows: Solution,
    /// A solution in it, if one is known.
    witness: Option<Rows>,
}

pub(crate) struct ListJob {
    grid: Grid,
    subset: Subset,
    symmetries: Vec<Orientation>,
    prefixes: Vec<(Prefix, Solution)>,
}

impl Listing {
    /// [`Subset::Unique`] lists the least solution of each symmetry class. Mirror halving keeps
    /// the lesser of each two, so it loses none of those.
    pub fn new(puzzle: &Puzzle, subset: Subset, backend: Backend, cancel: CancelToken) -> Listing {
        let (grid, symmetries) = (&reduced(&Grid::new(puzzle)), puzzle.symmetries());
        let root = Prefix::root(
            grid,
            subset == Subset::Unique && symmetries.contains(&Orientation::UPSIDE_DOWN),
        );
        let census = root.census(grid, LOOK_AHEAD);
        let seconds_each = |depth: usize| {
            let nodes = census[depth..].iter().sum::<f64>() / census[depth].max(1.0);
            nodes * Costs::FITTED.backtrack_node * 1e-9
        };
        let mut depths = grid.size.saturating_sub(MAX_LISTED_COLUMNS)..grid.size;
        let depth = depths.find(|&depth| seconds_each(depth) <= JOB_SECONDS).unwrap_or(grid.size);
        let most_prefixes = (JOB_SECONDS / seconds_each(depth)).clamp(1.0, MOST_PREFIXES) as usize;
        Listing {
            grid: *grid,
            subset,
            symmetries,
            depth,
            is_scouted: grid.size >= SCOUT_PLAIN_FROM || !grid.is_plain(),
            backend,
            cancel,
            prefixes: 1,
            most_prefixes,
            stack: vec![Branch { prefix: root, rows: Solution::EMPTY, witness: None }],
        }
    }

    /// Whether every job has been given out.
    pub fn is_spent(&self) -> bool {
        self.stack.is_empty()
    }

    /// A search for its start that takes long is shared out.
    pub fn next_job(&mut self, share: Share) -> Option<ListJob> {
        let (grid, mut prefixes) = (&self.grid, Vec::new());
        while let Some(Branch { prefix, rows, mut witness }) = self.stack.pop() {
            if self.is_scouted && witness.is_none() {
                match scout(self.backend, grid, rows.rows(), &self.cancel, share) {
                    Verdict::Solved(found) => witness = Some(found),
                    Verdict::Impossible if !self.cancel.is_cancelled() => continue,
                    _ => {
                        self.stack.push(Branch { prefix, rows, witness });
                        break;
                    }
                }
            }
            if prefix.depth() == self.depth {
                prefixes.push((prefix, rows));
                if prefixes.len() == self.prefixes {
                    break;
                }
                continue;
            }
            let start = self.stack.len();
            for row in bits(prefix.choices(grid)) {
                let (child, mut rows) = (prefix.child(grid, row), rows);
                if child.is_alive(grid, grid.size) {
                    rows.extend(&[row as u8 + 1]);
                    let witness = witness.filter(|rows| usize::from(rows[prefix.depth()]) == row);
                    self.stack.push(Branch { prefix: child, rows, witness });
                }
            }
            self.stack[start..].reverse();
        }
        self.prefixes = self.most_prefixes.min(2 * self.prefixes);
        (!prefixes.is_empty() || !self.is_spent()).then_some(ListJob {
            grid: *grid,
            subset: self.subset,
            symmetries: self.symmetries.clone(),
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
        solutions.retain(|solution| solution.is_in(self.subset, &self.symmetries));
        solutions
    }
}
