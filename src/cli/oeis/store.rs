//! Does a table's counts with checkpoints: whole, or one shard of each, or whatever shards have left.

use std::path::{Path, PathBuf};

use queens::{Counter, Engine, Error, Merged, Recording, Shard};

use super::directory;
use super::sequence::Question;
use crate::cli::failure::{Failure, Outcome, UNFINISHED};
use crate::cli::recorder::Recorder;
use crate::cli::terminal::Terminal;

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
    directory: PathBuf,
    counter: Counter,
    recorder: Recorder,
    terminal: &'a Terminal,
}

/// What some files hold. They must be of this count, whatever their names say.
fn merge(question: Question, files: &[PathBuf]) -> Outcome<Merged> {
    let merged = queens::merge(files)?;
    if merged.puzzle != question.puzzle() || merged.subset != question.subset() {
        let cause = "this checkpoint is not of the count that its name says; move it away".into();
        return Err(Error::WrongCheckpoint(files[0].clone(), cause).into());
    }
    Ok(merged)
}

impl<'a> Store<'a> {
    pub fn open(
        directory: PathBuf,
        counter: Counter,
        recorder: Recorder,
        terminal: &'a Terminal,
    ) -> Outcome<Store<'a>> {
        std::fs::create_dir_all(&directory).map_err(|error| {
            Failure::new(
                UNFINISHED,
                format!("{}: cannot be a directory of checkpoints: {error}", directory.display()),
            )
        })?;
        Ok(Store { directory, counter, recorder, terminal })
    }

    fn file(&self, question: Question, shard: Shard) -> PathBuf {
        directory::file_of(&self.directory, &question.name(), shard)
    }

    fn started(&self, question: Question) -> Outcome<impl Iterator<Item = PathBuf>> {
        let files = directory::counts(&self.directory)?.remove(&(question.size, question.name()));
        Ok(directory::started(files.unwrap_or_default()))
    }

    /// A new file must take the units of those that the count has already.
    fn counter_for(&self, question: Question) -> Outcome<Counter> {
        let counter = self.counter.clone().subset(question.subset());
        let Some(file) = self.started(question)?.next() else { return Ok(counter) };
        let merged = merge(question, &[file])?;
        Ok(counter.engine(merged.engine).partition(merged.partition))
    }

    /// Gives each count a file if it has none, so that `status` knows the whole table.
    pub fn prepare(&self, questions: &[Question], shard: Shard) -> Outcome {
        for &question in questions {
            if self.recorder.is_stopped() || self.started(question)?.next().is_some() {
                continue;
            }
            let recording = Recording::new(self.file(question, shard)).shard(shard);
            self.counter
                .clone()
                .subset(question.subset())
                .prepare(&question.puzzle(), &recording)?;
        }
        Ok(())
    }

    fn record(
        &self,
        counter: Counter,
        question: Question,
        path: &Path,
        shard: Shard,
    ) -> Outcome<Option<queens::Count>> {
        self.recorder.count(
            counter,
            &question.puzzle(),
            &Recording::new(path).shard(shard),
            path,
            self.terminal,
        )
    }

    /// Does one shard of a count, unless the count was finished whole.
    pub fn count_shard(&self, question: Question, shard: Shard) -> Outcome {
        let whole: Vec<PathBuf> = directory::started([self.file(question, Shard::WHOLE)])
            .filter(|file| file.exists())
            .collect();
        if whole.is_empty() || merge(question, &whole)?.total.is_none() {
            self.record(self.counter_for(question)?, question, &self.file(question, shard), shard)?;
        }
        Ok(())
    }

    /// A count, from what its files hold and whatever they lack.
    pub fn finish(&self, question: Question) -> Outcome<Answer> {
        let (whole, files): (_, Vec<PathBuf>) =
            (self.file(question, Shard::WHOLE), self.started(question)?.collect());
        if files.iter().all(|file| *file == whole) {
            let count = self.record(
                self.counter.clone().subset(question.subset()),
                question,
                &whole,
                Shard::WHOLE,
            )?;
            return Ok(count.expect("a whole recording gives a count").into());
        }
        let mut merged = merge(question, &files)?;
        if merged.total.is_none() {
            for &index in &merged.missing {
                self.count_shard(question, Shard::new(index, merged.shards)?)?;
            }
            merged = merge(question, &self.started(question)?.collect::<Vec<_>>())?;
        }
        let changed = || {
            Failure::new(
                UNFINISHED,
                format!("the files of {} changed during the run; run this again", question.name()),
            )
        };
        Ok(Answer {
            total: merged.total.ok_or_else(changed)?,
            engine: merged.engine,
            seconds: merged.core_seconds,
        })
    }
}
