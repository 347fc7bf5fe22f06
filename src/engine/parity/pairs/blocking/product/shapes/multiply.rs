//! Multiplies one row shape of the second colour by all those of the first that it meets.
//!
//! # Widths
//!
//! A mixed entry is the sum of at most 32 entries of 16 bits, in a `u32`. A product is then below
//! 2^37. Two necklaces have at most 2^9 patterns, whose products are added in a `u64`. All else is
//! `u128`. What an entry leaves out is never mixed; it is multiplied apart.

use std::ops::Add;

use super::patterns::{ColumnPatterns, RowPattern};
use super::side::{Side, TablePair};
use crate::engine::parity::pairs::kernel::SHEET;
use crate::simd::{Isa, Routine, prefetch};

/// The counts of one row shape, or the sum of a few, for every column shape.
#[derive(Default)]
pub struct ShapeRow<T> {
    lines: Vec<[T; SHEET]>,
    /// What the entries leave out, by place.
    excess: Vec<(u32, u64)>,
}

impl<T: Copy + Default + From<u16> + Add<Output = T>> ShapeRow<T> {
    #[inline(always)]
    fn clear(&mut self, side: &Side) {
        self.lines.clear();
        self.lines.resize(side.row_lines(0) + side.row_lines(1), [T::default(); SHEET]);
        self.excess.clear();
    }

    /// Adds the counts of one held row set.
    #[inline(always)]
    fn add(&mut self, side: &Side, tables: &TablePair, held_rows: usize) {
        let mut sums = self.lines.iter_mut();
        for (parity, table) in tables.iter().enumerate() {
            let columns = side.held_columns[parity].len();
            let cells = held_rows * columns..(held_rows + 1) * columns;
            for sheet in 0..side.streamed_columns[parity].len().div_ceil(SHEET) {
                for (line, sums) in table.lines(sheet, cells.clone()).iter().zip(&mut sums) {
                    *sums = std::array::from_fn(|lane| sums[lane] + line[lane].into());
                }
            }
            for excess in &table.excess {
                if cells.contains(&excess.held) {
                    let place = side.place(parity, excess.held % columns, excess.streamed);
                    self.excess.push((place, excess.amount));
                }
            }
        }
    }
}

impl<T: Copy + Into<u128>> ShapeRow<T> {
    /// An entry, with what it leaves out.
    fn count(&self, place: u32) -> u128 {
        let mut count = self.lines.as_flattened()[place as usize].into();
        for &(of, amount) in &self.excess {
            if of == place {
                count += u128::from(amount);
            }
        }
        count
    }
}

/// The weighted sum of the terms with one row shape of the second colour.
pub struct Multiply<'a> {
    pub sides: &'a [Side<'a>; 2],
    /// The row patterns with that shape. There is at least one.
    pub rows: &'a [RowPattern],
    /// All the first colour's tables, by the parity of the held rows and by streamed row set.
    pub first: &'a [Vec<TablePair<'a>>; 2],
    /// The second colour's tables that have the shape.
    pub second: &'a TablePair<'a>,
    pub columns: &'a ColumnPatterns,
    /// One for each γ and δ.
    pub weights: &'a [u16],
    /// Room for the first colour's counts, and for the second's.
    pub mixed: &'a mut ShapeRow<u32>,
    pub counts: &'a mut ShapeRow<u16>,
}

impl Routine for Multiply<'_> {
    type Output = u128;

    #[inline(always)]
    fn run<I: Isa>(self) -> u128 {
        let Multiply { sides, rows, first, second, columns, weights, mixed, counts } = self;
        counts.clear(&sides[1]);
        counts.add(&sides[1], second, rows[0].second.held);
        let any_count = counts.lines.as_flattened().iter().fold(0, |any, &entry| any | entry);
        if any_count == 0 {
            return 0;
        }

        mixed.clear(&sides[0]);
        for RowPattern { first: shape, .. } in rows {
            mixed.add(&sides[0], &first[shape.parity][shape.streamed], shape.held);
        }

        let lengths = [mixed.lines.len() * SHEET, counts.lines.len() * SHEET];
        assert!(columns.are_within(lengths), "a column pattern is outside its row");
        let mut sum = 0;
        for (patterns, &weight) in columns.by_necklaces().zip(weights) {
            if weight > 0 {
                // SAFETY: the places were checked above.
                sum += u128::from(weight) * unsafe { dot(mixed, counts, patterns) };
            }
        }
        sum
    }
}

/// The sum of the products of some column patterns: those of two necklaces, at most.
///
/// # Safety
/// Their places must be in the rows.
#[inline(never)]
unsafe fn dot(mixed: &ShapeRow<u32>, counts: &ShapeRow<u16>, patterns: &[[u32; 2]]) -> u128 {
    /// The patterns in a cache line, and how far ahead they are fetched.
    const IN_A_LINE: usize = 8;
    const AHEAD: usize = 128;
    if !mixed.excess.is_empty() || !counts.excess.is_empty() {
        return patterns
            .iter()
            .map(|&[first, second]| mixed.count(first) * counts.count(second))
            .sum();
    }
    let (mixed, counts) = (mixed.lines.as_flattened(), counts.lines.as_flattened());
    let product = |&[first, second]: &[u32; 2]| {
        // SAFETY: the caller vouches for the places.
        let (first, second) =
            unsafe { (mixed.get_unchecked(first as usize), counts.get_unchecked(second as usize)) };
        u64::from(*first) * u64::from(*second)
    };
    let (lines, rest) = patterns.as_chunks::<IN_A_LINE>();
    let mut sum: u64 = rest.iter().map(product).sum();
    for line in lines {
        prefetch(line.as_ptr().wrapping_add(AHEAD));
        sum += line.iter().map(product).sum::<u64>();
    }
    sum.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fullest_rows_do_not_overflow() {
        // Rotations that leave one colour's shape alone: at most one for each line of the board.
        let most = crate::MAX_SIZE as u32 * u32::from(u16::MAX);
        let mut mixed = ShapeRow { lines: vec![[most; SHEET]], excess: Vec::new() };
        let mut counts = ShapeRow { lines: vec![[u16::MAX; SHEET]], excess: Vec::new() };
        let patterns = [[3, 4]; 2 * 16 * 16];
        let (first, second) = (u128::from(most), u128::from(u16::MAX));
        // SAFETY: each row has a line.
        let dot = |mixed: &ShapeRow<u32>, counts: &ShapeRow<u16>| unsafe {
            dot(mixed, counts, &patterns)
        };
        assert_eq!(dot(&mixed, &counts), 512 * first * second);
        mixed.excess = vec![(3, 1 << 40), (3, 1 << 40), (5, 1)];
        counts.excess = vec![(4, 1 << 50)];
        assert_eq!(dot(&mixed, &counts), 512 * (first + (1 << 41)) * (second + (1 << 50)));
    }
}
