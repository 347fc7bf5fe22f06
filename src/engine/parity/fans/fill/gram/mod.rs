//! Counts the last two queens of a last list without placing them.
//!
//! Each square on a tip's row and a free column gets a string of bits: the placements that leave it
//! safe. The count of a tip on two free columns is then the number of bits that the two squares'
//! strings share, for the two ways to pair those rows with those columns.
//!
//! | module | how the strings lie in vectors |
//! |---|---|
//! | [`by_tips`] | A lane for each tip, with 32 placements. It needs [`Popcount`](crate::simd::Popcount). |
//! | [`by_squares`] | A whole vector for each square. [`slice`](mod@slice) makes those. |
//!
//! # Widths
//!
//! An entry of the table gains at most two for each placement that is counted. The lengths of all a
//! fill's last lists are added up, to show that no entry can pass 32 bits.

mod by_squares;
mod by_tips;
mod slice;

use by_squares::BySquares;
use by_tips::ByTips;

use super::sieve::FILLER;
use super::turns::{ColumnPair, Turns};
use super::{Counts, Fill, Place, Tip};
use crate::platform::Pages;
use crate::simd::{Backend, EIGHT, Line, prefetch};

/// The counts of some consecutive tips.
pub struct TipCounts<'a> {
    /// The first of them, among the tips of all the branches.
    pub first_tip: usize,
    /// So many groups of eight for each slot in turn, filled out with zeros.
    pub groups: usize,
    pub counts: &'a [Counts],
}

pub struct Gram<'a> {
    pub backend: Backend,
    turns: &'a Turns,
    /// Each has the same turns.
    branches: Vec<Branch<'a>>,
    /// The safe squares of a batch. The branches share it, so that it stays in the nearest cache.
    safe: Vec<Line>,
}

struct Branch<'a> {
    lanes: Counters<'a>,
    tips: usize,
    /// The placements that it has counted.
    placements: usize,
}

enum Counters<'a> {
    BySquares(BySquares<'a>),
    ByTips(ByTips<'a>),
}

/// Some placements of a last set. Only [`Gram::count`] makes one, for a branch that has the same turns.
struct LastList<'a> {
    /// The pairs of columns that are wanted, and all their positions.
    pairs: &'a [ColumnPair],
    paired: u32,
    /// So many placements, and room for a step of more.
    length: usize,
    placements: &'a mut [u64],
}

impl<'a> LastList<'a> {
    /// Fills it out to whole steps of so many placements, and cuts it evenly into batches of those.
    #[inline(always)]
    fn batches(self, step: usize, most_steps: usize) -> impl Iterator<Item = &'a [u64]> {
        let steps = self.length.div_ceil(step);
        self.placements[self.length..][..step].fill(FILLER);
        let batch =
            if steps <= most_steps { steps } else { steps.div_ceil(steps.div_ceil(most_steps)) };
        self.placements[..steps * step].chunks(batch * step)
    }
}

/// The different rows of some tips, in order.
fn rows_of(tips: &[Tip]) -> Vec<Place> {
    let mut rows = tips.as_flattened().to_vec();
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// Takes so many groups for each slot from the front of a table. The rest starts on a cache line.
fn take_table<'a>(table: &mut &'a mut [Counts], groups: usize, turns: &Turns) -> &'a mut [Counts] {
    let length = groups * turns.slots().next_multiple_of(2);
    let own = table.split_off_mut(..length).expect("the table has room for every tip");
    &mut own[..groups * turns.slots()]
}

impl<'a> Gram<'a> {
    /// It clears as much of the table as it needs.
    pub fn new(fill: &Fill<'a>, backend: Backend, table: &'a mut Pages<Counts>) -> Gram<'a> {
        let groups: usize = fill.tips.iter().map(|tips| tips.len().div_ceil(EIGHT)).sum();
        let length = groups * fill.turns.slots().next_multiple_of(2);
        table.make_room(length);
        let mut table = &mut table[..length];
        table.fill(Counts::default());
        let branch = |tips: &Vec<Tip>| {
            let lanes = if backend.has_popcount() {
                Counters::ByTips(ByTips::new(tips, fill, &mut table))
            } else {
                Counters::BySquares(BySquares::new(tips, fill, backend, &mut table))
            };
            Branch { lanes, tips: tips.len(), placements: 0 }
        };
        let branches: Vec<Branch> = fill.tips.iter().map(branch).collect();
        let lines_for_a_position = |branch: &Branch| match &branch.lanes {
            Counters::BySquares(lanes) => lanes.lines_for_a_position(),
            Counters::ByTips(_) => by_tips::LINES_FOR_A_POSITION,
        };
        let lines = branches.iter().map(lines_for_a_position).max().unwrap_or(0);
        let safe = vec![Line::ZERO; lines * fill.turns.positions()];
        Gram { backend, turns: fill.turns, branches, safe }
    }

    /// The fewest placements that repay being counted as a list of their own. A batch of `by_squares`
    /// has longer steps, and costs more to add up.
    pub fn long_enough(&self) -> usize {
        if self.backend.has_popcount() { 96 } else { 192 }
    }

    /// Asks for the pairs of a last set that is not having its turn, and so are not in the cache.
    #[inline(always)]
    pub fn fetch(&self, set: u32) {
        let first = self.turns.pairs_of(set).0.as_ptr();
        (0..3).for_each(|line| prefetch(first.wrapping_byte_add(64 * line)));
    }

    /// Adds the counts of the first `length` placements, which are of a last set. It writes over as
    /// many as 512 more.
    #[inline(always)]
    pub fn count(&mut self, branch: usize, set: u32, placements: &mut [u64], length: usize) {
        if length == 0 {
            return;
        }
        let (pairs, paired) = self.turns.pairs_of(set);
        let branch = &mut self.branches[branch];
        branch.placements += length;
        assert!(2 * branch.placements <= u32::MAX as usize, "a fill's lists are impossibly long");
        if pairs.is_empty() {
            return;
        }
        let list = LastList { pairs, paired, length, placements };
        match &mut branch.lanes {
            Counters::BySquares(lanes) => lanes.count(list, &mut self.safe),
            Counters::ByTips(lanes) => lanes.count(list, &mut self.safe, self.backend),
        }
    }

    /// In the order of the tips.
    pub fn counts(&self) -> impl Iterator<Item = TipCounts<'_>> {
        let mut earlier_tips = 0;
        self.branches.iter().flat_map(move |branch| {
            let mut first_tip = earlier_tips;
            earlier_tips += branch.tips;
            let tables = match &branch.lanes {
                Counters::BySquares(lanes) => vec![lanes.table()],
                Counters::ByTips(lanes) => lanes.tables(),
            };
            tables.into_iter().map(move |(groups, counts)| {
                first_tip += groups * EIGHT;
                TipCounts { first_tip: first_tip - groups * EIGHT, groups, counts }
            })
        })
    }
}
