//! `queens scale`: the same count on more and more threads.

mod timing;

use std::path::PathBuf;

use clap::ValueEnum;
use queens::{Counter, Engine, MAX_THREADS, Puzzle, Simd};
use timing::{Bench, repeats_for};

use super::machine;
use super::report::plot::{Plot, PlotFile};
use super::report::{self, REPORT, Report, Row, Timing, Workload};
use crate::cli::shared::args::NumberList;
use crate::cli::shared::failure::{CHECK_FAILED, Failure, Outcome, STOPPED, UNFINISHED};
use crate::cli::shared::output_file::OutputFile;
use crate::cli::shared::terminal::Terminal;
use crate::cli::shared::{args, format, io, process};

/// Results compare only within one workload version. Raise it when a change to an engine's jobs or
/// kernels moves its times.
fn workload_version(engine: Engine) -> u32 {
    if engine == Engine::Parity { 3 } else { 2 }
}

/// With no board given, the whole benchmark aims for this long.
const AIM_SECONDS: f64 = 60.0;
/// The runs of each thread count: at least, when the board is given, and at most.
const RUNS: [usize; 3] = [3, 5, 15];
const MOST_RUNS: usize = 65_535;
/// `parity`'s score depends on the board, so by default every machine gets the same one.
const PARITY_SIZE: usize = 20;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

#[derive(clap::Args)]
pub struct Args {
    /// The board's size [default: one that keeps the whole run to about a minute, or 20 for `parity`]
    #[arg(value_name = "N", value_parser = args::board_size, allow_negative_numbers = true)]
    size: Option<usize>,
    /// The thread counts, such as 1,2,6-8 [default: 1, 2, 4 … and the core counts]
    #[arg(long, short, value_name = "LIST", value_parser = args::thread_list)]
    threads: Option<NumberList>,
    /// Timed runs of each thread count [default: 5, or what fits the minute]
    #[arg(long, value_name = "K", value_parser = run_count)]
    runs: Option<usize>,
    /// `backtrack` is bound by arithmetic; `parity` also loads the caches
    #[arg(long, value_parser = args::engine(), default_value = "backtrack")]
    engine: Engine,
    /// The vector instructions
    #[arg(long, value_parser = args::simd(), default_value = "auto")]
    simd: Simd,
    /// Pin workers: distinct physical cores first, fast before efficient, SMT siblings last
    #[arg(long)]
    pin: bool,
    /// Also keep the report in this file, for `queens compare`
    #[arg(long, value_name = "FILE.json", value_parser = args::output_path())]
    save: Option<PathBuf>,
    /// A name for the report, which tables and plots then show
    #[arg(long, value_name = "NAME", value_parser = report::label)]
    label: Option<String>,
    /// Draw the speed-up to this SVG file
    #[arg(long, value_name = "FILE.svg", value_parser = args::output_path())]
    plot: Option<PathBuf>,
    /// The output's form
    #[arg(long, default_value = "table")]
    format: Format,
}

fn run_count(text: &str) -> Result<usize, String> {
    Some(args::above_zero(text)?)
        .filter(|&runs| runs <= MOST_RUNS)
        .ok_or(format!("the limit is {MOST_RUNS}"))
}

fn sorted(mut counts: Vec<usize>) -> Vec<usize> {
    counts.sort_unstable();
    counts.dedup();
    counts
}

fn default_threads(cores: usize, cpus: usize) -> Vec<usize> {
    let counts = (0..=cpus.ilog2()).map(|power| 1 << power).chain([cores.clamp(1, cpus), cpus]);
    sorted(counts.map(|count| count.min(MAX_THREADS)).collect())
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    // A benchmark cannot go on from where it was stopped.
    benchmark(args, terminal).map_err(|failure| match failure.code {
        STOPPED => Failure::new(UNFINISHED, "stopped before anything was timed"),
        _ => failure,
    })
}

