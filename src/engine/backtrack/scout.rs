//! Finds one solution, or shows that there is none, by the [`narrowest`](super::narrowest) line first.
//!
//! Listing asks about each branch before going in. Most questions take a few steps; only the others
//! get the board reduced, and then the other threads.

use std::sync::OnceLock;

use super::narrowest::{Search, Verdict, parts};
use crate::CancelToken;
use crate::board::Grid;
use crate::engine::colours;
use crate::engine::reason::reduced;
use crate::simd::Backend;

/// These steps cost about as much as reducing a board, and as sharing one out.
const QUICK_STEPS: u64 = if cfg!(test) { 10 } else { 500 };
const STEPS_ALONE: u64 = if cfg!(test) { 10 } else { 10_000 };
/// A search that is shared out is cut into at least this many parts.
const PARTS: usize = 48;

/// Calls a job with each number below a count, on any threads, and returns when all have ended.
pub(crate) type Share<'a> = &'a dyn Fn(usize, &(dyn Fn(usize) + Sync));

/// Whether a board has a solution whose first queens are in these rows, counted from 1.
pub(super) fn scout(
    backend: Backend,
    grid: &Grid,
    first: &[u8],
    cancel: &CancelToken,
    share: Share,
) -> Verdict {
    let (mut grid, found) = (*grid, OnceLock::new());
    (0..).zip(first).for_each(|(column, &row)| grid.close_attacked(usize::from(row) - 1, column));
    let is_unwanted = &|| cancel.is_cancelled() || found.get().is_some();
    let search = |grid: &Grid, most_steps| {
        backend.run(Search { grid, most_steps, is_unwanted, visit: None })
    };
    for most_steps in [QUICK_STEPS, STEPS_ALONE] {
        match search(&grid, most_steps) {
            Verdict::Open => grid = reduced(&grid),
            settled => return settled,
        }
    }
    if !colours::have_room(grid.size, |row, column| grid.columns[column] >> row & 1 == 1) {
        return Verdict::Impossible;
    }
    let parts = parts(grid, PARTS, |&part| part);
    share(parts.len(), &|part| {
        if !is_unwanted()
            && let Verdict::Solved(rows) = search(&parts[part], u64::MAX)
        {
            _ = found.set(rows);
        }
    });
    match found.get() {
        Some(&rows) => Verdict::Solved(rows),
        None if cancel.is_cancelled() => Verdict::Open,
        None => Verdict::Impossible,
    }
}
