//! Lists the placements of one row set, cell by cell.
//!
//! The rows are cut into two halves, and each half's placements are listed once, by column set. A
//! cell is then a join: for each way to share its columns between the halves, every pair that has
//! no diagonal in common. Few pairs fail, and one placement of the first half is joined to a whole
//! vector of the second's at a time. A half has at most four rows, which bounds its memory; any
//! rows beyond eight are filled one queen at a time.

use std::ops::Range;

use crate::board::{bits, low_bits};
use crate::engine::parity::sum::Quarter;
use crate::simd::{Backend, Isa, MAX_LANES, Routine, Vector};

const MAX_HALF: usize = 4;
const MAX_JOINED: usize = 2 * MAX_HALF;

/// Some placements of one cell, as an array for each of their words.
#[derive(Clone, Copy)]
pub struct Placements<'a> {
    /// The 32 central diagonals, and the others.
    pub central: &'a [u32],
    pub outer: &'a [u32],
    /// Four bits for the column of each of the first eight queens, with the first row lowest.
    pub columns: &'a [u32],
    /// Likewise for any later queens, which all these placements share.
    pub later_columns: u32,
}

impl<'a> Placements<'a> {
    pub fn len(&self) -> usize {
        self.central.len()
    }

    pub fn is_empty(&self) -> bool {
        self.central.is_empty()
    }

    /// Takes the first `count` off the front, or all if there are fewer.
    #[inline]
    pub fn take(&mut self, count: usize) -> Placements<'a> {
        let count = count.min(self.len());
        let [central, outer, columns] = [&mut self.central, &mut self.outer, &mut self.columns]
            .map(|array| {
                let (front, rest) = array.split_at(count);
                *array = rest;
                front
            });
        Placements { central, outer, columns, later_columns: self.later_columns }
    }

    #[inline]
    pub fn diagonals(self) -> impl Iterator<Item = u64> + 'a {
        self.central
            .iter()
            .zip(self.outer)
            .map(|(&central, &outer)| u64::from(central) | u64::from(outer) << 32)
    }
}

/// A few queens: their central diagonals, their outer ones, and their columns.
#[derive(Clone, Copy, Default)]
struct Queens([u32; 3]);

impl Queens {
    /// `place` is the row's place in its word of columns.
    fn one(quarter: &Quarter, row: usize, place: usize, column: usize) -> Queens {
        let diagonals = quarter.attacks(row, column);
        Queens([diagonals as u32, (diagonals >> 32) as u32, (column as u32) << (4 * place)])
    }

    #[inline(always)]
    fn fits(self, other: Queens) -> bool {
        self.0[0] & other.0[0] | self.0[1] & other.0[1] == 0
    }

    #[inline(always)]
    fn with(self, other: Queens) -> Queens {
        Queens([0, 1, 2].map(|word| self.0[word] | other.0[word]))
    }
}

/// Some [`Queens`], as an array for each of their words. A vector's slack follows them.
#[derive(Default)]
struct Arrays {
    words: [Vec<u32>; 3],
    length: usize,
}

impl Arrays {
    fn make_room(&mut self, length: usize) {
        for array in self.words.iter_mut().filter(|array| array.len() < length + MAX_LANES) {
            *array = vec![0; length + MAX_LANES];
        }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Queens {
        Queens([self.words[0][index], self.words[1][index], self.words[2][index]])
    }

    /// Adds each of some others that fits `first`, together with it.
    ///
    /// # Safety
    /// `places` must be within `from`, which may be these very arrays if they are before the end.
    /// There must be room for as many more, and `from` must have a vector's slack.
    #[inline(always)]
    unsafe fn join<V: Vector>(
        &mut self,
        first: Queens,
        from: [*const u32; 3],
        places: Range<usize>,
    ) {
        debug_assert!(
            self.words.iter().all(|array| self.length + places.len() + MAX_LANES <= array.len())
        );
        let first = [V::splat(first.0[0]), V::splat(first.0[1]), V::splat(first.0[2])];
        let mut next = places.start;
        while next < places.end {
            // SAFETY: the caller vouches for both arrays.
            unsafe {
                let others = [
                    V::load(from[0].add(next)),
                    V::load(from[1].add(next)),
                    V::load(from[2].add(next)),
                ];
                let clashes = others[0].and(first[0]).or(others[1].and(first[1])).nonzero_u32();
                let chosen = !clashes & low_bits((places.end - next).min(V::LANES));
                let packing = V::packing(chosen);
                for word in 0..3 {
                    let to = self.words[word].as_mut_ptr().add(self.length);
                    others[word].or(first[word]).store_packed(packing, to);
                }
                self.length += chosen.count_ones() as usize;
            }
            next += V::LANES;
        }
    }
}

/// The numbers below 2^`width` with `ones` bits set, in order.
fn subsets(width: usize, ones: usize) -> impl Iterator<Item = u32> {
    let next = |&set: &u32| {
        let ripple = set + (set & set.wrapping_neg());
        (set != 0).then(|| ripple | (set ^ ripple) >> (set.trailing_zeros() + 2))
    };
    std::iter::successors(Some(low_bits(ones)), next).take_while(move |&set| set < 1 << width)
}

/// The ways to put queens on `rows` rows, each in another of `width` columns.
fn arrangements(width: usize, rows: usize) -> usize {
    (0..rows).map(|row| width.saturating_sub(row)).product()
}

/// The placements of a few rows, by column set.
#[derive(Default)]
struct Half {
    placements: Arrays,
    /// Where each column set's placements start, and how many there are. At most 47,297 placements
    /// of 0 to 4 queens fit on 16 columns, so a `u16` indexes them.
    cells: Vec<[u16; 2]>,
}

impl Half {
    fn most_placements(width: usize, rows: usize) -> usize {
        (0..=rows).map(|rows| arrangements(width, rows)).sum()
    }

