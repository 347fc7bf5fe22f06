//! Looks at a run from outside, while it goes on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::collect::{Collected, Source};
use super::directory::RunDirectory;
use super::format::Header;
use super::lock;
use super::merge::Merged;
use super::provenance::Run;
use crate::run::plan::Plan;
use crate::{Counter, Result};

/// How a run stands. Shards are those of [`Merged::shards`], and each is in one list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// What the files hold.
    pub merged: Merged,
    /// The shards with no unit left.
    pub done: Vec<usize>,
    /// The others whose file some process is writing.
    pub running: Vec<usize>,
    /// The others that have a file.
    pub stopped: Vec<usize>,
    /// Those that have none.
    pub missing: Vec<usize>,
    /// The threads that are at work, as far as their files tell.
    pub threads: usize,
    /// Those of them that can run at once.
    pub cores: usize,
    /// The core time of the whole count by the engine's model, by which counts can be weighed.
    pub modelled_core_seconds: f64,
    /// The core time for the rest, once enough units are done to show a pace. That is of the kinds of machine that are at
    /// work, or that started last.
    pub core_seconds_left: Option<f64>,
}

/// Reads the checkpoints of one count, which may be being written.
/// It takes what [`merge`](crate::merge) takes.
///
/// ```
/// use queens::{Counter, Puzzle, Recording, Shard};
///
/// # let directory = tempfile::tempdir().unwrap();
/// # let file = directory.path().join("1.ckpt");
/// let recording = Recording::new(&file).shard(Shard::new(1, 3)?);
/// Counter::new().count_recorded(&Puzzle::new(12)?, &recording, |_| ())?;
/// let status = queens::status([&file])?;
/// assert_eq!((status.done, status.missing), (vec![1], vec![2, 3]));
/// # Ok::<(), queens::Error>(())
/// ```
pub fn status(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Status> {
    of_files(&RunDirectory::expand(paths)?, None)
}

/// If no file has a header yet, `unwritten` is the one that they would get.
pub(super) fn of_files(paths: &[PathBuf], unwritten: Option<(Header, Plan)>) -> Result<Status> {
    // Locks are looked at first, so that a shard that ends meanwhile shows as done, not as stopped.
    let is_locked: Vec<bool> = paths.iter().map(|path| lock::is_held(path)).collect();
    let all = match unwritten {
        Some((header, plan)) => Collected::empty(paths, header, plan),
        None => Collected::read(paths, &Counter::new())?,
    };
    let merged = all.merged()?;

    let (mut with_files, mut running) = (BTreeSet::new(), BTreeSet::new());
    let mut at_work: Vec<&Run> = Vec::new();
    for ((shard, activity), is_locked) in all.shards.iter().zip(&all.activities).zip(is_locked) {
        let index = shard.filter(|shard| shard.of == merged.shards).map(|shard| shard.index);
        with_files.extend(index);
        if is_locked || (merged.total.is_none() && activity.doubt(SystemTime::now()).is_some()) {
            running.extend(index);
            at_work.extend(&activity.run);
        }
    }
    let unfinished =
        |keep: &dyn Fn(&usize) -> bool| merged.missing.iter().copied().filter(keep).collect();
    let left = (1.0 - merged.fraction_done) * all.plan.all_seconds();
    Ok(Status {
        done: (1..=merged.shards)
            .filter(|shard| merged.missing.binary_search(shard).is_err())
            .collect(),
        running: unfinished(&|shard| running.contains(shard)),
        stopped: unfinished(&|shard| with_files.contains(shard) && !running.contains(shard)),
        missing: unfinished(&|shard| !with_files.contains(shard)),
        threads: at_work.iter().map(|run| run.threads).sum(),
        cores: at_work.iter().map(|run| run.cores).sum(),
        modelled_core_seconds: all.plan.all_seconds(),
        core_seconds_left: present_pace(&all, &at_work).map(|pace| left * pace),
        merged,
    })
}

/// A count may have moved to machines of another speed. So this is the pace of all the runs that had the
/// CPU and the back end of one at work, or else of the newest. Until those have a unit, any run serves.
fn present_pace(all: &Collected, at_work: &[&Run]) -> Option<f64> {
    fn kind(run: &Run) -> (&str, Option<&str>, &str) {
        (&run.cpu, run.cpu_id.as_deref(), &run.simd)
    }
    let runs = all.sources.iter().filter_map(|source| source.run.as_ref());
    let newest = runs.max_by_key(|run| run.date).filter(|_| at_work.is_empty());
    let kinds: BTreeSet<_> = at_work.iter().copied().chain(newest).map(kind).collect();
    let is_alike =
        |source: &Source| source.run.as_ref().is_some_and(|run| kinds.contains(&kind(run)));
    pace(all, is_alike).or_else(|| pace(all, |_| true))
}

/// The core-seconds that some runs took for each modelled one, if they have done enough to tell.
fn pace(all: &Collected, is_chosen: impl Fn(&Source) -> bool) -> Option<f64> {
    /// Units that the model takes for equals may differ fiftyfold, so fewer say little.
    const LEAST_UNITS: usize = 32;
    let sources = || all.sources.iter().filter(|source| is_chosen(source));
    let units: usize = sources().map(|source| source.timed.units).sum();
    let worked: f64 = sources().map(|source| source.timed.modelled_seconds).sum();
    let taken: f64 = sources().map(|source| source.core_time.as_secs_f64()).sum();
    let is_enough = units >= LEAST_UNITS.min(all.plan.units.div_ceil(2));
    (is_enough && worked > 0.0 && taken > 0.0).then(|| taken / worked)
}
