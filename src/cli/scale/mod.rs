//! `queens scale`: the same jobs on more and more threads.

mod plot;
mod report;

use std::fs::File;
use std::path::PathBuf;

use clap::ValueEnum;
use queens::internal::{self, Machine};
use queens::{Counter, Engine, MAX_THREADS, Puzzle, Simd, Subset};
use report::{Report, Row, Timing, Workload};

use super::failure::{CHECK_FAILED, Failure, Outcome, UNFINISHED};
use super::standing::Standing;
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
    /// The board's size [default: one that keeps the whole run to about a minute]
    #[arg(value_name = "N", value_parser = args::board_size, allow_negative_numbers = true)]
    size: Option<usize>,
    /// The thread counts, such as 1,2,6-8 [default: 1, 2, 4 … and the core counts]
    #[arg(long, short, value_name = "LIST", value_parser = thread_list)]
    threads: Option<ThreadList>,
    /// Timed runs of each thread count [default: 5, or what fits the minute]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(1..))]
    runs: Option<u16>,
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
    internal::check(&counter.clone().threads(most), &Puzzle::new(args.size.unwrap_or(0))?)?;
    if let Some(path) = &args.plot {
        // Opened without truncating, so that an earlier plot survives an interrupted run.
        let writable = File::options().append(true).create(true).open(path);
        writable.map_err(|error| {
            Failure::input(format!("{}: the plot cannot be written: {error}", path.display()))
        })?;
    }

    let (size, runs) = match args.size {
        Some(size) => (size, args.runs.map_or(RUNS[1], usize::from)),
        None => fit_the_minute(&counter, &threads, args.runs.map(usize::from))?,
    };
    let puzzle = Puzzle::new(size)?;
    terminal.note(&format!(
        "Timing N = {size} with {} each on {} threads.",
        format::plural(runs, "run"),
        format::ranges(&threads)
    ));
    let (warm_up, trace) = internal::count_traced(&counter.clone().threads(most), &puzzle, most)?;
    Standing::of(&puzzle, Subset::All, warm_up.total)?;

    // Repeats are interleaved, so that a slow spell of the machine falls on every row alike.
    let mut timings = vec![Vec::new(); threads.len()];
    for run in 1..=runs {
        for (&count, timings) in threads.iter().zip(&mut timings) {
            let (result, trace) =
                internal::count_traced(&counter.clone().threads(count), &puzzle, most)?;
            if result.total != warm_up.total {
                let cause = format!(
                    "{} gave {}, but the warm-up gave {}",
                    format::plural(count, "thread"),
                    result.total,
                    warm_up.total
                );
                return Err(Failure::new(CHECK_FAILED, cause));
            }
            timings
                .push(Timing { seconds: result.elapsed.as_secs_f64(), busy: trace.busy_seconds() });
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
    };
    let rows = Row::all(&workload, &threads, &timings, cpus);
    let report = Report::new(machine, cpus, workload, rows);
    // The plot goes first, so that a reader who closes the pipe does not lose it.
    let plotted = args.plot.map_or(Ok(()), |path| {
        let written = plot::speedup(&report).and_then(|svg| Ok(std::fs::write(&path, svg)?));
        written.map_err(|error| Failure::new(UNFINISHED, format!("{}: {error}", path.display())))
    });
    let printed = match args.format {
        Format::Table => io::write_line(report.table()),
        Format::Csv => io::write(|out| report.csv(out)),
        Format::Json => io::write_json(&report),
    };
    plotted.and(printed)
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
    threads: &[usize],
    runs: Option<usize>,
) -> Outcome<(usize, usize)> {
    const TRIAL_SIZE: usize = 15;
    let single = counter.clone().threads(1);
    let modelled = |size| internal::modelled_seconds(&single, &Puzzle::new(size)?);
    let trial =
        single.count(&Puzzle::new(TRIAL_SIZE)?)?.elapsed.as_secs_f64() / modelled(TRIAL_SIZE)?;
    let round: f64 =
        threads.iter().map(|&count| trial / count.min(internal::usable_cpus()) as f64).sum();
    let mut size = 12;
    while modelled(size + 1)? * round * runs.unwrap_or(RUNS[0]) as f64 <= 1.25 * AIM_SECONDS {
        size += 1;
    }
    let fitting = (AIM_SECONDS / (modelled(size)? * round)) as usize;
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
