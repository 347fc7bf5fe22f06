//! Reads the files of one count, and checks that they belong together and agree.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::activity::Activity;
use super::format::{Entry, Header};
use super::provenance::Run;
use super::reader::Reader;
use super::verdict::Suspect;
use crate::run::plan::Plan;
use crate::run::shard::{Shard, deal};
use crate::{Counter, Error, Result};

/// Which run counted a unit, as far as a file tells. Copies of a file have equal origins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Run(u64),
    /// Format 1 names no runs, so all that a shard holds from it is taken for one.
    Unnamed(Shard),
    /// The line that named the run was damaged.
    Lost(Shard),
}

/// What one run did, in all the files.
pub(super) struct Source {
    pub origin: Origin,
    pub run: Option<Run>,
    pub core_time: Duration,
    /// What it had done by its last record of time. A torn file may have more units after that.
    pub timed: Timed,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Timed {
    pub units: usize,
    pub modelled_seconds: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    pub subtotal: u128,
    pub unit: usize,
    /// Places among the paths, and among the sources.
    pub file: u32,
    pub source: u32,
}

/// Every unit, in order and in ranges, and its shard.
pub(super) type Owners = Vec<(Range<usize>, usize)>;

pub(super) struct Collected<'a> {
    pub paths: &'a [PathBuf],
    /// That of the first file.
    pub header: Header,
    pub plan: Plan,
    /// In order of their units. Each source has a unit at most once, unless it is in dispute.
    pub records: Vec<Record>,
    pub sources: Vec<Source>,
    /// The records that a repair has shown to be wrong. They are not among the others.
    pub set_aside: Vec<Suspect>,
    /// Those that differ from another, with nothing to say which is right.
    pub disputed: Vec<Suspect>,
    /// The shard of each file that has a header.
    pub shards: Vec<Option<Shard>>,
    /// What each file says of its last run.
    pub activities: Vec<Activity>,
    /// For each number of shards that some file has.
    pub deals: BTreeMap<usize, Owners>,
}

fn check_same_count(header: &Header, path: &Path, model: &Header, model_path: &Path) -> Result<()> {
    let describe = |header: &Header| format!("N = {}, {}", header.puzzle.size(), header.engine);
    let cause = if (&header.puzzle, header.subset, header.engine)
        != (&model.puzzle, model.subset, model.engine)
    {
        format!(
            "this file ({}) is not from the same run as {} ({}); board, --unique and engine must \
             all agree",
            describe(header),
            model_path.display(),
            describe(model)
        )
    } else if (header.partition, header.orientation, header.units)
        != (model.partition, model.orientation, model.units)
    {
        format!(
            "this file has other units (partition {}) than {} (partition {}); move the files of \
             one kind out of the directory, and count their shards again",
            header.partition,
            model_path.display(),
            model.partition
        )
    } else {
        return Ok(());
    };
    Err(Error::WrongCheckpoint(path.to_owned(), cause))
}

fn owners(plan: &Plan, shards: usize) -> Owners {
    let mut owners = Vec::new();
    deal(&plan.strata, shards, |units, shard| owners.push((units, shard)));
    owners
}

