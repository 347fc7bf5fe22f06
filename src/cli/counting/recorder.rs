//! Runs counts that keep checkpoints: it stops them on a signal or at a time limit, and says what
//! happens to their files.

use std::path::Path;
use std::time::Duration;

use queens::{CancelToken, Count, Counter, Error, Event, Puzzle, Recording};

use crate::cli::shared::failure::{Failure, Outcome, STOPPED};
use crate::cli::shared::format;
use crate::cli::shared::terminal::Terminal;

pub struct Recorder {
    pub token: CancelToken,
}

/// What a stopped run leaves in its file.
enum Kept {
    /// It had not yet opened it.
    Nothing,
    /// The share of the work that was there before, and the core time of a unit.
    NoMore(f64, Duration),
    Saved(f64),
}

impl Kept {
    fn stop(self, path: &Path) -> Failure {
        let path = path.display();
        let (done, message) = match self {
            Kept::Nothing => (None, format!("Stopped before anything was counted for {path}.")),
            Kept::NoMore(done, unit) => {
                let (percent, unit) = (format::percent(done), format::seconds(unit.as_secs_f64()));
                let message = format!(
                    "Stopped before any unit was finished, so nothing was kept, and {path} is still \
                     at {percent}. A unit takes about {unit} of core time."
                );
                (Some(done), message)
            }
            Kept::Saved(done) => {
                (Some(done), format!("Stopped at {} and saved to {path}.", format::percent(done)))
            }
        };
        Failure::new(STOPPED, message + " The same command goes on.")
            .with(serde_json::json!({ "stopped": true, "fraction_done": done.unwrap_or(0.0) }))
    }
}

/// The failure of a run that may have been stopped before it opened its file.
pub fn before_counting(error: Error, path: &Path) -> Failure {
    match error {
        Error::Cancelled => Kept::Nothing.stop(path),
        other => other.into(),
    }
}

impl Recorder {
    /// Signals are caught, and the time runs, from now on.
    pub fn new(limit: Option<Duration>) -> Outcome<Recorder> {
        let token = crate::cli::shared::process::cancel_on_signals()?;
        if let Some(limit) = limit {
            let token = token.clone();
            let alarm = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
                std::thread::sleep(limit);
                token.cancel();
            });
            alarm.map_err(|error| Error::ThreadStart(1, error.to_string()))?;
        }
        Ok(Recorder { token })
    }

    pub fn count(
        &self,
        counter: Counter,
        puzzle: &Puzzle,
        recording: &Recording,
        path: &Path,
        terminal: &Terminal,
    ) -> Outcome<Option<Count>> {
        let (mut meter, mut kept) = (terminal.meter(""), Kept::Nothing);
        let (file, path) = (path, path.display());
        let tell = |event| match event {
            Event::Progress(progress) => meter.show(progress),
            Event::Resumed(fraction) => {
                terminal.note(&format!("Resuming {path} at {}.", format::percent(fraction)))
            }
            Event::Unlocked => terminal.warn(&format!(
                "Warning: {path} cannot be locked here. Only its recent records keep out a second \
                 writer."
            )),
            Event::Unsynced => terminal.warn(&format!(
                "Warning: {path} cannot be synced here. A power cut may lose its last minutes."
            )),
            Event::Waiting(time) => terminal.note(&format!(
                "Another run wrote {path} a moment ago. Waiting up to {} to see whether it goes \
                 on.",
                format::seconds(time.as_secs_f64())
            )),
            Event::Saved(done) => kept = Kept::Saved(done),
            Event::NoUnitFinished(unit) => {
                if let Kept::Saved(done) = kept {
                    kept = Kept::NoMore(done, unit);
                }
            }
            Event::Salvaged(copy) => terminal.note(&format!(
                "{path} was damaged. Its sound records are kept, and a copy is in {}.",
                copy.display()
            )),
            _ => {}
        };
        let outcome =
            counter.cancel_token(self.token.clone()).count_recorded(puzzle, recording, tell);
        outcome.map_err(|error| match error {
            Error::Cancelled => kept.stop(file),
            other => other.into(),
        })
    }
}
