//! Predicts a count's time by timing random parts of it.
//!
//! Each stratum of units is sampled apart, with units drawn in proportion to their size. Every
//! stratum gets a first look. After that, the next sample goes wherever it narrows the interval
//! most for the time that it takes.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use oorandom::Rand64;
use rayon::ThreadPool;

use super::forecast::{CountEstimate, forecast};
use super::fresh_seed;
use super::plan::Plan;
use super::pool::{self, Runner, guarded};
use super::stopwatch::Stopwatch;
use crate::engine::{Sampler, Stratum};
use crate::{Counter, Engine, Error, Puzzle, Result, Simd, Subset, platform};

/// A shared machine's speed differs by about this share from the sample to the count, which no
/// sampling removes. `scripts/estimate-coverage.sh` tests it.
const MACHINE_NOISE: f64 = 0.15;

/// The share of an estimate's time that goes to the count itself.
const FORECAST_SHARE: f64 = 0.15;

/// A part that is too short is mostly set-up, which is then scaled as if it were work. So sampling
/// takes at least this share of the count's modelled core time, within these bounds in seconds.
const LEAST_SHARE: f64 = 0.005;
const LEAST_SECONDS: [f64; 2] = [0.8, 10.0];
/// Each stratum that matters gets this many samples, however long they take.
const LEAST_SAMPLES: usize = 2;

/// What a count would take: see [`Counter::estimate`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The time of all threads together.
    pub core_seconds: f64,
    /// A 95% confidence interval for that.
    pub interval: [f64; 2],
    /// The wall time with these threads, on this machine unless cores were given.
    pub wall_seconds: f64,
    /// The peak memory.
    pub peak_bytes: u64,
    /// About what the count would come to. The symmetric subsets have none.
    pub count: Option<CountEstimate>,
    /// The number of parts timed.
    pub samples: usize,
    /// How long the estimate took. It is past the budget if that was too short for a fair sample.
    pub elapsed: Duration,
    /// What draws the same parts again: see [`Sampling::seed`].
    pub seed: u64,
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

/// How to sample a count: see [`Counter::estimate_with`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Sampling {
    budget: Duration,
    seed: u64,
    cores: Option<usize>,
}

impl Sampling {
    /// New random samples, for about this long.
    pub fn new(budget: Duration) -> Sampling {
        Sampling { budget, seed: fresh_seed(), cores: None }
    }

    /// Draws the same samples as the estimate with this [`Estimate::seed`].
    pub fn seed(self, seed: u64) -> Sampling {
        Sampling { seed, ..self }
    }

    /// Asks for the wall time and the memory on a machine that has this many such cores, and memory
    /// to spare.
    pub fn cores(self, cores: usize) -> Sampling {
        Sampling { cores: Some(cores.max(1)), ..self }
    }
}

impl Counter {
    /// Predicts a count's time, memory and result, by sampling for about `budget`.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// let board = queens::Puzzle::new(20)?;
    /// let estimate = queens::Counter::new().estimate(&board, Duration::from_millis(200))?;
    /// assert!((3.5e10..4.3e10).contains(&estimate.count.unwrap().mean));
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn estimate(&self, puzzle: &Puzzle, budget: Duration) -> Result<Estimate> {
        self.estimate_with(puzzle, Sampling::new(budget))
    }

    /// [`Counter::estimate`], with a seed or for another machine.
    ///
    /// ```
    /// use queens::{Counter, Puzzle, Sampling};
    ///
    /// let sampling = Sampling::new(std::time::Duration::from_millis(100)).cores(64);
    /// let estimate = Counter::new().estimate_with(&Puzzle::new(12)?, sampling)?;
    /// assert_eq!(estimate.threads, 64);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn estimate_with(&self, puzzle: &Puzzle, sampling: Sampling) -> Result<Estimate> {
        of_plan(self, puzzle, &Plan::that_fits(self, puzzle)?, sampling)
    }
}

