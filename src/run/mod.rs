//! Puts an engine's jobs on threads, and keeps track of its units: progress, cancelling, shards,
//! checkpoints and estimates. Nothing here knows what is inside a job.

mod at_once;
#[cfg(test)]
mod broken;
pub(crate) mod checkpoint;
mod complete;
mod counter;
pub(crate) mod estimate;
mod forecast;
mod limits;
mod modulo;
mod observe;
mod observer;
mod plan;
mod plausible;
mod pool;
mod progress;
#[cfg(test)]
mod released;
pub(crate) mod shard;
pub(crate) mod shard_time;
mod slowness;
mod squares;
mod stopwatch;
mod stream;
mod sums;

pub use counter::{Count, Counter, count};
pub use forecast::CountEstimate;
pub use observer::{EndedJob, Observer};
pub use progress::{CancelToken, Progress, Resources};
pub use squares::Squares;
pub use stream::Solutions;

/// The most worker threads that a count may ask for.
pub const MAX_THREADS: usize = 4096;

/// A seed that differs from run to run. It is short enough to type, and exact in any JSON reader.
pub fn fresh_seed() -> u64 {
    unseeded_random().rand_u64() >> 32
}

/// A generator that differs from run to run, so that repeating a sample adds to it.
fn unseeded_random() -> oorandom::Rand64 {
    use std::hash::{BuildHasher, RandomState};
    oorandom::Rand64::new(RandomState::new().hash_one(()).into())
}
