//! Counts that record each finished unit in a file, so that they can be resumed, split across
//! machines, merged and audited. `docs/checkpoint-format.md` describes the file.

mod activity;
mod audit;
mod collect;
mod format;
mod journal;
mod lock;
mod merge;
mod provenance;
mod reader;
mod status;

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

pub use audit::{Audit, Audited, audit};
use fixedbitset::FixedBitSet;
pub use merge::{Merged, digest, merge};
pub use provenance::Run;
pub use status::{Status, status};

use super::modulo;
use super::plan::Plan;
use super::pool::Runner;
use super::progress::Pace;
use super::shard::Shard;
use crate::engine::Scope;
use crate::{Count, Counter, Error, Progress, Puzzle, Result, Simd};
use activity::{Activity, wait_for_silence};
use format::{Entry, FORMAT, Header};
use journal::Journal;
use reader::Reader;

/// Where and what to record: see [`Counter::count_recorded`].
#[derive(Clone, Debug)]
pub struct Recording {
    path: PathBuf,
    shard: Shard,
    salvage: bool,
}

impl Recording {
    /// The whole count, in this checkpoint. It is made if it is missing or empty.
    pub fn new(path: impl Into<PathBuf>) -> Recording {
        Recording { path: path.into(), shard: Shard::WHOLE, salvage: false }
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
    /// The file was damaged, and a copy of it as it was is here.
    Salvaged(PathBuf),
}

/// What a file already holds.
struct Earlier {
    done: FixedBitSet,
    sum: u128,
    time: Duration,
    activity: Activity,
    /// Its entries, if it is to be salvaged.
    entries: Vec<Entry>,
}

impl Earlier {
    fn read(
        reader: Option<&mut Reader>,
        header: &Header,
        own: &FixedBitSet,
        salvage: bool,
    ) -> Result<Earlier> {
        let done = FixedBitSet::with_capacity(header.units);
        let mut earlier = Earlier {
            done,
            sum: 0,
            time: Duration::ZERO,
            activity: Activity::default(),
            entries: Vec::new(),
        };
        let Some(reader) = reader else { return Ok(earlier) };
        reader.entries(
            header,
            |unit| own.contains(unit),
            salvage,
            |entry| {
                earlier.activity.note(&entry);
                match entry {
                    Entry::Unit(unit, subtotal) => {
                        earlier.done.insert(unit);
                        earlier.sum += subtotal;
                    }
                    Entry::Time(elapsed) => earlier.time = elapsed,
                    Entry::Run(_) => {}
                }
                earlier.entries.extend(salvage.then_some(entry));
            },
        )?;
        Ok(earlier)
    }
}

impl Counter {
    /// Starts or resumes a count that keeps its progress in a file, and calls `tell` on this thread.
    /// A file that has started fixes the engine and the partition.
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
        let mut start = Instant::now();
        let Recording { path, shard, salvage } = recording;
        let existing = Journal::open(path)?;
        let mut reader = existing.as_ref().map(Journal::reader).transpose()?;
        let (header, plan) = self.header_and_plan(puzzle, recording, reader.as_mut())?;
        let runner = Runner::new(self, &plan)?;
        let mut wanted = shard.units(&plan.strata, plan.units);
        let Earlier { mut done, mut sum, time, activity, entries } =
            Earlier::read(reader.as_mut(), &header, &wanted, *salvage)?;
        let own_seconds = plan.seconds_of(|units| wanted.count_ones(units));
        wanted.difference_with(&done);
        let saved = |done: &FixedBitSet| {
            (plan.seconds_of(|units| done.count_ones(units)) / own_seconds).min(0.9999)
        };
        let (before, to_do) = (
            plan.seconds_of(|units| done.count_ones(units)),
            plan.seconds_of(|units| wanted.count_ones(units)),
        );
        let pace = Pace { earlier: (before, time), to_do, resources: runner.resources() };

        let doubt = activity.doubt(SystemTime::now()).filter(|_| !wanted.is_clear());
        if let (Some(doubt), Some(reader)) = (doubt, &reader) {
            tell(Event::Waiting(doubt));
            tell(Event::Saved(saved(&done)));
            let tick = || tell(Event::Progress(pace.progress(0.0, Duration::ZERO)));
            wait_for_silence(path, reader.position(), doubt, &self.cancel, tick)?;
            start = Instant::now();
        }

