//! Times every job of a count: to show how evenly the workers were loaded, and to replay the jobs
//! on more threads than the machine has.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;
use std::time::Duration;

use crate::{Count, Counter, Puzzle, Result};

/// One job's run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    /// Its place among the jobs of its phase.
    pub order: usize,
    pub worker: usize,
    pub seconds: f64,
}

/// The jobs of one count. They come in phases, and a phase starts when the last has ended.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    phases: Vec<Vec<Span>>,
    in_phases: Duration,
    /// The time outside any phase, when one thread worked alone.
    serial: Duration,
    threads: usize,
}

impl Trace {
    pub(super) fn add_phase(&mut self, mut spans: Vec<Span>, elapsed: Duration) {
        spans.sort_unstable_by_key(|span| span.order);
        self.phases.push(spans);
        self.in_phases += elapsed;
    }

    /// The seconds that each worker spent in jobs.
    pub fn busy_seconds(&self) -> Vec<f64> {
        let mut busy = vec![0.0; self.threads];
        self.phases.iter().flatten().for_each(|span| busy[span.worker] += span.seconds);
        busy
    }

    /// The number of jobs.
    pub fn jobs(&self) -> usize {
        self.phases.iter().map(Vec::len).sum()
    }

    /// The seconds that the count would take if `threads` idle workers each took the next job.
    /// Serial time and the waits between phases count; contention for caches and memory does not.
    pub fn replay(&self, threads: usize) -> f64 {
        let phase = |spans: &Vec<Span>| {
            let mut free_at: BinaryHeap<_> = vec![Reverse(Duration::ZERO); threads.max(1)].into();
            for span in spans {
                free_at.peek_mut().unwrap().0 += Duration::from_secs_f64(span.seconds);
            }
            free_at.into_iter().map(|Reverse(end)| end).max().unwrap_or_default()
        };
        (self.serial + self.phases.iter().map(phase).sum()).as_secs_f64()
    }
}

/// Counts, and times each job. The jobs are shaped as they would be for `shaped_for` threads.
pub fn count_traced(
    counter: &Counter,
    puzzle: &Puzzle,
    shaped_for: usize,
) -> Result<(Count, Trace)> {
    let trace = Mutex::new(Trace::default());
    let count = counter.count_plainly(puzzle, Some((&trace, shaped_for)), &mut |_| ())?;
    let trace = trace.into_inner().unwrap();
    let serial = count.elapsed.saturating_sub(trace.in_phases);
    Ok((count, Trace { serial, threads: count.threads, ..trace }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replay_waits_between_phases_and_keeps_the_serial_time() {
        let mut trace = Trace { serial: Duration::from_secs(1), ..Trace::default() };
        for phase in [[4.0, 1.0, 1.0], [1.0, 1.0, 2.0]] {
            let spans = phase.into_iter().enumerate().map(|(order, seconds)| Span {
                order,
                worker: 0,
                seconds,
            });
            trace.add_phase(spans.rev().collect(), Duration::ZERO);
        }
        assert_eq!([1, 2, 64].map(|threads| trace.replay(threads)), [11.0, 8.0, 7.0]);
    }
}
