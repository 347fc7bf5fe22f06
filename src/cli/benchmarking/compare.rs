//! `queens compare`: saved reports of `scale`, side by side.

use std::collections::BTreeSet;
use std::path::PathBuf;

use queens::Engine;
use serde::Serialize;

use super::report::plot::{Plot, PlotFile, Series};
use super::report::{self, Report, Row, Workload, interval, printable};
use crate::cli::shared::args::{self, TextOrJson};
use crate::cli::shared::failure::{Failure, Outcome};
use crate::cli::shared::terminal::Terminal;
use crate::cli::shared::{format, io};

/// The board from which `backtrack`'s score is about the same. On smaller ones, starting up takes too
/// much of the time.
fn steady_from(workload: &Workload) -> usize {
    if workload.version == 1 { 15 } else { 14 }
}

/// By how much the score may differ between two boards: see `docs/benchmarking.md`.
fn drift(one: &Workload, other: &Workload) -> f64 {
    match (one.version, one.n.min(other.n)) {
        _ if one.n == other.n => 0.0,
        (1, 15) => 0.15,
        (1, _) => 0.07,
        _ => 0.05,
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// Files from `queens scale --save`; the others are set against the first
    #[arg(required = true, value_name = "REPORT.json")]
    files: Vec<PathBuf>,
    /// A name for each report, in their order. Repeatable [default: the one given to `scale`]
    #[arg(long, value_name = "NAME", value_parser = report::label)]
    label: Vec<String>,
    /// Overlay them in this SVG file
    #[arg(long, value_name = "FILE.svg", value_parser = args::output_path())]
    plot: Option<PathBuf>,
    /// The output's form
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

/// One report's result on some threads, against the first report's.
#[derive(Serialize)]
struct Figure {
    threads: usize,
    median: f64,
    score: Option<f64>,
    /// How many times the first report's speed this is.
    ratio: Option<f64>,
    /// Half the width of the ratio's 95% interval.
    uncertainty: Option<f64>,
}

#[derive(Serialize)]
struct Column<'a> {
    file: String,
    label: Option<String>,
    cpu_model: &'a Option<String>,
    workload: &'a Workload,
    /// Why it does not compare with the first.
    mismatch: Option<&'static str>,
    all_threads: Option<Figure>,
    results: Vec<Figure>,
    #[serde(skip)]
    report: &'a Report,
}

#[derive(Serialize)]
struct Json<'a> {
    reports: &'a [Column<'a>],
}

fn mismatch(a: &Workload, b: &Workload) -> Option<&'static str> {
    let faults = [
        (a.engine != b.engine, "their engines differ"),
        (a.version != b.version, "their workload versions differ"),
        (
            a.n != b.n && a.engine != Engine::Backtrack.to_string(),
            "their boards differ, and this engine's score depends on the board",
        ),
        (
            a.n != b.n && a.steps.and(b.steps).is_none(),
            "their boards differ, and one report is too old to have a score",
        ),
        (
            a.n != b.n && a.n.min(b.n) < steady_from(a),
            "their boards differ, and one is too small for a steady score",
        ),
    ];
    faults.into_iter().find_map(|(is_so, cause)| is_so.then_some(cause))
}

