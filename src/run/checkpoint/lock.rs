//! Keeps a second writer out of a checkpoint, while anyone may read it.
//!
//! On Unix that is an advisory lock. A Windows lock would keep readers out too, so there the file is
//! opened for no other writer to share. Where neither holds, [`activity`](super::activity) helps.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;
use std::time::Duration;

pub(super) use system::is_held;

/// A look by [`is_held`] takes the lock for an instant, so a writer tries a few times.
const TRIES: usize = 5;
const PAUSE: Duration = Duration::from_millis(20);

pub(super) enum Opened {
    Locked(File),
    /// The file system would not lock it, or only in a way that keeps readers out too.
    Unlocked(File),
    HeldByAnother,
}

pub(super) fn open(path: &Path, options: &mut OpenOptions) -> io::Result<Opened> {
    system::open(path, options)
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::OpenOptionsExt;

    use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;

    use super::*;

    /// `FILE_SHARE_READ` and `FILE_SHARE_DELETE`.
    const ALL_BUT_WRITERS: u32 = 1 | 4;

    fn is_refused(opened: &io::Result<File>) -> bool {
        opened
            .as_ref()
            .is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32))
    }

    pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<Opened> {
        for _ in 0..TRIES {
            let opened = options.share_mode(ALL_BUT_WRITERS).open(path);
            if !is_refused(&opened) {
                return opened.map(Opened::Locked);
            }
            std::thread::sleep(PAUSE);
        }
        Ok(Opened::HeldByAnother)
    }

    /// Whether some process is writing a file. An open that allows no writer then fails.
    pub fn is_held(path: &Path) -> bool {
        is_refused(&File::options().read(true).share_mode(ALL_BUT_WRITERS).open(path))
    }
}

#[cfg(not(windows))]
mod system {
    use std::fs::TryLockError;
    use std::io::Read;

    use super::*;

    pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<Opened> {
        let others_may_read = || {
            let read = File::open(path).and_then(|mut file| file.read(&mut [0]));
            !read.is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
        };
        Ok(answer(options.open(path)?, File::try_lock, others_may_read))
    }

    fn answer(
        file: File,
        try_lock: impl Fn(&File) -> Result<(), TryLockError>,
        others_may_read: impl Fn() -> bool,
    ) -> Opened {
        for _ in 0..TRIES {
            match try_lock(&file) {
                Ok(()) if others_may_read() => return Opened::Locked(file),
                // On SMB a lock is mandatory, and would keep `status` out.
                Ok(()) if file.unlock().is_err() => return Opened::Locked(file),
                Ok(()) | Err(TryLockError::Error(_)) => return Opened::Unlocked(file),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            }
        }
        Opened::HeldByAnother
    }

    /// Whether some process has a file locked, where that can be told.
    pub fn is_held(path: &Path) -> bool {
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
                let refuse =
                    |_: &File| Err(TryLockError::Error(io::Error::from_raw_os_error(errno)));
                assert!(matches!(answer(file(), refuse, || true), Opened::Unlocked(_)));
            }
            assert!(matches!(
                answer(file(), |_| Err(TryLockError::WouldBlock), || true),
                Opened::HeldByAnother
            ));
        }

        #[test]
        fn a_lock_that_keeps_readers_out_is_given_up() {
            let file = tempfile::NamedTempFile::new().unwrap();
            let opened = answer(file.reopen().unwrap(), File::try_lock, || false);
            assert!(matches!(opened, Opened::Unlocked(_)) && !is_held(file.path()));
        }
    }
}
