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
    /// What the count runs with.
    pub resources: Resources,
}

/// What a count runs with: see [`Counter::resources`](crate::Counter::resources).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Resources {
    /// The engine.
    pub engine: Engine,
    /// The version of its units.
    pub partition: u32,
    /// The back end.
    pub simd: Simd,
    /// The threads that are started.
    pub threads: usize,
    /// The environment variable that made those fewer than the CPUs, if one did.
    pub lowered_by: Option<&'static str>,
    /// The cap on memory, in bytes.
    pub memory: u64,
    /// The core time of the whole count by the engine's model, which times nothing. It is within a
    /// few times of the truth on a recent CPU.
    pub modelled_core_seconds: f64,
    /// Whether a sample of the board meets so few solutions that the model may be far out.
    pub is_model_thin: bool,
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
}

/// A token that is cancelled once the flag is set. A signal handler may do that.
impl From<Arc<AtomicBool>> for CancelToken {
    fn from(flag: Arc<AtomicBool>) -> CancelToken {
        CancelToken(flag)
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
