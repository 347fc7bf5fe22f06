//! Keeps a second writer out of a checkpoint, while anyone may read it.
//!
//! Elsewhere that is an advisory lock. A Windows lock would keep readers out too, so there the file
//! is opened for no other writer to share.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

/// A look by [`is_held`] takes the lock for an instant, so a writer tries a few times.
const TRIES: usize = 5;
const PAUSE: Duration = Duration::from_millis(20);

pub(super) enum Opened {
    Locked(File),
    /// The file system would not lock it, for whatever reason.
    Unlocked(File),
    HeldByAnother,
}

pub(super) fn open(path: &Path, options: &mut OpenOptions) -> io::Result<Opened> {
    #[cfg(windows)]
    {
        const SHARE_READ_AND_DELETE: u32 = 1 | 4;
        const SHARING_VIOLATION: i32 = 32;
        match std::os::windows::fs::OpenOptionsExt::share_mode(options, SHARE_READ_AND_DELETE)
            .open(path)
        {
            Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => {
                return Ok(Opened::HeldByAnother);
            }
            file if cfg!(windows) => return file.map(Opened::Locked),
            _ => {}
        }
    }
    let file = options.open(path)?;
    Ok(answer(file, File::try_lock))
}

fn answer(file: File, try_lock: impl Fn(&File) -> Result<(), TryLockError>) -> Opened {
    for _ in 0..TRIES {
        match try_lock(&file) {
            Ok(()) => return Opened::Locked(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            Err(TryLockError::Error(_)) => return Opened::Unlocked(file),
        }
    }
    Opened::HeldByAnother
}

/// Whether some process is writing a file, where that can be told.
pub(super) fn is_held(path: &Path) -> bool {
    path.is_file()
        && File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_answer_but_held_by_another_leaves_the_file_usable() {
        let file = || tempfile::tempfile().unwrap();
        // Cray's DVS answers with 524.
        for errno in [524, 37, 5] {
            let refuse = |_: &File| Err(TryLockError::Error(io::Error::from_raw_os_error(errno)));
            assert!(matches!(answer(file(), refuse), Opened::Unlocked(_)));
        }
        assert!(matches!(answer(file(), |_| Err(TryLockError::WouldBlock)), Opened::HeldByAnother));
    }
}
