//! Counts that record each finished unit in a file, so that they can be resumed, split across
//! machines, merged and audited. `docs/checkpoint-format.md` describes the file.

mod activity;
mod audit;
mod collect;
mod directory;
mod format;
mod journal;
mod lock;
mod merge;
mod provenance;
mod question;
mod reader;
mod repair;
mod siblings;
mod start;
mod status;
mod table;
mod verdict;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use activity::{Activity, wait_for_silence};
pub use audit::{Audit, Audited, audit, audit_and_tell};
pub use directory::RunDirectory;
use fixedbitset::FixedBitSet;
use format::{Clocks, Entry, Header, RunClocks};
use journal::Journal;
pub use merge::{Merged, digest, disputes, merge};
pub use provenance::Run;
pub use question::{Question, QuestionKind};
use reader::Reader;
pub use repair::{Repaired, repair};
use start::Start;
pub use status::{Status, status};
pub use verdict::Suspect;

use super::modulo;
use super::plan::Plan;
use super::pool::Runner;
use super::progress::{Pace, Past, duration};
use super::shard::Shard;
use super::stopwatch::Stopwatch;
use super::sums::Sums;
use crate::{Count, Counter, Error, Progress, Puzzle, Result, Subset};

/// Where and what to record: see [`Counter::count_recorded`].
#[derive(Clone, Debug)]
pub struct Recording {
    path: PathBuf,
    shard: Shard,
    salvage: bool,
    /// The only units to count, if it is a repair.
    repairs: Option<FixedBitSet>,
}

impl Recording {
    /// The whole count, in this checkpoint. It is made if it is missing or empty.
    pub fn new(path: impl Into<PathBuf>) -> Recording {
        Recording { path: path.into(), shard: Shard::WHOLE, salvage: false, repairs: None }
    }

    /// The part of the count to do.
    pub fn shard(self, shard: Shard) -> Recording {
        Recording { shard, ..self }
    }

    /// Whether to go on from a damaged file's sound records, keeping a copy of it.
    pub fn salvage(self, salvage: bool) -> Recording {
        Recording { salvage, ..self }
    }
}

/// What a checkpoint is of, if its first line can be read.
pub fn subject(path: &Path) -> Option<(Puzzle, Subset, Shard)> {
    let header = Reader::open(path).ok()?.header().ok()??;
    Some((header.puzzle, header.subset, header.shard))
}

/// Something that a user of a recorded count should hear of.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// As in any count.
    Progress(Progress),
    /// The file had this share of the work done.
    Resumed(f64),
    /// The file could not be locked, so only its recent records keep a second writer out.
    Unlocked,
    /// The file system cannot sync the file, so a power cut may lose more than the last second.
    Unsynced,
    /// A run that the lock does not show wrote the file a moment ago. This one waits up to this long
    /// to see whether it writes again.
    Waiting(Duration),
    /// The file has this share of its work. It comes before any stop, which loses what is in flight.
    Saved(f64),
    /// It follows [`Event::Saved`] if this run has added no unit. One takes about this much core time.
    NoUnitFinished(Duration),
    /// The file was damaged, and a copy of it as it was is here.
    Salvaged(PathBuf),
}

/// What a file already holds.
struct Earlier<'a> {
    done: FixedBitSet,
    sums: Sums<'a>,
    /// The CPU time of the runs before the last.
    core: Duration,
    activity: Activity,
    /// Its entries, if it is to be salvaged.
    entries: Vec<Entry>,
    /// Whether it has units of the first pass, and of the second.
    passes: [bool; 2],
}

impl<'a> Earlier<'a> {
    fn read(
        reader: Option<&mut Reader>,
        header: &Header,
        plan: &'a Plan,
        own: &FixedBitSet,
        salvage: bool,
    ) -> Result<Earlier<'a>> {
        let done = FixedBitSet::with_capacity(header.units);
        let mut earlier = Earlier {
            done,
            sums: Sums::new(plan),
            core: Duration::ZERO,
            activity: Activity::default(),
            entries: Vec::new(),
            passes: [false; 2],
        };
        let Some(reader) = reader else { return Ok(earlier) };
        // The oldest files name no run, and are of the first pass.
        let mut is_second_pass = Some(false);
        reader.entries(
            header,
            |unit| own.contains(unit),
            salvage,
            |entry| {
                match &entry {
                    &Entry::Unit(unit, subtotal) => {
                        if let Some(is_second_pass) = is_second_pass {
                            earlier.passes[usize::from(is_second_pass)] = true;
                        }
                        earlier.done.insert(unit);
                        earlier.sums.add(unit, subtotal);
                    }
                    Entry::Run(run) => {
                        is_second_pass = run.as_ref().map(|run| run.is_second_pass);
                        earlier.core = earlier.core.saturating_add(earlier.activity.core_time())
                    }
                    Entry::Time(_) => {}
                }
                earlier.activity.note(&entry);
                earlier.entries.extend(salvage.then_some(entry));
            },
        )?;
        Ok(earlier)
    }
}

/// A file has each unit once, so it cannot hold both passes.
fn of_the_other_pass(path: &Path, is_second_pass: bool) -> Error {
    let cause = match is_second_pass {
        true => "this checkpoint holds a first pass; name another file for the second",
        false => "this checkpoint holds a second pass; add --second-pass, or name another file",
    };
    Error::WrongCheckpoint(path.to_owned(), cause.into())
}

