//! Runs counts that keep checkpoints: it stops them on a signal or at a time limit, and says what
//! happens to their files.

use std::path::Path;
use std::time::{Duration, Instant};

use queens::{CancelToken, Count, Counter, Error, Event, Puzzle, Recording};

use super::failure::{Failure, Outcome, STOPPED, UNFINISHED};
use super::format;
use super::terminal::Terminal;

pub struct Recorder {
    token: CancelToken,
    start: Instant,
    limit: Option<Duration>,
}

impl Recorder {
    /// Signals are caught, and the time runs, from now on.
    pub fn new(limit: Option<Duration>) -> Outcome<Recorder> {
        let token = super::process::cancel_on_signals()
            .map_err(|error| Failure::new(UNFINISHED, format!("cannot catch signals: {error}")))?;
        Ok(Recorder { token, start: Instant::now(), limit })
    }

    pub fn count(
        &self,
        counter: Counter,
        puzzle: &Puzzle,
        (recording, path): (&Recording, &Path),
        terminal: &Terminal,
    ) -> Outcome<Option<Count>> {
        let (mut meter, mut done, path) = (terminal.meter(""), 0.0, path.display());
        let tell = |event| match event {
            Event::Progress(progress) => {
                meter.show(progress);
                done = progress.fraction;
                if self.limit.is_some_and(|limit| self.start.elapsed() >= limit) {
                    self.token.cancel();
                }
            }
            Event::Resumed(fraction) => {
                terminal.note(&format!("Resuming {path} at {}.", format::percent(fraction)))
            }
            Event::Unlocked => terminal.warn(&format!(
                "Warning: {path} cannot be locked here. Make sure that nothing else writes it."
            )),
            Event::Salvaged(copy) => terminal.note(&format!(
                "{path} was damaged. Its sound records are kept, and a copy is in {}.",
                copy.display()
            )),
            _ => {}
        };
        let outcome =
            counter.cancel_token(self.token.clone()).count_recorded(puzzle, recording, tell);
        outcome.map_err(|error| match error {
            Error::Cancelled => Failure::new(
                STOPPED,
                format!(
                    "Stopped at {} and saved to {path}. The same command goes on.",
                    format::percent(done)
                ),
            ),
            other => other.into(),
        })
    }
}
