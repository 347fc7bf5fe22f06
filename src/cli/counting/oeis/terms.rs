//! Computes a sequence's terms, each count once.

use std::time::Duration;

use queens::{Counter, Error, Puzzle, Question, QuestionKind, Shard, Subset};

use super::sequence::{Sequence, of_triangle};
use super::store::{Answer, Store};
use crate::cli::shared::comparison::Comparison;
use crate::cli::shared::failure::{CHECK_FAILED, Failure, Outcome};
use crate::cli::shared::format;
use crate::cli::shared::terminal::Terminal;

/// A term that takes longer is not quick.
const MOST_SECONDS: f64 = 60.0;
/// The rows of A059963 that its OEIS entry had when last seen.
const KNOWN_ROWS: usize = 22;

const ADVICE: &str = " --checkpoint DIR would let it survive an interruption.";

pub struct Terms<'a> {
    pub sequence: Sequence,
    pub counter: Counter,
    /// The checkpoints, if there are to be any.
    pub store: Option<Store<'a>>,
    pub terminal: &'a Terminal,
    /// The counts so far. The second half of a triangle's row mirrors the first.
    pub answered: Vec<(Question, Answer)>,
}

impl Terms<'_> {
    fn set_up(&self, question: Question) -> Outcome<(Counter, Puzzle)> {
        Ok((self.counter.clone().subset(question.subset()), question.puzzle()?))
    }

    /// Fails as a term would before it starts.
    pub fn check(&self, index: usize) -> Outcome {
        for question in self.sequence.questions(index) {
            let (counter, puzzle) = self.set_up(question)?;
            counter.resources(&puzzle)?;
        }
        Ok(())
    }

    /// Says so if one shard of all these counts will take long. They come in rising size.
    pub fn warn_if_long(&self, questions: &[Question], shard: Shard) -> Outcome {
        let mut seconds = 0.0;
        for of_size in questions.chunk_by(|a, b| a.size == b.size).rev() {
            let mut whole = 0.0;
            for &question in of_size {
                let (counter, puzzle) = self.set_up(question)?;
                let time = counter.expected_time(&puzzle)?.as_secs_f64();
                whole += time;
                seconds += time
                    * self.store.as_ref().map_or(1.0, |store| store.share_left(question, shard));
            }
            // Smaller boards add next to nothing.
            if whole < (seconds / 20.0).max(60.0) {
                break;
            }
        }
        let advice = if self.store.is_some() { "" } else { ADVICE };
        self.terminal
            .long_run_warning(seconds, advice)
            .inspect(|warning| self.terminal.note(warning));
        Ok(())
    }

    pub fn is_quick(&self, index: usize) -> Outcome<bool> {
        // A term's first count is by far its longest.
        let (counter, puzzle) = self.set_up(self.sequence.questions(index)[0])?;
        let resources = match counter.resources(&puzzle) {
            Err(Error::MemoryTooSmall(_) | Error::AddressSpace(_)) => return Ok(false),
            other => other?,
        };
        let cpus = std::thread::available_parallelism().map_or(1, usize::from);
        let modelled = resources.modelled_core_seconds / resources.threads.min(cpus) as f64;
        // The model alone settles the clear cases, and a second's sample the close ones.
        Ok(match modelled / MOST_SECONDS {
            ..0.1 => true,
            10.0.. => false,
            _ => counter.estimate(&puzzle, Duration::from_secs(1))?.wall_seconds <= MOST_SECONDS,
        })
    }

    /// A term. On stderr it gets its time and its comparison.
    pub fn compute(&mut self, index: usize) -> Outcome<u128> {
        let questions = self.sequence.questions(index);
        if let Some(count) =
            self.answer(questions[0]).filter(|_| self.sequence == Sequence::A059963)
        {
            return Ok(count);
        }
        let (mut counts, mut comparison) = (Vec::new(), Comparison::Published);
        for &question in &questions {
            let count = self.count(question)?;
            self.answered.push((question, count));
            counts.push(count);
            match self.comparison(question, count)? {
                Comparison::Published => {}
                other => comparison = other,
            }
        }
        let verdict = match (comparison, questions[0]) {
            (Comparison::New, Question { size: ..=KNOWN_ROWS, .. }) => comparison.to_string(),
            (Comparison::New, _) => "NEW, past the published values".into(),
            _ => comparison.to_string(),
        };
        let time = format::seconds(counts.iter().map(|count| count.seconds).sum());
        self.terminal.note(&format!("a({index}) took {time} with {}: {verdict}", counts[0].engine));
        comparison.announce(self.terminal);
        let totals: Vec<u128> = counts.iter().map(|count| count.total).collect();
        self.sequence.term(&totals).ok_or_else(|| {
            Failure::new(
                CHECK_FAILED,
                format!(
                    "the counts of a({index}), {totals:?}, cannot all be right; suspect the \
                     hardware, or a bug"
                ),
            )
        })
    }

    fn answer(&self, question: Question) -> Option<u128> {
        self.answered.iter().find(|(asked, _)| *asked == question).map(|(_, count)| count.total)
    }

    fn count(&self, question: Question) -> Outcome<Answer> {
        if let Some(store) = &self.store {
            return store.finish(question);
        }
        let (counter, puzzle) = self.set_up(question)?;
        let mut meter = self.terminal.meter(ADVICE);
        Ok(counter.count_with_progress(&puzzle, |progress| meter.show(progress))?.into())
    }

    /// A whole row of the triangle must also add up to the count of its board.
    fn comparison(&self, question: Question, count: Answer) -> Outcome<Comparison> {
        let unrecorded = self.store.is_none().then_some(count.seconds);
        let comparison =
            Comparison::of_run(&question.puzzle()?, question.subset(), count.total, unrecorded)?;
        let Question { size, kind: QuestionKind::FirstRow(_) } = question else {
            return Ok(comparison);
        };
        let row = (1..=size).map(|place| self.answer(of_triangle(size, place)));
        if let Some(sum) = row.sum::<Option<u128>>() {
            let of_row = Comparison::of(&Puzzle::new(size)?, Subset::All, sum)?;
            self.terminal.note(&format!("Row {size} adds up to {sum}: {of_row}"));
            of_row.announce(self.terminal);
        }
        Ok(comparison)
    }
}
