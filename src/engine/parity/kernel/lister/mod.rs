//! Lists the placements of one row set, cell by cell.
//!
//! The rows are cut into two halves, and each half's placements are listed once, by column set. A
//! cell is then a join: for each way to share its columns between the halves, every pair that has
//! no diagonal in common. Few pairs fail, and one placement of the first half is joined to a whole
//! vector of the second's at a time. Any rows beyond
//! eight are filled one queen at a time.

mod arrays;
mod half;

use crate::board::bits;
use crate::engine::parity::sum::Quarter;
use crate::simd::{Backend, Isa, Routine};
use arrays::{Arrays, Queens, words};
use half::{Cell, Half, MAX_HALF, arrangements, subsets};

const MAX_JOINED: usize = 2 * MAX_HALF;
/// The ways to share eight columns between the halves, rounded up to whole vectors.
const MAX_SHARES: usize = 80;
/// The most placements that a half has on one column set.
const MAX_IN_A_SHARE: usize = arrangements(MAX_HALF, MAX_HALF);

/// Some streamed placements of one cell, as an array for each of their words.
#[derive(Clone, Copy)]
pub struct Placements<'a> {
    /// The 32 central diagonals.
    pub central: &'a [u32],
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
        let [central, columns] = [&mut self.central, &mut self.columns].map(|array| {
            let (front, rest) = array.split_at(count);
            *array = rest;
            front
        });
        Placements { central, columns, later_columns: self.later_columns }
    }
}

/// The diagonals of some placements of one cell.
pub struct Diagonals<'a> {
    /// The 32 central ones, and the others.
    halves: [&'a [u32]; 2],
}

impl<'a> Diagonals<'a> {
    pub fn is_empty(&self) -> bool {
        self.halves[0].is_empty()
    }

    /// Takes the first `count` off the front, or all if there are fewer.
    #[inline]
    pub fn take(&mut self, count: usize) -> impl Iterator<Item = u64> + use<'a> {
        let count = count.min(self.halves[0].len());
        let [central, outer] = self.halves.map(|array| &array[..count]);
        self.halves = self.halves.map(|array| &array[count..]);
        central.iter().zip(outer).map(|(&low, &high)| u64::from(low) | u64::from(high) << 32)
    }
}

/// Lists cells of one row set. It is reused, so that its memory is.
#[derive(Default)]
pub struct Lister {
    rows: Vec<usize>,
    halves: [Half; 2],
    shares: Shares,
    /// A cell's placements of the first half, and for each, the second half's cell that it meets.
    firsts: Arrays,
    meetings: Vec<Cell>,
    joined: Arrays,
}

/// The ways to share the joined rows' columns between the halves.
struct Shares {
    count: usize,
    /// For each of a cell's columns in order, and each way: all ones if the first half has it.
    in_first: [[u16; MAX_SHARES]; MAX_JOINED],
}

impl Default for Shares {
    fn default() -> Shares {
        Shares { count: 0, in_first: [[0; _]; _] }
    }
}

impl Shares {
    fn set(&mut self, columns: usize, first: usize) {
        self.count = 0;
        for ranks in subsets(columns, first) {
            for (rank, masks) in self.in_first.iter_mut().enumerate() {
                masks[self.count] = if ranks >> rank & 1 == 1 { !0 } else { 0 };
            }
            self.count += 1;
        }
    }

    /// The first half's columns, in each way.
    #[inline(always)]
    fn of(&self, columns: u32) -> [u16; MAX_SHARES] {
        let mut sets = [0; MAX_SHARES];
        for (column, masks) in bits(columns).zip(&self.in_first) {
            sets.iter_mut().zip(masks).for_each(|(set, mask)| *set |= mask & 1 << column);
        }
        sets
    }
}

