//! `queens merge`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::Serialize;

use super::suspects;
use crate::cli::shared::board::BoardJson;
use crate::cli::shared::comparison::Comparison;
use crate::cli::shared::failure::{Failure, Outcome, UNFINISHED};
use crate::cli::shared::terminal::Terminal;
use crate::cli::shared::{format, io};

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
pub struct Args {
    /// The shards' checkpoints, in any order, or a directory of them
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
    #[serde(serialize_with = "io::as_decimals")]
    classes: Option<BTreeMap<usize, u128>>,
    fraction_done: f64,
    missing: &'a [usize],
    core_seconds: f64,
    digest: Option<&'a str>,
    counted_twice: f64,
    counted_by_both_passes: f64,
    set_aside: serde_json::Value,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    checked_modulo_8: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    agrees_with_unconfirmed: Option<bool>,
    runs: Vec<RunJson<'a>>,
}

#[derive(Serialize)]
struct RunJson<'a> {
    version: &'a str,
    commit: Option<&'a str>,
    pass: u8,
    repair: bool,
    host: &'a str,
    cpu: &'a str,
    cpu_id: Option<&'a str>,
    simd: &'a str,
    threads: usize,
    date: String,
}

impl RunJson<'_> {
    fn new(run: &queens::Run) -> RunJson<'_> {
        let queens::Run { version, host, cpu, simd, threads, date, .. } = run;
        RunJson {
            version,
            commit: run.commit.as_deref(),
            pass: 1 + u8::from(run.is_second_pass),
            repair: run.is_repair,
            host,
            cpu,
            cpu_id: run.cpu_id.as_deref(),
            simd,
            threads: *threads,
            date: humantime::format_rfc3339_seconds(*date).to_string(),
        }
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let merged =
        queens::merge(&args.files).map_err(|error| suspects::of_reading(error, &args.files))?;
    let comparison = merged
        .total
        .map(|total| Comparison::of_run(&merged.puzzle, merged.subset, total, None))
        .transpose()?;
    let missing = format::ranges(&merged.missing);
    match (args.format, merged.total) {
        (Format::Text, None) => {}
        (Format::Text, Some(total)) => io::write_line(total)?,
        (Format::Missing, _) => io::write_line(&missing)?,
        (Format::Json, total) => io::write_json(&Json {
            board: BoardJson::new(&merged.puzzle, merged.subset),
            engine: merged.engine.to_string(),
            partition: merged.partition,
            classes: merged.classes.clone(),
            shards: merged.shards,
            complete: total.is_some(),
            count: total.map(|total| total.to_string()),
            fraction_done: merged.fraction_done,
            missing: &merged.missing,
            core_seconds: merged.core_seconds,
            digest: merged.digest.as_deref(),
            counted_twice: merged.counted_twice,
            counted_by_both_passes: merged.counted_by_both_passes,
            set_aside: suspects::json(&merged.set_aside),
            checked_modulo_8: merged.checked_modulo_8,
            agrees_with_unconfirmed: comparison.and_then(Comparison::agrees_with_unconfirmed),
            runs: merged.runs.iter().map(RunJson::new).collect(),
        })?,
    }
    if merged.counted_twice > 0.0 {
        let [twice, by_both] =
            [merged.counted_twice, merged.counted_by_both_passes].map(format::percent);
        terminal.note(&format!(
            "Two runs agree on {twice} of the work, and the two passes on {by_both}."
        ));
    }
    if !merged.set_aside.is_empty() {
        terminal.note("A repair has set aside the old records of these units:");
        suspects::lines(&merged.set_aside).iter().for_each(|line| terminal.note(line));
    }
    let Some(comparison) = comparison else {
        let (done, missing) = (format::percent(merged.fraction_done), format::shortened(missing));
        return Err(Failure::new(
            UNFINISHED,
            format!("the count is {done} done; unfinished shards of {}: {missing}", merged.shards),
        ));
    };
    comparison.announce(terminal);
    terminal.summary(&format!("{} complete; {comparison}", format::plural(merged.shards, "shard")));
    Ok(())
}
