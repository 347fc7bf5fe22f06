//! A checkpoint that is open for writing. It is locked, and only ever grows at its end.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use super::activity::HEARTBEAT;
use super::format::{Clocks, Entry, Header, Seal};
use super::lock::{self, Opened};
use super::provenance::Run;
use super::reader::{Reader, refuse_special};
use crate::run::pool::Finished;
use crate::{Error, Result, platform};

/// Finished units wait at most this long for the disk. Each batch costs one sync.
const BATCH_TIME: Duration = Duration::from_secs(1);

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    locked: bool,
    /// Why the file is open only for reading, if it is.
    read_only: Option<io::Error>,
    /// The file that a salvage replaced. Its lock keeps out anyone who opened it meanwhile.
    replaced: Option<Box<Journal>>,
    seal: Option<Seal>,
    /// The bytes that the file should have.
    length: u64,
    unsaved: String,
    saved_at: Instant,
    /// The clocks, when they were last written.
    last_clocks: Option<Clocks>,
    /// Whether the file system has done every sync so far.
    is_synced: bool,
}

impl Journal {
    /// Opens and locks the file, if there is one. One that cannot be written can still be read.
    pub fn open(path: &Path) -> Result<Option<Journal>> {
        refuse_special(path)?;
        match lock::open(path, File::options().read(true).write(true)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
                ) =>
            {
                let mut journal = Journal::new(path, File::open(path).map(Opened::Unlocked))?;
                journal.read_only = Some(error);
                Ok(Some(journal))
            }
            opened => Journal::new(path, opened).map(Some),
        }
    }

    pub fn create(path: &Path) -> Result<Journal> {
        match lock::open(path, File::options().read(true).write(true).create_new(true)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Err(Error::BusyCheckpoint(path.to_owned()))
            }
            opened => Journal::new(path, opened),
        }
    }

    fn new(path: &Path, opened: io::Result<Opened>) -> Result<Journal> {
        let (file, locked) = match opened.map_err(|error| Error::Io(path.to_owned(), error))? {
            Opened::Locked(file) => (file, true),
            Opened::Unlocked(file) => (file, false),
            Opened::HeldByAnother => return Err(Error::BusyCheckpoint(path.to_owned())),
        };
        Ok(Journal {
            path: path.to_owned(),
            file,
            locked,
            read_only: None,
            replaced: None,
            seal: None,
            length: 0,
            unsaved: String::new(),
            saved_at: Instant::now(),
            last_clocks: None,
            is_synced: true,
        })
    }

    pub fn is_locked(&self) -> bool {
        self.locked
    }

    pub fn is_synced(&self) -> bool {
        self.is_synced
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::Io(self.path.clone(), error)
    }

    /// An error in adding to the file, with its likely cause, or else with this advice.
    fn not_added(&self, error: io::Error, advice: &str) -> Error {
        let advice = match platform::cannot_append(&error) {
            true => {
                "; a mount of an object store, such as S3, cannot append to a file, so keep the \
                 checkpoint on a disk and copy it there"
            }
            false => advice,
        };
        self.failed(io::Error::new(error.kind(), format!("{error}{advice}")))
    }

    fn check_writable(&mut self) -> Result<()> {
        self.read_only.take().map_or(Ok(()), |error| Err(self.not_added(error, "")))
    }

    pub fn reader(&self) -> Result<Reader> {
        Ok(Reader::new(&self.path, self.file.try_clone().map_err(|error| self.failed(error))?))
    }

    /// Gets ready to add entries after `sound` bytes, if some are given. It drops any torn tail, and
    /// writes the header if the file lacks it, and then the run if it has work to do.
    pub fn start(&mut self, header: &Header, sound: Option<u64>, run: Option<Run>) -> Result<()> {
        let seal = *self.seal.insert(header.seal());
        if run.is_none() && sound.is_some_and(|sound| sound > 0) {
            return Ok(());
        }
        self.check_writable()?;
        let end = sound
            .map_or(Ok(()), |sound| self.file.set_len(sound))
            .and_then(|()| self.file.seek(SeekFrom::End(0)));
        self.length = end.map_err(|error| self.not_added(error, ""))?;
        let is_new = self.length == 0;
        self.unsaved.extend(is_new.then(|| header.line()));
        self.unsaved.extend(run.map(|run| Entry::Run(Some(run.into())).line(seal)));
        self.save()?;
        if is_new {
            platform::sync_parent(&self.path);
        }
        Ok(())
    }

    /// Notes finished units. They are saved once the batch is old enough, or `now`.
    pub fn add(&mut self, finished: &[Finished], clocks: Clocks, now: bool) -> Result<()> {
        for &(unit, subtotal) in finished {
            self.note(Entry::Unit(unit, subtotal));
        }
        // Other hosts judge by the date, which jumps when this one wakes.
        let age = |clocks: Clocks| clocks.of_run.map_or(clocks.elapsed, |own| own.age);
        let is_heartbeat_due =
            age(clocks).abs_diff(age(*self.last_clocks.get_or_insert(clocks))) >= HEARTBEAT;
        if !now && !is_heartbeat_due && self.saved_at.elapsed() < BATCH_TIME {
            return Ok(());
        }
        self.check_in_place()?;
        if !self.unsaved.is_empty() || is_heartbeat_due {
            self.save_time(clocks)?;
        }
        self.saved_at = Instant::now();
        Ok(())
    }

    /// Saves all that is left, and marks the end of the run by repeating its time.
    pub fn finish(&mut self, clocks: Clocks) -> Result<()> {
        self.note(Entry::Time(clocks));
        self.save_time(clocks)?;
        self.check_in_place()
    }

    fn note(&mut self, entry: Entry) {
        self.unsaved += &entry.line(self.seal.expect("the journal was started"));
    }

    fn save_time(&mut self, clocks: Clocks) -> Result<()> {
        self.note(Entry::Time(clocks));
        self.last_clocks = Some(clocks);
        self.save()
    }

    /// Some file systems cannot sync. That is no reason to stop.
    fn sync(&mut self) -> io::Result<()> {
        self.is_synced &= platform::sync(&self.file)?;
        Ok(())
    }

    /// NFS keeps nothing of a file that another host has removed.
    fn lost(&self) -> Error {
        let cause = "this file was removed or replaced during the run, and its records are lost";
        self.failed(io::Error::new(ErrorKind::StaleNetworkFileHandle, cause))
    }

    fn save(&mut self) -> Result<()> {
        if self.file.metadata().is_ok_and(|metadata| metadata.len() != self.length) {
            let cause = "something else wrote to this file during the run, so the run's own \
                         records are not all in it";
            return Err(self.failed(io::Error::other(cause)));
        }
        let unsaved = std::mem::take(&mut self.unsaved);
        let written = self.file.write_all(unsaved.as_bytes()).and_then(|()| self.sync());
        self.length += unsaved.len() as u64;
        written.map_err(|error| {
            if error.kind() == ErrorKind::StaleNetworkFileHandle {
                return self.lost();
            }
            self.not_added(error, "; what was saved is kept, and the same command goes on from it")
        })
    }

    /// Makes sure that the path still leads to the records. A file that was removed is written again.
    fn check_in_place(&mut self) -> Result<()> {
        let own = self.file.try_clone().and_then(Handle::from_file);
        match (Handle::from_path(&self.path), own) {
            (_, Err(error)) if error.kind() == ErrorKind::StaleNetworkFileHandle => {
                Err(self.lost())
            }
            (Err(error), _) if platform::is_removed(&error) => {
                match self.copy_to(&self.path.clone()) {
                    Ok(mut again) => {
                        std::mem::swap(&mut self.file, &mut again.file);
                        platform::sync_parent(&self.path);
                        Ok(())
                    }
                    Err(_) => Err(self.displaced()),
                }
            }
            (Ok(there), Ok(own)) if there != own => Err(self.displaced()),
            _ if self.file.metadata().is_ok_and(|metadata| metadata.len() != self.length) => {
                self.save()
            }
            _ => Ok(()),
        }
    }

    /// Puts the records beside a path that no longer leads to them, and says where they are.
    fn displaced(&mut self) -> Error {
        let Ok(copy) = self.copy_to(&unused_name(&self.path, "displaced")) else {
            return self.lost();
        };
        let cause = format!(
            "this file was removed or replaced during the run, whose records are now in {}",
            copy.path.display()
        );
        self.failed(io::Error::other(cause))
    }

    /// Makes a new file with the same bytes. If that fails, nothing is left of it.
    fn copy_to(&mut self, path: &Path) -> Result<Journal> {
        Journal::filled(path, |copy| {
            self.file.rewind().and_then(|()| io::copy(&mut self.file, copy)).map(drop)
        })
    }

    fn filled(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<Journal> {
        let mut new = Journal::create(path)?;
        fill(&mut new.file).and_then(|()| new.sync()).map_err(|error| {
            _ = fs::remove_file(path);
            new.failed(error)
        })?;
        Ok(new)
    }

    /// Copies the file aside, then swaps in a new one with just these entries. Gives the copy's name.
    pub fn replace(&mut self, header: &Header, entries: &[Entry]) -> Result<PathBuf> {
        self.check_writable()?;
        let path = fs::canonicalize(&self.path).map_err(|error| self.failed(error))?;
        let mut copy = self.copy_to(&unused_name(&self.path, "damaged"))?;
        let copy_path = copy.path.clone();
        let seal = header.seal();
        let text = entries.iter().fold(header.line(), |text, entry| text + &entry.line(seal));
        let new = Journal::filled(&unused_name(&path, "new"), |new| new.write_all(text.as_bytes()));
        let mut new = new.inspect_err(|_| _ = fs::remove_file(&copy_path))?;
        let new_path = new.path.clone();
        if cfg!(windows) {
            // Windows does not rename over a file that is open, so both are closed for a moment.
            std::mem::swap(&mut self.file, &mut copy.file);
            drop((copy, new));
        } else {
            std::mem::swap(&mut self.file, &mut new.file);
            self.replaced = Some(Box::new(new));
        }
        fs::rename(&new_path, &path).map_err(|error| {
            _ = fs::remove_file(&new_path);
            self.failed(error)
        })?;
        platform::sync_parent(&path);
        if cfg!(windows) {
            *self = Journal::open(&self.path)?.ok_or_else(|| self.lost())?;
        }
        Ok(copy_path)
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
