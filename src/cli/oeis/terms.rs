//! Computes a sequence's terms, each count once.

use std::path::PathBuf;
use std::time::Duration;

use queens::{Count, Counter, Puzzle, Recording, Square, Subset, internal};

use super::sequence::{Question, Sequence};
use crate::cli::failure::{CHECK_FAILED, Failure, Outcome};
use crate::cli::format;
use crate::cli::recorder::Recorder;
use crate::cli::standing::Standing;
use crate::cli::terminal::Terminal;

/// A term that takes longer is not quick.
const MOST_SECONDS: f64 = 60.0;
/// The rows of A059963 that its OEIS entry had when last seen.
const KNOWN_ROWS: usize = 22;

pub struct Terms<'a> {
    pub sequence: Sequence,
    pub counter: Counter,
    /// The directory of the checkpoints, if there are to be any.
    pub recording: Option<(PathBuf, Recorder)>,
    pub terminal: &'a Terminal,
    /// The counts so far. The second half of a triangle's row mirrors the first.
    pub answered: Vec<(Question, Count)>,
}

impl Terms<'_> {
    fn set_up(&self, Question { size, subset, first_row }: Question) -> Outcome<(Counter, Puzzle)> {
        let mut queen = first_row.into_iter().map(|row| Square::new(row, 1));
        Ok((
            self.counter.clone().subset(subset),
            queen.try_fold(Puzzle::new(size)?, Puzzle::with_queen)?,
        ))
    }

    /// Fails as a term would before it starts.
    pub fn check(&self, index: usize) -> Outcome {
        self.sequence.questions(index).into_iter().try_for_each(|question| {
            let (counter, puzzle) = self.set_up(question)?;
            Ok(internal::check(&counter, &puzzle)?)
        })
    }

    pub fn is_quick(&self, index: usize) -> Outcome<bool> {
        // A term's first count is by far its longest.
        let (counter, puzzle) = self.set_up(self.sequence.questions(index)[0])?;
        // The model alone settles the clear cases, and a second's sample the close ones.
        Ok(match internal::modelled_seconds(&counter, &puzzle)? / MOST_SECONDS {
            ..0.1 => true,
            10.0.. => false,
            _ => counter.estimate(&puzzle, Duration::from_secs(1))?.wall_seconds <= MOST_SECONDS,
        })
    }

    /// A term. On stderr it gets its time and its standing.
    pub fn compute(&mut self, index: usize) -> Outcome<u128> {
        let questions = self.sequence.questions(index);
        if let Some(count) = self.answer(questions[0]).filter(|_| questions[0].first_row.is_some())
        {
            return Ok(count);
        }
        let (mut counts, mut standing) = (Vec::new(), Standing::Published);
        for &question in &questions {
            let count = self.count(question)?;
            self.answered.push((question, count));
            counts.push(count);
            match self.standing(question, count.total)? {
                Standing::Published => {}
                other => standing = other,
            }
        }
        let verdict = match (standing, questions[0]) {
            (Standing::New, Question { size: ..=KNOWN_ROWS, .. }) => standing.to_string(),
            (Standing::New, _) => "NEW, past the published values".into(),
            _ => standing.to_string(),
        };
        let time = format::seconds(counts.iter().map(|count| count.elapsed.as_secs_f64()).sum());
        self.terminal.note(&format!("a({index}) took {time} with {}: {verdict}", counts[0].engine));
        standing.announce(self.terminal);
        Ok(self.sequence.term(&counts.iter().map(|count| count.total).collect::<Vec<_>>()))
    }

    fn answer(&self, question: Question) -> Option<u128> {
        self.answered.iter().find(|(asked, _)| *asked == question).map(|(_, count)| count.total)
    }

    fn count(&self, question: Question) -> Outcome<Count> {
        let (counter, puzzle) = self.set_up(question)?;
        let Some((directory, recorder)) = &self.recording else {
            let mut meter =
                self.terminal.meter(" --checkpoint DIR would let it survive an interruption.");
            return Ok(counter.count_with_progress(&puzzle, |progress| meter.show(progress))?);
        };
        let path = directory.join(question.file_name());
        let count =
            recorder.count(counter, &puzzle, (&Recording::new(&path), &path), self.terminal)?;
        Ok(count.expect("a recording is of the whole count, unless it is given a shard"))
    }

    /// A whole row of the triangle must also add up to the count of its board.
    fn standing(&self, question: Question, total: u128) -> Outcome<Standing> {
        let (size, board) = (question.size, Puzzle::new(question.size)?);
        let Some(row) = question.first_row else {
            return Standing::of(&board, question.subset, total);
        };
        let rows =
            (1..=size).map(|row| Question { first_row: Some(row.min(size + 1 - row)), ..question });
        if let Some(sum) = rows.map(|question| self.answer(question)).sum::<Option<u128>>() {
            let standing = Standing::of(&board, Subset::All, sum)?;
            self.terminal.note(&format!("Row {size} adds up to {sum}: {standing}"));
            standing.announce(self.terminal);
        }
        match question.published() {
            None => Ok(Standing::New),
            Some(published) if published == total => Ok(Standing::Published),
            Some(published) => Err(Failure::new(
                CHECK_FAILED,
                format!(
                    "N = {size} with a queen on {row},1 came to {total}, but the published value is {published}; suspect the hardware, or a bug"
                ),
            )),
        }
    }
}
