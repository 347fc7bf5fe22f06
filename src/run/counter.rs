//! The library's front door.

use std::collections::BTreeMap;
use std::time::Duration;

use super::complete::check_completion;
use super::modulo;
use super::plan::Plan;
use super::pool::Runner;
use super::progress::{Pace, Past};
use super::stopwatch::Stopwatch;
use crate::engine::{Depth, Settings};
use crate::{
    CancelToken, Engine, Error, MAX_SIZE, MAX_THREADS, Progress, Puzzle, Resources, Result, Simd,
    Solution, Solutions, Subset, platform,
};

/// Counts and lists solutions. Only [`Counter::subset`] affects the answer.
///
/// A small board is done on the calling thread, and any other on a pool of its own. So any number of
/// calls may run at once.
///
/// ```
/// use queens::{Counter, Engine, Puzzle};
///
/// let count = Counter::new().engine(Engine::Parity).threads(2).count(&Puzzle::new(12)?)?;
/// assert_eq!(count.total, 14_200);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Counter {
    pub(crate) subset: Subset,
    pub(crate) settings: Settings,
    pub(crate) simd: Simd,
    pub(crate) threads: Option<usize>,
    pub(crate) memory: Option<u64>,
    pub(crate) cancel: CancelToken,
    /// The CPUs to pin workers to, or none.
    pub(crate) cpus: Vec<usize>,
}

/// A finished count.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Count {
    /// The number of solutions.
    pub total: u128,
    /// The engine that counted: never [`Engine::Auto`].
    pub engine: Engine,
    /// The version of the units that it counted: see [`Counter::partition`].
    pub partition: u32,
    /// The back end that it used: never [`Simd::Auto`].
    pub simd: Simd,
    /// The number of worker threads that it was given.
    pub threads: usize,
    /// The wall time.
    pub elapsed: Duration,
    /// Whether the board has all eight symmetries, and the total fits its own symmetric counts modulo 8.
    /// That is checked where it is cheap beside the count. A plain board has published counts instead.
    pub checked_modulo_8: bool,
    /// The partial boards, or the terms of the parity sum, that were looked at. It wraps at 2^64.
    pub examined: u64,
    pub(super) by_dark_queens: Option<[u128; MAX_SIZE + 1]>,
}

impl Count {
    /// All the solutions by their number of queens on the top left corner's colour, whatever the
    /// subset. Only [`Engine::Parity`] sorts them so.
    pub fn classes(&self) -> Option<BTreeMap<usize, u128>> {
        Some((0..).zip(self.by_dark_queens?).filter(|&(_, count)| count > 0).collect())
    }
}

/// The number of solutions of the plain N × N board. A [`Counter`] has more to choose from.
///
/// ```
/// assert_eq!(queens::count(8)?, 92);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn count(size: usize) -> Result<u128> {
    Ok(Counter::new().count(&Puzzle::new(size)?)?.total)
}

impl Counter {
    /// Counts every solution, with the engine, back end, threads and memory chosen for you.
    pub fn new() -> Counter {
        Counter::default()
    }

    /// Which solutions to count or list.
    pub fn subset(self, subset: Subset) -> Counter {
        Counter { subset, ..self }
    }

    /// The method of counting. Listing always backtracks.
    pub fn engine(self, engine: Engine) -> Counter {
        Counter { settings: Settings { engine, ..self.settings }, ..self }
    }

    /// How the work is cut into units: 1 for any count, or 3 to simplify and turn the board first.
    /// [`Engine::Parity`] also has 2 on an even plain board, and 4 on any plain board from N = 8 on.
    /// The default is the fastest for the board. 4 shares no kernel with the others, so it checks them.
    pub fn partition(self, partition: u32) -> Counter {
        Counter { settings: Settings { partition: Some(partition), ..self.settings }, ..self }
    }

    /// Whether to count the same units to the same subtotals by another route. A fault that depends on
    /// the data then meets other data. [`Merged::counted_by_both_passes`](crate::Merged::counted_by_both_passes)
    /// compares the two.
    pub fn second_pass(mut self, is_second_pass: bool) -> Counter {
        self.settings.tuning.is_second_pass = is_second_pass;
        self
    }

    /// The vector instructions to use.
    pub fn simd(self, simd: Simd) -> Counter {
        Counter { simd, ..self }
    }

    /// The worker threads, from 1 to [`MAX_THREADS`]. The default is the CPUs that affinity and
    /// cgroups allow, lowered by a scheduler's allocation, `SLURM_CPUS_PER_TASK`,
    /// `RAYON_NUM_THREADS` or `OMP_NUM_THREADS`.
    /// A search that is too short to use them all starts only some.
    pub fn threads(self, threads: usize) -> Counter {
        Counter { threads: Some(threads), ..self }
    }

    /// The columns that [`Engine::Backtrack`] expands into subproblems.
    pub fn depth(self, depth: usize) -> Counter {
        Counter { settings: Settings { depth: Depth::Exactly(depth), ..self.settings }, ..self }
    }

