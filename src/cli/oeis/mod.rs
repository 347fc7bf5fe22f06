//! `queens oeis`.

mod bfile;
mod check;
pub mod directory;
mod sequence;
mod store;
mod terms;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use queens::{MAX_SIZE, Shard};
use sequence::{Question, Sequence};
use store::Store;
use terms::Terms;

use super::args::{self, RunArgs};
use super::failure::{Failure, Outcome};
use super::recorder::Recorder;
use super::terminal::Terminal;
use super::{format, io};

#[derive(clap::Args)]
pub struct Args {
    /// The sequence [default: the one that a checked file names, or A000170]
    #[arg(ignore_case = true)]
    sequence: Option<Sequence>,
    /// The last index, as in a b-file
    #[arg(long, value_name = "B", value_parser = args::whole_number, allow_negative_numbers = true, required_unless_present = "check")]
    to: Option<usize>,
    /// The first index [default: the sequence's own]
    #[arg(long, value_name = "A", value_parser = args::whole_number, allow_negative_numbers = true, conflicts_with = "check")]
    from: Option<usize>,
    /// Recompute this b-file's terms; without --to, compare those of over a minute with published values
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,
    /// The column of the checked file that has the terms, where the indices are column 1
    #[arg(long, value_name = "C", value_parser = args::above_zero, requires = "check")]
    column: Option<usize>,
    #[command(flatten)]
    run: RunArgs,
    /// Record each count in this directory; the same command goes on after an interruption
    #[arg(long, value_name = "DIR", help_heading = "Long runs")]
    checkpoint: Option<PathBuf>,
    /// Stop, save and exit 85 after this long, such as 90s, 12h or 4:00:00
    #[arg(long, value_name = "DURATION", value_parser = args::duration, requires = "checkpoint", help_heading = "Long runs")]
    time_limit: Option<Duration>,
    /// Do part I of K of every count; the same command without this then prints the table
    #[arg(
        long,
        value_name = "I/K",
        requires = "checkpoint",
        conflicts_with = "check",
        help_heading = "Long runs"
    )]
    shard: Option<Shard>,
    /// Only check the arguments and start the files, whatever this machine could run
    #[arg(long, requires = "checkpoint", conflicts_with = "check", help_heading = "Long runs")]
    prepare: bool,
}

/// The sequence and the terms of a file that is to be checked.
fn read(path: &Path, args: &Args, terminal: &Terminal) -> Outcome<(Sequence, Vec<bfile::Term>)> {
    io::read(path, 1, |bytes| {
        let file = bfile::read(bytes)?;
        let sequence = args.sequence.map_or_else(|| named_by(path, &file.header), Ok)?;
        let candidates = file.columns_of_numbers();
        let column = args.column.or(candidates.first().copied()).unwrap_or(2);
        if candidates.len() > 1 && args.column.is_none() {
            terminal.warn(&format!(
                "Several columns could be the terms: {}. Column {column} is checked; --column \
                 picks another.",
                format::ranges(&candidates)
            ));
        }
        let terms = file.terms(column)?;
        if terms[0].index < sequence.first() {
            let cause = format!(
                "{sequence} starts at index {}; is the file of another sequence?",
                sequence.first()
            );
            return Err(Failure::at_line(terms[0].line, cause));
        }
        Ok((sequence, terms))
    })
}

/// The counts that some terms need, each once.
fn questions(sequence: Sequence, [from, to]: [usize; 2]) -> Vec<Question> {
    let mut questions = Vec::new();
    for question in (from..=to).flat_map(|index| sequence.questions(index)) {
        if !questions.contains(&question) {
            questions.push(question);
        }
    }
    questions
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let (sequence, file) =
        args.check.as_ref().map(|path| read(path, &args, terminal)).transpose()?.unzip();
    let sequence = sequence.or(args.sequence).unwrap_or(Sequence::A000170);
    let [from, to] = range(sequence, args.from, args.to)?;
    let mut terms = Terms {
        sequence,
        counter: args.run.counter(),
        store: None,
        terminal,
        answered: Vec::new(),
    };
    if args.to.is_some() && !args.prepare {
        terms.check(to)?;
    }

    if let Some(directory) = args.checkpoint {
        let store =
            Store::open(directory, args.run.counter(), Recorder::new(args.time_limit)?, terminal)?;
        let questions = if file.is_some() { Vec::new() } else { questions(sequence, [from, to]) };
        store.prepare(&questions, args.shard.unwrap_or(Shard::WHOLE))?;
        if args.prepare {
            return Ok(());
        }
        if let Some(shard) = args.shard {
            questions.iter().try_for_each(|&question| store.count_shard(question, shard))?;
            terminal.note(&format!(
                "Shard {shard} of every count is done. The same command without --shard prints \
                 the table."
            ));
            return Ok(());
        }
        terms.store = Some(store);
    }

    io::end_with_the_reader();
    if let Some(file) = file {
        terminal.note(&format!("Checking the file as {sequence}."));
        return check::run(terms, &file, args.to);
    }
    terminal.note(&format!("Computing {sequence}."));
    for index in from..=to {
        io::write_line(format_args!("{index} {}", terms.compute(index)?))?;
    }
    Ok(())
}

fn range(sequence: Sequence, from: Option<usize>, to: Option<usize>) -> Outcome<[usize; 2]> {
    let (first, last) = (sequence.first(), sequence.last());
    let (from, to) = (from.unwrap_or(first), to.unwrap_or(last));
    Err(Failure::input(if from.min(to) < first {
        format!("{sequence} starts at index {first}")
    } else if from.max(to) > last {
        format!("index {} is past the limit of N = {MAX_SIZE}; use {first} to {last}", from.max(to))
    } else if from > to {
        format!("--from {from} is past --to {to}; swap them")
    } else {
        return Ok([from, to]);
    }))
}

/// The sequence in a file's name, or else the first in its header, or else A000170.
fn named_by(path: &Path, header: &str) -> Outcome<Sequence> {
    let in_name = bfile::numbers(&path.file_name().unwrap_or_default().to_string_lossy());
    let in_header = bfile::numbers(header);
    let Some(number) = in_name.first().or(in_header.first()) else { return Ok(Sequence::A000170) };
    if !in_header.is_empty() && !in_header.contains(number) {
        return Err(Failure::input(format!(
            "its name says {number}, but its header says {}; give the sequence",
            in_header[0]
        )));
    }
    Sequence::from_str(number, false).map_err(|_| {
        Failure::input(format!(
            "it names {number}, which is not a sequence of `queens oeis --help`; give the sequence"
        ))
    })
}
