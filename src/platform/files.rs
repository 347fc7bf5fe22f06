//! What file systems answer when they cannot sync a file, or when it has gone.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

/// Puts a file's data on its disk. Tells whether the file system can do that.
pub fn sync(file: &File) -> io::Result<bool> {
    let synced = file.sync_data();
    // The standard library asks for `F_FULLFSYNC`, which SMB shares and some disks lack.
    #[cfg(target_os = "macos")]
    let synced = synced.or_else(|error| {
        if is_unsupported(&error) { Ok(rustix::fs::fsync(file)?) } else { Err(error) }
    });
    match synced {
        Err(error) if is_unsupported(&error) => Ok(false),
        other => other.map(|()| true),
    }
}

fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    let codes = [libc::ENOTSUP, libc::ENOTTY];
    #[cfg(windows)]
    let codes = {
        use windows_sys::Win32::Foundation::{ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED};
        [ERROR_INVALID_FUNCTION as i32, ERROR_NOT_SUPPORTED as i32]
    };
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
        || error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// Whether an error in opening a file again means that it has been removed. NFS may call it stale.
/// Windows may keep its name until it is closed, and deny access meanwhile.
pub(crate) fn is_removed(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const DELETE_PENDING: i32 = 303;
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle)
        || (cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | DELETE_PENDING)))
}

/// Whether an error in adding to a file is a refusal to do that at all, as by the mount of an object
/// store. A lack of permission is another error.
pub(crate) fn cannot_append(error: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(error.raw_os_error(), Some(libc::EPERM | libc::EBADF | libc::ESPIPE)) {
        return true;
    }
    is_unsupported(error)
}

/// The directory that holds a file.
pub(crate) fn parent_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes a new file's name survive a power cut, where directories can be synced.
pub(crate) fn sync_parent(path: &Path) {
    _ = File::open(parent_of(path)).and_then(|directory| directory.sync_all());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_documented_errors_excuse_a_sync_or_mean_a_removal() {
        #[cfg(unix)]
        let (excuses, removals, faults) = (
            [libc::ENOTSUP, libc::ENOTTY],
            [libc::ENOENT, libc::ESTALE],
            [libc::EIO, libc::ENOSPC],
        );
        #[cfg(windows)]
        let (excuses, removals, faults) = ([1, 50], [5, 303], [32, 112]);
        let meanings = |code| {
            let error = io::Error::from_raw_os_error(code);
            (is_unsupported(&error), is_removed(&error))
        };
        #[cfg(unix)]
        assert_eq!(
            [libc::EPERM, libc::EBADF, libc::ENOTSUP, libc::EACCES, libc::ENOSPC]
                .map(|code| cannot_append(&io::Error::from_raw_os_error(code))),
            [true, true, true, false, false]
        );
        assert_eq!(excuses.map(meanings), [(true, false); 2]);
        assert_eq!(removals.map(meanings), [(false, true); 2]);
        assert_eq!(faults.map(meanings), [(false, false); 2]);
    }
}