impl Lister {
    /// The most bytes that a lister holds for quarters of this width.
    pub fn most_bytes(width: usize) -> u64 {
        let joined = width.min(MAX_JOINED);
        let firsts = arrangements(joined, joined / 2) * (size_of::<Queens>() + size_of::<Cell>());
        let of_a_cell = firsts + arrangements(joined, joined) * size_of::<Queens>();
        (2 * Half::most_bytes(width) + of_a_cell) as u64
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
    pub fn placements(
        &mut self,
        backend: Backend,
        quarter: &Quarter,
        columns: u32,
        mut take: impl FnMut(Placements),
    ) {
        let mut take = |[central, _, columns]: [&[u32]; 3], later_columns| {
            take(Placements { central, columns, later_columns })
        };
        self.cell::<{ words::CENTRAL_AND_COLUMNS }>(backend, quarter, columns, None, &mut take);
    }

    /// Likewise for their diagonals.
    pub fn diagonals(
        &mut self,
        backend: Backend,
        quarter: &Quarter,
        columns: u32,
        mut take: impl FnMut(Diagonals),
    ) {
        let mut take =
            |[central, outer, _]: [&[u32]; 3], _| take(Diagonals { halves: [central, outer] });
        self.cell::<{ words::DIAGONALS }>(backend, quarter, columns, None, &mut take);
    }

    /// The number of a cell's placements.
    pub fn count(&mut self, backend: Backend, quarter: &Quarter, columns: u32) -> usize {
        let mut count = 0;
        let mut take = |[first, ..]: [&[u32]; 3], _| count += first.len();
        self.cell::<{ words::NONE }>(backend, quarter, columns, None, &mut take);
        count
    }

    /// Completes the queens of the later rows, if there are any yet, on the columns that they leave.
    /// `take` gets the arrays, of which only `WORDS` have a meaning, and the later queens' columns.
    fn cell<const WORDS: u8>(
        &mut self,
        backend: Backend,
        quarter: &Quarter,
        columns: u32,
        later: Option<Queens>,
        take: &mut impl FnMut([&[u32]; 3], u32),
    ) {
        let left = columns.count_ones() as usize;
        assert!(later.is_some() || (left == self.rows.len() && columns < 1 << quarter.width));
        let later = later.unwrap_or_default();
        if left <= MAX_JOINED {
            let Queens([central, outer, later_columns]) = later;
            let later = Queens([central, outer, 0]);
            let length = backend.run(Join::<WORDS> { lister: self, columns, later });
            return take(self.joined.0.each_ref().map(|array| &array[..length]), later_columns);
        }
        let row = self.rows[left - 1];
        for column in bits(columns & quarter.open[row]) {
            let queen = Queens::one(quarter, row, left - 1 - MAX_JOINED, column);
            if queen.fits(later) {
                let later = Some(queen.with(later));
                self.cell::<WORDS>(backend, quarter, columns ^ 1 << column, later, take);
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
        let Lister { rows, halves, shares, firsts, meetings, joined } = self.lister;
        let both = rows.len().min(MAX_JOINED);
        // A long second half fills the vectors, but only shorter halves are shared between cells.
        let first = both.saturating_sub(if both <= MAX_HALF { MAX_HALF - 1 } else { MAX_HALF });
        halves[0].list::<I::Vector>(self.quarter, rows, 0..first);
        halves[1].list::<I::Vector>(self.quarter, rows, first..both);
        shares.set(both, first);
        firsts.make_room(arrangements(both, first));
        meetings.resize(arrangements(both, first) + MAX_IN_A_SHARE, Cell::default());
        joined.make_room(arrangements(both, both));
    }
}

/// Lists the joined rows' placements on some columns that fit the queens of the later rows. Gives
/// their number.
struct Join<'a, const WORDS: u8> {
    lister: &'a mut Lister,
    columns: u32,
    later: Queens,
}

impl<const WORDS: u8> Routine for Join<'_, WORDS> {
    type Output = usize;

    /// The first half's placements are gathered before any is joined. Each share has another number
    /// of them, and one long loop mispredicts less than many short ones.
    #[inline(always)]
    fn run<I: Isa>(self) -> usize {
        let Lister { halves, shares, firsts, meetings, joined, .. } = self.lister;
        let (mut firsts, meetings) = (firsts.writer(), &mut meetings[..]);
        let (from, cells) =
            (halves[0].placements.reader(), halves.each_ref().map(|half| &half.cells[..]));
        for &share in &shares.of(self.columns)[..shares.count] {
            let (own, rest) = (usize::from(share), usize::from(share ^ self.columns as u16));
            meetings[firsts.length..][..MAX_IN_A_SHARE].fill(cells[1][rest]);
            // SAFETY: those are places of the first half, and there is room for every arrangement.
            unsafe {
                firsts.join::<I::Vector, { words::ALL }>(self.later, from, cells[0][own].places())
            };
        }

        let (mut joined, from) = (joined.writer(), halves[1].placements.reader());
        for (index, others) in meetings[..firsts.length].iter().enumerate() {
            // SAFETY: as above, for the second half.
            unsafe {
                joined.join::<I::Vector, WORDS>(firsts.reader().get(index), from, others.places())
            };
        }
        joined.length
    }
}
