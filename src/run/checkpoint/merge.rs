//! Adds up the files of one count.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use fixedbitset::FixedBitSet;
use sha2::{Digest, Sha256};

use super::collect::{Collected, Origin, Record};
use super::directory::RunDirectory;
use super::provenance::Run;
use super::verdict::Suspect;
use crate::published::check_symmetry;
use crate::run::modulo;
use crate::run::sums::Sums;
use crate::{Counter, Engine, Puzzle, Result, Subset};

/// What some checkpoints hold between them: see [`merge`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The board.
    pub puzzle: Puzzle,
    /// Which solutions are counted.
    pub subset: Subset,
    /// The engine whose units the files record.
    pub engine: Engine,
    /// The version of those units.
    pub partition: u32,
    /// The number of shards. Where the files differ in it, that of those that hold the most work.
    pub shards: usize,
    /// Those of them with units left, in order.
    pub missing: Vec<usize>,
    /// The count, if every unit is there.
    pub total: Option<u128>,
    /// As [`Count::checked_modulo_8`](crate::Count::checked_modulo_8).
    pub checked_modulo_8: bool,
    /// With a total from the parity engine: all the solutions, by their number of dark queens.
    pub classes: Option<BTreeMap<usize, u128>>,
    /// With a total: the SHA-256, in hex, of a line `UNIT SUBTOTAL` for each unit in order.
    pub digest: Option<String>,
    /// The share of the work that is done. It is 1 only with a total.
    pub fraction_done: f64,
    /// The share of the work that two separate runs agree on. A copy of a file is no second run.
    pub counted_twice: f64,
    /// The share of the work on which a first and a [second pass](Counter::second_pass) agree.
    pub counted_by_both_passes: f64,
    /// The records that a [`repair`](crate::repair) has shown to be wrong. They count for nothing.
    pub set_aside: Vec<Suspect>,
    /// The CPU time of all the runs. One that recorded none counts as its wall time, times its
    /// [`Run::cores`].
    pub core_seconds: f64,
    /// The runs that the files name, oldest first.
    pub runs: Vec<Run>,
}

/// Adds up the checkpoints of one count, in any order and with any numbers of shards. A unit that is
/// in several counts once, and a difference is [`Error::Inconsistent`](crate::Error::Inconsistent).
/// A directory stands for the `*.ckpt` files in it and below it.
/// An unfinished count is no error: it has no [`Merged::total`].
///
/// [`Counter::count_recorded`] has an example.
pub fn merge(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Merged> {
    let paths = RunDirectory::expand(paths)?;
    let all = Collected::read(&paths, &Counter::new())?;
    let mut merged = all.merged()?;
    if let Some(total) = merged.total {
        let counter = Counter::new().subset(merged.subset);
        merged.checked_modulo_8 = modulo::check(&counter, &merged.puzzle, &all.plan, total)?;
    }
    Ok(merged)
}

/// Every record that makes [`merge`] fail by differing from another, in the order of their units.
pub fn disputes(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Suspect>> {
    Ok(Collected::with_disputes(&RunDirectory::expand(paths)?, &Counter::new())?.disputed)
}

/// The [`Merged::digest`] of some checkpoints, if they hold every unit. Unlike [`merge`], it takes a
/// run whose total fails its checks, so that a report of the fault can say which run it is about.
///
/// ```
/// use queens::{Counter, Puzzle, Recording};
///
/// # let directory = tempfile::tempdir().unwrap();
/// # let file = directory.path().join("8.ckpt");
/// Counter::new().count_recorded(&Puzzle::new(8)?, &Recording::new(&file), |_| ())?;
/// assert_eq!(queens::digest([&file])?, queens::merge([&file])?.digest);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn digest(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Option<String>> {
    Ok(Collected::read(&RunDirectory::expand(paths)?, &Counter::new())?.digest())
}

impl Collected<'_> {
    pub(super) fn merged(&self) -> Result<Merged> {
        let Collected { header, plan, sources, .. } = self;
        let [mut done, mut twice, mut by_both] = [plan.units; 3].map(FixedBitSet::with_capacity);
        let is_told =
            |record: &&Record| !matches!(sources[record.source as usize].origin, Origin::Lost(_));
        for records in self.units() {
            done.insert(records[0].unit);
            twice.set(records[0].unit, records.iter().filter(is_told).count() > 1);
            by_both.set(records[0].unit, self.has_both_passes(records.iter()));
        }
        // A count with no units is finished only once a file says so.
        let is_complete = done.is_full() && self.shards.iter().any(Option::is_some);
        let total = is_complete.then(|| plan.total(self.sum(0..plan.units))).transpose()?;
        if let Some(total) =
            total.filter(|_| header.puzzle.is_plain() && header.subset == Subset::All)
        {
            check_symmetry(header.puzzle.size(), total)?;
        }
        let share = |units: &FixedBitSet| match units.is_full() {
            true => 1.0,
            false => {
                (plan.seconds_of(|range| units.count_ones(range)) / plan.all_seconds()).min(0.9999)
            }
        };

        let shards = self.main_deal();
        let mut missing = FixedBitSet::with_capacity(shards + 1);
        let unfinished = self.deals[&shards]
            .iter()
            .filter(|(units, _)| !done.contains_all_in_range(units.clone()));
        missing.extend(unfinished.map(|&(_, shard)| shard));
        let mut runs: Vec<Run> = sources.iter().filter_map(|source| source.run.clone()).collect();
        runs.sort_by_key(|run| run.date);
        Ok(Merged {
            puzzle: header.puzzle.clone(),
            subset: header.subset,
            engine: header.engine,
            partition: header.partition.number(),
            shards,
            missing: missing.ones().collect(),
            total,
            checked_modulo_8: false,
            classes: total.and_then(|_| {
                Sums::of(plan, |units| self.sum(units)).classes(header.puzzle.size())
            }),
            digest: self.digest(),
            fraction_done: share(&done),
            counted_twice: if plan.units == 0 { 0.0 } else { share(&twice) },
            counted_by_both_passes: if plan.units == 0 { 0.0 } else { share(&by_both) },
            set_aside: self.set_aside.clone(),
            core_seconds: sources.iter().map(|source| source.core_time.as_secs_f64()).sum(),
            runs,
        })
    }

    fn sum(&self, units: Range<usize>) -> u128 {
        let [start, end] = [units.start, units.end]
            .map(|unit| self.records.partition_point(|record| record.unit < unit));
        self.records[start..end]
            .chunk_by(|a, b| a.unit == b.unit)
            .map(|records| records[0].subtotal)
            .sum()
    }

    /// The number of shards whose files hold the most work.
    fn main_deal(&self) -> usize {
        let mut seconds: BTreeMap<usize, f64> =
            self.deals.keys().map(|&shards| (shards, 0.0)).collect();
        for record in
            self.records.iter().filter(|record| self.deals.len() > 1 && !self.is_repair(record))
        {
            let shards = self.shards[record.file as usize].map_or(1, |shard| shard.of);
            *seconds.entry(shards).or_default() += self.plan.seconds(record.unit);
        }
        seconds.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(1, |(shards, _)| shards)
    }

    /// Only a finished count has one.
    pub(super) fn digest(&self) -> Option<String> {
        if self.units().count() < self.plan.units {
            return None;
        }
        let (mut hasher, mut line) = (Sha256::new(), Vec::new());
        for records in self.units() {
            line.clear();
            _ = writeln!(line, "{} {}", records[0].unit, records[0].subtotal);
            hasher.update(&line);
        }
        Some(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }
}
