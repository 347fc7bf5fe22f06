//! Checks recorded units in two ways: by counting them again, which catches a bad machine, and by
//! putting a few of their terms to a plain search, which catches a bad method.

use std::path::Path;

use fixedbitset::FixedBitSet;
use oorandom::Rand64;
use rayon::prelude::*;

use super::collect::{Collected, Record};
use super::directory::RunDirectory;
use super::verdict::{Suspect, and_more};
use crate::board::Orientation;
use crate::engine::{Term, textbook};
use crate::run::fresh_seed;
use crate::run::plan::Plan;
use crate::run::pool::{self, Runner};
use crate::run::progress::{Pace, Past};
use crate::run::stopwatch::Stopwatch;
use crate::{Counter, Error, Progress, Puzzle, Result};

/// The most units whose terms are searched. A fault of the method shows in most of them.
const MOST_SEARCHED: usize = 64;

/// Which units to check, and with what: see [`audit`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Audit {
    sample: usize,
    seed: u64,
    units: Vec<usize>,
    host: Option<String>,
    pub(super) counter: Counter,
}

impl Default for Audit {
    fn default() -> Audit {
        Audit {
            sample: 16,
            seed: fresh_seed(),
            units: Vec::new(),
            host: None,
            counter: Counter::new(),
        }
    }
}

impl Audit {
    /// A new random sample of 16 units.
    pub fn new() -> Audit {
        Audit::default()
    }

    /// How many units to draw. `usize::MAX` takes them all.
    pub fn sample(self, sample: usize) -> Audit {
        Audit { sample, ..self }
    }

    /// The same seed on the same files draws the same units and terms.
    pub fn seed(self, seed: u64) -> Audit {
        Audit { seed, ..self }
    }

    /// Checks just these units, and all of them.
    pub fn units(self, units: impl IntoIterator<Item = usize>) -> Audit {
        Audit { units: units.into_iter().collect(), sample: usize::MAX, ..self }
    }

    /// Takes only units that a run on this host counted.
    pub fn host(self, host: impl Into<String>) -> Audit {
        Audit { host: Some(host.into()), ..self }
    }

    /// Gives the threads, the back end, the memory cap and the cancel token.
    pub fn counter(self, counter: Counter) -> Audit {
        Audit { counter, ..self }
    }

    /// One record of each unit that the host counted, in order.
    fn records_of<'a>(&self, all: &'a Collected) -> Vec<&'a Record> {
        let is_of_host = |record: &&Record| match &self.host {
            Some(host) => all.run_of(record).is_some_and(|run| run.host == *host),
            None => true,
        };
        all.units().filter_map(|records| records.iter().find(is_of_host)).collect()
    }

    /// All the units of the host or of the list, if it has either.
    pub(super) fn named(&self, all: &Collected) -> Result<Vec<usize>> {
        if self.host.is_none() && self.units.is_empty() {
            return Ok(Vec::new());
        }
        let mut records = self.records_of(all);
        // A host whose every record has been set aside has nothing left to repair.
        if records.is_empty() && all.set_aside.iter().any(|wrong| wrong.host == self.host) {
            return Ok(Vec::new());
        }
        records = self.clone().sample(usize::MAX).draw(records)?;
        Ok(records.iter().map(|record| record.unit).collect())
    }

    /// The records to check, in the order in which they were drawn. There is at least one.
    fn draw<'a>(&self, mut records: Vec<&'a Record>) -> Result<Vec<&'a Record>> {
        let none = |what: String| {
            let host =
                self.host.as_ref().map_or(String::new(), |host| format!(" from host {host:?}"));
            Err(Error::NothingToCheck(format!("these files record {what}{host}")))
        };
        for unit in &self.units {
            if records.binary_search_by_key(unit, |record| record.unit).is_err() {
                return none(format!("no unit {unit}"));
            }
        }
        if !self.units.is_empty() {
            records.retain(|record| self.units.contains(&record.unit));
        }
        let sample = self.sample.min(records.len());
        let mut random = Rand64::new(self.seed.into());
        for place in 0..sample {
            let drawn = random.rand_range(place as u64..records.len() as u64);
            records.swap(place, drawn as usize);
        }
        records.truncate(sample);
        if records.is_empty() { none("no unit".into()) } else { Ok(records) }
    }
}

/// What an audit checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audited {
    /// The units that were recounted, in order. There is at least one.
    pub units: Vec<usize>,
    /// The units in the files, or of the host.
    pub recorded: usize,
    /// The terms that were compared with a plain search.
    pub terms: usize,
    /// What draws the same units again: see [`Audit::seed`].
    pub seed: u64,
    /// The run's [`Merged::digest`](crate::Merged::digest), if it is finished.
    pub digest: Option<String>,
    /// The records that a recount contradicts, in order. Only [`audit_and_tell`] gives any.
    pub bad: Vec<Suspect>,
}

impl Audited {
    /// Fails with [`Error::Inconsistent`] if there is a bad record.
    pub fn verdict(&self) -> Result<()> {
        let Some(first @ Suspect { unit, subtotal, other, path, .. }) = self.bad.first() else {
            return Ok(());
        };
        let (path, host, more) = (path.display(), first.host_name(), and_more(self.bad.len()));
        Err(Error::Inconsistent(format!(
            "{path}: unit {unit} is recorded as {subtotal} ({host}) but recounts as {other}{more}"
        )))
    }
}

