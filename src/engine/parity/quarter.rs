//! The four quarters of a board, and how their diagonals are numbered.

use crate::board::{Grid, bits, low_bits};

/// The most rows or columns in a quarter.
pub(super) const MAX_SIDE: usize = crate::MAX_SIZE / 2;

/// The squares whose row has one parity and whose column has one parity.
///
/// A set of rows or columns is a number, where bit i stands for line 2i or 2i + 1 of the board.
/// Callers always speak of the sets that hold the *dark* queens; a light quarter takes the rest.
#[derive(Clone, Debug)]
pub(super) struct Quarter {
    pub width: usize,
    /// The open columns of each row.
    pub open: [u32; MAX_SIDE],
    /// The two diagonals through each square, by row and column, as bit numbers. A colour has at
    /// most 2N diagonals. They are numbered from the centre of the board out, so the low 32 bits of
    /// a set of them are the long ones that queens compete for.
    pub diagonals: [[[u8; 2]; MAX_SIDE]; MAX_SIDE],
    /// All ones over the rows and over the columns for a light quarter, and zero for a dark one.
    complement: [u32; 2],
}

impl Quarter {
    pub fn new(grid: &Grid, row_parity: usize, column_parity: usize) -> Quarter {
        let (height, width) = (lines(grid.size, row_parity), lines(grid.size, column_parity));
        let complement =
            if row_parity == column_parity { [0; 2] } else { [low_bits(height), low_bits(width)] };
        let mut quarter = Quarter { width, open: [0; _], diagonals: [[[0; 2]; _]; _], complement };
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

    /// The rows that this quarter fills, when the dark queens hold `dark` of the rows that it spans.
    pub fn rows(&self, dark: u32) -> u32 {
        dark ^ self.complement[0]
    }

    /// Likewise for columns.
    pub fn columns(&self, dark: u32) -> u32 {
        dark ^ self.complement[1]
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
pub(super) fn lines(size: usize, parity: usize) -> usize {
    (size + 1 - parity) / 2
}

/// The two quarters of one colour.
#[derive(Clone, Debug)]
pub(super) struct Colour {
    /// The quarter on even rows. Its columns have the parity `axis`.
    pub held: Quarter,
    /// The quarter on odd rows. Its columns have the other parity.
    pub streamed: Quarter,
    /// 0 for dark and 1 for light.
    pub axis: usize,
}

impl Colour {
    pub fn new(grid: &Grid, axis: usize) -> Colour {
        Colour {
            held: Quarter::new(grid, 0, axis),
            streamed: Quarter::new(grid, 1, 1 - axis),
            axis,
        }
    }
}
