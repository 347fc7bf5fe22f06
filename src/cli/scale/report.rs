//! The one record that every format of `scale` is rendered from.

use queens::internal::Machine;
use serde::Serialize;

use crate::cli::format;

/// A row is noisy when its standard deviation passes this share of its median.
const NOISY: f64 = 0.05;

/// One timed run.
#[derive(Clone)]
pub struct Timing {
    pub seconds: f64,
    /// Each worker's time in jobs.
    pub busy: Vec<f64>,
}

#[derive(Default, Serialize)]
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
}

#[derive(Serialize)]
pub struct MachineJson {
    pub cpu_model: Option<String>,
    physical_cores: usize,
    logical_cores: usize,
    allowed_cpus: Option<Vec<usize>>,
    /// After cgroup quotas too.
    usable_cpus: usize,
}

#[derive(Serialize)]
pub struct Parameters {
    pub threads: usize,
}

/// The first fields are those of hyperfine's JSON export.
#[derive(Serialize)]
pub struct Row {
    command: String,
    pub parameters: Parameters,
    mean: f64,
    stddev: f64,
    median: f64,
    min: f64,
    max: f64,
    times: Vec<f64>,
    /// Against one thread. If that was not timed, the first row is taken to scale perfectly.
    pub speedup: f64,
    efficiency: f64,
    /// The Karp–Flatt metric: the serial share that would explain the speed-up.
    serial_fraction: Option<f64>,
    /// The mean worker's busy time over the busiest one's.
    balance: f64,
    noisy: bool,
    oversubscribed: bool,
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

fn greatest(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

impl Row {
    /// A row for each thread count, which has at least one timing.
    pub fn all(
        workload: &Workload,
        threads: &[usize],
        timings: &[Vec<Timing>],
        cpus: usize,
    ) -> Vec<Row> {
        let one_thread = median(timings[0].iter().map(|timing| timing.seconds)) * threads[0] as f64;
        let row = |(&threads, timings): (&usize, &Vec<Timing>)| {
            let times: Vec<f64> = timings.iter().map(|timing| timing.seconds).collect();
            let (average, middle, count) =
                (mean(&times), median(times.iter().copied()), threads as f64);
            let stddev = (times.iter().map(|time| (time - average).powi(2)).sum::<f64>()
                / (times.len() - 1).max(1) as f64)
                .sqrt();
            let speedup = one_thread / middle;
            let balance = |timing: &Timing| {
                if greatest(&timing.busy) > 0.0 {
                    mean(&timing.busy) / greatest(&timing.busy)
                } else {
                    1.0
                }
            };
            Row {
                command: format!(
                    "queens count {} --engine {} --threads {threads}",
                    workload.n, workload.engine
                ),
                parameters: Parameters { threads },
                mean: average,
                stddev,
                median: middle,
                min: times.iter().copied().fold(f64::INFINITY, f64::min),
                max: greatest(&times),
                times,
                speedup,
                efficiency: speedup / count,
                serial_fraction: (threads > 1)
                    .then(|| (1.0 / speedup - 1.0 / count) / (1.0 - 1.0 / count)),
                balance: median(timings.iter().map(balance)),
                noisy: stddev > NOISY * middle,
                oversubscribed: threads > cpus,
            }
        };
        threads.iter().zip(timings).map(row).collect()
    }
}

#[derive(Serialize)]
pub struct Report {
    version: &'static str,
    pub machine: MachineJson,
    pub workload: Workload,
    pub results: Vec<Row>,
}

impl Report {
    pub fn new(
        machine: Machine,
        usable_cpus: usize,
        workload: Workload,
        results: Vec<Row>,
    ) -> Report {
        let Machine { model: cpu_model, physical_cores, logical_cores, allowed_cpus, .. } = machine;
        let machine =
            MachineJson { cpu_model, physical_cores, logical_cores, allowed_cpus, usable_cpus };
        Report { version: env!("CARGO_PKG_VERSION"), machine, workload, results }
    }

    pub fn table(&self) -> String {
        let Report { version, machine, workload, results } = self;
        let Workload { n, engine, simd, jobs, runs, .. } = workload;
        let allowed = machine.allowed_cpus.as_deref().map_or("unknown".into(), format::ranges);
        let depth = workload.depth.map_or(String::new(), |depth| format!(" at depth {depth}"));
        let mut text = format!(
            "CPU       {}\nCores     {} physical, {} logical; CPUs allowed: {allowed} ({} usable){}\n\
             Program   queens {version}, {simd}\nWorkload  version {}: {engine}, N = {n}, {jobs} jobs{depth}, {}\n\n",
            machine.cpu_model.as_deref().unwrap_or("unknown"),
            machine.physical_cores,
            machine.logical_cores,
            machine.usable_cpus,
            if workload.pinned_to.is_empty() { "" } else { "; pinned" },
            workload.version,
            format::plural(*runs, "run"),
        );
        let heading =
            ["threads", "median", "spread", "speed-up", "efficiency", "serial", "balance", ""]
                .map(String::from)
                .to_vec();
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let rows = results.iter().map(|row| {
            let flags = [(row.noisy, "noisy"), (row.oversubscribed, "more threads than CPUs")];
            vec![
                row.parameters.threads.to_string(),
                format::seconds(row.median),
                format!("±{}", percent(row.stddev / row.median)),
                format!("{:.2}", row.speedup),
                percent(row.efficiency),
                row.serial_fraction.map_or("-".into(), percent),
                percent(row.balance),
                flags
                    .iter()
                    .filter_map(|&(set, flag)| set.then_some(flag))
                    .collect::<Vec<_>>()
                    .join(", "),
            ]
        });
        text += &format::table(&[heading].into_iter().chain(rows).collect::<Vec<_>>(), &[7]);
        if results[0].parameters.threads > 1 {
            text += "\n\nOne thread was not timed, so the first row is taken to scale perfectly.";
        }
        text
    }

    /// Every row repeats the machine and the workload, so that files can be joined.
    pub fn csv(&self, out: impl std::io::Write) -> std::io::Result<()> {
        let Report { version, machine, workload, results } = self;
        let fields = |row: &Row| {
            [
                ("threads", row.parameters.threads.to_string()),
                ("median", row.median.to_string()),
                ("mean", row.mean.to_string()),
                ("stddev", row.stddev.to_string()),
                ("speedup", row.speedup.to_string()),
                ("efficiency", row.efficiency.to_string()),
                (
                    "serial_fraction",
                    row.serial_fraction.map_or(String::new(), |fraction| fraction.to_string()),
                ),
                ("balance", row.balance.to_string()),
                ("noisy", row.noisy.to_string()),
                ("oversubscribed", row.oversubscribed.to_string()),
                ("n", workload.n.to_string()),
                ("engine", workload.engine.clone()),
                ("simd", workload.simd.clone()),
                ("workload_version", workload.version.to_string()),
                ("version", version.to_string()),
                ("pinned", (!workload.pinned_to.is_empty()).to_string()),
                ("cpu_model", machine.cpu_model.clone().unwrap_or_default()),
                ("physical_cores", machine.physical_cores.to_string()),
                ("logical_cores", machine.logical_cores.to_string()),
                (
                    "allowed_cpus",
                    format::ranges(machine.allowed_cpus.as_deref().unwrap_or_default()),
                ),
            ]
        };
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(fields(&results[0]).map(|(name, _)| name))?;
        results
            .iter()
            .try_for_each(|row| writer.write_record(fields(row).map(|(_, value)| value)))?;
        writer.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_metrics_follow_from_the_medians() {
        let timings = |times: &[f64], busy: &[f64]| {
            times.iter().map(|&seconds| Timing { seconds, busy: busy.to_vec() }).collect()
        };
        let timings = [
            timings(&[10.0, 10.0, 10.0], &[10.0]),
            timings(&[4.0, 3.0, 8.0], &[4.0, 2.0, 2.0, 4.0]),
        ];
        let rows = Row::all(&Workload::default(), &[1, 4], &timings, 2);
        assert_eq!(
            (rows[0].speedup, rows[0].serial_fraction, rows[0].noisy, rows[0].oversubscribed),
            (1.0, None, false, false)
        );
        assert_eq!(
            (rows[1].median, rows[1].mean, rows[1].speedup, rows[1].efficiency, rows[1].balance),
            (4.0, 5.0, 2.5, 0.625, 0.75)
        );
        assert!(
            (rows[1].serial_fraction.unwrap() - 0.2).abs() < 1e-12
                && (rows[1].stddev - 7f64.sqrt()).abs() < 1e-12
        );
        assert!(rows[1].noisy && rows[1].oversubscribed);
    }
}
