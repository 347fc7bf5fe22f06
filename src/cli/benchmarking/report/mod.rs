//! The record that `scale` makes and `compare` reads. Its JSON is stored by users, so fields are only
//! ever added, with a default.

mod axis;
pub mod interval;
#[cfg(test)]
pub mod mock;
pub mod plot;
mod row;
mod tables;

use std::time::SystemTime;

use queens::{Engine, MAX_THREADS};

pub use row::{Row, Timing};
use serde::{Deserialize, Serialize};

use super::machine::Description;
use crate::cli::shared::failure::{Failure, Outcome};
use crate::cli::shared::output_file::FileKind;

#[derive(Default, Serialize, Deserialize)]
pub struct Workload {
    pub version: u32,
    pub n: usize,
    pub count: String,
    pub engine: String,
    pub simd: String,
    pub depth: Option<usize>,
    pub jobs: usize,
    pub runs: usize,
    pub pinned_to: Vec<usize>,
    /// The queens placed, or for `parity` the terms summed, in one count.
    pub steps: Option<f64>,
    /// The board of the independent counts.
    pub control_n: Option<usize>,
}

impl Workload {
    pub fn score_unit(&self) -> &'static str {
        if self.engine == Engine::Parity.to_string() {
            "millions of terms summed a second"
        } else {
            "millions of queens placed a second"
        }
    }

    /// Millions of steps a second, for a count in this time.
    pub fn score(&self, seconds: f64) -> Option<f64> {
        self.steps.map(|steps| steps / seconds / 1e6)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub version: String,
    /// The name that its user gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Whether it was stopped before all its timings were made.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
    pub date: Option<String>,
    compiler: Option<String>,
    pub machine: Description,
    pub workload: Workload,
    /// At least one, by rising thread count.
    pub results: Vec<Row>,
}

/// What `scale --save` may replace.
pub const REPORT: FileKind =
    FileKind { name: "one report of `queens scale`", is: |bytes| Report::read(bytes).is_ok() };

/// The longest label, in characters.
const LONGEST_LABEL: usize = 40;

pub fn label(text: &str) -> Result<String, String> {
    match text.trim().chars().count() {
        1..=LONGEST_LABEL => Ok(text.trim().into()),
        _ => Err(format!("expected 1 to {LONGEST_LABEL} characters")),
    }
}

impl Report {
    pub fn new(machine: Description, workload: Workload, results: Vec<Row>) -> Report {
        Report {
            version: env!("CARGO_PKG_VERSION").into(),
            label: None,
            incomplete: false,
            date: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
            compiler: Some(env!("QUEENS_COMPILER").into()),
            machine,
            workload,
            results,
        }
    }

    /// Reads the JSON of any release.
    pub fn read(bytes: &[u8]) -> Outcome<Report> {
        let fault = |cause: &str| {
            Failure::input(format!(
                "this is not a report of `queens scale --format json`: {}",
                printable(cause)
            ))
        };
        let report: Report = serde_json::from_str(&queens::text::decode(bytes)?)
            .map_err(|error| fault(&error.to_string()))?;
        let threads = || report.results.iter().map(Row::threads);
        if report.results.is_empty()
            || !threads().is_sorted_by(|a, b| a < b)
            || !threads().all(|count| (1..=MAX_THREADS).contains(&count))
        {
            return Err(fault("it needs results, by rising thread count"));
        }
        if !report.results.iter().all(Row::is_sound)
            || report.workload.steps.is_some_and(|steps| !(1.0..1e30).contains(&steps))
        {
            return Err(fault("it has an impossible time or amount of work"));
        }
        Ok(report)
    }

    /// The day on which it was made, for a legend.
    pub fn day(&self) -> &str {
        self.date.as_deref().and_then(|date| date.get(..10)).unwrap_or("no date")
    }

    pub fn row(&self, threads: usize) -> Option<&Row> {
        self.results.iter().find(|row| row.threads() == threads)
    }

    /// The row with a thread for each usable CPU.
    pub fn all_threads(&self) -> Option<&Row> {
        self.row(self.machine.usable_cpus)
    }
}

/// Text from a file, made safe for a terminal and for XML.
pub fn printable(text: &str) -> String {
    crate::cli::shared::terminal::escaped(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
