//! `queens estimate`.

use std::time::Duration;

use queens::internal;
use serde::Serialize;

use super::args::{self, BoardArgs, BoardJson, RunArgs, TextOrJson};
use super::failure::Outcome;
use super::terminal::Terminal;
use super::{format, io};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    board: BoardArgs,
    /// Estimate a count up to rotation and reflection
    #[arg(long)]
    unique: bool,
    /// About how long to sample for; longer narrows the interval
    #[arg(long, value_name = "S", value_parser = args::duration, default_value = "10", allow_negative_numbers = true)]
    seconds: Duration,
    /// The output's form
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Serialize)]
struct Json {
    #[serde(flatten)]
    board: BoardJson,
    core_seconds: f64,
    core_seconds_low: f64,
    core_seconds_high: f64,
    wall_seconds: f64,
    peak_bytes: u64,
    samples: usize,
    engine: String,
    simd: String,
    threads: usize,
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let subset = args.board.subset(args.unique)?;
    let puzzle = args.board.puzzle(terminal)?;
    terminal
        .summary(&format!("Sampling for about {}.", format::seconds(args.seconds.as_secs_f64())));
    let estimate = internal::estimate(&args.run.counter().subset(subset), &puzzle, args.seconds)?;
    let [low, high] = estimate.interval;
    match args.format {
        TextOrJson::Json => io::write_json(&Json {
            board: BoardJson::new(&puzzle, subset),
            core_seconds: estimate.core_seconds,
            core_seconds_low: low,
            core_seconds_high: high,
            wall_seconds: estimate.wall_seconds,
            peak_bytes: estimate.peak_bytes,
            samples: estimate.samples,
            engine: estimate.engine.to_string(),
            simd: estimate.simd.to_string(),
            threads: estimate.threads,
        }),
        TextOrJson::Text => {
            let time = |seconds: f64| {
                let [mean, low, high] = [estimate.core_seconds, low, high]
                    .map(|core| format::seconds(core * seconds / estimate.core_seconds));
                format!("{mean} (95% interval: {low} to {high})")
            };
            let rows = [
                [
                    "engine".into(),
                    format!(
                        "{} with {}, from {}",
                        estimate.engine,
                        estimate.simd,
                        format::plural(estimate.samples, "sample")
                    ),
                ],
                ["core time".into(), time(estimate.core_seconds)],
                [
                    "wall time".into(),
                    format!(
                        "{} here, on {}",
                        time(estimate.wall_seconds),
                        format::plural(estimate.threads, "thread")
                    ),
                ],
                ["peak memory".into(), format::bytes(estimate.peak_bytes)],
            ];
            io::write_line(format::table(&rows.map(Vec::from), &[0, 1]))
        }
    }
}
