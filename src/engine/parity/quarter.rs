//! The four quarters of a board, and how their diagonals are numbered.

use crate::board::{Grid, bits};

/// The most rows or columns in a quarter.
pub const MAX_SIDE: usize = crate::MAX_SIZE / 2;

/// The squares whose row has one parity and whose column has one parity.
///
/// A set of rows or columns is a number, where bit i stands for line 2i or 2i + 1 of the board.
#[derive(Clone, Debug)]
pub struct Quarter {
    pub height: usize,
    pub width: usize,
    /// The open columns of each row.
    pub open: [u32; MAX_SIDE],
    /// The two diagonals through each square, by row and column, as bit numbers. A colour has at
    /// most 2N diagonals. They are numbered from the centre of the board out, so the low 32 bits of
    /// a set of them are the long ones that queens compete for.
    pub diagonals: [[[u8; 2]; MAX_SIDE]; MAX_SIDE],
}

impl Quarter {
    pub fn new(grid: &Grid, row_parity: usize, column_parity: usize) -> Quarter {
        let (height, width) = (lines(grid.size, row_parity), lines(grid.size, column_parity));
        let mut quarter = Quarter { height, width, open: [0; _], diagonals: [[[0; 2]; _]; _] };
        // A colour has every other diagonal, so two offsets from the centre share each distance.
        let rank =
            |plus: usize, minus: usize| (plus.abs_diff(minus) - usize::from(plus > minus)) as u8;
        for (i, j) in (0..height).flat_map(|i| (0..width).map(move |j| (i, j))) {
            let (row, column) = (2 * i + row_parity, 2 * j + column_parity);
            quarter.open[i] |= (grid.columns[column] >> row & 1) << j;
            quarter.diagonals[i][j] =
                [2 * rank(row + column, grid.size - 1), 2 * rank(row, column) + 1];
        }
        quarter
    }

    /// The two diagonals through a square, as a set.
    #[inline]
    pub fn attacks(&self, row: usize, column: usize) -> u64 {
        let [first, second] = self.diagonals[row][column];
        1 << first | 1 << second
    }

    /// The open squares on each of the 32 central diagonals: about how often a placement uses it.
    pub fn diagonal_lengths(&self) -> [u32; 32] {
        let mut lengths = [0; 32];
        for (row, &open) in self.open.iter().enumerate() {
            bits(open)
                .flat_map(|column| bits(self.attacks(row, column) as u32))
                .for_each(|d| lengths[d] += 1);
        }
        lengths
    }
}

/// How many of a board's rows have this parity.
pub fn lines(size: usize, parity: usize) -> usize {
    (size + 1 - parity) / 2
}

/// The two quarters of one colour. They share no row and no column.
#[derive(Clone, Debug)]
pub struct Layout {
    pub held: Quarter,
    pub streamed: Quarter,
}

impl Layout {
    /// The parities are those of the held quarter. The squares are dark when they are equal.
    pub fn new(grid: &Grid, row_parity: usize, column_parity: usize) -> Layout {
        Layout {
            held: Quarter::new(grid, row_parity, column_parity),
            streamed: Quarter::new(grid, 1 - row_parity, 1 - column_parity),
        }
    }
}
