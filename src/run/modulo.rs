//! Checks the count of a constrained board that has all eight symmetries, modulo 8.
//!
//! By Burnside's lemma, the count, the solutions that a half turn leaves the same, and twice those
//! for a quarter turn add up to 8 times the number of classes. The symmetric ones have a search of
//! their own, which shares no code with the engines.

use super::plan::Plan;
use super::pool::Runner;
use crate::board::Grid;
use crate::engine::half_and_quarter_turns;
use crate::{Counter, Error, Puzzle, Result, Subset};

/// The check is made if it adds at most this share to the count's time, or this many seconds.
const MOST_SHARE: f64 = 0.02;
const NO_TIME: f64 = 1e-3;

/// Tells whether the check was made. `plan` is that of the count.
pub(super) fn check(counter: &Counter, puzzle: &Puzzle, plan: &Plan, total: u128) -> Result<bool> {
    if counter.subset != Subset::All || puzzle.is_plain() || puzzle.size() < 2 {
        return Ok(false);
    }
    let grid = Grid::new(puzzle);
    if !grid.is_fully_symmetric() {
        return Ok(false);
    }
    let turns = Plan::of(
        half_and_quarter_turns(&grid, plan.backend, &counter.settings.tuning.costs),
        plan.backend,
    );
    if turns.all_seconds() > NO_TIME.max(MOST_SHARE * plan.all_seconds()) {
        return Ok(false);
    }
    let symmetric = Runner::new(counter, &turns)?.sum(|_| ())?.all();
    if (total + symmetric).is_multiple_of(8) {
        return Ok(true);
    }
    let wanted = (8 - symmetric % 8) % 8;
    Err(Error::Inconsistent(format!(
        "this board came to {total}, but by its symmetric solutions it must be {wanted} modulo 8; \
         some unit was miscounted"
    )))
}
