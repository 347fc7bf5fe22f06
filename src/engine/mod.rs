//! The counting engines, and the contract between an engine and whatever runs it.
//!
//! An engine cuts a count into numbered *units*. A unit's subtotal is a mathematical fact, the
//! same on every machine and in every release, so checkpoints and shards deal in units. To count
//! some units, the engine hands *jobs* to a [`Crew`]. Jobs are shaped for the machine at hand, and
//! are never stored.

mod backtrack;
mod colours;
mod complete;
pub(crate) mod construct;
mod costs;
mod parity;
mod partition;
mod reason;
mod sampler;
mod select;
mod symmetric;
#[cfg(test)]
pub(crate) mod testing;
pub mod textbook;

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use oorandom::Rand64;

pub(crate) use backtrack::{Depth, Listing, count_at_once};
pub(crate) use complete::complete;
pub use costs::Costs;
pub use parity::{LoneKernel, Tuning};
pub(crate) use partition::Partition;
pub(crate) use sampler::{Guess, Sampler};
pub use select::{Engine, job_depth};
pub(crate) use select::{Selected, Settings, half_and_quarter_turns};

/// Units of one kind of work, whose cost goes with their size.
#[derive(Clone, Debug)]
pub(crate) struct Stratum {
    /// Consecutive runs of equal-sized units.
    pub groups: Vec<Group>,
    /// The fewest consecutive units that repay the set-up that neighbours share.
    pub grain: usize,
    /// Modelled core-seconds for a size of 1. Shards never depend on this.
    pub seconds_per_size: f64,
    /// What all its solutions have in common, if the engine sorts them so.
    pub dark_queens: Option<DarkQueens>,
}

/// How many of a solution's queens are on squares of the top left corner's colour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DarkQueens {
    pub queens: usize,
    /// Half of the solutions are the mirror images of those, with the colours swapped.
    pub is_mirrored: bool,
}

/// The solutions in which the queens of one colour of squares are on just these rows and columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Term {
    /// Bit i is for line i, from 0.
    pub rows: u32,
    pub columns: u32,
    /// Whether that is the colour of the top left corner.
    pub is_dark: bool,
    /// How often a subtotal counts each of them.
    pub weight: u128,
}

/// What one [`Work::time_part`] may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub bytes: u64,
    pub seconds: f64,
}

/// Consecutive units of equal size.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub units: Range<usize>,
    /// A measure of each unit that follows from the board alone.
    pub size: u64,
}

impl Stratum {
    /// A stratum of `units` equal units, which take `seconds` in all.
    pub fn uniform(units: usize, seconds: f64) -> Stratum {
        let groups = vec![Group { units: 0..units, size: 1 }];
        Stratum {
            groups,
            grain: 1,
            seconds_per_size: seconds / units.max(1) as f64,
            dark_queens: None,
        }
    }

    /// It must have some.
    pub fn units(&self) -> Range<usize> {
        self.groups[0].units.start..self.groups[self.groups.len() - 1].units.end
    }

    pub fn size(&self) -> u64 {
        self.groups.iter().map(|group| group.size * group.units.len() as u64).sum()
    }

    pub fn seconds(&self) -> f64 {
        self.size() as f64 * self.seconds_per_size
    }
}

/// The bytes that an engine needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memory {
    /// With less than this it cannot run.
    pub least: u64,
    /// With no cap, it should use about this much.
    pub wanted: u64,
}

/// A count, cut into units that are numbered from 0.
pub(crate) trait Work: Sync {
    /// Every unit, in order.
    fn strata(&self) -> Vec<Stratum>;

    /// The subtotals add up to the count times this.
    fn multiple(&self) -> u128 {
        1
    }

    fn memory(&self, threads: usize) -> Memory;

    /// Counts the units that `crew` still wants, in at most `memory` bytes. Those are no fewer
    /// than [`Memory::least`].
    fn count(&self, crew: &dyn Crew, memory: u64);

    /// Times a random part of a unit on this thread, and scales that to the core-seconds of the
    /// whole unit. The mean of many calls is unbiased.
    fn time_part(&self, unit: usize, random: &mut Rand64, allowance: Allowance) -> f64;