    /// A cap on the bytes that a count holds at once. The default is three quarters of what the
    /// machine and its cgroup have free, times the threads' share of the CPUs.
    /// An allocator that keeps freed memory adds to this.
    pub fn memory(self, bytes: u64) -> Counter {
        Counter { memory: Some(bytes), ..self }
    }

    /// Pins the workers to these CPUs, in turn, where the system can: see
    /// [`machine::pinning_order`](crate::machine::pinning_order). With none, they are not pinned.
    pub fn pinned_to(self, cpus: &[usize]) -> Counter {
        Counter { cpus: cpus.to_vec(), ..self }
    }

    /// A token that stops counts, estimates and listings from another thread.
    pub fn cancel_token(self, cancel: CancelToken) -> Counter {
        Counter { cancel, ..self }
    }

    /// Counts the solutions.
    pub fn count(&self, puzzle: &Puzzle) -> Result<Count> {
        self.count_with_progress(puzzle, |_| ())
    }

    /// Counts the solutions, and calls `report` on this thread many times a second.
    pub fn count_with_progress(
        &self,
        puzzle: &Puzzle,
        mut report: impl FnMut(Progress),
    ) -> Result<Count> {
        if let Some(count) = super::at_once::count(self, puzzle)? {
            return Ok(count);
        }
        let stopwatch = Stopwatch::start();
        let plan = Plan::that_fits(self, puzzle)?;
        let runner = Runner::new(self, &plan)?;
        let mut pace = Pace::new(&runner, plan.all_seconds(), Past::default(), stopwatch)?;
        let sums = runner.sum(|share| report(pace.progress(share)))?;
        let count = runner.result(puzzle.size(), &sums, pace.times().wall)?;
        let checked_modulo_8 = modulo::check(self, puzzle, &plan, count.total)?;
        Ok(Count { checked_modulo_8, ..count })
    }

    /// The solutions in lexicographic order. They are searched in parallel, a bounded way ahead of
    /// the reader. Dropping the stream ends the search. So does the cancel token, and then
    /// [`Solutions::was_cancelled`] tells that the stream ended early.
    ///
    /// ```
    /// use queens::{Counter, Puzzle};
    ///
    /// let first = Counter::new().solutions(&Puzzle::new(8)?)?.next().unwrap();
    /// assert_eq!(first.rows(), [1, 5, 8, 6, 3, 7, 2, 4]);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn solutions(&self, puzzle: &Puzzle) -> Result<Solutions> {
        Solutions::start(self, puzzle)
    }

    /// All of [`Counter::solutions`] at once, at 33 bytes each.
    pub fn list(&self, puzzle: &Puzzle) -> Result<Vec<Solution>> {
        let mut solutions = self.solutions(puzzle)?;
        let all = solutions.by_ref().collect();
        if solutions.was_cancelled() { Err(Error::Cancelled) } else { Ok(all) }
    }

    /// The lexicographically first solution, or `None` if the board has none.
    ///
    /// ```
    /// use queens::{Counter, Puzzle};
    ///
    /// let solution = Counter::new().solve(&Puzzle::new(4)?)?;
    /// assert_eq!(solution.unwrap().rows(), [2, 4, 1, 3]);
    /// assert_eq!(Counter::new().solve(&Puzzle::new(3)?)?, None);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn solve(&self, puzzle: &Puzzle) -> Result<Option<Solution>> {
        let mut solutions = self.solutions(puzzle)?;
        let first = solutions.next();
        if let Some(solution) = first {
            let rows: Vec<usize> = solution.rows().iter().map(|&row| row.into()).collect();
            check_completion(&puzzle.clone().into(), &rows)?;
        }
        if solutions.was_cancelled() { Err(Error::Cancelled) } else { Ok(first) }
    }

    /// What a count would run with. It counts nothing, and fails as the count would before it
    /// starts: on the back end, the threads or the memory cap.
    ///
    /// ```
    /// use queens::{Counter, Engine, Puzzle};
    ///
    /// let resources = Counter::new().resources(&Puzzle::new(22)?)?;
    /// assert_eq!((resources.engine, resources.partition), (Engine::Parity, 2));
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn resources(&self, puzzle: &Puzzle) -> Result<Resources> {
        let plan = Plan::that_fits(self, puzzle)?;
        Ok(Runner::new(self, &plan)?.resources())
    }

    /// The same, but with the units as checkpoints know them, whatever depth is set.
    pub(super) fn for_checkpoints(&self) -> Counter {
        let mut counter = self.clone();
        counter.settings.depth = self.settings.depth.keeping_units();
        counter
    }

    pub(super) fn thread_count(&self) -> Result<usize> {
        match self.threads.unwrap_or_else(|| platform::default_threads().0.min(MAX_THREADS)) {
            threads @ 1..=MAX_THREADS => Ok(threads),
            threads => Err(Error::ThreadCount(threads)),
        }
    }
}
