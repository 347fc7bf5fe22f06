//! The threads and the memory that a count gets.

use crate::platform::MemoryPool;
use crate::{Counter, Error, Result, platform};

/// How many of `threads` are worth starting for this many modelled core-seconds on this many CPUs.
/// Each idle rayon worker searches all the others for work, so a pool's own cost grows as the square
/// of its size.
pub(super) fn useful_threads(threads: usize, seconds: f64, cpus: impl FnOnce() -> usize) -> usize {
    /// A pool of this size costs next to nothing, and makes up for a model that guesses low.
    const ALWAYS: usize = 64;
    const SECONDS_EACH: f64 = 1e-3;
    if threads <= ALWAYS {
        return threads;
    }
    let with_work = (seconds / SECONDS_EACH) as usize;
    threads.min(with_work.min(2 * cpus()).max(ALWAYS))
}

/// Three quarters of the free memory, times the threads' share of the CPUs that have to share it. So
/// processes that fill the CPUs between them fit together. A count that needs more to run at all
/// gets that, if it is there.
fn default_cap(pool: Option<MemoryPool>, threads: usize, least: u64) -> u64 {
    let Some(MemoryPool { bytes, cpus }) = pool else { return least.max(4 << 30) };
    let share = bytes / 4 * 3 / cpus as u64 * threads.min(cpus) as u64;
    share.max(least.min(bytes))
}

/// The cap on a count that needs `least` bytes with this many threads.
pub(super) fn memory_cap(counter: &Counter, threads: usize, least: u64) -> Result<u64> {
    /// The address space that a thread's stack takes, with some to spare.
    const STACK: u64 = 3 << 20;
    /// What a process has mapped by now varies by less than this.
    const SLACK: u64 = 4 << 20;
    let cap =
        counter.memory.unwrap_or_else(|| default_cap(platform::memory_pool(), threads, least));
    if cap < least {
        return Err(Error::MemoryTooSmall(least));
    }
    let Some(address_space) = platform::address_space_left() else { return Ok(cap) };
    // An eighth is left for the gaps between allocations.
    let stacks = threads as u64 * STACK;
    let room = address_space.saturating_sub(stacks) / 8 * 7;
    if room < least {
        let needed = stacks + least.div_ceil(7) * 8;
        return Err(Error::AddressSpace(needed - address_space + SLACK));
    }
    Ok(cap.min(room))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_of_the_cpus_gets_that_share_of_the_memory_but_is_never_refused_for_it() {
        let pool = Some(MemoryPool { bytes: 128 << 20, cpus: 4 });
        assert_eq!(
            [1, 2, 4, 64].map(|threads| default_cap(pool, threads, 0) >> 20),
            [24, 48, 96, 96]
        );
        assert_eq!([100, 200].map(|least| default_cap(pool, 1, least << 20) >> 20), [100, 128]);
    }

    #[test]
    fn a_short_count_or_a_small_machine_starts_fewer_threads_than_asked() {
        let started = [0.0, 0.5, 10.0].map(|seconds| useful_threads(4096, seconds, || 4096));
        assert_eq!(started, [64, 500, 4096]);
        assert_eq!([2, 100].map(|cpus| useful_threads(4096, 10.0, || cpus)), [64, 200]);
        assert_eq!([1, 3, 64].map(|threads| useful_threads(threads, 0.0, || 1)), [1, 3, 64]);
    }
}