fn benchmark(args: Args, terminal: &Terminal) -> Outcome {
    let machine = machine::describe();
    let (cores, cpus) =
        (machine.allowed_cores.unwrap_or(machine.physical_cores), machine.usable_cpus);
    let threads = args.threads.clone().map_or_else(|| default_threads(cores, cpus), |list| list.0);
    let most = threads[threads.len() - 1];
    let pins = if args.pin { machine::pinnable_cpus() } else { Vec::new() };
    if args.pin && pins.is_empty() {
        terminal.warn("Pinning is unavailable on this system, so the workers are not pinned.");
    }
    let stop = process::cancel_on_signals()?;
    let bench = Bench {
        counter: Counter::new().engine(args.engine).simd(args.simd).cancel_token(stop.clone()),
        engine: args.engine,
        pins,
    };
    bench.counter.clone().threads(most).resources(&Puzzle::new(args.size.unwrap_or(0))?)?;
    let absolute = |path: &Option<PathBuf>| std::path::absolute(path.as_ref()?).ok();
    if args.save.is_some() && absolute(&args.save) == absolute(&args.plot) {
        return Err(Failure::input("--save and --plot name the same file; give each its own"));
    }
    let save = args.save.map(|path| OutputFile::new(path, REPORT)).transpose()?;
    let plot = args.plot.map(|path| PlotFile::new(path, terminal)).transpose()?;

    let (size, runs) = match args.size {
        Some(size) => (size, args.runs.unwrap_or(RUNS[1])),
        None => fit_the_minute(&bench, &threads, cpus, args.runs)?,
    };
    let control = Puzzle::new(control_size(size, &threads))?;
    let puzzle = Puzzle::new(size)?;
    terminal.note(&format!(
        "Timing N = {size} with {} each on {} threads.",
        format::plural(runs, "run"),
        format::ranges(&threads)
    ));
    let warm_up = bench.together(&puzzle, most, 1)?;
    let core_seconds = warm_up.busy.iter().sum::<f64>() * most.min(cpus) as f64 / most as f64;
    let control_share = bench.counter.resources(&control)?.modelled_core_seconds
        / bench.counter.resources(&puzzle)?.modelled_core_seconds;
    let control_repeats =
        repeats_for(core_seconds * if control == puzzle { 1.0 } else { control_share });

    let time = |count: usize| {
        if stop.is_cancelled() {
            return Err(queens::Error::Cancelled.into());
        }
        let repeats = repeats_for(core_seconds / count.min(cpus) as f64);
        let timed = bench.together(&puzzle, count, repeats)?;
        let [total, expected] = [timed.count.total, warm_up.count.total];
        if total != expected {
            let threads = format::plural(count, "thread");
            let cause = format!("{threads} gave {total}, but the warm-up gave {expected}");
            return Err(Failure::new(CHECK_FAILED, cause));
        }
        let control = match count {
            1 if control == puzzle => timed.seconds,
            _ => bench.apart(&control, count, control_repeats.div_ceil(count.div_ceil(cpus)))?,
        };
        Ok(Timing { seconds: timed.seconds, busy: timed.busy, control })
    };
    let timings = in_turn(&threads, runs, time, terminal)?;
    let runs_done = timings.iter().map(Vec::len).min().unwrap_or(0);
    let is_incomplete = runs_done < runs || timings.len() < threads.len();

    let workload = Workload {
        version: workload_version(warm_up.count.engine),
        n: size,
        count: warm_up.count.total.to_string(),
        engine: warm_up.count.engine.to_string(),
        simd: warm_up.count.simd.to_string(),
        depth: warm_up.depth,
        jobs: warm_up.jobs,
        runs: runs_done,
        pinned_to: bench.pins,
        steps: Some(warm_up.count.examined.max(1) as f64),
        control_n: Some(control.size()),
    };
    let rows = Row::all(&workload, &threads, &timings, cpus);
    let mut report = Report::new(machine, workload, rows);
    report.label = args.label;
    report.incomplete = is_incomplete;
    // The files go first, so that a reader who closes the pipe does not lose them.
    let saved = save.map_or(Ok(()), |file| {
        let json = serde_json::to_string(&report).map_err(std::io::Error::from)?;
        file.write((json + "\n").as_bytes())
    });
    let plotted = plot.map_or(Ok(()), |plot| plot.write(&Plot::of(&report)));
    let printed = match args.format {
        Format::Table => io::write_line(report.table()),
        Format::Csv => io::write(|out| report.csv(out)),
        Format::Json => io::write_json(&report),
    };
    saved.and(plotted).and(printed)?;
    if is_incomplete {
        return Err(Failure::new(UNFINISHED, "stopped early, so this report is incomplete"));
    }
    Ok(())
}

