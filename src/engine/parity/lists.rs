//! Lists the placements of one row set, cell by cell.
//!
//! The rows are cut into two halves, and each half's placements are listed once, by column set. A
//! cell is then a join: for each way to share its columns between the halves, every pair that has
//! no diagonal in common. Few pairs fail, and the output needs no sorting. A half has at most four
//! rows, which bounds its memory; any rows beyond eight are filled one queen at a time.

use super::quarter::Quarter;
use crate::board::{bits, low_bits};

const MAX_HALF: usize = 4;

/// Queens on the rows of a row set.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placement {
    pub diagonals: u64,
    /// Four bits for the column of each queen, with the first row lowest.
    pub columns: u64,
}

impl Placement {
    fn queen(quarter: &Quarter, rows: &[usize], place: usize, column: usize) -> Placement {
        Placement {
            diagonals: quarter.attacks(rows[place], column),
            columns: (column as u64) << (4 * place),
        }
    }

    #[inline]
    fn fits(self, other: Placement) -> bool {
        self.diagonals & other.diagonals == 0
    }

    #[inline]
    fn with(self, other: Placement) -> Placement {
        Placement {
            diagonals: self.diagonals | other.diagonals,
            columns: self.columns | other.columns,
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

/// The placements of a few rows, by column set.
#[derive(Default)]
struct Half {
    placements: Vec<Placement>,
    /// Where each column set's placements start, and how many there are.
    cells: Vec<[u16; 2]>,
}

impl Half {
    /// Lists `rows[places]`, one row at a time. At most 47,297 placements of 0 to 4 queens fit on
    /// 16 columns, so a `u16` indexes them.
    fn list(&mut self, quarter: &Quarter, rows: &[usize], places: std::ops::Range<usize>) {
        self.placements.clear();
        self.placements.push(Placement::default());
        self.cells.resize(1 << quarter.width, [0; 2]);
        self.cells[0] = [0, 1];
        for (queens, place) in (1..).zip(places) {
            for columns in subsets(quarter.width, queens) {
                let start = self.placements.len();
                for column in bits(columns & quarter.open[rows[place]]) {
                    let queen = Placement::queen(quarter, rows, place, column);
                    let [first, count] = self.cells[(columns ^ 1 << column) as usize];
                    for index in first..first + count {
                        let earlier = self.placements[usize::from(index)];
                        if earlier.fits(queen) {
                            self.placements.push(earlier.with(queen));
                        }
                    }
                }
                self.cells[columns as usize] =
                    [start as u16, (self.placements.len() - start) as u16];
            }
        }
    }

    #[inline]
    fn cell(&self, columns: u16) -> &[Placement] {
        let [start, count] = self.cells[usize::from(columns)];
        &self.placements[start.into()..][..count.into()]
    }
}

/// Lists cells of one row set. It is reused, so that its memory is.
#[derive(Default)]
pub(super) struct Lister {
    rows: Vec<usize>,
    halves: [Half; 2],
    /// The ways to share the joined rows' columns: the bits of the first half's, by rank.
    shares: Vec<u8>,
    joined: Vec<Placement>,
}

impl Lister {
    /// The most bytes that a lister holds for quarters of this width.
    pub fn most_bytes(width: usize) -> u64 {
        let half = 2 * width.pow(MAX_HALF as u32) * size_of::<Placement>() + (4 << width);
        (2 * half + Lister::most_joined(width) * size_of::<Placement>()) as u64
    }

    pub fn most_joined(rows: usize) -> usize {
        (1..=rows.min(2 * MAX_HALF)).product()
    }

    pub fn start(&mut self, quarter: &Quarter, dark_rows: u32) {
        self.rows.clear();
        self.rows.extend(bits(quarter.rows(dark_rows)));
        let joined = self.rows.len().min(2 * MAX_HALF);
        self.halves[0].list(quarter, &self.rows, 0..joined / 2);
        self.halves[1].list(quarter, &self.rows, joined / 2..joined);
        self.shares.clear();
        self.shares.extend(subsets(joined, joined / 2).map(|share| share as u8));
        self.joined
            .resize(self.joined.len().max(Lister::most_joined(joined)), Placement::default());
    }

    /// The rows being filled, in the order of [`Placement::columns`].
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// Gives a cell's placements to `take`, in one or more slices.
    pub fn cell(
        &mut self,
        quarter: &Quarter,
        dark_columns: u32,
        take: &mut impl FnMut(&[Placement]),
    ) {
        self.extend(quarter, quarter.columns(dark_columns), Placement::default(), take);
    }

    /// Completes `last_rows` on the columns that it leaves.
    fn extend(
        &mut self,
        quarter: &Quarter,
        columns: u32,
        last_rows: Placement,
        take: &mut impl FnMut(&[Placement]),
    ) {
        let left = columns.count_ones() as usize;
        if left <= 2 * MAX_HALF {
            return take(self.join(columns, last_rows));
        }
        for column in bits(columns & quarter.open[self.rows[left - 1]]) {
            let queen = Placement::queen(quarter, &self.rows, left - 1, column);
            if queen.fits(last_rows) {
                self.extend(quarter, columns ^ 1 << column, queen.with(last_rows), take);
            }
        }
    }

    fn join(&mut self, columns: u32, last_rows: Placement) -> &[Placement] {
        let mut by_rank = [0u16; 1 << (2 * MAX_HALF)];
        for (rank, column) in bits(columns).enumerate() {
            let (without, with) = by_rank.split_at_mut(1 << rank);
            with.iter_mut().zip(without).for_each(|(with, without)| *with = *without | 1 << column);
        }
        let mut count = 0;
        for &share in &self.shares {
            let share = by_rank[usize::from(share)];
            let seconds = self.halves[1].cell(share ^ columns as u16);
            for first in self.halves[0].cell(share).iter().filter(|first| first.fits(last_rows)) {
                let first = first.with(last_rows);
                for &second in seconds {
                    // Written either way and kept only if it fits: that is too random to branch on.
                    self.joined[count] = first.with(second);
                    count += usize::from(first.fits(second));
                }
            }
        }
        &self.joined[..count]
    }
}
