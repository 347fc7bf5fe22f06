//! A file that a command writes when its work is done. It is replaced whole or not at all, and
//! never if it is of another kind.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::failure::{Failure, Outcome, UNFINISHED};

/// No command writes a longer file.
const MOST_BYTES: u64 = 64 << 20;

/// What a file is to hold.
#[derive(Clone, Copy)]
pub struct FileKind {
    /// As in "this is not …".
    pub name: &'static str,
    /// Whether a file with these bytes is one of the kind, and nothing more.
    pub is: fn(&[u8]) -> bool,
}

pub struct OutputFile {
    path: PathBuf,
    kind: FileKind,
}

impl OutputFile {
    /// Checks the path before any work. It changes nothing, so an earlier file survives a failed run.
    pub fn new(path: PathBuf, kind: FileKind) -> Outcome<OutputFile> {
        let file = OutputFile { path, kind };
        let unwritable = |error| io::Error::other(format!("cannot be written: {error}"));
        let checked = file.check_kind().and_then(|()| file.check_writable().map_err(unwritable));
        checked.map_err(|error| Failure::input(format!("{}: {error}", file.path.display())))?;
        Ok(file)
    }

    pub fn write(&self, contents: &[u8]) -> Outcome {
        // The work may have taken long enough for something else to be put there.
        let written = self.check_kind().and_then(|()| match self.is_a_stream() {
            true => File::options().append(true).open(&self.path)?.write_all(contents),
            false => Draft::beside(&self.path)?.replace_with(contents),
        });
        written
            .map_err(|error| Failure::new(UNFINISHED, format!("{}: {error}", self.path.display())))
    }

    /// A device or a pipe holds nothing to lose.
    fn is_a_stream(&self) -> bool {
        self.path.exists() && !self.path.is_file()
    }

    fn check_kind(&self) -> io::Result<()> {
        if !self.path.is_file() {
            return Ok(());
        }
        let mut bytes = Vec::new();
        let length = File::open(&self.path)?.take(MOST_BYTES).read_to_end(&mut bytes)? as u64;
        if length == 0 || (length < MOST_BYTES && (self.kind.is)(&bytes)) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "this file is not {}, so it is left as it is; name another file",
            self.kind.name
        )))
    }

    fn check_writable(&self) -> io::Result<()> {
        if self.path.exists() {
            File::options().append(true).open(&self.path)?;
        }
        if self.is_a_stream() { Ok(()) } else { Draft::beside(&self.path).map(drop) }
    }
}

/// A new file that is to take another's place. Until then, it is removed when it is dropped.
struct Draft {
    file: File,
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    fn beside(target: &Path) -> io::Result<Draft> {
        // A link stays a link.
        let target = if target.is_symlink() { target.canonicalize()? } else { target.to_owned() };
        let path = target.with_file_name(format!(".queens-{:016x}", queens::fresh_seed()));
        Ok(Draft { file: File::create_new(&path)?, path, target })
    }

    fn replace_with(mut self, contents: &[u8]) -> io::Result<()> {
        self.file.write_all(contents)?;
        if let Ok(old) = self.target.metadata() {
            // Some file systems keep no permissions.
            _ = self.file.set_permissions(old.permissions());
        }
        queens::machine::sync(&self.file)?;
        fs::rename(&self.path, &self.target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}
