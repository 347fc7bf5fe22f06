//! Predicts a count's time by timing random parts of it.
//!
//! Each stratum of units is sampled apart, with units drawn in proportion to their size. Every
//! stratum gets a first look. After that, the next sample goes wherever it narrows the interval
//! most for the time that it takes.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::plan::Plan;
use super::pool::{self, Runner};
use super::trace::count_traced;
use super::unseeded_random;
use crate::engine::{Allowance, Stratum};
use crate::{Counter, Engine, Puzzle, Result, Simd, platform};

/// A machine's own speed wanders by about this share, which no sampling removes.
const MACHINE_NOISE: f64 = 0.05;

/// What a count would take.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The time of all threads together.
    pub core_seconds: f64,
    /// A 95% confidence interval for that.
    pub interval: [f64; 2],
    /// The wall time with these threads on this machine.
    pub wall_seconds: f64,
    /// The peak memory.
    pub peak_bytes: u64,
    /// The number of parts timed.
    pub samples: usize,
    /// The engine that would count.
    pub engine: Engine,
    /// The back end that it would use.
    pub simd: Simd,
    /// The threads that it would use.
    pub threads: usize,
}

/// The samples of one stratum. Each is a guess at its whole time.
struct Samples<'a> {
    stratum: &'a Stratum,
    /// Where the first sample falls. The others step on by the golden ratio, to spread evenly.
    offset: f64,
    started: usize,
    ended: usize,
    /// The sum of the guesses, and of their squares.
    sums: [f64; 2],
    spent: f64,
}

impl Samples<'_> {
    fn mean(&self) -> f64 {
        if self.ended == 0 { self.stratum.seconds() } else { self.sums[0] / self.ended as f64 }
    }

    /// The variance of one guess. A few samples say little, so it starts from the mean's square.
    fn variance(&self) -> f64 {
        let count = self.ended as f64;
        let squares = (self.sums[1] - count * self.mean().powi(2)).max(0.0);
        (squares + self.mean().powi(2)) / count.max(1.0)
    }

    /// By how much another sample would cut the variance of the mean, for each second spent.
    fn gain(&self) -> f64 {
        let cost = (self.spent / self.ended.max(1) as f64).max(1e-6);
        let started = self.started as f64;
        if self.ended == 0 { 0.0 } else { self.variance() / (started * (started + 1.0) * cost) }
    }

    /// The next unit to time, and how many of its size the stratum holds.
    fn draw(&mut self) -> (usize, f64) {
        let total = self.stratum.size();
        let place = (self.offset + self.started as f64 * 0.618_033_988_75).fract();
        let mut before = ((place * total as f64) as u64).min(total - 1);
        self.started += 1;
        for group in &self.stratum.groups {
            match before.checked_sub(group.size * group.units.len() as u64) {
                Some(rest) => before = rest,
                None => {
                    return (
                        group.units.start + (before / group.size) as usize,
                        total as f64 / group.size as f64,
                    );
                }
            }
        }
        unreachable!("`before` is less than the size of all the groups")
    }
}

/// Fails as the count would before it starts: on the back end, the threads or the memory cap.
pub fn check(counter: &Counter, puzzle: &Puzzle) -> Result<()> {
    Runner::new(counter, &Plan::new(counter, puzzle, false)?).map(drop)
}

/// The wall seconds by the engine's model alone, which is within a few times on a recent CPU.
pub fn modelled_seconds(counter: &Counter, puzzle: &Puzzle) -> Result<f64> {
    let workers = counter.thread_count()?.min(platform::usable_cpus());
    Ok(Plan::new(counter, puzzle, false)?.seconds_of(|units| units.len()) / workers as f64)
}

/// Samples for about `budget`. A count that is well within the budget is simply run.
pub fn estimate(counter: &Counter, puzzle: &Puzzle, budget: Duration) -> Result<Estimate> {
    let start = Instant::now();
    let plan = Plan::new(counter, puzzle, false)?;
    let runner = Runner::new(counter, &plan)?;
    // More threads than CPUs would only slow each other's clocks.
    let workers = runner.threads.min(platform::usable_cpus());
    let modelled = plan.seconds_of(|units| units.len());
    let (core_seconds, variance, samples) = if modelled < (budget.as_secs_f64() / 8.0).min(0.5) {
        let (_, trace) = count_traced(&counter.clone().threads(workers), puzzle, workers)?;
        (trace.replay(1), 0.0, trace.jobs())
    } else {
        let strata = sample(&plan, &runner, workers, budget / 3, || start.elapsed() >= budget)?;
        let variance =
            strata.iter().map(|samples| samples.variance() / samples.ended.max(1) as f64).sum();
        (
            strata.iter().map(Samples::mean).sum(),
            variance,
            strata.iter().map(|samples| samples.ended).sum(),
        )
    };
    // Times are positive and skewed, so the interval is taken on a logarithmic scale.
    let spread =
        (1.96 * (variance / core_seconds.powi(2) + MACHINE_NOISE.powi(2)).sqrt()).min(10.0).exp();
    Ok(Estimate {
        core_seconds,
        interval: [core_seconds / spread, core_seconds * spread],
        wall_seconds: core_seconds / workers as f64,
        peak_bytes: plan.memory(runner.threads).wanted.min(runner.memory),
        samples,
        engine: plan.engine,
        simd: plan.backend.simd(),
        threads: runner.asked_threads,
    })
}

fn sample<'a>(
    plan: &'a Plan,
    runner: &Runner,
    workers: usize,
    each: Duration,
    out_of_time: impl Fn() -> bool + Sync,
) -> Result<Vec<Samples<'a>>> {
    let mut random = unseeded_random();
    let new = |stratum| Samples {
        stratum,
        offset: random.rand_float(),
        started: 0,
        ended: 0,
        sums: [0.0; 2],
        spent: 0.0,
    };
    let mut strata: Vec<Samples> = plan.strata.iter().map(new).collect();
    strata.sort_by(|a, b| b.mean().total_cmp(&a.mean()));
    // The model stands in for strata that it finds negligible. Their lists can be slow to build.
    let negligible = strata.iter().map(Samples::mean).sum::<f64>() / 200.0;
    let strata = Mutex::new(strata);
    let least: Vec<u64> = plan.parts.iter().map(|part| part.work.memory(1).least).collect();

    pool::start(workers, &[])?.broadcast(|_| {
        let mut random = unseeded_random();
        loop {
            let mut all = strata.lock().unwrap();
            let unseen =
                all.iter().position(|samples| samples.started == 0 && samples.mean() > negligible);
            let best = || {
                (0..all.len())
                    .rev()
                    .max_by(|&a, &b| all[a].gain().total_cmp(&all[b].gain()))
                    .filter(|_| !out_of_time())
            };
            let Some(index) = unseen.or_else(best) else { return };
            let (unit, scale) = all[index].draw();
            drop(all);

            let part_index = plan.parts.partition_point(|part| part.first <= unit) - 1;
            let (start, part) = (Instant::now(), &plan.parts[part_index]);
            let bytes = least[part_index] + runner.spare_memory() / workers as u64;
            let allowance = Allowance { bytes, seconds: each.as_secs_f64() };
            let guess = scale * part.work.probe(unit - part.first, &mut random, allowance);
            let samples = &mut strata.lock().unwrap()[index];
            samples.ended += 1;
            samples.sums = [samples.sums[0] + guess, samples.sums[1] + guess * guess];
            samples.spent += start.elapsed().as_secs_f64();
        }
    });
    Ok(strata.into_inner().unwrap())
}
