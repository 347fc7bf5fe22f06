//! Counts doubtful units again, into files of their own. No old record is touched.
//!
//! Every doubtful unit is counted by the second pass. Those that are then still in dispute are counted
//! by the first pass too. [`verdict`](super::verdict) says which subtotal stands.

use std::path::{Path, PathBuf};

use fixedbitset::FixedBitSet;

use super::collect::Collected;
use super::directory::RunDirectory;
use super::question::Question;
use super::{Audit, Event, Recording, Suspect};
use crate::{Counter, Error, Result, platform};

/// What a [`repair`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repaired {
    /// The units that were counted again, in order.
    pub units: Vec<usize>,
    /// The files that have their new records. They are a part of the run from now on.
    pub files: Vec<PathBuf>,
    /// The old records that turned out to be wrong.
    pub set_aside: Vec<Suspect>,
    /// The records that are still in dispute. With none, the repair has succeeded.
    pub disputed: Vec<Suspect>,
}

/// Where this host's repairs of a count go, by the first pass and by the second.
fn files(given: &Path, all: &Collected) -> [PathBuf; 2] {
    let directory = if given.is_dir() { given } else { platform::parent_of(given) };
    let table = Question::of_file(&all.paths[0]).map(|(question, _)| format!("{question}."));
    let Collected { header, .. } = all;
    let owner = format!("{} {:?} {:?}", platform::host_name(), header.puzzle, header.subset);
    let name =
        format!("{}repair-{:08x}", table.unwrap_or_default(), crc32fast::hash(owner.as_bytes()));
    [1, 2].map(|pass| directory.join(format!("{name}-{pass}.ckpt")))
}

/// Counts again the units that some files dispute, and those of the [`Audit::host`] or the
/// [`Audit::units`] if it names any. `tell` is called on this thread.
///
/// The new files go into the first path, or beside it if that is a file. After [`Error::Cancelled`], the
/// same call goes on.
///
/// ```
/// use queens::{Audit, Counter, Puzzle, Recording};
///
/// # let directory = tempfile::tempdir().unwrap();
/// # let directory = directory.path();
/// let recording = Recording::new(directory.join("10.ckpt"));
/// Counter::new().count_recorded(&Puzzle::new(10)?, &recording, |_| ())?;
/// let repaired = queens::repair([directory], &Audit::new().units([3]), |_| ())?;
/// assert_eq!((repaired.units, repaired.set_aside), (vec![3], vec![]));
/// # Ok::<(), queens::Error>(())
/// ```
pub fn repair(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    doubts: &Audit,
    mut tell: impl FnMut(Event),
) -> Result<Repaired> {
    let given: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
    let mut paths = RunDirectory::expand(&given)?;
    let all = Collected::with_disputes(&paths, &Counter::new())?;
    let mut units = FixedBitSet::with_capacity(all.plan.units);
    units.extend(all.disputed.iter().chain(&all.set_aside).map(|suspect| suspect.unit));
    units.extend(doubts.named(&all)?);
    if units.is_clear() {
        let cause = "these files dispute no unit, and no host or unit was named";
        return Err(Error::NothingToCheck(cause.into()));
    }
    let (header, [first, second]) = (all.header.clone(), files(&given[0], &all));
    drop(all);

    let mut repaired = Repaired {
        units: units.ones().collect(),
        files: Vec::new(),
        set_aside: Vec::new(),
        disputed: Vec::new(),
    };
    for (path, is_second_pass) in [(second, true), (first, false)] {
        let counter = header.fixing(&doubts.counter).second_pass(is_second_pass);
        let recording = Recording { repairs: Some(units.clone()), ..Recording::new(&path) };
        counter.count_recorded(&header.puzzle, &recording, &mut tell)?;
        // If the file is there already, it is now read twice, which adds nothing.
        paths.push(path.clone());
        repaired.files.push(path);
        let all = Collected::with_disputes(&paths, &Counter::new())?;
        units.clear();
        units.extend(all.disputed.iter().map(|suspect| suspect.unit));
        (repaired.set_aside, repaired.disputed) = (all.set_aside, all.disputed);
        if units.is_clear() {
            break;
        }
    }
    Ok(repaired)
}
