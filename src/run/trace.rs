//! Times every job of a count: to show how evenly the workers were loaded, and to replay the jobs
//! on more threads than the machine has.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use oorandom::Rand64;

use crate::{Count, Counter, Puzzle, Result};

/// One job's run.
#[derive(Clone, Debug, Default)]
pub(super) struct Span {
    pub worker: usize,
    pub time: Duration,
    /// The jobs that it left to be done.
    pub children: Vec<Span>,
}

impl Span {
    pub fn of<T>(job: impl FnOnce() -> T) -> (Span, T) {
        let start = Instant::now();
        let result = job();
        let worker = rayon::current_thread_index().unwrap_or(0);
        (Span { worker, time: start.elapsed(), children: Vec::new() }, result)
    }
}

/// Jobs that start when those of the phase before have all ended.
#[derive(Clone, Debug)]
pub(super) enum Phase {
    /// Each idle worker takes the next.
    Queued(Vec<Span>),
    /// Each idle worker steals.
    Stolen(Vec<Span>),
}

/// The jobs of one count.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    phases: Vec<Phase>,
    in_phases: Duration,
    /// The time outside any phase, when one thread worked alone.
    serial: Duration,
    threads: usize,
}

impl Trace {
    pub(super) fn add(&mut self, phase: Phase, elapsed: Duration) {
        self.phases.push(phase);
        self.in_phases += elapsed;
    }

    fn spans(&self) -> impl Iterator<Item = &Span> {
        let mut stack: Vec<&Span> = self
            .phases
            .iter()
            .flat_map(|(Phase::Queued(spans) | Phase::Stolen(spans))| spans)
            .collect();
        std::iter::from_fn(move || stack.pop().inspect(|span| stack.extend(&span.children)))
    }

    /// The seconds that each worker spent in jobs.
    pub fn busy_seconds(&self) -> Vec<f64> {
        let mut busy = vec![0.0; self.threads];
        self.spans().for_each(|span| busy[span.worker] += span.time.as_secs_f64());
        busy
    }

    /// The number of jobs, without those that were only split.
    pub fn jobs(&self) -> usize {
        self.spans().filter(|span| span.children.is_empty()).count()
    }

    /// The seconds that the count would take on `threads` workers. Serial time and the waits between
    /// phases count; contention for caches and memory does not.
    pub fn replay(&self, threads: usize) -> f64 {
        let phase = |phase: &Phase| match phase {
            Phase::Queued(spans) => queued(spans, threads.max(1)),
            Phase::Stolen(spans) => stolen(spans, threads.max(1)),
        };
        (self.serial + self.phases.iter().map(phase).sum()).as_secs_f64()
    }
}

fn queued(spans: &[Span], threads: usize) -> Duration {
    let mut free_at: BinaryHeap<_> = vec![Reverse(Duration::ZERO); threads].into();
    for span in spans {
        free_at.peek_mut().unwrap().0 += span.time;
    }
    free_at.into_iter().map(|Reverse(end)| end).max().unwrap_or_default()
}

/// Follows rayon: a worker halves its range of jobs until one is left, and keeps the other halves.
/// It goes on with its newest half, or else steals the oldest of another worker, from a random start.
fn stolen(spans: &[Span], threads: usize) -> Duration {
    let mut halves: Vec<VecDeque<&[Span]>> = vec![VecDeque::new(); threads];
    let mut children: Vec<&[Span]> = vec![&[]; threads];
    let (mut idle, mut ends) =
        (Vec::from_iter(1..threads), BinaryHeap::from([Reverse((Duration::ZERO, 0))]));
    let (mut random, mut last) = (Rand64::new(0), Duration::ZERO);
    children[0] = spans;
    while let Some(Reverse((now, ended))) = ends.pop() {
        halves[ended].extend(Some(children[ended]).filter(|spans| !spans.is_empty()));
        idle.push(ended);
        last = now;
        while let Some(&worker) = idle.last() {
            let start = random.rand_range(0..threads as u64) as usize;
            let mut victims = (start..threads).chain(0..start);
            let own = halves[worker].pop_back();
            let Some(mut range) =
                own.or_else(|| victims.find_map(|victim| halves[victim].pop_front()))
            else {
                break;
            };
            while range.len() > 1 {
                let (first, second) = range.split_at(range.len() / 2);
                halves[worker].push_back(second);
                range = first;
            }
            children[worker] = &range[0].children;
            ends.push(Reverse((now + range[0].time, worker)));
            idle.pop();
        }
    }
    last
}

/// How a traced count is run.
#[derive(Clone, Copy, Debug)]
pub struct Tracing {
    /// The jobs are shaped as they would be for this many threads.
    pub shaped_for: usize,
    /// The count is done this many times over, with one set-up and on the same threads.
    pub repeats: usize,
}

/// Counts, and times each job.
pub fn count_traced(
    counter: &Counter,
    puzzle: &Puzzle,
    tracing: Tracing,
) -> Result<(Count, Trace)> {
    let trace = Mutex::new(Trace::default());
    let count = counter.count_plainly(puzzle, Some((&trace, tracing)), &mut |_| ())?;
    let trace = trace.into_inner().unwrap();
    let serial = count.elapsed.saturating_sub(trace.in_phases);
    Ok((count, Trace { serial, threads: count.threads, ..trace }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spans<const N: usize>(seconds: [u64; N]) -> Vec<Span> {
        seconds.map(|seconds| Span { time: Duration::from_secs(seconds), ..Span::default() }).into()
    }

    #[test]
    fn a_replay_waits_between_phases_and_keeps_the_serial_time() {
        let mut trace = Trace { serial: Duration::from_secs(1), ..Trace::default() };
        for phase in [[4, 1, 1], [1, 1, 2]] {
            trace.add(Phase::Queued(spans(phase)), Duration::ZERO);
        }
        assert_eq!([1, 2, 64].map(|threads| trace.replay(threads)), [11.0, 8.0, 7.0]);
    }

    #[test]
    fn a_thief_takes_the_far_half_and_children_wait_for_their_parent() {
        // The thief starts on the long job, which a queue would have reached a second later.
        let jobs = spans([1, 1, 3, 1]);
        assert_eq!([stolen(&jobs, 2), queued(&jobs, 2)].map(|time| time.as_secs()), [3, 4]);
        let parent = [Span { children: jobs, ..spans([2]).remove(0) }];
        assert_eq!([1, 2, 64].map(|threads| stolen(&parent, threads).as_secs()), [8, 5, 5]);
    }
}
