//! Runs a count for an [`Observer`].

use std::time::Instant;

use super::observer::Observer;
use super::plan::Plan;
use super::pool::Runner;
use crate::{Count, Counter, Puzzle, Result};

impl Counter {
    /// Sets a count up once, on all its threads, and lets `drive` run it as often as it likes.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicUsize, Ordering};
    /// use queens::{Counter, EndedJob, Observer, Puzzle};
    ///
    /// struct Jobs(AtomicUsize);
    /// impl Observer for Jobs {
    ///     fn job_ended(&self, _: EndedJob) {
    ///         self.0.fetch_add(1, Ordering::Relaxed);
    ///     }
    /// }
    /// let jobs = Jobs(AtomicUsize::new(0));
    /// let count = Counter::new().observe(&Puzzle::new(8)?, &jobs, |count| count())?;
    /// assert!(count.total == 92 && jobs.0.into_inner() > 1);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn observe<T>(
        &self,
        puzzle: &Puzzle,
        observer: &dyn Observer,
        drive: impl FnOnce(&dyn Fn() -> Result<Count>) -> Result<T>,
    ) -> Result<T> {
        let plan = Plan::that_fits(self, puzzle)?;
        let runner = Runner::observed(self, &plan, Some(observer))?;
        drive(&|| {
            let start = Instant::now();
            let sums = runner.sum(|_| ())?;
            runner.result(puzzle.size(), &sums, start.elapsed())
        })
    }
}