impl<'a> Collected<'a> {
    /// Files with no records in them.
    pub fn empty(paths: &'a [PathBuf], header: Header, plan: Plan) -> Collected<'a> {
        Collected {
            paths,
            records: Vec::new(),
            sources: Vec::new(),
            set_aside: Vec::new(),
            disputed: Vec::new(),
            shards: vec![None; paths.len()],
            activities: vec![Activity::default(); paths.len()],
            deals: BTreeMap::from([(header.shard.of, owners(&plan, header.shard.of))]),
            header,
            plan,
        }
    }

    /// `counter` sets up the plan, for anyone who goes on to run it.
    pub fn read(paths: &'a [PathBuf], counter: &Counter) -> Result<Collected<'a>> {
        let all = Collected::with_disputes(paths, counter)?;
        all.check_agreement()?;
        Ok(all)
    }

    /// The same, but records may differ.
    pub fn with_disputes(paths: &'a [PathBuf], counter: &Counter) -> Result<Collected<'a>> {
        let mut first: Option<(&Path, Collected)> = None;
        let mut places = HashMap::new();
        for (file, path) in paths.iter().enumerate() {
            let mut reader = Reader::open(path)?;
            // A shard that was killed as it started has nothing to add.
            let Some(header) = reader.header()? else { continue };
            let (first_path, all) = match &mut first {
                Some(first) => first,
                None => first.insert((
                    path,
                    Collected::empty(paths, header.clone(), header.plan(counter, path)?),
                )),
            };
            check_same_count(&header, path, &all.header, first_path)?;
            all.add(file, &header, &mut reader, &mut places)?;
        }
        let Some((_, mut all)) = first else {
            let cause = std::io::Error::other("no run has recorded anything here yet");
            return Err(Error::Io(paths.first().cloned().unwrap_or_default(), cause));
        };
        all.records.sort_unstable_by_key(|record| (record.unit, record.source, record.file));
        all.records.dedup_by_key(|record| (record.unit, record.source, record.subtotal));
        all.judge();
        Ok(all)
    }

    fn add(
        &mut self,
        file: usize,
        header: &Header,
        reader: &mut Reader,
        places: &mut HashMap<Origin, usize>,
    ) -> Result<()> {
        let Collected { plan, records, sources, shards, activities, deals, .. } = self;
        shards[file] = Some(header.shard);
        let owners = deals.entry(header.shard.of).or_insert_with(|| owners(plan, header.shard.of));
        let is_own = |unit: usize| {
            let owner = owners.get(owners.partition_point(|(units, _)| units.end <= unit));
            owner.is_some_and(|&(_, shard)| shard == header.shard.index)
        };
        let mut place_of = |sources: &mut Vec<Source>, origin, run| {
            *places.entry(origin).or_insert_with(|| {
                sources.push(Source {
                    origin,
                    run,
                    core_time: Duration::ZERO,
                    timed: Timed::default(),
                });
                sources.len() - 1
            })
        };
        let mut source = place_of(sources, Origin::Unnamed(header.shard), None);
        let mut so_far = Timed::default();
        reader.entries(header, is_own, false, |entry| {
            activities[file].note(&entry);
            match entry {
                Entry::Unit(unit, subtotal) => {
                    records.push(Record {
                        unit,
                        subtotal,
                        file: file as u32,
                        source: source as u32,
                    });
                    so_far.units += 1;
                    so_far.modelled_seconds += plan.seconds(unit);
                }
                // Of two copies of a file, one may go on for longer.
                Entry::Time(_) if activities[file].core_time() >= sources[source].core_time => {
                    sources[source].core_time = activities[file].core_time();
                    sources[source].timed = so_far;
                }
                Entry::Time(_) => {}
                Entry::Run(run) => {
                    so_far = Timed::default();
                    let origin =
                        run.as_ref().map_or(Origin::Lost(header.shard), |run| Origin::Run(run.id));
                    source = place_of(sources, origin, run.map(|run| *run));
                }
            }
        })
    }

    pub fn run_of(&self, record: &Record) -> Option<&Run> {
        self.sources[record.source as usize].run.as_ref()
    }

    /// Nothing, if the line that told was lost.
    pub fn is_second_pass(&self, record: &Record) -> Option<bool> {
        let Source { origin, run, .. } = &self.sources[record.source as usize];
        let is_told = !matches!(origin, Origin::Lost(_));
        is_told.then(|| run.as_ref().is_some_and(|run| run.is_second_pass))
    }

    pub fn is_repair(&self, record: &Record) -> bool {
        self.run_of(record).is_some_and(|run| run.is_repair)
    }

    /// The records of each unit.
    pub fn units(&self) -> impl Iterator<Item = &[Record]> {
        self.records.chunk_by(|a, b| a.unit == b.unit)
    }
}
