//! What a caller sees of a running count, and how it stops one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{Engine, Simd};

/// How far a count has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The share of the work that is done. It never falls, and never reaches 1: the end of the
    /// count is the call's return.
    pub fraction: f64,
    /// The time so far.
    pub elapsed: Duration,
    /// The time left at the pace so far, once enough is done to tell.
    pub remaining: Option<Duration>,
    /// The time left by the engine's model, which knows nothing of this machine's speed.
    #[doc(hidden)]
    pub modelled: Duration,
    #[doc(hidden)]
    pub resources: Resources,
}

/// The progress of one of some counts of about equal length, as that of them all.
pub fn as_step(progress: Progress, step: usize, steps: usize, elapsed: Duration) -> Progress {
    let fraction = (step as f64 + progress.fraction) / steps as f64;
    let remaining = (step > 1).then(|| elapsed.mul_f64((1.0 - fraction) / fraction));
    Progress {
        fraction,
        elapsed,
        remaining,
        modelled: progress.modelled.saturating_mul((steps - step) as u32),
        ..progress
    }
}

/// What a count runs with.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    /// The engine, and the version of its units.
    pub engine: (Engine, u32),
    /// The back end.
    pub simd: Simd,
    /// The threads that are started.
    pub threads: usize,
    /// What made those fewer than the CPUs, if they were not asked for.
    pub lowered_by: Option<&'static str>,
    /// The cap on memory.
    pub memory: u64,
}

/// Stops counts from another thread. Clones share one state.
///
/// ```
/// use queens::{CancelToken, Counter, Error, Puzzle};
///
/// let token = CancelToken::new();
/// let counter = Counter::new().cancel_token(token.clone());
/// let stopped = counter.count_with_progress(&Puzzle::new(24)?, |_| token.cancel());
/// assert!(matches!(stopped, Err(Error::Cancelled)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> CancelToken {
        CancelToken::default()
    }

    /// Makes every count that has this token return [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`CancelToken::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.0)
    }
}

/// Turns work done and time spent into [`Progress`]. Work is in modelled core-seconds.
pub(super) struct Pace {
    /// The work that earlier runs did, and their time.
    pub earlier: (f64, Duration),
    /// The work that this run has to do.
    pub to_do: f64,
    pub resources: Resources,
}

impl Pace {
    /// `share` is how much of this run's work is done.
    pub fn progress(&self, share: f64, elapsed: Duration) -> Progress {
        let share = share.clamp(0.0, 1.0);
        let (done, left) = (share * self.to_do, (1.0 - share) * self.to_do);
        let total = (self.earlier.0 + self.to_do).max(f64::MIN_POSITIVE);
        // The first jobs say little: threads are starting and lists are being built.
        let pace = |work: f64, time: Duration| {
            let seconds = time.as_secs_f64();
            ((seconds >= 0.5 && work >= 0.03 * total) || (seconds >= 60.0 && work > 0.0))
                .then(|| seconds / work)
        };
        let pace = pace(done, elapsed).or_else(|| pace(self.earlier.0, self.earlier.1));
        let duration = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        Progress {
            fraction: ((self.earlier.0 + done) / total).min(0.9999),
            elapsed: self.earlier.1.saturating_add(elapsed),
            remaining: pace.map(|pace| duration(pace * left)),
            modelled: duration(left / self.resources.threads.max(1) as f64),
            resources: self.resources,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn seconds(count: u64) -> Duration {
        Duration::from_secs(count)
    }

    #[test]
    fn the_time_left_is_withheld_until_it_means_something() {
        let pace =
            Pace { earlier: (0.0, seconds(0)), to_do: 100.0, resources: Resources::default() };
        assert_eq!(pace.progress(0.01, seconds(2)).remaining, None);
        assert_eq!(pace.progress(0.5, Duration::from_millis(100)).remaining, None);
        assert_eq!(pace.progress(0.0, seconds(600)).remaining, None);
        assert_eq!(pace.progress(0.25, seconds(25)).remaining, Some(seconds(75)));
        assert!(pace.progress(1.0, seconds(100)).fraction < 1.0);
    }

    #[test]
    fn a_resumed_run_keeps_the_old_pace_until_it_has_its_own() {
        let pace =
            Pace { earlier: (50.0, seconds(100)), to_do: 50.0, resources: Resources::default() };
        let start = pace.progress(0.0, seconds(0));
        assert_eq!(
            (start.fraction, start.elapsed, start.remaining),
            (0.5, seconds(100), Some(seconds(100)))
        );
        assert_eq!(pace.progress(0.5, seconds(25)).remaining, Some(seconds(25)));
    }
}
