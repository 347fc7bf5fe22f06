//! What the files of a table's counts hold.

use std::path::PathBuf;

use super::directory::{RunDirectory, by_question};
use super::format::Header;
use super::merge::{Merged, merge};
use super::question::Question;
use super::reader::Reader;
use super::status::{self, Status};
use crate::{Counter, Error, Result, Shard};

impl RunDirectory {
    /// What the files of one count of a table hold, if any of them has started.
    pub fn merge(&self, question: Question) -> Result<Option<Merged>> {
        let files = self.table()?.into_iter().find(|(each, _)| *each == question);
        let files = files.map(|(_, files)| files).unwrap_or_default();
        has_started(&files)?.then(|| merge(&files)).transpose()
    }

    /// How each count of a table stands, by all its files here and below. A file is judged as its count would judge it: an empty one
    /// has all its work still to do, and one of another count is an error.
    pub fn statuses(&self) -> Result<Vec<(Question, Status)>> {
        let of_count = |(question, files): (Question, Vec<PathBuf>)| {
            let mut unwritten = None;
            if !has_started(&files)? {
                let shard = Question::of_file(&files[0]).map_or(Shard::WHOLE, |(_, shard)| shard);
                let counter = Counter::new().subset(question.subset());
                unwritten = Some(Header::new(&counter, &question.puzzle()?, shard)?);
            }
            Ok((question, status::of_files(&files, unwritten)?))
        };
        by_question(self.all_checkpoints()?).into_iter().map(of_count).collect()
    }
}

/// Whether some of a table's files have a header. Each must be of the count that its name says.
fn has_started(files: &[PathBuf]) -> Result<bool> {
    let mut has_started = false;
    for path in files {
        let Some((question, shard)) = Question::of_file(path) else { continue };
        let Some(header) = Reader::open(path)?.header()? else { continue };
        if header.check_same_count(&question.puzzle()?, question.subset(), shard).is_err() {
            let cause = "this checkpoint is not of the count that its name says; move it away";
            return Err(Error::WrongCheckpoint(path.clone(), cause.into()));
        }
        has_started = true;
    }
    Ok(has_started)
}
