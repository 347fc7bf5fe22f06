//! A count as one run of numbered units, whichever engines they come from.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use oorandom::Rand64;

use super::Counter;
use super::limits::{memory_cap, useful_threads};
use crate::board::Orientation;
use crate::engine::{Allowance, Memory, Partition, Sampler, Selected, Stratum, Work};
use crate::simd::Backend;
use crate::{Engine, Error, Puzzle, Result, Subset, platform};

/// One engine's share of the units.
pub(super) struct Part {
    pub first: usize,
    pub work: Box<dyn Work>,
}

pub(super) struct Plan {
    /// Never [`Engine::Auto`].
    pub engine: Engine,
    pub partition: Partition,
    pub orientation: Option<Orientation>,
    pub backend: Backend,
    pub parts: Vec<Part>,
    /// Those of all the parts, with the units numbered straight through.
    pub strata: Vec<Stratum>,
    pub units: usize,
    /// As [`Resources::is_model_thin`](crate::Resources::is_model_thin).
    pub is_model_thin: bool,
    /// The end of each group of units, and the modelled seconds of each unit in it.
    costs: Vec<(usize, f64)>,
    /// The subtotals add up to the count times this.
    multiple: u128,
}

impl Plan {
    /// The plan for a whole count. Where blocked or given squares leave `parity` with too many units
    /// for the memory, `auto` backtracks. Shards never do this, since all must have the same units.
    pub fn that_fits(counter: &Counter, puzzle: &Puzzle) -> Result<Plan> {
        let plan = Plan::new(counter, puzzle)?;
        let is_chosen_parity =
            counter.settings.engine == Engine::Auto && plan.engine == Engine::Parity;
        if !is_chosen_parity || puzzle.is_plain() {
            return Ok(plan);
        }
        let threads = plan.useful_threads(counter.thread_count()?);
        if memory_cap(counter, threads, plan.memory(threads).least).is_ok() {
            return Ok(plan);
        }
        drop(plan);
        Plan::new(&counter.clone().engine(Engine::Backtrack), puzzle)
    }

    pub fn new(counter: &Counter, puzzle: &Puzzle) -> Result<Plan> {
        let backend = Backend::new(counter.simd)?;
        let mut plan =
            Plan::of(Selected::new(puzzle, counter.subset, &counter.settings, backend)?, backend);
        // Finding that out takes a moment, and matters only for a long count.
        plan.is_model_thin = !puzzle.is_plain()
            && plan.all_seconds() > 600.0
            && Sampler::new(puzzle, Subset::All).often_dies_out();
        Ok(plan)
    }

    pub fn of(selected: Selected, backend: Backend) -> Plan {
        let Selected { engine, partition, orientation, works, multiple } = selected;
        let mut plan = Plan {
            engine,
            partition,
            orientation,
            backend,
            parts: Vec::new(),
            strata: Vec::new(),
            units: 0,
            is_model_thin: false,
            costs: Vec::new(),
            multiple,
        };
        for work in works {
            let first = plan.units;
            for mut stratum in work.strata().into_iter().filter(|stratum| stratum.size() > 0) {
                // A model that saw no work still leaves each unit a share of the progress.
                stratum.seconds_per_size = stratum.seconds_per_size.max(1e-12);
                for group in &mut stratum.groups {
                    group.units = first + group.units.start..first + group.units.end;
                    plan.units = group.units.end;
                    plan.costs.push((plan.units, group.size as f64 * stratum.seconds_per_size));
                }
                plan.strata.push(stratum);
            }
            plan.parts.push(Part { first, work });
        }
        plan
    }

    pub fn every_unit(&self) -> FixedBitSet {
        let mut all = FixedBitSet::with_capacity(self.units);
        all.insert_range(..);
        all
    }

    pub fn part_of(&self, unit: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.first <= unit) - 1]
    }

    /// Times a random part of a unit, as [`Work::time_part`] does. It may use `spare_memory` beyond
    /// the least that one thread needs.
    pub fn time_part(
        &self,
        unit: usize,
        random: &mut Rand64,
        spare_memory: u64,
        seconds: f64,
    ) -> f64 {
        let Part { first, work } = self.part_of(unit);
        let allowance = Allowance { bytes: work.memory(1).least + spare_memory, seconds };
        work.time_part(unit - first, random, allowance)
    }

    /// The modelled core-seconds of a unit.
    pub fn seconds(&self, unit: usize) -> f64 {
        self.costs[self.costs.partition_point(|&(end, _)| end <= unit)].1
    }

    /// The modelled core-seconds of some units, which `count` tells the number of in each range.
    pub fn seconds_of(&self, count: impl Fn(Range<usize>) -> usize) -> f64 {
        let starts = [0].into_iter().chain(self.costs.iter().map(|&(end, _)| end));
        starts
            .zip(&self.costs)
            .map(|(start, &(end, seconds))| count(start..end) as f64 * seconds)
            .sum()
    }

    /// The unit that is this share of the way through the modelled work.
    pub fn unit_at(&self, share: f64) -> usize {
        let mut before = share * self.all_seconds();
        let mut start = 0;
        for &(end, seconds) in &self.costs {
            let unit = start + (before / seconds) as usize;
            if unit < end {
                return unit;
            }
            before -= (end - start) as f64 * seconds;
            start = end;
        }
        self.units - 1
    }

    /// The modelled core-seconds of all the units.
    pub fn all_seconds(&self) -> f64 {
        self.seconds_of(|units| units.len())
    }

    /// How many of these threads are worth starting.
    pub fn useful_threads(&self, threads: usize) -> usize {
        useful_threads(threads, self.all_seconds(), platform::usable_cpus)
    }

    /// The needs of the whole process.
    pub fn memory(&self, threads: usize) -> Memory {
        // The program, each thread's stack and heap, and a few bits a unit to tell which are done.
        let fixed = (8 << 20)
            + (threads as u64) * (256 << 10)
            + (self.units / 2 + self.costs.len() * 128) as u64;
        self.parts.iter().map(|part| part.work.memory(threads)).fold(
            Memory { least: fixed, wanted: fixed },
            |sum, part| Memory { least: sum.least + part.least, wanted: sum.wanted + part.wanted },
        )
    }

    /// The count, from the sum of every unit's subtotal.
    pub fn total(&self, sum: u128) -> Result<u128> {
        if !sum.is_multiple_of(self.multiple) {
            return Err(Error::Inconsistent(format!(
                "the subtotals add up to {sum}, which should be a multiple of {}; some unit was \
                 miscounted",
                self.multiple
            )));
        }
        Ok(sum / self.multiple)
    }
}
