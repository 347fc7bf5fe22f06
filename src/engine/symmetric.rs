//! Counts the solutions that a half turn or a quarter turn leaves the same.
//!
//! Such a solution is made of whole orbits of two or four queens, and the centre of an odd board.
//! The search puts an orbit in the first empty column each time, so it is only half or a quarter
//! as deep as a full one. A unit is a choice of the first two orbits. The backtracker's kernel
//! finishes the half turns. Quarter turns are so few that they need no vector code.

use oorandom::Rand64;

use super::backtrack::{HalfTurn, count_half_turns};
use super::{Allowance, Costs, Crew, Job, Memory, Stop, Stratum, Subtotal, Work, pick, scattered};
use crate::board::{Grid, bits, low_bits};
use crate::platform::CpuTimer;
use crate::simd::Backend;

/// The rotation that leaves a solution the same.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Turn {
    Half,
    Quarter,
}

/// The lines that some queens hold.
#[derive(Clone, Copy, Default, PartialEq)]
struct Taken {
    rows: u32,
    columns: u32,
    /// Bit row + column.
    sums: u64,
    /// Bit row + (N − 1 − column).
    differences: u64,
}

impl Taken {
    fn of(size: usize, row: usize, column: usize) -> Taken {
        let (sums, differences) = (1 << (row + column), 1 << (row + size - 1 - column));
        Taken { rows: 1 << row, columns: 1 << column, sums, differences }
    }

    fn meets(self, other: Taken) -> bool {
        (self.rows & other.rows | self.columns & other.columns) != 0
            || (self.sums & other.sums | self.differences & other.differences) != 0
    }

    /// The same queens with the board upside down, which swaps the two kinds of diagonal.
    fn upside_down(self, size: usize) -> Taken {
        let reversed =
            |lines: u64, number: usize| lines.reverse_bits().unbounded_shr(64 - number as u32);
        let diagonals = (2 * size).saturating_sub(1);
        Taken {
            rows: reversed(self.rows.into(), size) as u32,
            columns: self.columns,
            sums: reversed(self.differences, diagonals),
            differences: reversed(self.sums, diagonals),
        }
    }

    fn with(self, other: Taken) -> Taken {
        Taken {
            rows: self.rows | other.rows,
            columns: self.columns | other.columns,
            sums: self.sums | other.sums,
            differences: self.differences | other.differences,
        }
    }
}

pub(crate) struct Symmetric {
    size: usize,
    turn: Turn,
    backend: Backend,
    /// The search of the board upside down, which finishes the units of a second pass.
    upside_down: Option<Box<Symmetric>>,
    /// The modelled core-seconds.
    seconds: f64,
    /// What each solution adds to a subtotal.
    weight: u128,
    /// The orbit of each square, by column and row.
    orbits: Vec<[Taken; 32]>,
    /// For each column, the rows whose orbit is open and does not attack itself.
    sound: Vec<u32>,
    units: Vec<Taken>,
}

impl Symmetric {
    /// The turn must leave the open squares the same.
    pub fn new(
        grid: &Grid,
        turn: Turn,
        weight: u128,
        backend: Backend,
        costs: &Costs,
    ) -> Symmetric {
        let size = grid.size;
        let is_open = |row: usize, column: usize| grid.columns[column] >> row & 1 == 1;
        let (mut orbits, mut sound) = (vec![[Taken::default(); 32]; size], vec![0; size]);
        for (row, column) in (0..size).flat_map(|row| (0..size).map(move |column| (row, column))) {
            let (far_row, far_column) = (size - 1 - row, size - 1 - column);
            let images =
                [(row, column), (far_row, far_column), (column, far_row), (far_column, row)];
            let images = &images[..if matches!(turn, Turn::Half) { 2 } else { 4 }];
            let orbit = images.iter().try_fold(Taken::default(), |orbit, &(row, column)| {
                let queen = Taken::of(size, row, column);
                (!orbit.meets(queen)).then(|| orbit.with(queen))
            });
            orbits[column][row] = orbit.unwrap_or_default();
            sound[column] |= u32::from(orbit.is_some() && is_open(row, column)) << row;
        }
        let centre =
            if size % 2 == 1 { Taken::of(size, size / 2, size / 2) } else { Taken::default() };
        let (seconds_at_20, growth) = match turn {
            Turn::Half => (costs.half_turn_seconds, costs.half_turn_growth),
            Turn::Quarter => (costs.quarter_turn_seconds, costs.quarter_turn_growth),
        };
        // Each orbit of a solution has to be open.
        let open: u32 = grid.columns.iter().map(|rows| rows.count_ones()).sum();
        let share_open = if size == 0 { 1.0 } else { f64::from(open) / (size * size) as f64 };
        let orbits_in_one = if matches!(turn, Turn::Half) { size / 2 } else { size / 4 };
        let seconds =
            seconds_at_20 * growth.powi(size as i32 - 20) * share_open.powi(orbits_in_one as i32);
        let units =
            if size % 2 == 1 && !is_open(size / 2, size / 2) { Vec::new() } else { vec![centre] };
        let mut search = Symmetric {
            size,
            turn,
            backend,
            upside_down: None,
            seconds,
            weight,
            orbits,
            sound,
            units,
        };
        for _ in 0..2 {
            search.units =
                search.units.iter().flat_map(|&lines| search.next_or_same(lines)).collect();
        }
        search
    }

