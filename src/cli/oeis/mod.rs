//! `queens oeis`.

mod bfile;
mod check;
mod sequence;
mod terms;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;
use queens::MAX_SIZE;
use sequence::Sequence;
use terms::Terms;

use super::args::{self, RunArgs};
use super::failure::{Failure, Outcome, UNFINISHED};
use super::io;
use super::recorder::Recorder;
use super::terminal::Terminal;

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
    #[command(flatten)]
    run: RunArgs,
    /// Record each count in this directory; the same command goes on after an interruption
    #[arg(long, value_name = "DIR", help_heading = "Long runs")]
    checkpoint: Option<PathBuf>,
    /// Stop, save and exit 85 after this long, such as 90s, 12h or 4:00:00
    #[arg(long, value_name = "DURATION", value_parser = args::duration, requires = "checkpoint", help_heading = "Long runs")]
    time_limit: Option<Duration>,
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let read = |path: &PathBuf| {
        io::read(path, 1, |bytes| {
            let file = bfile::read(bytes)?;
            let sequence = match args.sequence {
                Some(sequence) => sequence,
                None => named_by(path, &file.header)?,
            };
            match &file.terms[0] {
                term if term.index < sequence.first() => Err(Failure::at_line(
                    term.line,
                    format!(
                        "{sequence} starts at index {}; is the file of another sequence?",
                        sequence.first()
                    ),
                )),
                _ => Ok((sequence, file.terms)),
            }
        })
    };
    let (sequence, file) = args.check.as_ref().map(read).transpose()?.unzip();
    let sequence = sequence.or(args.sequence).unwrap_or(Sequence::A000170);
    let [from, to] = range(sequence, args.from, args.to)?;
    let mut terms = Terms {
        sequence,
        counter: args.run.counter(),
        recording: None,
        terminal,
        answered: Vec::new(),
    };
    if args.to.is_some() {
        terms.check(to)?;
    }
    if let Some(directory) = args.checkpoint {
        std::fs::create_dir_all(&directory).map_err(|error| {
            Failure::new(
                UNFINISHED,
                format!("{}: cannot be a directory of checkpoints: {error}", directory.display()),
            )
        })?;
        terms.recording = Some((directory, Recorder::new(args.time_limit)?));
    }
    io::end_with_the_reader();
    terminal.note(&format!(
        "{} {sequence}.",
        if file.is_some() { "Checking the file as" } else { "Computing" }
    ));
    match file {
        None => (from..=to).try_for_each(|index| {
            io::write_line(format_args!("{index} {}", terms.compute(index)?))
        }),
        Some(file) => check::run(terms, &file, args.to),
    }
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
