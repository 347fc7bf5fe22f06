//! Tells from a checkpoint's own records whether a run is still writing it.
//!
//! On some shared file systems a lock holds only within a node, or not at all. So a run writes its
//! time every [`HEARTBEAT`], and marks its end by writing its last time twice. A run with recent
//! records and no such end may be at work.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::format::Entry;
use super::provenance::Run;
use crate::{CancelToken, Error, Result, platform};

pub(super) const HEARTBEAT: Duration = Duration::from_secs(10);
/// A run that has written nothing for this long is dead. The clocks of two hosts must agree to within
/// what this leaves over a heartbeat.
const SILENCE: Duration = Duration::from_secs(40);
/// How often a file is looked at, while a run waits to learn whether another is writing it.
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// What a file's entries say of its last run.
#[derive(Clone, Default)]
pub(super) struct Activity {
    pub run: Option<Run>,
    /// The time of all runs when that one began, and at its last record.
    began: Duration,
    latest: Duration,
    is_after_a_time: bool,
    has_ended: bool,
}

impl Activity {
    /// Takes in the next entry.
    pub fn note(&mut self, entry: &Entry) {
        self.has_ended = self.is_after_a_time && *entry == Entry::Time(self.latest);
        self.is_after_a_time = matches!(entry, Entry::Time(_));
        match entry {
            Entry::Time(elapsed) => self.latest = *elapsed,
            Entry::Run(run) => (self.run, self.began) = (run.as_deref().cloned(), self.latest),
            Entry::Unit(..) => {}
        }
    }

    /// If the run may still be at work: for how much longer its silence would have to last to show
    /// that it is not.
    pub fn doubt(&self, now: SystemTime) -> Option<Duration> {
        let run = self.run.as_ref().filter(|_| !self.has_ended)?;
        if run.host == platform::host_name()
            && !run.process.is_some_and(platform::is_another_process)
        {
            return None;
        }
        let last_record = run.date.checked_add(self.latest.saturating_sub(self.began))?;
        match now.duration_since(last_record) {
            Ok(age) => SILENCE.checked_sub(age),
            // A record that is far in the future says only that a clock is wrong.
            Err(ahead) => (ahead.duration() < SILENCE).then_some(SILENCE),
        }
    }
}

/// Watches a file of `length` bytes for this long, and fails if it changes.
pub(super) fn wait_for_silence(
    path: &Path,
    length: u64,
    time: Duration,
    is_stopped: &CancelToken,
    mut tick: impl FnMut(),
) -> Result<()> {
    let start = Instant::now();
    loop {
        // NFS looks at the server again when a file is opened.
        let now = File::open(path).and_then(|file| file.metadata());
        if now.map_err(|error| Error::Io(path.to_owned(), error))?.len() != length {
            return Err(Error::BusyCheckpoint(path.to_owned()));
        }
        if start.elapsed() >= time {
            return Ok(());
        }
        tick();
        if is_stopped.is_cancelled() {
            return Err(Error::Cancelled);
        }
        std::thread::sleep(LOOK_EVERY);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Simd;

    fn doubt(host: &str, seconds: &[u64], now: u64) -> Option<u64> {
        let run = Run { host: host.into(), ..Run::new(Simd::Portable, 1) };
        let (now, mut activity) = (run.date + Duration::from_secs(now), Activity::default());
        activity.note(&Entry::Time(Duration::from_secs(1000)));
        activity.note(&Entry::Run(Some(run.into())));
        seconds
            .iter()
            .for_each(|seconds| activity.note(&Entry::Time(Duration::from_secs(1000 + seconds))));
        activity.doubt(now).map(|left| left.as_secs())
    }

    #[test]
    fn a_run_elsewhere_is_at_work_until_it_ends_or_falls_silent() {
        assert_eq!(doubt("elsewhere", &[], 5), Some(35));
        assert_eq!(doubt("elsewhere", &[0], 5), Some(35));
        assert_eq!(doubt("elsewhere", &[90, 100], 110), Some(30));
        assert_eq!(doubt("elsewhere", &[90, 100], 141), None);
        assert_eq!(doubt("elsewhere", &[100, 100], 101), None);
        assert_eq!(doubt("elsewhere", &[1000], 0), None);
        assert_eq!(doubt(&platform::host_name(), &[90, 100], 101), None);
    }
}
