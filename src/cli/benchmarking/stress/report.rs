//! What a stress test found, as text and as JSON.

use serde::Serialize;

use super::worker::Worker;
use crate::cli::benchmarking::machine::CoreKind;
use crate::cli::shared::failure::{CHECK_FAILED, Failure, UNFINISHED};
use crate::cli::shared::format;

/// A CPU is slow if it has less than this share of the median score of its kind.
const SLOW: f64 = 0.8;
/// Speed has fallen if the last quarter of the run has less than this share of the first's.
const FALLEN: f64 = 0.95;
/// More CPUs than this get a grid in the place of a line each, with so many in each row.
const MOST_LINES: usize = 16;
const GRID_WIDTH: usize = 64;

#[derive(Serialize)]
pub struct Cpu {
    pub cpu: usize,
    pub rounds: u64,
    pub errors: u64,
    /// Millions of queens placed a second.
    pub score: Option<f64>,
    /// The score of the last quarter of the run, over that of the first.
    pub trend: Option<f64>,
    pub slow: bool,
    /// What went wrong, and the command that does that round again.
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeat: Option<String>,
}

#[derive(Serialize)]
pub struct Report {
    pub passed: bool,
    /// If not, each `cpu` is only the number of a worker.
    pub pinned: bool,
    pub simd: String,
    pub seconds: f64,
    /// The largest board that every CPU finished by `parity`, which tells how much memory was tried.
    largest_n: usize,
    /// The mean of the CPUs' trends.
    trend: Option<f64>,
    pub cpus: Vec<Cpu>,
}

/// What a report says besides the workers' records.
pub struct Setting {
    pub is_pinned: bool,
    pub simd: String,
    /// Each worker's cap.
    pub memory: u64,
    pub kinds: Vec<CoreKind>,
}

/// The upper one of two middle values, so that of two CPUs the slower can be named.
/// Of two in the middle it takes the greater, so that one slow CPU of two is set against the other.
fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

fn mark_the_slow(cpus: &mut [Cpu], kinds: &[CoreKind]) {
    let kind_of = |cpu: &Cpu| kinds.iter().position(|kind| kind.cpus.contains(&cpu.cpu));
    for kind in (0..kinds.len()).map(Some).chain([None]) {
        let of_kind = cpus.iter().filter(|cpu| kind_of(cpu) == kind);
        let Some(usual) = median(of_kind.filter_map(|cpu| cpu.score)) else { continue };
        for cpu in cpus.iter_mut().filter(|cpu| kind_of(cpu) == kind) {
            // Before it has a trend, it has too few rounds to judge by.
            cpu.slow = cpu.trend.is_some() && cpu.score.is_some_and(|score| score < SLOW * usual);
        }
    }
}

impl Report {
    pub fn new(workers: &[Worker], setting: &Setting, seconds: f64) -> Report {
        let Setting { is_pinned, simd, memory, kinds } = setting;
        let (mut cpus, mut largest_n) = (Vec::new(), usize::MAX);
        for worker in workers {
            let record = worker.record.lock().unwrap();
            let place =
                if *is_pinned { format!("--cpu {}", worker.cpu) } else { "--threads 1".into() };
            let error = record.error.as_ref();
            cpus.push(Cpu {
                cpu: worker.cpu,
                rounds: record.rounds,
                errors: error.is_some().into(),
                score: record.score(),
                trend: record.trend(),
                slow: false,
                fault: error.map(|(round, fault)| {
                    format!(
                        "N = {} by {} with {simd} {fault}",
                        round.load().size,
                        round.load().engine
                    )
                }),
                repeat: error.map(|(round, _)| {
                    format!("queens stress {place} --round {round} --simd {simd} --memory {memory}")
                }),
            });
            largest_n = largest_n.min(record.largest);
        }
        // Workers that move between kinds of core cannot be compared.
        if *is_pinned {
            mark_the_slow(&mut cpus, kinds);
        }
        let passed = cpus.iter().all(|cpu| cpu.errors == 0 && cpu.rounds > 0);
        let trends: Vec<f64> = cpus.iter().filter_map(|cpu| cpu.trend).collect();
        let trend = (!trends.is_empty()).then(|| trends.iter().sum::<f64>() / trends.len() as f64);
        Report { passed, pinned: *is_pinned, simd: simd.clone(), seconds, largest_n, trend, cpus }
    }

