//! The files of one run: which they are, and what they are named.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::question::Question;
use crate::{Error, Result, Shard};

/// A directory of checkpoints: the shards of one count, or the counts of a table.
///
/// All the shards of a count must have the same units. So [`crate::Counter::count_recorded`] gives a new
/// shard the engine, the partition and the orientation of those that its directory has.
///
/// ```
/// use queens::{Counter, Question, QuestionKind, Recording, RunDirectory, Shard, Subset};
///
/// # let path = tempfile::tempdir().unwrap();
/// let directory = RunDirectory::new(&path);
/// let question = Question { size: 8, kind: QuestionKind::Plain(Subset::All) };
/// let recording = Recording::new(directory.file(question, Shard::WHOLE));
/// Counter::new().count_recorded(&question.puzzle()?, &recording, |_| ())?;
/// assert_eq!(directory.merge(question)?.unwrap().total, Some(92));
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RunDirectory {
    path: PathBuf,
}

impl RunDirectory {
    /// The run in this directory.
    pub fn new(path: impl AsRef<Path>) -> RunDirectory {
        RunDirectory { path: path.as_ref().to_owned() }
    }

    /// The same, but that of `shards` within it if only that has checkpoints. The Slurm script keeps
    /// them there.
    pub fn find(path: impl AsRef<Path>) -> Result<RunDirectory> {
        let directory = RunDirectory::new(path);
        let inner = directory.path.join("shards");
        Ok(if inner.is_dir() && directory.checkpoints()?.is_empty() {
            RunDirectory::new(inner)
        } else {
            directory
        })
    }

    /// The paths, with the checkpoints of each directory in its place.
    pub(super) fn expand(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in paths {
            let path = path.as_ref();
            let found = if path.is_dir() {
                RunDirectory::find(path)?.checkpoints()?
            } else {
                vec![path.to_owned()]
            };
            if found.is_empty() {
                let cause = "this directory has no *.ckpt file; name the checkpoints themselves";
                return Err(Error::WrongCheckpoint(path.to_owned(), cause.into()));
            }
            files.extend(found);
        }
        Ok(files)
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// All that it holds, in order. Hidden files are left out, as by a shell's `*`: macOS puts one
    /// beside each file that it copies.
    pub(super) fn entries(&self) -> Result<Vec<PathBuf>> {
        let unreadable = |error| Error::Io(self.path.clone(), error);
        let mut names = Vec::new();
        for entry in self.path.read_dir().map_err(unreadable)? {
            names.push(entry.map_err(unreadable)?.file_name());
        }
        names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
        names.sort_unstable();
        Ok(names.into_iter().map(|name| self.path.join(name)).collect())
    }

    fn checkpoints(&self) -> Result<Vec<PathBuf>> {
        let mut files = self.entries()?;
        files.retain(|path| path.extension().is_some_and(|extension| extension == "ckpt"));
        Ok(files)
    }

    /// Where a table keeps one shard of a count.
    pub fn file(&self, question: Question, shard: Shard) -> PathBuf {
        self.path.join(question.file_name(shard))
    }

    /// The counts that have a file here, smallest first, with their files. There are none unless
    /// it holds a table.
    pub fn table(&self) -> Result<Vec<(Question, Vec<PathBuf>)>> {
        let mut counts = BTreeMap::new();
        for path in self.checkpoints()? {
            if let Some((question, _)) = Question::of_file(&path) {
                let order = (question.size, question.to_string());
                counts.entry(order).or_insert((question, Vec::new())).1.push(path);
            }
        }
        Ok(counts.into_values().collect())
    }
}