        let mut journal = existing.map_or_else(|| Journal::create(path), Ok)?;
        let mut sound = reader.as_ref().map(Reader::sound_length);
        if reader.is_some_and(|reader| reader.skipped_damage()) {
            tell(Event::Salvaged(journal.replace(&header, &entries)?));
            sound = None;
        }
        drop(entries);
        let run = (!wanted.is_clear()).then(|| Run::new(plan.backend.simd(), runner.threads));
        journal.start(&header, sound, run)?;
        let result = |sum, elapsed| {
            if *shard != Shard::WHOLE {
                return Ok(None);
            }
            let count = runner.result(plan.total(sum)?, elapsed);
            let checked_modulo_8 = modulo::check(self, puzzle, &plan, count.total)?;
            Ok(Some(Count { checked_modulo_8, ..count }))
        };
        if wanted.is_clear() {
            return result(sum, time);
        }

        if !journal.is_locked() {
            tell(Event::Unlocked);
        }
        if !journal.is_synced() {
            tell(Event::Unsynced);
        }
        tell(Event::Progress(pace.progress(0.0, start.elapsed())));
        if before > 0.0 {
            tell(Event::Resumed(before / (before + to_do)));
        }
        let outcome = runner.run(&wanted, |finished, share| {
            sum += finished.iter().map(|&(_, subtotal)| subtotal).sum::<u128>();
            done.extend(finished.iter().map(|&(unit, _)| unit));
            let progress = pace.progress(share, start.elapsed());
            tell(Event::Progress(progress));
            // On a request to stop, what is finished goes to disk at once, while the workers wind down.
            journal.add(finished, progress.elapsed, self.cancel.is_cancelled())
        });
        let elapsed = time.saturating_add(start.elapsed());
        if matches!(outcome, Ok(()) | Err(Error::Cancelled)) {
            journal.finish(elapsed)?;
        }
        if let Err(Error::Cancelled) = outcome {
            tell(Event::Saved(saved(&done)));
        }
        outcome?;
        result(sum, elapsed)
    }

    /// Does all that [`Counter::count_recorded`] would before it counts, but for what depends on this
    /// machine. It checks the board and the file, and writes the header if there is none. So a job
    /// for a cluster can be checked before it is queued.
    ///
    /// ```
    /// use queens::{Counter, Puzzle, Recording};
    ///
    /// # let directory = tempfile::tempdir().unwrap();
    /// # let file = directory.path().join("20.ckpt");
    /// Counter::new().prepare(&Puzzle::new(20)?, &Recording::new(&file))?;
    /// assert_eq!(queens::status([&file])?.stopped, [1]);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn prepare(&self, puzzle: &Puzzle, recording: &Recording) -> Result<()> {
        let cap = self.memory.unwrap_or(u64::MAX);
        let counter = self.clone().simd(Simd::Auto).memory(cap);
        let existing = Journal::open(&recording.path)?;
        let mut reader = existing.as_ref().map(Journal::reader).transpose()?;
        let (header, plan) = counter.header_and_plan(puzzle, recording, reader.as_mut())?;
        let least = plan.memory(counter.threads.unwrap_or(1)).least;
        if cap < least {
            return Err(Error::MemoryTooSmall(least));
        }
        if reader.as_ref().is_some_and(Reader::skipped_damage) {
            return Ok(());
        }
        let mut journal = existing.map_or_else(|| Journal::create(&recording.path), Ok)?;
        journal.start(&header, reader.as_ref().map(Reader::sound_length), None)
    }

    /// Those of the file, if it has a header, and otherwise new ones.
    fn header_and_plan(
        &self,
        puzzle: &Puzzle,
        recording: &Recording,
        mut reader: Option<&mut Reader>,
    ) -> Result<(Header, Plan)> {
        let Recording { path, shard, salvage } = recording;
        let recorded = match reader.as_mut().map(|reader| reader.header()) {
            Some(Err(Error::DamagedCheckpoint(..))) if *salvage => None,
            header => header.transpose()?.flatten(),
        };
        if let Some(header) = recorded {
            header
                .check_same_count(puzzle, self.subset, *shard)
                .map_err(|cause| Error::WrongCheckpoint(path.clone(), cause))?;
            let plan = header.plan(self, path)?;
            return Ok((header, plan));
        }
        let mut counter = self.for_checkpoints();
        let plan = if *shard == Shard::WHOLE {
            Plan::that_fits(&counter, puzzle)?
        } else {
            counter.settings.scope = Scope::Shard;
            Plan::new(&counter, puzzle)?
        };
        let Plan { engine, partition, orientation, units, .. } = plan;
        let header = Header {
            format: FORMAT,
            puzzle: puzzle.clone(),
            subset: self.subset,
            engine,
            partition,
            orientation,
            units,
            shard: *shard,
        };
        // The entries under a damaged header are sealed to it, so its format must be found again.
        let older = Header { format: 1, ..header.clone() };
        let is_older =
            reader.is_some_and(|reader| reader.skipped_damage() && reader.is_sealed_by(&older));
        Ok((if is_older { older } else { header }, plan))
    }
}
