//! Gives each tip a lane, so a pair of columns is counted for sixteen tips at once.
//!
//! A *step* is only 32 placements, so short lists waste little. The counts come out side by side, as the
//! table has them, and need no adding across lanes.

use bytemuck::cast;

use super::super::turns::ColumnPair;
use super::super::{Counts, Fill, Place, diagonals};
use super::LastList;
use crate::board::bits;
use crate::engine::parity::quarter::MAX_SIDE;
use crate::simd::{
    Backend, EIGHT, Line, MAX_LANES, PARCEL, Popcount, PopcountRoutine, lane_of_bit,
};

/// The most steps that are counted at once. Longer batches were slower.
const BATCH: usize = 6;

/// The tips that share vectors. A column has two of those for a step: one for the squares on the tips'
/// first rows, and one for those on their second.
///
/// A *half* block has at most eight tips. Its upper lanes have them again with their rows swapped, so one
/// product counts both ways to pair the rows with two columns.
struct TipGroup {
    is_half: bool,
    /// For each position, each of the two vectors, and each direction: the lanes that have the
    /// squares' diagonals, once a step is transposed.
    diagonals: Vec<[[Line; 2]; 2]>,
    /// By the distance between two columns, a bit for each tip that is counted. The queens of a tip
    /// whose rows are as far apart would attack each other.
    counted: [u16; MAX_SIDE],
}

impl TipGroup {
    fn new(tips: &[[Place; 2]], fill: &Fill) -> TipGroup {
        let is_half = tips.len() <= EIGHT;
        let mut lanes = [tips[0]; MAX_LANES];
        lanes[..tips.len()].copy_from_slice(tips);
        if is_half {
            for tip in 0..EIGHT {
                lanes[EIGHT + tip] = [lanes[tip][1], lanes[tip][0]];
            }
        }
        let of_column = |column: Place| {
            let line = |row: usize, direction: usize| {
                cast(lanes.map(|tip| lane_of_bit(diagonals(tip[row], column)[direction] % 32)))
            };
            [0, 1].map(|row| [line(row, 0), line(row, 1)])
        };
        let counted = |distance: usize| {
            let is_safe = |tip: &[Place; 2]| tip[0].abs_diff(tip[1]) as usize != 2 * distance;
            tips.iter().enumerate().map(|(lane, tip)| u16::from(is_safe(tip)) << lane).sum()
        };
        let columns = (0..fill.columns.sets.positions).map(|position| fill.columns.at(position));
        TipGroup {
            is_half,
            diagonals: columns.map(of_column).collect(),
            counted: std::array::from_fn(counted),
        }
    }
}

pub struct ByTips {
    backend: Backend,
    /// Of eight tips.
    groups: usize,
    blocks: Vec<TipGroup>,
    /// For each free column, the two vectors of each step of a batch.
    safe: Vec<[Line; 2]>,
}

impl ByTips {
    pub fn new(fill: &Fill, backend: Backend) -> ByTips {
        ByTips {
            backend,
            groups: fill.tips.len().div_ceil(EIGHT),
            blocks: fill.tips.chunks(MAX_LANES).map(|tips| TipGroup::new(tips, fill)).collect(),
            safe: vec![[Line::ZERO; 2]; fill.columns.sets.positions * BATCH],
        }
    }

    pub fn count(&mut self, list: LastList, table: &mut [Counts]) {
        self.backend.run_popcount(CountTips { gram: self, list, table });
    }
}

struct CountTips<'a> {
    gram: &'a mut ByTips,
    list: LastList<'a>,
    table: &'a mut [Counts],
}

impl PopcountRoutine for CountTips<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Popcount>(self) {
        let CountTips { gram, list, table } = self;
        let LastList { free, pairs, .. } = list;
        for batch in list.batches(PARCEL, BATCH) {
            let (steps, _) = batch.as_chunks();
            macro_rules! with_constant_steps {
                ($($steps:literal)*) => {
                    match steps.len() {
                        $($steps => {
                            let steps = steps.try_into().expect("there are so many");
                            count_batch::<V, $steps>(gram, steps, free, pairs, table)
                        })*
                        _ => unreachable!("a batch is short, and not empty"),
                    }
                };
            }
            with_constant_steps!(1 2 3 4 5 6)
        }
    }
}