impl Counter {
    /// Starts or resumes a count that keeps its progress in a file, and calls `tell` on this thread.
    /// A file that has started fixes the engine and the partition, and a new shard takes those of
    /// the others in its [`RunDirectory`].
    ///
    /// There is a count only for [`Shard::WHOLE`]: a shard's result is its file, for [`merge()`].
    /// [`Error::Cancelled`] means that all finished units are saved.
    ///
    /// ```
    /// use queens::{Counter, Puzzle, Recording, Shard};
    ///
    /// # let directory = tempfile::tempdir().unwrap();
    /// # let directory = directory.path();
    /// let files = [1, 2, 3].map(|index| directory.join(format!("{index}.ckpt")));
    /// for (index, file) in (1..).zip(&files) {
    ///     let recording = Recording::new(file).shard(Shard::new(index, 3)?);
    ///     Counter::new().count_recorded(&Puzzle::new(12)?, &recording, |_| ())?;
    /// }
    /// assert_eq!(queens::merge(&files)?.total, Some(14_200));
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn count_recorded(
        &self,
        puzzle: &Puzzle,
        recording: &Recording,
        mut tell: impl FnMut(Event),
    ) -> Result<Option<Count>> {
        let mut stopwatch = Stopwatch::start();
        let Recording { path, shard, salvage, repairs } = recording;
        let Start { journal, mut reader, header, plan, claim } =
            Start::new(self, puzzle, recording)?;
        let runner = Runner::new(self, &plan)?;
        let mut wanted = shard.units(&plan.strata, plan.units);
        let Earlier { mut done, mut sums, core, activity, entries, passes } =
            Earlier::read(reader.as_mut(), &header, &plan, &wanted, *salvage)?;
        let is_second_pass = self.settings.tuning.is_second_pass;
        if passes[usize::from(!is_second_pass)] {
            return Err(of_the_other_pass(path, is_second_pass));
        }
        if let Some(repairs) = repairs {
            wanted.intersect_with(repairs);
        }
        let work_of = |units: &FixedBitSet| plan.seconds_of(|range| units.count_ones(range));
        let own_work = work_of(&wanted);
        let saved = |done: &FixedBitSet| (work_of(done) / own_work).min(0.9999);
        wanted.difference_with(&done);
        let past = Past {
            work: work_of(&done),
            wall: activity.latest.elapsed,
            core: core.saturating_add(activity.core_time()),
        };
        let new_pace = |stopwatch| Pace::new(&runner, work_of(&wanted), past, stopwatch);
        let no_unit_finished = |start: Progress| {
            let core_seconds = start.expected.as_secs_f64() * runner.cores() as f64;
            Event::NoUnitFinished(duration(core_seconds / wanted.count_ones(..) as f64))
        };

        let doubt = activity.doubt(SystemTime::now()).filter(|_| !wanted.is_clear());
        if let (Some(doubt), Some(reader)) = (doubt, &reader) {
            tell(Event::Waiting(doubt));
            tell(Event::Saved(saved(&done)));
            let idle = new_pace(stopwatch)?.progress(0.0);
            tell(no_unit_finished(idle));
            wait_for_silence(path, reader.position(), doubt, &self.cancel, || {
                tell(Event::Progress(idle))
            })?;
            stopwatch = Stopwatch::start();
        }

        let mut journal = journal.map_or_else(|| Journal::create(path), Ok)?;
        let mut sound = reader.as_ref().map(Reader::sound_length);
        if reader.is_some_and(|reader| reader.skipped_damage()) {
            tell(Event::Salvaged(journal.replace(&header, &entries)?));
            sound = None;
        }
        drop(entries);
        let is_repair = repairs.is_some();
        let run =
            Run { is_second_pass, is_repair, ..Run::new(plan.backend.simd(), runner.threads) };
        let date = run.date;
        journal.start(&header, sound, (!wanted.is_clear()).then_some(run))?;
        drop(claim);
        let result = |sums: &Sums, elapsed| {
            if *shard != Shard::WHOLE || is_repair {
                return Ok(None);
            }
            let count = runner.result(puzzle.size(), sums, elapsed)?;
            let checked_modulo_8 = modulo::check(self, puzzle, &plan, count.total)?;
            Ok(Some(Count { checked_modulo_8, ..count }))
        };
        if wanted.is_clear() {
            tell(Event::Saved(saved(&done)));
            return result(&sums, past.wall);
        }

        if !journal.is_locked() {
            tell(Event::Unlocked);
        }
        if !journal.is_synced() {
            tell(Event::Unsynced);
        }
        let mut pace = new_pace(stopwatch)?;
        let clocks = |pace: &mut Pace| {
            let times = pace.times();
            let own = RunClocks { core: times.core, age: date.elapsed().unwrap_or_default() };
            Clocks { elapsed: past.wall.saturating_add(times.wall), of_run: Some(own) }
        };
        let start = pace.progress(0.0);
        tell(Event::Progress(start));
        if past.work > 0.0 {
            tell(Event::Resumed(saved(&done)));
        }
        let outcome = runner.run(&wanted, |finished, share| {
            finished.iter().for_each(|&(unit, subtotal)| sums.add(unit, subtotal));
            done.extend(finished.iter().map(|&(unit, _)| unit));
            tell(Event::Progress(pace.progress(share)));
            // On a request to stop, what is finished goes to disk at once, while the workers wind down.
            journal.add(finished, clocks(&mut pace), self.cancel.is_cancelled())
        });
        let end = clocks(&mut pace);
        if matches!(outcome, Ok(()) | Err(Error::Cancelled)) {
            journal.finish(end)?;
            tell(Event::Saved(saved(&done)));
        }
        if matches!(outcome, Err(Error::Cancelled)) && done.is_disjoint(&wanted) {
            tell(no_unit_finished(start));
        }
        outcome?;
        result(&sums, end.elapsed)
    }
}
