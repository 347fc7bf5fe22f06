//! Gives each tip a lane, so a pair of columns is counted for sixteen tips at once.
//!
//! A *step* is only 32 placements, so short lists waste little. The counts come out side by side, as the
//! table has them, and need no adding across lanes.

use bytemuck::cast;

use super::super::turns::ColumnPair;
use super::super::{Counts, Fill, Place, Tip, diagonals};
use super::{LastList, rows_of, take_table};
use crate::board::bits;
use crate::engine::parity::quarter::MAX_SIDE;
use crate::simd::{
    Backend, EIGHT, Line, MAX_LANES, PARCEL, Popcount, PopcountRoutine, lane_of_bit,
};

/// The most steps that are counted at once. Longer batches were slower.
const BATCH: usize = 6;
/// A position has three vectors for each step: that of its rows, and the two of a group.
pub const LINES_FOR_A_POSITION: usize = 3 * BATCH;

/// Some tips that have at most sixteen rows between them. A column's squares on those rows share one
/// vector, from which each group takes its own.
struct Band<'a> {
    /// For each position and each direction: the lanes that have the squares' diagonals, once a step is
    /// transposed.
    diagonals: Vec<[Line; 2]>,
    groups: Vec<TipGroup<'a>>,
}

/// The tips that share vectors. A column has two of those for a step: one for the squares on the tips'
/// first rows, and one for those on their second.
///
/// A *half* group has at most eight tips. Its upper lanes have them again with their rows swapped, so one
/// product counts both ways to pair the rows with two columns.
struct TipGroup<'a> {
    tips: usize,
    /// Two eights for each slot, or one if it is a half.
    table: &'a mut [Counts],
    /// For each of the two vectors, the lanes of the band's vector that it takes.
    rows: [Line; 2],
    /// By the distance between two columns, a bit for each tip that is counted. The queens of a tip
    /// whose rows are as far apart would attack each other.
    counted: [u16; MAX_SIDE],
}