impl<'a> Column<'a> {
    fn new(file: String, report: &'a Report, first: &Report) -> Column<'a> {
        let (workload, is_first) = (&report.workload, std::ptr::eq(report, first));
        let (mismatch, is_same_board) =
            (mismatch(workload, &first.workload), workload.n == first.workload.n);
        let figure = |row: &Row, base: Option<&Row>| {
            let base = base.filter(|_| mismatch.is_none() && !is_first);
            let work = if is_same_board {
                Some(1.0)
            } else {
                workload.steps.zip(first.workload.steps).map(|(own, other)| own / other)
            };
            let ratio = base.zip(work).map(|(base, work)| work * base.median / row.median);
            let drift = drift(workload, &first.workload);
            let uncertainty =
                || Some(ratio? * interval::of_ratio(&row.times, &base?.times)?.hypot(drift));
            Figure {
                threads: row.threads(),
                median: row.median,
                score: workload.score(row.median),
                ratio,
                uncertainty: uncertainty(),
            }
        };
        Column {
            file,
            label: report.label.as_deref().map(printable),
            cpu_model: &report.machine.cpu_model,
            workload,
            mismatch,
            all_threads: report.all_threads().map(|row| figure(row, first.all_threads())),
            results: report
                .results
                .iter()
                .map(|row| figure(row, first.row(row.threads())))
                .collect(),
            report,
        }
    }
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    if ![0, args.files.len()].contains(&args.label.len()) {
        return Err(Failure::input(format!(
            "{} cannot name {}; give a --label for each",
            format::plural(args.label.len(), "label"),
            format::plural(args.files.len(), "report")
        )));
    }
    let mut reports: Vec<Report> =
        args.files.iter().map(|path| io::read(path, 64, Report::read)).collect::<Outcome<_>>()?;
    for (report, label) in reports.iter_mut().zip(args.label) {
        report.label = Some(label);
    }
    let plot = args.plot.map(|path| PlotFile::new(path, terminal)).transpose()?;
    let names = args.files.iter().map(|path| printable(&path.to_string_lossy()));
    let columns: Vec<Column> =
        names.zip(&reports).map(|(file, report)| Column::new(file, report, &reports[0])).collect();
    for Column { file, mismatch, report, .. } in &columns {
        if report.incomplete {
            terminal
                .warn(&format!("{file} is incomplete: it was stopped before its last timings."));
        }
        if let Some(cause) = mismatch {
            terminal.warn(&format!(
                "The workload of {file} does not compare with that of {}: {cause}.",
                columns[0].file
            ));
        }
    }
    let plotted = plot.map_or(Ok(()), |plot| plot.write(&overlay(&columns)));
    plotted.and(match args.format {
        TextOrJson::Text => {
            io::write_line(format_args!("{}\n\n{}", legend(&columns), table(&columns)))
        }
        TextOrJson::Json => io::write_json(&Json { reports: &columns }),
    })
}

fn legend(columns: &[Column]) -> String {
    let mut lines = Vec::new();
    for (number, column) in (1..).zip(columns) {
        let Report { machine, workload, .. } = column.report;
        let name = match &column.label {
            Some(label) => format!("{label} ({})", column.file),
            None => column.file.clone(),
        };
        let cpu = machine.cpu_model.as_deref().unwrap_or("unknown CPU");
        let date = column.report.day();
        let Workload { engine, version, n, simd, .. } = workload;
        let hardware =
            format!("{name}: {cpu}, {}/{} cores", machine.physical_cores, machine.logical_cores);
        lines.push(format!("#{number:<3}{}", format::wrapped(&printable(&hardware), 4)));
        lines.push(format!(
            "    {}",
            format::wrapped(
                &printable(&format!("{engine} v{version}, N = {n}, {simd}, {date}")),
                4
            )
        ));
    }
    lines.join("\n")
}

impl Column<'_> {
    /// Its name over a column of the table. The legend has the whole of a long label.
    fn heading(&self, number: usize, measure: &str) -> String {
        const WIDEST: usize = 13;
        match &self.label {
            None => format!("#{number} {measure}"),
            Some(label) if format::width(label) <= WIDEST => label.clone(),
            Some(label) => {
                format!("#{number} {}", console::truncate_str(label, WIDEST - 3, "…"))
            }
        }
    }

    /// Its figure for some threads, or with `None` for all of its own.
    fn figure(&self, threads: Option<usize>) -> Option<&Figure> {
        match threads {
            Some(threads) => self.results.iter().find(|figure| figure.threads == threads),
            None => self.all_threads.as_ref(),
        }
    }
}