    pub fn by_way_of(self, upside_down: Option<Symmetric>) -> Symmetric {
        Symmetric { upside_down: upside_down.map(Box::new), ..self }
    }

    fn is_full(&self, lines: Taken) -> bool {
        lines.columns == low_bits(self.size)
    }

    /// The rows of an empty column whose orbits can be added. The board is symmetric, so an orbit is
    /// safe when one of its queens is.
    fn free(&self, lines: Taken, column: usize) -> u32 {
        let diagonals = lines.sums >> column | lines.differences >> (self.size - 1 - column);
        self.sound[column] & !(lines.rows | diagonals as u32)
    }

    /// The ways to add an orbit to a board that is not full.
    fn children(&self, lines: Taken) -> impl Iterator<Item = Taken> {
        let column = lines.columns.trailing_ones() as usize;
        bits(self.free(lines, column)).map(move |row| lines.with(self.orbits[column][row]))
    }

    fn next_or_same(&self, lines: Taken) -> Vec<Taken> {
        if self.is_full(lines) { vec![lines] } else { self.children(lines).collect() }
    }

    fn completions(&self, lines: Taken, stop: &Stop) -> u64 {
        if self.is_full(lines) || stop.is_set() {
            return 1;
        }
        if let Turn::Quarter = self.turn {
            return self.children(lines).map(|child| self.completions(child, stop)).sum();
        }
        let empty = (lines.columns.trailing_ones() as usize..self.size / 2).rev();
        let columns: Vec<u32> = empty.map(|column| self.free(lines, column)).collect();
        let turn = HalfTurn { last_row: self.size as u32 - 1, distance: 1 + self.size as u32 % 2 };
        count_half_turns(self.backend, &columns, turn, stop)
    }
}

impl Work for Symmetric {
    fn strata(&self) -> Vec<Stratum> {
        vec![Stratum::uniform(self.units.len(), self.seconds)]
    }

    #[cfg(test)]
    fn describe(&self, write: &mut dyn FnMut(u64)) {
        write(self.weight as u64);
        for unit in &self.units {
            [unit.rows.into(), unit.columns.into(), unit.sums, unit.differences]
                .into_iter()
                .for_each(&mut *write);
        }
    }

    fn memory(&self, _threads: usize) -> Memory {
        Memory::default()
    }

    fn count(&self, crew: &dyn Crew, _memory: u64) {
        let wanted = scattered(self.units.len()).filter(|&unit| crew.wants(unit));
        crew.run(&mut wanted.map(|unit| -> Job {
            Box::new(move || {
                let lines = self.units[unit];
                let completions = match &self.upside_down {
                    Some(other) => other.completions(lines.upside_down(self.size), crew.stop()),
                    None => self.completions(lines, crew.stop()),
                };
                Subtotal::new(unit, 1).add(self.weight * u128::from(completions), 1.0, crew);
            })
        }));
    }

    fn time_part(&self, unit: usize, random: &mut Rand64, _allowance: Allowance) -> f64 {
        /// With this many columns left, the rest takes a few milliseconds.
        const COLUMNS: usize = 22;
        let (mut lines, mut scale) = (self.units[unit], 1.0);
        while self.size - lines.columns.count_ones() as usize > COLUMNS {
            let children = self.next_or_same(lines);
            if children.is_empty() {
                return 0.0;
            }
            (lines, scale) = (*pick(&children, random), scale * children.len() as f64);
        }
        let start = CpuTimer::of_thread();
        std::hint::black_box(self.completions(lines, &Stop::default()));
        scale * start.seconds()
    }
}
