//! Checks recorded units in two ways: by counting them again, which catches a bad machine, and by
//! putting a few of their terms to a plain search, which catches a bad method.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use fixedbitset::FixedBitSet;
use oorandom::Rand64;
use rayon::prelude::*;

use super::collect::{Collected, Record};
use crate::board::Orientation;
use crate::engine::{Term, textbook};
use crate::run::plan::Plan;
use crate::run::pool::{self, Runner};
use crate::run::progress::Pace;
use crate::{Counter, Error, Progress, Puzzle, Result, Simd};

/// The most units whose terms are searched. A fault of the method shows in most of them.
const MOST_SEARCHED: usize = 64;

/// Which units to check.
#[derive(Clone, Debug)]
pub struct Audit {
    /// How many to draw, of those that the other fields leave.
    pub sample: usize,
    /// The same seed on the same files draws the same units and terms.
    pub seed: u64,
    /// Only these, unless there are none.
    pub units: Vec<usize>,
    /// Only those that a run on this host counted.
    pub host: Option<String>,
}

/// An audit that found no difference.
#[derive(Clone, Debug)]
pub struct Audited {
    /// The units that were recounted, in order.
    pub units: Vec<usize>,
    /// The units in the files, or of the host.
    pub recorded: usize,
    /// The terms that were compared with a plain search.
    pub terms: usize,
    /// Those of [`Audit::units`] that were not recorded, so that nothing was checked.
    pub absent: Vec<usize>,
}

/// Recounts some recorded units by another path: the portable back end, with other lists, trees and
/// batches. Before that, it takes random terms of them through the usual lists and kernels, and
/// compares those with a plain search. A difference is [`Error::Inconsistent`].
pub fn audit(
    paths: &[PathBuf],
    audit: &Audit,
    counter: &Counter,
    report: &mut dyn FnMut(Progress),
) -> Result<Audited> {
    let other = Counter {
        settings: counter.settings.by_another_path(),
        ..counter.clone().simd(Simd::Portable)
    };
    let all = Collected::read(paths, &other)?;
    let is_of_host = |record: &&Record| {
        audit
            .host
            .as_ref()
            .is_none_or(|host| all.run_of(record).is_some_and(|run| run.host == *host))
    };
    let mut records: Vec<&Record> =
        all.units().filter_map(|records| records.iter().find(is_of_host)).collect();
    let recorded = records.len();
    let is_absent =
        |unit: &usize| records.binary_search_by_key(unit, |record| record.unit).is_err();
    let absent: Vec<usize> = audit.units.iter().copied().filter(is_absent).collect();
    records.retain(|record| {
        absent.is_empty() && (audit.units.is_empty() || audit.units.contains(&record.unit))
    });

    let (mut random, sample) = (Rand64::new(audit.seed.into()), audit.sample.min(records.len()));
    for place in 0..sample {
        let drawn = random.rand_range(place as u64..records.len() as u64);
        records.swap(place, drawn as usize);
    }
    records.truncate(sample);
    let searched: Vec<usize> =
        records.iter().take(MOST_SEARCHED).map(|record| record.unit).collect();
    // The terms of a recast board are of its turned lines. Reducing it changed none of them.
    let puzzle =
        all.header.puzzle.oriented(all.header.orientation.unwrap_or(Orientation::AS_GIVEN));
    let terms = search_terms(
        counter,
        &all.header.plan(counter, &paths[0])?,
        &puzzle,
        &searched,
        audit.seed,
    )?;
    records.sort_unstable_by_key(|record| record.unit);
    recount(&other, &all, &records, report)?;
    Ok(Audited {
        units: records.iter().map(|record| record.unit).collect(),
        recorded,
        terms,
        absent,
    })
}

/// Gives the number of terms that were compared.
fn search_terms(
    counter: &Counter,
    plan: &Plan,
    puzzle: &Puzzle,
    units: &[usize],
    seed: u64,
) -> Result<usize> {
    let runner = Runner::new(counter, plan)?;
    let threads = runner.threads.min(units.len().max(1));
    let check = |&unit: &usize| {
        if counter.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let (part, mut random) =
            (plan.part_of(unit), Rand64::new(u128::from(seed) << 64 | unit as u128));
        let memory = part.work.memory(1).least + runner.spare_memory() / threads as u64;
        let Some((terms, counted)) = part.work.sample_terms(unit - part.first, &mut random, memory)
        else {
            return Ok(0);
        };
        let search = |term: &Term| {
            term.weight * textbook::count_split(puzzle, term.rows, term.columns, term.is_dark)
        };
        let searched: u128 = terms.iter().map(search).sum();
        if searched != counted {
            return Err(Error::Inconsistent(format!(
                "some terms of unit {unit} come to {counted}, but a plain search gives {searched}; the method is at fault, or this machine"
            )));
        }
        Ok(terms.len())
    };
    pool::start(threads, &[])?.install(|| units.par_iter().map(check).sum())
}

fn recount(
    counter: &Counter,
    all: &Collected,
    records: &[&Record],
    report: &mut dyn FnMut(Progress),
) -> Result<()> {
    let mut wanted = FixedBitSet::with_capacity(all.plan.units);
    wanted.extend(records.iter().map(|record| record.unit));
    let (runner, start) = (Runner::new(counter, &all.plan)?, Instant::now());
    let to_do = all.plan.seconds_of(|units| wanted.count_ones(units));
    let pace = Pace { earlier: (0.0, Duration::ZERO), to_do, resources: runner.resources() };
    runner.run(&wanted, |finished, share| {
        report(pace.progress(share, start.elapsed()));
        for &(unit, recount) in finished {
            let record = records[records.partition_point(|record| record.unit < unit)];
            if record.subtotal != recount {
                let (path, subtotal, host) = (all.paths[record.file as usize].display(), record.subtotal, all.host(record));
                return Err(Error::Inconsistent(format!("{path}: unit {unit} is recorded as {subtotal} ({host}) but recounts as {recount}")));
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Fault;
    use crate::{Engine, Recording, Shard};

    /// The fault is in the count and in the audit alike, as one in the program would be.
    #[test]
    fn a_fault_in_a_list_a_kernel_or_the_mixing_is_caught_by_the_plain_search() {
        let faults = [None, Some(Fault::List), Some(Fault::Kernel), Some(Fault::Mixing)];
        for (fault, partition) in faults.into_iter().flat_map(|fault| [(fault, 1), (fault, 2)]) {
            let directory = tempfile::tempdir().unwrap();
            let paths = [directory.path().join("c")];
            let mut counter = Counter::new().engine(Engine::Parity).partition(partition);
            counter.settings.tuning.fault = fault;
            let recording = Recording::new(&paths[0]).shard(Shard::new(1, 2).unwrap());
            counter.count_recorded(&Puzzle::new(16).unwrap(), &recording, |_| ()).unwrap();
            let some = Audit { sample: 32, seed: 1, units: Vec::new(), host: None };
            match (audit(&paths, &some, &counter, &mut |_| ()), fault, partition) {
                (Ok(audited), None, _) | (Ok(audited), Some(Fault::Mixing), 1) => {
                    assert!(audited.terms >= 32)
                }
                (Err(Error::Inconsistent(cause)), Some(_), _) => {
                    assert!(cause.contains("plain search"), "{cause}")
                }
                other => panic!("{other:?}"),
            }
        }
    }
}
