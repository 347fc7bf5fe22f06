//! `queens stress`: loads every CPU with counts whose answers are known.

mod clock;
mod report;
mod round;
mod worker;

use std::time::{Duration, Instant};

use clock::ActiveClock;
use indicatif::{ProgressBar, ProgressStyle};
use queens::{Counter, Error, Simd};
use report::{Report, Setting};
use round::Round;
use worker::{Shift, Worker};

use super::machine;
use crate::cli::shared::args::{self, NumberList, TextOrJson};
use crate::cli::shared::failure::{Failure, Outcome};
use crate::cli::shared::terminal::{self, LOG_EVERY, Terminal};
use crate::cli::shared::{format, io, process};

/// How often the time limit is looked at, and the live display drawn.
const TICK: Duration = Duration::from_millis(10);
const DRAW_EVERY: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Args {
    /// End after this long, such as 10m or 12h [default: on Ctrl-C or another signal]
    #[arg(long, value_name = "DURATION", value_parser = args::duration)]
    time_limit: Option<Duration>,
    /// Load only these CPUs, such as 0,4-7 [default: all that are allowed]
    #[arg(long, value_name = "LIST", value_parser = args::cpu_list)]
    cpu: Option<NumberList>,
    /// Load only this many, distinct cores first
    #[arg(long, short, value_name = "T", value_parser = args::thread_count, conflicts_with = "cpu")]
    threads: Option<usize>,
    /// Do just this round: once, or again and again until --time-limit
    #[arg(long, value_name = "R", value_parser = Round::parse)]
    round: Option<Round>,
    /// The vector instructions
    #[arg(long, value_parser = args::simd(), default_value = "auto")]
    simd: Simd,
    /// A cap on the memory of all the workers together [default: three quarters of what is free]
    #[arg(long, value_name = "SIZE", value_parser = args::byte_size)]
    memory: Option<u64>,
    /// The output's form
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

/// The CPUs to load, in order. Where there is no pinning, they are only numbers of workers.
fn cpus(args: &Args, pinnable: &[usize], usable: usize) -> Outcome<Vec<usize>> {
    let mut cpus: Vec<usize> = match &args.cpu {
        Some(_) if pinnable.is_empty() => {
            return Err(Failure::input("threads cannot be pinned on this system; use --threads"));
        }
        Some(NumberList(cpus)) => cpus.clone(),
        None if pinnable.is_empty() => return Ok((0..args.threads.unwrap_or(usable)).collect()),
        None if args.threads > Some(pinnable.len()) => {
            return Err(Failure::input(format!(
                "only {} may be used here; lower --threads",
                format::plural(pinnable.len(), "CPU")
            )));
        }
        None => pinnable.iter().copied().take(args.threads.unwrap_or(usable)).collect(),
    };
    cpus.sort_unstable();
    match cpus.iter().find(|cpu| !pinnable.contains(cpu)) {
        Some(cpu) => Err(Failure::input(format!("this process may not run on CPU {cpu}"))),
        None => Ok(cpus),
    }
}

/// The back end that the usual rounds will use. It fails if they would not fit each worker's memory.
fn check(counter: &Counter, only: Option<Round>, workers: usize) -> Outcome<Simd> {
    let mut random = oorandom::Rand64::new(0);
    let mut simd = Simd::Auto;
    for turn in 0..4 {
        let round = only.unwrap_or_else(|| Round::for_turn(turn, &mut random, |_| false));
        // Other cuts of the board may need a little more, so a quarter is added to the advice.
        for puzzle in round.puzzles()? {
            simd = match round.counter(counter).resources(&puzzle) {
                Err(Error::MemoryTooSmall(least)) => {
                    return Err(Error::MemoryTooSmall(least * 5 / 4 * workers as u64).into());
                }
                resources => resources?.simd,
            };
        }
    }
    Ok(simd)
}

/// Runs the workers until they end, and gives `watch` each moment's report.
fn work(
    workers: &[Worker],
    shift: &Shift,
    setting: &Setting,
    mut watch: impl FnMut(&Report),
) -> Outcome<Report> {
    let report = || Report::new(workers, setting, shift.start.elapsed().as_secs_f64());
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for worker in workers {
            let run = move || worker.run(shift).inspect_err(|_| shift.stop.cancel());
            let thread = std::thread::Builder::new()
                .spawn_scoped(scope, run)
                .inspect_err(|_| shift.stop.cancel());
            threads.push(
                thread.map_err(|error| Error::ThreadStart(workers.len(), error.to_string()))?,
            );
        }
        let mut watched = Instant::now();
        while !threads.iter().all(|thread| thread.is_finished()) {
            std::thread::sleep(TICK);
            shift.clock.read();
            if shift.limit.is_some_and(|limit| shift.start.elapsed() >= limit) {
                shift.stop.cancel();
            }
            if watched.elapsed() >= DRAW_EVERY {
                watched = Instant::now();
                watch(&report());
            }
        }
        threads.into_iter().try_for_each(|thread| thread.join().expect("a count does not panic"))
    })?;
    Ok(report())
}

