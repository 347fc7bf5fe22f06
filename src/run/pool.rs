//! Runs a plan's units on a rayon pool of its own, while the calling thread watches.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::limits::memory_cap;
use super::observer::{EndedJob, Observer};
use super::plan::Plan;
use super::sums::Sums;
use super::{Counter, Resources};
use crate::engine::{Crew, Family, Job, Stop};
use crate::{Count, Error, Result, platform};

/// How often the calling thread reports progress and looks for a request to stop.
const TICK: Duration = Duration::from_millis(25);
/// The whole of a run's work, in the fixed-point numbers that workers add to.
const WHOLE: f64 = (1u64 << 60) as f64;

/// A unit's number and its subtotal.
pub(super) type Finished = (usize, u128);

/// Starts the worker threads. With `cpus`, they are pinned to those in turn.
pub(super) fn start(threads: usize, cpus: &[usize]) -> Result<ThreadPool> {
    let cpus = cpus.to_vec();
    let pin = move |worker: usize| {
        if cpus.is_empty() {
            platform::spread_this_thread(worker);
        } else {
            platform::pin_this_thread(cpus[worker % cpus.len()]);
        }
    };
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads)
        .thread_name(|worker| format!("queens-{worker}"));
    builder
        .start_handler(pin)
        .build()
        .map_err(|error| Error::ThreadStart(threads, error.to_string()))
}

/// Runs an engine's code. If one of its assertions fails, that is an error.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|failure| {
        let text = failure.downcast_ref::<String>().map(String::as_str);
        broken(text.or(failure.downcast_ref::<&str>().copied()).unwrap_or("no reason given"))
    })
}

fn broken(cause: &str) -> Error {
    Error::Inconsistent(format!(
        "the work was stopped by a failed check: {cause}; suspect the hardware, or a bug"
    ))
}

/// A plan with the threads and memory to run it. Making one checks all that can be checked ahead.
pub(super) struct Runner<'a> {
    counter: &'a Counter,
    pub plan: &'a Plan,
    /// The threads that were asked for, and those that are started.
    pub asked_threads: usize,
    pub threads: usize,
    /// The cap on the process, and the least that the plan needs.
    pub memory: u64,
    least: u64,
    examined: AtomicU64,
    observer: Option<&'a dyn Observer>,
    /// It is started by the first run.
    pool: OnceLock<ThreadPool>,
}

