//! `queens merge` and `queens audit`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;
use queens::internal;
use serde::Serialize;

use super::args::{BoardJson, ThreadArgs};
use super::failure::{Failure, Outcome, UNFINISHED};
use super::standing::Standing;
use super::terminal::Terminal;
use super::{format, io};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The count
    Text,
    /// The state of the run, finished or not
    Json,
    /// The unfinished shards, as `sbatch --array` takes them
    Missing,
}

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The shards' checkpoints, in any order
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The output's form. In each, the exit code is 1 while shards are missing
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    board: BoardJson,
    engine: String,
    partition: u32,
    shards: usize,
    complete: bool,
    count: Option<String>,
    /// All the solutions, by their number of dark queens.
    classes: Option<BTreeMap<usize, String>>,
    fraction_done: f64,
    missing: &'a [usize],
}

pub fn merge(args: MergeArgs, terminal: &Terminal) -> Outcome {
    let merged = internal::merge(&args.files)?;
    let standing =
        merged.total.map(|total| Standing::of(&merged.puzzle, merged.subset, total)).transpose()?;
    let missing = format::ranges(&merged.missing);
    match (args.format, merged.total) {
        (Format::Text, None) => {}
        (Format::Text, Some(total)) => io::write_line(total)?,
        (Format::Missing, _) => io::write_line(&missing)?,
        (Format::Json, total) => io::write_json(&Json {
            board: BoardJson::new(&merged.puzzle, merged.subset),
            engine: merged.engine.to_string(),
            partition: merged.partition,
            classes: merged.classes.as_ref().map(|classes| {
                classes.iter().map(|(&queens, count)| (queens, count.to_string())).collect()
            }),
            shards: merged.shards,
            complete: total.is_some(),
            count: total.map(|total| total.to_string()),
            fraction_done: merged.fraction_done,
            missing: &merged.missing,
        })?,
    }
    let Some(standing) = standing else {
        let done = format::percent(merged.fraction_done);
        return Err(Failure::new(
            UNFINISHED,
            format!("the count is {done} done; unfinished shards of {}: {missing}", merged.shards),
        ));
    };
    standing.announce(terminal);
    terminal.summary(&format!("{} complete; {standing}", format::plural(merged.shards, "shard")));
    Ok(())
}

#[derive(clap::Args)]
pub struct AuditArgs {
    /// Checkpoints of one count, finished or not
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The units to recount
    #[arg(long, value_name = "K", default_value = "16")]
    sample: NonZeroUsize,
    #[command(flatten)]
    threads: ThreadArgs,
}

pub fn audit(args: AuditArgs, terminal: &Terminal) -> Outcome {
    let mut meter = terminal.meter(" A smaller --sample would be quicker.");
    let audited = internal::audit(
        &args.files,
        args.sample.get(),
        &args.threads.counter(),
        &mut |progress| meter.show(progress),
    )?;
    drop(meter);
    io::write_line(format_args!(
        "{} of {} recorded units recounted; all agree",
        audited.recounted, audited.recorded
    ))
}