#[inline(always)]
fn count_batch<V: Popcount, const STEPS: usize>(
    gram: &mut ByTips,
    steps: &[[u64; PARCEL]; STEPS],
    free: u32,
    pairs: &[ColumnPair],
    table: &mut [Counts],
) {
    // For each step and each direction, a lane for each diagonal: the placements that use it.
    let mut used = [[[V::splat(0); 2]; 2]; STEPS];
    for step in 0..STEPS {
        used[step] = V::transpose(&steps[step]);
    }
    let (safe, _) = gram.safe.as_chunks_mut();
    for (number, block) in gram.blocks.iter().enumerate() {
        let batch = StepBatch {
            used: &used,
            free,
            pairs,
            safe,
            table: &mut table[2 * number..],
            groups: gram.groups,
        };
        if block.is_half { batch.count::<true>(block) } else { batch.count::<false>(block) }
    }
}

struct StepBatch<'a, V, const STEPS: usize> {
    used: &'a [[[V; 2]; 2]; STEPS],
    free: u32,
    pairs: &'a [ColumnPair],
    safe: &'a mut [[[Line; 2]; STEPS]],
    /// From the block's first group of the first slot.
    table: &'a mut [Counts],
    groups: usize,
}

impl<V: Popcount, const STEPS: usize> StepBatch<'_, V, STEPS> {
    /// Makes each free column's vectors, and pairs it with those on its left while they are in registers.
    #[inline(always)]
    fn count<const IS_HALF: bool>(self, block: &TipGroup) {
        let StepBatch { used, free, mut pairs, safe, table, groups } = self;
        for (column, position) in bits(free).enumerate() {
            let right = safe_squares(&block.diagonals[position], used);
            for step in 0..STEPS {
                right[step][0].write(&mut safe[column][step][0]);
                if !IS_HALF {
                    right[step][1].write(&mut safe[column][step][1]);
                }
            }
            while let [pair, later @ ..] = pairs
                && usize::from(pair.columns[1]) == column
            {
                pairs = later;
                // SAFETY: a pair's first column is on the left of its second, less than a window away.
                let left = unsafe { safe.get_unchecked(usize::from(pair.columns[0])) };
                // SAFETY: as above.
                let counted = unsafe { *block.counted.get_unchecked(usize::from(pair.distance)) };
                let mut counts = V::splat(0);
                for step in 0..STEPS {
                    for row in 0..if IS_HALF { 1 } else { 2 } {
                        let both = V::read(&left[step][row]).and(right[step][1 - row]);
                        counts = counts.wrapping_add(both.count_ones_u32());
                    }
                }
                // SAFETY: each slot has two groups for each block, or one for a half block.
                unsafe {
                    let sums = table.as_mut_ptr().add(usize::from(pair.slot) * groups);
                    if IS_HALF {
                        counts.add_halves_to(counted as u8, &mut *sums);
                    } else {
                        counts.add_to(counted, &mut *sums.cast());
                    }
                }
            }
        }
        assert!(pairs.is_empty(), "the pairs are in the order of their second columns");
    }
}

/// A column's two vectors for each step. A lane has the placements that leave its square safe.
#[inline(always)]
fn safe_squares<V: Popcount, const STEPS: usize>(
    diagonals: &[[Line; 2]; 2],
    used: &[[[V; 2]; 2]; STEPS],
) -> [[V; 2]; STEPS] {
    let mut safe = [[V::splat(0); 2]; STEPS];
    for (row, [rising, falling]) in diagonals.iter().enumerate() {
        let (rising, falling) = (V::read(rising), V::read(falling));
        for step in 0..STEPS {
            let attacked = rising.look_up(used[step][0]).or(falling.look_up(used[step][1]));
            safe[step][row] = V::splat(!0).without(attacked);
        }
    }
    safe
}