pub fn run(args: Args, terminal: &Terminal) -> Outcome {
    let (start, stop) = (Instant::now(), process::cancel_on_signals()?);
    let (description, pinnable) = (machine::describe(), machine::pinnable_cpus());
    let (cpus, is_pinned) =
        (cpus(&args, &pinnable, description.usable_cpus)?, !pinnable.is_empty());
    let memory = args.memory.unwrap_or_else(machine::memory) / cpus.len() as u64;
    let counter = Counter::new().simd(args.simd).memory(memory).cancel_token(stop.clone());
    let simd = check(&counter, args.round, cpus.len())?.to_string();
    if !is_pinned {
        terminal.warn(
            "Threads cannot be pinned on this system, so the report is of workers, not of CPUs.",
        );
    }
    if args.time_limit.is_none() && args.round.is_none() {
        terminal.note("This goes on until Ctrl-C, or a wrong answer.");
    }

    let worker = |cpu| {
        let pin = Vec::from_iter(is_pinned.then_some(cpu));
        Worker { cpu, counter: counter.clone().pinned_to(&pin), record: Default::default() }
    };
    let workers: Vec<Worker> = cpus.into_iter().map(worker).collect();
    let count = |worker: &Worker, round: Round| round.count(&worker.counter);
    let shift = Shift {
        start,
        clock: ActiveClock::start(),
        limit: args.time_limit,
        stop,
        seed: queens::fresh_seed(),
        only: args.round,
        count: &count,
    };
    let setting = Setting { is_pinned, simd, memory, kinds: description.core_kinds };

    let is_live = terminal::can_draw() && !terminal.is_quiet();
    let live = if is_live { ProgressBar::no_length() } else { ProgressBar::hidden() };
    live.set_style(ProgressStyle::with_template("{msg}").expect("the template is valid"));
    let mut next_log = LOG_EVERY;
    let report = work(&workers, &shift, &setting, |report| {
        if is_live {
            live.set_message(format!("{}\n{}", report.picture(), report.headline()));
        } else if start.elapsed() >= next_log {
            next_log += LOG_EVERY;
            terminal.note(&report.headline());
        }
    });
    live.finish_and_clear();

    let report = report?;
    let printed = match args.format {
        TextOrJson::Text => io::write_line(report.text()),
        TextOrJson::Json => io::write_json(&report),
    };
    report.failure().map_or(printed, Err)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::shared::failure::CHECK_FAILED;

    #[test]
    fn a_fault_in_one_worker_ends_the_run_and_names_its_cpu_and_round() {
        let stop = queens::CancelToken::new();
        let counter = Counter::new().cancel_token(stop.clone());
        let workers =
            [4, 9].map(|cpu| Worker { cpu, counter: counter.clone(), record: Default::default() });
        let count = |worker: &Worker, round: Round| {
            let mut tally = round.count(&worker.counter)?;
            tally.total ^=
                u128::from(worker.cpu == 9 && round.load().engine == queens::Engine::Parity);
            Ok(tally)
        };
        let shift = Shift {
            start: Instant::now(),
            clock: ActiveClock::start(),
            limit: None,
            stop,
            seed: 1,
            only: None,
            count: &count,
        };
        let setting =
            Setting { is_pinned: true, simd: "avx2".into(), memory: 99, kinds: Vec::new() };
        let report = work(&workers, &shift, &setting, |_| ()).unwrap();

        assert_eq!(
            (report.passed, report.cpus[0].errors, report.cpus[1].errors, report.cpus[1].rounds),
            (false, 0, 1, 2)
        );
        let failure = report.failure().unwrap();
        assert_eq!(
            (failure.code, &*failure.message),
            (CHECK_FAILED, "on CPU 9, N = 14 by parity with avx2 came to 365597, not 365596")
        );
        let round = workers[1].record.lock().unwrap().error.clone().unwrap().0;
        assert!(
            failure.advice[0].ends_with(&format!(
                "queens stress --cpu 9 --round {round} --simd avx2 --memory 99"
            ))
        );
    }
}
