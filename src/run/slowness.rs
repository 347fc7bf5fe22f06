//! Scales the engines' models to the machine at hand, by timing a moment of their work.

use std::time::Duration;

use oorandom::Rand64;

use super::plan::Plan;
use super::pool::{Runner, guarded};
use crate::engine::Partition;
use crate::platform::CpuTimer;
use crate::{Counter, Engine, Puzzle, Result};

/// A shorter run is left to the model, since nobody is warned of it.
const FROM_SECONDS: f64 = 60.0;
const SAMPLING_SECONDS: f64 = 0.3;
const PART_SECONDS: f64 = 0.03;

/// Another board on which a partition's kernels are timed, since those of a large one take too long.
struct StandIn {
    size: usize,
    partition: Partition,
    /// How much more a large board is slowed.
    gain: f64,
}

impl StandIn {
    fn of(partition: Partition) -> StandIn {
        match partition {
            // Estimates of N = 27 to 30 were 1.2 to 1.6 times what it gave.
            Partition::Fans => StandIn { size: 25, partition, gain: 1.35 },
            // Its lists fit the caches better. Estimates of N = 25 to 28 were 1.1 to 1.7 times what it gave.
            _ => StandIn { size: 23, partition: Partition::Direct, gain: 1.3 },
        }
    }
}

impl Runner<'_> {
    /// The wall time of some modelled core-seconds of this plan.
    pub fn expected_seconds(&self, modelled: f64) -> Result<f64> {
        let seconds = modelled / self.cores() as f64;
        if seconds < FROM_SECONDS {
            return Ok(seconds);
        }
        let stand_in;
        let (plan, gain) = if self.plan.parts[0].work.is_quick_to_time() {
            (self.plan, 1.0)
        } else {
            let counter = Counter::new().engine(Engine::Parity).simd(self.plan.backend.simd());
            let StandIn { size, partition, gain } = StandIn::of(self.plan.partition);
            stand_in = Plan::new(&counter.partition(partition.number()), &Puzzle::new(size)?)?;
            (&stand_in, gain)
        };
        Ok(seconds * gain * guarded(|| slowness(plan, self.spare_memory()))?)
    }
}

/// How many times longer than modelled a plan's work takes here.
fn slowness(plan: &Plan, spare_memory: u64) -> f64 {
    let timer = CpuTimer::of_thread();
    let mut random = Rand64::new(0);
    let mut ratios = Vec::new();
    while timer.seconds() < SAMPLING_SECONDS {
        // Steps of the golden ratio spread the samples evenly over the work.
        let unit = plan.unit_at((0.5 + ratios.len() as f64 * 0.618_033_988_75).fract());
        let timed = plan.time_part(unit, &mut random, spare_memory, PART_SECONDS);
        ratios.push(timed / plan.seconds(unit));
    }
    ratios.iter().sum::<f64>() / ratios.len() as f64
}

impl Counter {
    /// About how long a count would take on this machine. It takes under a second to tell, where
    /// [`Counter::estimate`] takes longer and is closer. Under a minute, it is a model's guess.
    ///
    /// ```
    /// let time = queens::Counter::new().threads(1).expected_time(&queens::Puzzle::new(27)?)?;
    /// assert!(time.as_secs() > 3600);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn expected_time(&self, puzzle: &Puzzle) -> Result<Duration> {
        self.expected_seconds(puzzle, 1.0).map(super::progress::duration)
    }

    /// That of so many such counts.
    pub(super) fn expected_seconds(&self, puzzle: &Puzzle, counts: f64) -> Result<f64> {
        let plan = Plan::that_fits(self, puzzle)?;
        Runner::new(self, &plan)?.expected_seconds(counts * plan.all_seconds())
    }
}
