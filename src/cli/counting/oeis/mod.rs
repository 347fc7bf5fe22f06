//! `queens oeis`.

mod check;
mod output;
pub mod sequence;
mod store;
mod terms;

use std::path::PathBuf;
use std::time::Duration;

use output::Output;
use queens::{MAX_SIZE, Question, Shard};
use sequence::Sequence;
use store::Store;
use terms::Terms;

use super::recorder::Recorder;
use crate::cli::shared::args::{self, RunArgs, TextOrJson};
use crate::cli::shared::failure::{Failure, Outcome};
use crate::cli::shared::io;
use crate::cli::shared::terminal::Terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The sequence [default: those of a checked file, or A000170]
    #[arg(ignore_case = true)]
    sequence: Option<Sequence>,
    /// The last index, as in a b-file
    #[arg(long, value_name = "B", value_parser = args::whole_number, allow_negative_numbers = true, required_unless_present = "check")]
    to: Option<usize>,
    /// The first index, also of a checked list that has none [default: the sequence's own]
    #[arg(long, value_name = "A", value_parser = args::whole_number, allow_negative_numbers = true)]
    from: Option<usize>,
    /// Recompute this b-file's terms; without --to, compare those of over a minute with published values
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,
    /// The column of the checked file that has the terms, from 1 [default: each whose values are like a sequence]
    #[arg(long, value_name = "C", value_parser = args::above_zero, requires = "check")]
    column: Option<usize>,
    /// The output's form; `text` is a b-file
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    run: RunArgs,
    /// Record each count in this directory; the same command goes on after an interruption
    #[arg(long, value_name = "DIR", value_parser = args::output_path(), help_heading = "Long runs")]
    checkpoint: Option<PathBuf>,
    /// Go on from the sound records of damaged checkpoints, keeping a copy of each
    #[arg(long, requires = "checkpoint", help_heading = "Long runs")]
    salvage: bool,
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
    /// Count the same units by another route, to check a first pass
    #[arg(long, help_heading = "Long runs")]
    second_pass: bool,
    /// Only check the arguments and start the files, whatever this machine could run
    #[arg(long, requires = "checkpoint", conflicts_with = "check", help_heading = "Long runs")]
    prepare: bool,
}

/// The counts that some terms need, each once.
fn questions(terms: impl Iterator<Item = (Sequence, usize)>) -> Vec<Question> {
    let mut questions = Vec::new();
    for question in terms.flat_map(|(sequence, index)| sequence.questions(index)) {
        if !questions.contains(&question) {
            questions.push(question);
        }
    }
    questions.sort_by_key(|question| question.size);
    questions
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let file = args.check.as_ref().map(|path| check::read(path, &args, terminal)).transpose()?;
    let sequence =
        file.as_ref().map(|parts| parts[0].sequence).or(args.sequence).unwrap_or(Sequence::A000170);
    let mut output = Output::new(args.format, sequence);
    let outcome = compute(args, sequence, file, &mut output, terminal);
    output.finish(outcome)
}

fn compute(
    args: Args,
    sequence: Sequence,
    file: Option<Vec<check::Part>>,
    output: &mut Output,
    terminal: &Terminal,
) -> Outcome {
    let [from, to] = range(sequence, args.from, args.to)?;
    let mut terms = Terms {
        sequence,
        counter: args.run.counter().second_pass(args.second_pass),
        store: None,
        terminal,
        answered: Vec::new(),
    };
    if args.to.is_some() && !args.prepare {
        terms.check(to)?;
    }

    let questions = match &file {
        None => questions((from..=to).map(|index| (sequence, index))),
        // Without --to, a check recomputes only what is quick.
        Some(parts) => questions(parts.iter().flat_map(|part| {
            let last = args.to.map(|to| to.min(part.sequence.last()));
            let indices = part.terms.iter().map(|term| term.index);
            indices.filter(move |&index| Some(index) <= last).map(|index| (part.sequence, index))
        })),
    };
    let shard = args.shard.unwrap_or(Shard::WHOLE);
    if let Some(directory) = args.checkpoint {
        let store = Store::open(
            directory,
            args.second_pass,
            terms.counter.clone(),
            Recorder::new(args.time_limit)?,
            args.salvage,
            terminal,
        )?;
        store.prepare(&questions, shard)?;
        terms.store = Some(store);
    }
    if args.prepare {
        return Ok(());
    }
    terms.warn_if_long(&questions, shard)?;
    if let (Some(store), Some(shard)) = (&terms.store, args.shard) {
        questions.iter().try_for_each(|&question| store.count_shard(question, shard))?;
        terminal.note(&format!("Shard {shard} of every count is done. The same command without --shard prints the table."));
        return Ok(());
    }

    io::end_with_the_reader();
    if let Some(file) = file {
        return check::run(terms, &file, args.to, output);
    }
    terminal.note(&format!("Computing {sequence}."));
    for index in from..=to {
        output.term(sequence, index, terms.compute(index)?)?;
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