/// A short count is simply run.
pub(super) fn of_plan(
    counter: &Counter,
    puzzle: &Puzzle,
    plan: &Plan,
    sampling: Sampling,
) -> Result<Estimate> {
    let Sampling { budget, seed, cores } = sampling;
    let start = Instant::now();
    let runner = Runner::new(counter, plan)?;
    // More threads than CPUs would only slow each other's clocks.
    let workers = runner.threads.min(platform::usable_cpus());
    let pool = pool::start(workers, &[])?;
    let count = [Subset::All, Subset::Unique].contains(&counter.subset).then(|| {
        let sampler = Sampler::new(puzzle, counter.subset);
        forecast(&sampler, &pool, seed, budget.mul_f64(FORECAST_SHARE), || {
            counter.cancel.is_cancelled()
        })
    });
    let modelled = plan.all_seconds();
    let (threads, memory) = match cores {
        Some(cores) => (cores, counter.memory.unwrap_or(u64::MAX)),
        None => (runner.threads, runner.memory),
    };
    let needs = plan.memory(threads);
    if memory < needs.least {
        return Err(Error::MemoryTooSmall(needs.least));
    }
    let least = Duration::from_secs_f64(match plan.engine {
        Engine::Parity => (LEAST_SHARE * modelled).clamp(LEAST_SECONDS[0], LEAST_SECONDS[1]),
        // A part of a plain search needs no set-up.
        _ => LEAST_SECONDS[0],
    });

    let (core_seconds, variance, samples) = if modelled < LEAST_SECONDS[0] / 2.0 {
        let mut stopwatch = Stopwatch::start();
        counter.clone().threads(workers).count(puzzle)?;
        // Some systems' CPU clocks are too coarse for the shortest counts.
        (stopwatch.read(workers).core.as_secs_f64().max(1e-6), 0.0, plan.units)
    } else {
        let sampling_start = Instant::now();
        let left = || {
            if counter.cancel.is_cancelled() {
                Duration::ZERO
            } else {
                budget
                    .saturating_sub(start.elapsed())
                    .max(least.saturating_sub(sampling_start.elapsed()))
            }
        };
        let strata = guarded(|| sample(plan, &runner, &pool, seed, least, left))?;
        let variance =
            strata.iter().map(|samples| samples.variance() / samples.ended.max(1) as f64).sum();
        (
            strata.iter().map(Samples::mean).sum(),
            variance,
            strata.iter().map(|samples| samples.ended).sum(),
        )
    };
    if counter.cancel.is_cancelled() {
        return Err(Error::Cancelled);
    }
    // Times are positive and skewed, so the interval is taken on a logarithmic scale.
    let spread =
        (1.96 * (variance / core_seconds.powi(2) + MACHINE_NOISE.powi(2)).sqrt()).min(10.0).exp();
    Ok(Estimate {
        core_seconds,
        interval: [core_seconds / spread, core_seconds * spread],
        wall_seconds: core_seconds / cores.unwrap_or(workers) as f64,
        peak_bytes: needs.wanted.min(memory),
        count,
        samples,
        elapsed: start.elapsed(),
        seed,
        engine: plan.engine,
        simd: plan.backend.simd(),
        threads: cores.unwrap_or(runner.asked_threads),
    })
}

/// Samples until no time is `left`.
fn sample<'a>(
    plan: &'a Plan,
    runner: &Runner,
    pool: &ThreadPool,
    seed: u64,
    least: Duration,
    left: impl Fn() -> Duration + Sync,
) -> Vec<Samples<'a>> {
    let (mut random, workers) = (Rand64::new(seed.into()), pool.current_num_threads());
    // A longer sample is nearer to the real thing, and a shorter one leaves time for others.
    let longest = left().as_secs_f64() / 4.0;
    let shortest = least.as_secs_f64() / 4.0;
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

    pool.broadcast(|worker| {
        let mut random = Rand64::new(u128::from(seed) << 64 | (worker.index() as u128 + 1));
        loop {
            let mut all = strata.lock().unwrap();
            let lacks = |samples: &Samples| {
                samples.started < LEAST_SAMPLES && samples.stratum.seconds() > negligible
            };
            let unseen = all.iter().position(lacks).filter(|_| !runner.is_cancelled());
            let best = || {
                (0..all.len())
                    .rev()
                    .max_by(|&a, &b| all[a].gain().total_cmp(&all[b].gain()))
                    .filter(|_| !left().is_zero())
            };
            let Some(index) = unseen.or_else(best) else { return };
            let (unit, scale) = all[index].draw();
            drop(all);

            let timer = platform::CpuTimer::of_thread();
            let spare_memory = runner.spare_memory() / workers as u64;
            let seconds = longest.min(left().as_secs_f64().max(shortest));
            let guess = scale * plan.time_part(unit, &mut random, spare_memory, seconds);
            let samples = &mut strata.lock().unwrap()[index];
            samples.ended += 1;
            samples.sums = [samples.sums[0] + guess, samples.sums[1] + guess * guess];
            samples.spent += timer.seconds();
        }
    });
    strata.into_inner().unwrap()
}
