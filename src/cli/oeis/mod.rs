//! `queens oeis`.

mod bfile;

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use queens::{Counter, MAX_SIZE, Puzzle, Subset, internal};

use super::args::{self, RunArgs};
use super::failure::{CHECK_FAILED, Failure, Outcome};
use super::standing::Standing;
use super::terminal::Terminal;
use super::{format, io};

/// `--check` with no `--to` leaves out terms that would take longer.
const MOST_SECONDS: f64 = 60.0;

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
enum Sequence {
    /// All solutions
    A000170,
    /// Solutions up to rotation and reflection
    A002562,
    /// Solutions that a half turn leaves the same
    A032522,
    /// Solutions that a quarter turn leaves the same
    A033148,
}

impl Sequence {
    /// What it counts, and its first index.
    fn definition(self) -> (Subset, usize) {
        match self {
            Sequence::A000170 => (Subset::All, 0),
            Sequence::A002562 => (Subset::Unique, 1),
            Sequence::A032522 => (Subset::HalfTurn, 1),
            Sequence::A033148 => (Subset::QuarterTurn, 0),
        }
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The sequence
    #[arg(ignore_case = true, default_value = "A000170")]
    sequence: Sequence,
    /// The last index
    #[arg(long, value_name = "B", value_parser = args::board_size, allow_negative_numbers = true, required_unless_present = "check")]
    to: Option<usize>,
    /// The first index [default: the sequence's own]
    #[arg(long, value_name = "A", value_parser = args::board_size, allow_negative_numbers = true, conflicts_with = "check")]
    from: Option<usize>,
    /// Recompute this b-file's terms; without --to, those that take under a minute
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let (subset, first) = args.sequence.definition();
    let terms = Terms { counter: args.run.counter().subset(subset), subset, terminal };
    let (from, to) = (args.from.unwrap_or(first), args.to.unwrap_or(MAX_SIZE));
    if from < first || to < first {
        return Err(Failure::input(format!("this sequence starts at index {first}")));
    }
    if from > to {
        return Err(Failure::input(format!("--from {from} is past --to {to}; swap them")));
    }
    if args.to.is_some() {
        internal::check(&terms.counter, &Puzzle::new(to)?)?;
    }
    let read = |path: PathBuf| io::read(&path, 1, |bytes| bfile::read(bytes, first));
    let file = args.check.map(read).transpose()?;
    io::end_with_the_reader();
    match file {
        None => (from..=to).try_for_each(|index| {
            io::write_line(format_args!("{index} {}", terms.compute(index)?))
        }),
        Some(file) => terms.check(&file, args.to),
    }
}

struct Terms<'a> {
    counter: Counter,
    subset: Subset,
    terminal: &'a Terminal,
}

impl Terms<'_> {
    fn compute(&self, index: usize) -> Outcome<u128> {
        let (puzzle, mut meter) =
            (Puzzle::new(index)?, self.terminal.meter(" `queens count` can keep a checkpoint."));
        let count = self.counter.count_with_progress(&puzzle, |progress| meter.show(progress))?;
        drop(meter);
        let standing = Standing::of(&puzzle, self.subset, count.total)?;
        let verdict = match standing {
            Standing::New => "NEW, past the published values".into(),
            _ => standing.to_string(),
        };
        let time = format::seconds(count.elapsed.as_secs_f64());
        self.terminal.note(&format!("a({index}) took {time} with {}: {verdict}", count.engine));
        standing.announce(self.terminal);
        Ok(count.total)
    }

    fn is_quick(&self, index: usize) -> Outcome<bool> {
        let Ok(puzzle) = Puzzle::new(index) else { return Ok(false) };
        // The model alone settles the clear cases, and a second's sample the close ones.
        Ok(match internal::modelled_seconds(&self.counter, &puzzle)? / MOST_SECONDS {
            ..0.1 => true,
            10.0.. => false,
            _ => {
                self.counter.estimate(&puzzle, Duration::from_secs(1))?.wall_seconds <= MOST_SECONDS
            }
        })
    }

    /// Prints the terms that agree with the file, and names those that do not.
    fn check(&self, terms: &[bfile::Term], to: Option<usize>) -> Outcome {
        let (mut checked, mut differing) = (0, 0);
        for bfile::Term { line, index, value } in terms {
            if !to.map_or_else(|| self.is_quick(*index), |to| Ok(*index <= to))? {
                break;
            }
            let total = self.compute(*index)?;
            if total.to_string() == *value {
                io::write_line(format_args!("{index} {total}"))?;
            } else {
                self.terminal.error(&format!(
                    "line {line}: a({index}) is {total}, but the file has {value}"
                ));
                differing += 1;
            }
            checked += 1;
        }
        if checked < terms.len() {
            let left =
                format::ranges(&terms[checked..].iter().map(|term| term.index).collect::<Vec<_>>());
            let reason =
                if to.is_some() { "past --to" } else { "over a minute each; --to goes further" };
            self.terminal.warn(&format!("Left unchecked: {left} ({reason})."));
        }
        if differing > 0 {
            return Err(Failure::new(
                CHECK_FAILED,
                format!(
                    "{differing} of the {} checked did not agree",
                    format::plural(checked, "term")
                ),
            ));
        }
        self.terminal.note(&format!(
            "The file is right in the {} checked.",
            format::plural(checked, "term")
        ));
        Ok(())
    }
}
