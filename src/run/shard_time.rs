//! Samples the units of one shard as an estimate would, so that a real count of them can check it.

use oorandom::Rand64;

use super::plan::Plan;
use super::pool::Runner;
use super::shard::Shard;
use crate::{Counter, Puzzle, Result};

/// The time that one part may take, where an engine has the choice.
const PART_SECONDS: f64 = 2.5;

/// The core-seconds of each unit of a shard, as the mean of so many random parts of it.
pub fn sampled_seconds(
    counter: &Counter,
    puzzle: &Puzzle,
    shard: Shard,
    parts: usize,
) -> Result<Vec<f64>> {
    let plan = Plan::new(counter, puzzle)?;
    let spare_memory = Runner::new(counter, &plan)?.spare_memory();
    let mut random = Rand64::new(0);
    let of_unit = |unit: usize| {
        let guess = |_| plan.time_part(unit, &mut random, spare_memory, PART_SECONDS);
        (0..parts).map(guess).sum::<f64>() / parts as f64
    };
    Ok(shard.units(&plan.strata, plan.units).ones().map(of_unit).collect())
}
