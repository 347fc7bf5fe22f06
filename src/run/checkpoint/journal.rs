//! A checkpoint that is open for writing. It is locked, and only ever grows at its end.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::format::{Entry, Header, Seal};
use super::reader::{Reader, refuse_special};
use crate::run::pool::Finished;
use crate::{Error, Result, platform};

/// Finished units wait at most this long for the disk. Each batch costs one sync.
const BATCH_TIME: Duration = Duration::from_secs(1);

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    locked: bool,
    /// The file that a salvage replaced. Its lock keeps out anyone who opened it meanwhile.
    replaced: Option<Box<Journal>>,
    seal: Option<Seal>,
    unsaved: String,
    saved_at: Instant,
}

impl Journal {
    /// Opens and locks the file, if there is one.
    pub fn open(path: &Path) -> Result<Option<Journal>> {
        refuse_special(path)?;
        match File::options().read(true).write(true).open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            file => Journal::lock(path, file).map(Some),
        }
    }

    pub fn create(path: &Path) -> Result<Journal> {
        match File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => {
                Err(Error::BusyCheckpoint(path.to_owned()))
            }
            file => Journal::lock(path, file),
        }
    }

    fn lock(path: &Path, file: io::Result<File>) -> Result<Journal> {
        let failed = |error| Error::Io(path.to_owned(), error);
        let file = file.map_err(failed)?;
        let locked = match file.try_lock() {
            Ok(()) => true,
            Err(TryLockError::WouldBlock) => return Err(Error::BusyCheckpoint(path.to_owned())),
            Err(TryLockError::Error(error)) if platform::lacks_locks(&error) => false,
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        };
        Ok(Journal {
            path: path.to_owned(),
            file,
            locked,
            replaced: None,
            seal: None,
            unsaved: String::new(),
            saved_at: Instant::now(),
        })
    }

    pub fn is_locked(&self) -> bool {
        self.locked
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::Io(self.path.clone(), error)
    }

    pub fn reader(&self) -> Result<Reader> {
        Ok(Reader::new(&self.path, self.file.try_clone().map_err(|error| self.failed(error))?))
    }

    /// Drops the torn tail after `length` bytes, if there is one.
    pub fn keep(&mut self, length: u64) -> Result<()> {
        let torn = self.file.metadata().map(|metadata| metadata.len() > length);
        torn.and_then(|torn| if torn { self.file.set_len(length) } else { Ok(()) })
            .map_err(|error| self.failed(error))
    }

    /// Gets ready to add entries, and writes the header if the file lacks it.
    pub fn start(&mut self, header: &Header) -> Result<()> {
        self.seal = Some(header.seal());
        if self.file.seek(SeekFrom::End(0)).map_err(|error| self.failed(error))? == 0 {
            self.unsaved = header.line();
            self.save()?;
            platform::sync_parent(&self.path);
        }
        Ok(())
    }

    /// Notes finished units. They are saved once the batch is old enough, or `now`.
    pub fn add(&mut self, finished: &[Finished], elapsed: Duration, now: bool) -> Result<()> {
        let seal = self.seal.expect("the journal was started");
        self.unsaved.extend(
            finished.iter().map(|&(unit, subtotal)| Entry::Unit(unit, subtotal).line(seal)),
        );
        if self.unsaved.is_empty() || !(now || self.saved_at.elapsed() >= BATCH_TIME) {
            return Ok(());
        }
        self.unsaved += &Entry::Time(elapsed).line(seal);
        self.save()
    }

    fn save(&mut self) -> Result<()> {
        let written = self
            .file
            .write_all(std::mem::take(&mut self.unsaved).as_bytes())
            .and_then(|()| self.file.sync_data());
        self.saved_at = Instant::now();
        written.map_err(|error| {
            self.failed(io::Error::new(
                error.kind(),
                format!("{error}; what was saved is kept, and the same command goes on from it"),
            ))
        })
    }

    /// Copies the file aside, then swaps in a new one with just these entries. Gives the copy's name.
    pub fn replace(&mut self, header: &Header, entries: &[Entry]) -> Result<PathBuf> {
        let path = fs::canonicalize(&self.path).map_err(|error| self.failed(error))?;
        let mut copy = Journal::create(&unused_name(&self.path, "damaged"))?;
        let copied = self
            .file
            .rewind()
            .and_then(|()| io::copy(&mut self.file, &mut copy.file))
            .and_then(|_| copy.file.sync_data());
        copied.map_err(|error| copy.failed(error))?;

        let (mut new, seal) = (Journal::create(&unused_name(&path, "new"))?, header.seal());
        new.unsaved = entries.iter().fold(header.line(), |text, entry| text + &entry.line(seal));
        new.save()?;
        fs::rename(&new.path, &path).map_err(|error| self.failed(error))?;
        platform::sync_parent(&path);
        std::mem::swap(&mut self.file, &mut new.file);
        self.replaced = Some(Box::new(new));
        Ok(copy.path.clone())
    }
}

impl Drop for Journal {
    /// Closing is not enough: a child that another thread has just forked still shares the lock.
    fn drop(&mut self) {
        _ = self.file.unlock();
    }
}

/// `path.suffix`, or the first of `path.suffix-2`, `path.suffix-3` … that is free.
fn unused_name(path: &Path, suffix: &str) -> PathBuf {
    let name = |number: u64| {
        let mut name = path.as_os_str().to_owned();
        name.push(if number == 1 { format!(".{suffix}") } else { format!(".{suffix}-{number}") });
        PathBuf::from(name)
    };
    (1..).map(name).find(|name| name.symlink_metadata().is_err()).expect("a directory is finite")
}
