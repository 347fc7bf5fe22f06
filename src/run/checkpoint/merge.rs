//! Adds up the files of one count, and recounts some of their units.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fixedbitset::FixedBitSet;

use super::format::{Entry, Header};
use super::reader::Reader;
use crate::run::plan::Plan;
use crate::run::pool::Runner;
use crate::run::progress::Pace;
use crate::run::shard::{Shard, deal};
use crate::run::unseeded_random;
use crate::{Counter, Engine, Error, Progress, Puzzle, Result, Simd, Subset};

/// What some files hold between them.
#[derive(Clone, Debug)]
pub struct Merged {
    /// The board.
    pub puzzle: Puzzle,
    /// Which solutions are counted.
    pub subset: Subset,
    /// The engine whose units the files record.
    pub engine: Engine,
    /// The version of those units.
    pub partition: u32,
    /// The number of shards.
    pub shards: usize,
    /// The count, if every unit is there.
    pub total: Option<u128>,
    /// With a total from the parity engine: all the solutions, by their number of dark queens.
    pub classes: Option<BTreeMap<usize, u128>>,
    /// The share of the work that is done. It is 1 only with a total.
    pub fraction_done: f64,
    /// The shards with units left, in order.
    pub missing: Vec<usize>,
}

struct Record {
    unit: usize,
    subtotal: u128,
    file: usize,
}

/// The units of files that belong together, in order and once each.
struct Collected {
    header: Header,
    plan: Plan,
    records: Vec<Record>,
    /// Every unit, in order and in ranges, and its shard.
    owners: Vec<(Range<usize>, usize)>,
}

/// `counter` sets up the plan, for anyone who goes on to run it.
fn collect(paths: &[PathBuf], counter: &Counter) -> Result<Collected> {
    let (mut first, mut records): (Option<(Header, Plan, &Path)>, _) = (None, Vec::new());
    let mut owners = Vec::new();
    for (file, path) in paths.iter().enumerate() {
        let mut reader = Reader::open(path)?;
        // A shard that was killed as it started has nothing to add.
        let Some(header) = reader.header()? else { continue };
        let (model, plan, model_path) = match &first {
            Some(first) => first,
            None => first.insert((header.clone(), header.plan(counter, path)?, path)),
        };
        if (&model.puzzle, model.engine) == (&header.puzzle, header.engine)
            && model.partition != header.partition
        {
            let cause = format!(
                "this file has partition {}, but {} has partition {}; count the shards of one kind again, into new files, with --partition {} or --partition {}",
                header.partition,
                model_path.display(),
                model.partition,
                header.partition.min(model.partition),
                header.partition.max(model.partition)
            );
            return Err(Error::WrongCheckpoint(path.clone(), cause));
        }
        if *model
            != (Header {
                shard: Shard { index: model.shard.index, ..header.shard },
                ..header.clone()
            })
        {
            let describe = |header: &Header| {
                format!("N = {}, {}, K = {}", header.puzzle.size(), header.engine, header.shard.of)
            };
            let cause = format!(
                "this file ({}) is not from the same run as {} ({}); board, --unique, engine and K must all agree",
                describe(&header),
                model_path.display(),
                describe(model)
            );
            return Err(Error::WrongCheckpoint(path.clone(), cause));
        }
        if owners.is_empty() {
            deal(&plan.strata, header.shard.of, |units, shard| owners.push((units, shard)));
        }
        let is_own = |unit: usize| {
            let owner = owners.get(owners.partition_point(|(units, _)| units.end <= unit));
            owner.is_some_and(|&(_, shard)| shard == header.shard.index)
        };
        reader.entries(&header, is_own, false, |entry| {
            if let Entry::Unit(unit, subtotal) = entry {
                records.push(Record { unit, subtotal, file });
            }
        })?;
    }
    let Some((header, plan, _)) = first else {
        let path = paths.first().cloned().unwrap_or_default();
        return Err(Error::DamagedCheckpoint(path, "no run has recorded anything here yet".into()));
    };
    records.sort_unstable_by_key(|record| (record.unit, record.file));
    if let Some([a, b]) = records
        .windows(2)
        .find(|pair| pair[0].unit == pair[1].unit && pair[0].subtotal != pair[1].subtotal)
    {
        let (unit, [a, b]) = (
            a.unit,
            [a, b].map(|record| format!("{} in {}", record.subtotal, paths[record.file].display())),
        );
        return Err(Error::Inconsistent(format!("unit {unit} is {a} but {b}; audit both files")));
    }
    records.dedup_by_key(|record| record.unit);
    Ok(Collected { header, plan, records, owners })
}