/// The timings of each thread count. They take turns, so that a slow spell of the machine falls on
/// every row alike. After a stop, they are those so far, of the first few thread counts.
fn in_turn(
    threads: &[usize],
    runs: usize,
    time: impl Fn(usize) -> Outcome<Timing>,
    terminal: &Terminal,
) -> Outcome<Vec<Vec<Timing>>> {
    let mut timings = vec![Vec::new(); threads.len()];
    for run in 1..=runs {
        for (row, &count) in threads.iter().enumerate() {
            match time(count) {
                Ok(timing) => timings[row].push(timing),
                Err(failure) if failure.code == STOPPED && !timings[0].is_empty() => {
                    timings.retain(|row| !row.is_empty());
                    return Ok(timings);
                }
                Err(failure) => return Err(failure),
            }
        }
        terminal.summary(&format!("Run {run} of {runs} is done."));
    }
    Ok(timings)
}

/// Independent counts take as long on any number of threads. So where there are many thread counts,
/// they get a smaller board, to leave most of the time for the count that is shared.
fn control_size(size: usize, threads: &[usize]) -> usize {
    if threads.len() > 3 && size > 16 { size - 1 } else { size }
}

/// The largest board, and then the most runs, that fit about [`AIM_SECONDS`].
fn fit_the_minute(
    bench: &Bench,
    threads: &[usize],
    cpus: usize,
    runs: Option<usize>,
) -> Outcome<(usize, usize)> {
    let (single, is_backtrack) =
        (bench.counter.clone().threads(1), bench.engine == Engine::Backtrack);
    let trial = Puzzle::new(if is_backtrack { 15 } else { 18 })?;
    let pace = single.count(&trial)?.elapsed.as_secs_f64()
        / single.resources(&trial)?.modelled_core_seconds;
    let seconds =
        |size| Outcome::Ok(pace * single.resources(&Puzzle::new(size)?)?.modelled_core_seconds);
    // One run of every thread count, and of its control.
    let round = |size| {
        let (shared, apart) = (seconds(size)?, seconds(control_size(size, threads))?);
        let each = |&count: &usize| {
            let apart = if count == 1 && apart == shared { 0.0 } else { apart * count as f64 };
            let [shared, apart] = [shared, apart].map(|seconds| seconds / count.min(cpus) as f64);
            shared * repeats_for(shared) as f64 + apart * repeats_for(apart) as f64
        };
        Outcome::Ok(threads.iter().map(each).sum::<f64>())
    };
    let mut size = if is_backtrack { 12 } else { PARITY_SIZE };
    while is_backtrack && round(size + 1)? * runs.unwrap_or(RUNS[0]) as f64 <= 1.25 * AIM_SECONDS {
        size += 1;
    }
    let fitting = (AIM_SECONDS / round(size)?) as usize;
    Ok((size, runs.unwrap_or(fitting.clamp(RUNS[0], RUNS[2]))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_thread_counts_include_both_core_counts() {
        assert_eq!(default_threads(6, 12), [1, 2, 4, 6, 8, 12]);
        assert_eq!(default_threads(8, 1), [1]);
    }

    #[test]
    fn thread_lists_take_ranges() {
        assert_eq!(args::thread_list("6-8,1,2,7").unwrap().0, [1, 2, 6, 7, 8]);
        assert!(
            ["0", "1,0", "4-2", "1,,2", "", "4097"]
                .iter()
                .all(|text| args::thread_list(text).is_err())
        );
    }
}
