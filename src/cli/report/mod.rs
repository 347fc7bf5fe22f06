//! The record that `scale` makes and `compare` reads. Its JSON is stored by users, so fields are only
//! ever added, with a default.

pub mod plot;
mod row;
mod tables;

use std::time::SystemTime;

use queens::MAX_THREADS;
use queens::internal::Machine;
pub use row::{Row, Timing};
use serde::{Deserialize, Serialize};

use super::failure::{Failure, Outcome};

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
    /// Millions of steps a second, for a count in this time.
    pub fn score(&self, seconds: f64) -> Option<f64> {
        self.steps.map(|steps| steps / seconds / 1e6)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Cache {
    level: u32,
    bytes: u64,
    count: usize,
}

#[derive(Serialize, Deserialize)]
pub struct MachineJson {
    pub cpu_model: Option<String>,
    pub physical_cores: usize,
    pub logical_cores: usize,
    allowed_cpus: Option<Vec<usize>>,
    /// After cgroup quotas too.
    pub usable_cpus: usize,
    /// The physical cores among the allowed CPUs.
    pub allowed_cores: Option<usize>,
    os: Option<String>,
    #[serde(default)]
    caches: Vec<Cache>,
    numa_nodes: Option<usize>,
    frequency_mhz: Option<u64>,
    governor: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub version: String,
    pub date: Option<String>,
    compiler: Option<String>,
    pub machine: MachineJson,
    pub workload: Workload,
    /// At least one, by rising thread count.
    pub results: Vec<Row>,
}

impl Report {
    pub fn new(
        machine: Machine,
        usable_cpus: usize,
        workload: Workload,
        results: Vec<Row>,
    ) -> Report {
        let caches =
            machine.caches.into_iter().map(|((level, bytes), count)| Cache { level, bytes, count });
        Report {
            version: env!("CARGO_PKG_VERSION").into(),
            date: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
            compiler: Some(env!("QUEENS_COMPILER").into()),
            machine: MachineJson {
                cpu_model: machine.model,
                physical_cores: machine.physical_cores,
                logical_cores: machine.logical_cores,
                allowed_cpus: machine.allowed_cpus,
                usable_cpus,
                allowed_cores: Some(machine.allowed_cores),
                os: Some(machine.os),
                caches: caches.collect(),
                numa_nodes: machine.numa_nodes,
                frequency_mhz: machine.megahertz,
                governor: machine.governor,
            },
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
        let report: Report = serde_json::from_str(&crate::text::decode(bytes))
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
    let is_unsafe =
        |character: char| character.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&character);
    text.replace(is_unsafe, "\u{fffd}")
}
