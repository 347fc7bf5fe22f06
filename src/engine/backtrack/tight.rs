//! Counts the units of a tight board by the [`narrowest`](super::narrowest) line first.
//!
//! Where most squares are closed, that search can be thousands of times smaller than one that goes
//! column by column. The units stay the same: each solution is credited to the one that it starts
//! with.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use oorandom::Rand64;

use super::narrowest::{Rows, branches, nodes, parts, visit_all};
use super::prefix::Prefix;
use crate::board::{Grid, Orientation, bits};
use crate::engine::reason::reduced;
use crate::engine::{Costs, Crew, Family, Stop, Subtotal, pick, scatter};
use crate::platform::CpuTimer;
use crate::simd::Backend;

/// Up to this long, the board is searched once, and all its units end together. A longer count is
/// searched unit by unit, which is more work, so that a checkpoint can keep a part of it.
const AT_ONCE_SECONDS: f64 = 30.0;
/// The two searches' models can be out by a few times, so this one must win by so many.
const LEAST_GAIN: f64 = 4.0;
/// The units whose searches are modelled, to stand for them all.
const SAMPLED_UNITS: usize = 32;
/// A search is cut into parts of about this long, and into at most so many.
const PART_SECONDS: f64 = 2e-3;
const MOST_PARTS: usize = 4096;

pub(super) struct Tight {
    grid: Grid,
    backend: Backend,
    /// Each unit's first rows, from 0, and what each of its solutions counts for. They are sorted.
    units: Vec<(Vec<u8>, u128)>,
    seconds_per_node: f64,
    is_at_once: bool,
    /// Whether each part is searched upside down, as in a second pass.
    pub is_upside_down: bool,
    /// The modelled core-seconds.
    pub seconds: f64,
}

/// Adds the prefixes of this depth that start with one, in order.
fn add_units(
    grid: &Grid,
    prefix: Prefix,
    rows: &[u8],
    depth: usize,
    units: &mut Vec<(Vec<u8>, u128)>,
) {
    if rows.len() == depth {
        return units.push((rows.to_vec(), prefix.weight()));
    }
    for row in bits(prefix.choices(grid)) {
        add_units(grid, prefix.child(grid, row), &[rows, &[row as u8]].concat(), depth, units);
    }
}

impl Tight {
    /// This way of counting units of this depth, if it should take far less than `seconds`.
    pub fn if_quicker(
        seconds: f64,
        grid: &Grid,
        depth: usize,
        backend: Backend,
        costs: &Costs,
    ) -> Option<Tight> {
        let seconds_per_node = costs.narrowest_node * 1e-9;
        let whole = reduced(grid);
        let at_once = nodes(backend, &whole) * seconds_per_node;
        if at_once * LEAST_GAIN >= seconds {
            return None;
        }
        let mut units = Vec::new();
        add_units(grid, Prefix::root(grid, true), &[], depth, &mut units);
        let is_at_once = at_once <= AT_ONCE_SECONDS || units.is_empty();
        let mut tight = Tight {
            grid: whole,
            backend,
            units,
            seconds_per_node,
            is_at_once,
            is_upside_down: false,
            seconds: at_once,
        };
        if !is_at_once {
            let sample = (0..SAMPLED_UNITS).map(scatter(tight.units.len()));
            let sum: f64 = sample.map(|unit| tight.seconds_of(&tight.board_of(unit))).sum();
            tight.seconds = sum / SAMPLED_UNITS as f64 * tight.units.len() as f64;
        }
        (tight.seconds * LEAST_GAIN < seconds).then_some(tight)
    }

    /// The board whose solutions are a unit's.
    fn board_of(&self, unit: usize) -> Grid {
        let mut grid = self.grid;
        for (column, &row) in self.units[unit].0.iter().enumerate() {
            grid.close_attacked(row.into(), column);
        }
        reduced(&grid)
    }

    fn seconds_of(&self, grid: &Grid) -> f64 {
        nodes(self.backend, grid) * self.seconds_per_node
    }

    fn parts_of(&self, grid: Grid) -> Vec<Grid> {
        let wanted = (self.seconds_of(&grid) / PART_SECONDS) as usize;
        parts(grid, wanted.min(MOST_PARTS), reduced)
    }

    fn mirrored(&self, rows: &Rows) -> Rows {
        rows.map(|row| (self.grid.size as u8 - 1).wrapping_sub(row))
    }

    fn visit(&self, part: &Grid, stop: &Stop, mut each: impl FnMut(&Rows)) {
        if self.is_upside_down {
            let part = part.oriented(Orientation::UPSIDE_DOWN);
            visit_all(self.backend, &part, stop, &mut |rows| each(&self.mirrored(rows)));
        } else {
            visit_all(self.backend, part, stop, &mut |rows| each(rows));
        }
    }

    pub fn count(&self, crew: &dyn Crew) {
        if self.is_at_once {
            return self.count_at_once(crew);
        }
        let order = scatter(self.units.len());
        let job =
            move |step| self.count_unit(Some(order(step)).filter(|&unit| crew.wants(unit))?, crew);
        crew.steal(Family { count: self.units.len(), job: Box::new(job) });
    }

