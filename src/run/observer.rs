//! What a count tells of its jobs as they end, for benchmarks of how the work is shared.

use std::time::Duration;

/// Hears of each job of a count: see [`Counter::observe`](crate::Counter::observe).
pub trait Observer: Sync {
    /// The threads that the jobs are to be cut for, when these will run them.
    fn shaped_for(&self, threads: usize) -> usize {
        threads
    }

    /// It is called on the worker that did the job.
    fn job_ended(&self, job: EndedJob);

    /// All the jobs of a phase have ended, after this long. They were stolen, or else taken from a
    /// queue in the order of their numbers. The next phase starts only now.
    fn phase_ended(&self, _were_stolen: bool, _time: Duration) {}
}

/// One job of a phase.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EndedJob<'a> {
    /// The numbers of the jobs that it was split from, and then its own.
    pub path: &'a [usize],
    /// The worker that did it, from 0.
    pub worker: usize,
    /// Its wall time.
    pub time: Duration,
    /// Whether it only split into other jobs.
    pub was_split: bool,
}
