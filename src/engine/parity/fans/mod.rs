//! Counts a plain board by *fans*: partition 4. `docs/parity.md` has a picture.
//!
//! # The idea
//!
//! A colour's count is the number of pairs, one placement from each of its two quarters, that share no
//! diagonal. The other method lists both quarters and tests the pairs, most of which fail. This method
//! lists only the held quarter, and grows the streamed one onto it, a row at a time, for all its
//! column sets at once.
//!
//! It stops two rows short. Those last two queens are only counted: "these placements leave this
//! square safe" is a bit vector, and the count for two squares is the bits that their vectors share.
//! So the many placements with all but two queens are made once, and serve every choice of the last
//! two rows. The placements with more queens are never made.
//!
//! | word | meaning |
//! |---|---|
//! | stem | All but two of the streamed rows. |
//! | tip | Two more rows. A stem and a tip make a streamed row set. |
//! | fan | A stem, with the tips that we want from it. Their row sets are its *members*. |
//! | fill | One held cell with one fan. It gives a count for each tip and each streamed column set. |
//! | branch | One way in which a fill's stem and tips lie, as the rows slide. |
//!
//! # A unit
//!
//! The first colour has the words α and β for its even and odd rows, and γ and δ for its columns.
//!
//! | colour | held | streamed |
//! |---|---|---|
//! | first | β and δ | α and γ |
//! | second | not α, and not δ | not β, and not γ |
//!
//! A unit is a fan of α, a fan of the complements of β, every γ, and one δ. Each β is then a fill of
//! the first colour, and each α one of the second, for each way in which their lines slide. One thread
//! counts a unit, and threads share nothing.
//!
//! | module | its job |
//! |---|---|
//! | [`cover`], [`class`] | The choice of fans, and the units with their weights. |
//! | [`strip`] | Sliding. |
//! | [`fill`] | The kernel. [`sets`] numbers its column sets. |
//! | [`colour`], [`table`], [`product`] | A unit's fills and tables, and their product. |
//! | [`model`], [`sample`] | Times and audits. |
//!
//! # Nothing overflows silently
//!
//! | counter | bound |
//! |---|---|
//! | partial counts | A byte gains at most 16 in a step, and is emptied after 12 steps. With a lane for each tip, they have 32 bits. |
//! | a fill's entries, 32 bits | The lengths of its last lists are added up, and the run stops if an entry could overflow. |
//! | table entries, 16 bits | A count that does not fit is kept whole beside the table. One of 2^29 would stop the run. |
//! | products | At most 64 are added up in 64 bits, each below 2^58. |
//! | subtotals and totals | `u128` |

mod class;
mod colour;
mod cover;
mod fill;
mod model;
mod product;
mod sample;
mod sets;
mod strip;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Mutex;
use std::thread::ThreadId;

use class::{Class, UnitWords};
use oorandom::Rand64;
use product::{Product, Workspace};

use super::Tuning;
use crate::board::Grid;
use crate::engine::{
    Allowance, Crew, DarkQueens, Job, Memory, Stratum, Subtotal, Term, Work, scattered,
};
use crate::simd::Backend;

/// Smaller boards have solutions in which a quarter has too few queens for a tip.
const LEAST_SIZE: usize = 8;

pub(crate) struct Fans {
    size: usize,
    classes: Vec<Class>,
    backend: Backend,
    tuning: Tuning,
    /// Each thread keeps its own, so that it stays in the memory nearest to that thread.
    workspaces: Mutex<HashMap<ThreadId, Workspace>>,
}

/// How one thread's memory is shared out, in bytes.
#[derive(Clone, Copy)]
struct Allotment {
    lists: u64,
    tables: u64,
}

impl Allotment {
    /// What a thread needs, and the most that it takes. Tables grow about twice with each two lines.
    fn of_a_thread(size: usize) -> Memory {
        let scaled = |at_30: u64| at_30 << size.div_ceil(2) >> 15;
        Memory { least: (2 << 20) + scaled(30 << 20), wanted: (4 << 20) + scaled(496 << 20) }
    }

    fn new(size: usize, bytes: u64) -> Allotment {
        let Memory { least, wanted } = Allotment::of_a_thread(size);
        // The rest is for a fill's own table, its held placements, and a unit's indices.
        let shared = bytes.clamp(least, wanted) - least / 2;
        Allotment { lists: shared / 3, tables: shared / 3 * 2 }
    }
}

