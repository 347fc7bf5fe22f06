//! Reads the files of one count, and checks that they belong together and agree.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::activity::Activity;
use super::format::{Entry, Header};
use super::provenance::Run;
use super::reader::Reader;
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
    pub time: Duration,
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
    /// In order of their units. Each source has a unit at most once.
    pub records: Vec<Record>,
    pub sources: Vec<Source>,
    /// The shard of each file that has a header.
    pub shards: Vec<Option<Shard>>,
    /// What each file says of its last run.
    pub activities: Vec<Activity>,
    /// For each number of shards that some file has.
    pub deals: BTreeMap<usize, Owners>,
}

/// The paths, with the `*.ckpt` files of each directory in its place.
pub(super) fn files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let path = path.as_ref();
        if path.is_dir() {
            files.extend(checkpoints_in(path)?)
        } else {
            files.push(path.to_owned())
        }
    }
    Ok(files)
}

fn checkpoints_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |error| Error::Io(directory.to_owned(), error);
    let mut found = Vec::new();
    for entry in directory.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        // Hidden files are left out, as by a shell's `*`. macOS puts one beside each file that it copies.
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".ckpt") && !name.starts_with('.') {
            found.push(entry.path());
        }
    }
    // That is where `scripts/slurm.sh` keeps them.
    if found.is_empty() && directory.join("shards").is_dir() {
        return checkpoints_in(&directory.join("shards"));
    }
    if found.is_empty() {
        let cause = "this directory has no *.ckpt file; name the checkpoints themselves".into();
        return Err(Error::WrongCheckpoint(directory.to_owned(), cause));
    }
    found.sort();
    Ok(found)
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
            "this file has partition {0}, but {1} has partition {2}; count this shard into a new \
             file with --partition {2}, or those with --partition {0}",
            header.partition,
            model_path.display(),
            model.partition
        )
    } else {
        return Ok(());
    };
    Err(Error::WrongCheckpoint(path.to_owned(), cause))
}

impl<'a> Collected<'a> {
    /// `counter` sets up the plan, for anyone who goes on to run it.
    pub fn read(paths: &'a [PathBuf], counter: &Counter) -> Result<Collected<'a>> {
        let (mut all, mut first_path, mut places) =
            (None::<Collected>, Path::new(""), HashMap::new());
        for (file, path) in paths.iter().enumerate() {
            let mut reader = Reader::open(path)?;
            // A shard that was killed as it started has nothing to add.
            let Some(header) = reader.header()? else { continue };
            let all = match &mut all {
                Some(all) => all,
                None => {
                    first_path = path;
                    let (plan, shards) = (header.plan(counter, path)?, vec![None; paths.len()]);
                    let (records, sources, deals) = Default::default();
                    all.insert(Collected {
                        paths,
                        header: header.clone(),
                        plan,
                        records,
                        sources,
                        shards,
                        activities: vec![Activity::default(); paths.len()],
                        deals,
                    })
                }
            };
            check_same_count(&header, path, &all.header, first_path)?;
            all.add(file, &header, &mut reader, &mut places)?;
        }
        let Some(mut all) = all else {
            let path = paths.first().cloned().unwrap_or_default();
            return Err(Error::DamagedCheckpoint(
                path,
                "no run has recorded anything here yet".into(),
            ));
        };
        all.records.sort_unstable_by_key(|record| (record.unit, record.source, record.file));
        all.check_agreement()?;
        all.records.dedup_by_key(|record| (record.unit, record.source));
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
        let owners = deals.entry(header.shard.of).or_insert_with(|| {
            let mut owners = Vec::new();
            deal(&plan.strata, header.shard.of, |units, shard| owners.push((units, shard)));
            owners
        });
        let is_own = |unit: usize| {
            let owner = owners.get(owners.partition_point(|(units, _)| units.end <= unit));
            owner.is_some_and(|&(_, shard)| shard == header.shard.index)
        };
        let mut place_of = |sources: &mut Vec<Source>, origin, run| {
            *places.entry(origin).or_insert_with(|| {
                sources.push(Source { origin, run, time: Duration::ZERO });
                sources.len() - 1
            })
        };
        let mut source = place_of(sources, Origin::Unnamed(header.shard), None);
        let (mut began, mut latest) = (Duration::ZERO, Duration::ZERO);
        reader.entries(header, is_own, false, |entry| {
            activities[file].note(&entry);
            match entry {
                Entry::Unit(unit, subtotal) => records.push(Record {
                    unit,
                    subtotal,
                    file: file as u32,
                    source: source as u32,
                }),
                Entry::Time(elapsed) => {
                    latest = elapsed;
                    sources[source].time = sources[source].time.max(elapsed.saturating_sub(began));
                }
                Entry::Run(run) => {
                    let origin =
                        run.as_ref().map_or(Origin::Lost(header.shard), |run| Origin::Run(run.id));
                    (source, began) = (place_of(sources, origin, run.map(|run| *run)), latest);
                }
            }
        })
    }

    fn check_agreement(&self) -> Result<()> {
        let differ =
            |pair: &&[Record]| pair[0].unit == pair[1].unit && pair[0].subtotal != pair[1].subtotal;
        let Some(pair) = self.records.windows(2).find(differ) else { return Ok(()) };
        let (unit, [a, b]) = (
            pair[0].unit,
            [0, 1].map(|index| format!("{} in {}", pair[index].subtotal, self.place(&pair[index]))),
        );
        Err(Error::Inconsistent(format!(
            "unit {unit} is {a} but {b}; audit each file with --unit {unit}"
        )))
    }

    pub fn run_of(&self, record: &Record) -> Option<&Run> {
        self.sources[record.source as usize].run.as_ref()
    }

    /// A record's file and host, for a message.
    pub fn place(&self, record: &Record) -> String {
        format!("{} ({})", self.paths[record.file as usize].display(), self.host(record))
    }

    pub fn host(&self, record: &Record) -> String {
        self.run_of(record).map_or("host not recorded".into(), |run| format!("host {:?}", run.host))
    }

    /// The records of each unit.
    pub fn units(&self) -> impl Iterator<Item = &[Record]> {
        self.records.chunk_by(|a, b| a.unit == b.unit)
    }
}
