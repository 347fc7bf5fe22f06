//! Settles which units a checkpoint has, before any of them is counted.

use super::Recording;
use super::format::{FORMAT, Header};
use super::journal::Journal;
use super::reader::Reader;
use super::siblings::{Claim, Siblings, Units, check_flags};
use crate::board::Orientation;
use crate::engine::Partition;
use crate::run::plan::Plan;
use crate::{Counter, Engine, Error, Puzzle, Result, Simd};

/// A checkpoint, and what it is or will be of.
pub(super) struct Start {
    /// The file, if there is one yet. The reader is past its header.
    pub journal: Option<Journal>,
    pub reader: Option<Reader>,
    pub header: Header,
    pub plan: Plan,
    /// It must be kept until the header is written.
    pub claim: Option<Claim>,
}

impl Start {
    /// The units are those of the file, or else those of its siblings, or else the usual ones.
    pub fn new(counter: &Counter, puzzle: &Puzzle, recording: &Recording) -> Result<Start> {
        let Recording { path, shard, salvage, .. } = recording;
        let journal = Journal::open(path)?;
        let mut reader = journal.as_ref().map(Journal::reader).transpose()?;
        let recorded = match reader.as_mut() {
            None => None,
            Some(reader) => match reader.header() {
                Err(Error::DamagedCheckpoint(..)) if *salvage => {
                    possible_headers(counter, puzzle, recording)
                        .find(|header| reader.is_sealed_by(header))
                }
                header => header?,
            },
        };
        if let Some(header) = recorded {
            let wrong = |cause| Error::WrongCheckpoint(path.clone(), cause);
            header.check_same_count(puzzle, counter.subset, *shard).map_err(wrong)?;
            let plan = header.plan(counter, path)?;
            return Ok(Start { journal, reader, header, plan, claim: None });
        }

        let mut siblings = Siblings::new(path, puzzle, counter.subset, *shard);
        let (sibling, model) = match siblings.find()? {
            Some(found) => found,
            None => {
                // Planning takes a while, so it comes before the claim.
                let (header, plan) = Header::new(counter, puzzle, *shard)?;
                match siblings.settle(&counter.cancel)? {
                    Units::Chosen(claim) => {
                        return Ok(Start { journal, reader, header, plan, claim });
                    }
                    Units::Like(sibling, model) => (sibling, model),
                }
            }
        };
        check_flags(counter, &sibling, &model)?;
        let plan = model.plan(counter, &sibling)?;
        let header = Header { format: FORMAT, shard: *shard, ..model };
        Ok(Start { journal, reader, header, plan, claim: None })
    }
}

/// Every header that a file of this count could have had. The entries under a damaged header are
/// sealed to it, so it must be found again.
fn possible_headers(
    counter: &Counter,
    puzzle: &Puzzle,
    recording: &Recording,
) -> impl Iterator<Item = Header> {
    let mut counters = vec![counter.clone()];
    for engine in [Engine::Parity, Engine::Backtrack] {
        for partition in Partition::ALL {
            let ways = if partition == Partition::Recast {
                Orientation::all().map(Some).collect()
            } else {
                vec![None]
            };
            for orientation in ways {
                let mut counter = counter.clone().engine(engine).partition(partition.number());
                counter.settings.orientation = orientation;
                counters.push(counter);
            }
        }
    }
    let headers = counters
        .into_iter()
        .filter_map(|counter| Header::new(&counter, puzzle, recording.shard).ok());
    headers
        .flat_map(|(header, _)| (1..=FORMAT).map(move |format| Header { format, ..header.clone() }))
}

impl Counter {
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
        let Start { journal, reader, header, plan, claim: _claim } =
            Start::new(&counter, puzzle, recording)?;
        let least = plan.memory(counter.threads.unwrap_or(1)).least;
        if cap < least {
            return Err(Error::MemoryTooSmall(least));
        }
        if reader.as_ref().is_some_and(Reader::skipped_damage) {
            return Ok(());
        }
        let mut journal = journal.map_or_else(|| Journal::create(&recording.path), Ok)?;
        journal.start(&header, reader.as_ref().map(Reader::sound_length), None)
    }
}