impl Fans {
    pub fn suits(grid: &Grid) -> bool {
        grid.size >= LEAST_SIZE && grid.is_plain()
    }

    /// For a board that it [`Fans::suits`].
    pub fn new(size: usize, backend: Backend, tuning: Tuning) -> Fans {
        let classes = class::classes(size).map(|queens| Class::new(size, queens)).collect();
        Fans { size, classes, backend, tuning, workspaces: Mutex::default() }
    }

    fn units(&self) -> usize {
        self.classes.iter().map(Class::units).sum()
    }

    fn terms_of(&self, mut unit: usize) -> (&Class, UnitWords) {
        for class in &self.classes {
            match unit.checked_sub(class.units()) {
                Some(later) => unit = later,
                None if self.tuning.is_second_pass => {
                    return (class, class.terms(unit).half_turned(class));
                }
                None => return (class, class.terms(unit)),
            }
        }
        unreachable!("a unit is in some class")
    }

    fn with_workspace<T>(&self, budget: Allotment, work: impl FnOnce(&mut Workspace) -> T) -> T {
        let thread = std::thread::current().id();
        let spare = self.workspaces.lock().unwrap().remove(&thread);
        let new = || Workspace::new(self.backend, budget.lists, self.tuning.batch);
        let mut workspace = spare.unwrap_or_else(new);
        let result = work(&mut workspace);
        self.workspaces.lock().unwrap().insert(thread, workspace);
        result
    }

    fn count_unit(&self, unit: usize, budget: Allotment, crew: &dyn Crew) {
        let (class, terms) = self.terms_of(unit);
        let whole = Product::new(class, terms, None, None);
        crew.examine(whole.products() as u64);
        let steps = whole.column_windows.range.len();
        let pieces = whole.pieces(budget.tables);
        let advance = || crew.advance(unit, 1.0 / (pieces.len() * steps) as f64);
        let sum = self.with_workspace(budget, |workspace| {
            let mut sum = 0;
            for piece in pieces.iter().take_while(|_| !crew.stop().is_set()) {
                sum += whole.of_piece(piece).sum(workspace, &self.tuning, crew.stop(), advance);
            }
            sum
        });
        Subtotal::new(unit, 1).add(sum, 0.0, crew);
    }
}

impl Work for Fans {
    fn strata(&self) -> Vec<Stratum> {
        let mut first = 0;
        let stratum = |class: &Class| {
            let mut stratum =
                Stratum::uniform(class.units(), model::seconds(class, &self.tuning.costs));
            stratum.groups[0].units = first..first + class.units();
            stratum.dark_queens = Some(DarkQueens {
                queens: class.queens[0] + class.queens[1],
                is_mirrored: class.is_even(),
            });
            first += class.units();
            stratum
        };
        self.classes.iter().map(stratum).collect()
    }

    fn multiple(&self) -> u128 {
        class::multiple(self.size)
    }

    fn memory(&self, threads: usize) -> Memory {
        let Memory { least, wanted } = Allotment::of_a_thread(self.size);
        Memory { least: least * threads as u64, wanted: wanted * threads as u64 }
    }

    fn count(&self, crew: &dyn Crew, memory: u64) {
        let budget = Allotment::new(self.size, memory / crew.threads() as u64);
        let wanted = scattered(self.units()).filter(|&unit| crew.wants(unit));
        let job = |unit| -> Job { Box::new(move || self.count_unit(unit, budget, crew)) };
        // A sample that was timed on another thread may have left one.
        self.workspaces.lock().unwrap().clear();
        crew.run(&mut wanted.map(job));
        self.workspaces.lock().unwrap().clear();
    }

    fn time_part(&self, unit: usize, random: &mut Rand64, allowance: Allowance) -> f64 {
        sample::time_part(self, unit, random, allowance)
    }

    fn is_quick_to_time(&self) -> bool {
        self.size <= 25
    }

    #[cfg(test)]
    fn describe(&self, write: &mut dyn FnMut(u64)) {
        tests::describe(self, write)
    }

    fn sample_terms(
        &self,
        unit: usize,
        random: &mut Rand64,
        memory: u64,
    ) -> Option<(Vec<Term>, u128)> {
        Some(sample::terms(self, unit, random, memory))
    }
}
