//! `queens audit`.

use std::path::PathBuf;

use queens::internal::{self, Audit, Audited};
use serde::Serialize;

use super::args::{self, TextOrJson, ThreadArgs};
use super::failure::{Failure, Outcome, UNFINISHED};
use super::terminal::Terminal;
use super::{format, io};

#[derive(clap::Args)]
pub struct Args {
    /// Checkpoints of one count, finished or not
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The units to recount
    #[arg(long, value_name = "K", default_value = "16", value_parser = args::above_zero, allow_negative_numbers = true)]
    sample: usize,
    /// Recount every recorded unit
    #[arg(long, conflicts_with_all = ["sample", "unit"])]
    all: bool,
    /// Recount just this unit. Repeatable
    #[arg(long, value_name = "U", value_parser = args::whole_number, value_delimiter = ',', allow_negative_numbers = true, conflicts_with = "sample")]
    unit: Vec<usize>,
    /// Take only units that were counted on this host
    #[arg(long, value_name = "NAME", value_hint = clap::ValueHint::Hostname)]
    host: Option<String>,
    /// Repeat an earlier audit's draw [default: a new one]
    #[arg(long, value_name = "SEED")]
    seed: Option<u64>,
    /// The output's form
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    threads: ThreadArgs,
}

#[derive(Serialize)]
struct Json<'a> {
    seed: u64,
    units: &'a [usize],
    recorded: usize,
    terms: usize,
    /// That this sample would have held one bad unit among the recorded ones.
    chance: f64,
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let seed = args.seed.unwrap_or_else(internal::fresh_seed);
    let sample = if args.all || !args.unit.is_empty() { usize::MAX } else { args.sample };
    let audit = Audit { sample, seed, units: args.unit, host: args.host };
    let mut meter = terminal.meter(" A smaller --sample would be quicker.");
    let outcome = internal::audit(&args.files, &audit, &args.threads.counter(), &mut |progress| {
        meter.show(progress)
    });
    drop(meter);
    let Audited { units, recorded, terms, absent } = outcome.map_err(|error| match error {
        queens::Error::Inconsistent(cause) => {
            queens::Error::Inconsistent(format!("{cause} (seed {seed})"))
        }
        other => other,
    })?;
    let on_host = audit.host.as_ref().map_or(String::new(), |host| format!(" from host {host:?}"));
    if units.is_empty() {
        let what = absent.first().map_or("no unit".into(), |unit| format!("no unit {unit}"));
        return Err(Failure::new(
            UNFINISHED,
            format!("these files record {what}{on_host}, so nothing was checked"),
        ));
    }
    let chance = units.len() as f64 / recorded as f64;
    match args.format {
        TextOrJson::Json => io::write_json(&Json { seed, units: &units, recorded, terms, chance }),
        TextOrJson::Text => {
            let searched = match terms {
                0 => String::new(),
                _ => format!(
                    "{} of theirs also went through a plain search, which agrees\n",
                    format::plural(terms, "term")
                ),
            };
            io::write_line(format_args!(
                "{} of {recorded} recorded units{on_host} recounted; all agree\n{searched}seed {seed}; one bad unit would have been caught with a chance of {}",
                units.len(),
                format::small_percent(chance)
            ))
        }
    }
}
