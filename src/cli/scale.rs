//! `queens scale`: the same jobs on more and more threads.

use std::path::PathBuf;
use std::sync::RwLock;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use queens::internal::{self, Machine};
use queens::{Count, Counter, Engine, Error, MAX_THREADS, Puzzle, Simd, Subset};

use super::comparison::Comparison;
use super::failure::{CHECK_FAILED, Failure, Outcome};
use super::report::plot::{Plot, PlotFile};
use super::report::{Report, Row, Timing, Workload};
use super::terminal::Terminal;
use super::{args, format, io};

/// Results compare only within one workload version. Raise it when a change to an engine's jobs or
/// kernels moves its times.
fn workload_version(engine: Engine) -> u32 {
    if engine == Engine::Parity { 2 } else { 1 }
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

#[derive(Clone)]
struct ThreadList(Vec<usize>);

#[derive(clap::Args)]
pub struct Args {
    /// The board's size [default: one that keeps the whole run to about a minute, or 20 for `parity`]
    #[arg(value_name = "N", value_parser = args::board_size, allow_negative_numbers = true)]
    size: Option<usize>,
    /// The thread counts, such as 1,2,6-8 [default: 1, 2, 4 … and the core counts]
    #[arg(long, short, value_name = "LIST", value_parser = thread_list)]
    threads: Option<ThreadList>,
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
    /// Draw the speed-up to this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// The output's form
    #[arg(long, default_value = "table")]
    format: Format,
}

fn thread_list(text: &str) -> Result<ThreadList, String> {
    let mut counts = Vec::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last) = (args::thread_count(first)?, args::thread_count(last)?);
        if first > last {
            return Err(format!("the range {range} is reversed"));
        }
        counts.extend(first..=last);
    }
    Ok(ThreadList(sorted(counts)))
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
    let (machine, cpus) = (Machine::detect(), internal::usable_cpus());
    let threads = args
        .threads
        .clone()
        .map_or_else(|| default_threads(machine.allowed_cores, cpus), |list| list.0);
    let most = threads[threads.len() - 1];
    let pins = if args.pin { pins(terminal) } else { Vec::new() };
    let counter =
        internal::pinned(Counter::new().engine(args.engine).simd(args.simd), pins.clone());
    counter.clone().threads(most).resources(&Puzzle::new(args.size.unwrap_or(0))?)?;
    let plot = args.plot.map(|path| PlotFile::new(path, terminal)).transpose()?;

    let (size, runs) = match args.size {
        Some(size) => (size, args.runs.unwrap_or(RUNS[1])),
        None => fit_the_minute(&counter, args.engine, &threads, args.runs)?,
    };
    let control = Puzzle::new(control_size(size, &threads))?;
    let puzzle = Puzzle::new(size)?;
    terminal.note(&format!(
        "Timing N = {size} with {} each on {} threads.",
        format::plural(runs, "run"),
        format::ranges(&threads)
    ));
    let (warm_up, trace) = internal::count_traced(&counter.clone().threads(most), &puzzle, most)?;
    Comparison::of(&puzzle, Subset::All, warm_up.total)?;

    // Repeats are interleaved, so that a slow spell of the machine falls on every row alike.
    let mut timings = vec![Vec::new(); threads.len()];
    for run in 1..=runs {
        for (&count, timings) in threads.iter().zip(&mut timings) {
            let (result, trace) =
                internal::count_traced(&counter.clone().threads(count), &puzzle, most)?;
            if result.total != warm_up.total {
                let (threads, total) = (format::plural(count, "thread"), result.total);
                let cause =
                    format!("{threads} gave {total}, but the warm-up gave {}", warm_up.total);
                return Err(Failure::new(CHECK_FAILED, cause));
            }
            let seconds = result.elapsed.as_secs_f64();
            let control = match count {
                1 if control == puzzle => seconds,
                _ => time_apart(&counter, &control, count, &pins)?,
            };
            timings.push(Timing { seconds, busy: trace.busy_seconds(), control });
        }
        terminal.summary(&format!("Run {run} of {runs} is done."));
    }

    let workload = Workload {
        version: workload_version(warm_up.engine),
        n: size,
        count: warm_up.total.to_string(),
        engine: warm_up.engine.to_string(),
        simd: warm_up.simd.to_string(),
        depth: (warm_up.engine == Engine::Backtrack).then(|| internal::job_depth(&puzzle, most)),
        jobs: trace.jobs(),
        runs,
        pinned_to: pins,
        steps: Some(warm_up.examined.max(1) as f64),
        control_n: Some(control.size()),
    };
    let rows = Row::all(&workload, &threads, &timings, cpus);
    let report = Report::new(machine, cpus, workload, rows);
    // The plot goes first, so that a reader who closes the pipe does not lose it.
    let plotted = plot.map_or(Ok(()), |plot| plot.write(&Plot::of(&report)));
    let printed = match args.format {
        Format::Table => io::write_line(report.table()),
        Format::Csv => io::write(|out| report.csv(out)),
        Format::Json => io::write_json(&report),
    };
    plotted.and(printed)
}