/// Checks some units of the files that [`merge`](crate::merge) takes, and calls `report` on this
/// thread meanwhile.
///
/// It takes random terms of the units through the usual lists and kernels, and compares those with a
/// plain search. Then it recounts each unit by the [pass](Counter::second_pass) that did not
/// count it. A difference is [`Error::Inconsistent`].
///
/// ```
/// use queens::{Audit, Counter, Puzzle, Recording};
///
/// # let directory = tempfile::tempdir().unwrap();
/// # let file = directory.path().join("12.ckpt");
/// Counter::new().count_recorded(&Puzzle::new(12)?, &Recording::new(&file), |_| ())?;
/// let audited = queens::audit([&file], &Audit::new().sample(5), |_| ())?;
/// assert_eq!(audited.units.len(), 5);
/// # Ok::<(), queens::Error>(())
/// ```
pub fn audit(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    audit: &Audit,
    report: impl FnMut(Progress),
) -> Result<Audited> {
    let audited = audit_and_tell(paths, audit, report)?;
    audited.verdict().map(|()| audited)
}

/// [`audit`], but a recount that differs is no error. Each is in [`Audited::bad`].
pub fn audit_and_tell(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    audit: &Audit,
    mut report: impl FnMut(Progress),
) -> Result<Audited> {
    let (paths, usual) = (RunDirectory::expand(paths)?, &audit.counter.clone().second_pass(false));
    let all = Collected::read(&paths, usual)?;
    let candidates = audit.records_of(&all);
    let recorded = candidates.len();
    let mut records = audit.draw(candidates)?;

    // The terms of a recast board are of its turned lines. Reducing it changed none of them.
    let puzzle =
        all.header.puzzle.oriented(all.header.orientation.unwrap_or(Orientation::AS_GIVEN));
    let searched: Vec<usize> =
        records.iter().take(MOST_SEARCHED).map(|record| record.unit).collect();
    let terms = search_terms(usual, &all.plan, &puzzle, &searched, audit.seed)?;

    records.sort_unstable_by_key(|record| record.unit);
    let bad = recount(usual, &all, &records, &mut report)?;

    Ok(Audited {
        units: records.iter().map(|record| record.unit).collect(),
        recorded,
        terms,
        seed: audit.seed,
        digest: all.digest(),
        bad,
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
                "some terms of unit {unit} come to {counted}, but a plain search gives \
                 {searched}; the method is at fault, or this machine"
            )));
        }
        Ok(terms.len())
    };
    let pool = pool::start(threads, &[])?;
    pool::guarded(|| pool.install(|| units.par_iter().map(check).sum()))?
}

/// Gives the records that differ. `counter` is that of the first pass, as the plan in `all` is.
fn recount(
    counter: &Counter,
    all: &Collected,
    records: &[&Record],
    report: &mut dyn FnMut(Progress),
) -> Result<Vec<Suspect>> {
    let other = counter.clone().second_pass(true);
    let other_plan = all.header.plan(&other, &all.paths[0])?;
    let runners = [Runner::new(counter, &all.plan)?, Runner::new(&other, &other_plan)?];
    let mut wanted = [all.plan.units; 2].map(FixedBitSet::with_capacity);
    for record in records {
        wanted[usize::from(all.is_second_pass(record) != Some(true))].insert(record.unit);
    }
    let seconds = wanted.each_ref().map(|own| all.plan.seconds_of(|units| own.count_ones(units)));
    let to_do = seconds[0] + seconds[1];
    let mut pace = Pace::new(&runners[0], to_do, Past::default(), Stopwatch::start())?;
    let (mut bad, mut done) = (Vec::new(), 0.0);
    for pass in (0..2).filter(|&pass| !wanted[pass].is_clear()) {
        let part = seconds[pass] / to_do.max(f64::MIN_POSITIVE);
        runners[pass].run(&wanted[pass], |finished, share| {
            report(pace.progress(done + share * part));
            for &(unit, recount) in finished {
                let record = records[records.partition_point(|record| record.unit < unit)];
                bad.extend((record.subtotal != recount).then(|| all.suspect(record, recount)));
            }
            Ok(())
        })?;
        done += part;
    }
    bad.sort_by_key(|suspect| suspect.unit);
    Ok(bad)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::broken;
    use crate::{Engine, Square};

    /// To the search, an engine that counts another board is one that is wrong in the same way in
    /// the count and in the audit.
    #[test]
    fn the_plain_search_catches_an_engine_that_loses_placements() {
        let plain = Puzzle::new(16).unwrap();
        let mut holes =
            (1..=16).flat_map(|line| [Square::new(line, line), Square::new(line, 17 - line)]);
        let holed = holes.try_fold(plain.clone(), Puzzle::with_block).unwrap();
        for partition in [1, 2, 4] {
            let counter = Counter::new().engine(Engine::Parity).partition(partition);
            let plan = Plan::new(&counter, &plain).unwrap();
            let units: Vec<usize> = (0..32).map(crate::engine::scatter(plan.units)).collect();
            assert!(search_terms(&counter, &plan, &plain, &units, 1).unwrap() >= 32);
            let caught = search_terms(&counter, &plan, &holed, &units, 1);
            assert!(
                matches!(caught, Err(Error::Inconsistent(cause)) if cause.contains("plain search"))
            );
        }
        broken::assert_stopped(search_terms(&Counter::new(), &broken::plan(true), &plain, &[0], 1));
    }
}
