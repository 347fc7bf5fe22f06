//! `queens status`.

mod count;
mod table;

use std::path::PathBuf;

use clap::ValueEnum;
use queens::Error;
use serde_json::json;

use super::failure::Outcome;
use super::io;
use super::oeis::directory;
use super::terminal::Terminal;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    /// The unfinished shards, as `sbatch --array` takes them
    Missing,
}

#[derive(clap::Args)]
pub struct Args {
    /// Checkpoints of one count, which may be being written, or the directory of a count or a table
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The output's form
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    if let [path] = &args.files[..]
        && path.is_dir()
    {
        let counts = directory::counts(path)?;
        if !counts.is_empty() {
            return table::print(counts, args.format);
        }
    }
    let unreadable = |path: &PathBuf| {
        format!(
            "{} is being written, and its lock keeps readers out, so its progress is not known.",
            path.display()
        )
    };
    match queens::status(&args.files) {
        Err(Error::BusyCheckpoint(path)) => {
            terminal.warn(&unreadable(&path));
            match args.format {
                Format::Json => io::write_json(
                    &json!({ "complete": false, "fraction_done": null, "unreadable": args.files.len() }),
                ),
                Format::Text => io::write_line("running"),
                Format::Missing => Err(Error::BusyCheckpoint(path).into()),
            }
        }
        status => {
            let status = status?;
            status.unreadable.iter().for_each(|path| terminal.warn(&unreadable(path)));
            count::print(&status, args.format)
        }
    }
}