impl<'a> TipGroup<'a> {
    fn new(tips: &[Tip], rows: &[Place], table: &'a mut [Counts]) -> TipGroup<'a> {
        let mut lanes = [tips[0]; MAX_LANES];
        lanes[..tips.len()].copy_from_slice(tips);
        if tips.len() <= EIGHT {
            for tip in 0..EIGHT {
                lanes[EIGHT + tip] = [lanes[tip][1], lanes[tip][0]];
            }
        }
        let lane_of = |row: Place| rows.partition_point(|&other| other < row) as u32;
        let counted = |distance: usize| {
            let is_safe = |tip: &Tip| tip[0].abs_diff(tip[1]) as usize != 2 * distance;
            tips.iter().enumerate().map(|(lane, tip)| u16::from(is_safe(tip)) << lane).sum()
        };
        TipGroup {
            tips: tips.len(),
            table,
            rows: [0, 1].map(|end| cast(lanes.map(|tip| lane_of(tip[end])))),
            counted: std::array::from_fn(counted),
        }
    }
}

impl<'a> Band<'a> {
    fn new(tips: &[Tip], fill: &Fill, table: &mut &'a mut [Counts]) -> Band<'a> {
        let rows = rows_of(tips);
        let of_position = |position: usize| {
            let column = fill.columns.at(position);
            let squares: [[usize; 2]; MAX_LANES] =
                std::array::from_fn(|lane| diagonals(rows[lane % rows.len()], column));
            [0, 1].map(|direction| cast(squares.map(|square| lane_of_bit(square[direction] % 32))))
        };
        let group = |tips: &[Tip]| {
            TipGroup::new(tips, &rows, take_table(table, tips.len().div_ceil(EIGHT), fill.turns))
        };
        Band {
            diagonals: (0..fill.turns.positions()).map(of_position).collect(),
            groups: tips.chunks(MAX_LANES).map(group).collect(),
        }
    }
}

/// The tips of each band. One is nearly always enough. All but the last have whole eights.
fn bands(mut tips: &[Tip]) -> impl Iterator<Item = &[Tip]> {
    std::iter::from_fn(move || {
        let mut lengths =
            (1..=tips.len().div_ceil(EIGHT)).rev().map(|eights| tips.len().min(EIGHT * eights));
        let length = lengths.find(|&length| rows_of(&tips[..length]).len() <= MAX_LANES)?;
        tips.split_off(..length)
    })
}

pub struct ByTips<'a> {
    bands: Vec<Band<'a>>,
}

impl<'a> ByTips<'a> {
    /// It takes its part of the table.
    pub fn new(tips: &[Tip], fill: &Fill, table: &mut &'a mut [Counts]) -> ByTips<'a> {
        ByTips { bands: bands(tips).map(|tips| Band::new(tips, fill, table)).collect() }
    }

    #[inline(always)]
    pub fn count(&mut self, list: LastList, safe: &mut [Line], backend: Backend) {
        backend.run_popcount(CountTips { gram: self, list, safe: safe.as_chunks_mut().0 });
    }

    /// Each table, and the eights of tips that it has for a slot.
    pub fn tables(&self) -> Vec<(usize, &[Counts])> {
        let groups = self.bands.iter().flat_map(|band| &band.groups);
        groups.map(|group| (group.tips.div_ceil(EIGHT), &*group.table)).collect()
    }
}

/// A position's vectors: first those of the band's rows, and then the two of a group for each step.
type Safe = [Line; LINES_FOR_A_POSITION];

struct CountTips<'a, 'b> {
    gram: &'a mut ByTips<'b>,
    list: LastList<'a>,
    safe: &'a mut [Safe],
}

impl PopcountRoutine for CountTips<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Popcount>(self) {
        let CountTips { gram, list, safe } = self;
        let LastList { paired, pairs, .. } = list;
        for batch in list.batches(PARCEL, BATCH) {
            let (steps, _) = batch.as_chunks();
            macro_rules! with_constant_steps {
                ($($steps:literal)*) => {
                    match steps.len() {
                        $($steps => {
                            let steps = steps.try_into().expect("there are so many");
                            // SAFETY: a last list has the pairs of the gram's own turns.
                            unsafe { count_batch::<V, $steps>(gram, steps, paired, pairs, safe) }
                        })*
                        _ => unreachable!("a batch is short, and not empty"),
                    }
                };
            }
            with_constant_steps!(1 2 3 4 5 6)
        }
    }
}

/// # Safety
/// The pairs must be of the turns that the gram was made for.
#[inline(always)]
unsafe fn count_batch<V: Popcount, const STEPS: usize>(
    gram: &mut ByTips,
    steps: &[[u64; PARCEL]; STEPS],
    paired: u32,
    pairs: &[ColumnPair],
    safe: &mut [Safe],
) {
    // For each step and each direction, a lane for each diagonal: the placements that use it.
    let mut used = [[[V::splat(0); 2]; 2]; STEPS];
    for step in 0..STEPS {
        used[step] = V::transpose(&steps[step]);
    }
    for band in &mut gram.bands {
        // A lane has the placements that leave its row's square safe.
        for position in bits(paired) {
            let [rising, falling] = &band.diagonals[position];
            let (rising, falling, safe) = (V::read(rising), V::read(falling), &mut safe[position]);
            for step in 0..STEPS {
                let attacked = rising.look_up(used[step][0]).or(falling.look_up(used[step][1]));
                V::splat(!0).without(attacked).write(&mut safe[step]);
            }
        }
        for group in &mut band.groups {
            // SAFETY: the caller vouches for the pairs.
            unsafe {
                if group.tips <= EIGHT {
                    count_group::<V, STEPS, true>(group, paired, pairs, safe)
                } else {
                    count_group::<V, STEPS, false>(group, paired, pairs, safe)
                }
            }
        }
    }
}

/// Makes each column's vectors, and pairs it with those on its left while they are in registers.
///
/// # Safety
/// The pairs must be of the turns that the group was made for. `IS_HALF` must be true of a half group.
#[inline(always)]
unsafe fn count_group<V: Popcount, const STEPS: usize, const IS_HALF: bool>(
    group: &mut TipGroup,
    paired: u32,
    mut pairs: &[ColumnPair],
    safe: &mut [Safe],
) {
    let (table, rows) =
        (group.table.as_mut_ptr(), [V::read(&group.rows[0]), V::read(&group.rows[1])]);
    let ends = if IS_HALF { 1 } else { 2 };
    for position in bits(paired) {
        let (lines, mut right) = (&mut safe[position], [[V::splat(0); 2]; STEPS]);
        for step in 0..STEPS {
            let of_rows = V::read(&lines[step]);
            right[step] = [rows[0].look_up_in_one(of_rows), rows[1].look_up_in_one(of_rows)];
        }
        for step in 0..STEPS {
            for end in 0..ends {
                right[step][end].write(&mut lines[BATCH + ends * step + end]);
            }
        }
        while let [pair, later @ ..] = pairs
            && let [left, right_position] = pair.positions()
            && right_position == position
        {
            pairs = later;
            // SAFETY: a pair's left position is below its right one, which is in `safe`, by less than
            // a window.
            let (left, counted) = unsafe {
                (safe.get_unchecked(left), *group.counted.get_unchecked(position - left))
            };
            let mut counts = V::splat(0);
            for step in 0..STEPS {
                for end in 0..ends {
                    let both = V::read(&left[BATCH + ends * step + end]).and(right[step][1 - end]);
                    counts = counts.wrapping_add(both.count_ones_u32());
                }
            }
            // SAFETY: the table has two eights for each slot, or one if the group is a half.
            unsafe {
                if IS_HALF {
                    counts.add_halves_to(counted as u8, &mut *table.add(pair.slot()));
                } else {
                    counts.add_to(counted, &mut *table.add(2 * pair.slot()).cast());
                }
            }
        }
    }
    assert!(pairs.is_empty(), "the pairs are in the order of their right positions");
}
