//! Lists the placements of one row set, cell by cell.
//!
//! The rows are cut into two halves, and each half's placements are listed once, by column set. A
//! cell is then a join: for each way to share its columns between the halves, every pair that has
//! no diagonal in common. Few pairs fail, and one placement of the first half is joined to a whole
//! vector of the second's at a time. Any rows beyond eight are filled one queen at a time.

mod arrays;
mod half;
mod parts;
mod shares;

pub use parts::{Diagonals, Placements};

use crate::board::bits;
use crate::engine::parity::quarter::Quarter;
use crate::simd::{Backend, Isa, Routine};
use arrays::{Arrays, Queens, words};
use half::{Cell, Half, MAX_HALF, arrangements};
use shares::Shares;

const MAX_JOINED: usize = 2 * MAX_HALF;
/// The most placements that a half has on one column set.
const MAX_IN_A_SHARE: usize = arrangements(MAX_HALF, MAX_HALF);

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
        self.cell::<{ words::CENTRAL_AND_COLUMNS }>(backend, quarter, columns, &mut take);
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
        self.cell::<{ words::DIAGONALS }>(backend, quarter, columns, &mut take);
    }

    /// The number of a cell's placements.
    pub fn count(&mut self, backend: Backend, quarter: &Quarter, columns: u32) -> usize {
        let mut count = 0;
        let mut take = |[first, ..]: [&[u32]; 3], _| count += first.len();
        self.cell::<{ words::NONE }>(backend, quarter, columns, &mut take);
        count
    }

    /// `take` gets the arrays, of which only `WORDS` have a meaning, and the later queens' columns.
    fn cell<const WORDS: u8>(
        &mut self,
        backend: Backend,
        quarter: &Quarter,
        columns: u32,
        take: &mut impl FnMut([&[u32]; 3], u32),
    ) {
        assert!(columns.count_ones() as usize == self.rows.len() && columns < 1 << quarter.width);
        self.complete::<WORDS>(backend, quarter, columns, Queens::default(), take);
    }

    /// Completes the queens of the later rows, on the columns that they leave.
    fn complete<const WORDS: u8>(
        &mut self,
        backend: Backend,
        quarter: &Quarter,
        columns: u32,
        later: Queens,
        take: &mut impl FnMut([&[u32]; 3], u32),
    ) {
        let left = columns.count_ones() as usize;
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
                self.complete::<WORDS>(
                    backend,
                    quarter,
                    columns ^ 1 << column,
                    queen.with(later),
                    take,
                );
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
