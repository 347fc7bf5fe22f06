//! `queens status`.

mod count;
mod table;

use std::path::PathBuf;

use clap::ValueEnum;
use queens::RunDirectory;

use crate::cli::shared::failure::Outcome;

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

pub fn run(args: Args) -> Outcome {
    if let [path] = &args.files[..]
        && path.is_dir()
    {
        let counts = RunDirectory::new(path).statuses()?;
        if !counts.is_empty() {
            return table::print(&counts, args.format);
        }
    }
    let status = queens::status(&args.files);
    count::print(
        &status.map_err(|error| super::suspects::of_reading(error, &args.files))?,
        args.format,
    )
}
