//! One CPU's rounds, and the record that it keeps of them.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use oorandom::Rand64;
use queens::{CancelToken, Counter, Engine, Error, Result};

use super::clock::ActiveClock;
use super::round::{Round, RoundTotal};

/// A record of speed has at most this many spells, however long the run is.
const MOST_SPELLS: usize = 256;

/// Some consecutive rounds of the backtracker.
#[derive(Clone, Copy, Default)]
struct Spell {
    steps: f64,
    seconds: f64,
    rounds: usize,
}

impl Spell {
    fn of(spells: &[Spell]) -> Spell {
        let add = |sum: Spell, spell: &Spell| Spell {
            steps: sum.steps + spell.steps,
            seconds: sum.seconds + spell.seconds,
            rounds: sum.rounds + spell.rounds,
        };
        spells.iter().fold(Spell::default(), add)
    }

    /// Millions of queens placed a second.
    fn score(self) -> Option<f64> {
        (self.seconds > 0.0).then(|| self.steps / self.seconds / 1e6)
    }
}

/// What a worker has done so far.
#[derive(Clone, Default)]
pub struct Record {
    /// The rounds that it finished, rightly or not.
    pub rounds: u64,
    /// The first that went wrong, and how.
    pub error: Option<(Round, String)>,
    /// The largest board that `parity` finished.
    pub largest: usize,
    first: Spell,
    /// All but the last have equally many rounds.
    spells: Vec<Spell>,
}

impl Record {
    pub fn add(&mut self, round: Round, steps: u64, time: Duration) {
        let spell = Spell { steps: steps as f64, seconds: time.as_secs_f64(), rounds: 1 };
        if round.load().engine == Engine::Parity {
            self.largest = self.largest.max(round.load().size);
        } else if !round.is_steady() {
            self.first = spell;
        } else {
            match &mut self.spells[..] {
                [first, .., last] if last.rounds < first.rounds => {
                    *last = Spell::of(&[*last, spell])
                }
                _ => self.spells.push(spell),
            }
        }
        if self.spells.len() > MOST_SPELLS {
            self.spells = self.spells.chunks(2).map(Spell::of).collect();
        }
    }

    pub fn score(&self) -> Option<f64> {
        Spell::of(&self.spells).score().or(self.first.score())
    }

    /// The score of the last quarter of its rounds, over that of the first.
    pub fn trend(&self) -> Option<f64> {
        let quarter = self.spells.len() / 4;
        let last = Spell::of(&self.spells[self.spells.len() - quarter..]);
        Some(last.score()? / Spell::of(&self.spells[..quarter]).score()?)
    }
}

pub struct Worker {
    /// The CPU that it is pinned to, or else its own number.
    pub cpu: usize,
    pub counter: Counter,
    pub record: Mutex<Record>,
}

/// What all the workers share.
pub struct Shift<'a> {
    pub start: Instant,
    /// Rounds are timed by this. Some other thread must read it often.
    pub clock: ActiveClock,
    pub limit: Option<Duration>,
    pub stop: CancelToken,
    pub seed: u64,
    /// The one round to repeat, if there is one.
    pub only: Option<Round>,
    /// How a worker counts a round. A test puts a fault in here.
    pub count: &'a (dyn Fn(&Worker, Round) -> Result<RoundTotal> + Sync),
}

impl Worker {
    /// The modelled seconds of a round, unless it needs more memory than this worker has.
    fn modelled(&self, round: Round) -> Result<f64> {
        let mut seconds = 0.0;
        for puzzle in round.puzzles()? {
            seconds += round.counter(&self.counter).resources(&puzzle)?.modelled_core_seconds;
        }
        Ok(seconds)
    }

    /// Does rounds until the stop, or until one is wrong, which stops every worker.
    pub fn run(&self, shift: &Shift) -> Result<()> {
        let mut random = Rand64::new(u128::from(shift.seed) << 64 | self.cpu as u128);
        // The real time of the last round of `parity`, for each modelled second.
        let mut pace = 1.0;
        for turn in 0.. {
            // A large round may take as long as the run so far, and must be able to end in time.
            let so_far = shift.start.elapsed();
            let room =
                shift.limit.map_or(so_far, |limit| so_far.min(limit.saturating_sub(so_far) / 2));
            let fits = |round| {
                self.modelled(round).is_ok_and(|seconds| pace * seconds <= room.as_secs_f64())
            };
            let round = shift.only.unwrap_or_else(|| Round::for_turn(turn, &mut random, fits));

            let start = shift.clock.read();
            let outcome = (shift.count)(self, round);
            let (time, published) = (shift.clock.read() - start, round.published());
            let fault = match outcome {
                Ok(tally) if tally.total == published => {
                    self.record.lock().unwrap().add(round, tally.steps, time);
                    None
                }
                Ok(tally) => Some(format!("came to {}, not {published}", tally.total)),
                Err(Error::Inconsistent(cause)) => Some(format!("broke down: {cause}")),
                Err(Error::Cancelled) => break,
                Err(other) => return Err(other),
            };
            let mut record = self.record.lock().unwrap();
            record.rounds += 1;
            record.error = fault.map(|fault| (round, fault));
            if record.error.is_some() {
                shift.stop.cancel();
            }
            drop(record);
            // With no time limit, a round that is asked for is done once.
            if shift.stop.is_cancelled() || (shift.only.is_some() && shift.limit.is_none()) {
                break;
            }
            if turn % 16 == 3 {
                pace = time.as_secs_f64() / self.modelled(round)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_record_stays_small_and_shows_a_fall_in_speed() {
        let mut record = Record::default();
        for round in 0..10_000 {
            let millions = if round < 5000 { 100 } else { 70 };
            record.add(Round::parse("2").unwrap(), millions * 1_000_000, Duration::from_secs(1));
        }
        assert!(record.spells.len() <= MOST_SPELLS);
        assert_eq!((record.score(), record.trend()), (Some(85.0), Some(0.7)));
    }
}
