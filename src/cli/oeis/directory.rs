//! A table's directory of checkpoints. A count named `24-all` has `24-all.ckpt` if it is counted
//! whole, and `24-all.3-of-16.ckpt` for a shard.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use queens::{Error, Shard};

use crate::cli::failure::Outcome;

/// A count's size, for sorting, and its name.
pub type Name = (usize, String);

pub fn file_of(directory: &Path, name: &str, shard: Shard) -> PathBuf {
    match shard {
        Shard::WHOLE => directory.join(format!("{name}.ckpt")),
        _ => directory.join(format!("{name}.{}.ckpt", shard.to_string().replace('/', "-of-"))),
    }
}

/// The count that a file's name says it is of, if it is named as in a table.
fn name_in(file: &str) -> Option<Name> {
    let name = file.strip_suffix(".ckpt")?;
    let (name, shard) = name.split_once('.').unwrap_or((name, "1-of-1"));
    shard.replace("-of-", "/").parse::<Shard>().ok()?;
    let (size, kind) = name.split_once('-')?;
    let is_row = kind.strip_prefix("row-").is_some_and(|row| row.parse::<usize>().is_ok());
    let is_kind =
        is_row || ["all", "unique", "half-turn", "quarter-turn", "off-diagonal"].contains(&kind);
    Some((size.parse().ok().filter(|_| is_kind)?, name.to_owned()))
}

/// Whether a file has got as far as the end of its first line. One that has not says nothing yet.
fn has_started(path: &Path) -> bool {
    let mut line = Vec::new();
    let read = File::open(path)
        .and_then(|file| BufReader::new(file.take(1 << 16)).read_until(b'\n', &mut line));
    // Whoever reads one that cannot be read will say why.
    read.is_err() || line.ends_with(b"\n")
}

/// The files of each count, in order.
pub fn counts(directory: &Path) -> Outcome<BTreeMap<Name, Vec<PathBuf>>> {
    let unreadable = |error| Error::Io(directory.to_owned(), error);
    let mut counts = BTreeMap::<Name, Vec<PathBuf>>::new();
    for entry in directory.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        if let Some(name) = name_in(&entry.file_name().to_string_lossy()) {
            counts.entry(name).or_default().push(entry.path());
        }
    }
    counts.values_mut().for_each(|files| files.sort());
    Ok(counts)
}

/// Those of some files that have started.
pub fn started(files: impl IntoIterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    files.into_iter().filter(|path| has_started(path))
}
