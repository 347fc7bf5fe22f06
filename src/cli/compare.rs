//! `queens compare`: saved reports of `scale`, side by side.

use std::collections::BTreeSet;
use std::path::PathBuf;

use queens::Engine;
use serde::Serialize;

use super::args::TextOrJson;
use super::failure::{Failure, Outcome};
use super::report::plot::{Plot, PlotFile, Series};
use super::report::{Report, Row, Workload, printable};
use super::terminal::Terminal;
use super::{format, io};

/// From this board on, `backtrack`'s score is about the same. On smaller ones, starting up takes too
/// much of the time.
const STEADY_FROM: usize = 15;

/// By how much the score may differ between two boards: see `docs/performance.md`.
fn drift(one: usize, other: usize) -> f64 {
    match one.min(other) {
        _ if one == other => 0.0,
        STEADY_FROM => 0.15,
        _ => 0.07,
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// Files from `queens scale --format json`; the others are set against the first
    #[arg(required = true, value_name = "REPORT.json")]
    files: Vec<PathBuf>,
    /// Overlay them in this SVG file
    #[arg(long, value_name = "FILE.svg")]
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
            "their boards differ, and a report of release 0.1 has no score",
        ),
        (
            a.n != b.n && a.n.min(b.n) < STEADY_FROM,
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
            let drift = drift(workload.n, first.workload.n);
            let uncertainty =
                || Some(ratio? * row.uncertainty()?.hypot(base?.uncertainty()?).hypot(drift));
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
    let reports: Vec<Report> =
        args.files.iter().map(|path| io::read(path, 64, Report::read)).collect::<Outcome<_>>()?;
    if let Some(path) = args.plot.as_ref().filter(|plot| {
        args.files.iter().any(|file| same_file::is_same_file(plot, file).unwrap_or(false))
    }) {
        return Err(Failure::input(format!(
            "{}: the plot would overwrite a report",
            path.display()
        )));
    }
    let plot = args.plot.map(|path| PlotFile::new(path, terminal)).transpose()?;
    let names = args.files.iter().map(|path| printable(&path.to_string_lossy()));
    let columns: Vec<Column> =
        names.zip(&reports).map(|(file, report)| Column::new(file, report, &reports[0])).collect();
    for Column { file, mismatch, .. } in &columns {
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
    let names =
        ["", "report", "CPU", "cores", "back end", "workload", "date"].map(String::from).to_vec();
    let rows = (1..).zip(columns).map(
        |(number, Column { file, report: Report { machine, workload, date, .. }, .. })| {
            let cells = [
                &format!("#{number}"),
                file,
                machine.cpu_model.as_deref().unwrap_or("unknown"),
                &format!("{}/{}", machine.physical_cores, machine.logical_cores),
                &workload.simd,
                &format!("{} v{}, N = {}", workload.engine, workload.version, workload.n),
                date.as_deref().and_then(|date| date.get(..10)).unwrap_or("-"),
            ];
            cells.map(printable).to_vec()
        },
    );
    format::table(&[names].into_iter().chain(rows).collect::<Vec<_>>(), &[0, 1, 2, 3, 4, 5, 6])
}

fn table(columns: &[Column]) -> String {
    let has_scores = columns.iter().all(|column| column.workload.steps.is_some());
    let line = |name: String, figure: &dyn for<'a> Fn(&'a Column) -> Option<&'a Figure>| {
        let cells = columns.iter().enumerate().flat_map(|(place, column)| {
            let value = figure(column).map(|figure| {
                figure
                    .score
                    .filter(|_| has_scores)
                    .map_or(format::seconds(figure.median), format::rounded)
            });
            let ratio = figure(column).and_then(|figure| {
                let uncertainty =
                    figure.uncertainty.map_or(String::new(), |half| format!(" ±{half:.2}"));
                Some(format!("{:.2}{uncertainty}", figure.ratio?))
            });
            [value, ratio].into_iter().take(1 + place.min(1)).map(|cell| cell.unwrap_or("-".into()))
        });
        [name].into_iter().chain(cells).collect::<Vec<_>>()
    };
    let names = (1..=columns.len()).flat_map(|number| {
        [
            format!("#{number} {}", if has_scores { "score" } else { "time" }),
            format!("#{number} / #1"),
        ]
        .into_iter()
        .take(number.min(2))
    });
    let counts: BTreeSet<usize> =
        columns.iter().flat_map(|column| &column.results).map(|figure| figure.threads).collect();
    let mut rows = vec![["threads".to_owned()].into_iter().chain(names).collect()];
    rows.extend(counts.into_iter().map(|threads| {
        line(threads.to_string(), &|column| {
            column.results.iter().find(|figure| figure.threads == threads)
        })
    }));
    rows.push(line("all".into(), &|column| column.all_threads.as_ref()));
    format::table(&rows, &[])
        + "\n\nRatios are of speed, so higher is faster. ± gives a 95% interval, where there were several runs."
}

/// Scores if they all compare, and otherwise speed-ups, which always do.
fn overlay(columns: &[Column]) -> Plot {
    let has_scores =
        columns.iter().all(|column| column.mismatch.is_none() && column.workload.steps.is_some());
    let series = |Column { file, cpu_model, workload, report, .. }: &Column| {
        let label =
            format!("{file}: {}, {}", cpu_model.as_deref().unwrap_or("unknown CPU"), workload.simd);
        Series::new(&label, report, |row| {
            workload.score(row.median).filter(|_| has_scores).unwrap_or(row.speedup)
        })
    };
    let title = if has_scores {
        format!("queens scale: {}", columns[0].workload.engine)
    } else {
        "queens scale".into()
    };
    Plot { title, is_speedup: !has_scores, series: columns.iter().map(series).collect() }
}
