//! The order in which the stem's column sets have their turns. Hundreds of fills share it.
//!
//! It is the order of a binary counter, with a digit for each column. So a column's queue fills while
//! its digit is 0, and is read in the same order while it is 1. Each lower digit's queue is half as
//! long, and all but the top few stay in the cache. The top digits are the central columns, because the
//! fewest placements survive those.

use super::super::sets::Sets;
use super::columns::Columns;
use crate::board::bits;

/// Two free positions, and the slot of the set that they complete.
///
/// The kernels index by these without checks. Only [`Turns`] makes them, with `left` below `right`,
/// `right` below [`Turns::positions`], less than a window between the two, and the slot below
/// [`Turns::slots`].
#[derive(Clone, Copy)]
pub struct ColumnPair {
    left: u8,
    right: u8,
    slot: u16,
}

impl ColumnPair {
    #[inline(always)]
    pub fn positions(self) -> [usize; 2] {
        [self.left.into(), self.right.into()]
    }

    #[inline(always)]
    pub fn slot(self) -> usize {
        self.slot.into()
    }
}

#[derive(Clone, Copy)]
pub struct Turn {
    pub set: u32,
    /// The positions that could join it.
    pub free: u32,
}

/// A set that lacks only a tip's two columns.
#[derive(Clone, Copy, Default)]
struct LastSet {
    /// The positions that its pairs have.
    paired: u32,
    /// Where those pairs start and end.
    pairs: [u32; 2],
}

pub struct Turns {
    /// The positions, from the top digit down.
    pub digits: Vec<usize>,
    pub order: Vec<Turn>,
    last_sets: Sets,
    /// By their indices.
    last: Vec<LastSet>,
    pairs: Vec<ColumnPair>,
    slots: usize,
}

impl Turns {
    pub fn new(columns: &Columns) -> Turns {
        let Sets { width, positions, size, .. } = columns.sets;
        let centre = (positions - 1) / 2;
        let mut digits: Vec<usize> = (0..positions).collect();
        digits.sort_by_key(|&position| (position.abs_diff(centre), position < centre));
        let last_sets = Sets::new(width, positions, size - 2);
        let mut turns = Turns {
            digits: digits.clone(),
            order: Vec::new(),
            last_sets,
            last: vec![LastSet::default(); last_sets.len()],
            pairs: Vec::new(),
            slots: columns.wanted,
        };
        turns.count_up(columns, &digits, 0);
        turns
    }

    pub fn positions(&self) -> usize {
        self.last_sets.positions
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    /// Gives a turn to a set, and then to each set that has more of the columns of these lower digits.
    fn count_up(&mut self, columns: &Columns, digits: &[usize], set: u32) {
        let free = columns.sets.room_beside(set);
        self.order.push(Turn { set, free });
        if set.count_ones() as usize == self.last_sets.size {
            return self.add_pairs(columns, set, free);
        }
        for (digit, &position) in digits.iter().enumerate().rev() {
            if free >> position & 1 == 1 {
                self.count_up(columns, &digits[digit + 1..], set | 1 << position);
            }
        }
    }

    fn add_pairs(&mut self, columns: &Columns, set: u32, free: u32) {
        let (start, mut paired) = (self.pairs.len() as u32, 0);
        for right in bits(free) {
            let lefts = bits(free & ((1 << right) - 1));
            for left in lefts.filter(|left| right - left < columns.sets.width) {
                let both = 1 << left | 1 << right;
                if let Some(slot) = columns.slot(set | both) {
                    assert!(usize::from(slot) < self.slots && right < self.positions());
                    self.pairs.push(ColumnPair { left: left as u8, right: right as u8, slot });
                    paired |= both;
                }
            }
        }
        let pairs = [start, self.pairs.len() as u32];
        self.last[self.last_sets.index(set)] = LastSet { paired, pairs };
    }

    /// The pairs that make a last set a wanted one, in the order of their right positions, and all the
    /// positions that they have.
    #[inline(always)]
    pub fn pairs_of(&self, set: u32) -> (&[ColumnPair], u32) {
        let LastSet { paired, pairs: [start, end] } = self.last[self.last_sets.index(set)];
        (&self.pairs[start as usize..end as usize], paired)
    }
}
