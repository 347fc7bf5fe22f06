//! `queens count`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use queens::{Engine, Puzzle, Recording, Shard, Subset};
use serde::Serialize;

use super::recorder::Recorder;
use crate::cli::shared::args::{self, RunArgs, TextOrJson};
use crate::cli::shared::board::{self, BoardArgs, BoardJson};
use crate::cli::shared::comparison::Comparison;
use crate::cli::shared::failure::Outcome;
use crate::cli::shared::terminal::Terminal;
use crate::cli::shared::{format, io};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    board: BoardArgs,
    /// Count solutions up to those rotations and reflections that leave the board as it is
    #[arg(long)]
    unique: bool,
    /// The output's form
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    run: RunArgs,
    /// Record progress here; the same command starts, resumes and reprints
    #[arg(long, value_name = "FILE", value_parser = args::output_path(), help_heading = "Long runs")]
    checkpoint: Option<PathBuf>,
    /// Do part I of K; the checkpoint is the shard's result, for `queens merge`
    #[arg(long, value_name = "I/K", requires = "checkpoint", help_heading = "Long runs")]
    shard: Option<Shard>,
    /// Go on from a damaged checkpoint's sound records, keeping a copy of it
    #[arg(long, requires = "checkpoint", help_heading = "Long runs")]
    salvage: bool,
    /// Stop, save and exit 85 after this long, such as 90s, 12h, 4:00:00 or 2-00:00:00
    #[arg(long, value_name = "DURATION", value_parser = args::duration, requires = "checkpoint", help_heading = "Long runs")]
    time_limit: Option<Duration>,
    /// Count the same units by another route, to check a first pass
    #[arg(long, help_heading = "Long runs")]
    second_pass: bool,
    /// Only check the arguments and start the file, whatever this machine could run
    #[arg(long, requires = "checkpoint", help_heading = "Long runs")]
    prepare: bool,
}

#[derive(Serialize)]
struct Json {
    #[serde(flatten)]
    board: BoardJson,
    count: String,
    #[serde(serialize_with = "io::as_decimals")]
    classes: Option<BTreeMap<usize, u128>>,
    engine: String,
    simd: String,
    threads: usize,
    seconds: f64,
    /// Whether this count is published. It then matched, or there would be no output.
    published: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    checked_modulo_8: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    agrees_with_unconfirmed: Option<bool>,
}

/// What a run gives that has no count, but only its file.
#[derive(Serialize)]
struct FileJson {
    #[serde(flatten)]
    board: BoardJson,
    shard: String,
    /// Whether the shard was counted, rather than only prepared.
    done: bool,
}

impl Args {
    fn print_file(&self, puzzle: &Puzzle, subset: Subset, done: bool) -> Outcome {
        if self.format == TextOrJson::Text {
            return Ok(());
        }
        let shard = self.shard.unwrap_or(Shard::WHOLE).to_string();
        io::write_json(&FileJson { board: BoardJson::new(puzzle, subset), shard, done })
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let subset = board::subset(args.unique);
    let puzzle = args.board.puzzle(terminal)?;
    let counter = args.run.counter().subset(subset).second_pass(args.second_pass);
    let count = match &args.checkpoint {
        None => {
            let mut meter =
                terminal.meter(" --checkpoint FILE would let it survive an interruption.");
            Some(counter.count_with_progress(&puzzle, |progress| meter.show(progress))?)
        }
        Some(path) => {
            let recording = Recording::new(path)
                .shard(args.shard.unwrap_or(Shard::WHOLE))
                .salvage(args.salvage);
            if args.prepare {
                counter.prepare(&puzzle, &recording)?;
                return args.print_file(&puzzle, subset, false);
            }
            Recorder::new(args.time_limit)?.count(counter, &puzzle, &recording, path, terminal)?
        }
    };
    let Some(count) = count.filter(|_| args.shard.is_none()) else {
        terminal.note("The shard is done. `queens merge` adds up the shards' files.");
        return args.print_file(&puzzle, subset, true);
    };
    if ![Engine::Auto, count.engine].contains(&args.run.engine) {
        terminal.note(&format!(
            "The checkpoint was made with {}, so that engine was used.",
            count.engine
        ));
    }
    if args.run.partition.is_some_and(|partition| partition != count.partition) {
        terminal
            .note(&format!("The checkpoint has partition {}, so that was used.", count.partition));
    }

    let seconds = count.elapsed.as_secs_f64();
    let unrecorded = args.checkpoint.is_none().then_some(seconds);
    let comparison = Comparison::of_run(&puzzle, subset, count.total, unrecorded)?;
    match args.format {
        TextOrJson::Text => io::write_line(count.total)?,
        TextOrJson::Json => io::write_json(&Json {
            board: BoardJson::new(&puzzle, subset),
            count: count.total.to_string(),
            classes: count.classes(),
            engine: count.engine.to_string(),
            simd: count.simd.to_string(),
            threads: count.threads,
            seconds,
            published: comparison == Comparison::Published,
            checked_modulo_8: count.checked_modulo_8,
            agrees_with_unconfirmed: comparison.agrees_with_unconfirmed(),
        })?,
    }
    comparison.announce(terminal);
    let (time, threads) = (format::seconds(seconds), format::plural(count.threads, "thread"));
    terminal
        .summary(&format!("{time}, {} with {}, {threads}; {comparison}", count.engine, count.simd));
    Ok(())
}
