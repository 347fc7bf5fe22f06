//! Gives a new shard the units of those beside it.
//!
//! The first shard of a count chooses the units. It holds its directory's [`Claim`] from its last
//! look for a sibling until its own header is written, so shards that start together agree. Every
//! later shard stops at the first sibling that it reads.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::directory::RunDirectory;
use super::format::Header;
use super::question::Question;
use super::reader::Reader;
use crate::{CancelToken, Counter, Engine, Error, Puzzle, Result, Shard, Subset, platform};

/// A claim takes a moment. One that stands this long was left by a process that died.
const LONGEST_TURN: Duration = Duration::from_secs(20);
/// So was one that is this old by its date. The rest allows for the clocks of two hosts to differ.
const OLDEST_CLAIM: Duration = Duration::from_secs(60);
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// The sole right to start a count in a directory. It is a file, since making one is atomic even
/// where locks do not reach other hosts.
pub(super) struct Claim(PathBuf);

impl Drop for Claim {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// Where a new file's units come from.
pub(super) enum Units {
    Like(PathBuf, Header),
    /// It may choose them. The claim, if it has one, must be kept until its header is written.
    Chosen(Option<Claim>),
}

/// The search for the siblings of one new file.
pub(super) struct Siblings<'a> {
    directory: RunDirectory,
    path: &'a Path,
    puzzle: &'a Puzzle,
    subset: Subset,
    shard: Shard,
    /// The files that turned out to be no siblings.
    strangers: HashSet<PathBuf>,
}

/// A file's extension without its digits, which may be a shard's number.
fn kind_of(path: &Path) -> Vec<u8> {
    let extension = path.extension().unwrap_or_default().as_encoded_bytes();
    extension.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect()
}

impl<'a> Siblings<'a> {
    pub fn new(path: &'a Path, puzzle: &'a Puzzle, subset: Subset, shard: Shard) -> Siblings<'a> {
        let directory = RunDirectory::new(platform::parent_of(path));
        Siblings { directory, path, puzzle, subset, shard, strangers: HashSet::new() }
    }

    /// A table merges all the files of a count, whatever their number of shards.
    fn question(&self) -> Option<Question> {
        Question::of_file(self.path).map(|(question, _)| question)
    }

    fn is_alone(&self) -> bool {
        self.shard == Shard::WHOLE && self.question().is_none()
    }

    /// The files that may be siblings. Those whose names start as this one's does come first, so
    /// that the shards of another count are not all read.
    fn candidates(&self) -> Vec<PathBuf> {
        let name = |path: &Path| path.file_name().unwrap_or_default().as_encoded_bytes().to_vec();
        let (own_name, own_kind, question) = (name(self.path), kind_of(self.path), self.question());
        // If the directory cannot be read, making the file will say why.
        let mut files = self.directory.entries().unwrap_or_default();
        files.retain(|path| {
            let is_named_alike = match question {
                Some(_) => Question::of_file(path).map(|(other, _)| other) == question,
                None => kind_of(path) == own_kind || kind_of(path) == b"ckpt",
            };
            is_named_alike && name(path) != own_name && !self.strangers.contains(path)
        });
        files.sort_by_cached_key(|path| {
            Reverse(name(path).iter().zip(&own_name).take_while(|(a, b)| a == b).count())
        });
        files
    }

    /// Some file of the same count and number of shards, and its header.
    pub fn find(&mut self) -> Result<Option<(PathBuf, Header)>> {
        if self.is_alone() {
            return Ok(None);
        }
        let shards = self.question().is_none().then_some(self.shard.of);
        for path in self.candidates() {
            let Ok(mut reader) = Reader::open(&path) else { continue };
            let header = reader.header();
            match (header, Header::is_of_run(reader.last_line(), self.puzzle, self.subset, shards))
            {
                (Ok(Some(header)), true) => return Ok(Some((path, header))),
                // A newer release wrote it.
                (Err(error @ Error::WrongCheckpoint(..)), true) => return Err(error),
                // Its header may yet come.
                (Ok(None), _) => {}
                _ => _ = self.strangers.insert(path),
            }
        }
        Ok(None)
    }

    /// Waits until there is a sibling, or until no other process can be making one.
    pub fn settle(&mut self, cancel: &CancelToken) -> Result<Units> {
        if self.is_alone() {
            return Ok(Units::Chosen(None));
        }
        let marker = self.directory.path().join(".queens-starting");
        // When the marker was made, and since when that one has stood.
        let mut standing = (None, Instant::now());
        loop {
            let (claim, is_taken) = match File::create_new(&marker) {
                Ok(_) => (Some(Claim(marker.clone())), false),
                Err(error) => (None, error.kind() == ErrorKind::AlreadyExists),
            };
            if let Some((path, header)) = self.find()? {
                return Ok(Units::Like(path, header));
            }
            if !is_taken {
                return Ok(Units::Chosen(claim));
            }
            let made = marker.metadata().and_then(|marker| marker.modified()).ok();
            if made != standing.0 {
                standing = (made, Instant::now());
            }
            let is_old = made.and_then(|made| made.elapsed().ok()) > Some(OLDEST_CLAIM);
            if is_old || standing.1.elapsed() > LONGEST_TURN {
                match fs::remove_file(&marker) {
                    // Nobody else can claim the directory either. A merge refuses shards that differ.
                    Err(error) if error.kind() != ErrorKind::NotFound => {
                        return Ok(Units::Chosen(None));
                    }
                    _ => continue,
                }
            }
            if cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }
}

/// Refuses an engine or a partition that was asked for, if a sibling has another.
pub(super) fn check_flags(counter: &Counter, sibling: &Path, header: &Header) -> Result<()> {
    let Header { engine, partition, subset, .. } = *header;
    let is_engine_right = [Engine::Auto, engine].contains(&counter.settings.engine);
    let is_partition_right =
        counter.settings.partition.is_none_or(|asked| asked == partition.number());
    // Symmetric solutions have one search, whatever is asked for.
    if (is_engine_right && is_partition_right)
        || matches!(subset, Subset::HalfTurn | Subset::QuarterTurn)
    {
        return Ok(());
    }
    let cause = format!(
        "this shard of the same count has engine {engine} and partition {partition}, and all must \
         agree; leave out --engine and --partition, or use another directory"
    );
    Err(Error::WrongCheckpoint(sibling.to_owned(), cause))
}
