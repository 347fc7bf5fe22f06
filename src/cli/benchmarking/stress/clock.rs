//! A clock that stands still while the process is stopped or the machine sleeps.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The clock is read many times a second, so a longer gap is a pause.
const LONGEST_GAP: Duration = Duration::from_millis(200);

/// When it was last read, and what it showed.
pub struct ActiveClock(Mutex<(Instant, Duration)>);

impl ActiveClock {
    pub fn start() -> ActiveClock {
        ActiveClock(Mutex::new((Instant::now(), Duration::ZERO)))
    }

    pub fn read(&self) -> Duration {
        let (last, active) = &mut *self.0.lock().unwrap();
        let now = Instant::now();
        let gap = now - std::mem::replace(last, now);
        if gap <= LONGEST_GAP {
            *active += gap;
        }
        *active
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_adds_nothing() {
        let ago = |millis| Instant::now() - Duration::from_millis(millis);
        let after = |millis| ActiveClock(Mutex::new((ago(millis), Duration::from_secs(5)))).read();
        assert_eq!(after(900), Duration::from_secs(5));
        assert!((0..100).any(|_| after(10) >= Duration::from_millis(5010)));
    }
}