    /// Lists `rows[places]`, one row at a time.
    #[inline(always)]
    fn list<V: Vector>(&mut self, quarter: &Quarter, rows: &[usize], places: Range<usize>) {
        self.placements.make_room(Half::most_placements(quarter.width, places.len()));
        self.placements.words.iter_mut().for_each(|array| array[0] = 0);
        self.placements.length = 1;
        self.cells.resize(1 << quarter.width, [0; 2]);
        self.cells[0] = [0, 1];
        for (queens, place) in (1..).zip(places) {
            for columns in subsets(quarter.width, queens) {
                let start = self.placements.length;
                for column in bits(columns & quarter.open[rows[place]]) {
                    let (queen, earlier) = (
                        Queens::one(quarter, rows[place], place, column),
                        self.cell(columns ^ 1 << column),
                    );
                    let from = self
                        .placements
                        .words
                        .each_mut()
                        .map(|array| array.as_mut_ptr().cast_const());
                    // SAFETY: there is room for every arrangement, and `earlier` was listed before.
                    unsafe { self.placements.join::<V>(queen, from, earlier) };
                }
                self.cells[columns as usize] =
                    [start as u16, (self.placements.length - start) as u16];
            }
        }
    }

    #[inline(always)]
    fn cell(&self, columns: u32) -> Range<usize> {
        let [start, count] = self.cells[columns as usize].map(usize::from);
        start..start + count
    }
}

/// Lists cells of one row set. It is reused, so that its memory is.
#[derive(Default)]
pub struct Lister {
    rows: Vec<usize>,
    halves: [Half; 2],
    /// The ways to share the joined rows' columns: the bits of the first half's, by rank.
    shares: Vec<u8>,
    joined: Arrays,
}

impl Lister {
    /// The most bytes that a lister holds for quarters of this width.
    pub fn most_bytes(width: usize) -> u64 {
        let joined = width.min(MAX_JOINED);
        let placements = 2 * Half::most_placements(width, MAX_HALF) + arrangements(joined, joined);
        (placements * size_of::<Queens>() + 2 * (size_of::<[u16; 2]>() << width)) as u64
    }

    pub fn start(&mut self, backend: Backend, quarter: &Quarter, rows: u32) {
        self.rows.clear();
        self.rows.extend(bits(rows));
        backend.run(Start { lister: self, quarter });
    }

    /// The rows being filled, in the order of [`Placements::columns`].
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// Gives a cell's placements to `take`, in one or more parts.
    pub fn cell(
        &mut self,
        backend: Backend,
        quarter: &Quarter,
        columns: u32,
        take: &mut impl FnMut(Placements),
    ) {
        assert!(columns.count_ones() as usize == self.rows.len() && columns < 1 << quarter.width);
        self.extend(backend, quarter, columns, Queens::default(), take);
    }

    /// Completes the queens of the later rows on the columns that they leave.
    fn extend(
        &mut self,
        backend: Backend,
        quarter: &Quarter,
        columns: u32,
        later: Queens,
        take: &mut impl FnMut(Placements),
    ) {
        let left = columns.count_ones() as usize;
        if left <= MAX_JOINED {
            backend.run(Join { lister: self, columns, later: Queens([later.0[0], later.0[1], 0]) });
            let [central, outer, columns] =
                self.joined.words.each_ref().map(|array| &array[..self.joined.length]);
            return take(Placements { central, outer, columns, later_columns: later.0[2] });
        }
        let row = self.rows[left - 1];
        for column in bits(columns & quarter.open[row]) {
            let queen = Queens::one(quarter, row, left - 1 - MAX_JOINED, column);
            if queen.fits(later) {
                self.extend(backend, quarter, columns ^ 1 << column, queen.with(later), take);
            }
        }
    }
}

struct Start<'a> {
    lister: &'a mut Lister,
    quarter: &'a Quarter,
}

impl Routine for Start<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Lister { rows, halves, shares, joined } = self.lister;
        let both = rows.len().min(MAX_JOINED);
        // A long second half fills the vectors, where there are cells enough to repay listing it.
        let first = both.saturating_sub(if both < 6 { 3 } else { MAX_HALF });
        halves[0].list::<I::Vector>(self.quarter, rows, 0..first);
        halves[1].list::<I::Vector>(self.quarter, rows, first..both);
        shares.clear();
        shares.extend(subsets(both, first).map(|share| share as u8));
        joined.make_room(arrangements(both, both));
    }
}

/// Lists the joined rows' placements on some columns that fit the queens of the later rows.
struct Join<'a> {
    lister: &'a mut Lister,
    columns: u32,
    later: Queens,
}

impl Routine for Join<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Lister { halves: [firsts, seconds], shares, joined, .. } = self.lister;
        let mut by_rank = [0u16; 1 << MAX_JOINED];
        for (rank, column) in bits(self.columns).enumerate() {
            let (without, with) = by_rank.split_at_mut(1 << rank);
            with.iter_mut().zip(without).for_each(|(with, without)| *with = *without | 1 << column);
        }
        let from = seconds.placements.words.each_ref().map(|array| array.as_ptr());
        joined.length = 0;
        for &share in &*shares {
            let share = u32::from(by_rank[usize::from(share)]);
            let others = seconds.cell(share ^ self.columns);
            for first in firsts.cell(share).map(|index| firsts.placements.get(index)) {
                if first.fits(self.later) {
                    // SAFETY: `others` is a cell of `from`, and there is room for every arrangement.
                    unsafe {
                        joined.join::<I::Vector>(first.with(self.later), from, others.clone())
                    };
                }
            }
        }
    }
}
