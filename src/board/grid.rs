//! A puzzle as the engines see it: the open rows of each column.

use super::{MAX_SIZE, Orientation, Puzzle};

/// A number with its lowest `count` bits set, for `count` up to 32.
pub(crate) const fn low_bits(count: usize) -> u32 {
    ((1u64 << count) - 1) as u32
}

/// The positions of the set bits, lowest first.
pub(crate) fn bits(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The squares that may hold a queen. Rows and columns count from 0 here.
///
/// Checkpoints record units of work that are defined on this grid, so a change to what
/// [`Grid::new`] closes is a change of partition version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub size: usize,
    /// Bit r of entry c is set when row r of column c is open. Entries past the board are 0.
    pub columns: [u32; MAX_SIZE],
}

impl Grid {
    /// Closes the blocked squares, and all that a given queen attacks. The only open square of a
    /// row or column is as good as a given queen, and is treated as one.
    pub fn new(puzzle: &Puzzle) -> Grid {
        let size = puzzle.size();
        let mut grid = Grid { size, columns: [0; MAX_SIZE] };
        grid.columns[..size].fill(low_bits(size));
        for square in puzzle.blocked() {
            grid.columns[square.column - 1] &= !(1 << (square.row - 1));
        }
        for square in puzzle.queens() {
            grid.close_attacked(square.row - 1, square.column - 1);
        }
        loop {
            let before = grid;
            for line in 0..size {
                let (column, row) = (grid.columns[line], grid.row(line));
                if column == 0 || row == 0 {
                    return Grid { size, columns: [0; MAX_SIZE] };
                }
                if column.is_power_of_two() {
                    grid.close_attacked(column.ilog2() as usize, line);
                }
                if row.is_power_of_two() {
                    grid.close_attacked(line, row.ilog2() as usize);
                }
            }
            if grid == before {
                return grid;
            }
        }
    }

    /// Closes all that a queen on this square attacks.
    pub fn close_attacked(&mut self, row: usize, column: usize) {
        let queen = 1u32 << row;
        for (other, open) in self.columns.iter_mut().enumerate() {
            *open &= match other.abs_diff(column) {
                0 => queen,
                distance => !(queen | queen << distance | queen >> distance),
            };
        }
    }

    /// The open columns of a row.
    pub fn row(&self, row: usize) -> u32 {
        (0..self.size).fold(0, |open, column| open | (self.columns[column] >> row & 1) << column)
    }

    /// The board, rotated or reflected.
    pub fn oriented(&self, orientation: Orientation) -> Grid {
        let (mut grid, size) = (*self, self.size);
        if orientation.swaps_rows_and_columns() {
            grid.columns = std::array::from_fn(|row| self.row(row));
        }
        if orientation.reverses_columns() {
            grid.columns[..size].reverse();
        }
        if orientation.reverses_rows() {
            grid.columns[..size]
                .iter_mut()
                .for_each(|open| *open = open.reverse_bits() >> (32 - size));
        }
        grid
    }

    /// Whether every square is open.
    pub fn is_plain(&self) -> bool {
        self.columns[..self.size].iter().all(|&open| open == low_bits(self.size))
    }

    /// Whether the board is the same upside down.
    pub fn is_mirror_symmetric(&self) -> bool {
        self.columns[..self.size]
            .iter()
            .all(|&open| open.reverse_bits() >> (32 - self.size) == open)
    }

    /// Whether all eight rotations and reflections leave the board the same.
    pub fn is_fully_symmetric(&self) -> bool {
        self.is_mirror_symmetric()
            && (0..self.size).all(|line| self.row(line) == self.columns[line])
    }

    #[cfg(test)]
    pub fn plain(size: usize) -> Grid {
        Grid::new(&Puzzle::new(size).unwrap())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Square;

    #[test]
    fn a_given_queen_closes_what_it_attacks() {
        let grid = Grid::new(&Puzzle::new(8).unwrap().with_queen(Square::new(1, 1)).unwrap());
        assert_eq!(grid.columns[..3], [0b0000_0001, 0b1111_1100, 0b1111_1010]);
        assert!(!grid.is_mirror_symmetric());
    }

    #[test]
    fn forced_squares_are_followed_to_the_end() {
        let grid = Grid::new(&Puzzle::new(4).unwrap().with_queen(Square::new(2, 1)).unwrap());
        assert_eq!(grid.columns[..4], [0b0010, 0b1000, 0b0001, 0b0100]);
    }

    #[test]
    fn a_mirror_alone_is_not_full_symmetry() {
        let top = Puzzle::new(32).unwrap().with_block(Square::new(1, 2)).unwrap();
        let grid = Grid::new(&top.with_block(Square::new(32, 2)).unwrap());
        assert!(grid.is_mirror_symmetric() && !grid.is_fully_symmetric());
        assert!(Grid::plain(32).is_fully_symmetric());
    }
}