    /// Whether [`Work::time_part`] can keep to some hundredths of a second.
    fn is_quick_to_time(&self) -> bool {
        true
    }

    /// Writes numbers that tell what every unit means, for a test to pin.
    #[cfg(test)]
    fn describe(&self, write: &mut dyn FnMut(u64));

    /// Some random terms of a unit, and their weighted sum as the engine finds it, in at most
    /// `memory` bytes. An engine that visits every solution has no terms.
    fn sample_terms(
        &self,
        _unit: usize,
        _random: &mut Rand64,
        _memory: u64,
    ) -> Option<(Vec<Term>, u128)> {
        None
    }
}

pub(crate) type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Numbered jobs that may run in any order. Each may leave more to be done, as a family of its own.
pub(crate) struct Family<'a> {
    pub count: usize,
    pub job: Box<dyn Fn(usize) -> Option<Family<'a>> + Send + Sync + 'a>,
}

/// The threads that run an engine's jobs, and the keeper of its results.
pub(crate) trait Crew: Sync {
    fn threads(&self) -> usize;

    /// Runs the jobs, starting them in order, and returns when all have ended or on a stop.
    fn run<'a>(&self, jobs: &mut (dyn Iterator<Item = Job<'a>> + Send));

    /// Runs a family and its descendants, which idle threads steal from busy ones. It returns when
    /// all have ended or on a stop.
    fn steal(&self, family: Family);

    /// Long jobs look at this often, and return early once it is set.
    fn stop(&self) -> &Stop;

    /// Whether a unit is to be counted.
    fn wants(&self, unit: usize) -> bool;

    /// Notes that another `fraction` of a unit is done.
    fn advance(&self, unit: usize, fraction: f64);

    /// Notes how many partial boards, or terms of a sum, a job looked at.
    fn examine(&self, configurations: u64);

    /// Takes a whole unit's subtotal.
    fn record(&self, unit: usize, subtotal: u128);
}

/// A request to stop. Once set it stays set.
#[derive(Debug, Default)]
pub(crate) struct Stop(AtomicBool);

impl Stop {
    pub fn set(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    #[inline]
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

/// Gathers one unit's parts, and records the unit when the last comes in. A part that ends after a
/// stop may have been cut short, so it is never taken, and its unit is never recorded.
pub(crate) struct Subtotal {
    unit: usize,
    /// The parts still to come, and the sum of the others.
    state: Mutex<(usize, u128)>,
}

impl Subtotal {
    pub fn new(unit: usize, parts: usize) -> Subtotal {
        Subtotal { unit, state: Mutex::new((parts, 0)) }
    }

    pub fn expect_more(&self, parts: usize) {
        self.state.lock().unwrap().0 += parts;
    }

    /// Adds a part that was `fraction` of the unit's work.
    pub fn add(&self, count: u128, fraction: f64, crew: &dyn Crew) {
        if crew.stop().is_set() {
            return;
        }
        crew.advance(self.unit, fraction);
        let mut state = self.state.lock().unwrap();
        state.0 = state.0.checked_sub(1).expect("a unit got more parts than it has");
        state.1 += count;
        if state.0 == 0 {
            crew.record(self.unit, state.1);
        }
    }
}

/// A reordering of the numbers below `count`, whose every stretch is spread evenly over them. Work
/// done in this order goes at a steady pace, so the time left can be told from the time spent.
pub(crate) fn scatter(count: usize) -> impl Fn(usize) -> usize + Send + Sync {
    let is_coprime = |&stride: &usize| {
        let (mut a, mut b) = (stride, count);
        while b > 0 {
            (a, b) = (b, a % b);
        }
        a == 1
    };
    let stride = ((count as f64 * 0.618_033_988_75) as usize..).find(is_coprime).unwrap_or(1);
    move |step| (step as u64 * stride as u64 % count as u64) as usize
}

/// Every number below `count`, in the order of [`scatter`].
pub(crate) fn scattered(count: usize) -> impl Iterator<Item = usize> + Send {
    (0..count).map(scatter(count))
}

/// A random member of a slice that is not empty.
pub(crate) fn pick<'a, T>(items: &'a [T], random: &mut Rand64) -> &'a T {
    &items[random.rand_range(0..items.len() as u64) as usize]
}