    fn count_at_once(&self, crew: &dyn Crew) {
        let wanted: Vec<usize> = (0..self.units.len()).filter(|&unit| crew.wants(unit)).collect();
        let Some(&some_unit) = wanted.first() else { return };
        let solutions: Vec<AtomicU64> = self.units.iter().map(|_| AtomicU64::new(0)).collect();
        let unit_of = |rows: &Rows| {
            self.units.binary_search_by(|(first, _)| first[..].cmp(&rows[..first.len()]))
        };
        let credit = |rows: &Rows| match unit_of(rows) {
            Ok(unit) => _ = solutions[unit].fetch_add(1, Ordering::Relaxed),
            Err(_) => {
                assert!(
                    unit_of(&self.mirrored(rows)).is_ok_and(|unit| self.units[unit].1 == 2),
                    "a solution has no unit, and nor does its mirror image count for it"
                );
            }
        };
        let parts = self.parts_of(self.grid);
        let job = |part: usize| {
            self.visit(&parts[part], crew.stop(), credit);
            // The units all have one size, so any may stand for the progress of them all.
            crew.advance(some_unit, wanted.len() as f64 / parts.len() as f64);
            None
        };
        crew.steal(Family { count: parts.len(), job: Box::new(job) });
        for &unit in &wanted {
            let count = u128::from(solutions[unit].load(Ordering::Relaxed));
            Subtotal::new(unit, 1).add(self.units[unit].1 * count, 0.0, crew);
        }
    }

    /// The jobs of one unit.
    fn count_unit<'a>(&'a self, unit: usize, crew: &'a dyn Crew) -> Option<Family<'a>> {
        let parts = self.parts_of(self.board_of(unit));
        let (count, weight) = (parts.len(), self.units[unit].1);
        if count == 0 {
            Subtotal::new(unit, 1).add(0, 1.0, crew);
            return None;
        }
        let subtotal = Arc::new(Subtotal::new(unit, count));
        let job = move |part: usize| {
            let mut solutions = 0;
            self.visit(&parts[part], crew.stop(), |_| solutions += 1);
            subtotal.add(weight * solutions, 1.0 / count as f64, crew);
            None
        };
        Some(Family { count, job: Box::new(job) })
    }

    /// Knuth's estimate of a unit's time: a random descent, scaled by the choices that it passed.
    pub fn time_part(&self, unit: usize, random: &mut Rand64) -> f64 {
        let (mut grid, mut scale) = match self.is_at_once {
            true => (self.grid, 1.0 / self.units.len() as f64),
            false => (self.board_of(unit), 1.0),
        };
        while self.seconds_of(&grid) > PART_SECONDS
            && let Some(branches) = branches(&grid)
        {
            if branches.is_empty() {
                return 0.0;
            }
            scale *= branches.len() as f64;
            grid = reduced(pick(&branches, random));
        }
        let start = CpuTimer::of_thread();
        visit_all(self.backend, &grid, &Stop::default(), &mut |_| ());
        scale * start.seconds()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Backtrack, Depth};
    use super::*;
    use crate::engine::testing::{holed_board, subtotals};

    #[test]
    fn both_ways_give_the_subtotals_of_the_search_by_columns() {
        let mut random = Rand64::new(5);
        let holed =
            (1..=14).map(|size| Grid::new(&holed_board(size, 0.02 * size as f64, &mut random)));
        // Plain boards have mirror halving. The false cost cuts each search into parts.
        let costs = Costs { narrowest_node: 1e3, ..Costs::FITTED };
        for grid in holed.chain([Grid::plain(8), Grid::plain(9)]) {
            let mut work = Backtrack::new(&grid, Backend::PORTABLE, Depth::Auto, &Costs::FITTED);
            work.tight = None;
            let expected = subtotals(&work, 1, u64::MAX);
            for backend in Backend::all() {
                for (is_at_once, is_upside_down) in
                    [(true, true), (true, false), (false, true), (false, false)]
                {
                    let tight =
                        Tight::if_quicker(f64::MAX, &grid, work.unit_depth(), backend, &costs)
                            .unwrap();
                    work.tight = Some(Tight { is_at_once, is_upside_down, ..tight });
                    assert_eq!(subtotals(&work, 1, u64::MAX), expected, "{backend:?} {grid:?}");
                }
            }
        }
    }

    #[test]
    #[should_panic(expected = "has no unit")]
    fn a_lost_unit_of_a_symmetric_board_stops_the_count() {
        let (grid, costs) = (Grid::plain(8), Costs::FITTED);
        let mut work = Backtrack::new(&grid, Backend::PORTABLE, Depth::Auto, &costs);
        let mut tight = Tight::if_quicker(f64::MAX, &grid, 2, Backend::PORTABLE, &costs).unwrap();
        tight.units.retain(|(rows, _)| rows != &[0, 4]);
        work.tight = Some(tight);
        subtotals(&work, 1, u64::MAX);
    }
}
