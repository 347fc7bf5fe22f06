//! The files of one run: which they are, and what they are named.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::question::{Question, REPAIR, SECOND_PASS};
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
    is_second_pass: bool,
}

impl RunDirectory {
    /// The run in this directory.
    pub fn new(path: impl AsRef<Path>) -> RunDirectory {
        RunDirectory { path: path.as_ref().to_owned(), is_second_pass: false }
    }

    /// Which [pass](crate::Counter::second_pass) of a table is meant. Each has files of its own.
    pub fn second_pass(self, is_second_pass: bool) -> RunDirectory {
        RunDirectory { is_second_pass, ..self }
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

    /// The paths, with all the checkpoints under each directory in its place.
    pub(super) fn expand(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in paths {
            let path = path.as_ref();
            let found = if path.is_dir() {
                RunDirectory::new(path).all_checkpoints()?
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

    /// Its own checkpoints, and then those of each directory below it. Links to directories are not
    /// followed, and a directory that is closed to us, such as `lost+found`, has none.
    pub(super) fn all_checkpoints(&self) -> Result<Vec<PathBuf>> {
        let mut files = self.checkpoints()?;
        files.retain(|path| !path.is_dir());
        for inner in self.entries()?.into_iter().filter(|path| path.is_dir() && !path.is_symlink())
        {
            match RunDirectory::new(inner).all_checkpoints() {
                Err(Error::Io(_, error))
                    if error.kind() == std::io::ErrorKind::PermissionDenied => {}
                found => files.extend(found?),
            }
        }
        Ok(files)
    }

    /// Where a table keeps one shard of a count.
    pub fn file(&self, question: Question, shard: Shard) -> PathBuf {
        self.path.join(question.file_name(shard, self.is_second_pass))
    }

    /// The counts that have a file of its pass here, smallest first, with those files and their repairs.
    /// There are none unless it holds a table.
    pub fn table(&self) -> Result<Vec<(Question, Vec<PathBuf>)>> {
        let mut files = self.checkpoints()?;
        files.retain(|path| {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            name.contains(REPAIR) || name.ends_with(SECOND_PASS) == self.is_second_pass
        });
        Ok(by_question(files))
    }

    /// The files of one count of a table, of both passes.
    pub fn files_of(&self, question: Question) -> Result<Vec<PathBuf>> {
        let mut files = self.checkpoints()?;
        files.retain(|path| Question::of_file(path).is_some_and(|(each, _)| each == question));
        Ok(files)
    }
}

/// Those that are named as in a table, by their counts, smallest first.
pub(super) fn by_question(files: Vec<PathBuf>) -> Vec<(Question, Vec<PathBuf>)> {
    let mut counts = BTreeMap::new();
    for path in files {
        if let Some((question, _)) = Question::of_file(&path) {
            let order = (question.size, question.to_string());
            counts.entry(order).or_insert((question, Vec::new())).1.push(path);
        }
    }
    counts.into_values().collect()
}
