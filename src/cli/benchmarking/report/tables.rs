//! A report as a table for people, and as CSV.

use super::{Report, Row, Workload, printable};
use crate::cli::benchmarking::machine::Cache;
use crate::cli::shared::format;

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

    /// Such as `6 + 8 cores, fastest first`, if there are several kinds.
    fn core_kinds(&self) -> String {
        let cores: Vec<String> =
            self.machine.core_kinds.iter().map(|kind| kind.cores.to_string()).collect();
        if cores.len() > 1 {
            format!("{} cores, fastest first", cores.join(" + "))
        } else {
            String::new()
        }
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
            ("Label", printable(self.label.as_deref().unwrap_or_default())),
            ("CPU", machine.cpu_model.clone().unwrap_or("unknown".into())),
            (
                "Cores",
                format!(
                    "{} physical, {} logical; CPUs allowed: {allowed} ({} usable){pinned}",
                    machine.physical_cores, machine.logical_cores, machine.usable_cpus
                ),
            ),
            ("Kinds", self.core_kinds()),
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
            .map(|(name, text)| {
                format!("{name:<10}{}\n", format::wrapped(&super::printable(text), 10))
            })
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
            "balance",
            "control",
            "score",
            "",
        ];
        let mut rows = vec![names.map(String::from).to_vec()];
        for row in &self.results {
            let marks = [(row.noisy, "~"), (row.oversubscribed, "+")];
            rows.push(vec![
                row.threads().to_string(),
                format::seconds(row.median),
                row.stddev
                    .map_or("-".into(), |stddev| format!("±{:.1}%", 100.0 * stddev / row.median)),
                format!("{:.2}", row.speedup),
                percent(row.efficiency),
                percent(row.balance),
                row.control_efficiency.map_or("-".into(), percent),
                row.score.map_or("-".into(), format::rounded),
                marks.iter().filter_map(|&(is_so, mark)| is_so.then_some(mark)).collect(),
            ]);
        }
        let notes = [
            (true, "`control` is the efficiency of independent counts: what the machine allows."),
            (self.incomplete, "This report is incomplete: it was stopped before its last timings."),
            (self.results.iter().any(|row| row.noisy), "`~` marks a noisy row."),
            (
                self.results.iter().any(|row| row.oversubscribed),
                "`+` marks more threads than CPUs.",
            ),
            (
                self.row(1).is_none(),
                "One thread was not timed, so the first row is taken to scale perfectly.",
            ),
        ];
        let notes: Vec<&str> =
            notes.into_iter().filter_map(|(is_so, note)| is_so.then_some(note)).collect();
        format!(
            "{}\n{}\n\n{}",
            self.heading(),
            format::table(&rows, &[names.len() - 1]),
            notes.join("\n")
        )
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
                ("core_kinds", self.core_kinds()),
                ("incomplete", self.incomplete.to_string()),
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
    use super::super::mock;

    #[test]
    fn the_tables_of_a_large_server_and_of_a_hybrid_laptop_fit_80_columns() {
        let (server, laptop) = (mock::server().table(), mock::laptop().table());
        for table in [&server, &laptop] {
            assert!(table.lines().all(|line| line.chars().count() <= 80), "{table}");
        }
        assert!(
            server.contains("2 NUMA nodes")
                && server.contains("~+")
                && laptop.contains("6 + 8 cores"),
            "{server}{laptop}"
        );
    }
}