/// Adds up files in any order. Copies of a shard count once, and must agree.
pub fn merge(paths: &[PathBuf]) -> Result<Merged> {
    let Collected { header, plan, records, owners } = collect(paths, &Counter::new())?;
    let mut done = FixedBitSet::with_capacity(plan.units);
    done.extend(records.iter().map(|record| record.unit));
    let mut missing = FixedBitSet::with_capacity(header.shard.of + 1);
    let unfinished =
        owners.into_iter().filter(|(units, _)| !done.contains_all_in_range(units.clone()));
    missing.extend(unfinished.map(|(_, shard)| shard));
    let total = missing
        .is_clear()
        .then(|| plan.total(records.iter().map(|record| record.subtotal).sum()))
        .transpose()?;
    let fraction =
        plan.seconds_of(|units| done.count_ones(units)) / plan.seconds_of(|units| units.len());
    let sum = |units: Range<usize>| {
        let [start, end] = [units.start, units.end]
            .map(|unit| records.partition_point(|record| record.unit < unit));
        records[start..end].iter().map(|record| record.subtotal).sum()
    };
    Ok(Merged {
        classes: total.and_then(|_| plan.classes(header.puzzle.size(), sum)),
        partition: header.partition,
        puzzle: header.puzzle,
        subset: header.subset,
        engine: header.engine,
        shards: header.shard.of,
        total,
        fraction_done: if total.is_some() { 1.0 } else { fraction.min(0.9999) },
        missing: missing.ones().collect(),
    })
}

/// An audit that found no difference.
#[derive(Clone, Copy, Debug)]
pub struct Audited {
    /// The units that were recounted.
    pub recounted: usize,
    /// The units in the files.
    pub recorded: usize,
}

/// Recounts a random sample of recorded units by another path: the portable back end, with other
/// tiles, trees and batches. A difference is [`Error::Inconsistent`].
pub fn audit(
    paths: &[PathBuf],
    sample: usize,
    counter: &Counter,
    report: &mut dyn FnMut(Progress),
) -> Result<Audited> {
    let settings = counter.settings.by_another_path();
    let counter = Counter { settings, ..counter.clone().simd(Simd::Portable) };
    let Collected { plan, mut records, .. } = collect(paths, &counter)?;
    let (recorded, mut random) = (records.len(), unseeded_random());
    while records.len() > sample {
        records.swap_remove(random.rand_range(0..records.len() as u64) as usize);
    }
    records.sort_unstable_by_key(|record| record.unit);
    let mut wanted = FixedBitSet::with_capacity(plan.units);
    wanted.extend(records.iter().map(|record| record.unit));

    let (runner, start) = (Runner::new(&counter, &plan)?, std::time::Instant::now());
    let pace = Pace {
        earlier: (0.0, Duration::ZERO),
        to_do: plan.seconds_of(|units| wanted.count_ones(units)),
        threads: runner.threads,
    };
    runner.run(&wanted, |finished, share| {
        report(pace.progress(share, start.elapsed()));
        for &(unit, recount) in finished {
            let Record { subtotal, file, .. } =
                records[records.partition_point(|record| record.unit < unit)];
            if subtotal != recount {
                let path = paths[file].display();
                return Err(Error::Inconsistent(format!(
                    "{path}: unit {unit} is recorded as {subtotal} but recounts as {recount}"
                )));
            }
        }
        Ok(())
    })?;
    Ok(Audited { recounted: records.len(), recorded })
}