    fn noun(&self) -> &'static str {
        if self.pinned { "CPU" } else { "worker" }
    }

    /// Such as `CPU 3` or `CPUs 0-2,7`, if any passes a test.
    fn those(&self, test: impl Fn(&Cpu) -> bool) -> Option<String> {
        let numbers: Vec<usize> =
            self.cpus.iter().filter(|cpu| test(cpu)).map(|cpu| cpu.cpu).collect();
        let plural = if numbers.len() > 1 { "s" } else { "" };
        (!numbers.is_empty())
            .then(|| format!("{}{plural} {}", self.noun(), format::ranges(&numbers)))
    }

    /// The whole run in one line.
    pub fn headline(&self) -> String {
        let rounds: u64 = self.cpus.iter().map(|cpu| cpu.rounds).sum();
        let errors: u64 = self.cpus.iter().map(|cpu| cpu.errors).sum();
        let (rounds, errors) =
            (format::plural(rounds as usize, "round"), format::plural(errors as usize, "error"));
        format!(
            "{} with {}: {rounds} in {}, {errors}.",
            format::plural(self.cpus.len(), self.noun()),
            self.simd,
            format::seconds(self.seconds)
        )
    }

    /// A line for each CPU, or on a large machine a mark for each.
    pub fn picture(&self) -> String {
        if self.cpus.len() > MOST_LINES {
            return self.grid();
        }
        let mut rows = vec![
            [self.noun(), "rounds", "errors", "score", "trend", ""].map(String::from).to_vec(),
        ];
        for Cpu { cpu, rounds, errors, score, trend, slow, .. } in &self.cpus {
            let score = score.map_or("-".into(), format::rounded);
            let trend = trend.map_or("-".into(), |trend| format!("{:+.1}%", 100.0 * (trend - 1.0)));
            rows.push(vec![
                cpu.to_string(),
                rounds.to_string(),
                errors.to_string(),
                score,
                trend,
                if *slow { "slow" } else { "" }.into(),
            ]);
        }
        format::table(&rows, &[5])
    }

    fn grid(&self) -> String {
        let mark = |cpu: &Cpu| match cpu {
            Cpu { errors: 1.., .. } => 'E',
            Cpu { rounds: 0, .. } => '?',
            Cpu { slow: true, .. } => 's',
            _ => '.',
        };
        let mut lines = Vec::new();
        for row in self.cpus.chunks(GRID_WIDTH) {
            let eights: Vec<String> =
                row.chunks(8).map(|eight| eight.iter().map(mark).collect()).collect();
            lines.push(format!("{:>5}  {}", row[0].cpu, eights.join(" ")));
        }
        let score = median(self.cpus.iter().filter_map(|cpu| cpu.score))
            .map_or("-".into(), format::rounded);
        lines.push(format!(
            "`.` right, `s` slow, `E` erred, `?` no round yet. The median score is {score}."
        ));
        lines.join("\n")
    }

    pub fn text(&self) -> String {
        let mut findings = vec![self.headline()];
        findings
            .extend(self.those(|cpu| cpu.errors > 0).map(|cpus| format!("Wrong answers: {cpus}.")));
        findings.extend(
            self.those(|cpu| cpu.slow)
                .map(|cpus| format!("Much slower than others of the same kind: {cpus}.")),
        );
        findings.push(match self.trend {
            None => "The run was too short to tell whether speed fell.".into(),
            Some(trend @ ..FALLEN) => format!(
                "Speed fell by {:.0}% from the first quarter of the run to the last.",
                100.0 * (1.0 - trend)
            ),
            Some(_) => "Speed did not fall from the first quarter of the run to the last.".into(),
        });
        if self.largest_n < 21 {
            findings.push("The rounds stayed small, so the main memory was hardly tried.".into());
        }
        let findings: Vec<String> = findings.iter().map(|line| format::wrapped(line, 0)).collect();
        format!("{}\n\n{}", self.picture(), findings.join("\n"))
    }

    /// Why the run is no success, if it is not.
    pub fn failure(&self) -> Option<Failure> {
        if let Some(Cpu { cpu, fault: Some(fault), repeat, .. }) =
            self.cpus.iter().find(|cpu| cpu.errors > 0)
        {
            let mut failure =
                Failure::new(CHECK_FAILED, format!("on {} {cpu}, {fault}", self.noun()));
            failure
                .advice
                .extend(repeat.as_ref().map(|command| format!("To repeat that round: {command}")));
            return Some(failure);
        }
        let untried = self.those(|cpu| cpu.rounds == 0)?;
        Some(Failure::new(
            UNFINISHED,
            format!(
                "no round was finished on {untried}, so the test is incomplete; run it for longer"
            ),
        ))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::super::round::Round;
    use super::*;

    #[test]
    fn a_cpu_is_slow_only_beside_its_own_kind_and_a_large_machine_fits_a_grid() {
        let worker = |cpu: usize| {
            let worker =
                Worker { cpu, counter: queens::Counter::new(), record: Default::default() };
            let millions = if cpu == 7 {
                700
            } else if cpu < 128 {
                1000
            } else {
                500
            };
            for _ in 0..8 {
                let mut record = worker.record.lock().unwrap();
                record.add(
                    Round::parse("2").unwrap(),
                    millions * 1_000_000,
                    Duration::from_secs(1),
                );
                record.rounds += 1;
            }
            worker
        };
        let kinds = [0..128, 128..384]
            .map(|cpus| CoreKind { cores: cpus.len(), cpus: cpus.collect() })
            .into();
        let setting = Setting { is_pinned: true, simd: "avx2".into(), memory: 0, kinds };
        let report = Report::new(&(0..384).map(worker).collect::<Vec<_>>(), &setting, 8.0);
        let text = report.text();
        assert!(
            report.passed
                && text.contains("same kind: CPU 7.")
                && text.contains("    0  .......s ........"),
            "{text}"
        );
        assert!(text.lines().count() < 16 && text.lines().all(|line| line.len() <= 80), "{text}");
    }
}
