//! A report as a table for people, and as CSV.

use super::{Cache, Report, Row, Workload};
use crate::cli::format;

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// Nothing, for a value that is not known.
fn or_empty(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

impl Report {
    fn caches(&self) -> String {
        let cache = |Cache { level, bytes, count }: &Cache| match bytes {
            ..0x10_0000 => format!("L{level} {count} × {} KiB", bytes >> 10),
            _ => format!("L{level} {count} × {} MiB", *bytes as f64 / f64::from(1 << 20)),
        };
        self.machine.caches.iter().map(cache).collect::<Vec<_>>().join(", ")
    }

    fn heading(&self) -> String {
        let Report { version, machine, workload, .. } = self;
        let Workload { n, engine, simd, jobs, runs, .. } = workload;
        let list = |parts: &[Option<String>]| {
            parts
                .iter()
                .flatten()
                .filter(|part| !part.is_empty())
                .cloned()
                .collect::<Vec<_>>()
                .join(", ")
        };
        let allowed = machine.allowed_cpus.as_deref().map_or("unknown".into(), format::ranges);
        let pinned = if workload.pinned_to.is_empty() { "" } else { "; pinned" };
        let depth = or_empty(workload.depth.map(|depth| format!(" at depth {depth}")));
        let score = |row: Option<&Row>| {
            row.and_then(|row| {
                Some(format!(
                    "{} on {}",
                    format::rounded(row.score?),
                    format::plural(row.threads(), "thread")
                ))
            })
        };
        let lines = [
            ("CPU", machine.cpu_model.clone().unwrap_or("unknown".into())),
            (
                "Cores",
                format!(
                    "{} physical, {} logical; CPUs allowed: {allowed} ({} usable){pinned}",
                    machine.physical_cores, machine.logical_cores, machine.usable_cpus
                ),
            ),
            (
                "Clock",
                list(&[
                    machine.frequency_mhz.map(|clock| format!("{clock} MHz")),
                    machine.governor.clone(),
                ]),
            ),
            (
                "Memory",
                list(&[
                    Some(self.caches()),
                    machine.numa_nodes.map(|nodes| format::plural(nodes, "NUMA node")),
                ]),
            ),
            ("System", or_empty(machine.os.as_ref())),
            ("Program", list(&[Some(format!("queens {version}, {simd}")), self.compiler.clone()])),
            (
                "Workload",
                format!(
                    "version {}: {engine}, N = {n}, {jobs} jobs{depth}, {}",
                    workload.version,
                    format::plural(*runs, "run")
                ),
            ),
            ("Date", or_empty(self.date.as_ref())),
            (
                "Score",
                list(&[
                    score(self.row(1)),
                    score(self.all_threads().filter(|row| row.threads() > 1)),
                ]),
            ),
        ];
        lines
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(name, text)| format!("{name:<10}{text}\n"))
            .collect::<Vec<_>>()
            .concat()
    }

    pub fn table(&self) -> String {
        let names = [
            "threads",
            "median",
            "spread",
            "speed-up",
            "efficiency",
            "serial",
            "balance",
            "control",
            "of control",
            "score",
            "",
        ];
        let rows = self.results.iter().map(|row| {
            let flags = [(row.noisy, "noisy"), (row.oversubscribed, "more threads than CPUs")];
            let share = |share: Option<f64>| share.map_or("-".into(), percent);
            vec![
                row.threads().to_string(),
                format::seconds(row.median),
                row.stddev
                    .map_or("-".into(), |stddev| format!("±{}", percent(stddev / row.median))),
                format!("{:.2}", row.speedup),
                percent(row.efficiency),
                share(row.serial_fraction),
                percent(row.balance),
                share(row.control_efficiency),
                share(row.efficiency_vs_control),
                row.score.map_or("-".into(), format::rounded),
                flags
                    .iter()
                    .filter_map(|&(set, flag)| set.then_some(flag))
                    .collect::<Vec<_>>()
                    .join(", "),
            ]
        });
        let rows: Vec<_> = [names.map(String::from).to_vec()].into_iter().chain(rows).collect();
        let mut text = format!("{}\n{}", self.heading(), format::table(&rows, &[names.len() - 1]));
        text += "\n\n`control` is the efficiency of independent one-thread counts: what the machine allows.";
        if self.row(1).is_none() {
            text += "\nOne thread was not timed, so the first row is taken to scale perfectly.";
        }
        text
    }

    /// Every row repeats the machine and the workload, so that files can be joined.
    pub fn csv(&self, out: impl std::io::Write) -> std::io::Result<()> {
        let Report { version, machine, workload, results, .. } = self;
        let fields = |row: &Row| {
            [
                ("threads", row.threads().to_string()),
                ("median", row.median.to_string()),
                ("mean", row.mean.to_string()),
                ("stddev", or_empty(row.stddev)),
                ("speedup", row.speedup.to_string()),
                ("efficiency", row.efficiency.to_string()),
                ("serial_fraction", or_empty(row.serial_fraction)),
                ("balance", row.balance.to_string()),
                ("noisy", row.noisy.to_string()),
                ("oversubscribed", row.oversubscribed.to_string()),
                ("n", workload.n.to_string()),
                ("engine", workload.engine.clone()),
                ("simd", workload.simd.clone()),
                ("workload_version", workload.version.to_string()),
                ("version", version.to_string()),
                ("pinned", (!workload.pinned_to.is_empty()).to_string()),
                ("cpu_model", or_empty(machine.cpu_model.as_ref())),
                ("physical_cores", machine.physical_cores.to_string()),
                ("logical_cores", machine.logical_cores.to_string()),
                ("allowed_cpus", or_empty(machine.allowed_cpus.as_deref().map(format::ranges))),
                ("score", or_empty(row.score)),
                ("control_efficiency", or_empty(row.control_efficiency)),
                ("efficiency_vs_control", or_empty(row.efficiency_vs_control)),
                ("date", or_empty(self.date.as_ref())),
                ("os", or_empty(machine.os.as_ref())),
                ("compiler", or_empty(self.compiler.as_ref())),
                ("caches", self.caches()),
                ("numa_nodes", or_empty(machine.numa_nodes)),
                ("frequency_mhz", or_empty(machine.frequency_mhz)),
                ("governor", or_empty(machine.governor.as_ref())),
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
