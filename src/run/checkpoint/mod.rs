//! Counts that record each finished unit in a file, so that they can be resumed, split across
//! machines, merged and audited. `docs/checkpoint-format.md` describes the file.

mod format;
mod journal;
mod merge;
mod reader;

use std::path::PathBuf;
use std::time::Instant;

use fixedbitset::FixedBitSet;
pub use merge::{Audited, Merged, audit, merge};

use super::plan::Plan;
use super::pool::Runner;
use super::progress::Pace;
use super::shard::Shard;
use crate::{Count, Counter, Error, Progress, Puzzle, Result};
use format::{Entry, Header};
use journal::Journal;
use reader::Reader;

/// Where and what to record.
#[derive(Clone, Debug)]
pub struct Recording {
    /// The checkpoint. It is made if it is missing or empty.
    pub path: PathBuf,
    /// The part of the count to do.
    pub shard: Shard,
    /// Whether to go on from a damaged file's sound records.
    pub salvage: bool,
}

/// Something that a user should hear of.
#[derive(Debug)]
pub enum Event {
    /// As in any count.
    Progress(Progress),
    /// The file had this share of the work done.
    Resumed(f64),
    /// The file system has no locks, so nothing keeps a second writer out.
    Unlocked,
    /// The file was damaged, and a copy of it as it was is here.
    Salvaged(PathBuf),
}

/// Starts or resumes a recorded count. There is a count only for [`Shard::WHOLE`]: a shard's result
/// is its file. [`Error::Cancelled`] means that all finished units are saved.
pub fn count_recorded(
    counter: &Counter,
    puzzle: &Puzzle,
    recording: &Recording,
    tell: &mut dyn FnMut(Event),
) -> Result<Option<Count>> {
    let start = Instant::now();
    let Recording { path, shard, salvage } = recording;
    let existing = Journal::open(path)?;
    let mut reader = existing.as_ref().map(Journal::reader).transpose()?;
    let recorded = match reader.as_mut().map(Reader::header) {
        Some(Err(Error::DamagedCheckpoint(..))) if *salvage => None,
        header => header.transpose()?.flatten(),
    };
    let plan = match &recorded {
        Some(header) => {
            header
                .check_same_count(puzzle, counter.subset, *shard)
                .map_err(|cause| Error::WrongCheckpoint(path.clone(), cause))?;
            header.plan(counter, path)?
        }
        None => Plan::new(counter, puzzle, true)?,
    };
    let header = Header {
        puzzle: puzzle.clone(),
        subset: counter.subset,
        engine: plan.engine,
        partition: plan.partition,
        units: plan.units,
        shard: *shard,
    };
    let runner = Runner::new(counter, &plan)?;

    let own = shard.units(&plan.strata, plan.units);
    let (mut done, mut sum) = (FixedBitSet::with_capacity(plan.units), 0u128);
    let mut kept = Vec::new();
    let mut earlier = Default::default();
    let mut journal = match existing.zip(reader) {
        None => Journal::create(path)?,
        Some((mut journal, mut reader)) => {
            reader.entries(
                &header,
                |unit| own.contains(unit),
                *salvage,
                |entry| {
                    match entry {
                        Entry::Unit(unit, subtotal) => (_, sum) = (done.put(unit), sum + subtotal),
                        Entry::Time(elapsed) => earlier = elapsed,
                    }
                    kept.extend(salvage.then_some(entry));
                },
            )?;
            if reader.skipped_damage() {
                tell(Event::Salvaged(journal.replace(&header, &kept)?));
            } else {
                journal.keep(reader.sound_length())?;
            }
            journal
        }
    };
    drop(kept);
    journal.start(&header)?;
    if !journal.is_locked() {
        tell(Event::Unlocked);
    }

    let mut wanted = own;
    wanted.difference_with(&done);
    let [before, to_do] =
        [&done, &wanted].map(|units| plan.seconds_of(|range| units.count_ones(range)));
    if before > 0.0 {
        tell(Event::Resumed(before / (before + to_do)));
    }
    let pace = Pace { earlier: (before, earlier), to_do, threads: runner.threads };
    let outcome = runner.run(&wanted, |finished, share| {
        sum += finished.iter().map(|&(_, subtotal)| subtotal).sum::<u128>();
        let progress = pace.progress(share, start.elapsed());
        tell(Event::Progress(progress));
        // On a request to stop, what is finished goes to disk at once, while the workers wind down.
        journal.add(finished, progress.elapsed, counter.cancel.is_cancelled())
    });
    let elapsed = if wanted.is_clear() { earlier } else { earlier.saturating_add(start.elapsed()) };
    if !matches!(outcome, Err(Error::Io(..))) {
        journal.add(&[], elapsed, true)?;
    }
    outcome?;
    (*shard == Shard::WHOLE).then(|| Ok(runner.result(plan.total(sum)?, elapsed))).transpose()
}
