//! Counts a small board on the calling thread. Planning it and starting threads would take longer.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::board::Grid;
use crate::engine::{Depth, Partition, count_at_once};
use crate::simd::Backend;
use crate::{Count, Counter, Engine, Puzzle, Result, Subset};

/// A board of this size takes about as long to count as to plan, and to start threads for.
const LARGEST: usize = 13;

/// [`Counter::thread_count`]. Asking the system takes longer than a count, so it is asked only now and then.
fn threads(counter: &Counter, now: Instant) -> Result<usize> {
    const GOOD_FOR: Duration = Duration::from_millis(100);
    thread_local!(static LAST: Cell<Option<(Instant, usize)>> = const { Cell::new(None) });
    match LAST.get() {
        _ if counter.threads.is_some() => counter.thread_count(),
        Some((asked, threads)) if now - asked < GOOD_FOR => Ok(threads),
        _ => counter.thread_count().inspect(|&threads| LAST.set(Some((now, threads)))),
    }
}

/// Gives nothing for a larger board, or if the counter asks for any particular way to count.
pub(super) fn count(counter: &Counter, puzzle: &Puzzle) -> Result<Option<Count>> {
    let Counter { subset, settings, memory, cpus, cancel, .. } = counter;
    let is_usual = (*subset, settings.engine, settings.partition)
        == (Subset::All, Engine::Auto, None)
        && !matches!(settings.depth, Depth::Exactly(_))
        && !settings.tuning.is_second_pass
        && memory.is_none()
        && cpus.is_empty();
    if puzzle.size() > LARGEST || !is_usual || cancel.is_cancelled() {
        return Ok(None);
    }
    let (start, grid) = (Instant::now(), Grid::new(puzzle));
    // Such a count is also checked modulo 8.
    if !puzzle.is_plain() && grid.is_fully_symmetric() {
        return Ok(None);
    }
    let (backend, threads) = (Backend::new(counter.simd)?, threads(counter, start)?);
    let (total, examined) = super::pool::guarded(|| count_at_once(&grid, backend))?;
    Ok(Some(Count {
        total: total.into(),
        engine: Engine::Backtrack,
        partition: Partition::Direct.number(),
        simd: backend.simd(),
        threads,
        elapsed: start.elapsed(),
        checked_modulo_8: false,
        examined,
        by_dark_queens: None,
    }))
}
