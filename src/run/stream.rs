//! Solutions in order, from jobs that end in any order.

use std::collections::VecDeque;
use std::fmt;
use std::iter::FusedIterator;
use std::sync::{Arc, mpsc};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::limits::useful_threads;
use super::pool::{self, StopOnDrop};
use crate::engine::{Listing, Stop};
use crate::platform::usable_cpus;
use crate::simd::Backend;
use crate::{CancelToken, Counter, Puzzle, Result, Solution};

/// The jobs started ahead of the reader, for each thread and in all. Only the reader starts jobs,
/// so a slow one holds the search back rather than filling memory.
const AHEAD_PER_THREAD: usize = 8;
const MOST_AHEAD: usize = 512;
/// Such a board is listed in about a millisecond.
const LARGEST_WITHOUT_THREADS: usize = 12;

/// A stream of solutions in lexicographic order: see [`Counter::solutions`].
pub struct Solutions {
    jobs: Listing,
    backend: Backend,
    stop: StopOnDrop<Arc<Stop>>,
    cancel: CancelToken,
    was_cancelled: bool,
    /// The jobs to keep started. It grows from 1, so that the first solution waits for no other.
    ahead: usize,
    /// Without one, the reader runs the jobs itself.
    pool: Option<ThreadPool>,
    started: VecDeque<mpsc::Receiver<Vec<Solution>>>,
    ready: std::vec::IntoIter<Solution>,
}

impl Solutions {
    pub(super) fn start(counter: &Counter, puzzle: &Puzzle) -> Result<Solutions> {
        counter.subset.check_suits(puzzle)?;
        let backend = Backend::new(counter.simd)?;
        let pool = if puzzle.size() <= LARGEST_WITHOUT_THREADS {
            counter.threads.map(|_| counter.thread_count()).transpose()?;
            None
        } else {
            let asked = counter.thread_count()?.min(MOST_AHEAD);
            Some(pool::start(useful_threads(asked, f64::MAX, usable_cpus), &[])?)
        };
        Ok(Solutions {
            jobs: Listing::new(puzzle, counter.subset, backend, counter.cancel.clone()),
            backend,
            ahead: 1,
            stop: StopOnDrop(Arc::default()),
            pool,
            cancel: counter.cancel.clone(),
            was_cancelled: false,
            started: VecDeque::new(),
            ready: Vec::new().into_iter(),
        })
    }

    /// Whether the cancel token ended the stream, so that solutions may be missing.
    pub fn was_cancelled(&self) -> bool {
        self.was_cancelled
    }

    /// Waits for the next job's solutions. Jobs are short, so the token is looked at between them.
    fn refill(&mut self) -> Option<()> {
        if self.cancel.is_cancelled() && !(self.started.is_empty() && self.jobs.is_spent()) {
            self.was_cancelled = true;
            self.stop.0.set();
            return None;
        }
        let Some(pool) = &self.pool else {
            let job = self.jobs.next_job(&|count, job| (0..count).for_each(job))?;
            self.ready = job.run(self.backend, &self.stop.0).into_iter();
            return Some(());
        };
        let ahead = self.ahead;
        self.ahead = (2 * ahead).min(MOST_AHEAD).min(AHEAD_PER_THREAD * pool.current_num_threads());
        let share = |count, job: &(dyn Fn(usize) + Sync)| {
            pool.install(|| (0..count).into_par_iter().with_max_len(1).for_each(job))
        };
        for job in
            std::iter::from_fn(|| self.jobs.next_job(&share)).take(ahead - self.started.len())
        {
            let (sender, receiver) = mpsc::sync_channel(1);
            let (backend, stop) = (self.backend, Arc::clone(&self.stop.0));
            pool.spawn_fifo(move || _ = sender.send(job.run(backend, &stop)));
            self.started.push_back(receiver);
        }
        self.ready =
            self.started.pop_front()?.recv().expect("rayon runs every job or aborts").into_iter();
        Some(())
    }
}

impl Iterator for Solutions {
    type Item = Solution;

    #[inline]
    fn next(&mut self) -> Option<Solution> {
        while self.ready.len() == 0 {
            self.refill()?;
        }
        self.ready.next()
    }

    /// The lower bound is the solutions that can be had without waiting.
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.ready.len(), None)
    }
}

impl FusedIterator for Solutions {}

impl fmt::Debug for Solutions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solutions").finish_non_exhaustive()
    }
}