/// Independent counts take as long on any number of threads. So where there are many thread counts,
/// they get a smaller board, to leave most of the time for the count that is shared.
fn control_size(size: usize, threads: &[usize]) -> usize {
    if threads.len() > 3 && size > 16 { size - 1 } else { size }
}

/// Runs some one-thread counts at once, and gives the harmonic mean of their times. That is their
/// joint speed, even on cores that are not alike.
fn time_apart(counter: &Counter, puzzle: &Puzzle, copies: usize, pins: &[usize]) -> Outcome<f64> {
    const LEAST_MEMORY: u64 = 64 << 20;
    let memory =
        (internal::available_memory().unwrap_or(4 << 30) / 4 * 3 / copies as u64).max(LEAST_MEMORY);
    // The copies wait for this, which then holds the moment at which they all started.
    let gate = RwLock::new(Instant::now());
    let counts: Vec<(Count, Duration)> = std::thread::scope(|scope| {
        let (mut closed, gate) = (gate.write().unwrap(), &gate);
        let start = |copy: usize| {
            let pin = Vec::from_iter(pins.iter().copied().cycle().nth(copy));
            let counter = internal::pinned(counter.clone().threads(1).memory(memory), pin);
            std::thread::Builder::new().spawn_scoped(scope, move || {
                let start = *gate.read().unwrap();
                Ok((counter.count(puzzle)?, start.elapsed()))
            })
        };
        let started: std::io::Result<Vec<_>> = (0..copies).map(start).collect();
        *closed = Instant::now();
        drop(closed);
        let started = started.map_err(|error| Error::ThreadStart(copies, error.to_string()))?;
        started
            .into_iter()
            .map(|copy| copy.join().expect("a count does not panic"))
            .collect::<queens::Result<_>>()
    })?;
    counts
        .iter()
        .try_for_each(|(count, _)| Comparison::of(puzzle, Subset::All, count.total).map(drop))?;
    Ok(copies as f64 / counts.iter().map(|(_, time)| time.as_secs_f64().recip()).sum::<f64>())
}

/// The CPUs to pin to, or none if that cannot be done.
fn pins(terminal: &Terminal) -> Vec<usize> {
    let works = |order: &Vec<usize>| {
        let cpu = order.first().copied();
        let trial =
            std::thread::Builder::new().spawn(move || cpu.is_some_and(internal::pin_this_thread));
        trial.is_ok_and(|trial| trial.join().unwrap_or(false))
    };
    internal::pinning_order().filter(works).unwrap_or_else(|| {
        terminal.warn("Pinning is unavailable on this system, so the workers are not pinned.");
        Vec::new()
    })
}

/// The largest board, and then the most runs, that fit about [`AIM_SECONDS`].
fn fit_the_minute(
    counter: &Counter,
    engine: Engine,
    threads: &[usize],
    runs: Option<usize>,
) -> Outcome<(usize, usize)> {
    let (single, is_backtrack) = (counter.clone().threads(1), engine == Engine::Backtrack);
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
            (shared + apart) / count.min(internal::usable_cpus()) as f64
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
        assert_eq!(thread_list("6-8,1,2,7").unwrap().0, [1, 2, 6, 7, 8]);
        assert!(
            ["0", "1,0", "4-2", "1,,2", "", "4097"].iter().all(|text| thread_list(text).is_err())
        );
    }
}