impl<'a> Runner<'a> {
    pub fn new(counter: &'a Counter, plan: &'a Plan) -> Result<Runner<'a>> {
        Runner::observed(counter, plan, None)
    }

    /// An observed run is there to measure its threads, so it starts them all.
    pub fn observed(
        counter: &'a Counter,
        plan: &'a Plan,
        observer: Option<&'a dyn Observer>,
    ) -> Result<Runner<'a>> {
        let asked_threads = counter.thread_count()?;
        let threads = match observer {
            Some(_) => asked_threads,
            None => plan.useful_threads(asked_threads),
        };
        let least = plan.memory(threads).least;
        let memory = memory_cap(counter, threads, least)?;
        Ok(Runner {
            counter,
            plan,
            asked_threads,
            threads,
            memory,
            least,
            examined: AtomicU64::new(0),
            observer,
            pool: OnceLock::new(),
        })
    }

    /// The count of a board of this size, from the subtotals of every unit.
    pub fn result(&self, size: usize, sums: &Sums, elapsed: Duration) -> Result<Count> {
        let in_array = |classes: BTreeMap<usize, u128>| {
            std::array::from_fn(|queens| classes.get(&queens).copied().unwrap_or(0))
        };
        Ok(Count {
            total: sums.total()?,
            engine: self.plan.engine,
            partition: self.plan.partition.number(),
            simd: self.plan.backend.simd(),
            threads: self.asked_threads,
            elapsed,
            checked_modulo_8: false,
            examined: self.examined.swap(0, Ordering::Relaxed),
            by_dark_queens: sums.classes(size).map(in_array),
        })
    }

    pub fn resources(&self) -> Resources {
        Resources {
            engine: self.plan.engine,
            partition: self.plan.partition.number(),
            is_model_thin: self.plan.is_model_thin,
            modelled_core_seconds: self.plan.all_seconds(),
            simd: self.plan.backend.simd(),
            threads: self.threads,
            lowered_by: platform::default_threads().1.filter(|_| self.counter.threads.is_none()),
            memory: self.memory,
        }
    }

    /// The threads that can run at once.
    pub fn cores(&self) -> usize {
        self.threads.min(platform::usable_cpus())
    }

    pub fn is_cancelled(&self) -> bool {
        self.counter.cancel.is_cancelled()
    }

    /// The memory above the least that the plan needs.
    pub fn spare_memory(&self) -> u64 {
        self.memory - self.least
    }

    fn pool(&self) -> Result<&ThreadPool> {
        if let Some(pool) = self.pool.get() {
            return Ok(pool);
        }
        let pool = start(self.threads, &self.counter.cpus)?;
        Ok(self.pool.get_or_init(|| pool))
    }

    /// Adds up every unit. `watch` is told now and then what share of the work is done.
    pub fn sum(&self, mut watch: impl FnMut(f64)) -> Result<Sums<'_>> {
        let mut sums = Sums::new(self.plan);
        self.run(&self.plan.every_unit(), |finished, share| {
            finished.iter().for_each(|&(unit, subtotal)| sums.add(unit, subtotal));
            watch(share);
            Ok(())
        })?;
        Ok(sums)
    }

    /// Counts the `wanted` units. `watch` is called now and then, and once at the end, with the
    /// units finished since the last call and the share of the work that is done. A cancelled run
    /// still hands over every unit that it finished.
    pub fn run(
        &self,
        wanted: &FixedBitSet,
        mut watch: impl FnMut(&[Finished], f64) -> Result<()>,
    ) -> Result<()> {
        if wanted.is_clear() {
            return Ok(());
        }
        let ledger = Ledger {
            runner: self,
            wanted,
            scale: WHOLE / self.plan.seconds_of(|units| wanted.count_ones(units)),
            stop: Stop::default(),
            done: AtomicU64::new(0),
            finished: Mutex::default(),
            broken: Mutex::default(),
        };
        let mut left = wanted.count_ones(..);
        let (sender, ended) = mpsc::channel();
        self.pool()?.in_place_scope(|scope| {
            // Whatever ends the watch, even a panic in the caller's code, must end the work too.
            let _stop = StopOnDrop(&ledger.stop);
            let ledger = &ledger;
            scope.spawn(move |_| {
                ledger.guarded(|| ledger.count());
                _ = sender.send(());
            });
            loop {
                if self.counter.cancel.is_cancelled() {
                    ledger.stop.set();
                }
                let outcome = ended.recv_timeout(TICK);
                let finished = std::mem::take(&mut *ledger.finished.lock().unwrap());
                left -= finished.len();
                watch(&finished, ledger.done.load(Ordering::Relaxed) as f64 / WHOLE)?;
                if !matches!(outcome, Err(mpsc::RecvTimeoutError::Timeout)) {
                    return ledger.outcome(left);
                }
            }
        })
    }
}

pub(super) struct StopOnDrop<T: Deref<Target = Stop>>(pub T);

impl<T: Deref<Target = Stop>> Drop for StopOnDrop<T> {
    fn drop(&mut self) {
        self.0.set();
    }
}

/// What the workers share. They never wait for the watcher.
struct Ledger<'a> {
    runner: &'a Runner<'a>,
    wanted: &'a FixedBitSet,
    /// From modelled seconds to the units of `done`.
    scale: f64,
    stop: Stop,
    done: AtomicU64,
    finished: Mutex<Vec<Finished>>,
    /// The first invariant that an engine found broken.
    broken: Mutex<Option<Error>>,
}

