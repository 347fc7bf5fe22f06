//! The order in which the stem's column sets have their turns. Hundreds of fills share it.
//!
//! It is the order of a binary counter, with a digit for each column. So a column's queue fills while
//! its digit is 0, and is read in the same order while it is 1. Each lower digit's queue is half as
//! long, and all but the top few stay in the cache. The top digits are the central columns, because the
//! fewest placements survive those.

use super::columns::Columns;
use crate::board::bits;

/// Two free columns, by their numbers among those, and the slot of the set that they complete.
#[derive(Clone, Copy)]
pub struct ColumnPair {
    pub columns: [u8; 2],
    pub distance: u8,
    pub slot: u16,
}

pub struct Turn<'a> {
    pub set: u32,
    /// The positions that could join it.
    pub free: u32,
    /// If it lacks only a tip's two columns, the pairs that make it a wanted set. They are in the
    /// order of their second columns.
    pub pairs: &'a [ColumnPair],
}

pub struct Turns {
    /// The position of the top digit. The next ones lie on its right and its left in turn.
    pub centre: usize,
    /// Each set, its free positions, and the number of its pairs.
    turns: Vec<[u32; 3]>,
    pairs: Vec<ColumnPair>,
}

impl Turns {
    pub fn new(columns: &Columns) -> Turns {
        let centre = (columns.sets.positions - 1) / 2;
        let mut digits: Vec<usize> = (0..columns.sets.positions).collect();
        digits.sort_by_key(|&position| (position.abs_diff(centre), position < centre));
        let mut turns = Turns { centre, turns: Vec::new(), pairs: Vec::new() };
        turns.count_up(columns, &digits, 0);
        turns
    }

    /// Gives a turn to a set, and then to each set that has more of the columns of these lower digits.
    fn count_up(&mut self, columns: &Columns, digits: &[usize], set: u32) {
        let free = columns.sets.room_beside(set);
        if set.count_ones() as usize + 2 == columns.sets.size {
            let earlier = self.pairs.len();
            self.add_pairs(columns, set, free);
            self.turns.push([set, free, (self.pairs.len() - earlier) as u32]);
            return;
        }
        self.turns.push([set, free, 0]);
        for (digit, &position) in digits.iter().enumerate().rev() {
            if free >> position & 1 == 1 {
                self.count_up(columns, &digits[digit + 1..], set | 1 << position);
            }
        }
    }

    fn add_pairs(&mut self, columns: &Columns, set: u32, free: u32) {
        for (second, high) in bits(free).enumerate() {
            let lower = bits(free).enumerate().take(second);
            for (first, low) in lower.filter(|&(_, low)| high - low < columns.sets.width) {
                self.pairs.extend(columns.slot(set | 1 << low | 1 << high).map(|slot| {
                    ColumnPair {
                        columns: [first as u8, second as u8],
                        distance: (high - low) as u8,
                        slot,
                    }
                }));
            }
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Turn<'_>> {
        let mut later = &self.pairs[..];
        self.turns.iter().map(move |&[set, free, number]| {
            let pairs;
            (pairs, later) = later.split_at(number as usize);
            Turn { set, free, pairs }
        })
    }
}
