//! Counts a board here while timing every job, then replays the jobs on more threads.
//!
//! `cargo bench --bench replay -- ENGINE N THREADS...`, such as `-- backtrack 20 64 512`. The jobs
//! are shaped for the largest thread count. The figures are simulated: they include serial time
//! and the waits between phases, but no contention for caches or memory. Efficiency is against
//! the best run on one thread, so the board is also counted with jobs that are shaped for one.

use std::error::Error;

use queens::internal::{Tracing, count_traced, prepare_process};
use queens::{Counter, Engine, Puzzle, Subset, published};

fn main() -> Result<(), Box<dyn Error>> {
    prepare_process();
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let engine = if arguments.next().as_deref() == Some("parity") {
        Engine::Parity
    } else {
        Engine::Backtrack
    };
    let size = arguments.next().map_or(Ok(16), |size| size.parse())?;
    let threads: Vec<usize> = arguments.map(|threads| threads.parse()).collect::<Result<_, _>>()?;
    let threads = if threads.is_empty() { vec![64, 512] } else { threads };

    let most = threads.iter().copied().fold(1, usize::max);
    let traced = |shaped_for| {
        let tracing = Tracing { shaped_for, repeats: 1 };
        let (count, trace) =
            count_traced(&Counter::new().engine(engine), &Puzzle::new(size)?, tracing)?;
        assert_eq!(Some(count.total), published(Subset::All, size));
        Ok::<_, queens::Error>((count, trace))
    };
    let (_, lone_trace) = traced(1)?;
    let (count, trace) = traced(most)?;
    let best_alone = lone_trace.replay(1).min(trace.replay(1));
    println!(
        "{engine}, N = {size}: {} in {:.1?} on {} threads, {} jobs",
        count.total,
        count.elapsed,
        count.threads,
        trace.jobs()
    );
    println!(
        "They are {:.2} times the work of one thread's jobs.",
        trace.replay(1) / lone_trace.replay(1)
    );
    for threads in threads {
        let seconds = trace.replay(threads);
        let efficiency = best_alone / seconds / threads as f64;
        println!(
            "{threads:>5} threads: {seconds:.3} s, {:.1}% efficiency (simulated)",
            100.0 * efficiency
        );
    }
    Ok(())
}