impl Ledger<'_> {
    /// Runs an engine's code. If one of its assertions fails, the whole count stops at once.
    fn guarded<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let stop = |error| {
            self.broken.lock().unwrap().get_or_insert(error);
            self.stop.set();
        };
        guarded(work).map_err(stop).ok()
    }

    /// What a run comes to, if it ends with this many units left.
    fn outcome(&self, left: usize) -> Result<()> {
        match self.broken.lock().unwrap().take() {
            Some(error) => Err(error),
            None if left == 0 => Ok(()),
            None if self.stop.is_set() => Err(Error::Cancelled),
            None => Err(broken(&format!("{left} units were never finished"))),
        }
    }

    fn count(&self) {
        let runner = self.runner;
        for part in &runner.plan.parts {
            let crew = PartCrew { ledger: self, first: part.first };
            part.work.count(&crew, runner.spare_memory() + part.work.memory(crew.threads()).least);
        }
    }

    /// Runs one job, which may leave a family of others. Gives nothing if it failed.
    fn job<'a>(
        &self,
        path: &[usize],
        job: impl FnOnce() -> Option<Family<'a>>,
    ) -> Option<Option<Family<'a>>> {
        let start = Instant::now();
        let family = self.guarded(job)?;
        if let Some(observer) = self.runner.observer {
            let worker = rayon::current_thread_index().unwrap_or(0);
            observer.job_ended(EndedJob {
                path,
                worker,
                time: start.elapsed(),
                was_split: family.is_some(),
            });
        }
        Some(family)
    }

    /// Rayon halves a family's jobs down to single ones, so any that has not started can be stolen.
    /// Gives nothing after a stop.
    fn steal(&self, family: Family, parents: &[usize]) -> Option<()> {
        (0..family.count).into_par_iter().with_max_len(1).try_for_each(|number| {
            if self.stop.is_set() {
                return None;
            }
            let path = [parents, &[number]].concat();
            match self.job(&path, || (family.job)(number))? {
                Some(more) => self.steal(more, &path),
                None => Some(()),
            }
        })
    }

    fn phase(&self, is_stolen: bool, run: impl FnOnce()) {
        let start = Instant::now();
        run();
        self.runner.observer.inspect(|observer| observer.phase_ended(is_stolen, start.elapsed()));
    }
}

/// The crew as one part of a plan sees it, with its units numbered from 0.
struct PartCrew<'a> {
    ledger: &'a Ledger<'a>,
    first: usize,
}

impl Crew for PartCrew<'_> {
    fn threads(&self) -> usize {
        let Runner { threads, observer, .. } = *self.ledger.runner;
        observer.map_or(threads, |observer| observer.shaped_for(threads))
    }

    fn run<'a>(&self, jobs: &mut (dyn Iterator<Item = Job<'a>> + Send)) {
        let jobs = jobs.take_while(|_| !self.stop().is_set()).enumerate();
        let run = |(number, job): (usize, Job)| {
            self.ledger.job(&[number], || {
                job();
                None
            });
        };
        self.ledger.phase(false, || jobs.par_bridge().for_each(run));
    }

    fn steal(&self, family: Family) {
        self.ledger.phase(true, || _ = self.ledger.steal(family, &[]));
    }

    fn stop(&self) -> &Stop {
        &self.ledger.stop
    }

    fn wants(&self, unit: usize) -> bool {
        self.ledger.wanted.contains(self.first + unit)
    }

    fn advance(&self, unit: usize, fraction: f64) {
        let work =
            self.ledger.runner.plan.seconds(self.first + unit) * fraction * self.ledger.scale;
        self.ledger.done.fetch_add(work as u64, Ordering::Relaxed);
    }

    fn examine(&self, configurations: u64) {
        self.ledger.runner.examined.fetch_add(configurations, Ordering::Relaxed);
    }

    fn record(&self, unit: usize, subtotal: u128) {
        self.ledger.finished.lock().unwrap().push((self.first + unit, subtotal));
    }
}
