//! `queens audit`.

use std::path::PathBuf;

use queens::{Audit, Audited, Counter, Error, Simd, Suspect};
use serde::Serialize;

use super::{repair, suspects};
use crate::cli::shared::args::{self, TextOrJson, ThreadArgs};
use crate::cli::shared::failure::{Failure, Outcome};
use crate::cli::shared::terminal::Terminal;
use crate::cli::shared::{format, io};

#[derive(clap::Args)]
pub struct Args {
    /// Checkpoints of one count, finished or not, or a directory of them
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
    /// Count the disputed units again, and all those of --host or --unit, into new files of the run
    #[arg(long, conflicts_with_all = ["sample", "all", "seed"])]
    repair: bool,
    /// The vector instructions
    #[arg(long, value_parser = args::simd(), default_value = "auto", help_heading = "Run")]
    simd: Simd,
    /// The output's form
    #[arg(long, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    threads: ThreadArgs,
}

#[derive(Serialize)]
struct Json<'a> {
    agrees: bool,
    /// Of the run, as `merge` gives it, if the run is finished.
    digest: Option<&'a str>,
    seed: u64,
    units: &'a [usize],
    recorded: usize,
    terms: usize,
    /// That this sample would have held one bad unit among the recorded ones.
    chance: f64,
}

impl Args {
    /// A failure that says what was audited. Only a difference is a disagreement.
    fn failure(&self, error: Error, seed: u64) -> Failure {
        let (error, agrees) = match error {
            Error::Inconsistent(cause) => {
                (Error::Inconsistent(format!("{cause} (seed {seed})")), Some(false))
            }
            other => (other, None),
        };
        let wants_digest = self.format == TextOrJson::Json;
        let digest = wants_digest.then(|| queens::digest(&self.files).ok().flatten()).flatten();
        suspects::of_reading(error, &self.files)
            .with(serde_json::json!({ "agrees": agrees, "digest": digest, "seed": seed }))
    }

    /// A host that got one unit wrong may have got others wrong that were not drawn.
    fn repair_advice(&self, bad: &[Suspect]) -> String {
        let hosts = Vec::from_iter(Suspect::by_host(bad).into_keys());
        if let [Some(host)] = hosts[..] {
            let flag = format!("--host={host}");
            return suspects::repair_advice(&self.files, Some(flag), "all that host's units");
        }
        let units: Vec<String> = bad.iter().map(|suspect| suspect.unit.to_string()).collect();
        let flag = format!("--unit={}", units.join(","));
        suspects::repair_advice(&self.files, Some(flag), "these units")
    }

    fn counter(&self) -> Counter {
        self.threads.counter().simd(self.simd)
    }

    fn audit(&self, seed: u64) -> Audit {
        let mut audit = Audit::new().seed(seed).counter(self.counter());
        audit = audit.sample(if self.all { usize::MAX } else { self.sample });
        if !self.unit.is_empty() {
            audit = audit.units(self.unit.clone());
        }
        if let Some(host) = &self.host {
            audit = audit.host(host);
        }
        audit
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let seed = args.seed.unwrap_or_else(queens::fresh_seed);
    if args.repair {
        return repair::run(&args.files, args.audit(seed), args.counter(), args.format, terminal);
    }
    let mut meter = terminal.meter(" A smaller --sample would be quicker.");
    let outcome =
        queens::audit_and_tell(&args.files, &args.audit(seed), |progress| meter.show(progress));
    drop(meter);
    let audited = outcome.map_err(|error| args.failure(error, seed))?;
    if let Err(error) = audited.verdict() {
        let advice = args.repair_advice(&audited.bad);
        return Err(suspects::listed(args.failure(error, seed), &audited.bad, advice));
    }
    let Audited { units, recorded, terms, digest, .. } = audited;
    let chance = units.len() as f64 / recorded as f64;
    if args.format == TextOrJson::Json {
        return io::write_json(&Json {
            agrees: true,
            digest: digest.as_deref(),
            seed,
            units: &units,
            recorded,
            terms,
            chance,
        });
    }
    let on_host = args.host.map_or(String::new(), |host| format!(" from host {host:?}"));
    let mut lines =
        vec![format!("{} of {recorded} recorded units{on_host} recounted; all agree", units.len())];
    if terms > 0 {
        lines.push(format!(
            "{} of theirs also went through a plain search, which agrees",
            format::plural(terms, "term")
        ));
    }
    lines.push(format!(
        "seed {seed}; one bad unit would have been caught with a chance of {}",
        format::small_percent(chance)
    ));
    io::write_line(lines.join("\n"))
}