/// The first report beside a few of the others, each of which has its number.
fn table_of(
    first: &Column,
    others: &[(usize, &Column)],
    counts: &BTreeSet<usize>,
    has_scores: bool,
) -> String {
    let measure = if has_scores { "score" } else { "time" };
    let value = |figure: Option<&Figure>| match figure {
        Some(Figure { score: Some(score), .. }) if has_scores => format::rounded(*score),
        Some(figure) => format::seconds(figure.median),
        None => "-".into(),
    };
    let ratio = |figure: Option<&Figure>| match figure {
        Some(Figure { ratio: Some(ratio), uncertainty: Some(half), .. }) => {
            format!("{ratio:.2} ±{half:.2}")
        }
        Some(Figure { ratio: Some(ratio), .. }) => format!("{ratio:.2}"),
        _ => "-".into(),
    };
    let mut names = vec!["threads".into(), first.heading(1, measure)];
    for &(number, column) in others {
        names.push(column.heading(number, measure));
        names.push(format!("#{number} / #1"));
    }
    let mut rows = vec![names];
    for threads in counts.iter().copied().map(Some).chain([None]) {
        let mut row = vec![
            threads.map_or("all".into(), |threads| threads.to_string()),
            value(first.figure(threads)),
        ];
        for (_, column) in others {
            row.extend([value(column.figure(threads)), ratio(column.figure(threads))]);
        }
        rows.push(row);
    }
    format::table(&rows, &[])
}

fn table(columns: &[Column]) -> String {
    /// So many others fit beside the first.
    const ACROSS: usize = 2;
    let has_scores = columns.iter().all(|column| column.workload.steps.is_some());
    let counts =
        columns.iter().flat_map(|column| &column.results).map(|figure| figure.threads).collect();
    let others: Vec<(usize, &Column)> = (2..).zip(&columns[1..]).collect();
    let groups =
        if others.is_empty() { vec![&others[..]] } else { others.chunks(ACROSS).collect() };
    let mut parts: Vec<String> =
        groups.into_iter().map(|group| table_of(&columns[0], group, &counts, has_scores)).collect();
    if has_scores && columns.iter().any(|column| column.label.is_some()) {
        parts.push("Under each label are that report's scores.".into());
    }
    parts.push(
        "Ratios are of speed, so higher is faster. ± gives a 95% interval, where there\nwere \
         several runs."
            .into(),
    );
    parts.join("\n\n")
}

/// Scores if they all compare, and otherwise speed-ups, which always do.
fn overlay(columns: &[Column]) -> Plot {
    let has_scores =
        columns.iter().all(|column| column.mismatch.is_none() && column.workload.steps.is_some());
    let series = |Column { file, label, workload, report, .. }: &Column| {
        Series::new(label.as_ref().unwrap_or(file), report, |row| {
            workload.score(row.median).filter(|_| has_scores).unwrap_or(row.speedup)
        })
    };
    let title = if has_scores {
        format!("queens scale: {}", columns[0].workload.engine)
    } else {
        "queens scale".into()
    };
    let score_unit = has_scores.then(|| columns[0].workload.score_unit());
    Plot { title, score_unit, series: columns.iter().map(series).collect() }
}

#[cfg(test)]
mod tests {
    use super::super::report::mock;
    use super::*;

    #[test]
    fn many_large_reports_fit_80_columns() {
        let mut reports = [mock::laptop(), mock::server(), mock::server(), mock::laptop()];
        for report in &mut reports[..3] {
            report.label = Some("a label with some length".into());
        }
        let column =
            |report| Column::new("a report with a long name.json".into(), report, &reports[0]);
        let columns: Vec<Column> = reports.iter().map(column).collect();
        let text = legend(&columns) + "\n" + &table(&columns);
        assert!(
            text.contains("#4 / #1") && text.lines().all(|line| line.chars().count() <= 80),
            "{text}"
        );
    }
}
