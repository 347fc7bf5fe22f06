//! Does a table's counts with checkpoints: whole, or one shard of each, or whatever shards have left.

use std::path::PathBuf;

use queens::{Counter, Engine, Error, Merged, Question, Recording, RunDirectory, Shard};

use crate::cli::counting::recorder::{Recorder, before_counting};
use crate::cli::counting::suspects;
use crate::cli::shared::failure::{Failure, Outcome, UNFINISHED};
use crate::cli::shared::terminal::Terminal;

/// A finished count.
#[derive(Clone, Copy)]
pub struct Answer {
    pub total: u128,
    pub engine: Engine,
    /// The wall time, or for shards the core time.
    pub seconds: f64,
}

impl From<queens::Count> for Answer {
    fn from(count: queens::Count) -> Answer {
        Answer { total: count.total, engine: count.engine, seconds: count.elapsed.as_secs_f64() }
    }
}

pub struct Store<'a> {
    directory: RunDirectory,
    counter: Counter,
    recorder: Recorder,
    /// Whether to go on from the sound records of damaged files.
    salvage: bool,
    terminal: &'a Terminal,
}

impl<'a> Store<'a> {
    pub fn open(
        path: PathBuf,
        is_second_pass: bool,
        counter: Counter,
        recorder: Recorder,
        salvage: bool,
        terminal: &'a Terminal,
    ) -> Outcome<Store<'a>> {
        std::fs::create_dir_all(&path).map_err(|error| {
            Failure::new(
                UNFINISHED,
                format!("{}: cannot be a directory of checkpoints: {error}", path.display()),
            )
        })?;
        let directory = RunDirectory::new(path).second_pass(is_second_pass);
        Ok(Store { directory, counter, recorder, salvage, terminal })
    }

    fn set_up(&self, question: Question, shard: Shard) -> (Counter, Recording) {
        let recording =
            Recording::new(self.directory.file(question, shard)).shard(shard).salvage(self.salvage);
        (self.counter.clone().subset(question.subset()), recording)
    }

    /// Starts the files that this run will need, so that `status` knows the whole table, and so that
    /// flags which contradict other shards are refused before any work.
    pub fn prepare(&self, questions: &[Question], shard: Shard) -> Outcome {
        let table = self.directory.table()?;
        for &question in questions.iter().take_while(|_| !self.recorder.token.is_cancelled()) {
            let is_needed = match shard {
                Shard::WHOLE => table.iter().all(|(each, _)| *each != question),
                _ => {
                    !self.directory.file(question, shard).exists()
                        && !self.is_finished_whole(question)
                }
            };
            if is_needed {
                let (counter, recording) = self.set_up(question, shard);
                let counter = counter.cancel_token(self.recorder.token.clone());
                let prepared = counter.prepare(&question.puzzle()?, &recording);
                prepared.map_err(|error| {
                    before_counting(error, &self.directory.file(question, shard))
                })?;
            }
        }
        Ok(())
    }

    /// The share of one shard of a count that is still to do. The whole is taken to need all files.
    pub fn share_left(&self, question: Question, shard: Shard) -> f64 {
        if shard == Shard::WHOLE {
            return 1.0
                - self
                    .directory
                    .merge(question)
                    .ok()
                    .flatten()
                    .map_or(0.0, |merged| merged.fraction_done);
        }
        let done = queens::merge([self.directory.file(question, shard)])
            .map_or(0.0, |merged| merged.fraction_done);
        if self.is_finished_whole(question) {
            0.0
        } else {
            (1.0 / shard.count() as f64 - done).max(0.0)
        }
    }

    fn is_finished_whole(&self, question: Question) -> bool {
        let is_it = |merged: Merged| {
            merged.total.is_some()
                && merged.subset == question.subset()
                && question.puzzle().is_ok_and(|puzzle| puzzle == merged.puzzle)
        };
        queens::merge([self.directory.file(question, Shard::WHOLE)]).is_ok_and(is_it)
    }

    fn record(&self, question: Question, shard: Shard) -> Outcome<Option<queens::Count>> {
        let (counter, recording) = self.set_up(question, shard);
        let path = self.directory.file(question, shard);
        self.recorder.count(counter, &question.puzzle()?, &recording, &path, self.terminal)
    }

    /// Does one shard of a count, unless the count was finished whole.
    pub fn count_shard(&self, question: Question, shard: Shard) -> Outcome {
        if !self.is_finished_whole(question) {
            self.record(question, shard)?;
        }
        Ok(())
    }

    /// What the files of a count hold, after any salvage.
    fn merge(&self, question: Question) -> Outcome<Option<Merged>> {
        loop {
            match self.directory.merge(question) {
                Err(Error::DamagedCheckpoint(path, cause)) if self.salvage => {
                    let (_, shard) =
                        Question::of_file(&path).expect("a table's files are named as such");
                    // A repair's file is not ours to go on from.
                    if path != self.directory.file(question, shard) {
                        return Err(Error::DamagedCheckpoint(path, cause).into());
                    }
                    self.record(question, shard)?;
                }
                merged => {
                    let files = self.directory.files_of(question)?;
                    return merged.map_err(|error| suspects::of_reading(error, &files));
                }
            }
        }
    }

    /// A count, from what the files of this pass hold and whatever they lack. It must agree with the
    /// files of the other pass, if there are any.
    pub fn finish(&self, question: Question) -> Outcome<Answer> {
        let answer = self.finish_pass(question)?;
        let files = self.directory.files_of(question)?;
        let own = self.directory.table()?.into_iter().find(|(each, _)| *each == question);
        // Shards of this pass alone have just been merged. A whole count reads only its own file.
        let is_merged = own.is_some_and(|(_, own)| own == files)
            && !files.contains(&self.directory.file(question, Shard::WHOLE));
        if files.len() > 1 && !is_merged {
            queens::merge(&files).map_err(|error| suspects::of_reading(error, &files))?;
        }
        Ok(answer)
    }

    fn finish_pass(&self, question: Question) -> Outcome<Answer> {
        let needs_merging = |merged: &Merged| {
            merged.shards > 1 || (merged.total.is_some() && !merged.set_aside.is_empty())
        };
        let Some(mut merged) = self.merge(question)?.filter(needs_merging) else {
            let count = self.record(question, Shard::WHOLE)?;
            return Ok(count.expect("a whole recording gives a count").into());
        };
        if merged.total.is_none() {
            for &index in &merged.missing {
                self.count_shard(question, Shard::new(index, merged.shards)?)?;
            }
            merged = self.merge(question)?.unwrap_or(merged);
        }
        let changed = || {
            Failure::new(
                UNFINISHED,
                format!("the files of {question} changed during the run; run this again"),
            )
        };
        Ok(Answer {
            total: merged.total.ok_or_else(changed)?,
            engine: merged.engine,
            seconds: merged.core_seconds,
        })
    }
}
